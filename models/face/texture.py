"""A face as its texture: Gabor energy and local binary patterns on a grid.

Each is added to its mirror image's, which halves its length and cancels much of a turned head or a side light.
"""

from functools import cache

import cv2
import numpy as np
from scipy import fft

from castlist.models.arrays import Floats, Ints, Pixels, unit

WIDTH, HEIGHT = 64, 72  # of the crop, from the brows to the chin
WAVELENGTHS = (3.2, 4.5, 6.4, 9.0)  # pixels
ORIENTATIONS = 8
BANDWIDTH = 0.28  # of each filter, as a share of its frequency
MARGIN = ((4, 4), (8, 8))  # keeps the crop's far edge out of a circular convolution
GABOR_GRID = (11, 10)  # rows and columns
PATTERN_GRID = (6, 6)
RADIUS = 2
NEIGHBOURS = ((-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1), (1, 0), (1, -1), (0, -1))
PATTERNS = 59  # 58 with at most two changes round the circle, and one for all the rest
PATTERN_WEIGHT = 0.25  # brings the patterns' variation between faces to about the Gabor part's


def texture(crop: Pixels) -> Floats:
    """A unit vector for a (HEIGHT, WIDTH) grey crop."""
    patterns = np.sqrt(_pattern_counts(crop) + _pattern_counts(crop[:, ::-1]))[:, : PATTERN_GRID[1] // 2]
    parts = [unit(_gabor_energy(crop).ravel()), PATTERN_WEIGHT * unit(patterns.ravel())]
    return unit(np.concatenate(parts)).astype(np.float32)


def _gabor_energy(crop: Pixels) -> Floats:
    padded = np.pad(np.sqrt(crop, dtype=np.float32), MARGIN, "reflect")
    (top, bottom), (left, right) = MARGIN
    energy = np.abs(fft.ifft2(fft.fft2(padded) * _filters(padded.shape))[..., top:-bottom, left:-right])
    # Dividing by the contrast at each place leaves the direction of edges, which light changes least.
    contrast = (energy**2).mean(1, keepdims=True)
    energy /= np.sqrt(contrast + 0.05 * contrast.mean((2, 3), keepdims=True) + 1e-9)
    cells = np.sqrt(_pooling(HEIGHT, GABOR_GRID[0]) @ energy @ _pooling(WIDTH, GABOR_GRID[1]).T)
    folded: Floats = cells + cells[:, -np.arange(ORIENTATIONS), :, ::-1]
    return folded[..., : GABOR_GRID[1] // 2]


@cache
def _filters(shape: tuple[int, int]) -> Floats:
    """(wavelengths, orientations, rows, columns) frequency responses."""
    down, across = np.meshgrid(*map(fft.fftfreq, shape), indexing="ij")
    centres = np.exp(1j * np.pi * np.arange(ORIENTATIONS) / ORIENTATIONS)[:, None, None]
    distances = np.abs(np.multiply.outer(WAVELENGTHS, across + 1j * down)[:, None] - centres)
    responses: Floats = np.exp(-0.5 * np.minimum(distances / BANDWIDTH, 8) ** 2).astype(np.float32)
    responses[..., 0, 0] = 0
    return responses


@cache
def _pooling(pixels: int, cells: int) -> Floats:
    """(cells, pixels) soft-edged means, so that a small shift changes little."""
    places = (np.arange(pixels) + 0.5) * cells / pixels
    weights = np.exp(-0.5 * np.minimum(np.abs(places - np.arange(cells)[:, None] - 0.5) / 0.4, 8) ** 2)
    means: Floats = (weights / weights.sum(1, keepdims=True)).astype(np.float32)
    return means


def _pattern_counts(crop: Pixels) -> Ints:
    smooth = cv2.GaussianBlur(crop.astype(np.float32), (0, 0), 0.8)
    padded, codes = np.pad(smooth, RADIUS, "edge"), np.zeros((HEIGHT, WIDTH), np.uint8)
    for down, across in NEIGHBOURS:
        neighbour = padded[RADIUS * (1 + down) :, RADIUS * (1 + across) :][:HEIGHT, :WIDTH]
        codes = 2 * codes + (neighbour > smooth + 0.5)  # half a grey level, so that a flat patch is not noise
    rows, columns = PATTERN_GRID
    cells = (np.arange(HEIGHT) * rows // HEIGHT)[:, None] * columns + np.arange(WIDTH) * columns // WIDTH
    counts = np.bincount((cells * PATTERNS + _uniform()[codes]).ravel(), minlength=rows * columns * PATTERNS)
    return counts.reshape(rows, columns, PATTERNS)


@cache
def _uniform() -> Ints:
    """Each code's pattern number."""
    codes = np.arange(256, dtype=np.uint8)
    is_uniform = np.bitwise_count(codes ^ (codes >> 1 | codes << 7)) <= 2
    return np.where(is_uniform, np.cumsum(is_uniform), 0)
