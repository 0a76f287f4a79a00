"""The `memlint` command."""

import argparse
import gc
import io
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

from memlint import __version__
from memlint.errors import MemlintError, internal_error

# Each is a module of this package with `add_arguments(parser)` and `run(arguments) -> int`.
COMMANDS = {
    "check": "find memory-safety bugs in MLIR files",
    "diff": "report the faults that are new in one of two versions of a file",
    "blame": "name the compiler pass that introduced each fault",
    "graph": "draw a function's control flow, buffers and findings",
    "server": "run the language server for editors, on standard input and output",
    "ops": "describe your own dialect's ops",
    "rules": "list the rules",
    "explain": "describe a rule, with a bad and a good example",
}

INTERRUPTED = 130
PIPE_CLOSED = 141


def start() -> NoReturn:
    # For a stream that is closed, Python has None. Reading or writing these fails as it would on that.
    sys.stdin = sys.stdin or os.fdopen(os.open(os.devnull, os.O_WRONLY))
    sys.stdout = sys.stdout or os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    sys.stderr = sys.stderr or os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    status = main()
    # Python would otherwise go through all of the IR once more, to free it just before the system does.
    gc.freeze()
    sys.exit(status)


def main(argv: Sequence[str] | None = None) -> int:
    # The IR of a small module is best collected while young, and that of a large one seldom.
    gc.set_threshold(5_000, 200, 5)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return _run(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return INTERRUPTED
    except BrokenPipeError:
        return PIPE_CLOSED
    except Exception as error:
        from memlint.cli.output import complain

        with suppress(OSError):  # It may be standard error that cannot be written.
            complain("error", str(error) if isinstance(error, MemlintError) else internal_error(error))
        return 2


def _run(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="memlint",
        description="Finds leaks, wrong frees and bad accesses in MLIR without running it.",
        epilog="`memlint COMMAND --help` describes a command's options.",
    )
    parser.add_argument("-V", "--version", action="version", version=f"memlint {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        # Only the chosen command is imported, so no other adds to its start-up time.
        if name in argv[:1]:
            from memlint.cli.startup import defer_oxidd

            defer_oxidd()
            module = import_module(f"memlint.cli.{name}")
            module.add_arguments(command)
            status: int = module.run(_parse(command, argv[1:]))
            return status
    parser.parse_args(argv)
    parser.print_help(sys.stderr)
    return 2


def _parse(command: argparse.ArgumentParser, argv: Sequence[str]) -> argparse.Namespace:
    # Options may come between files, but argparse's way of allowing that does not honour `--`.
    if "--" in argv:
        return command.parse_args(argv, argparse.Namespace(after_dashes=argv[argv.index("--") + 1 :]))
    return command.parse_intermixed_args(argv, argparse.Namespace(after_dashes=None))
