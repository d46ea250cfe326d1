"""A decoded picture, turned upright and made square-pixelled only when someone looks at it."""

from dataclasses import dataclass
from fractions import Fraction
from typing import cast

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from castlist.models.arrays import Pixels

PLAIN_LUMA = {"yuv420p", "yuvj420p", "yuv422p", "yuvj422p", "yuv444p", "yuvj444p", "yuv411p", "yuv410p", "nv12", "gray"}


@dataclass(frozen=True)
class Orientation:
    """From the display matrix, because the rotation angle alone takes a mirrored picture for an upside-down one."""

    transposed: bool = False
    flip_across: bool = False
    flip_down: bool = False

    @classmethod
    def of(cls, frame: av.VideoFrame) -> "Orientation":
        matrix = frame.side_data.get("DISPLAYMATRIX")
        if matrix is None:
            return cls()
        a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        return cls(True, c < 0, b < 0) if abs(b) > abs(a) else cls(False, a < 0, d < 0)

    def upright(self, picture: Pixels) -> Pixels:
        if self.transposed:
            picture = cv2.transpose(picture)
        if self.flip_across:
            picture = cv2.flip(picture, 1)
        return cv2.flip(picture, 0) if self.flip_down else picture


class Screen:
    """How one stream is shown. It keeps the scalers, which cost more to set up than to run."""

    def __init__(self, pixel_aspect: Fraction | None) -> None:
        self.pixel_aspect = float(pixel_aspect) if pixel_aspect and 0.2 < pixel_aspect < 5 else 1.0
        self.orientation: Orientation | None = None
        self.to_grey, self.to_colour = VideoReformatter(), VideoReformatter()


class DecodedFrame:
    def __init__(self, frame: av.VideoFrame, time_s: float, screen: Screen) -> None:
        if screen.orientation is None:
            screen.orientation = Orientation.of(frame)
        self.time_s = time_s
        self._frame, self._screen, self._orientation = frame, screen, screen.orientation
        self._stored_size = max(round(frame.width * screen.pixel_aspect), 1), frame.height
        self.size = self._turned(self._stored_size)
        self._grey: Pixels | None = None
        self._colour: Pixels | None = None

    def grey(self) -> Pixels:
        if self._grey is None:
            frame = self._frame
            if frame.format.name not in PLAIN_LUMA:
                frame = self._screen.to_grey.reformat(frame, format="gray", threads=1)
            plane = frame.planes[0]
            luma = np.frombuffer(cast(bytes, plane), np.uint8).reshape(plane.height, -1)[:, : plane.width]
            self._grey = self._shown(self._one_field(luma), self._stored_size)
        return self._grey

    def colour(self, size: tuple[int, int]) -> Pixels:
        if self._colour is None:
            whole = self._screen.to_colour.reformat(self._frame, format="bgr24", threads=1).to_ndarray()
            self._colour = self._one_field(whole)
        return self._shown(self._colour, self._turned(size))

    def _one_field(self, picture: Pixels) -> Pixels:
        """The two fields of an interlaced frame are different moments, which would comb every moving edge."""
        return picture[::2] if self._frame.interlaced_frame else picture

    def _shown(self, picture: Pixels, size: tuple[int, int]) -> Pixels:
        while picture.shape[1] >= 3 * size[0] and picture.shape[0] >= 3 * size[1]:  # halving is fast and does not alias
            picture = cv2.resize(picture, (picture.shape[1] // 2, picture.shape[0] // 2))
        if picture.shape[1::-1] != size:
            picture = cv2.resize(picture, size)
        return self._orientation.upright(picture)

    def _turned(self, size: tuple[int, int]) -> tuple[int, int]:
        return (size[1], size[0]) if self._orientation.transposed else size
