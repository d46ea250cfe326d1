"""Boxes and landmarks. A box is centre x, centre y, width and height."""

import numpy as np

from castlist.models.arrays import Floats


def similarity_transform(source: Floats, target: Floats) -> Floats:
    """The (2, 3) rotation, scale and shift that best takes (N, 2) points to their targets."""
    a, b = source[:, 0] + 1j * source[:, 1], target[:, 0] + 1j * target[:, 1]
    centred = a - a.mean()
    turn = np.vdot(centred, b) / max(np.vdot(centred, centred).real, 1e-9)
    shift = b.mean() - turn * a.mean()
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def overlap(a: Floats, b: Floats) -> float:
    """Intersection over union."""
    (ax, ay, aw, ah), (bx, by, bw, bh) = a.tolist(), b.tolist()
    width = min(ax + aw / 2, bx + bw / 2) - max(ax - aw / 2, bx - bw / 2)
    height = min(ay + ah / 2, by + bh / 2) - max(ay - ah / 2, by - bh / 2)
    shared = max(width, 0.0) * max(height, 0.0)
    return float(shared / (aw * ah + bw * bh - shared))


def frontalness(landmarks: Floats) -> float:
    """1 with the nose midway between the eyes, falling to 0 in profile."""
    across = landmarks[1] - landmarks[0]
    along = float((landmarks[2] - landmarks[0]) @ across / max(across @ across, 1e-9))
    return max(0.0, 1 - abs(along - 0.5))
