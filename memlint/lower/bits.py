"""Which bits of an integer come from a loaded value, since a mask or a shift may drop just those."""

from collections.abc import Callable, Sequence

from memlint.core.arithmetic import CASTS, INDEX_WIDTH, SHIFTS, Computes
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, Vector
from memlint.lower import arithmetic

_ALL = -1
# These may leave nothing of some bits.
DROPPING = {Computes.AND, Computes.OR, Computes.MULTIPLY, Computes.TRUNCATE, *SHIFTS}


def loaded_bits(program: Program, op: Operation, of: Callable[[Value], int | None]) -> int | None:
    """Of the op's result, as a mask, given those `of` its operands. None if they cannot be placed."""
    computes, type_ = program.effects(op).computes, program.type_of(op.results[0])
    if not isinstance(type_, Integer):
        return _ALL
    if not (computes and op.operands):
        packs_lanes = any(isinstance(program.type_of(it), Vector) for it in op.operands)
        return None if packs_lanes and not program.effects(op).indexing.gives else _ALL
    masks = [it for it in map(of, op.operands) if it is not None]
    if len(masks) < len(op.operands):
        return None
    numbers = (
        arithmetic.constant(program, it.owner) for it in op.operands if isinstance(it.owner, Operation)
    )
    number = next((it for it in numbers if it is not None), None)
    if computes in (Computes.ZERO_EXTEND, Computes.SHIFT_RIGHT_UNSIGNED):
        masks[0] %= 1 << (arithmetic.width_of(program.type_of(op.operands[0])) or INDEX_WIDTH)
    # The mask has a sign, as the number does.
    half = 1 << (type_.width or INDEX_WIDTH) - 1
    return (_moved(computes, masks, number) + half) % (2 * half) - half


def _moved(computes: Computes, masks: Sequence[int], number: int | None) -> int:
    """`number` is the operand that is a constant."""
    mask = masks[0] | masks[-1]
    if computes in CASTS or (number is None and computes in (Computes.AND, Computes.OR)):
        return mask
    if computes in (Computes.ADD, Computes.SUBTRACT, Computes.MULTIPLY):
        # A carry only goes upwards.
        product = mask * number if computes is Computes.MULTIPLY and number is not None else mask
        return product | -product
    if number is None:
        return mask if computes is Computes.XOR else _ALL
    if computes in SHIFTS and masks[0] and 0 <= number < 128:
        return mask << number if computes is Computes.SHIFT_LEFT else mask >> number
    kept = {Computes.AND: number, Computes.OR: ~number, Computes.XOR: _ALL}
    return mask & kept[computes] if computes in kept else _ALL
