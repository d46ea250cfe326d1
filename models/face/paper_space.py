"""Learns from the corpus alone, with no names, which differences of texture tell people apart.

Principal components are whitened, and the directions in which one person varies are then damped. "One person" is at
first one track. The tracks that the space then finds alike teach it more, for a few rounds.
"""

import zlib
from collections.abc import Sequence

import numpy as np
from scipy.linalg import eigh

from castlist.models.arrays import Floats, Ints, group_sums, unit
from castlist.models.face.measurements import Tracks
from castlist.models.face.space import FaceSpace
from castlist.models.linkage import average_linkage

MOST_KEYS, KEYS_A_VIDEO = 2500, 24
MOST_COMPONENTS, LEAST_COMPONENTS = 150, 8
TRACKS_A_COMPONENT = 6
KEPT_SHARE = 2 / 3  # of the components; those in which one person varies most are dropped
DAMPING_FLOOR = 0.25  # of the mean variance within a person, so that no direction is trusted without limit
ROUNDS, FOLDS = 8, 5
AGREEING_ROUNDS = 3  # the last ones, each with other folds
# Thresholds are in standard deviations of the cosine, after Fisher's transform.
LINK = 3.3  # of that between two people whom the space was learned from
SAME_VIDEO, MATCH, MARGIN = 2.7, 3.5, 0.55  # of that with a stranger, which is wider
MOST_SPREAD = 0.4  # above it the corpus shows too few people to say what a stranger looks like

# With too little to learn from, only nearly identical textures match.
RAW_SPACE = FaceSpace(np.zeros(1, np.float32), None, same_video=0.98, match=0.982, margin=0.002, stranger=0.96)


def fit_paper_space(sample: Sequence[Tracks]) -> FaceSpace:
    """The same for any order of the videos."""
    descriptors, tracks, videos = _key_faces(sample)
    components = min(len(np.unique(tracks)) // TRACKS_A_COMPONENT, MOST_COMPONENTS)
    if components < LEAST_COMPONENTS or videos.max() + 1 < FOLDS:
        return RAW_SPACE
    mean = descriptors.mean(0)
    whitening = _whitening(descriptors - mean, components)
    white = (descriptors - mean) @ whitening

    people = average_linkage(unit(group_sums(descriptors, tracks)), RAW_SPACE.match)[tracks]
    rng = np.random.default_rng(0)
    groupings = []
    for _ in range(ROUNDS):
        # Each video is placed by a space that never saw it, or a wrong link would confirm itself.
        held_out, folds = np.zeros_like(white), rng.permutation(videos.max() + 1)[videos] % FOLDS
        for fold in range(FOLDS):
            held = folds == fold
            axes, gains = _damping(white[~held], people[~held])
            held_out[held] = (white[held] @ axes * gains) @ axes.T
        vectors = unit(group_sums(unit(held_out), tracks))
        people = average_linkage(vectors, np.tanh(LINK * _known_spread(vectors)))[tracks]
        groupings.append(people)

    axes, gains = _damping(white, _agreed(groupings[-AGREEING_ROUNDS:]))
    spread = _stranger_spread(unit(white @ axes * gains))
    if spread > MOST_SPREAD:
        return RAW_SPACE
    same_video, match, rival = np.tanh(np.array([SAME_VIDEO, MATCH, MATCH - MARGIN]) * spread).tolist()
    projection = (whitening @ axes * gains).astype(np.float32)
    return FaceSpace(mean.astype(np.float32), projection, same_video, match, match - rival)


def _key_faces(sample: Sequence[Tracks]) -> tuple[Floats, Ints, Ints]:
    """(K, D) descriptors spread over each video, with a track number and a video number for each."""
    videos = sorted((video for video in sample if len(video.key_tracks)), key=_digest)
    descriptors: list[Floats] = []
    tracks: list[tuple[int, int]] = []
    for number, video in enumerate(videos):
        count = min(len(video.key_tracks), KEYS_A_VIDEO, MOST_KEYS - len(tracks))
        chosen = np.linspace(0, len(video.key_tracks) - 1, count).round().astype(int)
        descriptors.extend(video.key_vectors[chosen])
        tracks.extend((number, track) for track in video.key_tracks[chosen].tolist())
    owners = np.array(tracks, int).reshape(-1, 2)
    return np.array(descriptors, np.float64), np.unique(owners, axis=0, return_inverse=True)[1], owners[:, 0]


def _digest(video: Tracks) -> int:
    return zlib.crc32(video.key_vectors.tobytes())


def _agreed(groupings: Sequence[Ints]) -> Ints:
    """Faces stay together only if every grouping joins them: a chance link would erase what tells two people apart."""
    return np.unique(np.stack(groupings, 1), axis=0, return_inverse=True)[1]


def _whitening(centred: Floats, components: int) -> Floats:
    """(D, components), from the Gram matrix, since there are fewer faces than dimensions."""
    count = len(centred)
    energies, vectors = eigh(centred @ centred.T, subset_by_index=(count - components, count - 1))
    whitening: Floats = centred.T @ vectors * np.sqrt(count) / np.maximum(energies, 1e-4 * energies[-1] + 1e-9)
    return whitening


def _damping(white: Floats, people: Ints) -> tuple[Floats, Floats]:
    """The axes along which one person varies least, and a gain for each."""
    residuals = white - group_sums(white, people)[people] / np.bincount(people)[people, None]
    variances, axes = np.linalg.eigh(residuals.T @ residuals)
    relative = variances / max(variances.mean(), 1e-9)
    # A direction is dropped by its variance, not its rank, so that axes which the residuals leave tied stay together.
    kept = relative <= np.quantile(relative, KEPT_SHARE) + 1e-6
    return axes[:, kept], 1 / (relative[kept] + DAMPING_FLOOR)


def _known_spread(vectors: Floats) -> float:
    """The root mean square of the negative cosines between unit vectors, since those pairs surely show two people."""
    cosines = vectors @ vectors.T
    negative = cosines[cosines < 0]
    return float(np.sqrt(np.mean(negative**2))) if len(negative) else 1.0


def _stranger_spread(vectors: Floats) -> float:
    """Whitening sets known people at right angles, but a stranger falls anywhere in the dimensions that they span."""
    return float(np.linalg.norm(vectors.T @ vectors) / len(vectors)) or 1.0
