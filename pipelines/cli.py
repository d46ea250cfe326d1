"""The `castlist` command."""

import argparse
import importlib
import os
import signal
import sys
from collections.abc import Sequence
from typing import NoReturn

from castlist.models.errors import CastlistError

COMMANDS = {
    "run": "learn the listed people's faces and voices, and score them",
    "tag": "name faces and voices in new videos",
    "analyse": "find speakers and faces, with no names",
    "query": "ask a question of the results",
    "report": "write report.html again",
    "export": "write the results in another format",
    "identify": "closed-set speaker identification, as in the second paper",
    "verify": "score a VoxCeleb or Kaldi trial list",
    "models": "list the neural models, and fetch them",
    "forget": "erase one person from the results",
    "clean": "delete the work files",
}
JOBS = {"run", "tag", "analyse", "identify", "verify"}  # these also take Beam's flags
EXAMPLE = """example:
  castlist run videos --people people.csv --output out
  castlist query out speaks "Ana Lind\""""


def main(argv: Sequence[str] | None = None) -> None:
    argv = sys.argv[1:] if argv is None else argv
    parser = argparse.ArgumentParser(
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
            module = importlib.import_module(f"castlist.pipelines.commands.{name}")
            module.add_arguments(command)
    args, beam_flags = parser.parse_known_args(argv)
    if beam_flags and args.command not in JOBS:
        parser.error(f"unrecognized arguments: {' '.join(beam_flags)}")
    signal.signal(signal.SIGTERM, _interrupt)
    try:
        module.main(args, beam_flags)
        sys.stdout.flush()
    except KeyboardInterrupt as interrupt:
        _end("Stopped. Run the same command again to go on from here.", 128 + (interrupt.args or [signal.SIGINT])[0])
    except BrokenPipeError:
        os._exit(0)
    except (CastlistError, OSError) as error:
        if os.environ.get("CASTLIST_DEBUG"):
            raise
        _end(str(error) if isinstance(error, CastlistError) else _system_error(error), 1)


def _system_error(error: OSError) -> str:
    cause = str(error.strerror or error).partition(" [while running")[0]
    return f"{f'{error.filename}: ' if error.filename else ''}{cause}. Mend that, and run the same command again."


def _interrupt(number: int, _: object) -> NoReturn:
    raise KeyboardInterrupt(number)


def _end(message: str, status: int) -> NoReturn:
    print(f"castlist: {message}", file=sys.stderr)
    sys.exit(status)
