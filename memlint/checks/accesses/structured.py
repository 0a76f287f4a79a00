"""Ops that run a loop nest over whole operands: linalg's, and copies."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from memlint.checks.accesses.bounds import are_plainly_inside, forbid_constant, require
from memlint.checks.accesses.contents import Read
from memlint.checks.accesses.control import run_somehow
from memlint.checks.accesses.elements import leave_undecided
from memlint.checks.accesses.faults import Act
from memlint.checks.accesses.record import Site, Verdict
from memlint.checks.accesses.views import Indices, View
from memlint.checks.accesses.walk import Walk
from memlint.dialects import spelling
from memlint.dialects.indexing import Addend, Gives, Indexing, Maps
from memlint.dialects.keys import select
from memlint.ir import Block, Operation
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.solve.expressions import Index

# The indices of one operand, over the op's loops.
Subscripts = tuple[Expression, ...]


class _Operand(NamedTuple):
    # Its place among the inputs and then the outputs.
    number: int
    site: Site
    sizes: Indices


class Structured:
    """The handler of one statement."""

    def __init__(self, op: Operation, indexing: Indexing) -> None:
        self.indexing = indexing
        positions = range(len(op.operands))
        if indexing.outputs:
            inputs = select(positions, indexing.inputs)
            self.positions = [*inputs, *select(positions, indexing.outputs)]
        else:
            ins, outs = spelling.inputs_and_outputs(op)
            inputs, self.positions = positions[: len(ins)], list(positions[: len(ins) + len(outs)])
        self.input_count = len(inputs)
        # The constant sizes of operands that have been found to fit, and whose outputs are written in full.
        self.fitting: set[tuple[object, ...]] = set()

    def __call__(self, walk: Walk, op: Operation) -> None:
        body = op.regions[0].blocks[0] if op.regions and op.regions[0].blocks[0].arguments else None
        is_idle = not body or walk.handlers.skip(body.operations)
        if is_idle and self._repeats(walk, op, body):
            return
        operands = self._operands(walk, op)
        maps = self._maps(op, operands) if operands else None
        if not maps or (ranges := _ranges(maps, operands)) is None:
            leave_undecided(walk, op)
            if not is_idle:
                run_somehow(walk, op)
            return
        outer = walk.scope
        walk.record.count(op, Verdict.PROVED)
        if (loops := walk.enter_elements(ranges)) is not None:
            elements = [[walk.integers.affine(it, loops) for it in subscripts] for subscripts in maps]
            sources = self._run(
                walk, body, loops, operands, elements, _check(walk, operands, maps, elements, ranges)
            )
            inner = walk.scope
            for operand, subscripts, element in zip(operands, maps, elements, strict=True):
                if (output := operand.number - self.input_count) >= 0:
                    walk.scope = inner
                    if sources[output] or not is_idle or not _is_onto(subscripts, operand.sizes):
                        walk.write(operand.site, element, sources[output])
                    else:
                        # The op requires its sizes to be those of the loops.
                        walk.leave(outer)
                        walk.fill(op, op.operands[self.positions[operand.number]], operand.site.view)
            if _fit(operands, maps, elements, ranges):
                self.fitting.add(self._key(walk, op))
        walk.leave(outer)

    def _key(self, walk: Walk, op: Operation) -> tuple[object, ...]:
        views = map(walk.frame.known.get, op.operands)
        return op.tail, *[isinstance(it, View) and type(it.sizes) is tuple and it.sizes for it in views]

    def _repeats(self, walk: Walk, op: Operation, body: Block | None) -> bool:
        """Does all there is to do, if the same sizes have fitted before and what it reads is written."""
        if not self.fitting or self._key(walk, op) not in self.fitting:
            return False
        outputs, known = [], walk.frame.known
        for number, position in enumerate(self.positions):
            if not isinstance(view := known.get(op.operands[position]), View):
                continue
            if number < self.input_count:
                is_plain = walk.is_written(view) or not self._reads(number, body)
            else:
                is_plain = not view.may_be_constant and (
                    not self._reads(number, body) or walk.is_written(view)
                )
                outputs.append((op.operands[position], view))
            if not (is_plain and view.is_proved):
                return False
        for output in outputs:
            walk.fill(op, *output)
        walk.record.count(op, Verdict.PROVED)
        return True

    def _reads(self, number: int, body: Block | None) -> bool:
        if number < self.input_count:
            return bool(body) or number not in select(range(self.input_count), self.indexing.shape_only)
        if not body:
            return self.indexing.accumulates
        for argument in body.arguments[number : number + 1]:
            for op in body.operations:
                if op.regions or argument in op.operands:
                    return True
        return False

    def _operands(self, walk: Walk, op: Operation) -> list[_Operand]:
        """The memrefs; none unless all outputs are memrefs."""
        operands = []
        for number, position in enumerate(self.positions):
            value, is_output = op.operands[position], number >= self.input_count
            view = walk.frame.view(value)
            if view and view.sizes is not None:
                site = walk.site(op, Act.WRITES if is_output else Act.READS, value, view)
                operands.append(_Operand(number, site, view.sizes))
            elif view or is_output:
                return []
        return operands if len(self.positions) > self.input_count else []

    def _run(
        self,
        walk: Walk,
        body: Block | None,
        loops: Indices,
        operands: list[_Operand],
        elements: list[list[Index]],
        are_inside: list[bool],
    ) -> list[Read | None]:
        """Reads the operands and runs the body. Gives the read that each output merely copies, if any."""
        frame, source = walk.frame, None
        for (number, site, _), element, is_inside in zip(operands, elements, are_inside, strict=True):
            if site.act is Act.WRITES:
                forbid_constant(walk, site)
            if self._reads(number, body) and (not body or number < len(body.arguments)):
                argument = body.arguments[number] if body else None
                source = walk.read(site._replace(act=Act.READS), element, is_inside, argument)
        if not body:
            return [source if self.indexing.moves else None] * len(operands)
        given, frame.given = frame.given, frame.given | {Gives.LOOP_INDEX: loops}
        walk.run(body)
        frame.given = given
        passed = body.operations[-1].operands if body.operations else []
        return [*map(frame.reads.get, passed), *[None] * len(operands)]

    def _maps(self, op: Operation, operands: list[_Operand]) -> list[Subscripts] | None:
        ranks = [len(operand.sizes) for operand in operands]
        every = tuple(map(Input, range(max(ranks))))
        kind = self.indexing.maps
        maps: list[Subscripts] = []
        if stated := spelling.maps_attribute(op, "indexing_maps"):
            if len(stated) == len(self.positions) and not any(map_.symbols for map_ in stated):
                maps = [stated[operand.number].results for operand in operands]
        elif self.indexing.subscripts:
            maps = _listed(op, self.indexing.subscripts)
        elif kind is Maps.IDENTITY:
            maps = [every if rank else () for rank in ranks]
        elif kind is Maps.PERMUTATION:
            order = spelling.integers_attribute(op, "permutation") or ()
            maps = [every, tuple(map(Input, order))] if sorted(order) == list(range(len(every))) else []
        elif kind and (dropped := spelling.integers_attribute(op, "dimensions")) is not None:
            some = tuple(loop for loop in every if loop.position not in dropped)
            lacking = Act.WRITES if kind is Maps.REDUCTION else Act.READS
            maps = [some if operand.site.act is lacking else every for operand in operands]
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


def _loop_count(expression: Expression) -> int:
    if isinstance(expression, Binary):
        return max(_loop_count(expression.left), _loop_count(expression.right))
    return 0 if isinstance(expression, int) else expression.position + 1


def _check(
    walk: Walk, operands: list[_Operand], maps: list[Subscripts], elements: list[list[Index]], ranges: Indices
) -> list[bool]:
    """A dimension that one loop indexes must have its range. Says which operands are proved in bounds."""
    are_inside = []
    for (_, site, sizes), subscripts, element in zip(operands, maps, elements, strict=True):
        sizing = site._replace(act=Act.NEEDS_SIZE)
        verdicts = (
            require(walk, sizing, ranges[subscript.position], size, dimension)
            if isinstance(subscript, Input)
            else require(walk, site, index, size, dimension)
            for dimension, (subscript, index, size) in enumerate(zip(subscripts, element, sizes, strict=True))
        )
        are_inside.append(walk.record.settle(site, max(verdicts, default=Verdict.PROVED)))
    return are_inside


def _fit(
    operands: list[_Operand], maps: list[Subscripts], elements: list[list[Index]], ranges: Indices
) -> bool:
    return all(
        isinstance(sizes, tuple)
        and are_plainly_inside(element, sizes)
        and all(
            ranges[it.position] == size
            for it, size in zip(subscripts, sizes, strict=True)
            if isinstance(it, Input)
        )
        and (site.act is Act.READS or _is_onto(subscripts, sizes))
        for (_, site, sizes), subscripts, element in zip(operands, maps, elements, strict=True)
    )


def _is_onto(subscripts: Subscripts, sizes: Indices) -> bool:
    """They reach every element."""
    long = [subscript for subscript, size in zip(subscripts, sizes, strict=True) if size != 1]
    return all(isinstance(subscript, Input) for subscript in long) and len(set(long)) == len(long)
