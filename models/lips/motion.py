"""How a mouth moves from frame to frame, as a few numbers."""

from collections.abc import Sequence
from itertools import pairwise

import cv2
import numpy as np

from castlist.models.arrays import Floats, Ints, Pixels
from castlist.models.face.interface import Detection, Frame
from castlist.models.measurements import LIP_RATE
from castlist.models.timeline import frame_indices, merge

SIDE = 48  # pixels of the square crop, from the brows to below the chin
EYE_ROW, NOSE_ROW, MOUTH_ROW = 8, 14, 30
CELL_ROWS, CELL_COLUMNS = 6, 8
HEAD_CELLS = (slice(None), slice(None), slice(1, 4), slice(1, -1))  # eyes, nose and cheeks, which speech leaves still
FIRST_LOWER_CELL = 3
MOUTH = (slice(None), slice(24, 39), slice(14, 34))
DARKEST, BRIGHTEST = 40, 30  # pixels that stand for the open mouth, and for the teeth
LOOK_GAIN = 8.0  # makes changes of look about as large as flow in pixels
MOTION_FEATURES = 5 * 3 + 6
LARGEST_SHIFT = 8.0  # crop pixels a frame
BATCH = 48
LONGEST_GAP_S = 0.13  # across which two crops are still compared, as at 8 frames a second

Sighting = tuple[float, Detection]


class MouthReader:
    """Collects aligned pairs of crops from one track, and turns them into motion a batch at a time."""

    def __init__(self) -> None:
        self._last: tuple[Frame, Floats] | None = None
        self._spans: list[tuple[float, float]] = []  # the times of each pair of frames
        self._crops: list[tuple[Pixels, Pixels]] = []  # of the pairs that are not yet measured
        self._motion: list[Floats] = [np.zeros((0, MOTION_FEATURES), np.float32)]

    def read(self, frames: Sequence[Frame], before: Sighting, after: Sighting, is_seen: bool = True) -> None:
        """Take frames that lie between two sightings of the face. If not `is_seen`, the second is only a guess."""
        start, end = _placement(before[1]), _placement(after[1])
        along = np.interp([frame.time_s for frame in frames], [before[0], max(after[0], before[0] + 1e-6)], [0, 1])
        placements = start + along[:, None, None] * (end - start)
        if self._last is not None:
            frames, placements = [self._last[0], *frames], np.concatenate([self._last[1][None], placements])
        self._last = frames[-1], placements[-1]
        if len(frames) < 2:
            return
        # A head does not move in a straight line between sightings, so follow the nose, and shift each crop after it.
        shifts = _nose_shifts(np.concatenate([_crop(*pair) for pair in zip(frames, placements, strict=True)]))
        path = np.cumsum(np.vstack([[0, 0], shifts]), 0)
        path = (path - is_seen * np.linspace(0, 1, len(path))[:, None] * path[-1]).clip(-10, 10)[:-1]
        firsts, seconds = _shifted(placements[:-1], path), _shifted(placements[1:], path + shifts)
        for (earlier, later), first, second in zip(pairwise(frames), firsts, seconds, strict=True):
            if later.time_s - earlier.time_s <= LONGEST_GAP_S:
                self._spans.append((earlier.time_s, later.time_s))
                self._crops.append((_crop(earlier, first), _crop(later, second)))
        if len(self._crops) >= BATCH:
            self._flush()

    def finish(self) -> tuple[Ints, Floats]:
        """Each step, and the (steps, MOTION_FEATURES) change since the step before, whatever the frame rate."""
        self._flush()
        self._last = None
        spans, motion = np.array(self._spans).reshape(-1, 2), np.concatenate(self._motion)
        steps = frame_indices(merge(spans), LIP_RATE, 2**31 - 2) + 1
        travelled = np.repeat(np.vstack([np.zeros(MOTION_FEATURES), np.cumsum(motion, 0, np.float64)]), 2, 0)[1:-1]
        edges = np.array([steps - 1, steps]) / LIP_RATE
        changes = [np.diff(np.interp(edges, spans.ravel(), one), axis=0)[0] for one in travelled.T if len(spans)]
        return steps.astype(np.int32), np.array(changes, np.float16).reshape(MOTION_FEATURES, len(steps)).T

    def _flush(self) -> None:
        if self._crops:
            self._motion.append(mouth_motion(*map(np.concatenate, zip(*self._crops, strict=True))))
            self._crops = []


