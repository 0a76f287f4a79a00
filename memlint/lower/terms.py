"""Turns values into terms, on demand, so that arithmetic which decides no branch costs nothing."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlint.core.arithmetic import CASTS, FORWARDING, Computes
from memlint.core.flow import Flow
from memlint.core.graph import WRAPPERS, Doubt, Kind, Node, Term, Uninterpreted, Wording, unknown
from memlint.core.steps import Allocate, Storage
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import Control, Effects, View
from memlint.dialects.keys import ALL, select
from memlint.errors import BudgetError
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value, layout
from memlint.ir.statement import Statement
from memlint.ir.types import Array, Integer, MemRef, Pointer, Struct, Type, is_scalar
from memlint.lower import arithmetic, counters, records
from memlint.lower.extents import extent
from memlint.lower.memory.aggregates import Aggregates
from memlint.lower.memory.pointers import INDEX, MARKER, Pointers, split, stripped
from memlint.lower.projection import Projections

if TYPE_CHECKING:
    from memlint.lower.choices import Dimension

_MAY_BE_BUFFER = {
    Kind.INPUT,
    Kind.UNKNOWN,
    Kind.PURE,
    Kind.PARAMETER,
    Kind.PHI,
    Kind.DEFINED,
    Kind.SELECT,
    *WRAPPERS,
}
_REMAINDERS = (Computes.REMAINDER, Computes.REMAINDER_UNSIGNED)
_ALIGNED = layout.POINTER_SIZE
_MAX_INSERTS_PASSED = 24
_SIZES = 3 * layout.POINTER_SIZE


class Terms:
    def __init__(self, program: Program, flow: Flow, has_any_arguments: bool) -> None:
        # Code that is not seen calls the function, so that the data behind its arguments is an input.
        self.has_any_arguments = has_any_arguments
        self.program = program
        self.type_of = program.type_of
        self.flow = flow
        self.projections = Projections(flow)
        self.pointers = Pointers(self.projections)
        self.aggregates = Aggregates(self.projections, self.pointers)
        # Of the function whose ops are being lowered, which may be an inlined one.
        self.known = flow.terms
        self.homes: dict[Block, Node] = {}
        # The sizes of memrefs that an inlined function is passed.
        self.sizes: dict[tuple[Value, int], Term] = {}
        # Of the loops of which one arbitrary trip is looked at.
        self.counters: dict[Value, Dimension | counters.Entering] = {}
        # Each view gets a term of its own, once the size of a choice among views has been asked for.
        self.tells_views_apart = self.wants_views_apart = False
        self.globals: dict[str, Term] = {}
        # The pointers that the function compares.
        self.compared: list[Term] = []
        self._constants: dict[Statement, Term] = {}

    def of(self, value: Value) -> Term:
        if term := self.known.get(value):
            return term
        owner = value.owner
        if type(owner) is Operation and (term := self._constants.get(owner.head)):
            self.known[value] = term
            return term
        block = owner.block if isinstance(owner, Operation) else owner
        home = self.homes.get(block, self.flow.entry) if block else self.flow.entry
        # In place first, since a graph region may define a value by itself.
        term = self.known[value] = self.untracked(value, home)
        if isinstance(owner, Operation) and (computed := self._computed(owner, value, home)):
            term = self.define(value, computed)
            if term.kind is Kind.CONSTANT and not owner.operands:
                self._constants[owner.head] = term
        elif value in self.counters:
            term = self.define(value, counters.bounded(self, term, self.counters[value]))
        return term

    def untracked(self, value: Value, home: Node) -> Term:
        owner = value.owner
        if isinstance(owner, Block):
            return unknown(home, owner.region.owner or owner.operations[0], value)
        return self.decided_by(owner, home, value) if owner else Term(Kind.INPUT, home, value=value)

    def decided_by(self, op: Operation, home: Node, value: Value | None = None) -> Term:
        """What an op gives or chooses is an input if the op is code that is not seen, or asks the world."""
        effects = self.program.effects(op)
        is_unseen = effects.unknown or (effects.control is Control.CALL and not self.program.callee(op))
        asks_world = "effects" in effects.traits and not (op.operands or effects.computes)
        if (is_unseen or asks_world) and not op.regions:
            return Term(Kind.INPUT, home, value=value)
        return unknown(home, op, value)

    def define(self, value: Value, term: Term) -> Term:
        self.known[value] = term
        if not term.value and term.kind not in (Kind.CONSTANT, Kind.NOTHING):
            term.value = value
        return term

    def buffer(self, value: Value) -> Term | None:
        """The value's term, unless it plainly is no buffer."""
        if not (term := self.known.get(value)):
            owner = value.owner
            if is_scalar(type_ := self.type_of(value)):
                if not (isinstance(type_, Integer) and isinstance(owner, Operation)):
                    return None
                effects = self.program.effects(owner)
                if not (
                    effects.aliases or effects.computes in FORWARDING or self.program.features.has_addresses
                ):
                    return None
            term = self.of(value)
        if term.kind in (Kind.INPUT, Kind.UNKNOWN, Kind.PURE, Kind.PARAMETER) and is_scalar(
            self.type_of(value)
        ):
            return None
        return term if term.kind in _MAY_BE_BUFFER else None

    def buffers(self, value: Value) -> list[Term]:
        """The buffer that it may be, or those that its members may be."""
        if not layout.is_aggregate(type_ := self.type_of(value)):
            term = self.buffer(value)
            return [term] if term and not (is_scalar(type_) and term.kind in (Kind.PHI, Kind.SELECT)) else []
        pointers = ((at, leaf) for at, leaf in layout.leaves(type_) if not is_scalar(leaf))
        members = (self.aggregates.member(self.of(value), *pointer) for pointer in pointers)
        return [term for term in members if term.kind in _MAY_BE_BUFFER]

    def base(self, pointer: Value) -> Value:
        """A pointer into the same buffer, whose term costs no arithmetic."""
        owner = pointer.owner
        if pointer not in self.known and isinstance(owner, Operation) and owner.operands:
            return owner.operands[0] if self.program.effects(owner).view is View.ELEMENT else pointer
        return pointer

    def constant(self, number: int) -> Term:
        return Term(Kind.CONSTANT, self.flow.entry, data=number)

    def negation(self, flag: Term) -> Term:
        return (
            self.constant(not flag.data) if flag.kind is Kind.CONSTANT else Term(Kind.NOT, flag.home, (flag,))
        )

    def global_(self, op: Operation, name: str = "", storage: Storage = Storage.GLOBAL) -> Term:
        """The global or the function that the op names."""
        if (name := name or spelling.symbol(op) or str(op.start)) not in self.globals:
            term = self.globals[name] = Term(Kind.DEFINED, self.flow.entry, value=op.results[0])
            self.flow.allocations[term] = Allocate(op, term, storage)
            self.flow.entry.steps.insert(0, self.flow.allocations[term])
        return self.globals[name]

    def size(self, memref: Value, dimension: int) -> Term | None:
        """Where its type, a descriptor or the caller of an inlined function tells it."""
        type_, owner = self.type_of(memref), memref.owner
        shape = type_.shape or () if isinstance(type_, MemRef) else ()
        if not 0 <= dimension < len(shape):
            return None
        if (extent := shape[dimension]) is not None:
            return self.constant(extent)
        if not isinstance(owner, Operation) or not owner.operands:
            return self.sizes.get((memref, dimension))
        source = owner.operands[0]
        if self.program.effects(owner).aliases is ALL and layout.is_descriptor(self.type_of(source)):
            return self.aggregates.member(self.of(source), _SIZES + dimension * layout.POINTER_SIZE, None)
        return None

    def _computed(self, op: Operation, value: Value, home: Node) -> Term | None:
        effects = self.program.effects(op)
        result = op.results.index(value)
        if effects.storage is Storage.GLOBAL and effects.allocates:
            return self.global_(op)
        if effects.computes is Computes.POISON and type(self.type_of(value)) in (MemRef, Pointer):
            return self.global_(op, storage=Storage.POISON)
        if effects.inserts and len(op.operands) == 2:
            return self._inserted(op, effects, home)
        if effects.aliases and not (effects.computes and isinstance(self.type_of(value), Integer)):
            if value in select(op.results, effects.views) and (term := self.view(op, effects, result, home)):
                is_reshaped = self.tells_views_apart and effects.view is not View.CAST
                return (
                    self.pointers.apart(term, home)
                    if is_reshaped and isinstance(self.type_of(value), MemRef)
                    else term
                )
            return None
        if effects.computes and (term := self._arithmetic(op, effects.computes, home)):
            return term
        if is_scalar(self.type_of(value)) and (read := self._read_by(op, home)):
            return read
        # Without operands, a pure op may be a thread's number.
        if effects.pure and op.operands and not op.regions and not (effects.allocates or effects.may_keep):
            return arithmetic.pure(self, op, home, result)
        return None

    def _read_by(self, op: Operation, home: Node) -> Term | None:
        """A number from memory that no cell holds. Any will do, but two from one buffer may be related."""
        effects = self.program.behaviour(op)
        if not effects.guessed and (effects.unknown or op.regions or effects.control):
            return None
        read, written = (
            [it for it in select(op.operands, selector) if not is_scalar(self.type_of(it))]
            for selector in (ALL if effects.guessed else effects.reads, effects.writes)
        )
        # What a function that writes returns is a status or a count.
        if not read or (written and op.head.mentioned_symbols and not effects.guessed):
            return None
        buffer = split(self.of(self.base(read[0])))[0]
        number = Term(Kind.PURE, home, (buffer, Term(Kind.INPUT, home)), Uninterpreted(op.name, "", 0, True))
        # What the function has put there itself is no input, nor is what an atomic update gives.
        is_told = effects.guessed or not op.head.mentioned_symbols
        if written or (is_told and not (buffer.kind is Kind.PARAMETER and self.has_any_arguments)):
            number.doubt = Doubt(Assumes.MEMORY, op, op.name)
        return number

    # Views

    def view(self, op: Operation, effects: Effects, result: int, home: Node) -> Term | None:
        sources, type_ = select(op.operands, effects.aliases), self.type_of(op.results[result])
        if effects.views is not ALL:
            result = min(select(op.results, effects.views).index(op.results[result]), len(sources) - 1)
        if effects.aliases is ALL and len(op.results) == 1 and len(sources) > 2 and isinstance(type_, MemRef):
            # The members of a descriptor, one by one.
            return self.of(sources[1])
        if not 0 <= result < len(sources) or (effects.aliases is ALL and len(sources) != len(op.results)):
            return None
        if effects.view is View.MEMBER and (term := self._as_inserted(sources[result], op)):
            return term
        source = self.of(sources[result])
        if effects.view is View.MEMBER:
            offset, member = self._position(op, self.type_of(sources[result]))
            if offset == 0 and layout.is_descriptor(self.type_of(sources[result])):
                return self.aggregates.allocated_pointer(source)
            return None if offset is None else self.aggregates.member(source, offset, member)
        if effects.aliases is ALL and (cast := self._lowered(op, sources[result], type_, home)):
            return cast
        if source.kind in (Kind.TENSOR, Kind.FUTURE) or not isinstance(type_, Integer):
            source = source.args[0] if source.kind in (Kind.ADDRESS, Kind.TENSOR, Kind.FUTURE) else source
        match effects.view:
            case View.SHIFTED if len(op.operands) > 1:
                moved = self.pointers.moved(source, 0, [(self.of(op.operands[1]), 1)], home)
                if moved.kind is Kind.SHIFT and moved.args[1].kind is not Kind.CONSTANT:
                    words = "the view at line {} has a shift", "the view at line {} has no shift"
                    moved.args[1].wording = Wording(op, *words)
                return moved
            case View.ELEMENT:
                return self._element(op, source, home)
            case View.COMPONENT:
                return records.component(self, op, source, home)
            case View.WITHIN:
                return self.pointers.somewhere_in(source, op, home)
            case View.TENSOR:
                return Term(Kind.TENSOR, home, (source,))
            case View.ADDRESS:
                return self.address(source, home)
        if source.kind is Kind.PARAMETER and isinstance(type_, Pointer):
            # Only the caller knows which buffer an integer is the address of.
            self.flow.interface.needs_context |= is_scalar(self.flow.interface.parameter_types[source.data])
        if source.kind is Kind.CONSTANT and source.data == MARKER and isinstance(type_, Pointer):
            self.flow.has_marker, marker = True, self.global_(op, hex(MARKER))
            marker.data = MARKER
            return marker
        return source

    def address(self, pointer: Term, home: Node) -> Term:
        return (
            pointer if pointer.kind in (Kind.CONSTANT, Kind.ADDRESS) else Term(Kind.ADDRESS, home, (pointer,))
        )

    def _lowered(self, op: Operation, value: Value, target: Type | None, home: Node) -> Term | None:
        """A memref as a descriptor, or the reverse."""
        source = self.type_of(value)
        if isinstance(target, MemRef) and layout.is_descriptor(source):
            return self.aggregates.member(self.of(value), _ALIGNED, None)
        if not (isinstance(source, MemRef) and layout.is_descriptor(target)):
            return None
        memref = self.of(value)
        members = {0: self.pointers.rebased(memref, self.flow.false, home), _ALIGNED: memref}
        for dimension in range(len(source.shape or ())):
            members[_SIZES + dimension * layout.POINTER_SIZE] = extent(self, value, dimension, home)
        return self.aggregates.with_members(unknown(home, op), members, home)

    def _position(self, op: Operation, type_: Type | None) -> tuple[int | None, Type | None]:
        positions, total = spelling.positions(op), 0
        for position in positions or ():
            offset, type_ = layout.step_into(type_, position)
            if offset is None:
                return None, None
            total += offset
        return None if positions is None else total, type_

    def _as_inserted(self, aggregate: Value, extraction: Operation) -> Term | None:
        """A pointer that an op nearby has put there. The rest of its descriptor then needs no terms."""
        path = spelling.positions(extraction)
        for _ in range(_MAX_INSERTS_PASSED if path and len(path) == 1 else 0):
            op = aggregate.owner
            if type(op) is not Operation or not (effects := self.program.effects(op)).inserts:
                break
            if len(op.operands) != 2 or not (written := spelling.positions(op)):
                break
            aggregate, member = spelling.inserted(op, effects.form)
            if written == path and type(self.type_of(member)) is Pointer:
                term = self.of(member)
                # Any other allocated pointer is tied to the aligned one.
                return term if path != (0,) or term in self.flow.allocations else None
            if written[:1] == path:
                break
        return None

    def _inserted(self, op: Operation, effects: Effects, home: Node) -> Term | None:
        aggregate, member = spelling.inserted(op, effects.form)
        offset, type_ = self._position(op, self.type_of(op.results[0]))
        if offset is None:
            return None
        if layout.is_cut_off(self.type_of(op.results[0]), offset, type_):
            raise BudgetError(
                f"it puts a pointer past the first {layout.MAX_MEMBERS} members of an array value"
            )
        parts = zip(layout.leaves(type_), self.aggregates.parts(self.of(member), type_), strict=True)
        members = {offset + at: part for (at, _), part in parts}
        return self.aggregates.with_members(self.of(aggregate), members, home)

    def _element(self, op: Operation, pointer: Term, home: Node) -> Term:
        """The first index steps over whole elements, and each further one into the last."""
        element = spelling.element_type(op)
        type_: Type | None = element and Array("", (None,), element)
        constant, multiples = 0, []
        for index in subscripts.element_indices(op):
            term = self.constant(index) if isinstance(index, int) else self.of(index)
            position = term.data if term.kind is Kind.CONSTANT else None
            is_readable = position is not None or not isinstance(type_, Struct)
            offset, type_ = layout.step_into(type_, 1 if position is None else position)
            if offset is None or not is_readable:
                return self.pointers.somewhere_in(pointer, op, home)
            if position is None:
                multiples.append((term, offset))
            else:
                constant += offset
        return self.pointers.moved(pointer, constant, multiples, home)

    # Arithmetic on pointers

    def _arithmetic(self, op: Operation, computes: Computes, home: Node) -> Term | None:
        if computes not in (Computes.SELECT, Computes.DIMENSION, Computes.RANK) and op.operands:
            is_pointer = not is_scalar(self.type_of(op.operands[0]) or INDEX)
            args = [self.of(operand) for operand in op.operands]
            has_pointer = is_pointer or any(arg.kind is Kind.ADDRESS for arg in args)
            if has_pointer and (term := self._on_addresses(op, computes, args, home)):
                return term
        return arithmetic.computed(self, op, computes, home)

    def _on_addresses(self, op: Operation, computes: Computes, args: list[Term], home: Node) -> Term | None:
        pointers = self.pointers
        if computes in CASTS:
            return self.address(args[0], home)
        if computes is Computes.COMPARE and len(args) == 2:
            if (predicate := spelling.predicate(op)) not in ("eq", "ne"):
                return pointers.compare(predicate, *args) if predicate else None
            self.compared += args if not any(arg.is_constant(False) for arg in args) else ()
            equal = pointers.are_equal(args[0], args[1], home)
            return equal if predicate == "eq" else self.negation(equal)
        addresses = [arg for arg in args if arg.kind is Kind.ADDRESS]
        if len(addresses) != 1 or len(args) != 2 or computes in _REMAINDERS:
            return None
        [address], [other] = addresses, [arg for arg in args if arg.kind is not Kind.ADDRESS]
        is_mask = computes is Computes.AND and other.kind is Kind.CONSTANT
        if is_mask and other.data >= 0:
            return None
        # By a power of two, a remainder has become a mask.
        is_remainder = getattr(other.data, "computes", None) in (*_REMAINDERS, Computes.AND)
        is_remainder = is_remainder and other.args[0] is address
        # A mask rounds up after an addition. Otherwise it may only take a tag off.
        shift = split(stripped(address))[1]
        if (is_mask and shift.constant > 0 and not shift.multiples) or (
            computes is Computes.SUBTRACT and is_remainder
        ):
            pointer = pointers.rebased(address, self.flow.true, home)
        elif computes is Computes.ADD or (computes is Computes.SUBTRACT and address is args[0]):
            pointer = pointers.moved(address, 0, [(other, 1 if computes is Computes.ADD else -1)], home)
        else:
            pointer = pointers.somewhere_in(address, op, home)
        return self.address(pointer, home)
