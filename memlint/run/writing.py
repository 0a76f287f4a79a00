"""Replaces a file in one step, so that it holds all of its old content or all of the new."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from memlint.config.paths import absolute, is_stream
from memlint.errors import MemlintError, file_errors


@contextmanager
def replacing(path: Path, action: str = "write") -> Iterator[BinaryIO]:
    """Writes through a symbolic link, and keeps the permissions and, where allowed, the owner."""
    with file_errors(path, action):
        if is_channel(path):
            with path.open("ab") as stream:
                yield stream
            return
        file = Path(os.path.realpath(path))
        # Renaming over a file needs no permission on it, so that is asked for here.
        if file.exists() and not os.access(file, os.W_OK):
            raise MemlintError(f"{path}: cannot {action}: the file is read-only")
        draft = file.with_name(f".memlint-{os.urandom(6).hex()}")
        try:
            with draft.open("xb") as stream:
                with suppress(FileNotFoundError):
                    _copy_rights(file, draft)
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)


def replace_content(path: str, old: bytes | bytearray, new: bytes) -> None:
    file = Path(path)
    if is_channel(file):
        raise MemlintError(f"{path}: cannot write the fixes: not a regular file; use --diff, or - for a pipe")
    with replacing(file, "write the fixes") as stream:
        stream.write(new)
        if file.read_bytes() != old:
            raise MemlintError(f"{path}: changed while it was being fixed, so it was left alone; run again")


def is_channel(path: Path) -> bool:
    """There is nothing to replace: it is a pipe, or like /dev/stdout it stands for what is open already."""
    return is_stream(path) or str(absolute(path).parent) in ("/dev", "/dev/fd", "/proc/self/fd")


def has_content(path: Path) -> bool:
    with suppress(OSError):
        return not is_channel(path) and path.stat().st_size > 0
    return False


def is_among(path: Path, others: Iterable[str | Path]) -> bool:
    """By any name or link, and whether or not it exists yet."""
    return _identity(path) in map(_identity, others)


def _identity(path: str | Path) -> object:
    try:
        status = Path(path).stat()
    except OSError:
        return os.path.realpath(path)
    return status.st_dev, status.st_ino


def _copy_rights(file: Path, draft: Path) -> None:
    status = file.stat()
    with suppress(PermissionError, AttributeError):
        os.chown(draft, status.st_uid, status.st_gid)
    shutil.copymode(file, draft)
