import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score

from castlist.models.arrays import unit
from castlist.models.linkage import average_linkage


@pytest.mark.parametrize("seed", range(10))
def test_clusters_are_scipys(seed):
    rng = np.random.default_rng(seed)
    vectors = unit(rng.normal(size=(6, 12))[rng.integers(6, size=80)] + 0.8 * rng.normal(size=(80, 12)))
    expected = fcluster(linkage(vectors, "average", "cosine"), 1 - 0.5, "distance")
    assert adjusted_rand_score(expected, average_linkage(vectors, 0.5)) == 1


def test_a_pair_kept_apart_is_not_joined_through_a_third():
    clusters = average_linkage(unit(np.array([[1, 0.0], [1, 0.1], [1, 0.04]])), 0.5, [(0, 1)])
    assert clusters[0] == clusters[2] != clusters[1]
