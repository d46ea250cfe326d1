"""Parts of a media file, on the player's clock. Where the container allows it, the rest is not decoded."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np

from castlist.formats.media.clock import LONGEST_S, Clock
from castlist.formats.media.container import (
    BROADCAST,
    USUAL_RATE,
    MediaFile,
    kind,
    opened,
    origin_s,
    picture_stream,
    sound_stream,
)
from castlist.formats.media.frames import DecodedFrame, Screen
from castlist.formats.media.soundtrack import Soundtrack
from castlist.models import timeline
from castlist.models.arrays import Floats, Ints
from castlist.models.errors import BadMediaError
from castlist.models.timeline import Spans

MARGIN_S = 0.5  # decoded on each side of a part, since a sound decoder needs a run-up
WORTH_SEEKING_S = 10.0  # a seek goes back to a key frame, which may be about this far
_INDEXED = {"mov", "matroska"}  # their seeks are exact, and their timestamps never start again


@dataclass(frozen=True)
class Footage:
    """What an editor needs to know of a file."""

    size: tuple[int, int] | None  # upright, in square pixels; None if there is no picture
    rate: Fraction  # frames a second
    timecode: str  # of its first frame, or empty


def describe_footage(path: str) -> Footage:
    with Path(path).open("rb") as file, opened(MediaFile(file)) as container:
        tagged = [container.metadata, *(stream.metadata for stream in container.streams)]
        timecode = next((value for tags in tagged for key, value in tags.items() if key.lower() == "timecode"), "")
        picture = _decodable(picture_stream(container))
        rate = Fraction(picture.guessed_rate or USUAL_RATE) if picture else Fraction(USUAL_RATE)
    first = next(pictures_at(path, np.zeros(1)))
    return Footage(first.size if first else None, rate, timecode)


def pictures_at(path: str, times_s: Floats) -> Iterator[DecodedFrame | None]:
    """The frame nearest to each of these rising times; None throughout if the file has no picture."""
    with Path(path).open("rb") as file, opened(MediaFile(file)) as container:
        if (stream := _decodable(picture_stream(container))) is None:
            yield from itertools.repeat(None, len(times_s))
            return
        stream.codec_context.options = {**stream.codec_context.options, "skip_loop_filter": "default"}
        screen = Screen(stream, has_own_aspect=kind(container) not in BROADCAST)
        half_frame_s = 0.5 / float(stream.guessed_rate or USUAL_RATE)
        parts = _with_margins(np.column_stack([times_s, times_s]))
        frames = (screen.show(frame, time_s) for time_s, frame in _frames(container, stream, parts))
        shown = coming = next(frames, None)
        for time_s in times_s:
            while coming is not None and coming.time_s <= time_s + half_frame_s:
                shown, coming = coming, next(frames, None)
            yield shown


def sounds_of(path: str, spans: Spans, audio_track: int | None, rate: int) -> Iterator[Ints]:
    """16-bit mono samples for each of these sorted spans, with silence where the file has no sound."""
    parts = _with_margins(spans)
    with Path(path).open("rb") as file, opened(MediaFile(file)) as container:
        if (stream := _decodable(sound_stream(container, audio_track))) is None:
            raise BadMediaError("It has no sound.")
        frames = _frames(container, stream, parts)
        coming = next(frames, None)
        for from_s, to_s in parts:
            soundtrack = Soundtrack(rate)
            while coming is not None and coming[0] < to_s:
                if coming[0] >= from_s:
                    soundtrack.push(coming[1], coming[0] - from_s)
                coming = next(frames, None)
            samples = soundtrack.finish()
            for start, end in np.rint((spans[(spans[:, 0] >= from_s) & (spans[:, 0] < to_s)] - from_s) * rate):
                heard = samples[int(start) : int(end)]
                yield np.pad(heard, (0, int(end - start) - len(heard)))


def _with_margins(spans: Spans) -> Spans:
    return timeline.merge(spans + np.array([-MARGIN_S, MARGIN_S]))


def _decodable(stream: Any) -> Any:
    return stream if stream is not None and stream.codec_context is not None else None


def _frames(container: Any, stream: Any, parts: Spans) -> Iterator[tuple[float, Any]]:
    """Each frame with its time, up to the first that lies past the parts. Long gaps between them may be left out."""
    played = [one for one in (sound_stream(container, None), *container.streams.video[:1]) if one is not None]
    start_s, is_indexed = origin_s(container, played), kind(container) in _INDEXED
    clock = Clock([stream.index], start_s, 0.0 if kind(container) in BROADCAST else LONGEST_S)
    frames, time_s = _decoded(container, stream), -MARGIN_S
    for from_s, to_s in parts:
        if is_indexed and from_s - time_s > WORTH_SEEKING_S:
            container.seek(round((start_s + from_s) * av.time_base))
            frames, clock = _decoded(container, stream), Clock([stream.index], start_s, LONGEST_S)
        elif time_s >= to_s:
            continue
        for frame in frames:
            stamp = frame.best_effort_timestamp
            length_s = frame.samples / frame.rate if stream.type == "audio" else 1 / (stream.guessed_rate or USUAL_RATE)
            time_s = clock.place(
                stream.index, None if stamp is None else float(stamp * frame.time_base), float(length_s)
            )
            yield time_s, frame
            if time_s >= to_s:
                break


def _decoded(container: Any, stream: Any) -> Iterator[Any]:
    """Damage is passed over, since the analysis has already reported it."""
    with suppress(av.FFmpegError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from packet.decode()
