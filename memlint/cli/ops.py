"""`memlint ops`: helps to write the op table of a dialect."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memlint.cli.files import check_outputs, left_alone, write_file
from memlint.cli.options import add_settings_arguments, project_of
from memlint.cli.output import complain, show
from memlint.cli.skeleton import skeleton
from memlint.errors import MemlintError, file_errors
from memlint.run.session import Session


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s import FILE.json ... [-o TABLE.toml]\n       %(prog)s unknown [PATH ...]"
    parser.add_argument(
        "action",
        choices=("import", "unknown"),
        help="make an op table from `llvm-tblgen -dump-json`, or one to fill in for the unknown ops in files",
    )
    parser.add_argument("paths", nargs="*", metavar="PATH", help="the dumps, or the MLIR files and folders")
    parser.add_argument("-o", "--output", metavar="FILE", type=Path, help="write to FILE")
    add_settings_arguments(parser)


def run(arguments: Namespace) -> int:
    session = Session(project_of(arguments), jobs=None)
    if arguments.action == "import":
        text, failures = _import(arguments.paths), []
    else:
        outcome = session.check_paths(arguments.paths or ["."])
        text, failures = skeleton(outcome), outcome.failures
    check_outputs(arguments, session)
    if not arguments.output:
        show(text)
    elif not write_file(arguments.output, text, failures):
        failures.append(left_alone(arguments.output))
    for failure in failures:
        complain("error", failure)
    return 2 if failures else 0


def _import(paths: list[str]) -> str:
    from memlint.dialects.ods import OdsRecords, Record, write_table

    if not paths:
        raise MemlintError("name the JSON file that `llvm-tblgen -dump-json` wrote")
    entries: dict[str, Record] = {}
    for path in paths:
        try:
            with file_errors(path, "read"):
                ops = dict(OdsRecords(json.loads(Path(path).read_bytes())).ops())
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
            raise MemlintError(f"{path}: not the output of `llvm-tblgen -dump-json`: {error}") from None
        if not ops:
            raise MemlintError(f"{path}: defines no ops; dump the .td file that holds the dialect's ops")
        entries |= ops
    if silent := sum(entry.keys() <= {"traits"} for entry in entries.values()):
        complain("warning", f"{silent} of {len(entries)} ops declare no effects in ODS, and stay unknown")
    return write_table(entries, "What ODS declares. A later table can add what is written in C++.")
