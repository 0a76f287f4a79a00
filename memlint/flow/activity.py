"""Finds the functions that can have a fault. Most code only computes, on tensors or borrowed buffers."""

from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.effects import Control, Storage
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation

_OWN_CODE = (Control.FUNCTION, Control.MODULE)
_MORTAL = (Storage.HEAP, Storage.STACK)


class Activity(NamedTuple):
    # These need a flow graph, as do the functions that they call.
    functions: list[Function]
    unknown_ops: list[tuple[Function, Operation]]


def survey(program: Program) -> Activity:
    """Looks at every op once, which also fills in `program.known_effects`."""
    acting: set[Function] = set()
    calling: set[Function] = set()
    unknown_ops = []
    for function in program.functions:
        acts = function.is_public and any(map(spelling.is_memref, function.result_types))
        blocks = list(function.body.blocks)
        for block in blocks:
            acts |= block in program.probes
            for op in block.operations:
                effects = program.effects(op)
                if effects.control is not None:
                    if effects.control in _OWN_CODE:
                        continue
                    if effects.control is Control.CALL:
                        calling.add(function)
                        acts = acts or _may_move_buffers(program, op)
                if effects.unknown and op.operands:
                    unknown_ops.append((function, op))
                if not acts:
                    allocates = effects.allocates and effects.storage in _MORTAL
                    acts = bool(allocates or effects.frees or effects.frees_unless_retained or op.successors)
                for region in op.regions:
                    blocks += region.blocks
        if acts:
            acting.add(function)
    active = acting | calling if acting else acting
    return Activity([function for function in program.functions if function in active], unknown_ops)


def _may_move_buffers(program: Program, call: Operation) -> bool:
    results = map(program.module.expand, call.types[1])
    return any(map(spelling.is_memref, results)) or not program.external_effects(call).unknown
