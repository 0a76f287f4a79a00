"""Ops that run a loop nest over whole operands: linalg's, and copies."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from memlint.analysis.accesses.bounds import Site, forbid_constant, require
from memlint.analysis.accesses.contents import Read
from memlint.analysis.accesses.control import run_somehow
from memlint.analysis.accesses.elements import give_up, settle
from memlint.analysis.accesses.faults import Act
from memlint.analysis.accesses.scopes import Counter, Scope
from memlint.analysis.accesses.terms import Index
from memlint.analysis.accesses.views import Indices, View
from memlint.analysis.accesses.walk import Verdict, Walk
from memlint.dialects import spelling
from memlint.dialects.indexing import Addend, Gives, Indexing, Maps
from memlint.dialects.keys import select
from memlint.ir import Block, Operation, Value
from memlint.ir.affine import Binary, Expression, Input, Operator

# The indices of one operand, over the op's loops.
Subscripts = tuple[Expression, ...]


class _Operand(NamedTuple):
    value: Value
    view: View
    sizes: Indices
    is_output: bool
    # What holds its element in the body.
    argument: Value | None
    is_read: bool


class Structured:
    """The handler of one statement."""

    def __init__(self, op: Operation, indexing: Indexing) -> None:
        self.indexing = indexing
        inputs, outputs = spelling.inputs_and_outputs(op)
        self.inputs: Sequence[int] = range(len(inputs))
        self.outputs: Sequence[int] = range(len(inputs), len(inputs) + len(outputs))
        if indexing.outputs:
            self.inputs, self.outputs = (
                select(range(len(op.operands)), it) for it in (indexing.inputs, indexing.outputs)
            )
        # By the positions and sizes of the memrefs, if all are constant: whether the operands fit together.
        self.fitting: dict[tuple[object, ...], bool] = {}

    def __call__(self, walk: Walk, op: Operation) -> None:
        body = op.regions[0].blocks[0] if op.regions and op.regions[0].blocks[0].arguments else None
        operands = self._operands(walk, op, body)
        is_idle = not body or walk.is_idle(op)
        if operands and is_idle and self._is_plain(walk, op, operands):
            walk.record.count(op, Verdict.PROVED)
            for operand in operands.values():
                if operand.is_output:
                    walk.write(op, operand.view, None)
        elif (
            operands
            and (maps := self._maps(op, operands))
            and (ranges := _ranges(maps, [*operands.values()])) is not None
        ):
            outer = walk.scope
            walk.record.count(op, Verdict.PROVED)
            if (loops := walk.spread(ranges)) is not None:
                _Run(walk, op, body, loops, self.indexing.moves).run(
                    list(operands.values()), maps, outer, is_idle
                )
            walk.leave(outer)
        else:
            give_up(walk, op)
            if not is_idle:
                run_somehow(walk, op)

    def _operands(self, walk: Walk, op: Operation, body: Block | None) -> dict[int, _Operand]:
        """The memrefs, by their place among the inputs and outputs. None unless all outputs are memrefs."""
        operands = {}
        ignored = select(range(len(op.operands)), self.indexing.shape_only)
        for number, position in enumerate((*self.inputs, *self.outputs)):
            value, is_output = op.operands[position], number >= len(self.inputs)
            view = walk.frame.view(value)
            if view and view.sizes is not None:
                argument = body.arguments[number] if body and number < len(body.arguments) else None
                is_read = self.indexing.accumulates if is_output else position not in ignored
                if body:
                    is_read = any(it.regions or argument in it.operands for it in body.operations)
                operands[number] = _Operand(value, view, view.sizes, is_output, argument, is_read)
            elif view or is_output:
                return {}
        return operands if self.outputs else {}

    def _is_plain(self, walk: Walk, op: Operation, operands: dict[int, _Operand]) -> bool:
        """It has constant sizes that fit, reads what is written, and writes whole buffers."""
        for _, view, sizes, is_output, _, is_read in operands.values():
            if type(sizes) is not tuple or not view.is_sound or (is_read and not walk.is_written(view)):
                return False
            if is_output and (not view.is_whole or len(view.buffers) > 1 or view.buffers[0].constant):
                return False
        key = (op.tail, *operands, *(operand.sizes for operand in operands.values()))
        if key not in self.fitting:
            maps = self._maps(op, operands)
            self.fitting[key] = bool(maps and _fit(maps, list(operands.values())))
        return self.fitting[key]

    def _maps(self, op: Operation, operands: dict[int, _Operand]) -> list[Subscripts] | None:
        ranks = [len(operand.sizes) for operand in operands.values()]
        every = tuple(map(Input, range(max(ranks))))
        maps: list[Subscripts] = []
        if stated := spelling.maps_attribute(op, "indexing_maps"):
            if len(stated) > max(operands) and not any(map_.symbols for map_ in stated):
                maps = [stated[number].results for number in operands]
        elif self.indexing.subscripts:
            maps = _listed(op, self.indexing.subscripts)
        elif self.indexing.maps is Maps.IDENTITY:
            maps = [every if rank else () for rank in ranks]
        elif self.indexing.maps is Maps.PERMUTATION:
            order = spelling.integers_attribute(op, "permutation") or ()
            maps = [every, tuple(map(Input, order))] if sorted(order) == list(range(len(every))) else []
        elif self.indexing.maps and (dropped := spelling.integers_attribute(op, "dimensions")) is not None:
            some = tuple(loop for loop in every if loop.position not in dropped)
            is_reduction = self.indexing.maps is Maps.REDUCTION
            maps = [some if operand.is_output == is_reduction else every for operand in operands.values()]
        return maps if list(map(len, maps)) == ranks else None


def _listed(op: Operation, operands: Sequence[Sequence[Sequence[Addend]]]) -> list[Subscripts]:
    loops: dict[str, Input] = {}

    def index(addends: Sequence[Addend]) -> Expression:
        (name, attribute, position), *rest = addends
        term: Expression = loops.setdefault(name, Input(len(loops)))
        factors = (spelling.integers_attribute(op, attribute) or ()) if attribute else ()
        if position < len(factors):
            term = Binary(Operator.MULTIPLY, term, factors[position])
        return Binary(Operator.ADD, term, index(rest)) if rest else term

    return [tuple(map(index, operand)) for operand in operands]


def _ranges(maps: list[Subscripts], operands: list[_Operand]) -> list[Index] | None:
    """Each loop runs over the first dimension that it indexes on its own."""
    ranges: dict[int, Index] = {}
    for subscripts, operand in zip(maps, operands, strict=True):
        for subscript, size in zip(subscripts, operand.sizes, strict=True):
            if isinstance(subscript, Input):
                ranges.setdefault(subscript.position, size)
    count = max((_loop_count(subscript) for subscripts in maps for subscript in subscripts), default=0)
    return [ranges[loop] for loop in range(count)] if len(ranges) == count else None


@lru_cache(maxsize=256)
def _loop_count(expression: Expression) -> int:
    if isinstance(expression, Binary):
        return max(_loop_count(expression.left), _loop_count(expression.right))
    return 0 if isinstance(expression, int) else expression.position + 1


def _fit(maps: list[Subscripts], operands: list[_Operand]) -> bool:
    ranges = _ranges(maps, operands)
    return ranges is not None and all(
        (ranges[subscript.position] == size != 0 if isinstance(subscript, Input) else subscript == 0 != size)
        and (not operand.is_output or _is_onto(subscripts, operand.sizes))
        for subscripts, operand in zip(maps, operands, strict=True)
        for subscript, size in zip(subscripts, operand.sizes, strict=True)
    )


def _is_onto(subscripts: Subscripts, sizes: Indices) -> bool:
    """They reach every element."""
    long = [subscript for subscript, size in zip(subscripts, sizes, strict=True) if size != 1]
    return all(isinstance(subscript, Input) for subscript in long) and len(set(long)) == len(long)


class _Run(NamedTuple):
    """One op, within its loops."""

    walk: Walk
    op: Operation
    body: Block | None
    loops: Indices
    moves: bool

    def run(self, operands: list[_Operand], maps: list[Subscripts], outer: Scope, is_idle: bool) -> None:
        walk, op, body, loops, _ = self
        frame, inner = walk.frame, walk.scope
        elements, source = [], None
        for operand, subscripts in zip(operands, maps, strict=True):
            site = Site(op, operand.value.name, operand.view, Act.WRITES if operand.is_output else Act.READS)
            indices = [frame.integers.affine(subscript, loops) for subscript in subscripts]
            is_inside = settle(walk, site, self._check(site, subscripts, indices, operand.sizes))
            if operand.is_read:
                source = walk.read(op, site.name, site.view, indices, is_inside, operand.argument)
            if operand.is_output:
                forbid_constant(walk, site)
                elements.append((operand, subscripts, indices))
        sources: list[Read | None] = [source if self.moves else None] * len(elements)
        taker = op
        if body:
            given, frame.given = frame.given, frame.given | {Gives.LOOP_INDEX: loops}
            walk.run(body)
            frame.given, taker = given, body.operations[-1] if body.operations else op
            sources = [frame.reads.get(value) for value in taker.operands] + [None] * len(elements)
        for (operand, subscripts, indices), source in zip(elements, sources, strict=False):
            walk.scope = inner
            if source or not is_idle or not _is_onto(subscripts, operand.sizes):
                walk.write(op, operand.view, indices, source, taker)
            else:
                _fill(walk, op, operand.view, outer)

    def _check(self, site: Site, subscripts: Subscripts, indices: Indices, sizes: Indices) -> Verdict:
        verdict = Verdict.PROVED
        for dimension, (subscript, index, size) in enumerate(zip(subscripts, indices, sizes, strict=True)):
            if isinstance(subscript, Input):
                extent = index.upper if isinstance(index, Counter) else 1
                found = require(self.walk, site._replace(act=Act.NEEDS_SIZE), extent, size, dimension)
            else:
                found = require(self.walk, site, index, size, dimension)
            verdict = max(verdict, found)
        return verdict


def _fill(walk: Walk, op: Operation, view: View, outer: Scope) -> None:
    """Writes all of the view, whose sizes the op requires to be those of its loops."""
    walk.leave(outer)
    if view.is_whole and len(view.buffers) == 1:
        walk.write(op, view, None)
    elif (indices := walk.spread(view.sizes or ())) is not None:
        walk.write(op, view, indices)
    walk.leave(outer)
