"""`memlint check`."""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path

from memlint.cli.files import check_outputs, write_file
from memlint.cli.options import add_settings_arguments, project_of
from memlint.cli.output import add_report_arguments, report_outcome, report_patch, show
from memlint.cli.progress import with_progress
from memlint.errors import MemlintError
from memlint.run.garbage import collect_seldom
from memlint.run.reading import STDIN, STDIN_NAME, read_bytes
from memlint.run.session import Session
from memlint.run.tasks import Job, Request
from memlint.run.writing import has_content

_SHOWING_FIXES = (None, "full", "sarif", "json")


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] [PATH ...]"
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="files, folders to search, or - for standard input (default: .)",
    )
    add_report_arguments(parser)
    add_settings_arguments(parser)

    group = parser.add_argument_group("fixes")
    group.add_argument("--fix", action="store_true", help="fix what can be; for -, print the fixed text")
    group.add_argument("--diff", action="store_true", help="print the fixes as a patch, and change no file")
    group.add_argument(
        "--unsafe-fixes",
        action="store_true",
        help="also fix what rests on an assumption, and move wrong frees",
    )

    group = parser.add_argument_group("files")
    group.add_argument("--force-exclude", action="store_true", help="apply `exclude` to named files too")
    group.add_argument("--stdin-filename", metavar="PATH", help="treat standard input as this file")
    baseline = group.add_mutually_exclusive_group()
    baseline.add_argument("--baseline", metavar="FILE", type=Path, help="hide the findings recorded in FILE")
    baseline.add_argument("--write-baseline", metavar="FILE", type=Path, help="record all findings in FILE")

    group = parser.add_argument_group("speed")
    group.add_argument(
        "-j", "--jobs", metavar="N", type=_positive, help="use N processes (default: all cores, if that pays)"
    )
    group.add_argument("--no-cache", action="store_true", help="neither read nor write cached results")
    group.add_argument(
        "--cache-dir",
        metavar="FOLDER",
        type=Path,
        default=os.environ.get("MEMLINT_CACHE_DIR") or ".memlint_cache",
        help="where results are cached (default: $MEMLINT_CACHE_DIR or .memlint_cache)",
    )


def run(arguments: Namespace) -> int:
    collect_seldom()
    arguments.paths = arguments.paths or [STDIN if arguments.stdin_filename else "."]
    session = Session(
        project_of(arguments),
        jobs=arguments.jobs,
        cache=None if arguments.no_cache else arguments.cache_dir,
        force_exclude=arguments.force_exclude,
        stdin_name=arguments.stdin_filename or STDIN_NAME,
        progress=None if arguments.quiet else partial(with_progress, description="Checking"),
    )
    if arguments.diff and (arguments.format or arguments.output):
        raise MemlintError("--diff prints a patch in place of a report, so it takes no --format and no -o")
    check_outputs(arguments, session)
    if arguments.write_baseline:
        return _write_baseline(arguments, session)
    baseline = None
    if arguments.baseline:
        from memlint.config.baseline import read_baseline

        baseline = read_baseline(arguments.baseline)
    job = Job.DIFF if arguments.diff else Job.WRITE if arguments.fix else Job.SUGGEST
    wants_fixes = job is not Job.SUGGEST or arguments.format in _SHOWING_FIXES
    fixes = Request(job, arguments.unsafe_fixes, baseline) if wants_fixes else None
    outcome = session.check_paths(arguments.paths, fixes)
    if baseline:
        baseline.hide(outcome)
    for text in outcome.printed:
        show(text)
    if arguments.diff:
        return report_patch(outcome, arguments)
    # The fixed text has standard output to itself.
    with redirect_stdout(sys.stderr if arguments.fix and STDIN in arguments.paths else sys.stdout):
        return report_outcome(outcome, session, arguments)


def _write_baseline(arguments: Namespace, session: Session) -> int:
    from memlint.config.baseline import record_baseline

    file = arguments.write_baseline
    if arguments.fix or arguments.diff:
        raise MemlintError(
            "--write-baseline records the findings as they are; fix first, in a run of its own"
        )
    outcome = session.check_paths(arguments.paths)
    check_outputs(arguments, session)
    # One that is damaged, as by a merge, is still replaced.
    if has_content(file) and b'"findings"' not in read_bytes(str(file)):
        raise MemlintError(f"{file}: will not write over a file that is no baseline; name another one")
    if outcome.failures or (not outcome.files and has_content(file)):
        cause = "not all inputs could be checked" if outcome.failures else "there was no file to check"
        outcome.failures.append(f"{file}: the baseline was not written, since {cause}")
    else:
        baseline = record_baseline(file, outcome.findings)
        write_file(file, baseline.text())
        baseline.hide(outcome)
    return report_outcome(outcome, session, arguments)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a number from 1 up, not {text!r}")
    return int(text)
