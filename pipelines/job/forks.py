"""Calling a function in a copy of this process.

Only the calling thread lives on in a copy, so a lock that another thread held at that moment is never released there.
No program can rule that out for all its libraries. So a copy is never relied on: its work is done here if it is stuck.
"""

import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from logging.handlers import QueueHandler
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import NoReturn

import psutil

CAN_FORK = sys.platform == "linux"  # macOS's own libraries may crash in a fork, and Windows has none
STUCK_S = 30.0  # a copy is stuck once it has been idle for this long
IDLE_SHARE = 0.002  # of a core. Even in a stuck copy, a library's thread may wake now and then
_ENDING_SIGNALS = {signal.SIGINT, signal.SIGTERM}


@contextmanager
def forked[Result](work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Starts `work`, and gives a function that waits for its result. It must be safe to repeat.

    If the copy cannot be made, fails or is stuck, that function does the work itself, and raises any error as usual.
    """
    ours, theirs = Pipe()
    with theirs:
        copy = _start(work, ours, theirs)

    def result() -> Result:
        if copy and _has_answered(copy, ours):
            try:
                value, records = ours.recv()
            except EOFError, OSError:
                pass
            else:
                for record in records:
                    logging.getLogger(record.name).handle(record)
                return value
        _kill(copy)
        logging.getLogger("castlist").info("A copy of the process failed. Its work is being done again.")
        return work()

    try:
        yield result
    finally:
        ours.close()
        _kill(copy)
        if copy:  # freeing its memory takes as long as making it did, and another core can do that
            threading.Thread(target=copy.wait).start()


def _start(work: Callable[[], object], ours: Connection, theirs: Connection) -> psutil.Process | None:
    """Signals wait meanwhile, since the parent's handlers would run the parent's clean-up in the copy."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, _ENDING_SIGNALS)
    try:
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):  # about the other threads
            if not (process_id := os.fork()):
                ours.close()
                _serve(work, theirs)
        return psutil.Process(process_id)
    except OSError, psutil.NoSuchProcess:  # the system has no room for another process, or it has ended already
        return None
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _has_answered(copy: psutil.Process, connection: Connection) -> bool:
    """Waits for as long as the copy keeps working."""
    spent_s = _processor_s(copy)
    while not connection.poll(STUCK_S):
        earlier_s, spent_s = spent_s, _processor_s(copy)
        if spent_s - earlier_s <= IDLE_SHARE * STUCK_S:
            return False
    return True


def _processor_s(copy: psutil.Process) -> float:
    with suppress(psutil.NoSuchProcess):
        times = copy.cpu_times()
        return times.user + times.system
    return 0.0


def _kill(copy: psutil.Process | None) -> None:
    if copy:
        with suppress(psutil.NoSuchProcess):
            copy.kill()


def _serve(work: Callable[[], object], parent: Connection) -> NoReturn:
    """It never returns, since the callers' clean-up belongs to the parent."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, _ENDING_SIGNALS)
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
        records: SimpleQueue[logging.LogRecord] = SimpleQueue()
        log = logging.getLogger("castlist")
        log.handlers, log.propagate = [QueueHandler(records)], False
        value = work()
        parent.send((value, [records.get() for _ in range(records.qsize())]))
    finally:
        os._exit(0)


def _end_with(parent: Connection) -> None:
    """The parent sends nothing, so there is something to read only once it has gone."""
    parent.poll(None)
    os._exit(0)
