"""The type of a value as its definition spells it, which new text has to repeat."""

import re

from memlint.dialects.effects import Passes
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.syntax.grammar import Role
from memlint.syntax.tokens import tokenize

_SHAPE = re.compile(r"memref\s*<\s*(?:[\d?*]+\s*x\s*)*")


def type_of(value: Value, program: Program) -> str:
    """Empty if the text does not say."""
    owner = value.owner
    if isinstance(owner, Block):
        return value.type or _bound_type(value, owner, program)
    if not owner:
        return ""
    index = owner.results.index(value)
    if owner.regions and len(written := result_types(owner)) == len(owner.results):
        return written[index]
    if program.effects(owner).loads and not owner.head.generic:
        return element_type(program.module.expand(owner.result_type(0)))
    return owner.result_type(index)


def result_types(op: Operation) -> list[str]:
    """Of an op with regions, or a call."""
    return op.types[1] if op.head.generic else op.head.texts(Role.RESULT_TYPE)


def element_type(memref: str) -> str:
    shape = _SHAPE.match(memref)
    return "".join(tokenize(memref, shape.end())[:1]) if shape else ""


def _bound_type(argument: Value, block: Block, program: Program) -> str:
    """In `%a = %x`, the type is written among the op's own."""
    if not (argument.initial and (op := block.region.owner)):
        return ""
    types = op.types[0] if program.effects(op).passes is Passes.ALL else result_types(op)
    from_end = len(block.arguments) - block.arguments.index(argument)
    return types[-from_end] if from_end <= len(types) else ""
