"""The flags of the jobs that train voice models."""

import argparse
from dataclasses import fields
from typing import TYPE_CHECKING

from castlist.pipelines.commands.shared import number

if TYPE_CHECKING:
    from castlist.models.learning import Learning


def add_voice_flags(parser: argparse.ArgumentParser) -> None:
    voices = parser.add_argument_group("voice models")
    voices.add_argument("--components", type=number(int, 1, 8192), metavar="N", help="of the UBM; default: 1024")
    voices.add_argument("--em-passes", type=number(int, 1, 100), metavar="N", help="default: 10")
    voices.add_argument(
        "--ubm-hours", type=number(float, 0.01, 200), metavar="H", help="most speech for the UBM; default: 5"
    )
    voices.add_argument("--relevance", type=number(float, 0.01), metavar="R", help="MAP's relevance factor; default: 8")


def learning(args: argparse.Namespace) -> "Learning":
    from castlist.models.learning import Learning

    return Learning(
        **{one.name: value for one in fields(Learning) if (value := getattr(args, one.name, None)) is not None}
    )
