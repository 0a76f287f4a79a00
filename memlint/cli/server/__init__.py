"""`memlint server`: a language server on standard input and output."""

import gc
import os
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from memlint.cli.options import add_settings_arguments, session_of


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="changes nothing; some editors always pass it")
    add_settings_arguments(parser)


def run(arguments: Namespace) -> int:
    # Not at the top, since the worker imports this package and needs no protocol.
    from memlint.cli.server.documents import Setup
    from memlint.cli.server.protocol import Server

    files = tuple(map(Path, (*arguments.op_table, *arguments.rule_file)))
    server = Server(Setup(partial(session_of, arguments), files))
    # The protocol's thousands of classes would otherwise be gone through during an edit.
    gc.freeze()
    server.start_io(sys.stdin.buffer, sys.stdout.buffer)
    # A check that is still running has nobody to answer. Its process ends with this one.
    os._exit(0 if server.was_shut_down else 1)
