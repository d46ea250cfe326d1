"""Find who is on screen and who is speaking across a video corpus.

Each function imports what it needs when it is called, so that the command line starts quickly. `castlist.beam` has the
transforms, for a graph of your own.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from castlist.models.errors import CastlistError
from castlist.models.learning import Learning
from castlist.pipelines.job.options import Options

if TYPE_CHECKING:
    import pyarrow as pa

__all__ = ["CastlistError", "Learning", "Options", "Results", "analyse", "discover", "load", "run", "tag"]

Place = str | os.PathLike[str]  # a path, or a gs:// or s3:// address


@dataclass(frozen=True)
class Results:
    folder: str
    run: dict[str, Any]  # run.json; after a dry run or a detached submission, only the estimate or the job's id

    def table(self, name: str, columns: Sequence[str] | None = None) -> pa.Table:
        """One whole table, in memory."""
        import pyarrow as pa

        from castlist.formats.tables import parquet
        from castlist.storage.table_files import table_parts

        if name not in self.run.get("tables", ()):
            raise CastlistError(f"{self.folder} has no table {name}. It has: {', '.join(self.run.get('tables', ()))}.")
        return pa.concat_tables(parquet.read_part(uri, columns) for uri in table_parts(self.folder, name))


def load(folder: Place) -> Results:
    """The results of a finished job."""
    from castlist.storage.output import finished_run

    return Results(_place(folder), finished_run(_place(folder)))


def run(
    inputs: Place | Sequence[Place],
    people: Place | None,
    output: Place,
    options: Options | None = None,
    learning: Learning | None = None,
    corrections: Place | Sequence[Place] | None = None,
) -> Results:
    """`castlist run`. `people` is a file, "auto" or None. The seed is the one in `options`."""
    from castlist.pipelines.run import run

    settings = options or Options(), learning or Learning()
    finished = run(
        _places(inputs), os.fspath(people) if people else None, _place(output), *settings, _places(corrections or ())
    )
    return Results(_place(output), finished)


def tag(
    inputs: Place | Sequence[Place],
    model: Place,
    output: Place,
    options: Options | None = None,
    corrections: Place | Sequence[Place] | None = None,
    append: bool = False,
) -> Results:
    """`castlist tag`. `model` is the output of `run`."""
    from castlist.pipelines.tag import tag

    finished = tag(
        _places(inputs), _place(model), _place(output), options or Options(), _places(corrections or ()), append
    )
    return Results(_place(output), finished)


def discover(
    inputs: Place | Sequence[Place],
    output: Place,
    options: Options | None = None,
    people: Place | None = None,
    model: Place | None = None,
    corrections: Place | Sequence[Place] | None = None,
) -> Results:
    """`castlist discover`. Those in the file `people`, or in the `model` that `run` saved, get no card."""
    from castlist.pipelines.discover import discover

    people, model = (_place(place) if place else None for place in (people, model))
    finished = discover(
        _places(inputs), _place(output), options or Options(), people, model, _places(corrections or ())
    )
    return Results(_place(output), finished)


def analyse(
    inputs: Place | Sequence[Place], output: Place, options: Options | None = None, theta_p: float = Learning.theta_p
) -> Results:
    """`castlist analyse`."""
    from castlist.pipelines.analyse import analyse

    return Results(_place(output), analyse(_places(inputs), _place(output), options or Options(), theta_p))


def _place(place: Place) -> str:
    from castlist import storage

    return storage.absolute(os.fspath(place))


def _places(places: Place | Sequence[Place]) -> list[str]:
    return [_place(place) for place in ([places] if isinstance(places, str | os.PathLike) else places)]
