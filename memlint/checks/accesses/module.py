"""Analyses the accesses of a module. The analysis itself is loaded only for a module that has some."""

from memlint.checks.accesses.faults import Accesses
from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.types import MemRef


def analyse_accesses(program: Program) -> Accesses:
    functions = [
        function
        for function in program.functions
        if any(_is_checked(program, ops[0]) for ops in program.ops_of(function).values())
    ]
    if not functions:
        return Accesses()
    from memlint.checks.accesses.entries import walk_entries

    return walk_entries(program, functions)


def _is_checked(program: Program, op: Operation) -> bool:
    """Many ops take tensors too, and are then left out."""
    effects = program.effects(op)
    if not (effects.indexing.access or effects.indexing.reshapes or effects.computes is Computes.DIMENSION):
        return False
    written = spelling.written_types(op)
    return MemRef in map(type, written) or MemRef in map(type, map(program.type_of, op.operands))
