"""What ops and functions do through a pointer: to the pointer that lies there, and to a record's components.

All of it comes down to loads, stores, allocations and frees. The components that cannot be told apart,
which are those in arrays and those that a type does not mention, are given up on.
"""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from memlint.core.graph import Doubt, Kind, Term, Wording
from memlint.core.steps import Allocate, Keep, Storage
from memlint.dialects import spelling
from memlint.dialects.effects import ViewKind
from memlint.dialects.keys import Selector, select
from memlint.findings import Assumes
from memlint.ir import Value, layout
from memlint.ir.types import Array, Pointer, Type, is_scalar
from memlint.lower import records
from memlint.lower.array_bounds import ArrayBounds, Bounds, array_in
from memlint.lower.builder import JumpTarget
from memlint.lower.lifetimes import Action, Lifetimes
from memlint.lower.memory.pointers import split
from memlint.lower.projection import select as choose
from memlint.lower.records import Fields, declared_type, is_slot, object_type


class Reference(NamedTuple):
    """A pointer with its type, and the operand that it was reached from."""

    term: Term
    type: Type | None
    operand: Value


class Slots:
    def __init__(self, lifetimes: Lifetimes, action: Action) -> None:
        self.lifetimes = lifetimes
        self.build = lifetimes.build
        self.program = lifetimes.program
        self.terms = lifetimes.terms
        self.memory = lifetimes.memory
        self.action = action
        self.op, self.effects, self.name, self.operands = action

    def add(self) -> None:
        build, effects = self.build, self.effects
        guards = self.lifetimes.guards(self.action, select(self.operands, effects.destroys))
        if effects.may_fail and any(result.users for result in select(self.op.results, effects.status)):
            guards.append(build.term(Kind.INPUT))
            guards[-1].wording = Wording(self.op, "the call at line {} succeeds", "the call at line {} fails")
        for result in (it for it in select(self.op.results, effects.length) if it.users):
            length = build.term(Kind.INPUT)
            guards.append(build.term(Kind.COMPARE, length, build.flow.false, data="sge"))
            self.terms.define(result, choose(guards[-1], length, self.terms.constant(-1), build.node))
        guard = reduce(self._both, guards, build.flow.true)
        for _ in self._if(guard):
            self._act()
        if effects.allocates_in or effects.transfers:
            self.lifetimes.report(self.action, guard)
        for array in select(self.operands, effects.measures)[:1]:
            self.lifetimes.descriptors.measure(self.op, effects, array)
        if pointers := [self.terms.of(it) for it in select(self.operands, effects.associated)]:
            self._compare(pointers[0], pointers[1:])
        if len(stated := select(self.operands, effects.bounds_in)) == 4:
            self.lifetimes.descriptors.state(self.op, stated)

    def _act(self) -> None:
        effects = self.effects
        for source in self._chosen(effects.shares):
            self._share(self._held(source))
        for slot in self._chosen(effects.reads_in):
            self._use(self._held(slot))
        for slot in self._chosen(effects.allocates_in):
            self._allocate(slot, self.lifetimes.descriptors.stated.pop(slot.term, ()))
        for slot in self._chosen(effects.allocates_if_null):
            self._allocate_if_null(slot)
        for target in self._chosen(effects.initializes):
            self._initialize(self._held(target))
        for target, source in self._pair(effects.assigns):
            self._assign(self._held(target), source)
            if effects.reallocates and self._takes_shape(target, source):
                self._reallocate(target, source)
        for target, source in self._pair(effects.mirrors):
            is_new = target.operand in select(self.operands, effects.allocates_in)
            self._mirror(self._held(target) if is_new else target, source)
        for target in self._chosen(effects.destroys):
            self._destroy(self._held(target))
        for target in self._chosen(effects.scrambles):
            self._scramble(target)
        for slot in self._chosen(effects.frees_in):
            self.lifetimes.report(self.action, self._is_set(self._held(slot)))
            self._free(slot)
        for slot in self._chosen(effects.clears):
            self._store(slot, self.build.flow.false)
        for slot, target in self._pair(effects.points):
            within = self.terms.pointers.somewhere_in(target.term, self.op, self.build.node)
            self._store(
                slot,
                within if effects.view is ViewKind.WITHIN else self._bounds().with_bounds(target.term, ()),
            )
        for target, source in self._pair(effects.transfers):
            moved = self._held(source).term
            self._store(source, self.build.flow.false)
            self._free(target)
            self._store(target, moved)

    # Operands

    def _chosen(self, selector: Selector) -> Sequence[Reference]:
        values = select(self.operands, selector)
        typed = ((value, declared_type(self.program, value)) for value in values)
        return [
            Reference(self.terms.of(value), type_, value) for value, type_ in typed if not is_scalar(type_)
        ]

    def _pair(self, selector: Selector) -> Iterator[tuple[Reference, Reference]]:
        if len(values := select(self.operands, selector)) == 2:
            target, source = (
                Reference(self.terms.of(it), declared_type(self.program, it), it) for it in values
            )
            yield target, source

    def _held(self, slot: Reference) -> Reference:
        """The pointer in a slot. Any other pointer stands for itself."""
        if not is_slot(slot.type):
            return slot
        type_ = object_type(slot.type)
        return Reference(self.memory.load(self.op, slot.term, type_), type_, slot.operand)

    def _store(self, slot: Reference, term: Term) -> None:
        self.memory.store(self.op, slot.term, term, object_type(slot.type) if is_slot(slot.type) else None)

    def _at(self, record: Reference, component: records.Component) -> Term:
        return self.terms.pointers.moved(record.term, component.offset, (), self.build.node)

    def _slot(self, record: Reference, component: records.Component) -> Reference:
        return Reference(self._at(record, component), records.pointer_to(component.type), record.operand)

    def _fields(self, record: Reference) -> Fields:
        return records.fields_behind(self.program.tables, self.program.target, record.type)

    def _bounds(self) -> ArrayBounds:
        return self.lifetimes.descriptors.bounds(self.op)

    def _given_bounds(self, slot: Reference, source: Reference) -> list[Bounds]:
        array, bounds = array_in(object_type(slot.type)), self._bounds()
        axes = range(len(array.shape or ()) if array else 0)
        return [Bounds(bounds.lower(source.operand, at), bounds.extent(source.operand, at)) for at in axes]

    # Conditions

    def _is_set(self, pointer: Reference) -> Term:
        return self.terms.negation(self.terms.pointers.is_null(pointer.term))

    def _both(self, first: Term, second: Term) -> Term:
        for fixed, other in ((first, second), (second, first)):
            if fixed.kind is Kind.CONSTANT:
                return other if fixed.data else fixed
        return self.build.term(Kind.AND, first, second)

    def _if(self, flag: Term) -> Iterator[None]:
        """Yields at most once. What is added meanwhile only happens if the flag is true."""
        if flag.kind is Kind.CONSTANT:
            yield from [None] * bool(flag.data)
            return
        build, inside, after = self.build, JumpTarget(self.op), JumpTarget(self.op)
        build.branch([(inside, flag, ()), (after, self.terms.negation(flag), ())])
        if build.enter(inside):
            yield
            build.jump(after)
        build.enter(after)

    def _compare(self, pointer: Term, others: list[Term]) -> None:
        terms, pointers = self.terms, self.terms.pointers
        terms.tested[split(pointer)[0]] = pointers.is_null(pointer)
        flag = terms.negation(pointers.is_null(pointer))
        for other in others:
            terms.compared += pointer, other
            flag = self._both(flag, pointers.are_equal(pointer, other, self.build.node))
        for result in self.op.results[:1]:
            terms.define(result, flag)

    # Slots

    def _use(self, pointer: Reference) -> None:
        if pointer.term.kind not in (Kind.CONSTANT, Kind.NOTHING, Kind.ADDRESS) and not is_scalar(
            pointer.type
        ):
            self.lifetimes.use_term(self.op, pointer.term, pointer.operand)

    def _allocate(self, slot: Reference, bounds: Sequence[Bounds] = ()) -> None:
        term = Term(Kind.DEFINED, self.build.node, value=slot.operand)
        self._bounds().note(term, bounds)
        self.lifetimes.allocate(Allocate(self.op, term, Storage.HEAP, self.effects.freed_by))
        self._store(slot, term)
        if is_slot(slot.type):
            self._initialize(Reference(term, object_type(slot.type), slot.operand))

    def _owns(self, slot: Reference) -> bool:
        return is_slot(slot.type) and self.program.tables.type_facts(object_type(slot.type)).owns

    def _takes_shape(self, slot: Reference, source: Reference) -> bool:
        """One element does not tell how many to allocate."""
        target, given = object_type(object_type(slot.type)), object_type(source.type)
        return self._owns(slot) and (isinstance(given, Array) or not isinstance(target, Array))

    def _reallocate(self, slot: Reference, source: Reference) -> None:
        descriptors, old = self.lifetimes.descriptors, self._held(slot)
        array = object_type(old.type)
        has_length = not spelling.has_flag(self.op, "keep_lhs_len") and "?>" in str(records.element_of(array))
        if not (isinstance(array, Array) or has_length):
            return
        given = self._given_bounds(slot, source)
        extents, after = [it.extent for it in given], descriptors.assigned(self.op, old.term, given)
        # What the elements own is not followed, and stays with the one buffer.
        differ, is_exact = descriptors.differ(
            self.op, old.term, extents if self._fields(old) == Fields() else []
        )
        if has_length or not is_exact:
            self.memory.may_move.append(
                Keep(self.op, old.term, False, Doubt(Assumes.CONDITIONS, self.op, self.name))
            )
        for _ in self._if(differ):
            self._allocate(slot)
            self.lifetimes.free(self.op, old.term, self.build.flow.true, self.name, slot.operand)
        self._store(slot, self._bounds().with_bounds(self._held(slot).term, after))

    def _allocate_if_null(self, slot: Reference) -> None:
        if isinstance(slot.type, Pointer) and not slot.type.pointee:
            # No type says that it leads to a pointer, so the table is taken at its word.
            build, old = self.build, self.memory.load(self.op, slot.term, slot.type)
            moves = build.unknown(self.op) if self.effects.reallocates else build.flow.false
            for _ in self._if(choose(self.terms.pointers.is_null(old), build.flow.true, moves, build.node)):
                self._allocate(slot)
                self.lifetimes.free(self.op, old, moves, self.effects.frees_like or self.name, slot.operand)
            return
        stated = self.lifetimes.descriptors.stated.pop(slot.term, [])
        sources = [source for _, source in self._pair(self.effects.assigns) if self.effects.reallocates]
        if not (self._owns(slot) and all(self._takes_shape(slot, source) for source in sources)):
            return
        is_null = self.terms.pointers.is_null(self._held(slot).term)
        self.lifetimes.report(self.action, is_null)
        for _ in self._if(is_null):
            self._allocate(slot, self._given_bounds(slot, sources[0]) if sources else stated)

    def _free(self, slot: Reference) -> None:
        held = self._held(slot)
        if held.term.is_constant(False):
            return
        self._destroy(held)
        deallocator = self.effects.frees_like or self.name
        self.lifetimes.free(self.op, held.term, self.build.flow.true, deallocator, slot.operand)
        self._store(slot, self.build.flow.false)

    # Records

    def _initialize(self, record: Reference) -> None:
        """What its numbers begin as is not known, but they are no input either."""
        if is_scalar(object_type(record.type)):
            return
        for component in self._fields(record).components:
            guess = self.build.unknown(Doubt(Assumes.MEMORY, self.op, self.name))
            term = guess if is_scalar(component.type) else self.build.flow.false
            self.memory.store(self.op, self._at(record, component), term, component.type)

    def _destroy(self, record: Reference) -> None:
        fields = self._fields(record)
        is_finalized = records.is_finalized(self.program, self.op, fields)
        for component in fields.components:
            if component.owns:
                self._free(self._slot(record, component))
        if fields.hides_owners or (is_finalized and fields.has_aliases):
            self._give_up(record)

    def _assign(self, target: Reference, source: Reference) -> None:
        """The target gets its own copy of all that the source owns."""
        self._use(source)
        self._use(target)
        type_, fields = object_type(target.type), self._fields(target)
        if is_scalar(source.type) and is_scalar(type_):
            if not layout.is_data(type_):
                self.memory.store(self.op, target.term, source.term, type_)
            return
        is_hidden = fields.hides_owners or fields.hides_aliases
        if is_hidden or (fields.has_aliases and records.is_finalized(self.program, self.op, fields)):
            self._share(source._replace(type=target.type))
            self._give_up(target)
            return
        if not fields.components and not layout.is_data(records.element_of(type_)):
            self.memory.overwrite(self.op, target.term)
        for component in fields.components:
            if component.owns:
                self._replace(self._slot(target, component), self._held(self._slot(source, component)))
            else:
                self._copy(target, source, component)

    def _replace(self, slot: Reference, source: Reference) -> None:
        old = self._held(slot)
        self._store(slot, self.build.flow.false)
        for _ in self._if(self._is_set(source)):
            self._allocate(slot)
            self._assign(self._held(slot), source)
        if not old.term.is_constant(False):
            self._destroy(old)
            self.lifetimes.free(self.op, old.term, self.build.flow.true, self.name, slot.operand)

    def _copy(self, target: Reference, source: Reference, component: records.Component) -> None:
        term = self.memory.load(self.op, self._at(source, component), component.type)
        self.memory.store(self.op, self._at(target, component), term, component.type)

    def _mirror(self, target: Reference, source: Reference) -> None:
        """The target gets the source's bytes."""
        fields = self._fields(target)
        is_alike = self._fields(source) == fields or not (fields.has_owners or fields.has_aliases)
        if fields.hides_owners or fields.hides_aliases or not is_alike:
            self._give_up(source)
            self._give_up(target)
        for component in fields.components:
            self._copy(target, source, component)

    # What is not followed

    def _share(self, record: Reference) -> None:
        if records.has_aliases(self.program.tables, self.program.target, self._fields(record)):
            self._give_up(record)

    def _scramble(self, target: Reference) -> None:
        fields = self._fields(target)
        if fields.has_owners or fields.has_aliases:
            self._give_up(target)

    def _give_up(self, record: Reference) -> None:
        """Any pointer in the object may have been taken out, and any other put in."""
        roots = self.memory.cells.places(record.term)
        if all(map(self.memory.cells.is_constant, roots)):
            return
        anywhere = self.terms.pointers.somewhere_in(record.term, self.op, self.build.node)
        self.build.emit(Keep(self.op, self.memory.load(self.op, anywhere, None), surely=True))
        self.memory.overwrite(self.op, anywhere, with_buffers=True)
