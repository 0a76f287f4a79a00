"""Finds the ops that the analysis checks. Most functions have none."""

from collections.abc import Iterator

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation
from memlint.ir.types import MemRef


def checked_ops(program: Program, function: Function) -> Iterator[list[Operation]]:
    """Those with the same text come together. Many ops take tensors too, and are then left out."""
    for ops in program.ops_of(function).values():
        effects = program.effects(ops[0])
        if effects.indexing.access or effects.indexing.reshapes or effects.computes is Computes.DIMENSION:
            written = spelling.written_types(ops[0])
            if MemRef in map(type, written) or MemRef in map(type, map(program.type_of, ops[0].operands)):
                yield ops
