import numpy as np
from scipy.spatial.distance import cdist

from castlist.models.identification.quantisation import codebook


def test_codewords_land_on_clusters_whatever_the_scale_of_each_coefficient():
    rng = np.random.default_rng(0)
    centres, scale = rng.normal(size=(6, 20)), np.geomspace(100, 1, 20)
    frames = (np.repeat(centres, 100, axis=0) + rng.normal(0, 0.05, (600, 20))) * scale - 300
    assert cdist(centres, (codebook(frames, seed=2**63, size=6) + 300) / scale).min(1).max() < 0.05


def test_a_codebook_has_150_words_or_every_distinct_frame():
    frames = np.random.default_rng(1).normal(size=(400, 20))
    assert codebook(frames, seed=0).shape == (150, 20)
    assert codebook(np.tile(frames[:3], (100, 1)), seed=0).shape == (3, 20)
