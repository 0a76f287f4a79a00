"""Parameters through which a private function only fetches one buffer. Each stands for that buffer."""

import re

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Value, walk

_HOLDS_MEMREFS = re.compile(r"memref\s*<(?:[\d?*]+\s*x\s*)*memref")


def slots(program: Program, function: Function) -> dict[int, tuple[int, ...]]:
    """For the position of each such parameter, the indices of the one element that is loaded from it."""
    if function.slots is None:
        function.slots = {}
        for position, type_ in enumerate(() if function.is_public else function.parameter_types):
            if _HOLDS_MEMREFS.match(type_):
                container = function.body.blocks[0].arguments[position]
                users = (op for op in walk([function.body]) if container in op.operands)
                elements = {_element(program, user) for user in users}
                if len(elements) == 1 and (element := elements.pop()) is not None:
                    function.slots[position] = element
    return function.slots


def _element(program: Program, user: Operation) -> tuple[int, ...] | None:
    if not program.effects(user).loads or user.name.startswith("affine."):
        return None
    indices = [_constant(program, index) for index in user.operands[1:]]
    return None if None in indices else tuple(index or 0 for index in indices)


def _constant(program: Program, value: Value) -> int | None:
    op = value.owner
    if isinstance(op, Operation) and program.effects(op).computes is Computes.CONSTANT:
        return spelling.constant(op)
    return None
