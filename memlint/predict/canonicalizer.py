"""A model of the clone removal in MLIR's canonicalizer, and the faults that it would bring about.

The canonicalizer visits ops in the order of the text, again and again until nothing changes. It folds a cast
into a free, or joins two blocks, when it gets there, so a clone sees those changes only on the next round.
"""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.dialects.effects import ViewKind
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Type, is_same
from memlint.predict.casts import can_cast, is_ranked
from memlint.predict.inventory import Inventory, cast_types, inventories
from memlint.predict.removal import Removal, try_out
from memlint.unit import Unit

# The canonicalizer's own limit.
_ROUNDS = 10


class UnsafeRemoval(NamedTuple):
    removal: Removal
    # The worst that is certain without the clone; None if the rewritten program was too hard to decide.
    fault: Fault | None
    # The removal of the clone's source, if that is a clone too.
    follows: Removal | None


def unsafe_removals(unit: Unit) -> list[UnsafeRemoval]:
    removals = {r.clone: r for inventory in inventories(unit) for r in Canonicalizer(inventory).run()}
    new, undecided = try_out(unit, removals.values())
    present = {(fault.kind, fault.buffer.op) for fault in unit.analysis.faults}
    unsafe: dict[Operation, Fault | None] = {it.clone: None for it in removals.values() if it in undecided}
    for clone, faults in new.items():
        # A fault that the clone has today merely passes to its source.
        if certain := [fault for fault in faults if not fault.doubts and (fault.kind, clone) not in present]:
            unsafe[clone] = min(certain, key=lambda fault: (fault.kind is FaultKind.LEAK, fault.op.start))
    by_result = {clone.results[0]: removal for clone, removal in removals.items()}
    return [UnsafeRemoval(removals[c], fault, by_result.get(c.operands[0])) for c, fault in unsafe.items()]


class _Typed(NamedTuple):
    value: Value
    type: Type | None


class Canonicalizer:
    """Rewrites one function on the side: the IR stays as it is."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.program = inventory.program
        # The values that gave way to others, and the results of clones that became casts.
        self.replaced: dict[Value, Value] = {}
        self.casts: dict[Value, _Typed] = {}
        # The block that each joined block is now part of.
        self.joined: dict[Block, Block] = {}
        self.types = {clone: cast_types(self.program, clone) for clone in inventory.clones}
        # The frees that are left: what each frees, and all those of a value and of a block.
        self.freed = {free: inventory.freed(free)[0] for free in inventory.frees}
        self.frees_of: dict[Value, dict[Operation, None]] = defaultdict(dict)
        self.frees_in: dict[Block, list[Operation]] = defaultdict(list)
        for free, value in self.freed.items():
            self.frees_of[value][free] = None
            self.frees_in[free.block].append(free)

    def run(self) -> list[Removal]:
        removals: dict[Operation, Removal] = {}
        ops = sorted([*self.inventory.clones, *self.freed, *self.lone_jumps()], key=lambda op: op.start)
        for number in range(_ROUNDS):
            before = len(removals)
            for op in ops:
                if op in self.freed:
                    self.fold_into_free(op)
                elif op.successors and not number:
                    self.join(op)
                elif op in self.types and op not in removals and (free := self.try_removal(op)):
                    removals[op] = Removal(op, free, self.inventory)
            if number and len(removals) == before:
                break
        return list(removals.values())

    def lone_jumps(self) -> Iterator[Operation]:
        """The unconditional branches that are the only way into a later block."""
        ways_in = Counter(block for op in self.inventory.branches for block in op.successors)
        for op in self.inventory.branches:
            target, *others = op.successors
            is_plain = (
                not others and self.program.effects(op).pure and len(op.operands) == len(target.arguments)
            )
            if is_plain and ways_in[target] == 1 and op.start < target.start:
                yield op

    def join(self, jump: Operation) -> None:
        [target] = jump.successors
        self.joined[target] = self.block_of(jump)
        self.frees_in[self.block_of(jump)] += self.frees_in.pop(target, ())
        for argument, operand in zip(target.arguments, jump.operands, strict=True):
            self.replace(argument, self.current(operand))

    def block_of(self, op: Operation) -> Block:
        return self.joined.get(op.block, op.block)

    def replace(self, value: Value, other: Value) -> None:
        self.replaced[value] = other
        for free in list(self.frees_of[value]):
            self.retarget(free, other)

    def current(self, value: Value) -> Value:
        while value in self.replaced and self.replaced[value] is not value:
            value = self.replaced[value]
        return value

    def cast_source(self, value: Value) -> _Typed | None:
        if value in self.casts:
            return self.casts[value]
        op = value.owner
        if isinstance(op, Operation) and op.operands and self.program.effects(op).view is ViewKind.CAST:
            return _Typed(op.operands[0], cast_types(self.program, op)[0])
        return None

    def folded(self, value: Value, type_: Type | None) -> _Typed:
        """Without the casts from ranked memrefs that lead to it."""
        seen = {value := self.current(value)}
        while (source := self.cast_source(value)) and is_ranked(source.type):
            if (inner := self.current(source.value)) in seen:
                break
            seen.add(inner)
            value, type_ = inner, source.type
        return _Typed(value, type_)

    def root(self, value: Value) -> Value:
        seen = set()
        while isinstance(op := value.owner, Operation) and op not in seen:
            seen.add(op)
            if value in self.casts:
                value = self.current(self.casts[value].value)
            elif "view-like" in self.program.effects(op).traits and op.operands and value is op.results[0]:
                value = self.current(op.operands[0])
        return value

    def fold_into_free(self, free: Operation) -> None:
        if not free.results:
            self.retarget(free, self.folded(self.freed[free], None).value)

    def retarget(self, free: Operation, value: Value) -> None:
        del self.frees_of[self.freed[free]][free]
        self.frees_of[value][free] = None
        self.freed[free] = value

    def try_removal(self, clone: Operation) -> Operation | None:
        """The free that goes with the clone, if the pattern applies."""
        result, (source_type, result_type) = clone.results[0], self.types[clone]
        source = self.folded(clone.operands[0], source_type)
        of_clone, of_source = self.frees_of[result], self.frees_of[self.root(source.value)]
        if len(of_clone) > 1 or len(of_source) > 1 or not can_cast(source.type, result_type):
            return None
        frees = [*of_clone, *of_source]
        # A reallocation is a free that cannot be erased.
        if any(self.program.effects(free).allocates for free in frees):
            return None
        if len(frees) == 2 and self.block_of(frees[0]) is self.block_of(frees[1]):
            return None
        in_block = self.frees_in[self.block_of(clone)]
        at = bisect_right(in_block, clone.start, key=lambda op: op.start)
        if at == len(in_block) or in_block[at] not in frees:
            return None
        victim = in_block.pop(at)
        del self.frees_of[self.freed.pop(victim)][victim]
        if is_same(source.type, result_type):
            self.replace(result, source.value)
        else:
            self.casts[result] = source
        return victim
