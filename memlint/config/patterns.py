"""Path patterns in the syntax of .gitignore, anchored at a folder."""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

ANY_FOLDERS = "**"
# What git and `fnmatch` spell differently.
_ESCAPE_OR_NEGATED_SET = re.compile(r"\\(.)|\[\^")
_TRAILING_SPACES = re.compile(r"(?<![\\ ]) +$")


class _Pattern(NamedTuple):
    globs: list[str]
    takes: bool
    is_for_folders: bool

    def matches(self, names: tuple[str, ...], is_folder: bool) -> bool:
        if (self.is_for_folders and not is_folder) or not fnmatchcase(names[-1], self.globs[-1]):
            return False
        # How many of the names the globs so far can account for.
        counts = {0}
        for glob in self.globs:
            if glob == ANY_FOLDERS:
                counts = {*range(min(counts, default=len(names)), len(names))}
            else:
                counts = {n + 1 for n in counts if n < len(names) and fnmatchcase(names[n], glob)}
        return len(names) in counts


class Patterns:
    def __init__(self, root: Path, lines: Iterable[str]) -> None:
        self._root = root.parts
        self._last_first = [_pattern(line) for line in lines if line[:1] != "#" and is_pattern(line)][::-1]

    def decide(self, path: Path, is_folder: bool) -> bool | None:
        """True if a pattern takes this very path, False if a `!` pattern spares it, or else None."""
        depth = len(self._root)
        if path.parts[:depth] != self._root or not (names := path.parts[depth:]):
            return None
        return next((each.takes for each in self._last_first if each.matches(names, is_folder)), None)

    def cover(self, path: Path, is_folder: bool = False) -> bool:
        """Whether they take an absolute path or, if they say nothing of it, the nearest folder around it."""
        verdicts = (self.decide(each, is_folder or each is not path) for each in (path, *path.parents))
        return next((verdict for verdict in verdicts if verdict is not None), False)


def is_pattern(line: str) -> bool:
    return bool(line.removeprefix("!").strip()) and not line.replace("\\\\", "").endswith("\\")


def _pattern(line: str) -> _Pattern:
    text = _TRAILING_SPACES.sub("", line).removeprefix("!")
    body = _ESCAPE_OR_NEGATED_SET.sub(_for_fnmatch, text.removesuffix("/"))
    globs = body.removeprefix("/").split("/") if "/" in body else [ANY_FOLDERS, body]
    if globs[-1] == ANY_FOLDERS:
        globs.append("*")
    return _Pattern(globs, takes=line[0] != "!", is_for_folders=text.endswith("/"))


def _for_fnmatch(found: re.Match[str]) -> str:
    escaped = found[1]
    return "[!" if escaped is None else f"[{escaped}]" if escaped in "*?[" else escaped
