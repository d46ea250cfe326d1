"""Equation 2: (1 / |T|) · Σₜ [log p(xₜ | person) − log p(xₜ | UBM)]."""

import numpy as np
from scipy.sparse import bsr_array

from castlist.models.arrays import Floats
from castlist.models.voice.alignment import Alignment
from castlist.models.voice.gmm import Gmm


def mean_log_likelihood_ratios(ubm: Gmm, adapted_means: Floats, speech: Alignment) -> Floats:
    """(M,) scores of one stretch of speech against (M, C, D) models, over the selected components.

    A model shares the UBM's weights and variances, so with g(μ) = x·μ / σ² − μ² / 2σ² for each component:
    p(x | person) / p(x | UBM) = Σ_c posterior_c(x) · exp(g(adapted mean) − g(UBM mean)).
    """
    precisions, chosen = (1 / ubm.variances).astype(np.float32), speech.components.ravel()
    scaled = (speech.frames[:, None] * precisions[speech.components]).reshape(len(chosen), 1, -1)
    times_means = bsr_array((scaled, chosen, np.arange(len(chosen) + 1)), (len(chosen), precisions.size)).tocsr()

    def g(means: Floats) -> Floats:
        means = means.astype(np.float32, copy=False)
        return np.asarray(times_means @ means.ravel() - np.vecdot(means * precisions, means)[chosen] / 2)

    baseline, shape = g(ubm.means), speech.posteriors.shape
    ratios = (
        np.vecdot(speech.posteriors, np.exp(g(means) - baseline, dtype=float).reshape(shape)) for means in adapted_means
    )
    return np.array([np.log(ratio).mean() for ratio in ratios])
