"""Real footage as short clips and as long files, by folder and height."""

import itertools
import subprocess
from collections import defaultdict
from pathlib import Path

import av

SHORT_CLIPS = 12
LONG_S = 100
SMALL_HEIGHT = 360


def groups(folders: list[Path], scratch: Path) -> dict[str, list[Path]]:
    found = {}
    for folder in folders:
        by_height = defaultdict(list)
        for path in sorted(folder.glob("*.mp4")):
            by_height[_shape(path)[0]].append(path)
        for height, paths in sorted(by_height.items()):
            name = f"{folder.name}, {height}p"
            found[f"{name}, short"] = paths[-SHORT_CLIPS:]
            alike = [path for path in paths if _shape(path) == _shape(paths[0])]
            found[f"{name}, long"] = [_joined(alike, scratch / f"long-{len(found)}.mp4")]
        if large := [path for height, paths in sorted(by_height.items()) if height > SMALL_HEIGHT for path in paths]:
            found[f"{folder.name}, larger clips scaled to {SMALL_HEIGHT}p"] = [_scaled(path, scratch) for path in large]
    return found


def seconds(path: Path) -> float:
    with av.open(path) as container:
        return container.duration / av.time_base


def _shape(path: Path) -> tuple[int, ...]:
    """Files that agree in this can be joined without encoding them again."""
    with av.open(path) as container:
        picture, sound = container.streams.video[0].codec_context, container.streams.audio[0].codec_context
        return picture.height, picture.width, hash(picture.extradata), hash(sound.extradata)


def _joined(paths: list[Path], target: Path) -> Path:
    """The clips in order, and round again if they are too few."""
    listing, total_s = target.with_suffix(".txt"), 0.0
    with listing.open("w") as file:
        for path in itertools.cycle(paths):
            print(f"file '{path.resolve()}'", file=file)
            if (total_s := total_s + seconds(path)) >= LONG_S:
                break
    return ffmpeg("-f", "concat", "-safe", 0, "-i", listing, "-c", "copy", target=target)


def _scaled(path: Path, scratch: Path) -> Path:
    return ffmpeg("-i", path, "-vf", f"scale=-2:{SMALL_HEIGHT}", "-c:a", "copy", target=scratch / f"small-{path.name}")


def ffmpeg(*words: object, target: Path) -> Path:
    subprocess.run(["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, words), target], check=True)
    return target
