"""One pass over a media file, sound and picture together."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import av
from av.container import InputContainer

from castlist.formats.media.clock import LEAP_S, LONGEST_S, Clock
from castlist.formats.media.container import (
    BROADCAST,
    PHOTOS,
    USUAL_RATE,
    MediaFile,
    kind,
    missing_codec,
    opened,
    origin_s,
    picture_stream,
    sound_stream,
)
from castlist.formats.media.damage import Damage
from castlist.formats.media.frames import Screen
from castlist.formats.media.soundtrack import Soundtrack
from castlist.formats.subtitles.streams import is_text, language_of
from castlist.models.arrays import Ints
from castlist.models.errors import BadMediaError
from castlist.models.face.interface import Frame
from castlist.models.measurements import LIP_RATE

MOST_ERRORS_IN_A_ROW = 500  # of the container's reader, which may or may not move on after each
SKIP_FROM_RATE = 48  # frames a second; slower video needs its spare frames to stand in for repeated ones
_PARTS = {"audio": "sound", "video": "picture"}

OnFrame = Callable[[Frame], object]


@dataclass(frozen=True)
class Decoded:
    samples: Ints  # 16 kHz mono, from time 0; empty if there is no sound
    duration_s: float
    picture_end_s: float | None  # None if no picture was read
    damage: str | None  # why some of the file could not be read
    has_subtitles: bool = False  # as text streams
    language: str = ""  # the tag of its sound


def decode(
    file: IO[bytes],
    on_frame: OnFrame | None = None,
    audio_track: int | None = None,
    on_progress: Callable[[], None] = lambda: None,
) -> Decoded:
    """Read the sound, and give `on_frame` the pictures in order: at least the first of each 1 / LIP_RATE seconds.

    While it answers True, it can do without the pictures that no other is predicted from, and they may be left out.
    `audio_track` counts from 1. An error of the file's storage passes through as it is.
    """
    source = MediaFile(file)
    with opened(source) as container:
        sound, picture = sound_stream(container, audio_track), picture_stream(container) if on_frame else None
        return _Reader(source, container, sound, picture).read(on_frame or (lambda _: None), on_progress)


class _Reader:
    def __init__(self, source: MediaFile, container: InputContainer, sound: Any, picture: Any) -> None:
        self._source, self._container, self._kind = source, container, kind(container)
        self._language = language_of(sound)
        self._unknown = [stream for stream in (sound, picture) if stream is not None and stream.codec_context is None]
        self._streams = {s.index: s for s in (sound, picture) if s is not None and s.codec_context is not None}
        if not self._streams:
            raise BadMediaError(self._no_decoder() or "It has no sound or picture that can be decoded.")
        self._picture: Any = None if picture in self._unknown else picture
        self._origin_s = origin_s(container, list(self._streams.values()))
        self._stated_s = (container.duration or 0) / av.time_base
        credible_s = min(self._stated_s + LEAP_S, LONGEST_S) if self._stated_s > 0 else LONGEST_S
        # Even unread, a broadcast's picture tells a gap in its sound from a splice.
        unread = container.streams.video[:1] if self._kind in BROADCAST and self._picture is None else ()
        timed = [*self._streams, *(stream.index for stream in unread)]
        self._clock = Clock(timed, self._origin_s, 0.0 if self._kind in BROADCAST else credible_s)
        self._damage = Damage(source, container)
        self._others_end_s = 0.0
        self._carried: set[int] = set()
        self._earliest_s: dict[int, float] = {}
        self._needs_few = False

    def read(self, on_frame: OnFrame, on_progress: Callable[[], None]) -> Decoded:
        soundtrack, clock, picture = Soundtrack(), self._clock, self._picture
        screen = Screen(picture, has_own_aspect=self._kind not in BROADCAST)
        usual_s = float(1 / (picture.guessed_rate or USUAL_RATE)) if picture else 0.0
        for stream, frame in self._frames(on_progress):
            stamp, tick_s = frame.best_effort_timestamp, float(frame.time_base)
            stamp_s = None if stamp is None else stamp * tick_s
            if stream is picture:
                length_s = frame.duration * tick_s if frame.duration > 0 else usual_s
                time_s = max(clock.place(stream.index, stamp_s, length_s), 0.0)
                self._needs_few = on_frame(screen.show(frame, time_s)) is True
                if self._kind in PHOTOS:  # a phone may append a depth map or a film
                    break
                continue
            try:
                soundtrack.push(frame, clock.place(stream.index, stamp_s, frame.samples / frame.sample_rate))
            except av.FFmpegError as error:
                self._note(stream.index, error)
        played_s = max(clock.end_s[index] for index in self._streams)
        if not played_s:
            cause = f" ({self._damage.cause})" if self._damage.cause else ""
            raise BadMediaError(f"Nothing in it could be decoded{cause}.")
        duration_s = max(played_s, self._others_end_s)
        damage = self._no_decoder() or self._lost_stream() or self._damage.reason(duration_s, self._origin_s)
        picture_end_s = clock.end_s[picture.index] or None if picture else None
        has_subtitles = any(map(is_text, self._container.streams.subtitles))
        return Decoded(soundtrack.finish(), duration_s, picture_end_s, damage, has_subtitles, self._language)

    def _frames(self, on_progress: Callable[[], None]) -> Iterator[tuple[Any, Any]]:
        """Every frame that can be decoded."""
        picture = self._picture
        can_skip = picture is not None and picture.codec_context.name == "h264" and self._kind in ("mov", "matroska")
        is_fast = can_skip and (picture.guessed_rate or 0) >= SKIP_FROM_RATE
        for packet in self._packets():
            on_progress()
            index = packet.stream_index
            if (stream := self._streams.get(index)) is None:
                self._pass_over(packet)
                continue
            if packet.size:
                self._carried.add(index)
            if can_skip and stream is picture:
                is_spare = (is_fast and self._is_spare(packet)) or self._needs_few
                stream.codec_context.skip_frame = "NONREF" if is_spare else "DEFAULT"
            try:
                frames = packet.decode()
            except MemoryError:  # the machine's fault, which must not be kept as the file's
                raise
            except av.FFmpegError as error:
                if not (self._kind == "mp3" and (b"ID3" in bytes(packet) or b"TAG" in bytes(packet))):  # joined files
                    self._note(index, error)
                continue
            for frame in frames:
                if frame.decode_error_flags:
                    self._damage.note(self._clock.end_s[index], "a damaged frame")
                yield stream, frame

    def _packets(self) -> Iterator[Any]:
        in_a_row, index = 0, next(iter(self._streams))
        while in_a_row < MOST_ERRORS_IN_A_ROW:
            try:
                for packet in self._container.demux():
                    in_a_row = 0
                    self._damage.follow(packet, self._clock.end_s[index])
                    yield packet
                return
            except av.FFmpegError as error:
                self._note(index, error)
                in_a_row += 1

    def _is_spare(self, packet: Any) -> bool:
        """Whether an earlier picture of the same lip step is being decoded, as for half of them at 50 a second."""
        if packet.pts is None or packet.is_discard:
            return False
        time_s: float = packet.pts * float(packet.time_base) - self._origin_s
        if packet.is_keyframe:
            self._earliest_s.clear()
        return self._earliest_s.setdefault(round(time_s * LIP_RATE), time_s) < time_s

    def _pass_over(self, packet: Any) -> None:
        """A player's duration also covers the tracks that are not read, as far as the header bears them out."""
        if packet.dts is not None and packet.stream_index in self._clock.end_s:
            self._clock.place(packet.stream_index, packet.dts * float(packet.time_base), 1 / USUAL_RATE)
        elif packet.pts is not None and self._kind not in BROADCAST and packet.stream.type != "data":
            end_s = (packet.pts + (packet.duration or 0)) * float(packet.time_base) - self._origin_s
            if end_s <= min(self._stated_s + 1 / USUAL_RATE, LONGEST_S):
                self._others_end_s = max(self._others_end_s, end_s)

    def _no_decoder(self) -> str:
        return " ".join(
            f"Its {_PARTS[one.type]} could not be decoded: FFmpeg has no decoder for its codec, "
            f"{missing_codec(self._source, one)}."
            for one in self._unknown
        )

    def _lost_stream(self) -> str | None:
        silent = [self._streams[index] for index in sorted(self._carried) if not self._clock.end_s[index]]
        return f"Its {_PARTS[silent[0].type]} could not be decoded as {silent[0].name}." if silent else None

    def _note(self, stream: int, error: av.FFmpegError) -> None:
        self._damage.note(self._clock.end_s[stream], error.strerror or "damaged data")
