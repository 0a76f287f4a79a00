"""Reports an outcome as the user asked, and gives the exit status, for every command that has findings."""

import os
import shutil
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memlint.cli.files import check_outputs, left_alone, write_file
from memlint.errors import MemlintError
from memlint.findings import Level, Outcome
from memlint.report import FORMATS, Report, render
from memlint.report.summary import summary
from memlint.report.wording import inert
from memlint.run.session import Session

FOR_PEOPLE = ("full", "concise", "statistics")


def add_report_arguments(parser: ArgumentParser) -> None:
    parser.epilog = "Exit status: 0 without errors, 1 with errors, 2 if memlint could not do its job."
    group = parser.add_argument_group("report")
    kind = group.add_mutually_exclusive_group()
    kind.add_argument(
        "--format", choices=FORMATS, metavar="FORMAT", help=f"one of {', '.join(FORMATS)} (default: full)"
    )
    kind.add_argument(
        "--statistics",
        dest="format",
        action="store_const",
        const="statistics",
        help="show only how many findings each rule has",
    )
    group.add_argument(
        "-o",
        "--output",
        metavar="FILE",
        type=Path,
        help="write the report to FILE; if it is for machines, the full report is still shown",
    )
    group.add_argument(
        "--show-unfollowed",
        action="store_true",
        help="list the buffers that were not followed and the accesses that were not decided",
    )
    group.add_argument("-q", "--quiet", action="store_true", help="print only the report, and failures")
    group.add_argument(
        "--color", choices=("auto", "always", "never"), default="auto", help="auto means on a terminal"
    )
    group.add_argument(
        "--fail-on",
        choices=[level.value for level in Level],
        default=Level.ERROR,
        help="the lowest level that makes the exit status 1 (default: error)",
    )
    group.add_argument("--exit-zero", action="store_true", help="exit with 0 whatever is found")


def report_outcome(outcome: Outcome, session: Session, arguments: Namespace) -> int:
    """Writes the report, the failures and the summary, and gives the exit status."""
    shown: str | None = arguments.format or "full"
    report = Report(
        outcome, session.rules(), arguments.color == "always", lists_gaps=arguments.show_unfollowed
    )
    if shown and (path := arguments.output):
        check_outputs(arguments, session)
        is_written = write_file(path, render(shown, report), outcome.failures)
        if not is_written:
            complain("error", left_alone(path))
        shown = None if is_written and (shown in FOR_PEOPLE or arguments.quiet) else "full"
    if shown:
        width = shutil.get_terminal_size((report.width, 0)).columns
        show(render(shown, report._replace(color=_wants_color(arguments.color), width=width)))
    _complain_about(outcome, arguments)
    if report.lists_gaps or outcome.unproved or not arguments.quiet:
        # Other formats are parsed, so they have standard output to themselves.
        (show if shown == "full" else sys.stderr.write)(summary(outcome, lists_gaps=report.lists_gaps))
    return exit_status(outcome, arguments)


def report_patch(outcome: Outcome, arguments: Namespace) -> int:
    """Says what the printed patch would leave. That there is one counts as a finding."""
    _complain_about(outcome, arguments)
    if not arguments.quiet:
        sys.stderr.write(summary(outcome, is_preview=True, lists_gaps=arguments.show_unfollowed))
    return exit_status(outcome, arguments) or int(bool(outcome.printed) and not arguments.exit_zero)


def _complain_about(outcome: Outcome, arguments: Namespace) -> None:
    for notice in () if arguments.quiet else outcome.notices:
        complain("warning", notice)
    for failure in outcome.failures:
        complain("error", failure)


def exit_status(outcome: Outcome, arguments: Namespace) -> int:
    if outcome.failures:
        return 2
    return int(not arguments.exit_zero and outcome.fails(Level(arguments.fail_on)))


def show(content: str | bytes) -> None:
    try:
        if isinstance(content, str):
            sys.stdout.write(content)
        else:
            sys.stdout.buffer.write(content)
        sys.stdout.flush()
    except OSError as error:
        # Python flushes standard output once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        if isinstance(error, BrokenPipeError):
            raise
        raise MemlintError(f"standard output: cannot write: {error.strerror}") from error


def complain(level: str, message: str) -> None:
    print(inert(f"memlint: {level}: {message}"), file=sys.stderr)


def _wants_color(choice: str) -> bool:
    if choice != "auto":
        return choice == "always"
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"
