"""Where files lie relative to a repository, and what kind they are."""

import os
import stat
from pathlib import Path


def absolute(path: str | Path) -> Path:
    """Without `..`, but with symbolic links kept: a file belongs where the user put it."""
    return Path(os.path.abspath(path))  # noqa: PTH100 (`resolve` follows links)


def repository_root(folder: Path) -> Path:
    """The top of the git work tree around an absolute folder, or else that folder."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def relative_name(path: str, root: Path) -> str:
    """The same name for a file however it was spelled, with forward slashes."""
    name = os.path.realpath(path)
    # On Windows no relative path leads to another drive.
    if os.path.splitdrive(name)[0].lower() == os.path.splitdrive(root)[0].lower():
        name = os.path.relpath(name, root)
    return name.replace(os.path.sep, "/")


def is_stream(path: str | Path) -> bool:
    """A pipe, a socket or a device: it can be read only once, and reading it may never end."""
    try:
        mode = os.stat(path).st_mode  # noqa: PTH116 (this runs for every file, and pathlib is slow)
    except OSError:
        return False
    return not (stat.S_ISREG(mode) or stat.S_ISDIR(mode))
