"""Analyses the accesses of a module, from each function that the module itself does not call."""

from memlint.analysis.accesses.faults import Accesses
from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Effects
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation
from memlint.ir.types import MemRef


def analyse_accesses(program: Program) -> Accesses:
    indexing = [function for function in program.functions if _indexes(program, function)]
    if not indexing:
        return Accesses()
    from memlint.analysis.accesses.roots import walk_roots

    return walk_roots(program, indexing)


def _indexes(program: Program, function: Function) -> bool:
    firsts = (ops[0] for ops in program.ops_of(function).values())
    return any(_is_checked(program.effects(op)) and mentions_memref(program, op) for op in firsts)


def mentions_memref(program: Program, op: Operation) -> bool:
    return any(type(program.type_of(operand)) is MemRef for operand in op.operands) or any(
        type(type_) is MemRef for type_ in spelling.written_types(op)
    )


def _is_checked(effects: Effects) -> bool:
    return bool(
        effects.indexing.access or effects.indexing.reshapes or effects.computes is Computes.DIMENSION
    )
