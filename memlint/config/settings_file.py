"""Reads and validates one memlint.toml, or the [tool.memlint] table of a pyproject.toml."""

import tomllib
from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any, NamedTuple

from memlint.config.documents import TomlDocument
from memlint.config.patterns import Patterns, is_pattern
from memlint.config.settings import Settings
from memlint.errors import MemlintError, unknown
from memlint.findings import Level


class SettingsFile(NamedTuple):
    path: Path
    settings: Settings
    exclude: Patterns | None
    overrides: list[tuple[Patterns, Settings]]

    def settings_for(self, path: Path) -> Settings:
        settings = self.settings
        for patterns, override in self.overrides:
            if patterns.cover(path):
                settings = settings.then(override)
        return settings


def read_settings_file(
    document: TomlDocument, root: Path, read: Callable[[Path], TomlDocument]
) -> SettingsFile | None:
    """Gives None for a pyproject.toml that says nothing about memlint. Patterns are anchored at `root`."""
    path, data = document
    shared = path.name == "pyproject.toml"
    if shared and b"memlint" not in data:
        return None  # Its mistakes are another tool's business.
    try:
        top = _Table(tomllib.loads(data.decode("utf-8-sig")), path, read)
    except (ValueError, RecursionError) as error:
        raise MemlintError(f"{path}: not valid TOML: {error}") from error
    if shared:
        if "memlint" not in top.table("tool").entries:
            return None
        top = top.table("tool").table("memlint")
    settings = top.settings(_READERS, "exclude", "overrides")
    overrides = []
    for override in top.tables("overrides"):
        changes = override.settings(_READERS.keys() - {"rule-files"}, "paths")
        if not (patterns := override.patterns("paths", root)):
            raise override.error("paths", "is missing: list the files that this override is for")
        overrides.append((patterns, changes))
    return SettingsFile(path, settings, top.patterns("exclude", root), overrides)


class _Table(NamedTuple):
    entries: dict[str, Any]
    file: Path
    read: Callable[[Path], TomlDocument]
    prefix: str = ""

    def settings(self, keys: Collection[str], *others: str) -> Settings:
        for key in self.entries:
            if key not in (*keys, *others):
                raise self.error(key, f"is an {unknown('key', key, (*keys, *others))}")
        given = (key for key in self.entries if key in keys)
        return Settings(**{key.replace("-", "_"): _READERS[key](self, key) for key in given})

    def levels(self, key: str) -> tuple[tuple[str, Level], ...]:
        levels = self.table(key)
        return tuple((rule, levels.level(rule)) for rule in levels.entries)

    def switch(self, key: str) -> bool:
        if not isinstance(value := self.entries[key], bool):
            raise self.error(key, "must be true or false")
        return value

    def level(self, key: str) -> Level:
        if self.entries[key] not in list(Level):
            raise self.error(key, f"has an {unknown('level', str(self.entries[key]), Level)}")
        return Level(self.entries[key])

    def strings(self, key: str) -> tuple[str, ...]:
        return tuple(self._list(key, str, "a list of strings"))

    def documents(self, key: str) -> tuple[TomlDocument, ...]:
        names = self.strings(key)
        try:
            return tuple(self.read(self.file.parent / name) for name in names)
        except (MemlintError, ValueError) as error:
            raise MemlintError(f"{self.file}: {error}") from error

    def patterns(self, key: str, root: Path) -> Patterns | None:
        lines = self.strings(key)
        for line in lines:
            if line and not is_pattern(line):
                raise self.error(key, f"holds {line!r}, which is no pattern")
        return Patterns(root, lines) if lines else None

    def table(self, key: str) -> "_Table":
        entries = self.entries.get(key, {})
        if not isinstance(entries, dict):
            raise self.error(key, "must be a table")
        return _Table(entries, self.file, self.read, f"{self.prefix}{key}.")

    def tables(self, key: str) -> list["_Table"]:
        found = self._list(key, dict, f"a list of tables, each headed [[{self.prefix}{key}]]")
        return [
            _Table(entries, self.file, self.read, f"{self.prefix}{key}[{n}].")
            for n, entries in enumerate(found)
        ]

    def error(self, key: str, problem: str) -> MemlintError:
        return MemlintError(f"{self.file}: `{self.prefix}{key}` {problem}")

    def _list(self, key: str, kind: type, expected: str) -> list[Any]:
        items = self.entries.get(key, [])
        if not isinstance(items, list) or not all(isinstance(item, kind) for item in items):
            raise self.error(key, f"must be {expected}")
        return items


_READERS: dict[str, Callable[[_Table, str], Any]] = {
    **dict.fromkeys(("select", "extend-select", "ignore"), _Table.strings),
    **dict.fromkeys(("op-tables", "rule-files"), _Table.documents),
    **dict.fromkeys(("before-deallocation", "require-proof"), _Table.switch),
    "levels": _Table.levels,
    "leaks-at-exit": _Table.level,
}
