"""What every job does around its graph: check, claim the output, choose the models, run, and publish."""

import logging
import uuid
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from importlib.metadata import version
from typing import Any

import pyarrow as pa
from apache_beam.options.pipeline_options import PipelineOptions
from threadpoolctl import threadpool_limits

from castlist.formats import output as outputs
from castlist.formats import storage
from castlist.formats.listing import check_inputs
from castlist.formats.results import Results
from castlist.formats.work import Work
from castlist.models.errors import CastlistError
from castlist.pipelines import presets, runners
from castlist.pipelines.options import Options
from castlist.pipelines.report import write_report
from castlist.transforms.analyse import AnalyseVideo
from castlist.transforms.combiners import PCollection
from castlist.transforms.listing import ListVideos, RefuseToDrop

LOG = logging.getLogger("castlist")


@dataclass(frozen=True)
class Job:
    command: str
    inputs: tuple[str, ...]
    options: Options
    beam_options: PipelineOptions
    staging: outputs.Staging
    work: Work
    notices: tuple[str, ...]
    previous: Mapping[str, Any] | None  # run.json of the last job that finished in this folder

    def with_analysis(self, **changes: Any) -> "Job":
        return replace(self, work=replace(self.work, analysis=replace(self.work.analysis, **changes)))

    def list_videos(self, pipeline: Any, append: bool = False) -> PCollection:
        folder = self.staging.output if self.previous else None
        videos = pipeline | ListVideos(self.inputs, self.options.limit, self.options.seed, folder if append else None)
        return videos | RefuseToDrop(folder) if folder and not append and not self.options.overwrite else videos

    def analyse_video(self) -> AnalyseVideo:
        return AnalyseVideo(self.work, runners.children_a_thread(self.beam_options, self.options.workers))

    def results(self, schemas: Mapping[str, pa.Schema], settings: Mapping[str, Any]) -> Results:
        analysis = self.work.analysis
        run = {
            "castlist": version("castlist"),
            "command": self.command,
            "inputs": self.inputs,
            "work_dir": self.work.folder,
            "settings": {
                "faces": analysis.faces,
                "voices": analysis.voices,
                "precision": analysis.precision,
                "audio_track": analysis.audio_track,
                "seed": self.options.seed,
                "limit": self.options.limit,
                **settings,
            },
            "models": {model.role: model.sha256 for model in analysis.models},
            "notices": self.notices,
        }
        replaced = (*self.previous.get("tables", ()), "model") if self.previous else ()
        return Results(self.staging, schemas, run, replaced, write_report)

    def run(self, graph: Callable[[Any], object]) -> dict[str, Any]:
        """The content of run.json, once the job has finished."""
        with threadpool_limits(self.options.workers):
            runners.run_graph(graph, self.beam_options)
        if not self.staging.is_published():
            raise CastlistError(f"The job ended without results in {self.staging.output}. See the runner's logs.")
        return outputs.finished_run(self.staging.output)


@contextmanager
def open_job(
    command: str,
    inputs: Sequence[str],
    output: str,
    options: Options,
    follows: Mapping[str, Any] | None = None,
    sound_only: bool = False,
) -> Iterator[Job]:
    """`follows` holds the settings of a run whose models this job must use."""
    beam_options = runners.beam_options(options.beam_flags)
    output, inputs = storage.absolute(output), tuple(map(storage.absolute, inputs))
    work_dir = storage.absolute(options.work_dir or storage.join(output, "work"))
    check_inputs(inputs)
    outputs.check_usable(output, work_dir)
    earlier = follows or presets.read_choice(output)
    analysis, notices = presets.choose(options, earlier, runners.is_local(beam_options), sound_only)
    with outputs.claimed(output, work_dir):
        previous = outputs.last_run(output)
        if previous and previous["command"] not in (command, "analyse") and not options.overwrite:
            raise CastlistError(
                f"{output} holds `castlist {previous['command']}` results. Choose another --output, or pass --overwrite."
            )
        presets.write_choice(output, analysis, notices)
        for notice in notices:
            LOG.warning(notice)
        staging = outputs.Staging(output, uuid.uuid4().hex[:12])
        yield Job(command, inputs, options, beam_options, staging, Work(analysis, work_dir), tuple(notices), previous)
