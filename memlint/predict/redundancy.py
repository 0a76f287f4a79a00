"""Finds the clones that can go, each together with one free."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from memlint.dialects.effects import ViewKind
from memlint.graphs.functions import Program
from memlint.ir import Operation, Region, Value
from memlint.ir.types import MemRef
from memlint.predict.casts import can_cast
from memlint.predict.inventory import Inventory, cast_types, inventories, viewed
from memlint.predict.removal import CONVENTIONS, Removal, doubtful, try_out
from memlint.predict.sharing import Sharing
from memlint.unit import Unit

# Each costs an analysis. The removals that are still in doubt after these are not offered.
_ROUNDS = 3


@lru_cache(maxsize=1)
def redundant_clones(unit: Unit) -> list[Removal]:
    """In the order of the text. They are safe together. Each free has no results, and follows its clone."""
    sharing = Sharing(unit.program)
    faulty = {fault.buffer.op for fault in unit.analysis.faults if fault.kind not in CONVENTIONS}
    removals = [
        removal
        for inventory in inventories(unit)
        for removal in _candidates(inventory)
        if not (faulty and _touches(unit, removal, faulty))
        and (_is_back_to_back(removal) or sharing.is_unnoticed(removal.clone, removal.free))
    ]
    for _ in range(_ROUNDS):
        faults, undecided = try_out(unit, removals)
        if not (faults or undecided):
            return removals
        removals = [it for it in removals if it.clone not in faults and it not in undecided]
    unproven = set(doubtful(unit, removals))
    return [removal for removal in removals if removal not in unproven]


def _candidates(inventory: Inventory) -> Iterator[Removal]:
    """Each clone with the first free of either buffer, so that the later one is left to free both."""
    program = inventory.program
    frees: dict[tuple[Value, Region], list[Operation]] = defaultdict(list)
    for free in inventory.frees:
        frees[viewed(program, inventory.freed(free)[0]), free.block.region].append(free)
    taken = set()
    for clone in inventory.clones:
        later = []
        for buffer in (viewed(program, clone.operands[0]), clone.results[0]):
            ops = frees.get((buffer, clone.block.region), [])
            at = bisect_right(ops, clone.start, key=lambda op: op.start)
            later += ops[at : at + 1]
        first = min(later, key=lambda op: op.start, default=None)
        if (
            first
            and first not in taken
            and len(first.operands) == 1
            and not first.results
            and inventory.is_partner(clone, first)
            # Whatever runs between the two then stands between them in the text.
            and (first.block is clone.block or program.blocks(clone.block.region).goes_forward)
            and can_cast(*cast_types(program, clone))
            and _is_contiguous(program, clone.operands[0])
        ):
            taken.add(first)
            yield Removal(clone, first, inventory)


def _is_contiguous(program: Program, memref: Value) -> bool:
    """It is laid out as a clone is, by its type or by that of a value that it is cast from."""
    while not (isinstance(it := program.type_of(memref), MemRef) and it.shape is not None and not it.layout):
        op = memref.owner
        if not (isinstance(op, Operation) and program.effects(op).view is ViewKind.CAST and op.operands):
            return False
        if isinstance(source := op.operands[0].owner, Operation) and source.start >= op.start:
            return False
        memref = op.operands[0]
    return True


def _touches(unit: Unit, removal: Removal, buffers: set[Operation | None]) -> bool:
    sources = unit.analysis.buffers_in(removal.inventory.function, removal.clone.operands[0])
    return removal.clone in buffers or any(source.op in buffers for source in sources)


def _is_back_to_back(removal: Removal) -> bool:
    """Nothing runs while both buffers are alive. Only an address could tell them apart, whoever made them."""
    clone, free, inventory = removal
    at = bisect_right(clone.block.operations, clone.start, key=lambda op: op.start)
    return clone.block.operations[at : at + 1] == [free] and not inventory.program.features.has_addresses
