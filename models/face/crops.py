"""Small pictures cut from a frame."""

import cv2
import numpy as np

from castlist.models.arrays import Floats, Pixels, unit
from castlist.models.face.interface import Detection, Frame

THUMBNAIL_SIDE = 72


def crop(picture: Pixels, placement: Floats, size: tuple[int, int]) -> Pixels:
    """`placement` is the (2, 3) map from the crop's pixels to the picture's, whose edges are repeated."""
    return cv2.warpAffine(picture, placement, size, None, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, cv2.BORDER_REPLICATE)


def likeness(frame: Frame, face: Detection) -> Floats:
    """A unit vector of 8 × 8 grey levels, for telling whether a face is the one that was there a moment ago."""
    tiny = cv2.resize(_square(frame.grey(), face.box[:2], 1.2 * face.box[3], 32), (8, 8), interpolation=cv2.INTER_AREA)
    levels = tiny.ravel().astype(np.float32)
    return unit(levels - levels.mean())


def thumbnail(frame: Frame, face: Detection) -> bytes:
    side = 1.35 * face.box[3]
    scale = min(1.0, THUMBNAIL_SIDE / side)
    square = _square(scaled_colour(frame, scale), face.box[:2] * scale, side * scale, THUMBNAIL_SIDE)
    return cv2.imencode(".jpg", square, [cv2.IMWRITE_JPEG_QUALITY, 75])[1].tobytes()


def scaled_colour(frame: Frame, scale: float) -> Pixels:
    return frame.colour((max(round(frame.size[0] * scale), 2), max(round(frame.size[1] * scale), 2)))


def _square(picture: Pixels, centre: Floats, side: float, pixels: int) -> Pixels:
    step = side / pixels
    return crop(picture, np.array([[step, 0, centre[0] - side / 2], [0, step, centre[1] - side / 2]]), (pixels, pixels))
