"""Tar shards, from names and bytes."""

import io
import json
import tarfile


def write_shard(path, members, tar_format=tarfile.PAX_FORMAT):
    """A member that is a dict is written as JSON."""
    with tarfile.open(path, "w", format=tar_format) as archive:
        for name, content in members.items():
            data = json.dumps(content).encode() if isinstance(content, dict) else content
            header = tarfile.TarInfo(name)
            header.size = len(data)
            archive.addfile(header, io.BytesIO(data))
    return str(path)
