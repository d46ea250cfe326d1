"""Equation 2: (1 / |T|) · Σₜ [log p(xₜ | person) − log p(xₜ | UBM)]."""

import numpy as np

from castlist.models.arrays import Floats
from castlist.models.voice.alignment import Alignment
from castlist.models.voice.gmm import Gmm

BLOCK_FRAMES = 512


def mean_log_likelihood_ratios(ubm: Gmm, adapted_means: Floats, speech: Alignment) -> Floats:
    """(M,) scores of one stretch of speech against (M, C, D) models, over the selected components.

    A model shares the UBM's weights and variances, so for component c with its mean moved by δ:
    p(x | person) / p(x | UBM) = Σ_c posterior_c(x) · exp(δ·(x − μ) / σ² − δ² / 2σ²).
    """
    totals = np.zeros(len(adapted_means))
    means, precisions = ubm.means.astype(np.float32), (1 / ubm.variances).astype(np.float32)
    for model, adapted in enumerate(adapted_means):
        moved = adapted.astype(np.float32) - means
        slopes = moved * precisions
        offsets = np.einsum("cd,cd->c", slopes, means + moved / 2)
        for first in range(0, len(speech.frames), BLOCK_FRAMES):
            block = slice(first, first + BLOCK_FRAMES)
            chosen = speech.components[block]
            gains = np.einsum("tkd,td->tk", slopes[chosen], speech.frames[block]) - offsets[chosen]
            totals[model] += np.log((speech.posteriors[block] * np.exp(gains.astype(np.float64))).sum(1)).sum()
    return totals / len(speech.frames)
