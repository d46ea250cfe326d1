"""What a media file's headers say, with nothing decoded."""

from dataclasses import dataclass
from typing import IO

import av

from castlist.formats.media.container import USUAL_RATE, MediaFile, opened, picture_stream, sound_stream


@dataclass(frozen=True)
class Headers:
    duration_s: float | None
    has_sound: bool
    pixels_a_second: float  # 0 where there is no picture


def read_headers(file: IO[bytes]) -> Headers:
    with opened(MediaFile(file)) as container:
        picture, pixels_a_second = picture_stream(container), 0.0
        if picture is not None and (codec := picture.codec_context) is not None:
            pixels_a_second = codec.width * codec.height * float(picture.average_rate or USUAL_RATE)
        duration_s = container.duration / av.time_base if container.duration else None
        return Headers(duration_s, sound_stream(container, None) is not None, pixels_a_second)
