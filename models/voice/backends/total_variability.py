"""The total variability model: an utterance's GMM means are the UBM's plus T·w, with w ~ N(0, I) its i-vector."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import eigh

from castlist.models.arrays import Floats
from castlist.models.voice.backends.gmm import Gmm

BLOCK = 128  # utterances or components at a time, which bounds the (BLOCK, R, R) matrices
START_RELEVANCE = 16.0  # frames; the usual MAP factor, for the supervectors whose principal axes start EM
RIDGE = 1e-3  # frames; keeps the rows of a component that nobody used at zero


def whitened_offsets(ubm: Gmm, counts: Floats, sums: Floats) -> Floats:
    """(C, D) first-order statistics about the UBM's means, in units of its deviations."""
    offsets: Floats = (sums - counts[:, None] * ubm.means) / np.sqrt(ubm.variances)
    return offsets


@dataclass(frozen=True)
class TotalVariability:
    """Works on N utterances at once: `counts` is (N, C) and `offsets` is (N, C, D), from `whitened_offsets`."""

    matrix: Floats  # (C, D, R) T, in units of the UBM's deviations

    @property
    def rank(self) -> int:
        return int(self.matrix.shape[2])

    @cached_property
    def _grams(self) -> Floats:
        """(C, R(R+1)/2) each component's TᵀT."""
        return np.concatenate([_packed(self.matrix[b].mT @ self.matrix[b]) for b in _blocks(len(self.matrix))])

    def ivectors(self, counts: Floats, offsets: Floats) -> Floats:
        """(N, R) posterior means: (I + Σ_c n_c·T_cᵀT_c)⁻¹ · Tᵀf."""
        terms = (self._posterior_terms(counts[b], offsets[b]) for b in _blocks(len(counts)))
        return np.concatenate([np.linalg.solve(precisions, linear[..., None])[..., 0] for precisions, linear in terms])

    def improved(self, counts: Floats, offsets: Floats) -> TotalVariability:
        """One pass of EM, then the minimum-divergence step that gives w a unit covariance again."""
        means = np.empty((len(counts), self.rank))
        moments, overall = np.zeros(self._grams.shape), np.zeros((self.rank, self.rank))
        for b in _blocks(len(counts)):
            precisions, linear = self._posterior_terms(counts[b], offsets[b])
            covariances = np.linalg.inv(precisions)
            means[b] = np.einsum("nij,nj->ni", covariances, linear)
            squares = covariances + means[b, :, None] * means[b, None, :]
            moments += counts[b].T @ _packed(squares)
            overall += squares.sum(0)
        rescale = np.linalg.cholesky(overall / len(counts))
        matrix = np.empty_like(self.matrix)
        for b in _blocks(len(matrix)):
            normal = _unpacked(moments[b], self.rank) + RIDGE * np.eye(self.rank)
            matrix[b] = np.linalg.solve(normal, np.tensordot(offsets[:, b], means, (0, 0)).mT).mT @ rescale
        return TotalVariability(matrix)

    def _posterior_terms(self, counts: Floats, offsets: Floats) -> tuple[Floats, Floats]:
        counts, offsets = (values.astype(self.matrix.dtype, copy=False) for values in (counts, offsets))
        precisions = _unpacked(counts @ self._grams, self.rank) + np.eye(self.rank)
        return precisions, offsets.reshape(len(offsets), -1) @ self.matrix.reshape(-1, self.rank)


def initial_variability(counts: Floats, offsets: Floats, rank: int) -> TotalVariability:
    """The principal axes of the MAP supervectors: near the optimum, and the same on every run."""
    n, n_components, dimensions = offsets.shape
    typical = counts.mean(0) + RIDGE

    def supervectors(b: slice) -> Floats:
        weights = np.sqrt(typical[b]) / (counts[:, b] + START_RELEVANCE)
        weighted: Floats = offsets[:, b] * weights[..., None]
        return weighted.reshape(n, -1)

    gram = sum(part @ part.T for part in map(supervectors, _blocks(n_components)))
    _, axes = eigh(gram, subset_by_index=(n - rank, n - 1))
    loadings = np.concatenate([supervectors(b).T @ axes for b in _blocks(n_components)])
    return TotalVariability(loadings.reshape(n_components, dimensions, rank) / np.sqrt(n * typical)[:, None, None])


def fit_variability(counts: Floats, offsets: Floats, rank: int, passes: int) -> TotalVariability:
    model = initial_variability(counts, offsets, rank)
    for _ in range(passes):
        model = model.improved(counts, offsets)
    return model


def _blocks(length: int) -> Iterator[slice]:
    return (slice(first, first + BLOCK) for first in range(0, length, BLOCK))


def _packed(symmetric: Floats) -> Floats:
    """Upper triangles, which halve the largest products."""
    size = symmetric.shape[-1]
    return symmetric.reshape(len(symmetric), -1).take(np.flatnonzero(np.tri(size).T), axis=1)


def _unpacked(triangles: Floats, size: int) -> Floats:
    places = np.zeros((size, size), np.intp)
    places[np.triu_indices(size)] = np.arange(triangles.shape[1])
    return triangles.take(np.maximum(places, places.T), axis=1)
