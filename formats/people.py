"""The people file: a CSV with a `name` column, or one name a line."""

import csv
import io
import re
from collections.abc import Iterable, Iterator

from castlist.formats import storage
from castlist.formats.safe_csv import guarded, unguarded
from castlist.formats.sheets import Line, read_sheet, text_lines, tidy
from castlist.models.errors import CastlistError
from castlist.models.names.roster import MOST_NAME_WORDS, Person, Roster
from castlist.models.names.words import name_key, words

MOST_PEOPLE = 100_000
_HEADINGS = {
    "name": ("name", "names", "full_name"),
    "person_id": ("person_id", "personid"),
    "aliases": ("aliases", "alias"),
    "photos": ("photos", "photo"),
    "voices": ("voices", "voice"),
}


def read_people(uri: str) -> Roster:
    people: dict[str, tuple[Person, Line]] = {}
    for line in read_sheet(uri, _HEADINGS["name"]) or _plain_lines(uri):
        person = _person(line)
        key = person.person.casefold() if person.person != person.name else name_key(person.name)
        if key in people:
            raise line.error(
                f'"{person.person}" is already on line {people[key][1].number}. '
                "Remove one, or give each of two people a person_id of their own."
            )
        people[key] = person, line
        if len(people) > MOST_PEOPLE:
            raise line.error(f"there are more than {MOST_PEOPLE:,} people. Split the list.")
    if not people:
        raise CastlistError(f"{uri} lists nobody. Write one name a line, or pass --people auto.")
    return Roster(tuple(person for person, _ in people.values()))


def write_people(uri: str, people: Iterable[Person]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows([["name", "aliases", "photos"], *([guarded(person.name), "", ""] for person in people)])
    storage.write_bytes(uri, text.getvalue().encode("utf-8-sig"))


def _plain_lines(uri: str) -> Iterator[Line]:
    for number, text in enumerate(text_lines(uri), 1):
        name = text.strip(" \t\r\n,;")
        line = Line(uri, number, {"name": name[1:-1] if re.fullmatch('"[^"]*"', name) else name})
        if re.search(r"[;\t|]|,(?! *(Jr|Sr|II|III)\b)", name) and not re.fullmatch('"[^"]*"', name):
            raise line.error('it has several cells, but no header has a "name" column. Add one, or quote the name.')
        if name.strip() and not name.startswith("#"):
            yield line


def _person(line: Line) -> Person:
    cells = {
        field: next((line.cells[key] for key in keys if line.cells.get(key)), "") for field, keys in _HEADINGS.items()
    }
    name, *aliases = (
        " ".join(tidy(unguarded(text)).split()) for text in [cells["name"], *_items(cells["aliases"], ",")]
    )
    for written in (name, *aliases):
        if not 0 < len(words(written)) <= MOST_NAME_WORDS:
            raise line.error(
                f'"{written[:60]}" is not a name of 1 to {MOST_NAME_WORDS} words.' if written else "it has no name."
            )
    photos, voices = (tuple(_file(line, item) for item in _items(cells[field])) for field in ("photos", "voices"))
    return Person(tidy(cells["person_id"]) or name, name, tuple(aliases), photos, voices)


def _items(cell: str, also: str = "") -> list[str]:
    return [item.strip() for item in re.split(rf"[|;\n{also}]", cell) if item.strip()]


def _file(line: Line, written: str) -> str:
    uri = storage.resolve(written, beside=line.uri)
    if not storage.exists(uri):
        raise line.error(f"{uri} is not a file. Paths start from the people file's folder, and | separates them.")
    return uri
