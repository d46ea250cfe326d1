"""`castlist report`."""

import argparse

from castlist.cli.commands.shared import add_example


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_example(parser, "castlist report out")
    parser.add_argument("folder", metavar="DIR", help="a job's output, local or in a bucket")


def main(args: argparse.Namespace, beam_flags: list[str]) -> None:
    from castlist import storage
    from castlist.results.report import write_report
    from castlist.storage.output import finished_run
    from castlist.storage.published import REPORT_FILE

    write_report(args.folder, finished_run(args.folder))
    print(storage.join(storage.absolute(args.folder), REPORT_FILE))
