"""Which part of a picture an exported film shows: all of it between black bars, or one face."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from castlist.models import timeline
from castlist.models.arrays import Floats, Pixels
from castlist.models.timeline import Spans

FACE_CLIP_SIDE = 224  # pixels, as in VoxCeleb2
FACE_CLIP_RATE = 25
ALIASING = 1.5  # a crop that shrinks by more needs its pixels averaged, which is three times as slow
HEAD_ROOM = 1.6  # a face clip's side, in heights of the face's box; it holds the hair and the chin
STEADY_S = 0.3  # the crop follows the face this smoothly, so that it does not shake with the detector
LOST_S = 0.1  # a face clip shows its face throughout, but for gaps as short as this between two tracks
IN_STEP_S = 0.1  # sound that trails the lips by less looks right, and is left as it is


def picture_shift_s(delay_s: float) -> float:
    """How much later a face clip shows its pictures, so that they are in step with sound that trails them."""
    return delay_s if abs(delay_s) > IN_STEP_S else 0.0


def fitted(size: tuple[int, int], within: tuple[int, int]) -> tuple[int, int]:
    scale = min(within[0] / size[0], within[1] / size[1])
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)


def letterboxed(picture: Pixels, size: tuple[int, int]) -> Pixels:
    across, down = size[0] - picture.shape[1], size[1] - picture.shape[0]
    return np.pad(picture, [(down // 2, down - down // 2), (across // 2, across - across // 2), (0, 0)])


def follow_face(tracks: list[Floats], seen: Spans, times_s: Floats) -> Floats | None:
    """The crop's centre x, centre y and side at each frame, as fractions of the picture's width, height and height.

    A track is (B, 4) rows of time, x, y and height, and `seen` has the person's appearances.
    The answer is None if the face is missing for some of the time.
    """
    if not tracks or not timeline.contains(timeline.merge(seen, LOST_S), times_s).all():
        return None
    spans = np.array([track[[0, -1], 0] for track in tracks])
    away_s = np.maximum(spans[:, :1] - times_s, times_s - spans[:, 1:]).clip(0)
    # The nearest track in time, and of two at once the larger.
    nearest = np.lexsort(np.broadcast_arrays([[-track[0, 3]] for track in tracks], away_s), axis=0)[0]
    crops = np.empty((len(times_s), 3))
    for index in np.unique(nearest):
        track, own = tracks[index], nearest == index
        path = np.column_stack([np.interp(times_s[own], track[:, 0], track[:, column]) for column in (1, 2, 3)])
        crops[own, :2] = gaussian_filter1d(path[:, :2], STEADY_S * FACE_CLIP_RATE, axis=0, mode="nearest")
        crops[own, 2] = HEAD_ROOM * np.median(path[:, 2])
    return crops


def crop_face(picture: Pixels, crop: Floats) -> Pixels:
    """Past the picture's edge, its last pixels are repeated."""
    height, width = picture.shape[:2]
    side = max(round(crop[2] * height), 1)
    square = cv2.getRectSubPix(picture, (side, side), (crop[0] * width - 0.5, crop[1] * height - 0.5))
    method = cv2.INTER_AREA if side > ALIASING * FACE_CLIP_SIDE else cv2.INTER_CUBIC
    return cv2.resize(square, (FACE_CLIP_SIDE, FACE_CLIP_SIDE), interpolation=method)
