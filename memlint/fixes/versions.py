"""A checked text on its way to being fixed, which remembers what was wrong with it at the start."""

from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.errors import MemlintError, internal_error
from memlint.findings import Finding, Level, Outcome
from memlint.fixes.editing.text import Change, Revision
from memlint.fixes.rewrites import Defect, defect_of
from memlint.syntax.source import Source
from memlint.unit import Unit

Lint = Callable[[Source], tuple[list[Unit], Outcome]]

REDUNDANT_CLONE = "REDUNDANT_CLONE"
# Their fixes change what the author wrote.
WRONG_FREES = (
    *(FaultKind.DOUBLE_FREE, FaultKind.USE_AFTER_FREE, FaultKind.RACE),
    *(FaultKind.INVALID_FREE, FaultKind.MISMATCHED_FREE, FaultKind.STACK_ESCAPE),
)


class Focus(NamedTuple):
    """Which findings are to be fixed."""

    lint: Lint
    unsafe: bool
    hide: Callable[[Outcome], None] | None = None

    def covers(self, finding: Finding) -> bool:
        if not finding.subject or (finding.assumptions and not self.unsafe):
            return False
        if (kind := finding.subject.kind) == FaultKind.LEAK.name:
            # The settings or a lit test's RUN lines may say that it does not matter.
            return finding.level is (Level.WARNING if finding.assumptions else Level.ERROR)
        return kind == REDUNDANT_CLONE or (self.unsafe and any(kind == it.name for it in WRONG_FREES))


class Version:
    def __init__(self, source: Source, scope: Focus) -> None:
        self.source = source
        self.scope = scope
        self.units, self.outcome = scope.lint(source)
        # Leads from the first version's text to this one's.
        self.revision = Revision(source.text)

    @cached_property
    def wanted(self) -> dict[Defect, Finding]:
        shown = Outcome(list(self.outcome.findings))
        if self.scope.hide and shown.findings:
            self.scope.hide(shown)
        return {
            (it.subject.kind, it.offset): it for it in shown.findings if it.subject and self.scope.covers(it)
        }

    @cached_property
    def known(self) -> dict[Defect, bool]:
        """The faults that are not the fixes' doing, and whether each may be a certain one."""
        faults = [fault for unit in self.units for fault in unit.analysis.faults]
        return {defect_of(it): not it.doubts for it in sorted(faults, key=lambda it: not it.doubts)}

    @contextmanager
    def keeping_findings(self) -> Iterator[None]:
        """Whatever goes wrong with the fixes costs only fixes."""
        try:
            yield
        except (KeyboardInterrupt, SystemExit):
            raise
        except BaseException as error:  # A panic in the BDD library is no `Exception`.
            cause = error if isinstance(error, MemlintError) else internal_error(error)
            self.outcome.notices.append(f"{self.source.path}: some fixes could not be planned: {cause}")

    def is_new(self, fault: Fault) -> bool:
        may_be_certain = self.known.get(defect_of(fault))
        return may_be_certain is None or not (may_be_certain or fault.doubts)

    def is_wanted(self, fault: Fault) -> bool:
        return defect_of(fault) in self.wanted and (self.scope.unsafe or not fault.doubts)

    def readable(self) -> Iterator[tuple[int, Unit]]:
        """The chunks that are valid MLIR, with their numbers."""
        for number, unit in enumerate(self.units):
            if not (unit.module.syntax_errors or unit.module.invalid or unit.analysis.invalid):
                yield number, unit

    def edited(self, changes: Iterable[Change], cured: Collection[Defect]) -> "Version":
        """A certain fault that is cured may stay as a doubtful one, where an unknown op has a say."""
        step = Revision(self.source.text, changes)
        after = Version(Source(self.source.path, step.text), self.scope)
        after.revision = self.revision.then(step)
        after.known = {
            (kind, step.moved(at)): is_certain and (kind, at) not in cured
            for (kind, at), is_certain in self.known.items()
            if step.keeps(at) and (is_certain or (kind, at) not in cured)
        }
        return after
