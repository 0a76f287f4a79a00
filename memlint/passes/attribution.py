"""Finds which of several removed clones a fault comes from."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property

from memlint.analysis.faults import Fault
from memlint.graphs.functions import Function
from memlint.ir import Operation, Value
from memlint.passes.reach import reachable
from memlint.unit import Unit

# Chains of clones are followed back this far, which keeps thousands of faults on one chain cheap.
_LONGEST_CHAIN = 32


class Attribution:
    """All ops are those of the program that still has its clones."""

    def __init__(self, unit: Unit, removed: Collection[Operation], suspects: Iterable[Operation]) -> None:
        self.unit = unit
        self.removed = removed
        self.suspects = dict.fromkeys(suspects)
        self._functions = {function.body: function for function in unit.program.functions}

    def function_of(self, op: Operation) -> Function:
        while op.block.region not in self._functions and op.parent:
            op = op.parent
        return self._functions[op.block.region]

    def culprit(self, fault: Fault) -> Operation:
        """For a fault that the removals are known to bring about."""
        buffer = fault.buffer
        return (
            self.between((fault.op, *fault.calls), fault.freed_at, buffer.op)
            or self.made_from((buffer.op, *buffer.origins))
            or min(self.suspects, key=lambda clone: abs(clone.start - fault.op.start))
        )

    def between(
        self, use: Sequence[Operation], free: Sequence[Operation], buffer: Operation | None
    ) -> Operation | None:
        """The clone that kept a use and a free apart. Each comes with the calls that lead to it."""
        used, freed = self._lineage_of(use, buffer), self._lineage_of(free, buffer)
        one_sided = [op for op in (*used, *freed) if (op in used) != (op in freed)]
        return next((op for op in (*one_sided, *used) if op in self.suspects), None)

    def made_from(self, buffer: Iterable[Operation | None]) -> Operation | None:
        """A clone of the buffer that one of these ops makes."""
        return next((self._clones_of[op] for op in buffer if op in self._clones_of), None)

    @cached_property
    def _clones_of(self) -> dict[Operation | None, Operation]:
        return {maker: clone for clone in self.suspects for maker in self._lineage(clone, clone.operands[0])}

    def _lineage_of(self, ops: Sequence[Operation], buffer: Operation | None) -> dict[Operation | None, None]:
        """Of the operands that lead back to the faulty buffer or, if that cannot be told, of all."""
        lineages = [self._lineage(op, operand) for op in ops for operand in op.operands]
        fitting = [lineage for lineage in lineages if buffer in lineage]
        return {maker: None for lineage in fitting or lineages for maker in lineage}

    def _lineage(self, user: Operation, operand: Value) -> dict[Operation | None, None]:
        """The ops that may have made the operand's buffer, and through removed clones their sources'."""
        followed: list[Operation] = []

        def sources(op: Operation | None) -> list[Operation | None]:
            if not op or op not in self.removed or len(followed) == _LONGEST_CHAIN:
                return []
            followed.append(op)
            return self._makers(op, op.operands[0])

        return reachable(self._makers(user, operand), sources)

    def _makers(self, user: Operation, operand: Value) -> list[Operation | None]:
        referents = self.unit.analysis.referents.get(self.function_of(user))
        return (
            [op for buffer in referents(operand) for op in (buffer.op, *buffer.origins)] if referents else []
        )
