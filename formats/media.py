"""One pass over a media file, sound and picture together."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import IO, Any, NoReturn

import av
from av.container import InputContainer
from av.stream import Disposition

from castlist.formats.frames import DecodedFrame, Screen
from castlist.formats.soundtrack import Soundtrack
from castlist.models.arrays import Ints
from castlist.models.errors import BadMediaError
from castlist.models.face.interface import Frame

LONGEST_S = 12 * 3600
MOST_PIXELS = 8192 * 4352
MOST_ERRORS_IN_A_ROW = 500
JUMP_S = 10.0  # in a broadcast stream, a larger step of the clock is a splice, which players close up
MISSING_S = 1.0  # a file that ends this much before its index says is cut short

# Only containers that hold their own media. Playlists, scripts and session descriptions would open other addresses.
CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,dv,eac3,flac,flv,ivf,matroska,mov,mp3,mpeg,mpegts,mpegvideo,mxf,nistsphere,"
    "nut,ogg,rm,w64,wav,wtv,wv,yuv4mpegpipe,bmp_pipe,gif,jpeg_pipe,png_pipe,tiff_pipe,webp_pipe"
)
_TOO_LONG = f"It is longer than {LONGEST_S // 3600} hours. Cut it into parts."
_SPLICED = {"mpeg", "mpegts"}
_INDEXED = {"mov", "matroska", "flac", "mxf", "avi"}  # whose stated length is not an estimate


@dataclass(frozen=True)
class Decoded:
    samples: Ints  # 16 kHz mono, from time 0; empty if there is no sound
    duration_s: float
    picture_end_s: float | None  # None if no picture was read
    damage: str | None  # why some of the file could not be read


def decode(
    file: IO[bytes],
    on_frame: Callable[[Frame], None] | None = None,
    audio_track: int | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> Decoded:
    """Read the sound, and give each picture to `on_frame` in order. `audio_track` counts from 1."""
    with _open(file) as container:
        sound, picture = _sound_stream(container, audio_track), _picture_stream(container) if on_frame else None
        if sound is None and picture is None:
            raise BadMediaError("It has no sound or picture that can be decoded.")
        kind = container.format.name.split(",")[0]
        clocks = {s.index: _Clock(_origin_s(container), kind in _SPLICED) for s in (sound, picture) if s is not None}
        soundtrack, screen = Soundtrack(), Screen(picture.sample_aspect_ratio if picture else None)
        errors: list[str] = []
        for stream, frame in _frames(container, [s for s in (sound, picture) if s is not None], errors):
            on_progress()
            if stream is sound:
                soundtrack.push(frame, clocks[stream.index].place(frame.time, frame.samples / frame.sample_rate))
            elif on_frame:
                length_s = float(
                    frame.duration * frame.time_base if frame.duration else 1 / (stream.guessed_rate or 25)
                )
                on_frame(DecodedFrame(frame, max(clocks[stream.index].place(frame.time, length_s), 0.0), screen))
        duration_s = max(clock.end_s for clock in clocks.values())
        if not duration_s:
            raise BadMediaError(f"Nothing in it could be decoded{f': {errors[0]}' if errors else ''}.")
        damage = f"Part of it could not be decoded: {errors[0]}." if errors else None
        stated_s = _stated_s(container, [sound, picture]) if kind in _INDEXED else 0.0
        if duration_s + max(MISSING_S, 0.02 * stated_s) < stated_s < LONGEST_S:
            damage = f"It ends after {duration_s:.1f} s of {stated_s:.1f} s."
        picture_end_s = clocks[picture.index].end_s or None if picture else None
        return Decoded(soundtrack.finish(), duration_s, picture_end_s, damage)


def probe(file: IO[bytes]) -> tuple[float | None, bool, bool]:
    """The stated duration, and whether there is sound and a picture, from the headers alone."""
    with _open(file) as container:
        duration_s = container.duration / av.time_base if container.duration else None
        return duration_s, _sound_stream(container, None) is not None, _picture_stream(container) is not None


class _Clock:
    """Turns one stream's timestamps into the player's seconds."""

    def __init__(self, origin_s: float, spliced: bool) -> None:
        self._origin_s, self._spliced = origin_s, spliced
        self._next_s = self.end_s = 0.0

    def place(self, stamp_s: float | None, length_s: float) -> float:
        time_s = self._next_s if stamp_s is None else stamp_s - self._origin_s
        step_s = time_s - self._next_s
        if self.end_s and (step_s < -MISSING_S or (self._spliced and step_s > JUMP_S)):
            self._origin_s += step_s
            time_s = self._next_s
        if time_s > LONGEST_S:
            raise BadMediaError(_TOO_LONG)
        self._next_s = time_s + length_s
        self.end_s = max(self.end_s, self._next_s)
        return time_s


@contextmanager
def _open(file: IO[bytes]) -> Iterator[InputContainer]:
    options = {"format_whitelist": CONTAINERS, "protocol_whitelist": "none", "max_pixels": str(MOST_PIXELS)}
    if not file.read(1):
        raise BadMediaError("The file is empty.")
    file.seek(0)
    try:
        container = av.open(file, "r", options=options, io_open=_refuse)
    except av.FFmpegError as error:
        raise BadMediaError(f"It is not sound or video, or its header is damaged ({error.strerror}).") from None
    with container:
        if (container.duration or 0) > LONGEST_S * av.time_base and container.format.name not in _SPLICED:
            _check_length(container)
        yield container


def _check_length(container: InputContainer) -> None:
    """Stated durations can be wrong, so look for media past the limit before refusing."""
    with suppress(av.FFmpegError):
        container.seek(round((_origin_s(container) + LONGEST_S + 30) * av.time_base))
        for packet in itertools.islice(container.demux(), 2000):
            if packet.pts is not None and packet.pts * (packet.time_base or 0) - _origin_s(container) > LONGEST_S:
                raise BadMediaError(_TOO_LONG)
    container.seek(container.start_time or 0)


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise BadMediaError("It points at another file or address, and castlist follows no such links.")


def _sound_stream(container: InputContainer, track: int | None) -> Any:
    streams = [stream for stream in container.streams.audio if stream.codec_context is not None]
    if track is None or not streams:
        return max(streams, key=lambda stream: bool(stream.disposition & Disposition.default), default=None)
    if track > len(container.streams.audio):
        raise BadMediaError(f"It has no audio track {track}, only {len(container.streams.audio)}.")
    return next((stream for stream in streams if stream is container.streams.audio[track - 1]), None)


def _picture_stream(container: InputContainer) -> Any:
    still = Disposition.attached_pic | Disposition.timed_thumbnails
    for stream in container.streams.video:
        if stream.codec_context is not None and not stream.disposition & still:
            if stream.width * stream.height > MOST_PIXELS:
                raise BadMediaError(f"Its picture, {stream.width}×{stream.height}, is larger than 8K. Scale it down.")
            stream.codec_context.thread_count = 1
            # Frames that no other is predicted from can go unfiltered without the error spreading.
            stream.codec_context.options = {"skip_loop_filter": "noref", "max_pixels": str(MOST_PIXELS)}
            return stream
    return None


def _origin_s(container: InputContainer) -> float:
    return (container.start_time or 0) / av.time_base


def _stated_s(container: InputContainer, streams: list[Any]) -> float:
    """How long the streams that were read should last; 0 if the file does not say."""
    read = [stream for stream in streams if stream is not None]
    if all(stream.duration for stream in read):
        return max(float(stream.duration * stream.time_base) for stream in read)
    whole = len(read) == len(container.streams)
    return (container.duration or 0) / av.time_base - max(_origin_s(container), 0) if whole else 0.0


def _frames(container: InputContainer, streams: list[Any], errors: list[str]) -> Iterator[tuple[Any, Any]]:
    """Every frame that can be decoded. What cannot is noted in `errors`, unless a stream merely starts mid-picture."""
    started: set[int] = set()
    in_a_row = 0
    while in_a_row < MOST_ERRORS_IN_A_ROW:
        try:
            for packet in container.demux(streams):
                try:
                    frames = packet.decode()
                except av.FFmpegError as error:
                    is_tag = container.format.name == "mp3" and (b"ID3" in bytes(packet) or b"TAG" in bytes(packet))
                    if packet.stream_index in started and not errors and not is_tag:
                        errors.append(error.strerror or "damaged data")
                    continue
                in_a_row = 0
                for frame in frames:
                    started.add(packet.stream_index)
                    yield packet.stream, frame
            return
        except av.FFmpegError as error:
            errors.append(error.strerror or "damaged data")
            in_a_row += 1
