"""Turns the paths that a user names into the files to check."""

import os
from collections.abc import Iterable, Iterator
from operator import attrgetter
from pathlib import Path

from memlint.config.paths import absolute, is_stream
from memlint.config.patterns import Patterns
from memlint.config.project import Project
from memlint.errors import MemlintError, file_errors
from memlint.findings import Outcome
from memlint.run.ignoring import Ignoring
from memlint.run.reading import BYTECODE_SUFFIX, SUFFIXES

NEVER_ENTERED = {".git", ".hg", ".svn", ".venv", ".memlint_cache", "node_modules"}


class Discovery:
    """What is named is checked, even if excluded or ignored, unless `force_exclude` is set."""

    def __init__(self, project: Project, force_exclude: bool = False) -> None:
        self._project = project
        self._force_exclude = force_exclude
        # What could not be searched, and what was passed over.
        self.outcome = Outcome()

    def files(self, paths: Iterable[str]) -> list[str]:
        """Each file once, in the order named, and by name within a folder."""
        found: dict[str, str] = {}
        for path in paths:
            is_folder = os.path.isdir(path)  # noqa: PTH112 (pathlib raises where it may not look)
            if self._force_exclude and self.is_excluded(path, is_folder):
                continue
            for file in self._search(path) if is_folder else [path]:
                found.setdefault(os.path.realpath(file), file)
        return list(found.values())

    def is_excluded(self, named: str, is_folder: bool = False) -> bool:
        # A walk from further up would stop at any of the folders on the way, whatever settings lie below.
        path = absolute(named)
        return self._excluded(path, is_folder) or any(self._excluded(above, True) for above in path.parents)

    def _excluded(self, path: Path, is_folder: bool, waived: Patterns | None = None) -> bool:
        file = self._project.settings_file(path.parent)
        return bool(
            file and file.exclude and file.exclude is not waived and file.exclude.cover(path, is_folder)
        )

    def _search(self, named: str) -> list[str]:
        top = absolute(named)
        governing = self._project.settings_file(top.parent)
        waived = governing.exclude if governing and self._excluded(top, True) else None
        skipped = len(self.outcome.notices)
        files = list(self._walk(Path(named), top, Ignoring.within(top), waived))
        if not files and len(self.outcome.notices) > skipped:
            self.outcome.failures.append(f"{named}: nothing in it was checked, since every file was skipped")
        return files

    def _walk(self, shown: Path, folder: Path, ignoring: Ignoring, waived: Patterns | None) -> Iterator[str]:
        try:
            with file_errors(shown, "list"), os.scandir(folder) as listing:
                entries = sorted(listing, key=attrgetter("name"))
        except MemlintError as error:
            self.outcome.failures.append(str(error))
            return
        for entry in entries:
            name, is_folder = entry.name, entry.is_dir(follow_symlinks=False)
            if name in NEVER_ENTERED or not (is_folder or name.endswith((*SUFFIXES, BYTECODE_SUFFIX))):
                continue
            path = folder / name
            if ignoring.ignores(path, is_folder) or self._excluded(path, is_folder, waived):
                continue
            if is_folder:
                yield from self._walk(shown / name, path, ignoring.enter(path), waived)
            elif is_stream(entry.path):
                self.outcome.notices.append(
                    f"{shown / name}: not a regular file, so it is read only if named"
                )
            elif name.endswith(BYTECODE_SUFFIX) and not self._project.flags.opt_tool:
                self.outcome.notices.append(f"{shown / name}: bytecode is read only with --opt-tool")
            elif not os.path.isdir(entry.path):  # noqa: PTH112
                yield str(shown / name)
