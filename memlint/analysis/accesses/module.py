"""Analyses the accesses of a module. The analysis itself is loaded only for a module that has some."""

from memlint.analysis.accesses.faults import Accesses
from memlint.analysis.accesses.survey import checked_ops
from memlint.graphs.functions import Program


def analyse_accesses(program: Program) -> Accesses:
    functions = [function for function in program.functions if any(checked_ops(program, function))]
    if not functions:
        return Accesses()
    from memlint.analysis.accesses.roots import walk_roots

    return walk_roots(program, functions)
