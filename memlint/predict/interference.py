"""Whether a buffer is written or freed while it and its clone are both alive, which tells the two apart."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects, Storage
from memlint.dialects.keys import select
from memlint.graphs.functions import Function
from memlint.ir import Operation, Value
from memlint.predict.inventory import any_between, callers_in, operations
from memlint.predict.reach import reachable
from memlint.predict.removal import Removal
from memlint.unit import Unit

# The op that makes a buffer. None stands for all arguments, globals and strangers, which may be one buffer.
Maker = Operation | None


class Interference:
    def __init__(self, unit: Unit) -> None:
        self.unit = unit
        self.program = unit.program
        self._is_opaque: dict[Function, bool] = {}

    def undisturbed(self, function: Function, removals: list[Removal]) -> list[Removal]:
        """Writes count for all the buffers that the removals would merge, so these hold together too."""
        families = self._families(function, removals)
        writes: dict[Maker, list[int]] = defaultdict(list)
        frees: dict[Maker, list[int]] = defaultdict(list)
        for op in operations(self.program, function):
            for maker in self._written(function, op):
                writes[families.get(maker, maker)].append(op.start)
            for maker in self._makers(function, self._freed(op)):
                frees[maker].append(op.start)
        return [
            removal
            for removal in removals
            if not any(
                any_between(offsets, removal.clone, removal.free)
                for maker in self._both_sides(function, removal.clone)
                for offsets in (writes[families[maker]], frees[maker])
            )
        ]

    def _both_sides(self, function: Function, clone: Operation) -> set[Maker]:
        return self._makers(function, (clone.operands[0], clone.results[0]))

    def _families(self, function: Function, removals: list[Removal]) -> dict[Maker, Maker]:
        """For each buffer that a removal merges with others, one of them that stands for all."""
        merged: dict[Maker, list[Maker]] = defaultdict(list)
        for removal in removals:
            for maker in self._both_sides(function, removal.clone):
                merged[maker].append(removal.clone)
                merged[removal.clone].append(maker)
        families: dict[Maker, Maker] = {}
        for maker in merged:
            if maker not in families:
                families |= dict.fromkeys(reachable([maker], merged.__getitem__), maker)
        return families

    def _makers(self, function: Function, values: Sequence[Value]) -> set[Maker]:
        referents = self.unit.analysis.referents.get(function)
        if not values:
            return set()
        if not referents or self._loses_track(function):
            return {None}
        return {
            maker
            for buffers in map(referents, values)
            for maker in [b.op if b.storage in (Storage.HEAP, Storage.STACK) else None for b in buffers]
            or [None]
        }

    def _loses_track(self, function: Function) -> bool:
        """Buffers pass through memory or unknown ops there, so any two may be the same."""
        if function not in self._is_opaque:
            self._is_opaque[function] = any(map(self._hides_buffer, operations(self.program, function)))
        return self._is_opaque[function]

    def _hides_buffer(self, op: Operation) -> bool:
        effects, expand = self.program.behaviour(op), self.program.module.expand
        if effects.loads or effects.stores:
            return any(expand(type_).count("memref") > 1 for type_ in op.types[0])
        results = (expand(op.result_type(index)) for index in range(len(op.results)))
        return bool(effects.keeps) or (effects.unknown and any(map(spelling.is_memref, results)))

    def _freed(self, op: Operation) -> Sequence[Value]:
        effects = self.program.behaviour(op)
        if effects.frees_unless_retained or self._callee(op) in self.unit.analysis.freeing:
            return op.operands
        return select(op.operands, effects.frees)

    def _written(self, function: Function, op: Operation) -> set[Maker]:
        callee = self._callee(op)
        # A callee that frees its argument may lose a clone itself, and then returns that argument.
        if callee in self._writers or (op.results and callee in self.unit.analysis.freeing):
            return self._makers(function, op.operands) | {None}
        return self._makers(function, _destinations(op, self.program.behaviour(op)))

    def _callee(self, op: Operation) -> Function | None:
        return self.program.callee(op) if self.program.effects(op).control is Control.CALL else None

    @cached_property
    def _writers(self) -> dict[Function, None]:
        """The called functions that may write to a buffer other than their own."""
        callers = callers_in(self.program.functions)
        return reachable([f for f in callers if any(self._writes_outside(f))], callers.__getitem__)

    def _writes_outside(self, function: Function) -> Iterator[bool]:
        for op in operations(self.program, function):
            for maker in self._makers(function, _destinations(op, self.program.behaviour(op))):
                yield maker is None


def _destinations(op: Operation, effects: Effects) -> Sequence[Value]:
    """The operands that the op writes to. Unknown ops and declarations are taken to read theirs."""
    if effects.unknown:
        return ()
    if not effects.writes or "outs" not in op.head.words:
        return select(op.operands, effects.writes)
    inputs = op.head.words[: op.head.words.index("outs")]
    return op.operands[sum(word[0] == "%" for word in inputs) :]
