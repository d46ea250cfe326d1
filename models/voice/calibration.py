"""From a back end's scores to log odds."""

from dataclasses import dataclass

import numpy as np

from castlist.models.arrays import Floats, Ints
from castlist.models.metrics.detection import ScoreCounts

PRIOR_TRIALS = 15  # the weight of the shipped values, which a thin corpus keeps
TEMPERING = 0.5  # real scores have heavier tails than a Gaussian, and new videos differ from the test ones
FULL_EVIDENCE_S = 4.0  # of speech; less gives weaker odds, and lower scores for the right person


@dataclass(frozen=True)
class ScoreScale:
    """Two Gaussians with one spread."""

    target: float
    impostor: float
    spread: float

    def updated(self, trials: ScoreCounts | None) -> "ScoreScale":
        """By medians and quartiles, since a few labels are always wrong."""
        if trials is None or not trials.n_target or not trials.n_impostor:
            return self
        target, impostor = (_quartiles(trials.scores, counts) for counts in (trials.targets, trials.impostors))
        trust = min(trials.n_target, trials.n_impostor) / (min(trials.n_target, trials.n_impostor) + PRIOR_TRIALS)
        spread = np.sqrt(((target[2] - target[0]) ** 2 + (impostor[2] - impostor[0]) ** 2) / 2) / 1.349
        shipped = np.array([self.target, self.impostor, self.spread])
        return ScoreScale(*(shipped + trust * (np.array([target[1], impostor[1], spread]) - shipped)).tolist())

    def log_odds(self, scores: Floats, speech_s: float) -> Floats:
        distance = max(self.target - self.impostor, 0.0) * min(1.0, speech_s / FULL_EVIDENCE_S) ** 0.2
        slope: float = TEMPERING * distance / max(self.spread, 0.12 * distance, 1e-6) ** 2
        return np.asarray(slope * (scores - self.impostor - distance / 2))


SHIPPED = {"neural": ScoreScale(0.65, 0.05, 0.13), "gmm_ubm": ScoreScale(0.3, -0.05, 0.2)}


def _quartiles(scores: Floats, counts: Ints) -> Floats:
    return np.asarray(scores[np.searchsorted(np.cumsum(counts), np.array([0.25, 0.5, 0.75]) * counts.sum())])
