"""Tells the ops that bear on the life of a buffer from the many that only compute, read and write."""

from collections.abc import Iterable, Sequence
from functools import cache

from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import PARENT, Control, Effects, ViewKind
from memlint.dialects.indexing import Narrows
from memlint.dialects.keys import ALL, select
from memlint.graphs.blocks import BlockLoop, successors
from memlint.graphs.functions import Program
from memlint.graphs.regions import Graph, region_graph
from memlint.ir import Block, Operation, Value, layout
from memlint.ir.statement import Statement
from memlint.ir.types import Integer, MemRef, Tensor, is_flag, is_scalar
from memlint.lower.addressing import (
    always_moves_data,
    is_descriptor_cast,
    is_unranked_cast,
    moved_type,
    views_as_data,
)
from memlint.lower.interface import may_hold_cells
from memlint.lower.omissions import may_be_address, may_pass_on
from memlint.lower.structured import overwritten
from memlint.lower.tensors import is_on_tensors, is_settled

# What an op does, from least to most: it needs no step, it only uses buffers, it moves integers or bytes that
# cells may hold, or anything else. Each has the bits of those before it.
IDLE, USES, MOVES, ACTS = 0, 1, 3, 7


class Relevance:
    def __init__(self, program: Program) -> None:
        self.program = program
        # Of the op alone. One with regions `ACTS`, since its statement does not say what they hold.
        self.roles: dict[Statement, int] = {}
        self._own_roles: dict[Statement, int] = {}
        self._endings: set[Statement] = set()
        # Of the ops whose first region is known to run a finite number of times.
        self._finite: set[Statement] = set()
        self._nests: dict[Operation, int] = {}

    def role(self, op: Operation) -> int:
        if (role := self.roles.get(op.head)) is None:
            is_plain = not (op.regions or self.program.effects(op).control)
            role = self.roles[op.head] = self.own_role(op) if is_plain else ACTS
        return role

    def of_nest(self, op: Operation) -> int:
        """The most that an op does, together with its regions."""
        if (role := self._nests.get(op)) is None:
            role = self._nests[op] = self.of_regions(op)
            if role != ACTS:
                role = self._nests[op] = max(role, self.own_role(op))
        return role

    def of_regions(self, op: Operation) -> int:
        """They act if anything that is followed may come out of them, or if they may never end."""
        program, effects = self.program, self.program.effects(op)
        if op.results and effects.yields and not all(map(layout.is_data, map(program.type_of, op.results))):
            return ACTS
        if op.head not in self._finite or len(op.regions) > 1:
            if effects.runs_each or _is_while(effects.regions) or not region_graph(op, effects):
                return ACTS
            self._finite.add(op.head)
        most = IDLE
        for region in op.regions:
            most |= self.of_blocks(region.blocks) if len(region.blocks) == 1 else ACTS
        return most

    def of_blocks(self, blocks: Iterable[Block]) -> int:
        """Whoever asks knows where their branches lead."""
        most, roles = IDLE, self.roles
        for block in blocks:
            for op in block.operations:
                role = roles.get(op.head)
                if role == IDLE or op.head in self._endings:
                    continue
                if op.regions:
                    role = self.of_nest(op)
                elif op is block.operations[-1] and self._only_ends_block(op):
                    self._endings.add(op.head)
                    continue
                elif role is None:
                    role = self.role(op)
                if role == ACTS:
                    return ACTS
                most |= role
        return most

    def way_past(self, loop: BlockLoop, most: int = USES) -> Block | None:
        """Its exit, if it does no more, carries a counter and data, and is left from its header alone."""
        header, blocks = loop.header, loop.blocks
        test = header.operations[-1]
        if loop.has_side_entries or len(test.successors) != 2 or self.of_blocks(blocks) > most:
            return None
        way = int(test.successors[0] in blocks)
        if test.successors[way] in blocks or spelling.successor_operands(test)[way]:
            return None
        carried = [it for it in map(self.program.type_of, header.arguments) if not layout.is_data(it)]
        is_closed = all(blocks.issuperset(successors(block)) for block in blocks if block is not header)
        counts = len(carried) == 1 and type(carried[0]) is Integer and not is_flag(carried[0])
        # Nothing would be known of the counter's last value. To seek its users further on costs too much.
        after, arguments = test.successors[way], set(header.arguments)
        is_dropped = all(arguments.isdisjoint(op.operands) for op in after.operations)
        return after if is_closed and counts and is_dropped else None

    def only_computes(self, op: Operation) -> bool:
        """It needs no step, and names no object."""
        return self.role(op) == IDLE and self.program.effects(op).storage is not Storage.GLOBAL

    def targets(self, op: Operation) -> Sequence[Value]:
        effects, operands = self.program.effects(op), op.operands
        stated = operands[1:2] if effects.stores else select(operands, effects.copies or effects.fills)[:1]
        return stated or overwritten(self.program, op, effects, operands)

    def masks(self, op: Operation) -> bool:
        """What the op in its region loads is used outside."""
        return self.program.effects(op).indexing.narrows is Narrows.MASK

    def _only_ends_block(self, op: Operation) -> bool:
        effects = self.program.effects(op)
        if op.successors:
            return effects.pure
        is_dropped = op.parent and not self.program.effects(op.parent).yields
        if is_dropped and any(may_be_address(self.program, it) for it in op.operands):
            return False
        return effects.control is Control.YIELD and all(
            map(is_scalar, map(self.program.type_of, op.operands))
        )

    def own_role(self, op: Operation) -> int:
        if (role := self._own_roles.get(op.head)) is None:
            effects = self.program.effects(op)
            moves = self._moves_cells(op, effects)
            is_followed = self._takes_handle(op) or (moves and not self._moves_numbers(op, effects))
            is_followed |= bool(may_pass_on(self.program, op, effects, op.operands))
            is_followed |= views_as_data(self.program, op)
            if is_followed or _acts(effects) or self._needs_bounds(op) or self._is_lossy_cast(op, effects):
                role = ACTS
            elif moves:
                role = MOVES
            elif is_settled(self.program, op):
                role = IDLE
            else:
                role = USES if effects.reads or effects.writes or self._is_indexed(op, effects) else IDLE
            self._own_roles[op.head] = role
        return role

    def _needs_bounds(self, op: Operation) -> bool:
        """They are traced through the whole function, so it cannot be part of a nest."""
        if self.program.effects(op).indexing.is_of_variable:
            return True
        return is_on_tensors(self.program, op) and not is_settled(self.program, op)

    def _is_indexed(self, op: Operation, effects: Effects) -> bool:
        indexing = effects.indexing
        if indexing.access or indexing.reshapes or effects.computes is Computes.DIMENSION:
            return not all(isinstance(self.program.type_of(it), Tensor) for it in op.operands[:1])
        return is_descriptor_cast(self.program, op)

    def _takes_handle(self, op: Operation) -> bool:
        """Even a pure op waits for a token, and reads the buffer that a tensor is a view of."""
        program = self.program
        types = map(
            program.type_of,
            op.operands if program.features.has_tokens or program.features.has_tensor_views else (),
        )
        return not all(is_scalar(it) or isinstance(it, MemRef) for it in types)

    def _is_lossy_cast(self, op: Operation, effects: Effects) -> bool:
        return effects.aliases is ALL and (
            len(op.operands) != len(op.results) or is_unranked_cast(self.program, op)
        )

    def _moves_cells(self, op: Operation, effects: Effects) -> bool:
        """What it loads, stores or overwrites may be a buffer, a flag or an integer."""
        if effects.loads or effects.stores:
            return not always_moves_data(self.program, op)
        written = select(op.operands, effects.copies or effects.fills) or self.targets(op)
        return any(map(may_hold_cells, map(self.program.type_of, written)))

    def _moves_numbers(self, op: Operation, effects: Effects) -> bool:
        program = self.program
        if effects.loads or effects.stores:
            is_address = effects.stores and any(may_be_address(program, it) for it in op.operands[:1])
            return type(moved_type(program, op)) is Integer and not is_address
        types = [program.type_of(it) for it in select(op.operands, effects.writes)]
        return bool(effects.copies) or all(is_scalar(getattr(it, "element", it)) for it in types)


@cache
def _is_while(graph: Graph) -> bool:
    return any(source > target > PARENT for source, target in graph)


def _acts(effects: Effects) -> bool:
    allocates = effects.allocates and effects.storage is not Storage.GLOBAL
    frees = effects.frees or effects.frees_unless_retained or effects.releases or effects.stack_pointer
    keeps = effects.keeps or effects.may_keep or effects.retains or effects.view is ViewKind.TENSOR
    orders = effects.token or effects.signals or effects.queued or effects.waits or effects.joins
    others = effects.asserts or effects.begins or effects.ends or effects.is_last or effects.is_indirect
    return bool(
        allocates
        or frees
        or keeps
        or orders
        or others
        or effects.writes_globals
        or effects.concurrency.orders
        or effects.concurrency.runs
    )
