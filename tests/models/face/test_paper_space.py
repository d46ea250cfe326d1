import numpy as np
import pytest

from castlist.models.arrays import unit
from castlist.models.face import paper_space
from castlist.models.face.measurements import Tracks
from castlist.models.face.paper_space import RAW_SPACE, fit_paper_space
from castlist.models.linkage import average_linkage

DIMENSIONS = 200


class World:
    """Descriptors in which light, which has few directions, counts for more than who is shown."""

    def __init__(self, people, seed):
        self.rng = np.random.default_rng(seed)
        self.people = 1 + self.rng.normal(0, 0.1, (people, DIMENSIONS))
        self.lights = self.rng.normal(0, 0.12, (6, DIMENSIONS))

    def faces(self, who):
        light = self.rng.standard_normal((len(who), len(self.lights))) @ self.lights
        return unit(self.people[who] + light + self.rng.normal(0, 0.05, light.shape)).astype(np.float16)

    def video(self, who, keys=2):
        tracks = np.repeat(np.arange(len(who)), keys)
        spans = np.arange(len(who))[:, None] + [0.0, 1.0]
        return Tracks(spans, np.zeros((len(who), 4)), tracks, self.faces(np.repeat(who, keys)), np.ones(len(tracks)))

    def corpus(self, videos, known, keys=2):
        return [self.video(self.rng.integers(known, size=3), keys) for _ in range(videos)]


@pytest.mark.parametrize("seed", range(3))
def test_new_faces_match_their_own_person_and_hardly_any_stranger(seed):
    world = World(140, seed)
    space = fit_paper_space(world.corpus(120, known=40))
    gallery, again, strangers = (space.embed(world.faces(who)) for who in (range(40), range(40), range(40, 140)))
    assert ((gallery * again).sum(1) >= space.match).mean() > 0.9
    assert (gallery @ strangers.T >= space.match).mean() < 0.002
    raw_gallery, raw_again = (RAW_SPACE.embed(world.faces(range(40))) for _ in range(2))
    assert ((raw_gallery * raw_again).sum(1) >= RAW_SPACE.match).mean() < 0.1


def test_people_who_are_linked_by_chance_in_the_last_round_stay_apart(monkeypatch):
    rounds = iter(range(paper_space.ROUNDS + 1))

    def pair_off_at_the_end(vectors, threshold):
        groups = average_linkage(vectors, threshold)
        return groups // 2 if next(rounds) == paper_space.ROUNDS else groups

    def wrong_matches():
        space = fit_paper_space(corpus)
        matches = space.embed(gallery) @ space.embed(again).T >= space.match
        assert matches.trace() > 36
        return matches.sum() - matches.trace()

    world = World(40, 0)
    corpus, gallery, again = world.corpus(120, known=40), world.faces(range(40)), world.faces(range(40))
    undisturbed = wrong_matches()
    monkeypatch.setattr(paper_space, "average_linkage", pair_off_at_the_end)
    assert wrong_matches() <= undisturbed
    assert next(rounds, None) is None


def test_the_order_of_videos_does_not_matter():
    corpus = World(20, 0).corpus(50, known=20)
    forwards, backwards = fit_paper_space(corpus), fit_paper_space(corpus[::-1])
    assert forwards.match == backwards.match
    np.testing.assert_array_equal(forwards.projection, backwards.projection)


def test_a_thin_corpus_keeps_the_strict_raw_space():
    world = World(60, 0)
    assert fit_paper_space([]) is RAW_SPACE
    assert fit_paper_space(world.corpus(6, known=5)) is RAW_SPACE
    assert fit_paper_space([world.video(np.arange(60))]) is RAW_SPACE


def test_copies_of_one_face_teach_nothing():
    assert fit_paper_space([World(1, 0).video([0], keys=1)] * 100) is RAW_SPACE


def test_tracks_with_one_key_face_each_still_give_a_cautious_space():
    world = World(140, 0)
    space = fit_paper_space(world.corpus(100, known=40, keys=1))
    gallery, strangers = space.embed(world.faces(range(40))), space.embed(world.faces(range(40, 140)))
    assert np.isfinite(gallery).all()
    assert (gallery @ strangers.T >= space.match).mean() < 0.002
