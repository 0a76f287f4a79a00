"""Finds functions that plainly only borrow their memrefs, so that a fix in another file may free them."""

from memlint.dialects.effects import Control, ViewKind
from memlint.dialects.keys import ALL
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import MemRef, Type, is_scalar


def plain_borrowers(program: Program) -> dict[Function, bool]:
    """Of each public function that takes a memref. A callee must stand before its caller to count."""
    verdicts: dict[Function, bool] = {}
    for function in program.functions:
        if any(isinstance(type_, MemRef) for type_ in function.type.inputs):
            verdicts[function] = _only_borrows(program, function, verdicts)
    return {function: verdict for function, verdict in verdicts.items() if function.is_public}


def _only_borrows(program: Program, function: Function, verdicts: dict[Function, bool]) -> bool:
    """No memref can outlast the call. Whether the function frees one is for the analysis to say."""

    def is_harmless(op: Operation) -> bool:
        it = program.behaviour(op)
        if it.control is Control.CALL:
            callee, is_given = program.callee(op), not all(map(is_scalar, map(program.type_of, op.operands)))
            return not is_given or bool(callee and verdicts.get(callee))
        return (
            not (it.unknown or it.keeps or it.may_keep or it.aliases is ALL or it.view is ViewKind.ADDRESS)
            and not (it.token or it.signals or it.queued or it.lingers)
            and all(_is_data(program.type_of(value)) for value in (*op.operands, *op.results))
        )

    return (
        not function.is_damaged
        and all(map(_is_data, function.type.inputs))
        and all(map(is_scalar, function.type.results))
        and all(is_harmless(ops[0]) for ops in program.notable_ops(function))
    )


def _is_data(type_: Type | None) -> bool:
    return is_scalar(type_.element if isinstance(type_, MemRef) else type_)
