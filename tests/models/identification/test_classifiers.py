import numpy as np
import pytest

from castlist.formats.arrays import read_record, write_record
from castlist.models.identification.classifiers import CANDIDATES, FrameClassifier, Recipe
from castlist.models.identification.svm import Kernel


def frames(speaker, n, seed=0):
    """Loudness, which is far larger than the rest, says nothing about the speaker."""
    return np.random.default_rng([speaker, seed]).normal([-300, speaker, -speaker], [100, 0.4, 0.4], (n, 3))


@pytest.mark.parametrize("classifier", CANDIDATES)
def test_a_saved_classifier_names_new_clips(tmp_path, classifier):
    fitted = Recipe(classifier, Kernel(), 0).fit([frames(s, 60) for s in range(3)], CANDIDATES[classifier][0])
    write_record(str(tmp_path / "model.npz"), fitted)
    saved = read_record(str(tmp_path / "model.npz"), FrameClassifier)
    assert [saved.scores(frames(s, 30, seed=1)).argmax() for s in range(3)] == [0, 1, 2]


def test_the_dev_clips_choose_the_parameter(monkeypatch):
    monkeypatch.setitem(CANDIDATES, "svm_oao", (1e-6, 1.0))  # the first can only name the larger class
    recipe, examples = Recipe("svm_oao", Kernel(), 0), [frames(0, 80), frames(1, 20)]
    assert recipe.choose(examples, [(s, frames(s, 30, seed=1)) for s in range(2)]) == 1.0
    assert recipe.choose(examples, []) == 1e-6
