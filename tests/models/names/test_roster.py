import random
import unicodedata

import pytest

from castlist.models.names.roster import Person, Roster
from castlist.models.names.words import name_key, words
from castlist.models.video import Video

NAMES = [
    "Ana Lind",
    "Ana Lind Berg",
    "Kate Voss",
    "Seán O'Dwyer",
    "Dwyer",
    "Søren Åberg",
    "Mary-Lou Straße",
    "J. K. Marsh",
    "Prof. Quill",
    "Rex Dunn, Jr.",
    "Pim & Pom",
    "İpek Işık",
    "Ольга Ёлкина",
    "Νίκος Παππάς",
    "محمد صلاح",
    "अमित शाह",
    "李明",
    "李明博",
    "アン",
    "トム・ハル",
    "김민수",
]
ROSTER = Roster(tuple(Person(name, name) for name in NAMES))


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("ANA LIND speaks", ["Ana Lind"]),
        ("Ana\u00a0Lind’s day", ["Ana Lind"]),
        ("l'interview d'Ana Lind", ["Ana Lind"]),
        ("ana-lind-interview_2020", ["Ana Lind"]),
        ("Ａｎａ Ｌｉｎｄ™", ["Ana Lind"]),
        ("new #AnaLind clip", ["Ana Lind"]),
        ("#analind2024 @kate_voss", ["Ana Lind", "Kate Voss"]),
        ("analind", ["Ana Lind"]),
        ("Ana Lind/Kate Voss", ["Ana Lind", "Kate Voss"]),
        ("Ana Lind Berg wins", ["Ana Lind Berg"]),
        ("Ana Lindqvist and Diana Lind, #AnaLindqvist #DianaLind", []),
        ("Mary-Kate Voss and Kate Voss-Hale", []),
        ("Ana, Lind and others", []),
        ("Meet Ana. Lind is away", []),
        ("Sean O’Dwyer", ["Seán O'Dwyer"]),
        ("sean odwyer", ["Seán O'Dwyer"]),
        ("Pat O'Dwyer", []),
        ("SOREN ABERG", ["Søren Åberg"]),
        ("Mary Lou STRASSE", ["Mary-Lou Straße"]),
        ("JK Marsh", ["J. K. Marsh"]),
        ("Rex Dunn Jr talks", ["Rex Dunn, Jr."]),
        ("ipek isik", ["İpek Işık"]),
        ("ОЛЬГА ЕЛКИНА", ["Ольга Ёлкина"]),
        ("ΝΙΚΟΣ ΠΑΠΠΑΣ", ["Νίκος Παππάς"]),
        ("هدف مُحَمَّد صـلاح", ["محمد صلاح"]),
        ("अमित शाही", []),
        ("专访李明先生", ["李明"]),
        ("专访李明博", ["李明博"]),
        ("アンの部屋", ["アン"]),
        ("アンドリューの部屋", []),
        ("トムハル来日", ["トム・ハル"]),
        ("김민수가 말했다", ["김민수"]),
        ("박김민수", []),
    ],
)
def test_whole_names_only(text, named):
    assert sorted(ROSTER.named_in(text)) == named


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", ["NFC", "NFD"])
def test_a_name_is_found_as_it_was_listed_in_any_case_and_form(name, form):
    for cased in (name, name.upper(), name.lower()):
        assert ROSTER.named_in(unicodedata.normalize(form, f"Today: {cased} (live)")) == {name}


def test_any_text_that_has_words_names_itself():
    rng = random.Random(0)
    alphabet = "aAbé\u0301ßİ1 .-'’,&#@_\u200d\u200b李アー・민ก\u0e31م\u064e😀\ud800"
    for _ in range(3000):
        text = "".join(rng.choices(alphabet, k=rng.randint(0, 8)))
        assert Roster((Person("p", text),)).named_in(text) == ({"p"} if words(text) else set()), ascii(text)
        assert name_key(text) == name_key(unicodedata.normalize("NFD", text))


def test_namesakes_are_both_named_and_neither_is_identified():
    roster = Roster((Person("a1", "Ana Lind"), Person("a2", "Ana Lind", ("Ani",))))
    assert roster.mentions(Video("v", "v.mp4", "A day out", "v", tags=("ana lind",))) == {"a1", "a2"}
    assert [roster.identify(written) for written in ("Ana Lind", "A1", "ani", "Kate")] == [None, "a1", "a2", None]
