"""Where files lie relative to a repository."""

import os
from pathlib import Path


def absolute(path: str | Path) -> Path:
    """Without `..`, but with symbolic links kept: a file belongs where the user put it."""
    return Path(os.path.normpath(Path(path).absolute()))


def repository_root(folder: Path) -> Path:
    """The top of the git work tree around an absolute folder, or else that folder."""
    return next((above for above in (folder, *folder.parents) if (above / ".git").exists()), folder)


def relative_name(path: str, root: Path) -> str:
    """The same name for a file however it was spelled, with forward slashes."""
    return Path(os.path.relpath(os.path.realpath(path), root)).as_posix()
