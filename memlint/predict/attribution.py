"""Finds which of several removed clones a fault comes from. All ops are of the program that has them."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from memlint.checks.ownership.faults import Fault
from memlint.ir import Operation, Value
from memlint.unit import Unit

# Chains of clones are followed back this far, which keeps thousands of faults on one chain cheap.
_LONGEST_CHAIN = 32

# The ops that may have made a buffer, nearest first; None for an argument.
Lineage = dict[Operation | None, None]


class Attribution:
    def __init__(self, unit: Unit, removed: Collection[Operation]) -> None:
        self.unit = unit
        self.removed = removed

    def culprit(self, fault: Fault, *suspects: Collection[Operation]) -> Operation:
        """For a fault that the removals are known to bring about. The likeliest suspects come first."""
        buffer = fault.buffer
        one_sided, shared = self.involved((fault.op, *fault.calls), fault.freed_at, buffer.op)
        for clones in (one_sided + shared, self.clones_of((buffer.op, *buffer.origins))):
            for group in suspects:
                if found := next((clone for clone in clones if clone in group), None):
                    return found
        return min(next(filter(None, suspects)), key=lambda clone: abs(clone.start - fault.op.start))

    def involved(
        self, use: Sequence[Operation], free: Sequence[Operation], buffer: Operation | None
    ) -> tuple[list[Operation], list[Operation]]:
        """The removed clones that kept a use and a free apart, and those that both go through, nearest first.

        The use and the free each come with the calls that lead to them.
        """
        used, freed = self._lineage_of(use, buffer), self._lineage_of(free, buffer)
        clones = [op for op in used | freed if op and op in self.removed]
        shared = [op for op in clones if op in used and op in freed]
        return [op for op in clones if op not in shared], shared

    def clones_of(self, makers: Iterable[Operation | None]) -> list[Operation]:
        """The removed clones of the buffers that these ops make."""
        return [clone for maker in makers for clone in self._clones_by_maker.get(maker, ())]

    @cached_property
    def _clones_by_maker(self) -> dict[Operation | None, list[Operation]]:
        clones = defaultdict(list)
        for clone in self.removed:
            for maker in self._lineage(clone, clone.operands[0]):
                clones[maker].append(clone)
        return clones

    def _lineage_of(self, ops: Sequence[Operation], buffer: Operation | None) -> Lineage:
        """Of each op's operands that lead back to the faulty buffer or, if that cannot be told, of all."""
        merged: Lineage = {}
        for op in ops:
            lineages = [self._lineage(op, operand) for operand in op.operands]
            for lineage in [lineage for lineage in lineages if buffer in lineage] or lineages:
                merged |= lineage
        return merged

    def _lineage(self, user: Operation, operand: Value) -> Lineage:
        makers = self._makers(user, operand)
        lineage, clones = dict.fromkeys(makers), 0
        for op in makers:
            if op and op in self.removed and (clones := clones + 1) <= _LONGEST_CHAIN:
                sources = [it for it in self._makers(op, op.operands[0]) if it not in lineage]
                lineage |= dict.fromkeys(sources)
                makers += sources
        return lineage

    def _makers(self, user: Operation, operand: Value) -> list[Operation | None]:
        buffers = self.unit.analysis.buffers_in(self.unit.program.function_of(user), operand)
        return [op for buffer in buffers for op in (buffer.op, *buffer.origins)]
