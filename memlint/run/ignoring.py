"""What git ignores. Only git knows what is tracked and where all its patterns are, so it is asked.

Where it has no answer, as in an exported tree, the .gitignore files are read here.
"""

import os
from collections.abc import Callable
from pathlib import Path

from memlint.config.paths import repository_root
from memlint.config.patterns import Patterns
from memlint.errors import file_errors

# Is given an absolute path and whether it is a folder. None leaves the verdict to a folder further up.
Judge = Callable[[Path, bool], bool | None]

# A stranger's repository must not get to run its file system monitor.
_LIST_IGNORED = "git -c core.fsmonitor= ls-files -z --others --ignored --exclude-standard --directory"
# A hook is given these for the repository that is committed to, which the folder need not be the top of.
_HOOK_VARIABLES = {"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE"}
_PATIENCE_SECONDS = 60


class Ignoring:
    """What is ignored within one folder."""

    def __init__(self, nearest_first: tuple[Judge, ...], is_from_git: bool = False) -> None:
        self._judges = nearest_first
        self._is_from_git = is_from_git

    @classmethod
    def within(cls, folder: Path) -> "Ignoring":
        """A folder that is ignored itself is searched all the same, since the user has named it."""
        root = repository_root(folder)
        if (root / ".git").exists() and (ignored := _ask_git(folder)) is not None:
            return cls((lambda path, _: path in ignored,), is_from_git=True)
        above = cls(())
        for parent in reversed(folder.parents):
            if parent.is_relative_to(root):
                above = above._with_gitignore(parent)
        is_ignored = any(above.ignores(each, True) for each in (folder, *folder.parents))
        return (cls(()) if is_ignored else above)._with_gitignore(folder)

    def ignores(self, path: Path, is_folder: bool) -> bool:
        verdicts = (judge(path, is_folder) for judge in self._judges)
        return next((verdict for verdict in verdicts if verdict is not None), False)

    def enter(self, folder: Path) -> "Ignoring":
        if os.path.lexists(folder / ".git"):
            return self.within(folder)
        return self if self._is_from_git else self._with_gitignore(folder)

    def _with_gitignore(self, folder: Path) -> "Ignoring":
        path = folder / ".gitignore"
        if not os.path.isfile(path):  # noqa: PTH113 (pathlib raises where it may not look)
            return self
        with file_errors(path, "read"):
            lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
        return Ignoring((Patterns(folder, lines).decide, *self._judges))


def _ask_git(folder: Path) -> set[Path] | None:
    """None if git is missing, will not read the repository, or ignores the whole folder."""
    import subprocess

    try:
        listing = subprocess.run(
            _LIST_IGNORED.split(),
            cwd=folder,
            env={name: value for name, value in os.environ.items() if name not in _HOOK_VARIABLES},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_PATIENCE_SECONDS,
        ).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    ignored = {folder / os.fsdecode(name) for name in listing.split(b"\0")[:-1]}
    return None if folder in ignored else ignored
