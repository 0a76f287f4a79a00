"""`memlint diff`."""

from argparse import ArgumentParser, Namespace

from memlint.cli.comparing import add_shared_arguments, conclude
from memlint.cli.options import session_of
from memlint.compare.diff import diff
from memlint.errors import MemlintError
from memlint.run.reading import STDIN, check_not_empty, read_source
from memlint.syntax.source import Source


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s [OPTIONS] BEFORE AFTER"
    parser.add_argument("before", metavar="BEFORE", help="an MLIR file, or - for standard input")
    parser.add_argument("after", metavar="AFTER", help="what a pass or an edit made of it, or -")
    add_shared_arguments(parser)


def run(arguments: Namespace) -> int:
    if arguments.before == arguments.after == STDIN:
        raise MemlintError("only one of BEFORE and AFTER can be standard input")
    session = session_of(arguments)
    before, after = (_read(path, arguments.opt_tool) for path in (arguments.before, arguments.after))
    return conclude(diff(before, after, session.checker(after.path)), session, arguments)


def _read(path: str, opt_tool: str | None) -> Source:
    source = read_source(path, opt_tool)
    check_not_empty(source.path, source.text.lstrip())
    return source
