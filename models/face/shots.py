"""Shot cuts."""

import cv2
import numpy as np

from castlist.models.arrays import Pixels

SIZE = (48, 27)
LEAST_CHANGE = 3.0  # mean grey levels between frames that a shift of one small pixel cannot explain
SUDDENNESS = 3.0  # times the recent change, so that a pan or a shaking camera is not one long cut
_AROUND = np.ones((3, 3), np.uint8)


class CutDetector:
    def __init__(self) -> None:
        self._previous: Pixels | None = None
        self._usual_change = 0.0

    def is_cut(self, grey: Pixels) -> bool:
        """Whether this frame opens a new shot. Give every frame, in order."""
        small = cv2.resize(grey, SIZE, interpolation=cv2.INTER_LINEAR)
        previous, self._previous = self._previous, small
        if previous is None:
            return True
        change = cv2.norm(small, previous, cv2.NORM_L1) / small.size
        if change > LEAST_CHANGE:
            explained = cv2.min(cv2.max(small, cv2.erode(previous, _AROUND)), cv2.dilate(previous, _AROUND))
            change = cv2.norm(small, explained, cv2.NORM_L1) / small.size
        else:
            change = 0.0
        sudden = change > max(LEAST_CHANGE, SUDDENNESS * self._usual_change)
        # Rising at once and falling slowly also suits footage that repeats frames.
        self._usual_change = max(0.8 * self._usual_change, min(change, LEAST_CHANGE + self._usual_change))
        return sudden
