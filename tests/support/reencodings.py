"""One clip, saved in each of the ways that cameras, editors and broadcasters save it."""

import struct
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from support.media import ffmpeg

H264 = "-c:v libx264 -preset veryfast -crf 16"
FLAC = "-c:a flac -strict experimental"  # older ffmpeg copies AAC into Matroska a frame late
TOLERANCE_S = 0.1


@dataclass(frozen=True)
class Reencoding:
    name: str  # of the file
    make: Callable[[Path, Path], object]
    has_sound: bool = True
    has_picture: bool = True
    audio_track: int | None = None


def flags(text):
    return lambda clip, path: ffmpeg("-i", clip, text, path)


def picture(text):
    return flags(f"{H264} {text} {FLAC}")


def sound(text):
    return flags(f"-c:v copy {text}")


def rotated(transform, degrees):
    def make(clip, path):
        turned = flags(f"{H264} -vf {transform} -c:a copy")(clip, path.with_name(f".turned-{path.name}"))
        with av.open(turned) as source, av.open(path, "w") as target:
            streams = [target.add_stream_from_template(stream) for stream in source.streams]
            streams[0].set_display_rotation(degrees, hflip=not degrees)
            for packet in source.demux():
                if packet.size:
                    packet.stream = streams[packet.stream_index]
                    target.mux(packet)

    return make


def joined(first, second, restarts=False):
    """Two transport streams, end to end. The cut is at 4.8 s, where frames of sound and picture both end."""

    def make(clip, path):
        common = f"{H264} -bf 0 -c:a mp2 -b:a 128k -avoid_negative_ts disabled"
        one = ffmpeg("-i", clip, f"-t 4.8 {common} -ar 48000 {first}", path.with_name(f".1{path.name}"))
        later = "" if restarts else "-output_ts_offset 4.8"
        two = ffmpeg("-ss 4.8 -i", clip, f"{common} -ar 48000 {second} {later}", path.with_name(f".2{path.name}"))
        path.write_bytes(one.read_bytes() + two.read_bytes())

    return make


def wrong_duration(factor):
    def make(clip, path):
        data = bytearray(sound(FLAC)(clip, path).read_bytes())
        at = data.index(b"\x44\x89\x88") + 3  # Matroska's Duration, an 8-byte float
        struct.pack_into(">d", data, at, factor * struct.unpack_from(">d", data, at)[0])
        path.write_bytes(data)

    return make


def with_cover(clip, path):
    cover = ffmpeg("-i", clip, "-frames:v 1", path.with_name(".cover.jpg"))
    ffmpeg("-i", clip, "-i", cover, "-map 0:a -map 1 -c:v copy -b:a 96k -disposition:v attached_pic", path)


def second_track(clip, path):
    ffmpeg("-i", clip, "-f lavfi -i sine=d=5 -map 0:v -map 1 -map 0:a -c copy -c:a:0 aac", path)


def late(stream):
    """One stream starts late: its first moments are missing, and the rest keep their times."""
    return picture("-vf select=gte(t\\,0.08) -vsync vfr") if stream == "v" else sound("-af atrim=0.16 -c:a flac")


def pauses_dropped(clip, path):
    """The quietest 0.3 s has no packets at all."""
    with av.open(clip) as source:
        frames = [(frame.time, float(np.square(frame.to_ndarray()).mean())) for frame in source.decode(audio=0)]
    times, energies = np.array(frames).T
    count = round(0.3 / np.diff(times).mean())
    start = times[2 * count + np.convolve(energies, np.ones(count), "valid")[2 * count : -4 * count].argmin()]
    sound(f"-af aselect=not(between(t\\,{start - 0.001}\\,{start + 0.3})) -c:a pcm_s16le")(clip, path)


REENCODINGS = [
    Reencoding("rotated-90.mp4", rotated("transpose=clock", 90)),
    Reencoding("rotated-180.mp4", rotated("hflip,vflip", 180)),
    Reencoding("rotated-270.mp4", rotated("transpose=cclock", -90)),
    Reencoding("mirrored.mp4", rotated("hflip", 0)),
    Reencoding("wide-pixels.mp4", picture("-vf setsar=1,scale=iw*3/4:ih")),
    Reencoding("narrow-pixels.mkv", picture("-vf setsar=1,scale=iw*3/2:ih")),
    Reencoding("interlaced.mp4", picture("-vf scale=iw*2:ih*2,fps=50,interlace -flags +ildct+ilme")),
    Reencoding("variable-rate.mp4", picture("-vf select=lt(mod(t\\,2)\\,1)+not(mod(n\\,2)) -vsync vfr")),
    Reencoding("60-fps.mp4", picture("-vf fps=60")),
    Reencoding("late-start.mkv", sound(f"{FLAC} -output_ts_offset 10")),
    Reencoding("late-start-clock.ts", flags(f"{H264} -c:a mp2 -ar 48000 -output_ts_offset 50000")),
    Reencoding("late-picture.mkv", late("v")),
    Reencoding("late-sound.mkv", late("a")),
    Reencoding("gaps-in-sound.mkv", pauses_dropped),
    Reencoding("size-changes.ts", joined("", "-vf setsar=1,scale=iw*3/2:ih*2")),
    Reencoding(
        "sample-rate-changes.ts", joined("", "-ar 32000 -af aformat=channel_layouts=mono,pan=stereo|c0=c0|c1=c0")
    ),
    Reencoding("clock-restarts.ts", joined("", "", restarts=True)),
    Reencoding("10-bit.mp4", picture("-pix_fmt yuv420p10le")),
    Reencoding("av1.mkv", flags("-c:v libaom-av1 -usage realtime -cpu-used 8 -crf 20 -c:a flac")),
    Reencoding("b-frames.avi", flags("-c:v mpeg4 -bf 2 -q:v 2 -c:a pcm_s16le")),
    Reencoding("cover-art.mp3", with_cover, has_picture=False),
    Reencoding("8-khz.mkv", sound("-ar 8000 -c:a pcm_s16le")),
    Reencoding("5.1.mp4", sound("-af aformat=channel_layouts=mono,pan=5.1|FC=c0 -ar 48000 -c:a ac3")),
    Reencoding("silent-channel.mkv", sound("-af aformat=channel_layouts=mono,pan=stereo|c1=c0 -c:a flac")),
    Reencoding("inverted-channel.mkv", sound("-af aformat=channel_layouts=mono,pan=stereo|c0=c0|c1=-1*c0 -c:a flac")),
    Reencoding("no-sound.mp4", flags("-an -c copy"), has_sound=False),
    Reencoding("no-picture.m4a", flags("-vn -c copy"), has_picture=False),
    Reencoding("stated-too-long.mkv", wrong_duration(3)),
    Reencoding("stated-too-short.mkv", wrong_duration(0.1)),
    Reencoding("stated-as-days.mkv", wrong_duration(100_000)),
    Reencoding("broadcast.mxf", flags("-r 25 -c:v mpeg2video -q:v 2 -c:a pcm_s16le -ar 48000")),
    Reencoding("second-track.mp4", second_track, audio_track=2),
]


def edges_kept(original, other):
    """How many edges of each set of spans have one of the same kind nearby in the other, and how many there are."""
    original, other = (np.reshape(spans, (-1, 2)) for spans in (original, other))
    near = np.abs(original[:, None] - other[None]) <= TOLERANCE_S + 1e-6
    return int(near.any(1).sum() + near.any(0).sum()), original.size + other.size
