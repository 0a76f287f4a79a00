"""Writes the files that options name, and never over one that the run needs."""

import os
import re
from argparse import Namespace
from pathlib import Path

from memlint.config.project import FILE_NAMES
from memlint.errors import MemlintError, file_errors
from memlint.run.reading import BYTECODE_SUFFIX, STDIN, SUFFIXES
from memlint.run.session import Session
from memlint.run.writing import has_content, is_among, is_channel, replacing

_SETTINGS = (*FILE_NAMES, ".gitignore")
_OUTPUTS = {"output": "-o", "write_baseline": "--write-baseline", "save_log": "--save-log"}
# The arguments of any command that name a file to read, or several.
_INPUTS = ("path", "paths", "before", "after", "inputs", "baseline", "stdin_filename", "opt_tool")


def check_outputs(arguments: Namespace, session: Session) -> None:
    """The session knows more files and settings after its work than before, so ask again then."""
    given = vars(arguments)
    outputs = {flag: path for key, flag in _OUTPUTS.items() if (path := given.get(key))}
    named = [given[key] for key in _INPUTS if given.get(key)]
    words = [str(word) for it in named for word in (it if isinstance(it, list) else [it])]
    # A compiler takes a file as FILE, --flag=FILE, -oFILE or @FILE, or on its standard input.
    command = given.get("after_dashes") or []
    words += [part for word in command for part in re.split("^@|^-[a-zA-Z]|[=,]", word)]
    words += ["/dev/stdin"] if command or STDIN in words else []
    for flag, path in outputs.items():
        real = Path(os.path.realpath(path))
        clashes = {
            "an MLIR file": not {path.suffix, real.suffix}.isdisjoint((*SUFFIXES, BYTECODE_SUFFIX)),
            "settings": path.name in _SETTINGS or is_among(path, session.project.files_read),
            "a file that the command is given": is_among(path, [*filter(None, words), *session.inputs]),
            "another output": is_among(path, (it for other, it in outputs.items() if other != flag)),
        }
        for what, is_clash in clashes.items():
            if is_clash and not is_channel(path):
                raise MemlintError(f"{path}: will not write over {what}; name another file after {flag}")


def write_file(path: Path, content: str | bytes, failures: list[str] | None = None) -> bool:
    """After failures the content lacks something, so it is not put in place of any other."""
    if failures and has_content(path):
        return False
    with file_errors(path, "write"):
        path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
    return True


def left_alone(path: Path) -> str:
    return f"{path}: left as it was, since not all inputs could be checked"
