"""Ties the user's answers to this job's faces and speakers, keeps them, and says what they did."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import apache_beam as beam
from apache_beam.pvalue import AsSingleton

from castlist.formats.sheets.corrections import write_corrections, written_date
from castlist.formats.tables.items import Counts, Item, Notice, Rows
from castlist.formats.tables.parquet import Row
from castlist.models.answers import Answers, Tied, Totals, with_ids
from castlist.models.corrections import Correction, latest
from castlist.models.names.roster import Roster
from castlist.models.recording import Corrected, Described
from castlist.transforms.stage import PCollection, Stage

MOST_REPORTED = 20
NOT_LISTED = "no one listed has that name. Check its spelling, or add it to the people file"


class Applied(NamedTuple):
    videos: PCollection[Corrected]
    roster: PCollection[Roster]  # with the people whom the answers add
    items: PCollection[Item]  # the table `answers`, with its counts and notices


@dataclass(eq=False)
class ApplyAnswers(Stage[Described, Applied]):
    """`Described`s → the same with their `verdicts`. The answers are staged to be kept with the results."""

    answers: Answers
    roster: PCollection[Roster]

    def expand(self, recordings: PCollection[Described]) -> Applied:
        roster = self.roster | "Roster" >> beam.Map(self.answers.joined_to)
        sides = AsSingleton(roster | "Identify" >> beam.Map(_of_listed_people, self.answers))
        tied = recordings | beam.FlatMap(_tie, sides).with_outputs("tied", main="videos")
        items = tied.tied | beam.combiners.ToList() | beam.FlatMap(_keep, self.answers, AsSingleton(roster))
        return Applied(tied.videos, roster, items)


def _of_listed_people(roster: Roster, answers: Answers) -> Answers:
    people = {one.person for one in roster.people}
    corrections = with_ids(answers.corrections, roster)
    usable = tuple(one for one in corrections if one.person in people or one.answer == "ignore")
    return Answers(usable, enrols_ignored=answers.enrols_ignored)


def _tie(recording: Described, answers: Answers) -> Iterator[object]:
    tied = list(answers.tie(recording))
    yield from (beam.pvalue.TaggedOutput("tied", one) for one in tied)
    used = (one for one in tied if answers.enrols_ignored or one.correction.answer != "ignore")
    yield Corrected(**vars(recording), verdicts=tuple(verdict for one in used if (verdict := one.verdict)))


def _keep(tied: list[Tied], answers: Answers, roster: Roster) -> Iterator[Item]:
    """Each answer gains its file's checksum, and one that a later answer overruled is dropped."""
    if not answers.uri:
        return
    places = defaultdict(list)
    for one in tied:
        places[one.correction].append(one)
    people = {one.person for one in roster.people}
    outcomes: dict[Correction, tuple[str | None, str]] = {}
    for correction in with_ids(answers.corrections, roster):
        best = min(places[correction], key=_preference, default=None)
        if best is None:
            is_listed = correction.person in people or correction.answer == "ignore"
            outcomes[correction] = None, "no listed video has that id" if is_listed else NOT_LISTED
        elif best.target is None:
            outcomes[correction] = None, best.problem
        elif not best.is_overruled:
            outcomes[replace(correction, video_id=best.video.video_id, sha256=best.video.sha256 or "")] = best.label, ""
    write_corrections(answers.uri, latest(outcomes))
    yield Rows("answers", [_row(correction, *outcome) for correction, outcome in outcomes.items()])
    yield from _account(answers, {correction: problem for correction, (_, problem) in outcomes.items()})


def _preference(tied: Tied) -> tuple[bool, bool, str]:
    """Copies of one file all get the answer. It is kept under the video that it names, if that is one of them."""
    return tied.target is None, tied.video.video_id != tied.correction.video_id, tied.video.video_id


def _row(correction: Correction, label: str | None, problem: str) -> Row:
    x, y = correction.position or (None, None)
    return {
        "video_id": correction.video_id,
        "kind": correction.kind,
        "time_s": correction.time_s,
        "x": x,
        "y": y,
        "person": correction.person,
        "answer": correction.answer,
        "sha256": correction.sha256 or None,
        "answered": written_date(correction) or None,
        "label": label,
        "applied": not problem,
        "reason": problem or None,
    }


def _account(answers: Answers, problems: dict[Correction, str]) -> Iterator[Item]:
    unused = sorted((str(correction), problem) for correction, problem in problems.items() if problem)
    yield Counts(
        {
            "answers": len(problems),
            "answers_applied": len(problems) - len(unused),
            "answers_new": answers.n_new,
            "answers_withdrawn": answers.n_withdrawn,
        }
    )
    for correction, problem in unused[:MOST_REPORTED]:
        yield Notice(f'The correction "{correction}" points at nothing: {problem}.')
    if len(unused) > MOST_REPORTED:
        yield Notice(f"{len(unused) - MOST_REPORTED} more corrections point at nothing. See the answers table.")


@dataclass(eq=False)
class DescribeChanges(Stage[Item, PCollection[Notice]]):
    """A job's items → a `Notice` for each person whose totals are not what they were before the new answers."""

    answers: Answers

    def expand(self, items: PCollection[Item]) -> PCollection[Notice]:
        if not self.answers.before:
            return items.pipeline | beam.Create([])
        return items | beam.FlatMap(_changes, dict(self.answers.before))


def totals_of(person: Row) -> Totals:
    return Totals(person["name"], person["n_videos"], person["speech_s"], person.get("seen_s"))


def _changes(item: Item, before: dict[str, Totals]) -> Iterator[Notice]:
    if not isinstance(item, Rows) or item.table != "people":
        return
    now = {row["person"]: totals_of(row) for row in item.rows}
    changes = []
    for person in now.keys() | before.keys():
        nothing = Totals((now.get(person) or before[person]).name, 0, 0.0, 0.0)
        old, new = before.get(person, nothing), now.get(person, nothing)
        steps = {
            "videos": (old.n_videos, new.n_videos),
            "s on screen": (old.seen_s, new.seen_s),
            "s of speech": (old.speech_s, new.speech_s),
        }
        moved = {unit: (round(a), round(b)) for unit, (a, b) in steps.items() if a is not None and b is not None}
        if words := [f"{a:,} to {b:,} {unit}" for unit, (a, b) in moved.items() if a != b]:
            size = sum(abs(a - b) for a, b in moved.values())
            changes.append((-size, f"Since the last job, {new.name} went from {', '.join(words)}."))
    yield from (Notice(text) for _, text in sorted(changes)[:MOST_REPORTED])
    if len(changes) > MOST_REPORTED:
        yield Notice(f"Since the last job, the totals of {len(changes) - MOST_REPORTED} more people changed by less.")
    if not changes:
        yield Notice("Since the last job, nobody's totals changed.")
