"""Turns the paths that a user names into the files to check."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from memlint.config.paths import absolute, repository_root
from memlint.config.patterns import Patterns
from memlint.config.project import Project
from memlint.errors import MemlintError, file_errors

SUFFIX = ".mlir"
NEVER_ENTERED = {".git", ".hg", ".svn", ".venv", ".memlint_cache", "node_modules"}


class Discovery:
    """What is named is checked, even if excluded or ignored, unless `force_exclude` is set."""

    def __init__(self, project: Project, force_exclude: bool = False) -> None:
        self._project = project
        self._force_exclude = force_exclude
        self.failures: list[str] = []

    def files(self, paths: Iterable[str]) -> list[str]:
        """Each file once, in the order named, and by name within a folder."""
        found: dict[Path, str] = {}
        for path in paths:
            is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib raises where it may not look)
            if self._force_exclude and self.is_excluded(path, is_folder):
                continue
            for file in self._search(path) if is_folder else [path]:
                found.setdefault(absolute(file), file)
        return list(found.values())

    def is_excluded(self, named: str, is_folder: bool = False) -> bool:
        # A walk from further up would stop at any of the folders on the way, whatever settings lie below.
        path = absolute(named)
        return self._excluded(path, is_folder) or any(self._excluded(above, True) for above in path.parents)

    def _excluded(self, path: Path, is_folder: bool, waived: Patterns | None = None) -> bool:
        file = self._project.settings_file(path.parent)
        return bool(
            file and file.exclude and file.exclude is not waived and file.exclude.match(path, is_folder)
        )

    def _search(self, named: str) -> Iterator[str]:
        top = absolute(named)
        root = repository_root(top)
        above = [spec for folder in top.parents if folder.is_relative_to(root) for spec in _gitignore(folder)]
        governing = self._project.settings_file(top.parent)
        waived = governing.exclude if governing and self._excluded(top, True) else None
        return self._walk(Path(named), top, [] if _ignored(top, True, above) else above, waived)

    def _walk(
        self, shown: Path, folder: Path, ignores: list[Patterns], waived: Patterns | None
    ) -> Iterator[str]:
        try:
            with file_errors(shown, "list"), os.scandir(folder) as listing:
                entries = sorted((entry.name, entry.is_dir(follow_symlinks=False)) for entry in listing)
        except MemlintError as error:
            self.failures.append(str(error))
            return
        if (".gitignore", False) in entries:
            ignores = _gitignore(folder) + ignores
        for name, is_folder in entries:
            if name in NEVER_ENTERED or not (is_folder or name.endswith(SUFFIX)):
                continue
            path = folder / name
            if _ignored(path, is_folder, ignores) or self._excluded(path, is_folder, waived):
                continue
            yield from self._walk(shown / name, path, ignores, waived) if is_folder else [str(shown / name)]


def _ignored(path: Path, is_folder: bool, nearest_first: list[Patterns]) -> bool:
    verdicts = (patterns.match(path, is_folder) for patterns in nearest_first)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _gitignore(folder: Path) -> list[Patterns]:
    path = folder / ".gitignore"
    with file_errors(path, "read"):
        if not path.is_file():
            return []
        lines = path.read_text("utf-8-sig", "surrogateescape").splitlines()
    # git passes over a pattern that makes no sense, where pathspec would refuse the whole file.
    return [
        Patterns(folder, (line for line in lines if line.strip() != "!" and not line.endswith("\\")), path)
    ]
