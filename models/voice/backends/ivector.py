"""The i-vector back end: length normalisation, then LDA and PLDA where there are enough speakers, else the cosine."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from castlist.models.arrays import Floats, unit
from castlist.models.draws import draw
from castlist.models.voice.backends.gmm import Gmm
from castlist.models.voice.backends.interface import Utterance
from castlist.models.voice.backends.plda import Plda, fit_plda, within_speaker_axes
from castlist.models.voice.backends.total_variability import TotalVariability, fit_variability, whitened_offsets

LEAST_SESSIONS = 8  # fewer leave a rank too small to tell anyone apart
RANK = 100  # a sample of a few thousand sessions supports no more
SESSIONS_PER_RANK = 2  # a smaller sample gets a smaller rank
PASSES = 3  # of EM, which starts near its optimum
PLDA_LEAST_SPEAKERS = 50  # with two sessions or more; LDA keeps fewer directions than there are speakers
SESSIONS_A_ROUND = 8  # of one speaker, since PLDA learns from the differences between them
# T fits its own sessions better than new ones, so PLDA and WCCN would trust directions that only they have.
SHRINKAGE = 0.3


@dataclass(frozen=True)
class Session:
    """One utterance's statistics under the UBM."""

    counts: Floats  # (C,)
    sums: Floats  # (C, D)


@dataclass(frozen=True)
class Extractor:
    """What is learned without labels."""

    variability: TotalVariability
    ivectors: Floats  # (N, R) of the sessions that it was trained on


@dataclass(frozen=True)
class IVector:
    ubm: Gmm
    variability: TotalVariability
    centre: Floats  # (R,)
    plda: Plda | None = None
    wccn: Floats | None = None  # (R, R), applied before the cosine
    name: ClassVar[str] = "ivector"

    @classmethod
    def of(cls, ubm: Gmm, extractor: Extractor, speakers: Sequence[str | None]) -> IVector:
        """`speakers` has one for each of the extractor's sessions, or None where it is unlabelled."""
        variability, centre = extractor.variability, extractor.ivectors.mean(0)
        rows = [row for row, speaker in enumerate(speakers) if speaker is not None]
        _, numbers, sizes = np.unique([str(speakers[row]) for row in rows], return_inverse=True, return_counts=True)
        labelled, heard_twice = unit(extractor.ivectors - centre)[rows], (sizes > 1).sum()
        if heard_twice >= PLDA_LEAST_SPEAKERS:
            return cls(ubm, variability, centre, plda=fit_plda(labelled, numbers, SHRINKAGE).lda(len(sizes) - 1))
        wccn = within_speaker_axes(labelled, numbers, SHRINKAGE) if heard_twice else None
        return cls(ubm, variability, centre, wccn=wccn)

    def embed(self, counts: Floats, sums: Floats) -> Floats:
        """One utterance's vector, ready to be averaged and scored."""
        ivector = self.variability.ivectors(counts[None], whitened_offsets(self.ubm, counts, sums)[None])[0]
        normalised = unit(ivector - self.centre)
        if self.plda:
            return self.plda.project(normalised)
        return normalised if self.wccn is None else unit(normalised @ self.wccn)

    def summarise(self, utterance: Utterance) -> Floats:
        """The vector, then a 1 that counts utterances."""
        return np.append(self.embed(utterance.aligned.counts, utterance.aligned.sums), 1.0)

    def enrol(self, total: Floats) -> Floats:
        return self.plda.enrol(total[:-1] / total[-1], total[-1]) if self.plda else unit(total[:-1])

    def probe(self, summary: Floats) -> Floats:
        """The vector whose product with a model is the score of one summarised utterance."""
        return self.plda.probe(summary[:-1]) if self.plda else summary[:-1]

    def score(self, models: Floats, utterance: Utterance) -> Floats:
        return models @ self.probe(self.summarise(utterance))


def train_extractor(ubm: Gmm, sessions: Sequence[Session]) -> Extractor | None:
    """None if there are too few sessions."""
    if len(sessions) < LEAST_SESSIONS:
        return None
    counts = np.array([session.counts for session in sessions], np.float64)
    offsets = np.empty((len(sessions), *ubm.means.shape), np.float32)
    for row, session in enumerate(sessions):
        offsets[row] = whitened_offsets(ubm, session.counts, session.sums)
    variability = fit_variability(counts, offsets, min(RANK, len(sessions) // SESSIONS_PER_RANK), PASSES)
    # One utterance's i-vector waits on memory, so half the bytes take half the time.
    variability = TotalVariability(variability.matrix.astype(np.float32))
    return Extractor(variability, variability.ivectors(counts, offsets))


def place_in_sample(speaker: str, session: int, seed: int) -> tuple[int, float, int]:
    """An order in which as many speakers as possible give `SESSIONS_A_ROUND` sessions before anyone gives more."""
    return session // SESSIONS_A_ROUND, draw(seed, "training", speaker), session
