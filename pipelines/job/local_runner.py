"""Beam's in-process runner, with its stages in a safe order and on several cores."""

from graphlib import TopologicalSorter
from typing import Any

from apache_beam.runners.portability.fn_api_runner import FnApiRunner
from apache_beam.runners.portability.fn_api_runner.worker_handlers import EmbeddedWorkerHandler

from castlist.pipelines.job.forks import CAN_FORK
from castlist.pipelines.job.sharing import SharedBundles
from castlist.transforms.analyse import DRIVE_CHILDREN


class LocalRunner(FnApiRunner):
    """On Linux, a stage with enough work is shared among up to `workers` copies of this process."""

    def __init__(self, workers: int = 1) -> None:
        super().__init__()
        self._workers = workers if CAN_FORK else 1

    def create_stages(self, pipeline_proto: Any) -> Any:
        """Beam takes the first stage that lists a collection among its outputs to be the one that makes it.

        A stage that reads the collection lists it too, and Beam's own sort puts such a stage first in about one run in
        twenty. Side inputs of that collection are then empty, with no error. `must_follow` alone gives a right order.
        """
        context, stages = super().create_stages(pipeline_proto)
        return context, list(TopologicalSorter({stage: stage.must_follow for stage in stages}).static_order())

    def _get_bundle_manager(self, context: Any) -> Any:
        """Beam's own --direct_num_workers and --direct_running_mode are left to Beam."""
        stage = context.stage
        is_in_this_process = context.num_workers == 1 and isinstance(context.worker_handlers[0], EmbeddedWorkerHandler)
        has_own_processes = any(DRIVE_CHILDREN in step.unique_name for step in stage.transforms)
        if is_in_this_process and not (has_own_processes or stage.is_stateful()):
            return SharedBundles(context, self._workers)
        return super()._get_bundle_manager(context)
