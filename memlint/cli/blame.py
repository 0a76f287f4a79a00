"""`memlint blame`."""

import gc
import sys
from argparse import ArgumentParser, Namespace
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from memlint.cli.comparing import add_shared_arguments, conclude
from memlint.cli.files import check_outputs
from memlint.cli.options import session_of
from memlint.cli.output import complain, show
from memlint.cli.progress import with_progress
from memlint.syntax.source import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] LOG\n       %(prog)s [OPTIONS] -- COMMAND..."
    parser.add_argument(
        "inputs",
        metavar="LOG",
        nargs="+",
        help="a log of -mlir-print-ir-after-all, - for standard input, or a folder of numbered dumps",
    )
    parser.add_argument("--save-log", metavar="FILE", type=Path, help="keep what COMMAND prints in FILE")
    parser.add_argument("--every-dump", action="store_true", help="never skip dumps of a large program")
    add_shared_arguments(parser)


def run(arguments: Namespace) -> int:
    from memlint.compare.blame import Blame
    from memlint.compare.diff import without_predictions
    from memlint.compare.passes import Effect
    from memlint.compare.stages import Stager
    from memlint.report.passes import table
    from memlint.run.logs import open_log

    # The IR of each stage is garbage only once the stage is over, so looking sooner is wasted.
    gc.set_threshold(700_000, 2, 2)
    log = open_log(arguments.inputs, arguments.after_dashes, arguments.save_log)
    session = session_of(arguments)
    checker = without_predictions(session.checker(log.name))
    check_outputs(arguments, session)
    blame, stager = Blame(checker, arguments.every_dump), Stager()
    with closing(log.dumps()) as dumps:
        stages = stager.stages(dumps)
        blame.follow(stages if arguments.quiet else with_progress(stages, None, "Following passes"))
    passes, running = blame.passes, stager.unfinished
    failure = log.failure(running)
    interrupted = log.interrupt and 128 + log.interrupt
    if not passes.rows:
        complain("error", failure or log.lacks_dumps())
        return interrupted or 2
    outcome = replace(blame.verdict(), files=log.files, failures=[failure] if failure else [])
    if running and log.omits_only_unchanged and not failure:
        passes.add(running, Effect.UNCHANGED)
    elif running:
        outcome.notices.append(f"there is no dump after {running}, so what it did is not checked")
    if not outcome.functions:
        outcome.notices.append(f"{log.name}: no dump holds a function with a body")
    if stager.has_loose_ops:
        outcome.notices.append(f"{log.name}: ops outside functions are not followed")
    checker.apply_policy(Source(log.name, ""), outcome)
    if not arguments.quiet:
        # Other formats are parsed, so they have standard output to themselves.
        is_full = arguments.format in (None, "full") and not arguments.output
        (show if is_full else sys.stderr.write)(table(passes.rows))
    status = conclude(outcome, session, arguments)
    return interrupted or status
