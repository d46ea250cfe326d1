"""How a job tells the terminal of its progress. Beam's own counters arrive only at the end."""

import logging

from castlist.models.video import Video

PROGRESS = logging.getLogger("castlist.progress")


def report_listed(video: Video) -> Video:
    PROGRESS.info("listed", extra={"size_bytes": video.size_bytes})
    return video


def report_analysed(video: Video, seconds: float) -> None:
    PROGRESS.info("analysed", extra={"size_bytes": video.size_bytes, "seconds": seconds})


def report_state(state: str) -> None:
    PROGRESS.info("state", extra={"state": state})
