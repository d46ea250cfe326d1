"""The neural preset's speakers: pieces of speech clustered by voice and by talking face, then redrawn by moment.

The likeness of two pieces is the product of their mean voice vectors, raised if one face was talking in both and
lowered if two different faces were. All likenesses here are in units of the voice space's `match`.
"""

import numpy as np

from castlist.models.arrays import Floats, Ints
from castlist.models.linkage import average_linkage
from castlist.models.measurements import Moments
from castlist.models.timeline import overlapping_pairs, overlaps
from castlist.models.voice.diarization.pieces import Pieces
from castlist.models.voice.diarization.resegmentation import Resegmenter
from castlist.models.voice.moments import group_means, group_spans, solo_seconds
from castlist.models.voice.space import VoiceSpace

FACE_LIKENESS = 3.0  # times the cosine of two talking faces
BOTH_SEEN = -1.4  # added wherever both speakers are on screen, so that unlike faces count against one voice
RELIABLE_S = 0.7  # of speech with no overlap; shorter pieces only join the speakers that longer ones found
AT_ONCE_S = 0.5  # pieces that overlap for this long are different people
ASSUMED_S = 0.3  # of speech with a likeness of 1, which every speaker starts from
NEW_SPEAKER_S = 0.4  # the cost of a speaker that nothing else in the video supports, in seconds at a likeness of 1
PASSES = 2
NEARBY_PIECES = 12  # among which a piece's voice is likely to be heard again
SHARE_OF_NEAREST = 0.63  # the match, as a share of a piece's usual likeness to its nearest one


def cluster_moments(moments: Moments, pieces: Pieces, space: VoiceSpace) -> Ints:
    """A speaker number for each moment."""
    if not moments.vectors.any():
        return np.zeros(len(moments.spans), int)
    owners = np.repeat(np.arange(len(pieces.starts)), np.diff(pieces.starts, append=len(moments.spans)))
    voices, weights = space.centred(moments.vectors), solo_seconds(moments)
    vectors = np.column_stack([voices, pieces.talkers[owners], pieces.seen[owners]]).astype(np.float32)
    means, seconds = group_means(vectors, weights, pieces.starts)
    metric = np.repeat(
        [1 / _match(means[:, : voices.shape[1]], seconds, space), FACE_LIKENESS, BOTH_SEEN],
        [voices.shape[1], pieces.talkers.shape[1], 1],
    )
    speakers = _first_clusters(moments, pieces.starts, means, seconds, metric)[owners]
    if speakers.max() == 0 and not len(overlaps([moments.spans])):
        return np.zeros(len(speakers), int)
    resegmenter = Resegmenter(moments, pieces.starts)
    for _ in range(PASSES):
        likeness = _likeness(vectors, metric.astype(np.float32), weights, speakers, pieces.starts)
        speakers = np.unique(resegmenter.best_path(likeness), return_inverse=True)[1]
    return speakers


def _match(voices: Floats, seconds: Floats, space: VoiceSpace) -> float:
    """In a clean recording voices lie closer to themselves, and so can be told from closer neighbours."""
    reliable = voices[seconds >= RELIABLE_S]
    nearest = [
        float((reliable[piece + 2 : piece + NEARBY_PIECES] @ vector).max())
        for piece, vector in enumerate(reliable[:-2])
    ]
    return max(space.match, SHARE_OF_NEAREST * float(np.median(nearest))) if nearest else space.match


def _first_clusters(moments: Moments, starts: Ints, means: Floats, seconds: Floats, metric: Floats) -> Ints:
    """For each piece; -1 for those too short to found a speaker."""
    core = np.flatnonzero(seconds >= min(RELIABLE_S, float(seconds.max()) / 2))
    overlapping = overlapping_pairs(group_spans(moments.spans, starts)[core])
    apart = [(a, b) for a, b, shared_s in overlapping if shared_s > AT_ONCE_S]
    clusters = np.full(len(starts), -1)
    clusters[core] = average_linkage(means[core], 1.0, apart, seconds[core], metric)
    return clusters


def _likeness(vectors: Floats, metric: Floats, weights: Floats, speakers: Ints, starts: Ints) -> Floats:
    """(moments, speakers), times each moment's weight. A piece is compared with what its speaker says elsewhere."""
    count = int(speakers.max()) + 1
    shares = ((speakers[:, None] == np.arange(count)) * weights[:, None]).astype(np.float32)
    totals = shares.sum(0, np.float64)
    likeness = vectors @ (metric * (shares.T @ vectors)).T
    for piece in map(slice, starts.tolist(), [*starts[1:].tolist(), None], strict=True):
        own = shares[piece]
        elsewhere_s = np.maximum(totals - own.sum(0), 0)
        products = likeness[piece] - (vectors[piece] * metric) @ vectors[piece].T @ own
        unsupported = np.maximum(1 - elsewhere_s / RELIABLE_S, 0) * NEW_SPEAKER_S / max(weights[piece].sum(), 1e-6)
        likeness[piece] = ((products + ASSUMED_S) / (elsewhere_s + ASSUMED_S) - unsupported) * weights[piece, None]
    return np.asarray(likeness)
