from collections import Counter

from castlist.models.names.proposals import phrases, propose, usual_spelling
from castlist.models.video import Video


def found(title, *tags):
    return phrases(Video("v", "v", title, "v", tags))


def test_phrases_are_capitalised_runs_and_whole_tags():
    assert found("An evening with Sean O'Dwyer (full)") == {"Sean O'Dwyer"}
    assert found("MARY-KATE VOSS'S BEST ANSWERS") == {"MARY-KATE VOSS"}
    assert found("Vincent van Gogh, Ana Lind") == {"Vincent van Gogh", "Ana Lind"}
    assert found("nobody knew", "talk show", "lena fischbach", "top 10") == {"lena fischbach"}


def test_of_a_phrase_and_a_longer_one_only_the_name_stays():
    counted = [(9, "Ana Lind"), (3, "Ana Lind Returns"), (5, "Tommy Lee Jones"), (5, "Tommy Lee"), (6, "Lee Jones")]
    assert [person.name for person in propose(counted).people] == ["Ana Lind", "Tommy Lee Jones"]


def test_the_spelling_with_its_own_capitals_wins():
    assert usual_spelling(Counter({"ANA MCLIND": 5, "Ana McLind": 1, "ana mclind": 9})) == "Ana McLind"
