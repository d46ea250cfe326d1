"""Starting a local job quickly, in a process that belongs to the `castlist` command."""

import gc
import importlib
import os
import sys
from collections.abc import Sequence
from types import ModuleType

# Beam imports these if they are installed, and does without them otherwise. They take half of its import time.
_CLOUDS = ("apache_beam.io.gcp", "apache_beam.io.aws", "apache_beam.io.azure", "google.cloud.dataflow", "apitools")
_OPTIONAL = ("pandas", *_CLOUDS)
_UNUSED = ("apache_beam.io.mongodbio", "httplib2")  # it always imports these, and a local job never calls them
# Building a graph makes millions of objects that all stay in use, so searching them for garbage is wasted time.
_ALLOCATIONS_A_COLLECTION = 100_000


def start_quickly(beam_flags: Sequence[str], workers: int | None) -> None:
    """A job with a --runner starts the ordinary way, with all of Beam."""
    if "apache_beam" in sys.modules or any(flag.startswith("--runner") for flag in beam_flags):
        return
    gc.set_threshold(_ALLOCATIONS_A_COLLECTION)
    if (workers or os.process_cpu_count() or 1) > 1:
        importlib.import_module("castlist.steps.analyser").POOL.start_one()
    _import_beam()


def _import_beam() -> None:
    """Leaves out Beam's connectors, which castlist never uses."""
    stand_ins = {name: ModuleType(name) for name in _UNUSED if name not in sys.modules}
    sys.modules.update(stand_ins)
    sys.meta_path.insert(0, hider := _Hider())
    try:
        importlib.import_module("apache_beam")
        importlib.import_module("pyarrow").array([])  # Arrow looks for pandas once, when it makes its first array
    finally:
        sys.meta_path.remove(hider)
        for name in stand_ins:
            del sys.modules[name]
    gc.freeze()


class _Hider:
    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name in _OPTIONAL:
            raise ModuleNotFoundError(name=name)
