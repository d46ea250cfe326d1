"""How much work a job is, for `--dry-run`."""

from dataclasses import dataclass
from statistics import fmean

from castlist.models.settings import Analysis
from castlist.steps.survey import Glance, Survey

# For a second of H.264 video, by benchmarks/video_cost.py: see docs/speed.md. bf16 is taken to cost what f32 does.
SOUND_CORE_S = {"int8": 0.023, "neural": 0.027, "paper": 0.006}
FACES_CORE_S = {"int8": 0.053, "neural": 0.070, "paper": 0.027}
MEGAPIXEL_CORE_S = 0.0023  # to decode and scale a million pixels
SOUND_ENTRY_BYTES = {"neural": 6900, "paper": 5400}
PICTURE_ENTRY_BYTES = {"neural": 5200, "paper": 5700}
LATER_STEPS_CORE_S = 0.0014  # for all the steps after AnalyseVideo, by benchmarks/scale.py
HOUR_S = 3600


@dataclass(frozen=True)
class Estimate:
    videos: int
    is_exact: bool  # whether `videos` was counted, and not inferred from some of the shards
    sampled: int
    hours: float
    core_hours: float
    input_bytes: int
    work_bytes: int


def estimate(found: Survey, analysis: Analysis, limit: int | None) -> Estimate:
    """As if nothing were cached. A video that cannot be read takes no time; one of unknown length is average."""
    videos = min(found.n_videos, limit or found.n_videos)
    timed = [(one, one.duration_s or 0.0) for one in found.sample if one.problem or one.duration_s is not None]
    share = videos / max(len(timed), 1)  # how many of the corpus's videos each of those stands for
    core_s = share * sum(seconds * (_core_s(one, analysis) + LATER_STEPS_CORE_S) for one, seconds in timed)
    return Estimate(
        videos=videos,
        is_exact=found.is_exact or videos < found.n_videos,
        sampled=len(found.sample),
        hours=share * sum(seconds for _, seconds in timed) / HOUR_S,
        core_hours=core_s / HOUR_S,
        input_bytes=round(videos * fmean([one.video.size_bytes for one in found.sample] or [0])),
        work_bytes=round(share * sum(seconds * _entry_bytes(one, analysis) for one, seconds in timed)),
    )


def _core_s(video: Glance, analysis: Analysis) -> float:
    """For one second of it."""

    def cost(costs: dict[str, float], preset: str) -> float:
        return costs["int8" if (preset, analysis.precision) == ("neural", "int8") else preset]

    sound = cost(SOUND_CORE_S, analysis.voices) if video.has_sound else 0.0
    if not (analysis.faces and video.pixels_a_second):
        return sound
    return sound + cost(FACES_CORE_S, analysis.faces) + MEGAPIXEL_CORE_S * video.pixels_a_second / 1e6


def _entry_bytes(video: Glance, analysis: Analysis) -> int:
    """For one second of it."""
    sound = SOUND_ENTRY_BYTES[analysis.voices] if video.has_sound else 0
    return sound + (PICTURE_ENTRY_BYTES[analysis.faces] if analysis.faces and video.pixels_a_second else 0)
