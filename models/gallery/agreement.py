"""Which of the utterances that lips gave to a person are really in one voice."""

import numpy as np

from castlist.models.arrays import Floats, unit

AGREES = 0.25  # cosine of a centred voice vector with the mean of the others
ENOUGH_CERTAINTY = 1.0  # summed lip scores: one clear video, or two marginal ones
BEYOND_DOUBT = 50.0


def agreeing(vectors: Floats, certainty: Floats) -> list[int]:
    """Indices into (N, D) unit vectors; none if the evidence is too thin. With D = 0 there is nothing to check."""
    kept = np.arange(len(vectors))
    while vectors.shape[1] and len(kept) > 1:
        weighted = vectors[kept] * np.minimum(certainty[kept], 3)[:, None]
        agreement = (unit(weighted.sum(0) - weighted) * vectors[kept]).sum(1)
        agreement[certainty[kept] >= BEYOND_DOUBT] = 1
        worst = np.lexsort([certainty[kept], agreement.round(4)])[0]
        if agreement[worst] >= AGREES:
            break
        kept = np.delete(kept, worst)
    return kept.tolist() if certainty[kept].sum() >= ENOUGH_CERTAINTY else []
