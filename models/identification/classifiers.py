"""The paper's three classifiers behind one interface, and the choice of their parameter on the development clips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from castlist.models.arrays import Floats
from castlist.models.identification.dnn import Dnn, fit_dnn
from castlist.models.identification.features import Scale
from castlist.models.identification.protocol import Answer
from castlist.models.identification.svm import (
    Kernel,
    OneAgainstAll,
    OneAgainstOne,
    fit_one_against_all,
    fit_one_against_one,
)

# The DNN's learning rate, and the SVMs' penalty C. The first wins a tie, and serves where there are no dev clips.
CANDIDATES = {"dnn": (0.003, 0.01, 0.001), "svm_oaa": (1.0, 0.1, 10.0), "svm_oao": (1.0, 0.1, 10.0)}


@dataclass(frozen=True)
class FrameClassifier:
    """Holds exactly one of the three models."""

    scale: Scale
    dnn: Dnn | None = None
    svm_oaa: OneAgainstAll | None = None
    svm_oao: OneAgainstOne | None = None

    def scores(self, frames: Floats) -> Floats:
        """(S,) for one clip; the highest names its speaker."""
        (model,) = (model for model in (self.dnn, self.svm_oaa, self.svm_oao) if model is not None)
        return model.scores(self.scale(frames))


@dataclass(frozen=True)
class Recipe:
    classifier: str  # a key of CANDIDATES
    kernel: Kernel
    seed: int

    def fit(self, examples: Sequence[Floats], parameter: float) -> FrameClassifier:
        """`examples` holds each speaker's frames for the DNN, and each speaker's codebook for an SVM."""
        scale = Scale.of(np.concatenate(examples))
        scaled = [scale(rows) for rows in examples]
        if self.classifier == "svm_oaa":
            return FrameClassifier(scale, svm_oaa=fit_one_against_all(scaled, self.kernel, parameter))
        if self.classifier == "svm_oao":
            return FrameClassifier(scale, svm_oao=fit_one_against_one(scaled, self.kernel, parameter))
        speakers = np.repeat(np.arange(len(scaled)), [len(rows) for rows in scaled])
        return FrameClassifier(scale, dnn=fit_dnn(np.concatenate(scaled), speakers, parameter, self.seed))

    def choose(self, examples: Sequence[Floats], dev: Sequence[tuple[int, Floats]]) -> float:
        """The parameter that names most of the `dev` clips, each a speaker's number and the clip's frames."""

        def right_answers(parameter: float) -> int:
            fitted = self.fit(examples, parameter)
            return sum(Answer.of(fitted.scores(frames), speaker).rank == 1 for speaker, frames in dev)

        candidates = CANDIDATES[self.classifier]
        return max(candidates, key=right_answers) if dev and len(examples) > 1 else candidates[0]
