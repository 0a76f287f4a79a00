"""Finds the loads that give a number again: one that was stored in a variable, or was loaded before."""

from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.indexing import Moves
from memlint.graphs.blocks import successors
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Pointer

_MAX_BLOCKS = 16
_ORDERED = ("volatile", "volatile_", "atomic", "ordering")


def reloads(program: Program, store: Operation, source: Block | None = None) -> dict[Value, bool] | None:
    """The loads that may give what it stores, which is made in the `source`, and whether they surely do.

    None unless it stores to a slot that is only loaded and stored.
    """
    if len(store.operands) != 2 or not (users := _moves_of(program, slot := store.operands[1])):
        return None
    graph, met = program.blocks(store.block.region), dict[Operation, None]()
    pending, seen = [(store.block, store.start)], set[Block]()
    for block, start in pending:
        if len(met) + (store not in met) == len(slot.users):
            break
        for user in (it for it in users.get(block, ()) if it.start > start):
            met[user] = None
            if not user.results:
                break
        else:
            pending += [(it, -1) for it in successors(block) if it not in seen]
            seen.update(successors(block))

    def place(op: Operation) -> tuple[int, int]:
        return graph.position.get(op.block, -1), op.start

    def is_sure(load: Operation) -> bool:
        rivals = [it for it in met if not it.results and it is not store]
        first, loop = store, graph.loops.get(store.block)
        while loop and load.block not in loop.blocks:
            # Only a sum has something of each trip when its loop ends.
            if not _is_made_of(program, store.operands[0], slot):
                return False
            if any(it.block in loop.blocks for it in rivals):
                return False
            first, loop = loop.header.operations[0], loop.parent
        is_on_the_way = store.block is source or graph.dominates(store.block, load.block)
        is_overwritten = any(place(first) < place(it) < place(load) for it in rivals)
        return is_on_the_way and place(first) < place(load) and not is_overwritten

    return {it.results[0]: is_sure(it) for it in met if it.results}


def repeats(program: Program, load: Operation, earlier: Value) -> bool:
    """Each way to the load comes from that of the earlier value, and writes nothing but other variables."""
    pending, before = [load.block], program.blocks(load.block.region).predecessors
    for block in pending:
        end = block.operations.index(load) if block is load.block else None
        for op in reversed(block.operations[:end]):
            if earlier in op.results:
                break
            if _may_write(program, op, load):
                return False
        else:
            if not before[block] or load.block in before[block] or len(pending) > _MAX_BLOCKS:
                return False
            pending += [it for it in before[block] if it not in pending]
    return not spelling.has_flag(load, *_ORDERED)


def _may_write(program: Program, op: Operation, load: Operation) -> bool:
    effects = program.behaviour(op)
    if effects.stores:
        return op.operands[-1] in load.operands or not _moves_of(program, op.operands[-1])
    is_plain = effects.pure or effects.loads or effects.allocates or effects.frees
    return not is_plain or effects.is_indirect or bool(op.regions) or spelling.has_flag(op, *_ORDERED)


def _moves_of(program: Program, slot: Value) -> dict[Block, list[Operation]]:
    if slot not in program.variables:
        moves = program.variables[slot] = {}
        for user in slot.users if _is_variable(program, slot) else ():
            moves.setdefault(user.block, []).append(user)
    return program.variables[slot]


def _is_variable(program: Program, slot: Value) -> bool:
    maker = slot.owner
    if not (isinstance(maker, Operation) and isinstance(program.type_of(slot), Pointer)):
        return False
    return program.effects(maker).indexing.blank and all(
        program.effects(it).indexing.access in (Moves.LOAD, Moves.STORE)
        and it.operands.index(slot) == len(it.operands) - 1 == (not it.results)
        and it.block.region is maker.block.region
        for it in slot.users
    )


def _is_made_of(program: Program, value: Value, slot: Value, reach: int = 4) -> bool:
    op = value.owner
    if not (isinstance(op, Operation) and reach):
        return False
    is_arithmetic = program.effects(op).pure and program.effects(op).computes is not Computes.SELECT
    return slot in op.operands or (
        is_arithmetic and any(_is_made_of(program, it, slot, reach - 1) for it in op.operands)
    )
