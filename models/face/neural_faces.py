"""The neural preset's faces: YuNet finds them and SFace describes them."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from castlist.models.arrays import Floats, Ints, Pixels, unit
from castlist.models.face.crops import brightened, colour_crop, scaled_colour, window
from castlist.models.face.geometry import quarter_turns, similarity_transform
from castlist.models.face.heads import distinct, is_new
from castlist.models.face.interface import Detection, Frame
from castlist.models.inference.network import Network
from castlist.models.inference.yunet import STRIDES

GLANCE = (320, 180)  # the size at which a wide picture is usually searched
SEARCH_PIXELS = 960 * 540  # the most at which any is
FINDABLE_FACE = 14  # pixels high, in the picture that YuNet is given
CLEAR_FACE = 26  # the same; below it a face is only a hint, which a close look must confirm
ROUGH_FACE = 48  # the same; below it a face gets a close look before it is described, which needs exact landmarks
CLOSE_SIDE, CLOSE_FACE = 96, 60  # pixels of a close look, and of the face in it
MOST_CLOSE_LOOKS = 48  # in one frame
MOST_DRIFT = 0.6  # face sizes from the middle of a close look
LEAST_ZOOM = 1.2  # of a search over a glance; any less would find the same faces again
HINT_CONFIDENCE = 0.5  # enough to earn a close look
LEAST_CONFIDENCE = 0.7
SIDEWAYS_CONFIDENCE = 0.85  # a face on its side must reach this
SUPPRESSED_OVERLAP = 0.3
SFACE_SIDE = 112
SFACE_LANDMARKS = np.array([[38.29, 51.70], [73.53, 51.50], [56.03, 71.74], [41.55, 92.37], [70.73, 92.20]])


class NeuralFaces:
    same_face = 0.3

    def __init__(self, yunet: Network, sface: Network) -> None:
        self._yunet, self._sface = yunet, sface

    def detect(self, frame: Frame, known: Sequence[Detection] = ()) -> list[Detection]:
        return self._scan(frame, _glance_scale(frame), [], known)

    def search(self, frame: Frame, smallest: float, found: list[Detection]) -> list[Detection]:
        scale = min(FINDABLE_FACE / smallest, (SEARCH_PIXELS / (frame.size[0] * frame.size[1])) ** 0.5)
        return self._scan(frame, scale, found) if scale > LEAST_ZOOM * _glance_scale(frame) else found

    def detect_sideways(self, frame: Frame) -> list[Detection]:
        return self._sideways(frame, 1) + self._sideways(frame, 3)

    def describe(self, frame: Frame, face: Detection) -> Floats:
        face = (self._look_closely(frame, face) if face.is_rough else None) or face
        placement = np.asarray(cv2.invertAffineTransform(similarity_transform(face.landmarks, SFACE_LANDMARKS)), float)
        crop = brightened(colour_crop(frame, placement, (SFACE_SIDE, SFACE_SIDE)))
        return unit(self._sface(crop[None, :, :, ::-1].transpose(0, 3, 1, 2))[0])

    def _scan(
        self, frame: Frame, scale: float, faces: list[Detection], known: Sequence[Detection] = ()
    ) -> list[Detection]:
        """These faces, those that the whole picture adds at this scale, and those that close looks then add."""
        picture = scaled_colour(frame, scale)
        across, down = np.divide(frame.size, picture.shape[1::-1])
        found = self._find(picture, np.array([[across, 0, 0], [0, down, 0]]))
        sideways = [face for face in known if quarter_turns(face.landmarks)]
        clear = [face for face in found if face.size * scale >= CLEAR_FACE and face.confidence >= LEAST_CONFIDENCE]
        faces = faces + [face for face in distinct(clear) if is_new(face, faces + sideways)]
        small = sorted((face for face in found if face.size * scale < CLEAR_FACE), key=lambda face: -face.size)
        for place in [*known, *small][:MOST_CLOSE_LOOKS]:
            if is_new(place, faces) and (face := self._look_closely(frame, place)) and is_new(face, faces):
                faces.append(face)
        return faces

    def _look_closely(self, frame: Frame, place: Detection) -> Detection | None:
        size = CLOSE_SIDE, CLOSE_SIDE
        placement = window(place.box[:2], place.size / CLOSE_FACE, size, quarter_turns(place.landmarks))
        found = self._find(colour_crop(frame, placement, size), placement)
        near = (face for face in found if face.confidence >= LEAST_CONFIDENCE and _is_near(face, place))
        return min(near, key=lambda face: float(np.hypot(*(face.box[:2] - place.box[:2]))), default=None)

    def _sideways(self, frame: Frame, turns: int) -> list[Detection]:
        """The turned picture is fitted into the usual one's shape, for which the network is already compiled."""
        width, height = frame.size
        size = round(width * _glance_scale(frame)), round(height * _glance_scale(frame))
        placement = window(np.divide(frame.size, 2), max(width, height) / max(min(size), 1), size, turns)
        found = self._find(colour_crop(frame, placement, size), placement)
        sure = (face for face in found if face.confidence >= SIDEWAYS_CONFIDENCE)
        return [self._look_closely(frame, face) or face for face in sure if quarter_turns(face.landmarks) == turns]

    def _find(self, picture: Pixels, placement: Floats) -> list[Detection]:
        """Every hint of a face. `placement` is the (2, 3) map from the picture's pixels to the frame's."""
        rows, columns = picture.shape[:2]
        batch = np.zeros((1, 3, _padded(rows), _padded(columns)), np.uint8)
        for plane, levels in zip(batch[0], cv2.split(brightened(picture)), strict=True):
            plane[:rows, :columns] = levels
        boxes, landmarks, confidences = _decode(self._yunet(batch)[0], *batch.shape[2:])
        if not len(boxes):
            return []
        corners = np.column_stack([boxes[:, :2] - boxes[:, 2:] / 2, boxes[:, 2:]])
        kept = cv2.dnn.NMSBoxes(corners.tolist(), confidences.tolist(), HINT_CONFIDENCE, SUPPRESSED_OVERLAP)
        turn, shift = placement[:, :2].T, placement[:, 2]
        is_rough = (boxes[:, 2:].max(1) < ROUGH_FACE).tolist()
        boxes = np.hstack([boxes[:, :2] @ turn + shift, boxes[:, 2:] @ np.abs(turn)])
        return [Detection(boxes[i], landmarks[i] @ turn + shift, float(confidences[i]), is_rough[i]) for i in kept]


