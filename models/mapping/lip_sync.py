"""The paper's future work: a voice belongs to the face whose lips follow it.

A pair is judged by its own seconds, not by its share of the video, so the rule holds in an hour of many speakers, and
one face may take several speaker clusters.
"""

from collections.abc import Mapping

import numpy as np

from castlist.models.scene import LipEvidence

LEAST_SCORE = 0.38  # about one pair in twenty reaches this by chance
LEAST_CORRELATION = 0.1  # over many minutes, a listener's nods would reach any score
CHANCE_PEAK, CHANCE_SPREAD = 0.3, 0.11  # of lips that say something else
TYPICAL_CORRELATION, CORRELATION_SPREAD = 0.3, 0.09  # of lips that say this
MOST_LOG_ODDS = 6.0


def in_sync(evidence: LipEvidence) -> bool:
    return bool(evidence.score >= max(LEAST_SCORE, LEAST_CORRELATION * evidence.seconds**0.5))


def accepted_pairs(evidence: Mapping[tuple[int, int], LipEvidence]) -> list[tuple[int, int]]:
    """Each speaker's best face, if its lips are in sync. Anything else is unknown."""
    best = {
        speaker: face
        for (speaker, face), one in sorted(evidence.items(), key=lambda item: item[1].score)
        if in_sync(one)
    }
    return sorted(best.items())


def log_odds(evidence: LipEvidence) -> float:
    """Of "this face is the speaker" against "it is not", from two Gaussians over the peak."""
    root = np.sqrt(evidence.seconds)
    expected = np.hypot(TYPICAL_CORRELATION * root, CHANCE_PEAK / 2) + 0.03
    spread, chance_spread = np.hypot(CHANCE_SPREAD, np.array([CORRELATION_SPREAD, LEAST_CORRELATION / 3]) * root)
    peak = max(evidence.peak, CHANCE_PEAK - CHANCE_SPREAD)
    odds = (((peak - CHANCE_PEAK) / chance_spread) ** 2 - ((peak - expected) / spread) ** 2) / 2
    return float(np.clip(odds + np.log(chance_spread / spread), -MOST_LOG_ODDS / 2, MOST_LOG_ODDS))
