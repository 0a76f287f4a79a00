"""Lines up a function's outermost ops as the pieces that a layer can be made of.

For a loop of blocks, the piece is the test that ends its header.
"""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.tables import current_name
from memlint.graphs.blocks import BlockLoop, successors
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value, walk_blocks
from memlint.ir.functions import Function
from memlint.ir.statement import Statement
from memlint.ir.types import MemRef, Pointer, is_scalar
from memlint.lower.relevance import ACTS, IDLE, MOVES, Relevance
from memlint.lower.values import inserted_pointer

_FIRST = (slice(0, 1),)
_PLAIN_ALLOCATION, _PLAIN_FREE = Effects(allocates=_FIRST), Effects(frees=_FIRST)
# The keys that have no bearing on who owns a buffer.
_ASIDE = ("size", "may_fail", "freed_by", "traits", "form", "indexing")


class EnteredLoop(NamedTuple):
    loop: BlockLoop
    # What its header's arguments begin as.
    initial: Sequence[Value]


def sources(*values: Value, ends: Container[Value] = ()) -> set[Value]:
    """These, and all that they are computed from as far back as the `ends`."""
    found, pending = set[Value](), [*values]
    for value in pending:
        if value not in found:
            found.add(value)
            pending += value.owner.operands if type(value.owner) is Operation and value not in ends else ()
    return found


def is_plain_allocation(program: Program, op: Operation) -> bool:
    effects = program.behaviour(op)
    if not (effects.allocates and len(op.results) == 1 and _is_only(effects, _PLAIN_ALLOCATION)):
        return False
    return isinstance(program.type_of(op.results[0]), MemRef | Pointer) and program.needs_free(op.results[0])


def _is_only(effects: Effects, plain: Effects) -> bool:
    return effects._replace(**{key: getattr(plain, key) for key in _ASIDE}) == plain


class Lineup:
    def __init__(self, relevance: Relevance, function: Function, allocators: set[Statement]) -> None:
        self.relevance = relevance
        self.program = relevance.program
        self.function = function
        self.body = function.body
        self.allocators = allocators
        # The plain frees, each with its allocation.
        self.freed: dict[Operation, Operation] = {}
        self.loops: dict[Operation, EnteredLoop] = {}
        # The pieces that move integers or bytes, each with its ops that do.
        self.movers: dict[Operation, list[Operation]] = {}
        self._frees = cache(self._is_free_of)
        # In the order in which they run. None stands where no layer can go on.
        self.pieces = [*self._in_order()]
        self._drop_early_frees()

    def _ops_of(self, piece: Operation) -> list[Operation]:
        entered = self.loops.get(piece)
        return [*walk_blocks(entered.loop.blocks)] if entered else [piece, *piece.walk()]

    def _note_movers(self, piece: Operation) -> None:
        self.movers[piece] = [op for op in self._ops_of(piece) if self.relevance.own_role(op) == MOVES]

    def _in_order(self) -> Iterator[Operation | None]:
        graph = self.program.blocks(self.body)
        # The block that control has just left, and its branch if that has one way.
        last: Block | None = None
        branch: Operation | None = None
        places = {block: at for at, block in enumerate(self.body.blocks)}
        for item in graph.schedule:
            # What a layer takes is told by its place in the text, and must be there before it begins.
            if last and places[item if isinstance(item, Block) else item.header] < places[last]:
                last = branch = None
            if isinstance(item, Block):
                if graph.predecessors[item] != [last] or item.arguments:
                    yield None
                yield from self._ops_in(item)
                goes_on = len(successors(item)) == 1 and self.program.effects(item.operations[-1]).pure
                last, branch = (item, item.operations[-1]) if goes_on else (None, None)
            elif (
                branch
                and [it for it in graph.predecessors[item.header] if it not in item.blocks] == [last]
                and self.relevance.way_past(item, MOVES)
            ):
                test = item.header.operations[-1]
                self.loops[test] = EnteredLoop(item, spelling.successor_operands(branch)[0])
                if self.relevance.of_blocks(item.blocks) == MOVES:
                    self._note_movers(test)
                yield test
                last, branch = item.header, None
            else:
                last = branch = None
                yield None

    def _ops_in(self, block: Block) -> Iterator[Operation | None]:
        relevance, roles = self.relevance, self.relevance.roles
        for op in block.operations[: -1 if successors(block) else None]:
            if (role := relevance.of_nest(op) if op.regions else roles.get(op.head)) is None:
                role = relevance.role(op)
            if role == ACTS:
                if op.operands and (allocation := self._allocation_freed_by(op)):
                    self.freed[op] = allocation
                yield op if op.head in self.allocators or op in self.freed else None
            elif role != IDLE:
                if role == MOVES:
                    self._note_movers(op)
                yield op if self._is_piece(op, role) else None

    def _is_piece(self, op: Operation, role: int) -> bool:
        if op.regions:
            return not (self.relevance.masks(op) or any(map(self._stores_cell, self.movers.get(op, ()))))
        effects = self.program.effects(op)
        # What a load gives may be unwritten, which only shows where it is used. And a cell may be a flag.
        return not ((op.results and not effects.indexing.reshapes) or (role == MOVES and effects.stores))

    def _stores_cell(self, op: Operation) -> bool:
        """No counter picks the element."""
        is_store = bool(self.program.effects(op).stores)
        return is_store and not any(type(it.owner) is Block for it in sources(*op.operands[1:]))

    # Frees

    def _allocation_freed_by(self, op: Operation) -> Operation | None:
        maker = op.operands[0].owner if len(op.operands) == 1 else None
        if type(maker) is Operation and (pointer := inserted_pointer(self.program, maker)):
            maker = pointer.owner
        return maker if type(maker) is Operation and self._frees(op.head, maker.head) else None

    def _is_free_of(self, free: Statement, allocation: Statement) -> bool:
        if allocation not in self.allocators:
            return False
        program = self.program
        op, maker = (program.ops_of(self.function)[it][0] for it in (free, allocation))
        name = "@" + spelling.symbol(op) if program.effects(op).control is Control.CALL else op.name
        is_partner = current_name(name) in program.behaviour(maker).freed_by
        return is_partner and _is_only(program.behaviour(op), _PLAIN_FREE)

    def _drop_early_frees(self) -> None:
        """A free can only wait for the end of its layer if no piece after it may use the buffer."""
        pieces, used, may_use_any = self.pieces, set[Value](), False
        first = next((at for at, it in enumerate(pieces) if it in self.freed), len(pieces))
        for at, piece in reversed([*enumerate(pieces[first:], first)]):
            if piece and (allocation := self.freed.get(piece)):
                pieces[at] = None if may_use_any or allocation.results[0] in used else piece
            elif piece:
                new = sources(*(value for op in self._ops_of(piece) for value in op.operands), ends=used)
                may_use_any |= not all(map(self._is_traced, new))
                used |= new

    def _is_traced(self, value: Value) -> bool:
        """If it is a buffer of the function's own, its allocation is among its sources."""
        op, program = value.owner, self.program
        if op is self.body.blocks[0] or is_scalar(program.type_of(value)):
            return True
        return isinstance(op, Operation) and bool(
            self.relevance.role(op) == IDLE
            or program.effects(op).indexing.reshapes
            or program.behaviour(op).allocates
        )
