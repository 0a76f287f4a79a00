"""`memlint blame`."""

import gc
import re
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from memlint.cli.hindsight import add_shared_arguments, conclude
from memlint.cli.options import project_of
from memlint.cli.progress import with_progress
from memlint.errors import MemlintError
from memlint.run.reading import STDIN, STDIN_NAME, read_lines
from memlint.syntax.source import Source

if TYPE_CHECKING:
    from memlint.syntax.dumps import Dump


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] LOG"
    parser.add_argument(
        "log",
        metavar="LOG",
        help="a log of -mlir-print-ir-after-all, - for standard input, or a -mlir-print-ir-tree-dir folder",
    )
    add_shared_arguments(parser)


def run(arguments: Namespace) -> int:
    from memlint.compare.comparison import looking_back
    from memlint.compare.pipeline import Pipeline
    from memlint.compare.stages import Stager
    from memlint.report.passes import table
    from memlint.run.linting import apply_settings, options_for

    # The IR of each stage is garbage only once the stage is over, so looking sooner is wasted.
    gc.set_threshold(700_000, 2, 2)
    name = STDIN_NAME if arguments.log == STDIN else arguments.log
    project = project_of(arguments)
    settings = looking_back(project.settings_for(name))
    files = _files(arguments.log)
    pipeline, stager = Pipeline(options_for(settings)), Stager()
    stages = stager.stages(_dumps(files))
    for stage in stages if arguments.quiet else with_progress(stages, None, "Following passes"):
        pipeline.advance(stage)
    if not pipeline.rows:
        raise MemlintError(
            f"{name}: there is no IR dump in it; run the compiler with -mlir-print-ir-after-all, and add "
            "2>&1 since dumps go to standard error"
        )
    outcome = pipeline.finish()
    outcome.files = len(files)
    if not outcome.functions:
        outcome.notices.append(f"{name}: no dump holds a function with a body")
    if stager.has_loose_ops:
        outcome.notices.append(f"{name}: ops outside functions are not followed")
    apply_settings(Source(name, ""), outcome, settings)
    if not arguments.quiet:
        # Other formats are parsed, so they have standard output to themselves.
        is_full = arguments.format in (None, "full") and not arguments.output
        (sys.stdout if is_full else sys.stderr).write(table(pipeline.rows))
    return conclude(outcome, project, arguments)


def _files(log: str) -> list[str]:
    """The files of a folder are named by a counter for each level of nesting, which gives their order."""
    if log == STDIN or not Path(log).is_dir():
        return [log]
    counters = {path: re.match(r"(?:\d+_)*", path.name) for path in Path(log).rglob("[0-9]*_*.mlir")}
    order = {path: [*map(int, found[0].split("_")[:-1])] for path, found in counters.items() if found}
    return [str(path) for path in sorted(order, key=lambda path: (order[path], path))]


def _dumps(files: list[str]) -> Iterator["Dump"]:
    from memlint.syntax.dumps import read_dumps

    for file in files:
        yield from read_dumps(STDIN_NAME if file == STDIN else file, read_lines(file))
