from collections import Counter

import numpy as np
import pytest

from castlist.models.identification.protocol import (
    Answer,
    Clip,
    draw_sides,
    mean_and_deviation,
    top_share,
    training_sample,
)


def test_a_path_gives_the_speaker_and_the_video():
    assert Clip.at("ana/v1/part/0.wav") == Clip("ana/v1/part/0.wav", "ana", "ana/v1")
    assert Clip.at("ana/0.wav") == Clip("ana/0.wav", "ana", "ana/0.wav")
    assert Clip.at("0.wav").speaker == ""


def test_a_flat_folder_is_divided_as_in_the_paper_and_differently_in_each_run():
    clips = [Clip.at(f"{speaker}/{n}.wav") for speaker in "ab" for n in range(100)]
    runs = [draw_sides(clips, seed, run) for seed in (0, 1) for run in range(6)]
    assert all(Counter(sides.values()) == {"test": 60, "dev": 42, "train": 98} for sides in runs)
    assert len({tuple(sides.values()) for sides in runs}) == 12


@pytest.mark.parametrize("seed", range(20))
def test_videos_stay_whole_everyone_trains_and_order_does_not_matter(seed):
    rng = np.random.default_rng(seed)
    n_videos = dict(zip("abcde", rng.integers(1, 6, size=5), strict=True))
    names = [f"{s}/{v}/{n}.wav" for s in n_videos for v in range(n_videos[s]) for n in range(rng.integers(1, 30))]
    clips = [Clip.at(name) for name in names]
    sides = draw_sides(clips, seed, 0)
    assert sides == draw_sides(clips[::-1], seed, 0)
    assert len({(clip.video, sides[clip.name]) for clip in clips}) == sum(n_videos.values())
    for speaker, count in n_videos.items():
        assert {sides[clip.name] for clip in clips if clip.speaker == speaker} == {*["train", "test", "dev"][:count]}


def test_ranks_and_shares():
    assert Answer.of(np.array([0.1, 0.7, 0.2]), speaker=2) == Answer(predicted=1, rank=2)
    assert Answer.of(np.zeros(3), speaker=0) == Answer(None, None)
    assert [top_share([1, 5, 6, None], within) for within in (1, 5)] == [0.25, 0.5]
    assert top_share([], 1) is None
    assert mean_and_deviation([0.4, 0.5, 0.6]) == pytest.approx((0.5, 0.1))
    assert mean_and_deviation([0.4]) == (0.4, None)


def test_a_training_sample_gives_each_speaker_several_videos_before_it_adds_speakers():
    clips = [Clip.at(f"{s}/{v}/{n}.wav") for s in range(30) for v in range(8) for n in range(1 + 3 * v)]
    sample = training_sample(clips, 80, seed=0)
    assert list(Counter(clip.speaker for clip in sample).values()) == [8] * 10
    assert len({clip.video for clip in sample}) == 80
    assert sample == training_sample(clips[::-1], 80, seed=0)
    assert set(training_sample(clips, 10**6, seed=0)) == set(clips)
