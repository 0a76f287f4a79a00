"""What an op or a function may do to a buffer although its entry does not say so."""

from collections.abc import Sequence

from memlint.dialects.effects import Control, Effects
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.types import Float, Integer, MemRef, Pointer, Tensor, Vector


def may_pass_on(program: Program, op: Operation, effects: Effects, operands: Sequence[Value]) -> list[int]:
    """The operands that may come back as a result, and the addresses that may be made elements or data."""
    is_cast = effects.aliases and any(isinstance(program.type_of(it), Float | Vector) for it in op.results)
    if is_cast or (effects.control is Control.PARALLEL and op.results):
        return [position for position, it in enumerate(operands) if may_be_address(program, it)]
    is_followed = effects.aliases or effects.computes or effects.loads or effects.stores or effects.inserts
    if is_followed or effects.allocates or effects.unknown or effects.control or effects.is_indirect:
        return []
    types, results = [*map(program.type_of, operands)], [*map(program.type_of, op.results)]
    gives_pointer = not op.regions and any(type(it) in (Pointer, MemRef) for it in results)
    wholes = (*results, *select(types, effects.writes))
    elements = {it.element.text for it in wholes if isinstance(it, MemRef | Tensor | Vector)}
    elements |= {it.text for it in results if it and effects.pure}
    kept = select(range(len(operands)), effects.keeps)
    return [
        position
        for position, type_ in enumerate(types)
        if (gives_pointer and type(type_) in (Pointer, MemRef) and position not in kept)
        or (type_ and type_.text in elements and may_be_address(program, operands[position]))
    ]


def may_be_address(program: Program, value: Value) -> bool:
    type_ = program.type_of(value)
    return type(type_) is Integer and type_.width in (None, 64) and program.features.has_addresses
