"""Section 2.2's result: the tracks of one video, grouped by face."""

import numpy as np

from castlist.models.arrays import group_sums, unit
from castlist.models.face.measurements import Tracks
from castlist.models.face.space import SAME_FRAME_S, FaceSpace
from castlist.models.linkage import average_linkage
from castlist.models.scene import Face
from castlist.models.timeline import overlapping_pairs


def cluster_faces(tracks: Tracks, space: FaceSpace) -> tuple[Face, ...]:
    """In order of first appearance. Two tracks that share a frame are never one face."""
    if not len(tracks.spans):
        return ()
    keys = space.embed(tracks.key_vectors) * (tracks.key_quality[:, None] + 0.05)
    sums, quality = group_sums(keys, tracks.key_tracks), tracks.quality
    apart = [(a, b) for a, b, shared_s in overlapping_pairs(tracks.spans) if shared_s > SAME_FRAME_S]
    clusters = average_linkage(unit(sums), space.same_video, apart)
    faces = []
    for cluster in dict.fromkeys(clusters.tolist()):
        members = np.flatnonzero(clusters == cluster)
        members = members[np.argsort(-quality[members], kind="stable")]
        faces.append(Face(members, tracks.spans[members], tracks.boxes[members], unit(sums[members].sum(0))))
    return tuple(faces)
