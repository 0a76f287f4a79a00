"""Ops that run a loop nest over whole operands: linalg's, and copies."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeVar

from memlint.core.accesses import Access, Demand, Load, Operand, Turn
from memlint.core.graph import Term
from memlint.dialects import spelling
from memlint.dialects.effects import Effects
from memlint.dialects.indexing import Addend, Indexing, Maps, Moves
from memlint.dialects.keys import select
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.ir.types import is_scalar
from memlint.lower import arithmetic
from memlint.lower.elements import Elements
from memlint.lower.projection import are_equal

# The indices of one operand, over the op's loops.
Subscripts = tuple[Expression, ...]
Size = TypeVar("Size")


class _Indexed(NamedTuple):
    # Its place among the inputs and then the outputs.
    number: int
    operand: Operand
    sizes: list[Term]
    subscripts: Subscripts = ()


class Structured:
    """Each loop of the op is a lane of its accesses."""

    def __init__(self, elements: Elements, op: Operation, indexing: Indexing) -> None:
        self.elements = elements
        self.build = elements.build
        self.op = op
        self.indexing = indexing
        self.inputs, self.outputs = operands_of(op, indexing)
        self.body: Block | None = next((it.blocks[0] for it in op.regions if it.blocks[0].arguments), None)
        self.operands = self._operands()
        # How far each loop runs; None if the op is not understood.
        dimensions = [pair for it in self.operands for pair in zip(it.subscripts, it.sizes, strict=True)]
        self.ranges = loop_ranges(dimensions) if self.operands else None
        self.lanes = elements.lanes(self.ranges or ())
        self._last_load: Load | None = None

    def read(self) -> None:
        if self.ranges is None:
            self.elements.leave_open(self.op)
            return
        for it in self.operands:
            for axis, (subscript, size) in enumerate(zip(it.subscripts, it.sizes, strict=True)):
                if isinstance(subscript, Input) and not are_equal(size, self.ranges[subscript.position]):
                    self.build.emit(
                        Demand(self.op, it.operand, self.ranges[subscript.position], axis, self.lanes)
                    )
            if not self._reads(it.number):
                continue
            if self.indexing.moves and not self.body:
                self.build.emit(load := self._access(it).as_load())
                self._last_load = load
            else:
                self.elements.load(self._access(it), self.body.arguments[it.number] if self.body else None)

    def write(self) -> None:
        yielded = self.body.operations[-1].operands if self.body and self.body.operations else ()
        sources = [*map(self.elements.loads.get, yielded), *[self._last_load] * len(self.outputs)]
        for it in self.operands if self.ranges is not None else ():
            if (output := it.number - len(self.inputs)) >= 0:
                source = sources[output]
                self.build.emit(
                    self._access(it, writes=True).as_store(source, (), not source and _is_onto(it))
                )

    def _access(self, it: _Indexed, writes: bool = False) -> Access:
        """A dimension that one loop indexes has that loop's range, or else a demand has failed."""
        terms, lanes, ranges = self.build.terms, self.lanes, self.ranges or ()
        access = Access(self.op, it.operand, arithmetic.results(terms, it.subscripts, lanes, self.build.node))
        access.lanes, access.turn = lanes, Turn.ENDS if it is self.operands[-1] and writes else Turn.GOES_ON
        access.demanded = [
            axis
            for axis, (subscript, size) in enumerate(zip(it.subscripts, it.sizes, strict=True))
            if isinstance(subscript, Input) and not are_equal(size, ranges[subscript.position])
        ]
        return access

    def _reads(self, number: int) -> bool:
        if not (body := self.body):
            if number >= len(self.inputs):
                return self.indexing.accumulates
            return number not in select(range(len(self.inputs)), self.indexing.shape_only)
        return number < len(body.arguments) and (
            number < len(self.inputs)
            or any(op.regions or body.arguments[number] in op.operands for op in body.operations)
        )

    def _operands(self) -> list[_Indexed]:
        """Those with elements; none unless all outputs have a rank, and each has its subscripts."""
        found = []
        for number, value in enumerate((*self.inputs, *self.outputs)):
            operand = self.elements.operand(value)
            if operand and operand.type and operand.type.shape is not None:
                found.append(_Indexed(number, operand, self.elements.sizes(operand)))
            elif operand or number >= len(self.inputs):
                return []
        maps = maps_of(self.op, self.indexing, {it.number: len(it.sizes) for it in found if self.outputs})
        return [it._replace(subscripts=subscripts) for it, subscripts in zip(found, maps, strict=False)]


