"""One version of an open file, and what checking it gave. It knows nothing of the protocol."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from memlint.errors import MemlintError
from memlint.findings import Finding, Outcome
from memlint.rule import Rule
from memlint.run.reading import decode
from memlint.run.session import Session
from memlint.run.tasks import Action, Request, contained
from memlint.syntax.source import Source
from memlint.unit import Unit

Stamp = tuple[int, int] | None


class Setup(NamedTuple):
    # Each check has a session of its own, which reads the settings as they are then.
    new_session: Callable[[], Session]
    # The tables and rule files on the command line. There is no session while one of them is missing.
    files: tuple[Path, ...]


class Document:
    def __init__(self, path: str, text: str, setup: Setup) -> None:
        # A space in place of a byte order mark keeps the columns.
        self.source = Source(path, " " + text[1:] if text.startswith("\ufeff") else text)
        self.units: list[Unit] = []
        self.findings: list[Finding] = []
        # Why it could not be checked.
        self.failure = ""
        self._setup = setup
        self._session: Session | None = None
        self._stamps: dict[Path, Stamp] = {}
        self._is_stale = False

    def cancel(self) -> None:
        self._is_stale = True

    def check(self) -> None:
        outcome = contained(self.source.path, self._lint)
        self.findings, self.failure = outcome.findings, "".join(outcome.failures[:1])
        read = self._session.project.files_read if self._session else ()
        self._stamps = {path: _stamp(path) for path in (*self._setup.files, *read)}

    def _lint(self) -> Outcome:
        path = self.source.path
        session = self._session = self._setup.new_session()
        if session.excludes(path):
            return Outcome()
        # Refuses what `check` refuses, such as a log of dumps.
        decode(path, self.source.text.encode(errors="replace"))
        checker = session.checker(path)
        rules = (replace(rule, check=partial(self._unless_stale, rule)) for rule in checker.rules)
        self.units, outcome = checker.with_rules(*rules).lint(self.source)
        return outcome

    def _unless_stale(self, rule: Rule, unit: Unit) -> Iterable[Finding]:
        if self._is_stale:
            raise MemlintError("the text has changed")
        return rule.check(unit)

    @cached_property
    def findings_with_fixes(self) -> list[Finding]:
        """Fixes cost as much as the check, so they wait until they are asked for."""
        if not self._session:
            return []
        suggest = partial(self._session.check_source, self.source, Request(Action.SUGGEST, unsafe=True))
        return contained(self.source.path, suggest).findings or self.findings

    @property
    def has_new_settings(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
