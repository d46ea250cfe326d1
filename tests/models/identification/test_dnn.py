import numpy as np
import pytest

from castlist.models.identification.dnn import KEEP, fit_dnn, initial_dnn


def test_layers_are_the_papers():
    dnn = initial_dnn(20, 8, np.random.default_rng(0))
    assert [layer[:-1].shape for layer in dnn.layers] == [(20, 32), (32, 32), (32, 16), (16, 8)]


def test_gradients_match_finite_differences_under_dropout():
    rng = np.random.default_rng(1)
    dnn, frames, speakers = initial_dnn(5, 3, rng), rng.normal(size=(9, 5)), rng.integers(3, size=9)
    kept = (rng.random((9, 16)) < KEEP) / KEEP

    def loss():
        values = frames
        for layer in dnn.layers[:3]:
            values = (np.c_[values, np.ones(9)] @ layer).clip(0)
        odds = np.exp(np.c_[values * kept, np.ones(9)] @ dnn.layers[3])
        return -np.log(odds[np.arange(9), speakers] / odds.sum(1)).mean()

    for layer, gradient in zip(dnn.layers, dnn.gradients(frames, speakers, kept), strict=True):
        step = 1e-7 * rng.normal(size=layer.shape)
        before = loss()
        layer += step
        assert loss() - before == pytest.approx((gradient * step).sum(), rel=1e-4)


def test_it_learns_classes_that_no_plane_separates_and_predicts_without_dropout():
    frames = np.random.default_rng(2).normal(size=(3000, 2))
    speakers = (frames[:, 0] * frames[:, 1] > 0).astype(int)
    dnn = fit_dnn(frames[:2000], speakers[:2000], learning_rate=0.01, seed=0)
    posteriors = dnn.log_posteriors(frames[2000:])
    assert (posteriors.argmax(1) == speakers[2000:]).mean() > 0.95
    np.testing.assert_allclose(np.exp(posteriors).sum(1), 1)
    np.testing.assert_array_equal(posteriors, dnn.log_posteriors(frames[2000:]))
