"""Finds the functions that can have a fault. Most code only computes, on tensors or borrowed buffers."""

from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.graphs.functions import Program, offers_memref
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.layout import is_memref
from memlint.ir.types import is_scalar

_MORTAL = (Storage.HEAP, Storage.STACK)


def active_functions(program: Program) -> list[Function]:
    """Those that need a flow graph, each after those that it calls."""
    acting = [function for function in program.functions if _acts(program, function)]
    if not acting:
        return []
    calls, listed = program.calls, set(program.functions)
    # What a private function is passed decides what it does.
    needed = calls.with_callees([*acting, *(caller for caller in program.functions if calls.callees[caller])])
    return [
        function for group in calls.groups for function in group if function in needed and function in listed
    ]


def _acts(program: Program, function: Function) -> bool:
    if offers_memref(function):
        return True
    samples = (ops[0] for ops in program.notable_ops(function))
    return bool(program.probes) or any(_may_move_buffers(program, op) for op in samples)


def _may_move_buffers(program: Program, op: Operation) -> bool:
    effects = program.effects(op)
    if effects.control is Control.CALL:
        return any(map(is_memref, spelling.signature(op).results)) or not program.external_effects(op).unknown
    if effects.stores:
        return not all(is_scalar(program.type_of(value)) for value in op.operands[:1])
    allocates = effects.allocates and effects.storage in _MORTAL
    frees = effects.frees or effects.frees_unless_retained or effects.releases
    return bool(allocates or frees or effects.keeps or effects.is_indirect or op.successors)
