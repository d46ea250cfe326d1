import dataclasses
import io
import os
from pathlib import Path

import numpy as np
import pytest

from castlist import storage
from castlist.formats import entries
from castlist.formats.arrays import flatten, read_record
from castlist.models.errors import CastlistError
from castlist.models.settings import Analysis, ModelFile
from castlist.models.video import Video
from castlist.steps.measure import measure
from castlist.steps.work import Work
from support.jobs import entries as stamps
from support.media import CLIP

VOICE = ModelFile("voice_embedder", "voices", "here.onnx", "1" * 64)
FACE = ModelFile("face_embedder", "faces", "face.onnx", "3" * 64)


def key(sha256="a" * 64, **changes):
    return entries.entry_of("work", sha256, Analysis(**{"models": (VOICE, FACE)} | changes))


@pytest.mark.parametrize(
    ("change", "parts"),
    [
        ({"sha256": "b" * 64}, {"sound", "picture"}),
        ({"precision": "bf16"}, {"sound", "picture"}),
        ({"audio_track": 2}, {"sound", "picture"}),
        ({"faces": "paper"}, {"picture"}),
        ({"models": (VOICE, dataclasses.replace(FACE, sha256="2" * 64))}, {"picture"}),
        ({"voices": "paper"}, {"sound"}),
        ({"models": (dataclasses.replace(VOICE, sha256="2" * 64), FACE)}, {"sound"}),
        ({"excerpt_s": (0.0, 1.0)}, {"sound"}),
        ({"long_frames": True}, {"sound"}),
        ({"models": (dataclasses.replace(VOICE, uri="there.onnx"), FACE)}, set()),
    ],
)
def test_a_setting_changes_the_key_of_the_part_that_it_shapes(change, parts):
    assert {part for part, uri in vars(key(**change)).items() if uri != getattr(key(), part)} == parts


@pytest.mark.parametrize(("version", "part"), [("SOUND_VERSION", "sound"), ("PICTURE_VERSION", "picture")])
def test_a_part_that_is_measured_again_leaves_the_other_alone(tmp_path, monkeypatch, version, part):
    work, video = Work(Analysis("paper", "paper"), str(tmp_path)), Video("v", str(CLIP), "v", "v")
    first = work.analyse(video)
    before = stamps(tmp_path)
    monkeypatch.setattr(entries, version, 1000)
    second = work.analyse(video)
    assert second.decoded and second.outcome == first.outcome
    new = Path(getattr(second.entry, part))
    assert stamps(tmp_path) == before | {new: stamps(tmp_path)[new]}
    assert new not in before
    with np.load(new) as again, np.load(getattr(first.entry, part)) as together:
        np.testing.assert_equal(dict(again), dict(together))


def test_measurements_read_back(tmp_path):
    measured = measure(io.BytesIO(CLIP.read_bytes()), Analysis("paper", "paper"))
    entries.write_entry(entry := entries.entry_of(str(tmp_path), "a" * 64, Analysis()), measured)
    for uri, part in ((entry.sound, measured.sound), (entry.picture, measured.picture)):
        np.testing.assert_equal(flatten(read_record(uri, type(part))), flatten(part))
        assert entries.read_outcome(uri) == measured.outcome


def test_another_format_has_other_files(monkeypatch):
    ours = entries.entry_of("work", "a" * 64, Analysis())
    monkeypatch.setattr(entries, "FORMAT_VERSION", 99)
    theirs = entries.entry_of("work", "a" * 64, Analysis())
    assert len({ours.sound, ours.picture, theirs.sound, theirs.picture}) == 4


def test_a_pickle_in_an_entry_is_never_run(tmp_path):
    class Toucher:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    np.savez(uri := str(tmp_path / "entry.npz"), outcome=np.array(Toucher()))
    with pytest.raises(CastlistError, match=r"entry\.npz is damaged"):
        entries.read_outcome(uri)
    assert not (tmp_path / "ran").exists()


def test_a_checksum_is_recalled_only_for_a_file_that_is_unchanged(tmp_path):
    (path := tmp_path / "a.mp4").write_bytes(b"one")
    os.utime(path, (1, 1))
    entries.remember_sha256(str(tmp_path), [storage.info(str(path))], "a" * 64)
    assert entries.recall_sha256(str(tmp_path), [storage.info(str(path))]) == "a" * 64
    path.write_bytes(b"two")
    assert entries.recall_sha256(str(tmp_path), [storage.info(str(path))]) is None
