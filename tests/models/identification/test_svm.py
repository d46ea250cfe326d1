import numpy as np
import pytest
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from castlist.models.identification.svm import Kernel, fit_one_against_all, fit_one_against_one

ORACLES = {
    "polynomial": SVC(C=0.5, kernel="poly", degree=3, gamma=1 / 20, coef0=1),
    "gaussian": SVC(C=0.5, kernel="rbf", gamma=1 / 20),
}


@pytest.mark.parametrize("kernel", ORACLES)
@pytest.mark.parametrize("n_speakers", [2, 3, 8])
@pytest.mark.parametrize(
    ("fit", "strategy"), [(fit_one_against_one, lambda svc: svc), (fit_one_against_all, OneVsRestClassifier)]
)
def test_every_frame_votes_as_in_scikit_learn(kernel, n_speakers, fit, strategy):
    rng = np.random.default_rng(n_speakers)
    codebooks = [rng.normal(rng.normal(0, 0.3, 20), 1, (rng.integers(20, 60), 20)) for _ in range(n_speakers)]
    speakers = np.concatenate([np.full(len(book), speaker) for speaker, book in enumerate(codebooks)])
    frames = rng.normal(size=(1500, 20))
    expected = strategy(ORACLES[kernel]).fit(np.concatenate(codebooks), speakers).predict(frames)
    svm = fit(codebooks, Kernel(kernel), penalty=0.5)
    assert len(set(expected)) > 1
    np.testing.assert_array_equal(svm.votes(frames), expected)
    assert svm.votes(frames[:0]).shape == (0,)
