"""Section 4: three hidden layers of ReLU units, and one dropout layer before the softmax over speakers."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.special import log_softmax

from castlist.models.arrays import Floats, Ints

HIDDEN_UNITS = (32, 32, 16)
KEEP = 0.5  # the share of the last hidden layer that dropout leaves
BATCH_FRAMES = 256
EPOCHS = 20
LEAST_STEPS = 1000  # so that a few seconds of speech a speaker still get enough updates
ADAM_DECAYS = 0.9, 0.999  # of the gradient's mean and mean square; Adam's usual ones


@dataclass(frozen=True)
class Dnn:
    """Each layer is (inputs + 1, outputs), with the biases as its last row."""

    first: Floats
    second: Floats
    third: Floats
    output: Floats

    @property
    def layers(self) -> list[Floats]:
        return [self.first, self.second, self.third, self.output]

    def scores(self, frames: Floats) -> Floats:
        """(S,) the log posterior of each speaker, summed over a clip's frames."""
        totals: Floats = self.log_posteriors(frames).sum(0)
        return totals

    def log_posteriors(self, frames: Floats) -> Floats:
        """(T, S)"""
        posteriors: Floats = log_softmax(self._activations(frames, 1.0)[-1], axis=1)
        return posteriors

    def gradients(self, frames: Floats, speakers: Ints, kept: Floats) -> list[Floats]:
        """Of the mean cross-entropy, by layer. `kept` is dropout's factor for each unit of the last hidden layer."""
        *inputs, logits = self._activations(frames, kept)
        errors = np.exp(logits - logits.max(1, keepdims=True))
        errors /= errors.sum(1, keepdims=True) * len(frames)
        errors[np.arange(len(frames)), speakers] -= 1 / len(frames)
        gradients = []
        for layer, below in zip(self.layers[::-1], inputs[::-1], strict=True):
            gradients.append(np.vstack([below.T @ errors, errors.sum(0)]))
            if layer is not self.first:
                errors = errors @ layer[:-1].T * (below > 0)
            if layer is self.output:
                errors *= kept
        return gradients[::-1]

    def _activations(self, frames: Floats, kept: Floats | float) -> list[Floats]:
        """Each layer's input, then the logits."""
        values = [frames]
        for layer in self.layers[:-1]:
            values.append(np.maximum(values[-1] @ layer[:-1] + layer[-1], 0))
        values[-1] *= kept
        return [*values, values[-1] @ self.output[:-1] + self.output[-1]]


def initial_dnn(dimensions: int, n_speakers: int, rng: np.random.Generator) -> Dnn:
    """He's initialisation, which keeps the variance level through ReLU layers."""
    shapes = pairwise([dimensions, *HIDDEN_UNITS, n_speakers])
    return Dnn(*(np.vstack([rng.normal(0, np.sqrt(2 / n), (n, m)), np.zeros(m)]) for n, m in shapes))


def fit_dnn(frames: Floats, speakers: Ints, learning_rate: float, seed: int) -> Dnn:
    """Adam on random batches, with a rate that falls to zero."""
    rng = np.random.default_rng(seed)
    start = initial_dnn(frames.shape[1], int(speakers.max()) + 1, rng)
    dnn, frames = Dnn(*(layer.astype(np.float32) for layer in start.layers)), frames.astype(np.float32)
    means, squares = ([np.zeros_like(layer) for layer in dnn.layers] for _ in range(2))
    slow, slower = ADAM_DECAYS
    steps = max(EPOCHS * len(frames) // BATCH_FRAMES, LEAST_STEPS)
    for step in range(steps):
        batch = rng.integers(len(frames), size=BATCH_FRAMES)
        kept = (rng.random((BATCH_FRAMES, HIDDEN_UNITS[-1])) < KEEP) / np.float32(KEEP)
        rate = learning_rate * (1 - step / steps) * (1 - slower ** (step + 1)) ** 0.5 / (1 - slow ** (step + 1))
        gradients = dnn.gradients(frames[batch], speakers[batch], kept)
        for layer, gradient, mean, square in zip(dnn.layers, gradients, means, squares, strict=True):
            mean += (1 - slow) * (gradient - mean)
            square += (1 - slower) * (gradient**2 - square)
            layer -= rate * mean / (np.sqrt(square) + 1e-8)
    return dnn
