"""Opens a media file so that it can reach nothing else, and chooses its streams."""

import errno
import itertools
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NoReturn

import av
from av.container import InputContainer
from av.stream import Disposition

from castlist.formats.media.clock import LEAP_S, LONGEST_S, TOO_LONG
from castlist.models.errors import BadMediaError

MOST_PIXELS = 8192 * 8192  # above 8K video and a 64-megapixel photo
USUAL_RATE = 25  # frames a second, where a file does not say
PHOTOS = {"bmp_pipe", "jpeg_pipe", "png_pipe", "tiff_pipe", "webp_pipe"}
BROADCAST = {"mpeg", "mpegts"}  # may start anywhere, and may be joined end to end

# Only containers that hold their own media. Playlists, scripts and session descriptions would open other addresses.
_CONTAINERS = (
    "aac,ac3,aiff,amr,ape,asf,au,avi,caf,dts,dv,eac3,flac,flv,gif,h264,hevc,ivf,m4v,matroska,mov,mp3,mpegvideo,mxf,"
    f"nistsphere,nut,ogg,rm,w64,wav,wtv,wv,yuv4mpegpipe,{','.join(sorted(PHOTOS | BROADCAST))}"
)
_OPTIONS = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "none"}
_NOT_MOVING = Disposition.attached_pic | Disposition.timed_thumbnails
_PACKETS_AFTER_SEEK = 5000  # a minute of video, since a seek lands on the key frame before


class MediaFile:
    """A file as FFmpeg sees it. Its name is withheld, since a work entry must depend on the bytes alone."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self.head = file.read(256)
        # FFmpeg finds an MP3 behind a large cover picture only by its extension.
        self.name = "media.mp3" if self.head.startswith(b"ID3") else "media"
        self.read, self.tell = file.read, file.tell

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        """A damaged index can point anywhere, which is no fault of the storage."""
        place = offset + (0, self.tell(), self.size)[whence]
        return self._file.seek(min(place, self.size)) if place >= 0 else -errno.EINVAL


@contextmanager
def opened(source: MediaFile) -> Iterator[InputContainer]:
    with _open(source) as container:
        if (container.duration or 0) <= (LONGEST_S + LEAP_S) * av.time_base:
            yield container
            return
        if _outlasts_limit(container):
            raise BadMediaError(TOO_LONG)
    with _open(source) as container:
        yield container


def kind(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def origin_s(container: InputContainer, streams: list[Any]) -> float:
    """The timestamp that a player shows as 0:00. Each programme of a broadcast has a clock of its own."""
    starts = [float(stream.start_time * stream.time_base) for stream in streams if stream.start_time is not None]
    if starts and len(container.programs) > 1:
        return min(starts)
    return (container.start_time or 0) / av.time_base


def sound_stream(container: InputContainer, track: int | None) -> Any:
    streams = container.streams.audio
    if track is None or not streams:
        return max(streams, key=lambda one: _preference(one, "sample_rate"), default=None)
    if track > len(streams):
        raise BadMediaError(f"It has no audio track {track}, only {len(streams)}.")
    return streams[track - 1]


def picture_stream(container: InputContainer) -> Any:
    streams = [stream for stream in container.streams.video if not stream.disposition & _NOT_MOVING]
    stream = max(streams, key=lambda one: _preference(one, "width"), default=None)
    if stream is not None and (codec := stream.codec_context) is not None:
        if codec.width * codec.height > MOST_PIXELS:
            limit = f"{MOST_PIXELS // 10**6} million pixels"
            raise BadMediaError(f"Its picture, {codec.width}×{codec.height}, has more than {limit}. Scale it down.")
        codec.thread_count = 1
        # B-frames can go unfiltered, since the error ends at the next P-frame. Later codecs may have no P-frames.
        unfiltered = "bidir" if codec.name == "h264" else "noref"
        codec.options = {"skip_loop_filter": unfiltered, "max_pixels": str(MOST_PIXELS)}
    return stream


def missing_codec(source: MediaFile, stream: Any) -> str:
    """The name or tag of a codec that has no decoder. It moves the file's position."""
    if stream.name:
        return str(stream.name)
    level = av.logging.get_level()
    av.logging.set_level(av.logging.INFO)  # FFmpeg tells of a codec that it does not know only in its log
    try:
        with av.logging.Capture() as log, _open(source) as container:
            messages = container.dumps_format() + "".join(message for *_, message in log)
    finally:
        av.logging.set_level(level)
    found = re.search(rf"Stream #0:{stream.index}\b.*?: none \((.+?) / 0x|unsupported AVCodecID (\S+)\.", messages)
    return found[1] or found[2] if found else "unknown"


def _preference(stream: Any, measure: str) -> tuple[bool, bool]:
    """A broadcast may list a stream that it never carries, which then has no size or rate."""
    return bool(getattr(stream.codec_context, measure, 0)), bool(stream.disposition & Disposition.default)


def _open(source: MediaFile) -> InputContainer:
    if not source.size:
        raise BadMediaError("The file is empty.")
    source.seek(0)
    try:
        container: InputContainer = av.open(source, "r", options=_OPTIONS, io_open=_refuse)
    except av.FFmpegError as error:
        if source.head.lstrip().lower().startswith((b"<!doctype html", b"<html")):
            raise BadMediaError("It is a web page, not a video. Download it again.") from None
        raise BadMediaError(f"It is not sound or video, or its header is damaged ({error.strerror}).") from None
    return container


def _outlasts_limit(container: InputContainer) -> bool:
    """A stated duration can be wrong, so look for the media itself, without decoding it."""
    streams: list[Any] = [*container.streams.audio, *container.streams.video][:1]
    with suppress(av.FFmpegError):
        if kind(container) in BROADCAST:
            lengths = (float((packet.duration or 0) * packet.time_base) for packet in container.demux(streams))
            return any(total_s > LONGEST_S + LEAP_S for total_s in itertools.accumulate(lengths))
        limit_s = origin_s(container, streams) + LONGEST_S + LEAP_S
        container.seek(round(limit_s * av.time_base))
        packets = itertools.islice(container.demux(streams), _PACKETS_AFTER_SEEK)
        return any(packet.pts is not None and packet.pts * packet.time_base > limit_s for packet in packets)
    return False


def _refuse(url: str, flags: int, options: dict[str, str]) -> NoReturn:
    raise BadMediaError("It points at another file or address, and castlist follows no such links.")
