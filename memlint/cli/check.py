"""`memlint check`."""

import os
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from memlint.cli.options import add_settings_arguments, project_of
from memlint.cli.output import add_report_arguments, report_outcome
from memlint.cli.progress import with_progress
from memlint.discovery import Discovery
from memlint.driver import Task, check_files, check_input
from memlint.errors import MemlintError
from memlint.findings import Outcome
from memlint.project import Project
from memlint.reading import STDIN, STDIN_NAME, read_stdin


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
    project = project_of(arguments)
    if arguments.write_baseline:
        return _write_baseline(arguments, project)
    if arguments.baseline:
        from memlint.baseline import read_baseline

        baseline = read_baseline(arguments.baseline)
    outcome = _check(arguments, project)
    if arguments.baseline:
        baseline.hide(outcome)
    return report_outcome(outcome, project.rules(), arguments)


def _check(arguments: Namespace, project: Project) -> Outcome:
    paths = arguments.paths or [STDIN if arguments.stdin_filename else "."]
    discovery = Discovery(project, arguments.force_exclude)
    files = discovery.files(path for path in paths if path != STDIN)
    outcome = Outcome(failures=discovery.failures)
    checked = check_files(files, project, arguments.jobs, None if arguments.no_cache else arguments.cache_dir)
    for one in checked if arguments.quiet else with_progress(checked, len(files), "Checking"):
        outcome.add(one)
    name = arguments.stdin_filename or STDIN_NAME
    if STDIN in paths and not discovery.refuses(name):
        outcome.add(check_input(Task(name, project.settings_for(name)), read_stdin))
    elif not files and not arguments.force_exclude:
        outcome.notices.append(f"no .mlir files to check in {', '.join(paths)}")
    return outcome


def _write_baseline(arguments: Namespace, project: Project) -> int:
    from memlint.baseline import read_baseline, write_baseline

    file = arguments.write_baseline
    if file.suffix == ".mlir":
        raise MemlintError(f"{file}: will not write a baseline over an MLIR file; name the baseline first")
    outcome = _check(arguments, project)
    write_baseline(file, outcome.findings)
    read_baseline(file).hide(outcome)
    return report_outcome(outcome, project.rules(), arguments)


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a number from 1 up, not {text!r}")
    return int(text)
