"""Mappings compared fairly. One that skips its hard trials would otherwise look better than it is."""

from collections.abc import Sequence

import numpy as np

from castlist.formats.views import Row, Views
from castlist.models.arrays import Bools, Floats
from castlist.models.metrics.detection import ScoreCounts

FEWEST_TARGETS = 3  # with fewer, one trial moves a person's miss rate by half or more

_COMMON = """
SELECT dense_rank() OVER (ORDER BY person) AS person, is_target, {scores}
FROM trials WHERE backend = $backend GROUP BY trials.person, video_id, is_target
HAVING count(score) FILTER (list_contains($mappings, mapping)) = len($mappings)
ORDER BY 1
"""


def on_common_trials(views: Views, mappings: Sequence[str]) -> list[Row]:
    """For each back end: the median and pooled EER under each of `mappings`, over people with enough trials."""
    backends = [row["backend"] for row in views.rows("SELECT DISTINCT backend FROM trials ORDER BY backend")]
    return [{"backend": backend, **found} for backend in backends if (found := _compare(views, backend, mappings))]


def _compare(views: Views, backend: str, mappings: Sequence[str]) -> Row | None:
    columns = (f"any_value(score) FILTER (mapping = $mappings[{n + 1}]) AS score_{n}" for n in range(len(mappings)))
    sql = _COMMON.format(scores=", ".join(columns))
    trials = views.connection.execute(sql, {"backend": backend, "mappings": list(mappings)}).fetchnumpy()
    person, is_target, *by_mapping = (np.asarray(column) for column in trials.values())
    scores = np.column_stack(by_mapping)
    each_persons = np.split(np.arange(len(person)), np.flatnonzero(np.diff(person)) + 1)
    enough = [own for own in each_persons if FEWEST_TARGETS <= is_target[own].sum() < len(own)]
    if not enough:
        return None
    rates = np.array([_equal_error_rates(scores[own], is_target[own]) for own in enough])
    pooled = np.concatenate(enough)
    gain = np.round(rates[:, 0] - rates[:, -1], 9)
    return {
        "median": np.median(rates, axis=0).tolist(),
        "pooled": _equal_error_rates(scores[pooled], is_target[pooled]),
        "n_people": len(enough),
        "n_better": int((gain > 0).sum()),
        "n_worse": int((gain < 0).sum()),
        "n_target": int(is_target[pooled].sum()),
        "n_impostor": int((~is_target[pooled]).sum()),
    }


def _equal_error_rates(scores: Floats, is_target: Bools) -> list[float]:
    """One for each column of `scores`."""
    return [curve.equal_error()[0] for column in scores.T if (curve := ScoreCounts.of(column, is_target).curve())]
