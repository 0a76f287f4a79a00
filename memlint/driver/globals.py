"""Finds the buffers that are put in a global from which nothing can ever free them."""

from collections import defaultdict
from collections.abc import Iterator

from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value


def left_in_globals(program: Program) -> Iterator[tuple[Value, Operation, Operation]]:
    """Each allocation, with the op that stores it and the global, which no other module can name."""
    if not any(program.effects(op).stores for op in program.samples):
        return
    users: dict[Operation, list[tuple[Value, Operation]]] = defaultdict(list)
    for function in program.all_functions:
        for ops in program.ops_of(function).values():
            for op in ops if program.effects(ops[0]).storage is Storage.GLOBAL else ():
                global_ = program.global_(op)
                if global_ and spelling.is_internal(global_) and not spelling.is_constant(global_):
                    users[global_] += ((it, user) for it in op.results for user in it.users)
    for global_, its in users.items():
        stores = [op for address, op in its if program.effects(op).stores and [*op.operands[1:]] == [address]]
        others = {op for _, op in its}.difference(stores)
        if all(program.effects(op).loads and _only_uses(program, op) for op in others):
            yield from ((op.operands[0], op, global_) for op in stores if _is_new(program, op.operands[0]))


def _is_new(program: Program, value: Value) -> bool:
    """It has just been allocated on the heap, and is used for nothing but one store."""
    effects = program.behaviour(value.owner) if isinstance(value.owner, Operation) else None
    return bool(effects and effects.allocates and effects.storage is Storage.HEAP and len(value.users) == 1)


def _only_uses(program: Program, load: Operation) -> bool:
    """What it gives is at most read and written through."""
    uses = ((it, user, program.effects(user)) for it in load.results for user in it.users)
    return all(its.loads or (its.stores and user.operands[0] is not it) for it, user, its in uses)
