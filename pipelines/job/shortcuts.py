"""Beam repeats some costly inspections hundreds of times in a job. Here each is done once, or not at all.

Together they are half of a small job's time. They reach into Beam, which is why pyproject.toml caps its version.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FunctionType, MethodType
from typing import Any

import objsize
from apache_beam.options.pipeline_options import PipelineOptions
from apache_beam.runners.worker import statesampler
from apache_beam.transforms import core, userstate
from apache_beam.typehints import decorators


@contextmanager
def beam_shortcuts() -> Iterator[None]:
    with (
        replaced(userstate, "get_dofn_specs", _once_a_class(userstate.get_dofn_specs)),
        replaced(core, "get_signature", _once_a_function(core.get_signature)),
        replaced(PipelineOptions, "view_as", _once_a_view(PipelineOptions.view_as)),
        # These two read source files at every step, and only to word warnings for a graph's author.
        replaced(core, "_check_fn_use_yield_and_return", lambda process: False),
        replaced(decorators, "TRACEBACK_LIMIT", 0),
        # To weigh a side input for its cache, Beam would first list the globals of every module that is loaded.
        replaced(objsize.default_settings, "exclude_modules_globals", False),
        replaced(statesampler, "StateSampler", _UntimedSampler),
    ):
        yield


class _UntimedSampler(statesampler.StateSampler):
    """Beam's own times a bundle's steps in a thread, which it then waits for. No local job reports those times."""

    def start(self) -> None:
        statesampler.set_current_tracker(self)  # by which a metric finds its step
        self.tracked_thread, self.started = threading.current_thread(), True

    def stop(self) -> None:
        statesampler.set_current_tracker(None)
        self.finished = True


def _once_a_class(find_state_and_timers: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Beam reads the signatures of all of a DoFn's thirty methods, eight times for each step of the graph."""
    found: dict[tuple[Any, ...], Any] = {}

    def remembered(fn: Any) -> Any:
        borrowed = (value.__func__ for value in vars(fn).values() if isinstance(value, MethodType))
        if (key := (type(fn), *borrowed)) not in found:
            found[key] = find_state_and_timers(fn)
        return found[key]

    return remembered


def _once_a_function(get_signature: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Beam reads the signatures of a DoFn's main methods again whenever it builds or sets up a step."""
    found: dict[tuple[FunctionType, bool], Any] = {}

    def remembered(function: Any) -> Any:
        is_bound = isinstance(function, MethodType)
        if not isinstance(plain := function.__func__ if is_bound else function, FunctionType):
            return get_signature(function)
        if (plain, is_bound) not in found:
            found[plain, is_bound] = get_signature(function)
        return found[plain, is_bound]

    return remembered


def _once_a_view(view_as: Callable[[Any, type], Any]) -> Callable[[Any, type], Any]:
    """Beam builds a parser and reads the flags again whenever it looks up an option. Views share their values."""
    views: dict[tuple[int, type], Any] = {}

    def remembered(options: Any, group: type) -> Any:
        if (key := (id(options._all_options), group)) not in views:  # the view keeps that id from being used again
            views[key] = view_as(options, group)
        return views[key]

    return remembered


@contextmanager
def replaced(owner: object, name: str, value: object) -> Iterator[None]:
    original = getattr(owner, name)
    setattr(owner, name, value)
    try:
        yield
    finally:
        setattr(owner, name, original)
