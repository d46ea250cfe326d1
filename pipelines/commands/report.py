"""`castlist report`."""

import argparse

EXAMPLE = "example:\n  castlist report out"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog, parser.formatter_class = EXAMPLE, argparse.RawDescriptionHelpFormatter
    parser.add_argument("folder", metavar="DIR", help="a job's output, local or gs://")


def main(args: argparse.Namespace, beam_flags: list[str]) -> None:
    from castlist.formats import storage
    from castlist.formats.output import finished_run
    from castlist.pipelines.report import FILE_NAME, write_report

    write_report(args.folder, finished_run(args.folder))
    print(storage.join(storage.absolute(args.folder), FILE_NAME))
