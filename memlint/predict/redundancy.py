"""Finds the clones that can go, each together with one free."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from memlint.core.graph import Doubt
from memlint.ir import Operation, Region, Value
from memlint.ir.functions import Function
from memlint.predict.casts import can_stand_in
from memlint.predict.interference import Interference
from memlint.predict.inventory import Inventory, cast_types, inventories, viewed
from memlint.predict.removal import CONVENTIONS, Removal, doubtful, try_out
from memlint.unit import Unit

# Each costs an analysis. The removals that are still in doubt after these are not offered.
_ROUNDS = 3


class RedundantClone(NamedTuple):
    """The clone's source can take the place of its result, through a cast if their types differ."""

    clone: Operation
    # It frees either buffer, has no results, and stands after the clone in the same region.
    free: Operation
    function: Function
    # The unknown ops and functions that are taken to write neither buffer.
    doubts: Sequence[Doubt]


@lru_cache(maxsize=1)
def redundant_clones(unit: Unit) -> list[RedundantClone]:
    """In the order of the text. The removals are safe together, and no two share a free."""
    interference = Interference(unit)
    faulty = {fault.buffer.op for fault in unit.analysis.faults if fault.kind not in CONVENTIONS}
    doubts: dict[Removal, Sequence[Doubt]] = {}
    for inventory in inventories(unit):
        candidates = [r for r in _candidates(inventory) if not (faulty and _touches(unit, r, faulty))]
        if all(map(_is_back_to_back, candidates)):
            doubts |= dict.fromkeys(candidates, ())
        else:
            doubts.update(interference.undisturbed(inventory.function, candidates))
    safe = _confirmed(unit, list(doubts))
    return [RedundantClone(it.clone, it.free, it.inventory.function, doubts[it]) for it in safe]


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
            and can_stand_in(*cast_types(program, clone))
        ):
            taken.add(first)
            yield Removal(clone, first, inventory)


def _touches(unit: Unit, removal: Removal, buffers: set[Operation | None]) -> bool:
    referents = unit.analysis.referents.get(removal.inventory.function)
    sources = referents(removal.clone.operands[0]) if referents else ()
    return removal.clone in buffers or any(source.op in buffers for source in sources)


def _is_back_to_back(removal: Removal) -> bool:
    clone, free, _ = removal
    at = bisect_right(clone.block.operations, clone.start, key=lambda op: op.start)
    return clone.block.operations[at : at + 1] == [free]


def _confirmed(unit: Unit, removals: list[Removal]) -> list[Removal]:
    for _ in range(_ROUNDS):
        faults, undecided = try_out(unit, removals)
        if not (rejected := faults.keys() | {removal.clone for removal in undecided}):
            return removals
        removals = [removal for removal in removals if removal.clone not in rejected]
    unproven = set(doubtful(unit, removals))
    return [removal for removal in removals if removal not in unproven]
