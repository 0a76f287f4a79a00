"""The subscripts and sections of Fortran's arrays, and the accesses that go through them."""

import re
from collections.abc import Sequence

from memlint.core.accesses import Act, Designate, Operand, Subscript
from memlint.core.graph import Kind, Term
from memlint.dialects import subscripts
from memlint.dialects.effects import Control, ViewKind
from memlint.dialects.indexing import Indexing, Moves
from memlint.ir import Operation, Value
from memlint.ir.types import Array, Box, Named, Pointer, Struct, is_same
from memlint.lower import arithmetic
from memlint.lower.array_bounds import ArrayBounds, Bounds, Triplet, array_in
from memlint.lower.array_storage import ArrayStorage, is_dummy
from memlint.lower.builder import Builder
from memlint.lower.memory.pointers import split
from memlint.lower.records import object_type

# Of the ops between a variable and an access to a part of it.
_MAX_PARTS = 32
_ARRAY_EXPRESSION = re.compile(r"[^<]*<[\d?]+x")


class VariableAccess:
    def __init__(self, build: Builder, op: Operation) -> None:
        self.build = build
        self.terms = build.terms
        self.program = build.program
        self.op = op
        self.bounds = ArrayStorage(build.terms, op, build.node)
        self.lanes: list[Term] = []

    def add(self, indexing: Indexing) -> None:
        operands = self.op.operands
        if indexing.access is Moves.SUBSCRIPT and operands and self.op.results:
            self._subscript(operands[0])
        elif indexing.access is Moves.LOAD and operands:
            self._emit(operands[0], Act.READS, (), self._parts(operands[0]))
        elif len(operands) > 1:
            self._store(*operands[:2])

    def _emit(
        self,
        value: Value,
        act: Act,
        found: Sequence[Subscript] | None,
        parts: Sequence[Operation] | None = (),
    ) -> None:
        term, tested = self.terms.of(value), self.terms.tested
        is_null = tested.get(term) or tested.get(split(term)[0])
        is_known = found is not None and parts is not None
        variable = Operand(term, value, None)
        self.build.emit(
            Designate(self.op, variable, act, is_null, found or (), self.lanes, parts or (), is_known)
        )

    def _store(self, source: Value, target: Value) -> None:
        given, array = self.program.type_of(source), array_in(self.program.type_of(target))
        is_assigned = bool(self.program.effects(self.op).assigns)
        if is_assigned and isinstance(given, Pointer | Box):
            self._emit(source, Act.READS, (), self._parts(source))
        self._emit(target, Act.WRITES, (), self._parts(target))
        is_array = array_in(given) or (isinstance(given, Named) and _ARRAY_EXPRESSION.match(given.text))
        if is_assigned and array and is_array:
            extent, zero, axes = self.bounds.extent, self.build.flow.false, range(len(array.shape or ()))
            self._emit(
                target,
                Act.NEEDS_SIZE,
                [Subscript(extent(source, at), zero, extent(target, at)) for at in axes],
            )
        if is_assigned:
            self._require_storage(source, Act.READS)
            self._require_storage(target, Act.WRITES)

    def _require_storage(self, variable: Value, act: Act) -> None:
        """For all of its elements."""
        if not ((array := array_in(self.program.type_of(variable))) and self._may_overhang(variable)):
            return
        build, sizes = self.build, [self.bounds.extent(variable, at) for at in range(len(array.shape or ()))]
        self.lanes = [build.term(Kind.LANE, it) for it in sizes]
        found = [
            Subscript(build.term(Kind.OFFSET, lane, data=1), build.flow.true, size)
            for lane, size in zip(self.lanes, sizes, strict=True)
        ]
        self._emit(variable, act, self._with_storage(variable, found))

    def _parts(self, pointer: Value) -> list[Operation] | None:
        """The ops that pick it out of a variable. None if it may lie outside that even if they are right."""
        parts: list[Operation] = []
        for _ in range(_MAX_PARTS):
            op, content = pointer.owner, object_type(self.program.type_of(pointer))
            if not isinstance(op, Operation):
                around = op and op.region.owner
                return parts if around and self.program.effects(around).control is Control.FUNCTION else None
            effects = self.program.effects(op)
            if effects.named_by or effects.allocates or effects.loads or effects.control is Control.CALL:
                return parts
            if not (effects.aliases and op.operands):
                return None
            pointer, whole = op.operands[0], object_type(self.program.type_of(op.operands[0]))
            is_field = effects.view is ViewKind.COMPONENT and isinstance(whole, Struct)
            if effects.indexing.access is Moves.SUBSCRIPT:
                parts.append(op)
            elif not (is_same(content, whole) or (is_field and len(subscripts.component_path(op)) == 1)):
                return None
        return None

    # Subscripts

    def _subscript(self, array: Value) -> None:
        op, (indices, bounds) = self.op, self.bounds.subscripts()
        is_designator = self.program.effects(op).view is ViewKind.COMPONENT
        is_whole = isinstance(self.program.type_of(op.results[0]), Box) and self.bounds.slice() is None
        if indices or not (is_designator or is_whole):
            self._check(array, indices, bounds)
        if is_designator and subscripts.designator(op).is_substring:
            self._emit(array, Act.POINTS, None)

    def _check(self, array: Value, indices: Sequence[Triplet | Value], bounds: Sequence[Bounds]) -> None:
        lengths = self._contiguous_section(len(indices))
        if not indices or len(bounds) != len(indices) or lengths is None:
            self._emit(array, Act.POINTS, None)
            return
        found = [
            Subscript(self._index(index, lengths[at:][:1]), *bounds[at]) for at, index in enumerate(indices)
        ]
        type_ = array_in(self.program.type_of(array))
        # In old code, a dummy argument `a(1)` stands for `a(*)`.
        if type_ and (type_.shape or ())[-1] == 1 and is_dummy(self.program, array):
            found[-1] = found[-1]._replace(extent=self.build.unknown(self.op))
        is_used = self.lanes or self._is_accessed(self.op.results[0])
        self._emit(array, Act.VIEWS if is_used else Act.POINTS, self._with_storage(array, found))

    def _may_overhang(self, array: Value) -> bool:
        """A dummy argument or a pointer may give a shape to fewer elements than that has."""
        type_ = self.program.type_of(array)
        is_pointer = isinstance(type_, Box) and not self.program.tables.type_facts(type_).owns
        return is_pointer or is_dummy(self.program, array)

    def _with_storage(self, array: Value, found: list[Subscript]) -> list[Subscript]:
        content = array_in(self.program.type_of(array))
        if not (content and len(content.shape or ()) == len(found) and self._may_overhang(array)):
            return found
        if not (width := self.bounds.width(content)) and not is_dummy(self.program, array):
            return found
        return [*found[:-1], found[-1]._replace(storage=(self.bounds.storage(array), width))]

    def _index(self, index: Triplet | Value, lengths: Sequence[Term]) -> Term:
        terms, node, step = self.terms, self.build.node, self.build.flow.true
        if isinstance(index, Triplet):
            lengths, step = [self.bounds.count(index)], terms.of(index.step)
            index = index.first
        if not lengths:
            return terms.of(index)
        self.lanes.append(lane := self.build.term(Kind.LANE, lengths[0]))
        return arithmetic.added(terms, terms.of(index), arithmetic.multiplied(terms, lane, step, node), node)

    def _contiguous_section(self, rank: int) -> list[Term] | None:
        """FIR gives one by its first element, which an empty one lacks. None if its extents are not told."""
        effects, type_of, element = self.program.effects, self.program.type_of, self.op.results[0]
        if effects(self.op).view is ViewKind.COMPONENT or isinstance(type_of(element), Box):
            return []
        for section in (it for user in element.users if effects(user).computes for it in user.results):
            array = object_type(type_of(section))
            if not isinstance(array, Array):
                continue
            is_alike = (
                is_same(array.element, object_type(type_of(element))) and len(array.shape or ()) <= rank
            )
            for user in section.users if is_alike else ():
                shape = ArrayBounds(self.terms, user, self.build.node).operand("fir.shape")
                is_early = (
                    shape and isinstance(shape.owner, Operation) and self._are_known(shape.owner.operands)
                )
                if shape and effects(user).indexing.access is Moves.SUBSCRIPT and is_early:
                    return [self.bounds.extent(shape, at) for at in range(len(array.shape or ()))]
            return [] if all(array.shape or [0]) else None
        return []

    def _are_known(self, values: Sequence[Value]) -> bool:
        """They are defined before the op."""
        return all(not isinstance(it.owner, Operation) or it.owner.start < self.op.start for it in values)

    def _is_accessed(self, element: Value) -> bool:
        """Otherwise only its address is taken, as when the rest of an array from there on is passed."""
        users = map(self.program.effects, element.users)
        return any(it.indexing.access or it.view is ViewKind.COMPONENT for it in users)
