"""The `castlist` command."""

import argparse
import gc
import importlib
import io
import os
import signal
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import NoReturn

from castlist.models.errors import CastlistError
from castlist.pipelines.job.flags import Parser
from castlist.pipelines.job.quick_start import start_quickly
from castlist.results.printable import plain_line
from castlist.storage import BILLED

COMMANDS = {
    "run": "learn the listed people's faces and voices, and score them",
    "tag": "name faces and voices in new videos",
    "analyse": "find speakers and faces, with no names",
    "discover": "find the people who recur, with no list, for you to name",
    "query": "ask a question of the results",
    "report": "write report.html again",
    "export": "write the results in another format",
    "identify": "closed-set speaker identification, as in the second paper",
    "verify": "score a VoxCeleb or Kaldi trial list",
    "models": "list the neural models, and fetch them",
    "forget": "erase one person from the results",
    "clean": "delete the work files",
}
JOBS = {"run", "tag", "analyse", "discover", "identify", "verify"}  # these also take Beam's flags
GRACE_S = 20.0  # for an interrupted command to cancel a remote job; a second signal does not wait
_ENDING = threading.RLock()
EXAMPLE = """example:
  castlist run videos --people people.csv --output out
  castlist query out speaks "Ana Lind\""""


def main(argv: Sequence[str] | None = None) -> None:
    is_own_process = argv is None
    argv = sys.argv[1:] if argv is None else argv
    parser = Parser(
        prog="castlist",
        description="Find who is on screen and who is speaking across a video corpus.",
        epilog=EXAMPLE,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(
            name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.", allow_abbrev=False
        )
        if argv and argv[0] == name:
            module = importlib.import_module(f"castlist.cli.commands.{name}")
            module.add_arguments(command)
            command.add_argument(
                "--requester-pays",
                metavar="PROJECT",
                help="accept the charges of requester-pays buckets: the Google project to bill, or `aws`",
            )
    args, beam_flags = parser.parse_known_args(argv)
    if beam_flags and args.command not in {*JOBS, "export"}:  # clips are cut by a graph
        parser.error(f"unrecognized arguments: {' '.join(beam_flags)}")
    if args.requester_pays:
        os.environ[BILLED] = args.requester_pays
    if args.command in JOBS and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name that the locale lacks must not fail a finished job
    with _Interruptions():
        try:
            if args.command in JOBS and is_own_process:
                start_quickly(beam_flags, args.workers)
            elif args.command == "export" and args.format in module.CUT_BY_A_GRAPH and is_own_process:
                start_quickly(beam_flags, workers=1)  # it starts no decoder
            module.main(args, beam_flags)
            sys.stdout.flush()
            if is_own_process:
                gc.freeze()  # Python would search everything for garbage as it ends
        except BrokenPipeError:
            # Whoever closed the pipe has read enough, but a job's results are elsewhere and may be unfinished.
            os._exit(128 + signal.SIGPIPE if args.command in JOBS else 0)
        except (CastlistError, OSError) as error:
            if os.environ.get("CASTLIST_DEBUG"):
                raise
            _say(str(error) if isinstance(error, CastlistError) else _system_error(error))
            sys.exit(1)


class _Interruptions:
    """A signal or a dead worker ends the process, even where a library swallows the exception or waits for ever."""

    def __enter__(self) -> None:
        self.number = 0
        self._earlier = {number: signal.signal(number, self._raise) for number in (signal.SIGINT, signal.SIGTERM)}
        self._earlier_hook, threading.excepthook = threading.excepthook, self._thread_died

    def __exit__(self, *_: object) -> None:
        if self.number:
            self._stop()
        threading.excepthook = self._earlier_hook
        for number, handler in self._earlier.items():
            signal.signal(number, handler)

    def _raise(self, number: int, _: object) -> None:
        if self.number:
            self._stop()
        self.number = number
        threading.Timer(GRACE_S, self._stop).start()
        raise KeyboardInterrupt

    def _stop(self) -> NoReturn:
        _end_all("Stopped.", 128 + self.number)

    def _thread_died(self, thread: threading.ExceptHookArgs) -> None:
        """Under --direct_running_mode=multi_processing, this is Beam's only sign that it has lost a worker."""
        if "Worker subprocess exited" not in str(thread.exc_value):
            self._earlier_hook(thread)
        elif not self.number:
            _end_all("One of Beam's worker processes died.", 1)


def _end_all(cause: str, status: int) -> NoReturn:
    _ENDING.acquire()  # never released: one thread ends the process, and any other waits here
    try:
        import psutil

        for process in psutil.Process().children(recursive=True):  # Beam leaves its worker processes behind
            with suppress(psutil.Error):
                process.kill()
        _say(f"{cause} Run the same command again to go on from here.")
    finally:
        os._exit(status)


def _system_error(error: OSError) -> str:
    cause = str(error.strerror or error).partition(" [while running")[0]
    return f"{f'{error.filename}: ' if error.filename else ''}{cause}. Mend that, and run the same command again."


def _say(message: str) -> None:
    print("castlist:", "\n".join(map(plain_line, message.split("\n"))), file=sys.stderr, flush=True)
