"""Tells the loops that must be solved from those of which one trip shows all that any trip can do."""

from collections.abc import Iterable

from memlint.core.steps import Storage
from memlint.dialects.effects import Control
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, layout
from memlint.ir.statement import Statement
from memlint.ir.types import MemRef, Tensor
from memlint.lower.addressing import always_moves_data, stores_data
from memlint.lower.slots import changes_cells


class Repetition:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._is_harmless: set[Statement] = set()
        self._of_regions: dict[Operation, bool] = {}

    def changes_state(self, op: Operation) -> bool:
        """Running the op's regions again could differ from running them once."""
        if op not in self._of_regions:
            carried = map(self.program.type_of, op.results if self.program.effects(op).passes else ())
            self._of_regions[op] = not all(
                layout.is_data(it) or (isinstance(it, Tensor) and not it.encoding) for it in carried
            ) or (self.has_stateful_op(block for region in op.regions for block in region.blocks))
        return self._of_regions[op]

    def has_stateful_op(self, blocks: Iterable[Block]) -> bool:
        harmless = self._is_harmless
        return any(
            self._is_stateful(op) for block in blocks for op in block.operations if op.head not in harmless
        )

    def _is_stateful(self, op: Operation) -> bool:
        program = self.program
        effects = program.behaviour(op)
        if effects.allocates and effects.storage is not Storage.GLOBAL:
            return True
        is_asynchronous = effects.token or effects.signals or effects.queued
        if (
            effects.frees
            or effects.frees_unless_retained
            or effects.retains
            or effects.releases
            or is_asynchronous
        ):
            return True
        if effects.control is Control.CALL or (effects.is_indirect and changes_cells(program, op, effects)):
            return True
        if effects.stores and not always_moves_data(program, op):
            return not stores_data(program, op)
        if op.regions:
            return self.changes_state(op)
        for type_ in map(program.type_of, select(op.operands, effects.copies or effects.fills)[:1]):
            if not (isinstance(type_, MemRef) and layout.is_data(type_.element)):
                return True
        self._is_harmless.add(op.head)
        return False
