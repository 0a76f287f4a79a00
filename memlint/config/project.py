"""Finds the settings that apply to each file: those of the nearest settings file, then the user's flags."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from memlint.config.documents import TomlDocument, read_document, read_found_document
from memlint.config.paths import absolute
from memlint.config.registry import enabled_rules, find_rule
from memlint.config.settings import Settings
from memlint.errors import MemlintError
from memlint.rule import Rule

if TYPE_CHECKING:
    from memlint.config.settings_file import SettingsFile

FILE_NAMES = ("memlint.toml", "pyproject.toml")


@dataclass
class Project:
    flags: Settings = field(default_factory=Settings)
    # One settings file for everything, or none at all, in place of the search.
    config: Path | None = None
    isolated: bool = False
    allow_rule_files: bool = False
    # The files that were read or looked for. While none changes, neither do the settings.
    files_read: set[Path] = field(default_factory=set, init=False)
    _files: dict[Path, "SettingsFile | None"] = field(default_factory=dict, init=False)
    _with_flags: dict[Settings, Settings] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        self.files_read.update(document.path for document in (*self.flags.op_tables, *self.flags.rule_files))

    def settings_for(self, path: str) -> Settings:
        location = absolute(path)
        file = self.settings_file(location.parent)
        settings = file.settings_for(location) if file else Settings()
        if settings not in self._with_flags:
            merged = settings.then(self.flags)
            _validate(merged)
            self._with_flags[settings] = merged
        return self._with_flags[settings]

    def rules(self) -> Iterator[Rule]:
        """The rules that are on for any file asked about so far. None is imported until this is iterated."""
        yield from {
            rule.id: rule for used in self._with_flags.values() for rule in enabled_rules(used)
        }.values()

    def settings_file(self, folder: Path) -> "SettingsFile | None":
        """The file that governs an absolute folder."""
        if self.isolated:
            return None
        if self.config:
            folder = Path.cwd()
        if folder not in self._files:
            self._files[folder] = self._named(self.config, folder) if self.config else self._search(folder)
        return self._files[folder]

    def _named(self, path: Path, root: Path) -> "SettingsFile":
        self.files_read.add(absolute(path))
        if not (file := self._parse(read_document(path), root)):
            raise MemlintError(f"{path}: has no [tool.memlint] table")
        return file

    def _search(self, folder: Path) -> "SettingsFile | None":
        for path in (folder / name for name in FILE_NAMES):
            self.files_read.add(path)
            if os.path.lexists(path) and (file := self._parse(self._read(path), folder)):
                return file
        return self.settings_file(folder.parent) if folder.parent != folder else None

    def _read(self, path: Path) -> TomlDocument:
        self.files_read.add(absolute(path))
        return read_found_document(path)

    def _parse(self, document: TomlDocument, root: Path) -> "SettingsFile | None":
        from memlint.config.settings_file import read_settings_file

        path = document.path
        if not (file := read_settings_file(document, root, self._read)):
            return None
        if file.settings.rule_files and not self.allow_rule_files:
            raise MemlintError(
                f"{path}: `rule-files` runs Python code; if you trust it, pass --allow-rule-files"
            )
        base = file.settings.then(Settings(rule_files=self.flags.rule_files))
        try:
            for settings in (base, *(base.then(override) for _, override in file.overrides)):
                _validate(settings)
        except MemlintError as error:
            raise MemlintError(f"{path}: {error}") from error
        return file


def _validate(settings: Settings) -> None:
    """Fails once and early, where checking would fail on every file."""
    for name in settings.named_rules:
        find_rule(name, settings)
    if settings.rule_files:
        enabled_rules(settings)
    if settings.op_tables:
        from memlint.config.checkers import tables_of

        tables_of(settings.op_tables)
