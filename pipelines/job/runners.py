"""Beam's own flags, and running a graph on this machine."""

import argparse
import os
import re
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from importlib.util import find_spec
from typing import Any

import apache_beam as beam
import psutil
from apache_beam.options.pipeline_options import DirectOptions, PipelineOptions, StandardOptions

from castlist.formats.recent_entries import RECENT_ENTRIES
from castlist.models.errors import CastlistError
from castlist.pipelines.job.by_reference import steps_by_reference
from castlist.pipelines.job.flags import Parser
from castlist.pipelines.job.local_runner import LocalRunner
from castlist.pipelines.job.shortcuts import beam_shortcuts
from castlist.steps.analyser import POOL

LOCAL_RUNNERS = {"direct", "fnapi", "switchingdirect"}
# Python learns of these only from a running job server.
FLINK_FLAGS = ("execution_mode_for_batch", "use_data_stream_for_batch", "flink_conf_dir")
CHILD_BYTES = 1 << 30
_ONE_GRAPH = threading.Lock()  # at a time in a process, since they would share its decoders and its shortcuts


def beam_options(flags: Sequence[str]) -> PipelineOptions:
    """Beam ignores a flag that it does not know, and completes one that is cut short. Both are errors here."""
    parser = Parser(allow_abbrev=False, add_help=False, exit_on_error=False, conflict_handler="resolve")
    parser.add_value_provider_argument = parser.add_argument  # type: ignore[attr-defined]
    for group in PipelineOptions.__subclasses__():
        group._add_argparse_args(parser)
    for name in FLINK_FLAGS:
        parser.add_argument(f"--{name}", nargs="?")
    try:
        unknown = parser.parse_known_args(flags)[1]
    except argparse.ArgumentError as error:
        raise CastlistError(f"{error}. See Beam's pipeline options.") from None
    if unknown:
        raise CastlistError(f"Neither castlist nor Beam knows {unknown[0].partition('=')[0]}. See --help.")
    # The graph's own types are checked by mypy; Beam's inference of them only slows its construction.
    options = PipelineOptions(["--no_pipeline_type_check", *flags])
    if runner_name(options) == "dataflow" and not find_spec("google.cloud.dataflow_v1beta3"):
        raise CastlistError(
            "Dataflow needs Beam's Google Cloud libraries, which are castlist's `dataflow` extra. "
            f"Install them with: pip install 'apache-beam[gcp]=={beam.__version__}'"
        )
    return options


def runner_name(options: PipelineOptions) -> str:
    """Beam takes flink, FlinkRunner and the class's whole path alike."""
    return str(options.view_as(StandardOptions).runner or "direct").rpartition(".")[2].lower().removesuffix("runner")


def is_local(options: PipelineOptions) -> bool:
    return runner_name(options) in LOCAL_RUNNERS


def children_a_thread(options: PipelineOptions, workers: int | None) -> int:
    """A remote runner has one thread a core already."""
    if not is_local(options):
        return 1
    cores = os.process_cpu_count() or 1
    wanted = workers or min(cores, psutil.virtual_memory().available // CHILD_BYTES)
    return max(int(wanted // (options.view_as(DirectOptions).direct_num_workers or cores)), 1)


def run_graph(graph: Callable[[Any], object], options: PipelineOptions, workers: int | None = 1) -> float:
    """The processor seconds that it took, in this process and in those that it started."""
    with _ONE_GRAPH, beam_shortcuts():
        return _run_graph(graph, options, workers)


def _run_graph(graph: Callable[[Any], object], options: PipelineOptions, workers: int | None) -> float:
    started_s = _processor_s()
    # Beam's DirectRunner would first try to download another runner, so its own fallback is named instead.
    pipeline = beam.Pipeline(LocalRunner(children_a_thread(options, workers)), options)
    graph(pipeline)
    direct = options.view_as(DirectOptions)
    is_one_thread = (direct.direct_running_mode, direct.direct_num_workers) == ("in_memory", 1)
    try:
        with steps_by_reference() if is_one_thread else nullcontext():
            pipeline.run().wait_until_finish()
    except CastlistError as error:
        raise CastlistError(re.sub(r" \[while running .*", "", str(error), flags=re.DOTALL)) from None
    finally:
        POOL.stop()
        RECENT_ENTRIES.clear()
    return round(_processor_s() - started_s, 1)


def _processor_s() -> float:
    times = os.times()
    return times.user + times.system + times.children_user + times.children_system
