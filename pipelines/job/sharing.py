"""One stage's elements, shared among copies of this process.

Beam's own worker processes each take seconds to start and get everything over gRPC. A fork takes milliseconds, and
already has the stage's code, inputs and side inputs.
"""

import math
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from apache_beam.coders.coder_impl import create_InputStream
from apache_beam.metrics.monitoring_infos import consolidate
from apache_beam.portability.api import beam_fn_api_pb2
from apache_beam.runners.portability.fn_api_runner.fn_runner import BundleManager

from castlist.pipelines.job.forks import forked

FORK_S = 0.025  # what one more copy costs this process: the fork, and the pages that it must then copy
TRIAL_S = 0.01  # for which elements are timed, to learn whether copies are worth making
TRIAL_GROWTH = 4  # times as many elements as before are tried, until that time is up

type Element = tuple[str, bytes]  # the step that reads it, and its encoded form
type Output = tuple[bytes, str, bytes]  # a buffer's id, the step that wrote to it, and encoded elements
type Done = tuple[bytes, list[Output]]  # with Beam's response, which cannot be pickled unless it is encoded


class SharedBundles(BundleManager):
    """Runs a stage that has no state and no timers as several bundles, or as none if it is empty, as any runner may."""

    def __init__(self, context: Any, workers: int) -> None:
        super().__init__(context)
        self._workers = workers

    def process_bundle(self, inputs: Mapping[str, Any], outputs: Any, *_: Any) -> tuple[Any, list[Any]]:
        if not any(chunk for chunks in inputs.values() for chunk in chunks or ()):
            # Beam keeps this list in its result, and protobuf crashes if Python ends while an empty one is held.
            return beam_fn_api_pb2.InstructionResponse(process_bundle={"monitoring_infos": [{}]}), []
        if self._workers == 1:
            return super().process_bundle(inputs, outputs, {}, {})
        elements, run = list(self._elements(inputs)), partial(self._run, list(inputs), outputs)
        responses = []
        for response, written in self._shared(run, elements):
            responses.append(beam_fn_api_pb2.ProcessBundleResponse.FromString(response))
            for buffer_id, step, encoded in written:
                self.bundle_context_manager.get_buffer(buffer_id, step).append(encoded)
        merged = beam_fn_api_pb2.ProcessBundleResponse(
            monitoring_infos=consolidate(info for one in responses for info in one.monitoring_infos),
            residual_roots=[root for one in responses for root in one.residual_roots],
        )
        return beam_fn_api_pb2.InstructionResponse(process_bundle=merged), []

    def _shared(self, run: Callable[[list[Element]], Done], elements: list[Element]) -> list[Done]:
        if len(elements) == 1:
            return [run(elements)]
        results = [run([])]  # sets the DoFns up, which must not be timed
        started_s, n_tried = time.thread_time(), 0
        while (tried_s := time.thread_time() - started_s) < TRIAL_S or not n_tried:
            results.append(run(tried := elements[n_tried : max(TRIAL_GROWTH * n_tried, 1)]))
            if (n_tried := n_tried + len(tried)) == len(elements):
                return results
        rest = elements[n_tried:]
        n_shares = min(best_number_of_shares(tried_s * len(rest) / n_tried), self._workers, len(rest))
        with ExitStack() as stack:
            others = [stack.enter_context(forked(partial(run, rest[n::n_shares]))) for n in range(1, n_shares)]
            return [*results, run(rest[::n_shares]), *(result() for result in others)]

    def _elements(self, inputs: Mapping[str, Any]) -> Iterator[Element]:
        """The runner's coders find where each element ends, and unpickle nothing."""
        for step, chunks in inputs.items():
            coder = self.bundle_context_manager.get_input_coder_impl(step)
            for chunk in chunks or ():
                stream, start = create_InputStream(chunk), 0
                while stream.size():
                    coder.decode_from_stream(stream, True)
                    end = len(chunk) - stream.size()
                    yield step, chunk[start:end]
                    start = end

    def _run(self, steps: list[str], outputs: Any, elements: Sequence[Element]) -> Done:
        recorder = _Recorder(self.bundle_context_manager)
        inputs = {step: [encoded for reader, encoded in elements if reader == step] for step in steps}
        response, _ = BundleManager(recorder).process_bundle(inputs, outputs, {}, {})
        return response.process_bundle.SerializeToString(), recorder.written


def best_number_of_shares(work_s: float) -> int:
    """The n for which work_s / n + n * FORK_S is least."""
    return max(round(math.sqrt(work_s / FORK_S)), 1)


class _Recorder:
    """Stands in for a stage's context, and keeps what a bundle writes to the runner's buffers."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self.written: list[Output] = []

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def get_buffer(self, buffer_id: bytes, step: str) -> _Recorder:
        self._writer = buffer_id, step
        return self

    def append(self, encoded: bytes) -> None:
        self.written.append((*self._writer, encoded))
