"""PLDA, LDA and WCCN: a vector is the mean, plus its speaker's offset, plus noise of its own."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import eigh

from castlist.models.arrays import Floats, Ints, group_sums

PASSES = 10
WITHIN_FLOOR = 1e-6  # of the mean variance, so that repeated recordings cannot make the noise singular


@dataclass(frozen=True)
class Plda:
    mean: Floats  # (D,)
    axes: Floats  # (D, K) along which the noise is white and speakers' offsets are independent
    between: Floats  # (K,) the variance of speakers' offsets along each axis

    def project(self, vectors: Floats) -> Floats:
        return (vectors - self.mean) @ self.axes

    def enrol(self, mean: Floats, n_vectors: float) -> Floats:
        """(2K + 1,) weights whose product with `probe` is log p(x | this speaker) − log p(x | anyone).

        `mean` is that of the speaker's projected vectors.
        """
        centre = n_vectors * self.between / (n_vectors * self.between + 1) * mean
        same, anyone = 1 + self.between / (n_vectors * self.between + 1), 1 + self.between
        constant = (np.log(anyone / same) - centre**2 / same).sum() / 2
        return np.concatenate([centre / same, (1 / anyone - 1 / same) / 2, [constant]])

    def probe(self, projected: Floats) -> Floats:
        return np.concatenate([projected, projected**2, [1.0]])

    def lda(self, dimensions: int) -> Plda:
        """Only the axes along which speakers differ most, relative to the noise."""
        kept = np.argsort(-self.between, kind="stable")[:dimensions]
        return Plda(self.mean, self.axes[:, kept], self.between[kept])


def fit_plda(vectors: Floats, speakers: Ints, shrinkage: float = 0.0, passes: int = PASSES) -> Plda:
    """By EM, for speakers numbered from 0. `shrinkage` moves both covariances that share of the way to spheres."""
    sizes, centres, scatter = _groups(vectors, speakers)
    mean = centres.mean(0)
    between = within = np.eye(vectors.shape[1])
    for _ in range(passes):
        variances, axes = eigh(between, within)
        back = within @ axes
        observed = (centres - mean) @ axes
        uncertainty = variances / (1 + sizes[:, None] * variances)
        offsets = sizes[:, None] * uncertainty * observed
        residuals = observed - offsets
        between = back @ (offsets.T @ offsets + np.diag(uncertainty.sum(0))) @ back.T / len(sizes)
        unexplained = (residuals.T * sizes) @ residuals + np.diag(sizes @ uncertainty)
        within = (scatter + back @ unexplained @ back.T) / len(vectors)
    variances, axes = eigh(_shrunk(between, shrinkage), _shrunk(within, shrinkage))
    return Plda(mean, axes, np.maximum(variances, 0))


def within_speaker_axes(vectors: Floats, speakers: Ints, shrinkage: float) -> Floats:
    """(D, D) WCCN, for a cosine: it weakens the directions in which one speaker's own vectors differ."""
    variances, axes = eigh(_shrunk(_groups(vectors, speakers)[2], shrinkage))
    weighted: Floats = axes * np.sqrt(variances.mean() / variances)
    return weighted


def _shrunk(covariance: Floats, share: float) -> Floats:
    shrunk: Floats = (1 - share) * covariance + share * covariance.diagonal().mean() * np.eye(len(covariance))
    return shrunk


def _groups(vectors: Floats, speakers: Ints) -> tuple[Ints, Floats, Floats]:
    """Each speaker's number of vectors and their mean, and the scatter about those means."""
    sizes = np.bincount(speakers)
    centres = group_sums(vectors, speakers) / sizes[:, None]
    residuals = vectors - centres[speakers]
    floor = WITHIN_FLOOR * len(vectors) * (vectors.var(0).mean() + WITHIN_FLOOR)
    return sizes, centres, residuals.T @ residuals + floor * np.eye(vectors.shape[1])
