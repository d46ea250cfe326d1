"""Files by path or URI. Remote ones go through Beam's FileSystems, which local ones never pay to import."""

import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

_SCHEME = re.compile(r"[a-z][a-z0-9+.-]+://")


@dataclass(frozen=True)
class FileInfo:
    uri: str
    size_bytes: int
    version: str  # changes whenever the file does


def is_remote(uri: str) -> bool:
    return _SCHEME.match(uri) is not None


def absolute(uri: str) -> str:
    return uri.rstrip("/") if is_remote(uri) else os.path.normpath(Path(uri).expanduser().absolute())


def join(folder: str, *names: str) -> str:
    return "/".join([folder.rstrip("/"), *names])


def parent(uri: str) -> str:
    return uri.rpartition("/")[0]


def name(uri: str) -> str:
    return uri.rpartition("/")[2]


def resolve(written: str, beside: str) -> str:
    """A path as someone wrote it in the file `beside`: relative to that file's folder, perhaps with backslashes."""
    written = written.replace("\\", "/")
    if is_remote(written) or written.startswith(("/", "~/")):
        return absolute(written)
    return absolute(join(parent(absolute(beside)), written.removeprefix("./")))


def exists(uri: str) -> bool:
    """Whether this is a file. A folder is not."""
    return bool(_remote().exists(uri)) if is_remote(uri) else Path(uri).is_file()


def info(uri: str) -> FileInfo:
    if is_remote(uri):
        return _remote_info(_remote().get_filesystem(uri).metadata(uri))
    stat = Path(uri).stat()
    return FileInfo(uri, stat.st_size, f"{stat.st_mtime_ns}.{stat.st_ctime_ns}")


def walk(folder: str) -> Iterator[str]:
    """Every file at any depth below a folder, which need not exist."""
    if is_remote(folder):
        yield from (found.path for found in _remote().get_filesystem(folder)._list(join(folder, "")))
    else:
        for place, _, names in os.walk(folder):
            yield from (join(place, found) for found in sorted(names))


def open_read(uri: str) -> IO[bytes]:
    """Seekable."""
    file: IO[bytes] = _remote().open(uri, compression_type="uncompressed") if is_remote(uri) else Path(uri).open("rb")  # noqa: SIM115
    return file


def read_bytes(uri: str) -> bytes:
    with open_read(uri) as file:
        return file.read()


@contextmanager
def local_copy(uri: str) -> Iterator[str]:
    """The path of a local file with these bytes, for as long as the block lasts."""
    if not is_remote(uri):
        yield uri
        return
    with tempfile.NamedTemporaryFile(prefix="castlist-") as copy:
        with open_read(uri) as source:
            shutil.copyfileobj(source, copy, 1 << 22)
        copy.flush()
        yield copy.name


@contextmanager
def create(uri: str) -> Iterator[IO[bytes]]:
    """Readers see the whole file or none of it."""
    if is_remote(uri):
        with _remote().create(uri, compression_type="uncompressed") as upload:
            yield upload
        return
    path = Path(uri)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.draft")
    try:
        with draft.open("wb") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_bytes(uri: str, data: bytes) -> None:
    with create(uri) as file:
        file.write(data)


def move(source: str, target: str) -> None:
    if is_remote(source):
        _remote().rename([source], [target])
    else:
        Path(target).parent.mkdir(parents=True, exist_ok=True)
        Path(source).replace(target)


def delete(uris: list[str]) -> None:
    """Files that are already gone are no error."""
    if uris and is_remote(uris[0]):
        _remote().delete(uris)
    else:
        for uri in uris:
            Path(uri).unlink(missing_ok=True)


def delete_tree(folder: str) -> None:
    if is_remote(folder):
        delete(list(walk(folder)))
    elif Path(folder).exists():
        shutil.rmtree(folder)


def _remote() -> Any:
    from apache_beam.io.filesystems import FileSystems

    return FileSystems


def _remote_info(found: Any) -> FileInfo:
    return FileInfo(found.path, found.size_in_bytes, str(found.last_updated_in_seconds))
