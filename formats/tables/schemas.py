"""The columns of the result tables."""

import pyarrow as pa

from castlist.formats.tables.error_rates import EVALUATION
from castlist.formats.tables.lines import LINES
from castlist.formats.tables.people import PEOPLE
from castlist.formats.tables.review import ANSWERS, PICTURE_TABLES
from castlist.formats.tables.types import REAL, TEXT
from castlist.formats.tables.videos import VIDEOS

_SPAN = {"start_s": REAL, "end_s": REAL}
_PLACE = {"x": REAL, "y": REAL}
SCENE_TABLES = ("videos", "speaker_turns", "face_tracks", "associations", "lines", *PICTURE_TABLES)  # need no names
NAMED_TABLES = (*SCENE_TABLES, "people", "appearances", "key_faces", "answers")  # of `tag` and `discover`
SCHEMAS = {
    name: pa.schema(columns)
    for name, columns in {
        "videos": VIDEOS,
        "speaker_turns": {"video_id": TEXT, "speaker": TEXT, **_SPAN},
        "face_tracks": {"video_id": TEXT, "face": TEXT, **_SPAN, **_PLACE},
        "associations": {
            "video_id": TEXT,
            "mapping": TEXT,
            "speaker": TEXT,
            "face": TEXT,
            "probability": REAL,
            "lip_sync": REAL,
        },
        "people": PEOPLE,
        "lines": LINES,
        "appearances": {
            "video_id": TEXT,
            "person": TEXT,
            "kind": TEXT,
            **_SPAN,
            "score": REAL,
            "label": TEXT,
            **_PLACE,
            "lip_sync": REAL,
            "sound_delay_s": REAL,
        },
        "key_faces": {
            "person": TEXT,
            "video_id": TEXT,
            "time_s": REAL,
            **_PLACE,
            "score": REAL,
            "jpeg": pa.binary(),
        },
        **PICTURE_TABLES,
        "answers": ANSWERS,
        **EVALUATION,
    }.items()
}
