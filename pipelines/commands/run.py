"""`castlist run`."""

import argparse

from castlist.pipelines.commands import shared


def add_arguments(parser: argparse.ArgumentParser) -> None:
    shared.add_example(parser, "castlist run videos --people people.csv --output out")
    shared.add_inputs(parser)
    parser.add_argument(
        "--people", required=True, metavar="FILE", help="one name a line, a CSV, or auto to propose the list"
    )
    shared.add_corrections(parser)
    shared.add_job_flags(parser)
    shared.add_theta_p(parser)
    voices = parser.add_argument_group("voice models")
    voices.add_argument("--components", type=shared.number(int, 1, 8192), metavar="N", help="of the UBM; default: 1024")
    voices.add_argument("--em-passes", type=shared.number(int, 1, 100), metavar="N", help="default: 10")
    voices.add_argument(
        "--ubm-hours", type=shared.number(float, 0.01, 200), metavar="H", help="most speech for the UBM; default: 5"
    )
    voices.add_argument(
        "--relevance", type=shared.number(float, 0.01), metavar="R", help="MAP's relevance factor; default: 16"
    )
    voices.add_argument(
        "--impostor-ratio", type=shared.number(float, 0.1), metavar="R", help="impostors a target; default: 10"
    )


def main(args: argparse.Namespace, beam_flags: list[str]) -> None:
    from dataclasses import fields

    from castlist.models.settings import Learning
    from castlist.pipelines.run import run
    from castlist.pipelines.terminal import watch

    chosen = {field.name: value for field in fields(Learning) if (value := getattr(args, field.name)) is not None}
    options = shared.job_options(args, beam_flags)
    watch(
        lambda: run(args.inputs, args.people, args.output, options, Learning(**chosen), args.corrections), args.output
    )
