"""The op tables and rule files that settings name, each read once."""

from pathlib import Path
from typing import NamedTuple

from memlint.config.paths import absolute, is_stream
from memlint.errors import MemlintError, file_errors

SIZE_LIMIT = 64 << 20


class TomlDocument(NamedTuple):
    """It stands for the file by its content: a pipe need not be read twice, and nothing cached goes stale."""

    path: Path
    content: bytes


def read_document(path: str | Path) -> TomlDocument:
    with file_errors(path, "read"), Path(path).open("rb") as stream:
        content = stream.read(SIZE_LIMIT + 1)
    if len(content) > SIZE_LIMIT:
        raise MemlintError(f"{path}: larger than the limit of {SIZE_LIMIT >> 20} MiB")
    return TomlDocument(absolute(path), content)


def read_found_document(path: Path) -> TomlDocument:
    """For a file that the user did not name, and to which nothing may ever be written if it is a pipe."""
    if is_stream(path):
        raise MemlintError(f"{path}: cannot read: not a regular file")
    return read_document(path)
