"""Puts fixed text in place of a file's: all of it, or none."""

import os
import shutil
import stat
import tempfile
from contextlib import suppress
from pathlib import Path

from memlint.errors import MemlintError, file_errors


def replace_content(path: str, old: bytes | bytearray, new: bytes) -> None:
    """Writes through a symbolic link, and keeps the permissions and, where allowed, the owner."""
    with file_errors(path, "write the fixes"):
        file = Path(path).resolve()
        status = Path(path).stat()
        if not stat.S_ISREG(status.st_mode):
            raise MemlintError(
                f"{path}: cannot write the fixes: not a regular file; use --diff, or - for a pipe"
            )
        # Renaming over a file needs no permission on it, so that is asked for here.
        if not os.access(file, os.W_OK):
            raise MemlintError(f"{path}: cannot write the fixes: the file is read-only")
        descriptor, name = tempfile.mkstemp(prefix=".memlint-", dir=file.parent)
        draft = Path(name)
        try:
            with os.fdopen(descriptor, "wb") as stream:
                stream.write(new)
                stream.flush()
                os.fsync(descriptor)
            with suppress(PermissionError, AttributeError):
                os.chown(draft, status.st_uid, status.st_gid)
            shutil.copymode(file, draft)
            if file.read_bytes() != old:
                raise MemlintError(
                    f"{path}: changed while it was being fixed, so it was left alone; run again"
                )
            draft.replace(file)
        finally:
            draft.unlink(missing_ok=True)