def operands_of(op: Operation, indexing: Indexing) -> tuple[Sequence[Value], Sequence[Value]]:
    """The inputs and the outputs."""
    if indexing.outputs:
        return select(op.operands, indexing.inputs), select(op.operands, indexing.outputs)
    return spelling.inputs_and_outputs(op)


def overwritten(
    program: Program, op: Operation, effects: Effects, operands: Sequence[Value]
) -> Sequence[Value]:
    """The operands whose content may change. An entry cannot tell inputs from outputs, but the op does."""
    written = select(operands, effects.writes)
    if effects.indexing.access is not Moves.STRUCTURED:
        return written
    outputs = operands_of(op, effects.indexing)[1]
    numbers = [it for it in written if is_scalar(getattr(program.type_of(it), "element", None))]
    return [it for it in written if it in outputs or it not in numbers or not outputs]


def maps_of(op: Operation, indexing: Indexing, ranks: Mapping[int, int]) -> list[Subscripts]:
    """For the operands that have elements, whose ranks are given by number. Empty if any is not known."""
    maps = _maps(op, indexing, ranks) if ranks else []
    return maps if [*map(len, maps)] == [*ranks.values()] else []


def _maps(op: Operation, indexing: Indexing, ranks: Mapping[int, int]) -> list[Subscripts]:
    kind, every = indexing.maps, tuple(map(Input, range(max(ranks.values()))))
    inputs, outputs = map(len, operands_of(op, indexing))
    if stated := spelling.maps_attribute(op, "indexing_maps"):
        fits = len(stated) == inputs + outputs and not any(it.symbols for it in stated)
        return [stated[number].results for number in ranks] if fits else []
    if indexing.subscripts:
        return _listed(op, indexing.subscripts)
    if kind is Maps.IDENTITY:
        return [every if rank else () for rank in ranks.values()]
    if kind is Maps.PERMUTATION:
        order = spelling.integers_attribute(op, "permutation") or ()
        return [every, tuple(map(Input, order))] if sorted(order) == list(range(len(every))) else []
    if kind and (dropped := spelling.integers_attribute(op, "dimensions")) is not None:
        some = tuple(loop for loop in every if loop.position not in dropped)
        return [some if (number < inputs) != (kind is Maps.REDUCTION) else every for number in ranks]
    return []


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


def loop_ranges(dimensions: Sequence[tuple[Expression, Size]]) -> list[Size] | None:
    """Each loop runs over the first dimension that it indexes on its own."""
    ranges = {it.position: size for it, size in reversed(dimensions) if isinstance(it, Input)}
    count = max((_loop_count(subscript) for subscript, _ in dimensions), default=0)
    return [ranges[loop] for loop in range(count)] if len(ranges) == count else None


def _loop_count(expression: Expression) -> int:
    if isinstance(expression, Binary):
        return max(_loop_count(expression.left), _loop_count(expression.right))
    return 0 if isinstance(expression, int) else expression.position + 1


def _is_onto(it: _Indexed) -> bool:
    """Its subscripts reach every element."""
    shape = it.operand.type.shape if it.operand.type else None
    long = [subscript for subscript, size in zip(it.subscripts, shape or (), strict=True) if size != 1]
    return all(isinstance(subscript, Input) for subscript in long) and len(set(long)) == len(long)