def _padded(side: int) -> int:
    return -(-side // STRIDES[-1]) * STRIDES[-1]


def _glance_scale(frame: Frame) -> float:
    width, height = frame.size
    return float(min((GLANCE[0] * GLANCE[1] / (width * height)) ** 0.5, GLANCE[1] / min(width, height)))


def _is_near(found: Detection, sought: Detection) -> bool:
    """Not a neighbour at the edge of the close look."""
    return bool(np.abs(found.box[:2] - sought.box[:2]).max() < MOST_DRIFT * sought.size)


def _decode(table: Floats, height: int, width: int) -> tuple[Floats, Floats, Floats]:
    """Each row has a class, an objectness, and then a box and landmarks that are relative to its cell."""
    is_hint = table[:, 0] * table[:, 1] >= HINT_CONFIDENCE**2
    rows, cells = table[is_hint], _cells(height, width)[is_hint]
    corners, strides = cells[:, :2], cells[:, 2:]
    boxes = np.hstack([corners + rows[:, 2:4] * strides, np.exp(rows[:, 4:6]) * strides])
    landmarks = corners[:, None] + (rows[:, 6:] * strides).reshape(-1, 5, 2)
    return boxes, landmarks, np.sqrt(rows[:, 0] * rows[:, 1])


@cache
def _cells(height: int, width: int) -> Ints:
    """The x, y and stride of each row of YuNet's maps."""
    return np.array([(x, y, step) for step in STRIDES for y in range(0, height, step) for x in range(0, width, step)])
