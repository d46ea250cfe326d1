"""Section 2.3: the joint probability of a speaker and a face, and the greedy one-to-one mapping."""

from collections.abc import Sequence

import numpy as np

from castlist.models.arrays import Floats
from castlist.models.timeline import NO_SPANS, Spans, shared_seconds


def joint_probability(spoken: Sequence[Spans], seen: Sequence[Spans]) -> Floats:
    """(S, F): P(s, f) = α·|Tₛ ∩ T_f|, with α such that it sums to 1. This is our reconstruction of equation 1."""
    tracks = np.concatenate([NO_SPANS, *seen])
    owners = np.repeat(np.arange(len(seen)), [len(spans) for spans in seen])
    shared = np.array([np.bincount(owners, shared_seconds(tracks, turns), len(seen)) for turns in spoken], float)
    joint: Floats = shared.reshape(len(spoken), len(seen)) / max(shared.sum(), 1e-12)
    return joint


def algorithm_1(joint: Floats, theta_p: float) -> list[tuple[int, int]]:
    """Pairs of speaker and face, the most probable first."""
    remaining, mapping = joint.copy(), []
    for _ in range(min(joint.shape)):
        speaker, face = np.unravel_index(remaining.argmax(), remaining.shape)
        if remaining[speaker, face] <= theta_p:
            break
        mapping.append((int(speaker), int(face)))
        remaining[speaker, :] = remaining[:, face] = 0
    return mapping
