import numpy as np
import pytest

from castlist.models.mapping.algorithm1 import algorithm_1, joint_probability


def spans(*pairs):
    return np.array(pairs, float)


def test_an_interview_with_a_reaction_shot():
    host, guest = spans((0, 4)), spans((4, 10))
    host_seen, guest_seen = spans((0, 3)), spans((3, 10))
    joint = joint_probability([host, guest], [host_seen, guest_seen])
    assert joint == pytest.approx(np.array([[0.3, 0.1], [0.0, 0.6]]))
    assert algorithm_1(joint, 0.2) == [(1, 1), (0, 0)]
    assert algorithm_1(joint, 0.5) == [(1, 1)]


def test_it_is_greedy_and_one_to_one():
    assert algorithm_1(np.array([[0.4, 0.3], [0.3, 0.0]]), 0.1) == [(0, 0)]


def test_the_threshold_must_be_exceeded():
    assert algorithm_1(np.array([[0.5, 0.0], [0.0, 0.5]]), 0.5) == []


def test_a_narrated_slideshow_is_accepted_which_is_why_lips_are_needed():
    assert algorithm_1(joint_probability([spans((1, 5))], [spans((0, 9))]), 0.9) == [(0, 0)]


def test_no_shared_time_gives_no_pair():
    assert algorithm_1(joint_probability([spans((0, 1))], [spans((2, 3))]), 0) == []
    assert algorithm_1(joint_probability([spans((0, 1))], []), 0) == []
