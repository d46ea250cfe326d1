import logging
import os
import signal
import threading
import time

import apache_beam as beam
import psutil
import pytest

from castlist.pipelines.job import forks, sharing
from castlist.pipelines.job.forks import CAN_FORK, forked
from castlist.pipelines.job.local_runner import LocalRunner

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="stages are shared only on Linux")
NUMBERS = range(40)


def work_on(number, offset, busy_s):
    until_s = time.thread_time() + busy_s
    while time.thread_time() < until_s:
        pass
    beam.metrics.Metrics.counter("test", "elements").inc()
    logging.getLogger("castlist.test").warning("saw %d", number)
    return number % 3, (number + offset, os.getpid())


def run(workers, busy_s):
    """The grouped results, which only this process can hand back, and the count of elements."""
    pipeline = beam.Pipeline(LocalRunner(workers))
    offset = beam.pvalue.AsSingleton(pipeline | "Offset" >> beam.Create([100]))
    groups = pipeline | beam.Create(NUMBERS) | beam.Map(work_on, offset, busy_s) | beam.GroupByKey()
    groups | beam.combiners.ToDict() | beam.Map(lambda found: logging.getLogger("castlist.test").error("", found))
    (counter,) = pipeline.run().metrics().query(beam.metrics.MetricsFilter().with_name("elements"))["counters"]
    return counter.result


@pytest.mark.parametrize(("fork_s", "n_processes"), [(10, 1), (0.001, 3)])
def test_a_stage_is_shared_only_if_that_pays_and_nothing_is_lost(caplog, monkeypatch, fork_s, n_processes):
    monkeypatch.setattr(sharing, "FORK_S", fork_s)
    children = set(psutil.Process().children())
    assert run(3, busy_s=0.002) == len(NUMBERS)

    *seen, last = (record for record in caplog.records if record.name == "castlist.test")
    assert sorted(record.getMessage() for record in seen) == sorted(f"saw {number}" for number in NUMBERS)
    assert {key: sorted(n for n, _ in group) for key, group in last.args.items()} == {
        key: [100 + number for number in NUMBERS[key::3]] for key in range(3)
    }
    assert len({process for group in last.args.values() for _, process in group}) == n_processes
    assert not psutil.wait_procs(set(psutil.Process().children()) - children, timeout=5)[1]


def test_the_work_of_a_copy_that_is_killed_is_done_again():
    parent = os.getpid()
    with forked(lambda: "done" if os.getpid() == parent else os.kill(os.getpid(), signal.SIGKILL)) as result:
        assert result() == "done"


def test_an_error_in_a_copy_is_raised_as_itself():
    with pytest.raises(ZeroDivisionError), forked(lambda: 1 / 0) as result:
        result()


def test_a_lock_that_another_thread_held_at_the_fork_costs_only_time(monkeypatch):
    monkeypatch.setattr(forks, "STUCK_S", 0.2)
    (lock := threading.Lock()).acquire()
    with forked(lambda: lock.acquire() and os.getpid()) as result:
        lock.release()  # the copy never learns of this
        assert result() == os.getpid()


def test_a_busy_copy_is_waited_for(monkeypatch):
    monkeypatch.setattr(forks, "STUCK_S", 1.0)

    def work():
        until_s = time.monotonic() + 2.5
        while time.monotonic() < until_s:
            pass
        return os.getpid()

    with forked(work) as result:
        assert result() != os.getpid()


def test_the_work_is_done_here_if_the_system_refuses_a_copy(monkeypatch):
    def refuse():
        raise BlockingIOError

    monkeypatch.setattr(os, "fork", refuse)
    with forked(os.getpid) as result:
        assert result() == os.getpid()
