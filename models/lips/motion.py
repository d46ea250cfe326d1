"""How a mouth moves from frame to frame, as a few numbers."""

from collections.abc import Sequence

import cv2
import numpy as np

from castlist.models.arrays import Floats, Ints, Pixels
from castlist.models.face.interface import Detection, Frame
from castlist.models.measurements import LIP_RATE

SIDE = 48  # pixels of the square crop, from the brows to below the chin
EYE_ROW, MOUTH_ROW = 8, 30
LOWER = slice(18, 48)  # rows of the grid over the lower face
CELL_ROWS, CELL_COLUMNS = 6, 8
MOUTH = (slice(None), slice(24, 39), slice(14, 34))
MOTION_FEATURES = 2 * 5 * 3 + 3
BATCH = 64
LONGEST_GAP = 3  # steps across which two crops are still compared, as at 8 frames a second

Sighting = tuple[float, Detection]


class MouthReader:
    """Collects the crops of one track, and turns them into motion a batch at a time."""

    def __init__(self) -> None:
        self._crops: list[Pixels] = []
        self._crop_steps: list[int] = []
        self._steps: list[Ints] = [np.zeros(0, np.int32)]
        self._motion: list[Floats] = [np.zeros((0, MOTION_FEATURES), np.float16)]

    def read(self, frames: Sequence[Frame], before: Sighting, after: Sighting) -> None:
        """Crop frames that lie between two sightings of the face."""
        start, end = _placement(before[1]), _placement(after[1])
        for frame in frames:
            along = min(max((frame.time_s - before[0]) / max(after[0] - before[0], 1e-6), 0.0), 1.0)
            placed = start + along * (end - start)
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            self._crops.append(cv2.warpAffine(frame.grey(), placed, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE))
            self._crop_steps.append(round(frame.time_s * LIP_RATE))
        if len(self._crops) >= BATCH:
            self._flush()

    def finish(self) -> tuple[Ints, Floats]:
        """Each step, and the (steps, MOTION_FEATURES) change since the step before."""
        self._flush()
        self._crops, self._crop_steps = [], []
        return np.concatenate(self._steps), np.concatenate(self._motion)

    def _flush(self) -> None:
        if len(self._crops) < 2:
            return
        gaps = np.diff(self._crop_steps)
        repeats = np.where(gaps <= LONGEST_GAP, gaps, 0)  # slow footage spreads each change over the steps it took
        steps = [
            s
            for last, n in zip(self._crop_steps[1:], repeats.tolist(), strict=True)
            for s in range(last - n + 1, last + 1)
        ]
        self._steps.append(np.array(steps, np.int32))
        self._motion.append(
            np.repeat(mouth_motion(np.array(self._crops)) / gaps[:, None], repeats, 0).astype(np.float16)
        )
        self._crops, self._crop_steps = self._crops[-1:], self._crop_steps[-1:]


def mouth_motion(crops: Pixels) -> Floats:
    """(T − 1, MOTION_FEATURES) for (T, SIDE, SIDE) crops: flow in a grid, and changes in the mouth's look."""
    count = len(crops) - 1
    smooth: Floats = np.asarray(cv2.GaussianBlur(crops.reshape(-1, SIDE).astype(np.float32), (3, 3), 0.8), np.float32)
    smooth *= 1 / max(float(smooth.std()), 4.0)
    middle, change = (smooth[SIDE:] + smooth[:-SIDE]) / 2, smooth[SIDE:] - smooth[:-SIDE]
    dx, dy = (cv2.Sobel(middle, cv2.CV_32F, x, 1 - x, ksize=1, scale=0.5) for x in (1, 0))
    products = np.array(
        [_cell_means(a * b, count) for a, b in ((dx, dx), (dx, dy), (dy, dy), (dx, change), (dy, change))]
    )
    head_u, head_v = _flow(products[:, :, 1:3, 1:-1].mean((2, 3), keepdims=True))
    xx, xy, yy, xt, yt = products[:, :, LOWER.start // CELL_ROWS :]
    u, v = _flow(np.array([xx, xy, yy, xt + xx * head_u + xy * head_v, yt + xy * head_u + yy * head_v]))
    outward, downward = u[..., 3:] - u[..., 2::-1], v[..., 3:] + v[..., 2::-1]
    mouth = smooth.reshape(-1, SIDE, SIDE)[MOUTH]
    looks = np.column_stack([mouth.mean((1, 2)), mouth.std((1, 2)), np.abs(np.diff(mouth, axis=1)).mean((1, 2))])
    return np.column_stack([outward.reshape(count, -1), downward.reshape(count, -1), np.diff(looks, axis=0)])


def _cell_means(values: Floats, count: int) -> Floats:
    rows, columns = SIDE // CELL_ROWS, SIDE // CELL_COLUMNS
    across = values.reshape(-1, CELL_COLUMNS) @ np.full(CELL_COLUMNS, 1 / (CELL_COLUMNS * CELL_ROWS), np.float32)
    means: Floats = np.ones(CELL_ROWS, np.float32) @ across.reshape(count, rows, CELL_ROWS, columns)
    return means


def _flow(products: Floats) -> tuple[Floats, Floats]:
    """One damped Lucas-Kanade step from the means of Ix², IxIy, Iy², IxIt and IyIt."""
    xx, xy, yy, xt, yt = products
    xx, yy = xx + 0.005, yy + 0.005
    determinant = xx * yy - xy * xy
    return (xy * yt - yy * xt) / determinant, (xy * xt - xx * yt) / determinant


def _placement(face: Detection) -> Floats:
    """The (2, 3) map from crop to frame: eyes above mouth, both on the middle column."""
    eyes, mouth = face.landmarks[:2].mean(0), face.landmarks[3:].mean(0)
    down = (mouth - eyes) / (MOUTH_ROW - EYE_ROW)
    right = np.array([down[1], -down[0]])
    return np.column_stack([right, down, eyes - right * (SIDE - 1) / 2 - down * EYE_ROW])
