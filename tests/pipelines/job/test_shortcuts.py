import threading
from concurrent.futures import ThreadPoolExecutor

import apache_beam as beam
import pytest
from apache_beam.internal import pickler

from castlist.pipelines.job.by_reference import steps_by_reference
from castlist.pipelines.job.runners import beam_options, run_graph


def test_a_step_is_handed_over_as_it_is_but_another_threads_is_pickled():
    step = {"heavy": [1, 2, 3]}
    with steps_by_reference(), ThreadPoolExecutor(1) as other:
        assert pickler.loads(pickler.dumps(step)) is step
        for_a_cluster = other.submit(pickler.dumps, step).result()
    assert pickler.loads(for_a_cluster) == step


def test_a_step_that_no_cluster_could_run_fails_locally_too():
    unpicklable = (number for number in range(3))
    with pytest.raises((RuntimeError, TypeError), match="pickle"):
        run_graph(lambda p: p | beam.Create([1]) | beam.Map(lambda _: next(unpicklable)), beam_options([]))


@pytest.mark.parametrize("workers", [1, 2])
def test_an_empty_stage_is_not_set_up_and_its_readers_see_nothing(tmp_path, workers):
    class Marked(beam.DoFn):
        def setup(self):
            (tmp_path / "set up").touch()

        def process(self, element):
            yield element

    def graph(pipeline):
        nothing = pipeline | "None" >> beam.Create([]) | beam.Reshuffle() | beam.ParDo(Marked())
        sides = beam.pvalue.AsList(nothing), beam.pvalue.AsSingleton(nothing | beam.combiners.Count.Globally())
        pipeline | beam.Create([0]) | beam.Map(lambda _, *seen: (tmp_path / "seen").write_text(repr(seen)), *sides)

    run_graph(graph, beam_options([]), workers)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"seen": "([], 0)"}


def test_graphs_of_two_threads_take_turns_and_leave_beam_as_it_was(tmp_path):
    dumps, together = pickler.dumps, threading.Barrier(2)

    def job(name):
        together.wait()
        run_graph(lambda p: p | beam.Create([name]) | beam.Map(lambda one: (tmp_path / one).touch()), beam_options([]))

    with ThreadPoolExecutor(2) as threads:
        list(threads.map(job, "ab"))
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]
    assert pickler.dumps is dumps
