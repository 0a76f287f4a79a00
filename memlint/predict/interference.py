"""Whether a buffer is written or freed while it and its clone are both alive, which tells the two apart."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from memlint.core.graph import Doubt
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.keys import select
from memlint.findings import Assumes
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import MemRef, Pointer, is_scalar
from memlint.predict.inventory import any_between, operations
from memlint.predict.partition import Partition
from memlint.predict.removal import Removal
from memlint.unit import Unit

# The op that makes a buffer. None stands for all arguments, globals and strangers, which may be one buffer.
Maker = Operation | None
# With a doubt, it is only not known that the op leaves the buffer alone.
Write = tuple[Maker, Doubt | None]


class Interference:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.program = unit.program
        self._loses_track = cache(lambda function: any(map(self._hides, operations(self.program, function))))

    def undisturbed(
        self, function: Function, removals: list[Removal]
    ) -> Iterator[tuple[Removal, list[Doubt]]]:
        """Writes count for all the buffers that the removals would merge, so these hold together too."""
        sides = {it: self._makers(function, (it.clone.operands[0], *it.clone.results)) for it in removals}
        merged: Partition[Maker] = Partition()
        for removal, makers in sides.items():
            merged.join(removal.clone, makers)
        writes: dict[Maker, list[int]] = defaultdict(list)
        frees: dict[Maker, list[int]] = defaultdict(list)
        doubts: dict[Maker, dict[str, list[tuple[int, Doubt]]]] = defaultdict(lambda: defaultdict(list))
        for op in operations(self.program, function):
            for maker, doubt in self._writes(function, op):
                if doubt:
                    doubts[merged.find(maker)][doubt.subject].append((op.start, doubt))
                else:
                    writes[merged.find(maker)].append(op.start)
            for maker in self._makers(function, self._freed(op)):
                frees[maker].append(op.start)
        for removal, makers in sides.items():
            clone, free, _ = removal
            disturbances = (writes[merged.find(clone)], *(frees[maker] for maker in makers))
            if not any(any_between(offsets, clone, free) for offsets in disturbances):
                listed = doubts[merged.find(clone)].values()
                firsts = (it[bisect_right(it, clone.start, key=lambda pair: pair[0]) :][:1] for it in listed)
                yield removal, [doubt for first in firsts for at, doubt in first if at < free.start]

    def _makers(self, function: Function, values: Sequence[Value]) -> set[Maker]:
        referents = self.unit.analysis.referents.get(function)
        if values and (not referents or self._loses_track(function)):
            return {None}
        return {
            maker
            for buffers in (map(referents, values) if referents else ())
            for maker in [b.op if b.storage in (Storage.HEAP, Storage.STACK) else None for b in buffers]
            or [None]
        }

    def _hides(self, op: Operation) -> bool:
        """A buffer passes through memory or an unknown op, so any two in its function may be the same."""
        effects = self.program.behaviour(op)
        passed = op.operands[:1] if effects.stores else op.results if effects.loads or effects.unknown else ()
        return bool(effects.keeps) or any(
            type(self.program.type_of(it)) in (MemRef, Pointer) for it in passed
        )

    def _callee(self, op: Operation) -> Function | None:
        return self.program.callee(op) if self.program.effects(op).control is Control.CALL else None

    def _freed(self, op: Operation) -> Sequence[Value]:
        effects = self.program.behaviour(op)
        if effects.frees_unless_retained or self._callee(op) in self.unit.analysis.freeing:
            return op.operands
        return select(op.operands, effects.frees)

    def _writes(self, function: Function, op: Operation, by_callee: bool = True) -> list[Write]:
        effects, callee = self.program.behaviour(op), self._callee(op)
        doubts: list[Doubt | None]
        if callee:
            doubts = list(self._outside_writes[callee].values()) if by_callee else []
            # A callee that frees its argument may lose a clone itself, and then returns that argument.
            doubts += [None] * bool(by_callee and op.results and callee in self.unit.analysis.freeing)
        elif effects.unknown or effects.control is Control.CALL:
            name = spelling.symbol(op) if "call" in effects.traits else ""
            doubts = [Doubt(Assumes.UNKNOWN_WRITE, op, f"@{name}" if name else op.name)]
        else:
            return [(maker, None) for maker in self._makers(function, _destinations(op, effects))]
        given = self._makers(function, [it for it in op.operands if not is_scalar(self.program.type_of(it))])
        makers = given | {None} if "call" in effects.traits or callee else given
        return [(maker, doubt) for maker in makers for doubt in doubts]

    @cached_property
    def _outside_writes(self) -> dict[Function, dict[bool, Doubt | None]]:
        """For each called function: one certain and one doubtful write to a buffer that is not its own."""
        calls = self.program.calls
        found: dict[Function, dict[bool, Doubt | None]] = defaultdict(dict)
        for group in calls.groups:
            own = (
                write
                for function in group
                for op in (operations(self.program, function) if calls.callers[function] else ())
                for write in self._writes(function, op, by_callee=False)
            )
            writes = {bool(doubt): doubt for maker, doubt in own if maker is None}
            for callee in (callee for function in group for callee in calls.callees[function]):
                writes = found[callee] | writes
            found |= dict.fromkeys(group, writes)
        return found


def _destinations(op: Operation, effects: Effects) -> Sequence[Value]:
    outputs = spelling.inputs_and_outputs(op)[1] if effects.writes and not op.head.generic else ()
    return outputs or select(op.operands, effects.writes)
