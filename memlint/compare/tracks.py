"""The life of one fault in a pipeline, and the table of what each pass did."""

from collections import Counter
from dataclasses import dataclass, field, replace
from enum import StrEnum

from memlint.compare.changes import Changes
from memlint.findings import Finding, Level

INPUT, NOT_DUMPED = "(input)", "(not dumped)"


class Effect(StrEnum):
    CHANGED = ""
    UNCHANGED = "no change"
    SKIPPED = "not analysed"
    FAILED = "failed"


@dataclass(eq=False)
class Row:
    name: str
    effect: Effect
    number: int
    # How many there are after the pass, those that a later pass mends included.
    findings: int = 0
    # Faults by rule.
    inherits: Counter[str] = field(default_factory=Counter)
    introduces: Counter[str] = field(default_factory=Counter)
    mends: Counter[str] = field(default_factory=Counter)
    hides: Counter[str] = field(default_factory=Counter)


@dataclass(eq=False)
class Track:
    # As in the dump that first shows the fault.
    first: Finding
    born: Row
    # None if the fault was there when its function was first dumped.
    changes: Changes | None
    # The pass may only have brought it into sight.
    was_unseen: bool = False
    # Nothing calls its function, as while the inliner is at work.
    is_in_dead_code: bool = False
    # As in the dump in which it last became more certain or less.
    revised: tuple[Finding, Row] | None = None
    ended: Row | None = None
    is_hidden: bool = False

    @property
    def finding(self) -> Finding:
        return self.revised[0] if self.revised else self.first

    def revise(self, finding: Finding, row: Row) -> None:
        """An op that may free a buffer puts its leak in doubt, but no op undoes what has happened."""
        known = self.finding.level
        if finding.level.rank > known.rank or (finding.level is not known and finding.is_provisional):
            self.revised = finding, row

    @property
    def is_reported(self) -> bool:
        # A pass that breaks a program has a bug even if a later one happens to cover it up.
        finding = self.finding
        is_lasting = finding.level is Level.ERROR and not (finding.is_provisional or self.is_in_dead_code)
        return not self.ended or self.is_hidden or is_lasting or finding.is_unchecked

    def verdict(self) -> Finding:
        finding, message = self.finding, self.finding.message
        remarks = ["not decided before this pass"] if self.was_unseen else []
        if self.revised:
            remarks.append(f"as seen after {self.revised[1].name}")
        if self.ended and not finding.is_unchecked:
            remarks.append(f"{'out of sight' if self.is_hidden else 'gone again'} after {self.ended.name}")
        if remarks:
            message += f" ({'; '.join(remarks)})"
        # Causes are told apart by offsets, which two dumps may share.
        finding = replace(finding, cause=finding.cause and f"{finding.cause} after pass {self.born.number}")
        if not self.changes:
            return replace(finding, message=f"already present in the first dump: {message}")
        finding = replace(finding, pass_changes=self.changes.around(self.first))
        if self.born.name == NOT_DUMPED:
            return replace(finding, message=f"after a pass that was not dumped, {message}")
        return replace(finding, message=message, blamed_pass=self.born.name)
