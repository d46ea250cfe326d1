"""Frontal faces, by OpenCV's trained Viola-Jones cascade."""

from importlib.resources import files

import cv2
import numpy as np

from castlist.models.arrays import Pixels
from castlist.models.face.geometry import overlap
from castlist.models.face.interface import Detection

CASCADE = "haarcascade_frontalface_alt2.xml"
SEARCHED_PIXELS = 256 * 144  # the 20-pixel window then finds faces from a seventh of a wide picture's height
SCALE_STEP = 1.2
CLOSE_UP_PIXELS, CLOSE_UP_BORDER = 48, 12  # the shorter side in the search for close-ups, and the border all round
SAME_FACE = 0.2  # overlap of boxes from the two searches
LEAST_VOTES = 3  # windows that agree on a face
HALF_SURE_VOTES = 1.5  # confidence is votes / (votes + this)
# Where eyes, nose and mouth corners lie on average, from the centre of the cascade's square, in sides of it.
LANDMARKS = np.array([[-0.18, -0.11], [0.18, -0.11], [0.0, 0.1], [-0.15, 0.27], [0.15, 0.27]])


class ViolaJones:
    def __init__(self) -> None:
        self._cascade = cv2.CascadeClassifier(str(files("cv2.data") / CASCADE))

    def detect(self, grey: Pixels) -> list[Detection]:
        small, scale = _shrunk(grey, (SEARCHED_PIXELS / grey.size) ** 0.5)
        faces = self._scan(small, scale)
        # The window must fit around a face, so one that fills the picture is looked for again inside a border.
        tiny, tiny_scale = _shrunk(small, CLOSE_UP_PIXELS / min(small.shape))
        close_ups = self._scan(tiny, scale * tiny_scale, CLOSE_UP_BORDER, CLOSE_UP_PIXELS * 2 // 3)
        faces += [new for new in close_ups if all(overlap(new.box, face.box) < SAME_FACE for face in faces)]
        return sorted(faces, key=lambda face: face.box.tolist())  # OpenCV's order depends on its threads

    def _scan(self, grey: Pixels, scale: float, border: int = 0, least_side: int = 0) -> list[Detection]:
        padded = cv2.copyMakeBorder(grey, border, border, border, border, cv2.BORDER_REPLICATE)
        squares, votes = self._cascade.detectMultiScale2(padded, SCALE_STEP, LEAST_VOTES - 1, 0, (least_side,) * 2)
        faces = []
        for (left, top, side, _), count in zip(np.reshape(squares, (-1, 4)), votes, strict=True):
            box = np.array([left + side / 2 - border, top + side / 2 - border, side, side]) / scale
            faces.append(Detection(box, box[:2] + LANDMARKS * box[3], float(count / (count + HALF_SURE_VOTES))))
        return faces


def _shrunk(grey: Pixels, scale: float) -> tuple[Pixels, float]:
    scale = min(scale, 1.0)
    size = max(round(grey.shape[1] * scale), 1), max(round(grey.shape[0] * scale), 1)
    return cv2.resize(grey, size, interpolation=cv2.INTER_AREA), scale
