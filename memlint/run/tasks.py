"""What is done to one input, in this process or in a worker: read, check, perhaps fix, and remember."""

import codecs
from collections.abc import Callable
from enum import Enum, auto
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from memlint.checking.relays import Takers
from memlint.config.settings import Settings
from memlint.errors import MemlintError, internal_error
from memlint.findings import Outcome
from memlint.run.garbage import make_room
from memlint.run.reading import BYTECODE_MAGIC, decode, read_bytes
from memlint.syntax.source import Source

if TYPE_CHECKING:
    from memlint.checking.checker import Checker
    from memlint.config.baseline import Baseline
    from memlint.run.cache import CacheEntry


class Job(Enum):
    """What is to become of fixes."""

    SUGGEST = auto()  # attach them to the findings
    WRITE = auto()  # to the file
    PRINT = auto()  # the fixed text
    DIFF = auto()


class Request(NamedTuple):
    action: Job
    unsafe: bool = False
    # Its findings are left alone.
    baseline: "Baseline | None" = None


class Task(NamedTuple):
    path: str
    settings: Settings
    fixes: Request | None = None
    cache: Path | None = None
    # Of an input that can be read only once.
    content: bytes | bytearray | None = None
    # What the run's other files say of the functions that this one declares. None until they are checked.
    takers: Takers | None = None

    @property
    def makes_fixes(self) -> bool:
        return bool(self.fixes and self.fixes.action is not Job.SUGGEST)

    def waits_for_others(self, outcome: Outcome) -> bool:
        """No fix is made while another file may yet show it to be wrong."""
        return self.takers is None and self.makes_fixes and bool(outcome.borrowers)

    def recall(self) -> Outcome | None:
        known = entry.load() if (entry := self._entry()) else None
        return None if known and known.findings and self.makes_fixes else known

    def _entry(self) -> "CacheEntry | None":
        if not self.cache or self.content is not None:
            return None
        from memlint.run.cache import cache_entry

        suggestions = self.fixes.unsafe if self.fixes and not self.makes_fixes else None
        return cache_entry(self.cache, self.path, self.settings, suggestions, self.takers or {})

    def run(self) -> Outcome:
        return contained(self.path, self._run)

    def _run(self) -> Outcome:
        content = read_bytes(self.path) if self.content is None else self.content
        make_room(len(content))
        source = decode(self.path, content, self.settings.opt_tool)
        if content.startswith(BYTECODE_MAGIC):
            return self._check_bytecode(source, bytes(content))
        entry = self._entry()
        key = entry.key(content) if entry else b""
        if self.fixes and self.makes_fixes:
            outcome = self._fix(source, content, self.fixes)
        else:
            del content  # A file of weights should be in memory once.
            outcome = self.check(source)
        if not source.text or source.text.isspace():
            outcome.notices.append(f"{self.path}: the file is empty")
        is_plain = not (self.makes_fixes and (outcome.findings or outcome.fixed))
        if entry and is_plain and not outcome.failures:
            entry.store(key, outcome)
        return outcome

    def _check_bytecode(self, source: Source, content: bytes) -> Outcome:
        """Its text is the tool's, so there is nothing to edit and no telling when it is stale."""
        outcome = self.checker().check(source)
        if self.makes_fixes and outcome.findings:
            outcome.notices.append(f"{self.path}: bytecode is not fixed; convert it to text first")
        if self.fixes and self.fixes.action is Job.PRINT:
            outcome.printed.append(content)
        return outcome

    def checker(self) -> "Checker":
        from memlint.config.checkers import checker_for

        return checker_for(self.settings).knowing(self.takers or {})

    def check(self, source: Source) -> Outcome:
        if self.fixes:
            from memlint.fixes.fixer import suggest

            return suggest(source, self.checker().lint, self.fixes.unsafe)
        return self.checker().check(source)

    def _fix(self, source: Source, content: bytes | bytearray, request: Request) -> Outcome:
        from memlint.fixes.fixer import fix
        from memlint.run.patches import patch
        from memlint.run.writing import replace_content

        lint = self.checker().lint
        _, unfixed = first = lint(source)
        if self.waits_for_others(unfixed):
            return unfixed
        hide = request.baseline.hide if request.baseline else None
        fixed = fix(source, lambda it: first if it is source else lint(it), request.unsafe, hide)
        revision, outcome = fixed.revision, fixed.outcome
        mark = "\ufeff" if content.startswith(codecs.BOM_UTF8) else ""
        if request.action is Job.PRINT:
            outcome.printed.append(_encode(mark + revision.text))
        elif revision.changes and request.action is Job.DIFF:
            outcome.printed.append(_encode(patch(source.path, revision, mark)))
        elif revision.changes:
            try:
                replace_content(source.path, content, _encode(mark + revision.text))
            except MemlintError as error:
                outcome = self._replace(fixes=None).check(source)
                outcome.failures.append(str(error))
        return outcome


def contained(path: str, work: Callable[[], Outcome]) -> Outcome:
    """Never raises: what goes wrong becomes a failure that names the input."""
    try:
        return work()
    except MemlintError as error:
        return Outcome(failures=[str(error) if str(error).startswith(path) else f"{path}: {error}"])
    except MemoryError:
        return Outcome(failures=[f"{path}: not enough memory to check it"])
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # A panic in the BDD library is no `Exception`.
        return Outcome(failures=[f"{path}: {internal_error(error)}"])


def _encode(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
