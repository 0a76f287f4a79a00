"""What the values of one activation of a function are. Integers are worked out when they are first needed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from math import inf
from typing import cast

from memlint.checks.accesses.contents import Read
from memlint.checks.accesses.lanes import PassedVector, result_lane
from memlint.checks.accesses.scopes import EVERY_LOOP, Counter, Scope
from memlint.checks.accesses.views import Buffer, Indices, View, frozen
from memlint.core.arithmetic import AFFINE, Computes
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Gives
from memlint.dialects.subscripts import Applied, Bound
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Integer, MemRef, Type
from memlint.lower.arithmetic import calculation, constant
from memlint.solve.arithmetic import ROOMY_WIDTH, Integers
from memlint.solve.expressions import (
    MAX_WEIGHT,
    FloatTest,
    Index,
    Origin,
    Sum,
    Symbol,
    Term,
    all_of,
    at_least,
    equal,
    maximum,
    minimum,
    weight,
)

_INDICES = frozenset((int, Counter, Sum))
_OF_A_MEMREF = (Computes.DIMENSION, Computes.RANK)
_LEAST = {Gives.BLOCK_ID: 0, Gives.THREAD_ID: 0, Gives.GRID_SIZE: 1, Gives.BLOCK_SIZE: 1, Gives.VSCALE: 1}


class Frame:
    def __init__(self, program: Program, integers: Integers, calls: tuple[Operation, ...]) -> None:
        self.program = program
        self.integers = integers
        self.calls = calls
        self.known: dict[Value, Index | View | PassedVector] = {}
        # Of each block that has been entered.
        self.scopes: dict[Block, Scope] = {}
        # The values that may hold unwritten elements.
        self.reads: dict[Value, Read] = {}
        # What the ops around give to those that ask, for each dimension.
        self.given: dict[Gives, Indices] = {}

    def scope_of(self, value: Value) -> Scope | None:
        owner = value.owner
        return self.scopes.get(owner.block if isinstance(owner, Operation) else owner) if owner else None

    def depth_of(self, value: Value) -> int:
        scope = self.scope_of(value)
        return scope.loops if scope else EVERY_LOOP

    @contextmanager
    def looking_ahead(self) -> Iterator[None]:
        """Forgets afterwards what was worked out for blocks that have not been entered."""
        count = len(self.known)
        yield
        added = [self.known.popitem() for _ in range(len(self.known) - count)]
        self.known.update(item for item in added if self.scope_of(item[0]))

    # Memrefs

    def view(self, value: Value, written: Type | None = None) -> View | None:
        """None if it is no memref."""
        found = self.known.get(value)
        if isinstance(found, View):
            return found
        type_ = self.program.type_of(value) or written
        if not isinstance(type_, MemRef):
            return None
        owner = value.owner if isinstance(value.owner, Operation) else None
        scope = self.scope_of(value) or Scope(None)
        view = self.known[value] = Buffer(value.name, owner, type_, self.sizes(value, type_), scope)
        return view

    def sizes(self, value: Value, type_: MemRef, dynamic: Indices = ()) -> Indices | None:
        """With these in place of each `?`, or else unknowns."""
        if type_.shape is None or None not in type_.shape:
            return cast("tuple[int, ...] | None", type_.shape)
        unknowns = (Symbol(Origin.OPAQUE, self.depth_of(value), 0) for _ in type_.shape)
        given = chain(dynamic, unknowns)
        return frozen([next(given) if size is None else size for size in type_.shape])

    # Integers

    def integers_of(self, values: Sequence[Value]) -> list[Index]:
        """Nearly all are known already."""
        found = [*map(self.known.get, values)]
        return (
            cast("list[Index]", found)
            if _INDICES.issuperset(map(type, found))
            else [*map(self.integer, values)]
        )

    def integer(self, value: Value) -> Index:
        found = self.known.get(value)
        if isinstance(found, (int, Term)):
            return found
        # Operands first and without recursion, since a chain of them may be long.
        pending, met = [value], {value}
        while pending:
            waiting = (it for it in self._operands(pending[-1]) if it not in self.known and it not in met)
            if operand := next(waiting, None):
                pending.append(operand)
                met.add(operand)
                continue
            last = pending.pop()
            result = self._computed(last)
            if result is None or weight(result) > MAX_WEIGHT:
                result = self._unknown(last)
            self.known.setdefault(last, result)
        assert result is not None
        return result

    def results(self, applied: Applied) -> list[Index]:
        inputs = self.integers_of(applied.operands)
        return [self.integers.affine(result, inputs) for result in applied.map.results]

    def number(self, bound: Bound, is_lower: bool = False) -> Index:
        if isinstance(bound, Applied):
            return (maximum if is_lower else minimum)(*self.results(bound) or [0])
        return bound if isinstance(bound, int) else self.integer(bound)

    def _operands(self, value: Value) -> Sequence[Value]:
        op = value.owner
        if not isinstance(op, Operation):
            return ()
        computes = self.program.effects(op).computes
        return op.operands if computes and computes not in _OF_A_MEMREF else ()

    def _unknown(self, value: Value) -> Symbol:
        type_ = self.program.type_of(value)
        return Symbol(Origin.OPAQUE, self.depth_of(value), *interval_of(type_))

    def _computed(self, value: Value) -> Index | None:
        op = value.owner
        if not isinstance(op, Operation):
            return None
        effects = self.program.effects(op)
        if effects.indexing.gives:
            return self._given(op, effects.indexing.gives, op.results.index(value))
        match effects.computes:
            case None | Computes.POISON:
                return None
            case Computes.COMPARE_FLOATS:
                makers = (it.owner for it in op.operands if isinstance(it.owner, Operation))
                is_loaded = any(self.program.effects(it).indexing.access for it in makers)
                return (FloatTest if is_loaded else Symbol)(Origin.OPAQUE, self.depth_of(value), 0, 1)
            case Computes.CONSTANT | Computes.ZERO:
                return constant(self.program, op)
            case Computes.DIMENSION | Computes.RANK:
                return self._size(op)
            case computes if computes in AFFINE:
                applied = subscripts.applied_map(op)
                return applied and self.number(applied, is_lower=computes is Computes.AFFINE_MAXIMUM)
        how = calculation(self.program, op)
        return how and self.integers.calculate(how, list(map(self.integer, op.operands)))

    def _size(self, op: Operation) -> Index | None:
        view = self.view(op.operands[0]) if op.operands else None
        if not view or view.sizes is None:
            return None
        if len(op.operands) == 1:
            return len(view.sizes)
        axis = self.integer(op.operands[1])
        return view.sizes[axis] if isinstance(axis, int) and 0 <= axis < len(view.sizes) else None

    def _given(self, op: Operation, gives: Gives, result: int) -> Index | None:
        if gives is Gives.EXTRACTION:
            return result_lane(self, op, ())
        if gives in (Gives.LINEARIZED, Gives.DELINEARIZED):
            return self._in_basis(op, gives, result)
        axis, given = axis_of(op), self.given.get(gives, ())
        if axis is not None and axis < len(given):
            return given[axis]
        return self.integers.unknown((gives, axis), least=_LEAST[gives]) if gives in _LEAST else None

    def _in_basis(self, op: Operation, gives: Gives, result: int) -> Index | None:
        if (listed := subscripts.basis(op)) is None:
            return None
        count = len(op.operands) - sum(isinstance(it, Value) for it in listed)
        indices = list(map(self.integer, op.operands[:count]))
        rank = len(indices if gives is Gives.LINEARIZED else op.results)
        # The outermost size may be left out, and counts for nothing.
        sizes = [1, *map(self.number, listed)][-rank:]
        if len(sizes) < rank or not indices:
            return None
        number, integers = indices[0], self.integers
        if gives is Gives.LINEARIZED:
            for index, size in zip(indices[1:], sizes[1:], strict=True):
                number = integers.product(number, size) + index
            return number
        for size in sizes[:result:-1]:
            number = integers.binary(Computes.FLOOR_DIVIDE, number, size)
        return integers.binary(Computes.REMAINDER_UNSIGNED, number, sizes[result]) if result else number


def interval_of(type_: Type | None) -> tuple[float, float]:
    if not (isinstance(type_, Integer) and type_.width and type_.width < ROOMY_WIDTH):
        return -inf, inf
    return (0, 1) if type_.width == 1 else (-(2 ** (type_.width - 1)), 2 ** (type_.width - 1) - 1)


def axis_of(op: Operation) -> int | None:
    """The dimension that an op such as `linalg.index` or `gpu.thread_id` asks about."""
    words = spelling.attribute_words(op, "dimension") or spelling.keywords(op)
    if letters := [word for word in words if word in ("x", "y", "z")]:
        return "xyz".index(letters[0])
    number = spelling.integer_attribute(op, "dim")
    return spelling.constant(op) if number is None else number


def condition_of(frame: Frame, op: Operation) -> Index | None:
    """Whether the operands of an op such as `affine.if` lie in its set."""
    if not (found := subscripts.condition(op)):
        return None
    inputs = list(map(frame.integer, found.operands))
    return all_of(
        *(
            (equal if is_equality else at_least)(frame.integers.affine(expression, inputs), 0)
            for expression, is_equality in found.set.constraints
        )
    )
