"""What `diff` and `blame` take over from `check`."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from memlint.cli.options import add_settings_arguments
from memlint.cli.output import add_report_arguments, report_outcome
from memlint.findings import Outcome
from memlint.run.session import Session


def add_shared_arguments(parser: ArgumentParser) -> None:
    add_report_arguments(parser)
    add_settings_arguments(parser)
    parser.add_argument("--baseline", metavar="FILE", type=Path, help="hide the findings recorded in FILE")
    parser.add_argument("--no-cache", action="store_true", help="as for check; this command never caches")


def conclude(outcome: Outcome, session: Session, arguments: Namespace) -> int:
    if arguments.baseline:
        from memlint.config.baseline import read_baseline

        read_baseline(arguments.baseline).hide(outcome)
    return report_outcome(outcome, session, arguments)
