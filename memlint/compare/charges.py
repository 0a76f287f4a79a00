"""Words the findings that one pass introduces, with the lines that they were before it."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from memlint.analysis.faults import Fault
from memlint.compare.alignment import Alignment
from memlint.compare.assembly import assemble
from memlint.compare.versions import Version
from memlint.findings import Finding, Label
from memlint.syntax.dumps import Key, Piece
from memlint.unit import Unit


class Charge:
    """`flag` is empty if the pass is not known."""

    def __init__(self, flag: str, old: dict[Key, Piece], version: Version) -> None:
        self.flag = flag
        self.old = old
        self.version = version

    @cached_property
    def _alignment(self) -> Alignment:
        return Alignment(assemble(self.old, self.version.options).units, self.version.units)

    def worded(self, index: int) -> Finding:
        finding, fault = self.version.outcome.findings[index], self.version.faults[index]
        return replace(
            finding,
            message=finding.message if self.flag else f"after a pass that was not dumped, {finding.message}",
            trace=(*(self._lines_before(*fault) if fault else ()), *finding.trace),
            blamed_pass=self.flag,
        )

    def _lines_before(self, unit: Unit, fault: Fault) -> Iterator[Label]:
        earlier, maker = self._alignment.earlier, fault.buffer.op
        steps = [
            (earlier(unit, maker) if maker else None, "the buffer"),
            (self._alignment.vanished_clone(unit, fault), "a clone, which is now gone"),
            *((earlier(unit, op), "the free") for op in fault.freed_at[:1]),
            *((was, "its free") for was in self._alignment.former_frees(unit, fault)),
            (earlier(unit, fault.op) if fault.op is not maker else None, "the op that is now faulty"),
        ]
        for was, text in steps:
            if was:
                yield was[0].label(was[1], f"before {self.flag or 'that pass'}: {text}")
