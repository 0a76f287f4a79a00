"""Finds the layers of a function: the stretches of straight code that it repeats, as a model does.

A layer allocates, takes views, moves data and frees. It is folded like a nest, along with its *temporaries*:
the buffers that no op outside it is given, but for one plain free in the block that returns. Whatever else it
defines for later ops is hoisted, which means lowered ahead of it, and its other frees are lowered after it.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Hashable, Iterator, Sequence
from functools import cache
from itertools import groupby, pairwise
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
from memlint.lower.fragments import Fragment
from memlint.lower.relevance import ACTS, IDLE, MOVES, Relevance
from memlint.lower.values import inserted_pointer

# A function with fewer allocations is not worth the search, nor a stretch that comes up less often.
MIN_ALLOCATIONS, MIN_REPEATS = 100, 3

_FIRST = (slice(0, 1),)
_PLAIN_ALLOCATION, _PLAIN_FREE = Effects(allocates=_FIRST), Effects(frees=_FIRST)
# The keys that have no bearing on who owns a buffer.
_ASIDE = ("size", "may_fail", "freed_by", "traits", "form", "indexing")


class EnteredLoop(NamedTuple):
    loop: BlockLoop
    # What its header's arguments begin as.
    initial: Sequence[Value]


Piece = Operation | EnteredLoop


class StraightCode(NamedTuple):
    pieces: list[Piece]
    # As a `Fragment` has them, but with a number for the shape.
    shape: int
    ops: list[Operation]
    taken: list[Value]


class Layer(NamedTuple):
    code: StraightCode
    hoisted: list[Operation]
    frees: list[Operation]
    # Each with its free.
    temporaries: dict[Operation, Operation]
    # What it takes, and may read integers or bytes from.
    read: list[Value]


def leader(piece: Piece) -> Operation:
    return piece if isinstance(piece, Operation) else piece.loop.header.operations[-1]


def find_layers(relevance: Relevance, function: Function) -> dict[Operation, Layer]:
    """By their first ops."""
    program = relevance.program
    groups = [
        it for it in program.notable_ops(function) if len(it) >= MIN_REPEATS and _allocates(program, it[0])
    ]
    if sum(map(len, groups)) < MIN_ALLOCATIONS or program.is_inspected or program.features.has_tokens:
        return {}
    search = _LayerSearch(relevance, function, {ops[0].head for ops in groups})
    return {leader(it.code.pieces[0]): it for it in search.layers()}


class _LayerSearch:
    def __init__(self, relevance: Relevance, function: Function, allocators: set[Statement]) -> None:
        self.relevance = relevance
        self.program = program = relevance.program
        self.body = function.body
        self.groups = program.ops_of(function)
        self.allocators = allocators
        self._shapes: dict[Hashable, int] = {}
        self._frees = cache(self._is_free_of)
        # The plain frees, each with its allocation.
        self._freed: dict[Operation, Operation] = {}
        # The leaders of the pieces that move integers or bytes.
        self._moving: set[Operation] = set()

    def layers(self) -> Iterator[Layer]:
        pieces = self._without_early_frees([*self._pieces()])
        runs = [run for period in self._periods(pieces) for run in self._runs(period)]
        found = [(run, self._described(run)) for run in runs]
        repeats = Counter(code.shape for _, code in found)
        found = [(run, code) for run, code in found if code.pieces and repeats[code.shape] >= MIN_REPEATS]
        folded = {leader(piece) for _, code in found for piece in code.pieces}
        frees = self._sure_frees(runs)
        unfreed = (op for op in folded if op.head in self.allocators and op not in frees)
        needed = _sources(
            *self._operands_outside(folded, set(frees.values())),
            *(value for _, code in found for value in code.taken),
            *(op.results[0] for op in unfreed),
        )
        for run, code in found:
            own = [op for op in code.pieces if isinstance(op, Operation) and not op.regions]
            hoisted = [op for op in own if not needed.isdisjoint(op.results)]
            temporaries = {op: frees[op] for op in own if op in frees and op.results[0] not in needed}
            movers = [(op, self.program.effects(op)) for piece in code.pieces for op in self._movers(piece)]
            read = _sources(*(it for op, its in movers if its.loads or its.copies for it in op.operands))
            later = [op for op in map(leader, run[run.index(code.pieces[0]) :]) if op in self._freed]
            yield Layer(code, hoisted, later, temporaries, [it for it in code.taken if it in read])

    def _without_early_frees(self, pieces: list[Piece | None]) -> list[Piece | None]:
        """A free can only wait for the end of its layer if no piece after it may use the buffer."""
        used, may_use_any = set[Value](), False
        first = next((at for at, it in enumerate(pieces) if it and leader(it) in self._freed), len(pieces))
        for at, piece in reversed([*enumerate(pieces[first:], first)]):
            if piece and (allocation := self._freed.get(leader(piece))):
                pieces[at] = None if may_use_any or allocation.results[0] in used else piece
            elif piece:
                new = _sources(*(value for op in _ops_of(piece) for value in op.operands), known=used)
                may_use_any |= not all(map(self._is_traced, new))
                used |= new
        return pieces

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

    def _periods(self, pieces: list[Piece | None]) -> list[list[Piece | None]]:
        """Each begins with a piece of one kind, which comes up seldom, and all along."""
        places: dict[Hashable, list[int]] = defaultdict(list)
        for at, piece in enumerate(pieces):
            if isinstance(piece, EnteredLoop):
                places[sum(len(block.operations) for block in piece.loop.blocks)].append(at)
            elif piece:
                places[piece.head].append(at)

        def cost(starts: list[int]) -> int:
            return len(starts) + max(end - start for start, end in pairwise([0, *starts, len(pieces)]))

        starts = min(places.values(), key=cost, default=[])
        return [pieces[start:end] for start, end in pairwise([0, *starts, len(pieces)])]

    def _runs(self, pieces: list[Piece | None]) -> Iterator[list[Piece]]:
        made: set[Operation | Block | None] = set()

        def belongs(piece: Piece | None) -> bool:
            """Integers and bytes may only go to new buffers, of whose cells nothing is then known."""
            targets = piece and [it for op in self._movers(piece) for it in self.relevance.targets(op)]
            if targets and not all(it.owner in made or self._computes(it) for it in _sources(*targets)):
                piece = None
            if not piece:
                made.clear()
            elif isinstance(piece, Operation) and piece.head in self.allocators:
                made.add(piece)
            return piece is not None

        return ([*filter(None, run)] for is_run, run in groupby(pieces, belongs) if is_run)

    def _movers(self, piece: Piece) -> list[Operation]:
        ops = _ops_of(piece) if leader(piece) in self._moving else ()
        return [op for op in ops if self.relevance.own_role(op) == MOVES]

    def _computes(self, value: Value) -> bool:
        return type(value.owner) is Operation and self.relevance.only_computes(value.owner)

    def _pieces(self) -> Iterator[Piece | None]:
        """In the order in which they run. None stands where no layer can go on."""
        if len(self.body.blocks) == 1:
            yield from self._ops_in(self.body.blocks[0])
            return
        graph, entering = self.program.blocks(self.body), None
        last: Block | None = None
        for item in graph.schedule:
            if isinstance(item, Block):
                if not (last and graph.predecessors[item] == [last]):
                    yield None
                yield from self._ops_in(item)
                entering = item.operations[-1] if len(successors(item)) == 1 else None
                entering = entering if entering and self.program.effects(entering).pure else None
                last = item if entering else None
                continue
            is_entered = entering and item.header in entering.successors
            is_entered_once = is_entered and len(graph.predecessors[item.header]) == len(item.latches) + 1
            if entering and is_entered_once and self.relevance.way_past(item, MOVES):
                if self.relevance.of_blocks(item.blocks) == MOVES:
                    self._moving.add(item.header.operations[-1])
                yield EnteredLoop(item, spelling.successor_operands(entering)[0])
                last = item.header
            else:
                yield (last := None)
            entering = None

    def _ops_in(self, block: Block) -> Iterator[Operation | None]:
        relevance = self.relevance
        for op in block.operations[: -1 if successors(block) else None]:
            if relevance.roles.get(op.head) == IDLE:
                continue
            role = relevance.of_nest(op) if op.regions else relevance.role(op)
            if role == MOVES:
                self._moving.add(op)
            elif role == ACTS and (allocation := self._allocation_freed_by(op)):
                self._freed[op] = allocation
            if role != IDLE:
                yield op if self._can_join(op, role) else None

    def _can_join(self, op: Operation, role: int) -> bool:
        effects = self.program.effects(op)
        if role == ACTS or self.relevance.masks(op):
            return op.head in self.allocators or op in self._freed
        # What a load gives may be unwritten, which only shows where it is used. And a cell may be a flag.
        is_single = (op.results and not effects.indexing.reshapes) or (role == MOVES and effects.stores)
        return bool(op.regions) or not is_single

    def _described(self, run: list[Piece]) -> StraightCode:
        pieces = [piece for piece in run if leader(piece) not in self._freed]
        fragment = Fragment(self.relevance, leader((pieces or run)[0]).start)
        for piece in pieces:
            if isinstance(piece, Operation):
                fragment.add([piece])
            else:
                fragment.shape.append(tuple(map(fragment.number, piece.initial)))
                fragment.add_blocks(piece.loop.in_order)
        shape = self._shapes.setdefault(tuple(fragment.shape), len(self._shapes))
        return StraightCode(pieces, shape, fragment.ops, fragment.taken)

    def _operands_outside(self, folded: set[Operation], frees: set[Operation]) -> Iterator[Value]:
        is_one_block, roles = len(self.body.blocks) == 1, self.relevance.roles
        for item in self.body.blocks if is_one_block else self.program.blocks(self.body).schedule:
            if isinstance(item, Block):
                own = (op for op in item.operations if roles.get(op.head) != IDLE)
                ops = [it for op in own if op not in folded and op not in frees for it in (op, *op.walk())]
            else:
                ops = [] if item.header.operations[-1] in folded else [*walk_blocks(item.blocks)]
            yield from (value for op in ops for value in op.operands)

    def _sure_frees(self, runs: list[list[Piece]]) -> dict[Operation, Operation]:
        """For an allocation, a free that follows it on each way to a return."""
        ends = (block for block in self.body.blocks if block.operations and not successors(block))
        returning = [it for it in ends if self.program.effects(it.operations[-1]).control is not Control.STOP]
        numbers = {leader(piece): number for number, run in enumerate(runs) for piece in run}
        return {
            allocation: op
            for op, allocation in self._freed.items()
            if [op.block] == returning or numbers.get(op, -1) == numbers.get(allocation)
        }

    def _allocation_freed_by(self, op: Operation) -> Operation | None:
        maker = op.operands[0].owner if len(op.operands) == 1 else None
        if type(maker) is Operation and (pointer := inserted_pointer(self.program, maker)):
            maker = pointer.owner
        return maker if type(maker) is Operation and self._frees(op.head, maker.head) else None

    def _is_free_of(self, free: Statement, allocation: Statement) -> bool:
        if allocation not in self.allocators:
            return False
        op, behaviour = self.groups[free][0], self.program.behaviour
        is_call = self.program.effects(op).control is Control.CALL
        name = "@" + spelling.symbol(op) if is_call else current_name(op.name)
        return _is_only(behaviour(op), _PLAIN_FREE) and name in behaviour(self.groups[allocation][0]).freed_by


def _allocates(program: Program, op: Operation) -> bool:
    effects = program.behaviour(op)
    if not (effects.allocates and len(op.results) == 1 and _is_only(effects, _PLAIN_ALLOCATION)):
        return False
    return isinstance(program.type_of(op.results[0]), MemRef | Pointer) and program.needs_free(op.results[0])


def _is_only(effects: Effects, plain: Effects) -> bool:
    return effects._replace(**{key: getattr(plain, key) for key in _ASIDE}) == plain


def _ops_of(piece: Piece) -> list[Operation]:
    return [piece, *piece.walk()] if isinstance(piece, Operation) else [*walk_blocks(piece.loop.blocks)]


def _sources(*values: Value, known: Container[Value] = ()) -> set[Value]:
    """These, and all that they are computed from."""
    found, pending = set[Value](), [*values]
    for value in pending:
        if value not in found and value not in known:
            found.add(value)
            pending += value.owner.operands if type(value.owner) is Operation else ()
    return found
