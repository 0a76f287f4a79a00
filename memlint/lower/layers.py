"""Finds the layers of a function: the stretches of straight code that it repeats, as a model does.

A layer allocates, takes views, moves data and frees. It is folded like a nest, along with its *temporaries*:
the buffers that only it uses, and that are plainly freed in it or in the block that returns. Whatever else it
defines for later ops is hoisted, which means lowered ahead of it, and its other frees are lowered after it.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from itertools import filterfalse, groupby, pairwise
from typing import NamedTuple

from memlint.dialects.effects import Control
from memlint.graphs.blocks import successors
from memlint.ir import Block, Operation, Value, walk_blocks
from memlint.ir.functions import Function
from memlint.lower.fragments import Fragment
from memlint.lower.pieces import EnteredLoop, Lineup, is_plain_allocation, sources
from memlint.lower.relevance import IDLE, Relevance

# A function with fewer allocations is not worth the search, nor a stretch that comes up less often.
MIN_ALLOCATIONS, MIN_REPEATS = 100, 3
# Nor is a layer worth folding if fewer of its pieces stay inside.
MIN_PIECES = 4


class StraightCode(NamedTuple):
    pieces: list[Operation]
    loops: Mapping[Operation, EnteredLoop]
    # These follow the first piece, and are not among the others.
    frees: list[Operation]
    # As a `Fragment` has them, but with a number for the shape.
    shape: int
    ops: list[Operation]
    taken: list[Value]


class Layer(NamedTuple):
    code: StraightCode
    hoisted: list[Operation]
    # Each with its free.
    temporaries: dict[Operation, Operation]
    # What it takes, and may read integers or bytes from.
    read: list[Value]
    # What it hoists, and may write them to.
    written: list[Value]


def find_layers(relevance: Relevance, function: Function) -> dict[Operation, Layer]:
    """By their first ops."""
    program = relevance.program
    repeated = (ops for ops in program.notable_ops(function) if len(ops) >= MIN_REPEATS)
    groups = [ops for ops in repeated if is_plain_allocation(program, ops[0])]
    if sum(map(len, groups)) < MIN_ALLOCATIONS or program.is_inspected or program.features.has_tokens:
        return {}
    lineup = Lineup(relevance, function, {ops[0].head for ops in groups})
    return {
        it.code.pieces[0]: it for it in _layers(lineup) if len(it.code.pieces) - len(it.hoisted) >= MIN_PIECES
    }


def _layers(lineup: Lineup) -> Iterator[Layer]:
    shapes: dict[Hashable, int] = {}
    runs = (run for period in _periods(lineup) for run in _unbroken(lineup, period))
    found = [code for run in runs if (code := _described(lineup, run, shapes))]
    repeats = Counter(code.shape for code in found)
    found = [code for code in found if repeats[code.shape] >= MIN_REPEATS]
    folded, frees = {piece for code in found for piece in code.pieces}, _sure_frees(lineup, found)
    needed = sources(
        *_operands_outside(lineup, folded.union(frees.values())),
        *(value for code in found for value in code.taken),
        *(op.results[0] for op in folded if op.head in lineup.allocators and op not in frees),
    )
    for code in found:
        hoisted = [
            op for op in code.pieces if op.results and not (op.regions or needed.isdisjoint(op.results))
        ]
        temporaries = {op: frees[op] for op in code.pieces if op in frees and op.results[0] not in needed}
        movers = [
            (op, lineup.program.effects(op)) for piece in code.pieces for op in lineup.movers.get(piece, ())
        ]
        taken = set(code.taken)
        read = sources(
            *(it for op, its in movers if its.loads or its.copies for it in op.operands), ends=taken
        )
        targets = sources(*(it for op, _ in movers for it in lineup.relevance.targets(op)), ends=taken)
        written = [op.results[0] for op in hoisted if op.results[0] in targets]
        yield Layer(code, hoisted, temporaries, [it for it in code.taken if it in read], written)


def _periods(lineup: Lineup) -> list[list[Operation | None]]:
    """Each begins with a piece of one kind, which comes up seldom, and all along."""
    pieces, places = lineup.pieces, defaultdict[Hashable, list[int]](list)
    for at, piece in enumerate(pieces):
        if piece in lineup.loops:
            places[sum(len(block.operations) for block in lineup.loops[piece].loop.blocks)].append(at)
        elif piece:
            places[piece.head].append(at)

    def cost(starts: list[int]) -> int:
        return len(starts) + max(end - start for start, end in pairwise([0, *starts, len(pieces)]))

    starts = min(places.values(), key=cost, default=[])
    return [pieces[start:end] for start, end in pairwise([0, *starts, len(pieces)])]


def _unbroken(lineup: Lineup, pieces: list[Operation | None]) -> Iterator[list[Operation]]:
    relevance, run, made = lineup.relevance, list[Operation](), set[Value]()

    def only_writes_new(movers: list[Operation]) -> bool:
        """Integers and bytes may only go to new buffers, of whose cells nothing is then known."""
        return all(
            it in made or (type(it.owner) is Operation and relevance.only_computes(it.owner))
            for it in sources(*(target for op in movers for target in relevance.targets(op)), ends=made)
        )

    for piece in pieces:
        if piece and (piece not in lineup.movers or only_writes_new(lineup.movers[piece])):
            run.append(piece)
            if piece.head in lineup.allocators:
                made.update(piece.results)
        elif run:
            yield run
            run, made = [], set()
    yield run


def _described(lineup: Lineup, run: list[Operation], shapes: dict[Hashable, int]) -> StraightCode | None:
    if not (pieces := [*filterfalse(lineup.freed.__contains__, run)]):
        return None
    fragment = Fragment(lineup.relevance, pieces[0].start)
    for are_loops, some in groupby(pieces, lineup.loops.__contains__):
        if not are_loops:
            fragment.add(some)
            continue
        for loop, initial in map(lineup.loops.__getitem__, some):
            fragment.shape.append(tuple(map(fragment.number, initial)))
            fragment.add_blocks(loop.in_order)
    frees = [op for op in run[run.index(pieces[0]) :] if op in lineup.freed]
    shape = shapes.setdefault(tuple(fragment.shape), len(shapes))
    return StraightCode(pieces, lineup.loops, frees, shape, fragment.ops, fragment.taken)


def _sure_frees(lineup: Lineup, found: list[StraightCode]) -> dict[Operation, Operation]:
    """For an allocation, a free that follows it on each way to a return."""
    ends = (block for block in lineup.body.blocks if block.operations and not successors(block))
    returning = [it for it in ends if lineup.program.effects(it.operations[-1]).control is not Control.STOP]
    frees = {allocation: op for op, allocation in lineup.freed.items() if [op.block] == returning}
    for code in found:
        own = set(code.pieces)
        frees.update((lineup.freed[op], op) for op in code.frees if lineup.freed[op] in own)
    return frees


def _operands_outside(lineup: Lineup, folded: set[Operation]) -> Iterator[Value]:
    roles = lineup.relevance.roles
    for item in lineup.program.blocks(lineup.body).schedule:
        if isinstance(item, Block):
            own = (op for op in item.operations if roles.get(op.head) != IDLE and op not in folded)
            ops = [it for op in own for it in ((op, *op.walk()) if op.regions else (op,))]
        else:
            ops = [] if item.header.operations[-1] in folded else [*walk_blocks(item.blocks)]
        yield from (value for op in ops for value in op.operands)
