"""A module on its way to being fixed, which remembers what was wrong with it at the start."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from memlint.analysis.faults import Fault, FaultKind
from memlint.findings import Finding, Level
from memlint.fixes.phrases import Phrases
from memlint.fixes.text import Change, Revision
from memlint.ir import Operation
from memlint.syntax.parser import parse_chunk
from memlint.syntax.source import Source
from memlint.unit import Unit

LEAK, REDUNDANT_CLONE = "leak", "redundant-clone"
UNSAFE_RULES = {
    FaultKind.DOUBLE_FREE: "double-free",
    FaultKind.USE_AFTER_FREE: "use-after-free",
    FaultKind.RACE: "use-after-free",
    FaultKind.INVALID_FREE: "invalid-free",
    FaultKind.MISMATCHED_FREE: "mismatched-free",
    FaultKind.STACK_ESCAPE: "stack-escape",
}

# A rule's id, and the offset of the op that it reports.
Mark = tuple[str, int]


def mark_of(finding: Finding, source: Source) -> Mark:
    return finding.rule, source.line_starts[finding.place.line - 1] + finding.place.column - 1


def mark_of_fault(fault: Fault) -> Mark:
    rule = LEAK if fault.kind is FaultKind.LEAK else UNSAFE_RULES.get(fault.kind, fault.kind.name)
    return rule, fault.op.start


def may_be_fixed(finding: Finding, unsafe: bool) -> bool:
    if finding.rule == LEAK:
        return finding.level is Level.ERROR
    return finding.rule == REDUNDANT_CLONE or (unsafe and finding.rule in UNSAFE_RULES.values())


@dataclass(frozen=True)
class Draft:
    unit: Unit
    # The findings to fix, and all faults that are not the fixes' doing.
    wanted: frozenset[Mark]
    known: frozenset[Mark]
    # Leads from the file's text to the unit's.
    revision: Revision
    # Leaks that have been fixed. They may remain only as warnings, on paths where an unknown op has a say.
    promised: frozenset[Mark] = frozenset()

    @staticmethod
    def of(unit: Unit, wanted: Iterable[Mark]) -> "Draft":
        known = frozenset(map(mark_of_fault, unit.analysis.faults))
        return Draft(unit, frozenset(wanted), known, Revision(unit.source.text))

    @cached_property
    def phrases(self) -> Phrases:
        return Phrases(self.unit.program)

    @property
    def is_readable(self) -> bool:
        return not (self.unit.module.syntax_errors or self.unit.module.invalid or self.unit.analysis.invalid)

    def wants(self, rule: str, op: Operation) -> bool:
        return (rule, op.start) in self.wanted

    def is_new(self, fault: Fault) -> bool:
        mark = mark_of_fault(fault)
        return mark not in self.known or (mark in self.promised and not fault.keeper)

    def wanted_leaks(self) -> list[Fault]:
        leaks = self.unit.analysis.of_kind(FaultKind.LEAK)
        return [leak for leak in leaks if self.wants(LEAK, leak.op) and not leak.keeper]

    def changed(self, changes: Iterable[Change]) -> "Draft":
        """Parses only this module anew, so that a file of many costs no more than each of them alone."""
        unit, module = self.unit, self.unit.module
        step = Revision(unit.source.text, changes, module.start, module.end)
        source = Source(unit.source.path, step.text)
        after = Unit(source, parse_chunk(step.text, 0, len(step.text)), unit.tables, unit.lit, False)

        def moved(marks: frozenset[Mark]) -> frozenset[Mark]:
            return frozenset((rule, step.moved(at)) for rule, at in marks if step.keeps(at))

        return Draft(
            after, moved(self.wanted), moved(self.known), self.revision.then(step), moved(self.promised)
        )