def mouth_motion(before: Pixels, after: Pixels) -> Floats:
    """(T, MOTION_FEATURES) for two columns of T crops: the lower face's up and down flow, and the mouth's change."""
    first, second = (cv2.GaussianBlur(crops.astype(np.float32), (5, 5), 0.8) for crops in (before, after))
    contrast = max(float(cv2.meanStdDev(first)[1][0, 0]), 4.0)
    middle, change = cv2.addWeighted(first, 0.5 / contrast, second, 0.5 / contrast, 0), (second - first) / contrast
    dx, dy = (cv2.Sobel(middle, cv2.CV_32F, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
    products = np.array([_cell_means(a * b) for a, b in ((dx, dx), (dx, dy), (dy, dy), (dx, change), (dy, change))])
    head_u, head_v = _flow(products[HEAD_CELLS].mean((2, 3), keepdims=True))
    xx, xy, yy, xt, yt = products[:, :, FIRST_LOWER_CELL:]
    _, down = _flow(np.array([xx, xy, yy, xt + xx * head_u + xy * head_v, yt + xy * head_u + yy * head_v]))
    folded = down[..., 3:] + down[..., 2::-1]
    return np.column_stack([folded.reshape(len(folded), -1), (_looks(second) - _looks(first)) * LOOK_GAIN / contrast])


def _looks(crops: Pixels) -> Floats:
    mouth = np.ascontiguousarray(crops.reshape(-1, SIDE, SIDE)[MOUTH])
    levels = np.sort(mouth.reshape(len(mouth), -1))
    edges = (np.abs(np.diff(mouth, axis=axis)).mean((1, 2)) for axis in (1, 2))
    tones = levels.mean(1), levels.std(1), levels[:, :DARKEST].mean(1), levels[:, -BRIGHTEST:].mean(1)
    return np.column_stack([*tones, *edges])


def _cell_means(values: Pixels) -> Floats:
    across = values.reshape(-1, CELL_COLUMNS) @ np.full(CELL_COLUMNS, 1 / (CELL_COLUMNS * CELL_ROWS), np.float32)
    cells = across.reshape(-1, SIDE // CELL_ROWS, CELL_ROWS, SIDE // CELL_COLUMNS)
    means: Floats = np.ones(CELL_ROWS, np.float32) @ cells
    return means


def _flow(products: Floats) -> tuple[Floats, Floats]:
    """One damped Lucas-Kanade step from the means of Ix², IxIy, Iy², IxIt and IyIt."""
    xx, xy, yy, xt, yt = products
    xx, yy = xx + 0.005, yy + 0.005
    determinant = xx * yy - xy * xy
    return (xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant


def _nose_shifts(column: Pixels) -> Floats:
    """(T − 1, 2) from each crop of a column to the next, in one call."""
    rows = np.arange(NOSE_ROW, len(column) - SIDE, SIDE)
    points = np.column_stack([np.full(len(rows), SIDE / 2), rows]).astype(np.float32)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 0.02)
    moved, found, _ = cv2.calcOpticalFlowPyrLK(
        column[:-SIDE], column[SIDE:], points, points.copy(), winSize=(24, 19), maxLevel=1, criteria=criteria
    )
    shifts: Floats = ((moved - points) * found.reshape(-1, 1)).clip(-LARGEST_SHIFT, LARGEST_SHIFT)
    return shifts


def _crop(frame: Frame, placement: Floats) -> Pixels:
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame.grey(), placement, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE)


def _shifted(placements: Floats, shifts: Floats) -> Floats:
    moved = placements.copy()
    moved[:, :, 2] += np.einsum("tij,tj->ti", placements[:, :, :2], shifts)
    return moved


def _placement(face: Detection) -> Floats:
    """The (2, 3) map from crop to frame: eyes above mouth, both on the middle column."""
    eyes, mouth = face.landmarks[:2].mean(0), face.landmarks[3:].mean(0)
    down = (mouth - eyes) / (MOUTH_ROW - EYE_ROW)
    right = np.array([down[1], -down[0]])
    return np.column_stack([right, down, eyes - right * (SIDE - 1) / 2 - down * EYE_ROW])
