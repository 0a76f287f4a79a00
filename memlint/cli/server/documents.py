"""One version of an open file, and what can be asked about it. It knows nothing of the protocol."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from memlint.cli.server.hover import describe
from memlint.findings import Finding, Label, Outcome
from memlint.run.reading import decode
from memlint.run.session import Session
from memlint.run.tasks import Job, Request, contained
from memlint.syntax.source import Source
from memlint.unit import Unit

Stamp = tuple[int, int] | None

# The IR of so many versions is kept for hovering. That of any other is made again.
REMEMBERED = 4


class Setup(NamedTuple):
    # Each check has a session of its own, which reads the settings as they are then.
    new_session: Callable[[], Session]
    # The tables and rule files on the command line. There is no session while one of them is missing.
    files: tuple[Path, ...]


class CheckResult(NamedTuple):
    findings: list[Finding]
    # Why the file could not be checked.
    failure: str
    # Of the settings that it rests on.
    stamps: dict[Path, Stamp]

    @property
    def has_new_settings(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self.stamps.items())


@dataclass(frozen=True)
class Document:
    path: str
    text: str
    # Tells apart two checks of one text, between which the settings may have changed.
    serial: int
    setup: Setup = field(compare=False)

    @property
    def source(self) -> Source:
        # A space in place of a byte order mark keeps the columns.
        return Source(self.path, " " + self.text[1:] if self.text.startswith("\ufeff") else self.text)

    def check(self) -> CheckResult:
        return _lint(self)[0]

    def describe(self, offset: int) -> Label | None:
        return describe(_lint(self)[1], offset)

    def findings_with_fixes(self) -> list[Finding]:
        """Fixes cost as much as the check, so they wait until they are asked for."""
        return _suggest(self).findings or self.check().findings


@lru_cache(REMEMBERED)
def _lint(document: Document) -> tuple[CheckResult, list[Unit]]:
    units: list[Unit] = []
    read: list[set[Path]] = []

    def lint() -> Outcome:
        session = document.setup.new_session()
        read.append(session.project.files_read)
        if session.excludes(document.path):
            return Outcome()
        # Refuses what `check` refuses, such as a log of dumps.
        decode(document.path, document.text.encode(errors="replace"))
        units[:], outcome = session.checker(document.path).lint(document.source)
        return outcome

    outcome = contained(document.path, lint)
    stamps = {path: _stamp(path) for path in set(document.setup.files).union(*read)}
    return CheckResult(outcome.findings, "".join(outcome.failures[:1]), stamps), units


@lru_cache(REMEMBERED)
def _suggest(document: Document) -> Outcome:
    request = Request(Job.SUGGEST, unsafe=True)
    return contained(
        document.path, lambda: document.setup.new_session().check_source(document.source, request)
    )


def _stamp(path: Path) -> Stamp:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
