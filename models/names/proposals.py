"""Phrases in titles and tags that look like names. A consistent face decides which of them are."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from castlist.models.names.roster import Person, Roster
from castlist.models.names.words import Word, name_key, words
from castlist.models.video import Video

MOST_PROPOSALS = 20_000
PART_OF_LONGER = 0.7  # a phrase that is inside one longer phrase this often is only a part of it
PARTICLES = frozenset(
    ["al", "bin", "da", "de", "del", "della", "den", "der", "di", "du", "el", "la", "le", "van", "von"]
)
_COMMON = """
a about after all an and answers are as at be behind best breaking by channel clip clips day episode ep evening
exclusive feat for from ft full funny has hd he her highlights his how i in interview interviews is it its live meet
meets moments morning music my new news night nobody not of official on or our part podcast presents q reacts review s
says scenes season she show talk talks tells that the their this to today tonight top trailer tv video videos vs was
watch we what when where who why with you your
"""
COMMON_WORDS = frozenset(_COMMON.split())


def phrases(video: Video) -> set[str]:
    """Two or three capitalised words in a row, or a whole tag of two or three, as they were written."""
    found = set(_phrases(words(video.title), capitalised=True))
    for tag in (*video.tags, *video.cast):
        tokens = words(tag)
        found.update(phrase for phrase in _phrases(tokens, capitalised=False) if len(words(phrase)) == len(tokens))
    return found


def _phrases(tokens: list[Word], capitalised: bool) -> Iterator[str]:
    units: list[tuple[str, str]] = []  # words with their hyphens and apostrophes, each after its separator
    for token in tokens:
        if units and token.before in ("-", "'") and token.folded != "s":
            units[-1] = units[-1][0], units[-1][1] + token.before + token.written
        else:
            units.append((token.before, token.written))
    for start in range(len(units)):
        for end in range(start + 2, min(start + 3, len(units)) + 1):
            marks, written = zip(*units[start:end], strict=True)
            proper = [written[0], *(word for word in written[1:-1] if word not in PARTICLES), written[-1]]
            if all(mark in (" ", ". ") for mark in marks[1:]) and all(_name_like(word, capitalised) for word in proper):
                yield written[0] + "".join(mark + word for mark, word in units[start + 1 : end])


def _name_like(word: str, capitalised: bool) -> bool:
    return (
        not (capitalised and word[0].islower())
        and not any(map(str.isdigit, word))
        and name_key(word) not in COMMON_WORDS
    )


def usual_spelling(spellings: Counter[str]) -> str:
    """The commonest that is neither all capitals nor all lower case, if there is one."""
    best = min(
        spellings, key=lambda spelling: (spelling.isupper() or spelling.islower(), -spellings[spelling], spelling)
    )
    return best.title() if best.isupper() or best.islower() else best


def propose(counted: Iterable[tuple[int, str]]) -> Roster:
    """From (videos, phrase). Of a phrase and a longer one that holds it, only one is the name."""
    counts = {name_key(phrase): (count, phrase) for count, phrase in counted}
    longer = defaultdict(list)
    for key in counts:
        for part in (key.partition(" ")[2], key.rpartition(" ")[0]):
            if part in counts:
                longer[part].append(key)
    dropped = set()
    for part, wholes in longer.items():
        likely = {whole for whole in wholes if counts[whole][0] >= PART_OF_LONGER * counts[part][0]}
        dropped |= {part} if likely else set(wholes)
    return Roster(
        tuple(Person(name, name) for key, (_, name) in sorted(counts.items()) if key not in dropped), proposed=True
    )
