import subprocess
import sys

import apache_beam as beam
import pytest
from apache_beam.runners.portability.fn_api_runner import FnApiRunner, translations

from castlist.pipelines.job.local_runner import LocalRunner


@pytest.fixture
def readers_first(monkeypatch):
    """As Beam's sort does by chance: a stage that reads a collection comes before the one that makes it."""
    sort = translations.sort_stages
    monkeypatch.setattr(translations, "sort_stages", lambda stages, context: sort(stages, context)[::-1])


def side_input_seen(runner, folder):
    with beam.Pipeline(runner) as pipeline:
        numbers = pipeline | beam.Create([1, 2, 3], reshuffle=False)
        total = pipeline | "Once" >> beam.Create([0]) | beam.Map(lambda _, side: sum(side), beam.pvalue.AsList(numbers))
        (
            numbers
            | beam.Map(lambda number, total: f"{number}/{total}", beam.pvalue.AsSingleton(total))
            | beam.Map(lambda line: (folder / line.replace("/", " of ")).touch())
        )
    return sorted(path.name for path in folder.iterdir())


def test_a_side_input_is_whole_in_any_order_of_the_stages(readers_first, tmp_path):
    assert side_input_seen(LocalRunner(), tmp_path) == ["1 of 6", "2 of 6", "3 of 6"]


def test_beams_own_runner_still_needs_the_fix(readers_first, tmp_path):
    assert side_input_seen(FnApiRunner(), tmp_path) == ["1 of 0", "2 of 0", "3 of 0"]


def test_a_script_with_an_empty_stage_has_its_metrics_and_ends_cleanly():
    script = """
import apache_beam as beam
from castlist.beam import LocalRunner

def count(number):
    beam.metrics.Metrics.counter("mine", "seen").inc()

with beam.Pipeline(LocalRunner()) as pipeline:
    pipeline | beam.Create([1, 2]) | beam.Filter(count) | beam.Reshuffle() | beam.Map(lambda number: number)
print([one.committed for one in pipeline.result.metrics().query()["counters"]])
"""
    assert subprocess.run([sys.executable, "-c", script], check=True, capture_output=True).stdout.strip() == b"[2]"
