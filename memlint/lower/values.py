"""The term of the result of an op that only computes, or gives a view."""

from __future__ import annotations

from functools import lru_cache
from itertools import permutations

from memlint.core.accesses import Gives
from memlint.core.arithmetic import CASTS, Calculation, Computes
from memlint.core.graph import Doubt, Kind, Node, Term, Uninterpreted, Wording, unfollowed, unknown
from memlint.core.steps import Storage
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import Control, Effects, ViewKind
from memlint.dialects.keys import ALL, select
from memlint.errors import BudgetError
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value, layout
from memlint.ir.layout import Target
from memlint.ir.types import Array, Integer, MemRef, Pointer, Struct, Tensor, Type, is_scalar, is_untyped
from memlint.lower import arithmetic, descriptor_casts, records
from memlint.lower.array_storage import ArrayStorage
from memlint.lower.lanes import LaneReader
from memlint.lower.memory.pointers import INDEX, MARKER, split, stripped
from memlint.lower.terms import Terms

_REMAINDERS = (Computes.REMAINDER, Computes.REMAINDER_UNSIGNED)
_OF_SHAPES = (Computes.DIMENSION, Computes.RANK)
_MOVING = (Computes.ADD, Computes.SUBTRACT, Computes.AND, Computes.OR)
_MAX_INSERTS_PASSED, _MAX_OPTIONS = 24, 4
# Any allocator aligns to this many bytes, so that the bits below are free for tags.
_LEAST_ALIGNMENT = 8


def computed(terms: Terms, op: Operation, value: Value, home: Node) -> Term | None:
    effects = terms.program.effects(op)
    if effects.inserts and len(op.operands) == 2:
        return _inserted(terms, op, effects, home)
    if effects.view is ViewKind.MEMBER and (wholes := select(op.operands, effects.aliases)):
        member = _extracted(terms, op, wholes[0])
        return (
            terms.pointers.apart(member, home) if member and type(terms.type_of(value)) is MemRef else member
        )
    result = op.results.index(value)
    if effects.storage is Storage.GLOBAL and effects.allocates:
        return terms.global_(op)
    if effects.computes is Computes.POISON and type(terms.type_of(value)) in (MemRef, Pointer):
        return terms.global_(op, storage=Storage.POISON)
    if effects.aliases and not (effects.computes and isinstance(terms.type_of(value), Integer)):
        if value in select(op.results, effects.views) and (term := view(terms, op, effects, result, home)):
            if effects.describes:
                return ArrayStorage(terms, op, home).described(value, term)
            return terms.pointers.apart(term, home) if isinstance(terms.type_of(value), MemRef) else term
        return None
    gives = effects.indexing.gives
    if effects.control is Control.CALL and not (op.operands or terms.program.callee(op)):
        gives = terms.program.external_effects(op).indexing.gives
    if gives and (term := _given(terms, op, gives, result, home)):
        return term
    if effects.computes and (term := _arithmetic(terms, op, effects.computes, home)):
        return term
    if is_scalar(terms.type_of(value)) and (read := _read_by(terms, op, home)):
        return read
    if is_untyped(terms.type_of(value)) and terms.program.behaviour(op).guessed:
        return unknown(home, unfollowed(op))
    # Without operands, a pure op may be a thread's number.
    if effects.pure and op.operands and not op.regions and not (effects.allocates or effects.may_keep):
        return arithmetic.pure(terms, op, home, result)
    return None


def _given(terms: Terms, op: Operation, gives: Gives, result: int, home: Node) -> Term | None:
    if not isinstance(terms.type_of(op.results[result]), Integer | None):
        return None
    ranges = subscripts.promised_ranges(op) if gives is Gives.PROMISED and op.operands else []
    if len(ranges) == len(op.results):
        return Term(Kind.PURE, home, (terms.of(op.operands[result]),), ranges[result])
    if (
        gives is Gives.TO_ELEMENTS
        and op.operands
        and len(getattr(terms.type_of(op.operands[0]), "shape", ())) == 1
    ):
        return LaneReader(terms, home).lane(op.operands[0], [terms.constant(result)])
    if gives is Gives.EXTRACTION:
        return LaneReader(terms, home).of_result(op, ())
    if gives in (Gives.LINEARIZED, Gives.DELINEARIZED):
        return arithmetic.in_basis(terms, op, None if gives is Gives.LINEARIZED else result, home)
    if op.operands:
        return None
    if gives is Gives.TYPE_SIZE:
        types = spelling.array_of(spelling.attribute(op, "args"), Type)
        return terms.constant(size) if types and (size := terms.target.size_of(types[0])) else None
    axis = 0 if op.head.mentioned_symbols else spelling.axis(op)
    if gives in (Gives.GLOBAL_ID, Gives.LANE_ID):
        return _derived_id(terms, op, axis, home)
    return terms.given(op, gives, axis)


def _derived_id(terms: Terms, op: Operation, axis: int | None, home: Node) -> Term | None:
    """A thread's number along an axis of the whole grid or, without one, in its subgroup."""

    def flattened(*places: tuple[Gives, int]) -> Term:
        ids = [terms.given(op, *place) for place in places]
        return arithmetic.flattened(
            terms, ids, [terms.given(op, Gives.BLOCK_SIZE, at) for _, at in places], home
        )

    if axis is not None:
        return flattened((Gives.BLOCK_ID, axis), (Gives.THREAD_ID, axis))
    thread = flattened(*((Gives.THREAD_ID, at) for at in (2, 1, 0)))
    # A subgroup has up to 128 threads.
    most = spelling.upper_bound(op)
    size = (
        terms.constant(most)
        if most
        else arithmetic.least(terms, terms.given(op, Gives.SUBGROUP_SIZE), terms.constant(128), home)
    )
    return arithmetic.calculated(terms, Calculation(Computes.REMAINDER_UNSIGNED), [thread, size], home)


def _read_by(terms: Terms, op: Operation, home: Node) -> Term | None:
    """A number from memory that no cell holds. Any will do, but two from one buffer may be related."""
    effects = terms.program.behaviour(op)
    if not effects.guessed and (effects.unknown or op.regions or effects.control):
        return None
    read, written = (
        [it for it in select(op.operands, selector) if not is_scalar(terms.type_of(it))]
        for selector in (ALL if effects.guessed else effects.reads, effects.writes)
    )
    # What a function that writes returns is a status or a count.
    if not read or (written and op.head.mentioned_symbols and not effects.guessed):
        return None
    buffer = split(terms.of(terms.base(read[0])))[0]
    number = Term(Kind.PURE, home, (buffer, Term(Kind.INPUT, home)), Uninterpreted(op.name, "", 0, True))
    # What the function has put there itself is no input, nor is what an atomic update gives.
    is_told = effects.guessed or not op.head.mentioned_symbols
    if (
        written
        or effects.deterministic
        or (is_told and not (buffer.kind is Kind.PARAMETER and terms.has_any_arguments))
    ):
        number.doubt = unfollowed(op)
    return number


# Views


def view(terms: Terms, op: Operation, effects: Effects, result: int, home: Node) -> Term | None:
    sources, type_ = select(op.operands, effects.aliases), terms.type_of(op.results[result])
    if effects.views is not ALL:
        result = min(select(op.results, effects.views).index(op.results[result]), len(sources) - 1)
    if effects.aliases is ALL and len(op.results) == 1 and len(sources) > 2 and isinstance(type_, MemRef):
        # The members of a descriptor, one by one.
        return terms.of(sources[1])
    if not 0 <= result < len(sources) or (effects.aliases is ALL and len(sources) != len(op.results)):
        return None
    source = terms.of(sources[result])
    if effects.aliases is ALL and (cast := _lowered(terms, op, sources[result], type_, home)):
        return cast
    if source.kind in (Kind.TENSOR, Kind.FUTURE) or not isinstance(type_, Integer):
        source = source.args[0] if source.kind in (Kind.ADDRESS, Kind.TENSOR, Kind.FUTURE) else source
    match effects.view:
        case ViewKind.SHIFTED if len(op.operands) > 1:
            moved = terms.pointers.moved(source, 0, [(terms.of(op.operands[1]), 1)], home)
            if moved.kind is Kind.SHIFT and moved.args[1].kind is not Kind.CONSTANT:
                words = "the view at line {} has a shift", "the view at line {} has no shift"
                moved.args[1].wording = Wording(op, *words)
            return moved
        case ViewKind.ELEMENT:
            return _element(terms, op, source, home)
        case ViewKind.COMPONENT:
            return records.component(terms, op, source, home)
        case ViewKind.WITHIN:
            return terms.pointers.somewhere_in(source, op, home)
        case ViewKind.TENSOR:
            return Term(Kind.TENSOR, home, (source,))
        case ViewKind.ADDRESS:
            return terms.address(source, home)
    if source.kind is Kind.PARAMETER and isinstance(type_, Pointer):
        # Only the caller knows which buffer an integer is the address of.
        terms.flow.interface.needs_context |= is_scalar(terms.flow.interface.parameter_types[source.data])
    if source.kind is Kind.CONSTANT and source.data == MARKER and isinstance(type_, Pointer):
        terms.flow.has_marker, marker = True, terms.global_(op, hex(MARKER))
        marker.data = MARKER
        return marker
    return source


def _lowered(terms: Terms, op: Operation, value: Value, target: Type | None, home: Node) -> Term | None:
    """A memref as a descriptor, or the reverse."""
    source = terms.type_of(value)
    if isinstance(target, MemRef) and layout.is_descriptor(source):
        return descriptor_casts.aligned_pointer(terms, value)
    is_lowered = isinstance(source, MemRef) and layout.is_descriptor(target)
    return (
        descriptor_casts.descriptor_of(terms, op, value, source, home)
        if is_lowered and isinstance(source, MemRef)
        else None
    )


@lru_cache(maxsize=1024)
def _member(
    target: Target, whole: Type | None, positions: tuple[int, ...] | None
) -> tuple[int | None, Type | None]:
    """Its offset and its type."""
    total, type_ = 0, whole
    for position in positions or ():
        offset, type_ = target.step_into(type_, position)
        if offset is None:
            return None, None
        total += offset
    return None if positions is None else total, type_


def _extracted(terms: Terms, op: Operation, aggregate: Value) -> Term | None:
    whole = terms.type_of(aggregate)
    offset, type_ = _member(terms.target, whole, spelling.positions(op))
    # If it has just been put there, the rest of its descriptor needs no terms.
    is_fresh = type(type_) is Pointer and aggregate not in terms.known
    term = terms.of(pointer) if is_fresh and (pointer := inserted_pointer(terms.program, op)) else None
    # Any other allocated pointer is tied to the aligned one.
    if term and (offset or term in terms.flow.allocations):
        return term
    if offset == 0 and layout.is_descriptor(whole):
        return terms.aggregates.allocated_pointer(terms.of(aggregate))
    return None if offset is None else terms.aggregates.member(terms.of(aggregate), offset, type_)


def inserted_pointer(program: Program, extraction: Operation) -> Value | None:
    """The one that the op takes out of a struct, if an op nearby has put it there."""
    is_member = program.effects(extraction).view is ViewKind.MEMBER and len(extraction.operands) == 1
    if not (is_member and (path := spelling.positions(extraction)) and len(path) == 1):
        return None
    op = extraction.operands[0].owner
    for _ in range(_MAX_INSERTS_PASSED):
        if type(op) is not Operation or not (effects := program.effects(op)).inserts:
            break
        if len(op.operands) != 2 or not (written := spelling.positions(op)):
            break
        aggregate, member = spelling.inserted(op, effects.form)
        if written[0] == path[0]:
            return member if written == path and type(program.type_of(member)) is Pointer else None
        op = aggregate.owner
    return None


def _inserted(terms: Terms, op: Operation, effects: Effects, home: Node) -> Term | None:
    aggregate, member = spelling.inserted(op, effects.form)
    whole = terms.type_of(op.results[0])
    offset, type_ = _member(terms.target, whole, spelling.positions(op))
    if offset is None:
        return None
    if terms.target.is_cut_off(whole, offset, type_):
        raise BudgetError(f"it puts a pointer past the first {layout.MAX_MEMBERS} members of an array value")
    if type(type_) in (Pointer, Integer):
        members = {offset: terms.of(member)}
    else:
        parts = zip(terms.target.leaves(type_), terms.aggregates.parts(terms.of(member), type_), strict=True)
        members = {offset + at: part for (at, _), part in parts}
    return terms.aggregates.with_members(terms.of(aggregate), members, home)


def _element(terms: Terms, op: Operation, pointer: Term, home: Node) -> Term:
    """The first index steps over whole elements, and each further one into the last."""
    element = spelling.element_type(op)
    type_: Type | None = element and Array("", (None,), element)
    constant, multiples = 0, []
    for index in subscripts.element_indices(op):
        term = terms.constant(index) if isinstance(index, int) else terms.of(index)
        position = term.data if term.kind is Kind.CONSTANT else None
        is_readable = position is not None or not isinstance(type_, Struct)
        offset, type_ = terms.target.step_into(type_, 1 if position is None else position)
        if offset is None or not is_readable:
            return terms.pointers.somewhere_in(pointer, op, home)
        if position is None:
            multiples.append((term, offset))
        else:
            constant += offset
    return terms.pointers.moved(pointer, constant, multiples, home)


# Arithmetic on pointers


def _arithmetic(terms: Terms, op: Operation, computes: Computes, home: Node) -> Term | None:
    if op.operands and isinstance(terms.type_of(op.operands[0]), Tensor):
        return arithmetic.computed(terms, op, computes, home) if computes in _OF_SHAPES else None
    if computes not in (Computes.SELECT, *_OF_SHAPES) and op.operands:
        is_pointer = not is_scalar(terms.type_of(op.operands[0]) or INDEX)
        args = [terms.of(operand) for operand in op.operands]
        if computes in _MOVING and terms.program.features.has_addresses:
            args = [terms.address(it, home) if _may_be_address(it) else it for it in args]
        has_pointer = is_pointer or any(arg.kind is Kind.ADDRESS for arg in args)
        if has_pointer and (term := _on_addresses(terms, op, computes, args, home)):
            return term
        if has_pointer and (term := arithmetic.computed(terms, op, computes, home)):
            # Where an object lies is nobody's choice.
            term.doubt = Doubt(Assumes.CONDITIONS, op, op.name) if term.kind is Kind.PURE else term.doubt
            return term
    return arithmetic.computed(terms, op, computes, home)


def _may_be_address(number: Term, reach: int = 4) -> bool:
    is_choice = reach and number.kind in (Kind.PHI, Kind.SELECT)
    options = number.options()[:_MAX_OPTIONS] if is_choice else ()
    return number.kind is Kind.ADDRESS or any(_may_be_address(it, reach - 1) for it in options)


def _on_addresses(
    terms: Terms, op: Operation, computes: Computes, args: list[Term], home: Node
) -> Term | None:
    pointers = terms.pointers
    if computes in CASTS:
        return terms.address(args[0], home)
    if computes is Computes.COMPARE and len(args) == 2:
        if (predicate := spelling.predicate(op)) not in ("eq", "ne"):
            return pointers.compare(predicate, *args) if predicate else None
        terms.compared += args if not any(arg.is_constant(False) for arg in args) else ()
        equal = pointers.are_equal(args[0], args[1], home)
        for pointer, other in permutations(map(stripped, args)):
            if other.is_constant(False):
                terms.tested[pointer] = equal
        sources = (it.value for it in map(stripped, args))
        if (
            any(it and is_untyped(terms.type_of(it)) for it in sources)
            and not terms.program.features.is_lowered
        ):
            equal = pointers.may_coincide(op, Term(Kind.SAME, home, [*map(stripped, args)])) or equal
        return equal if predicate == "eq" else terms.negation(equal)
    addresses = [arg for arg in args if arg.kind is Kind.ADDRESS]
    if len(addresses) == 2 and computes is Computes.SUBTRACT:
        (first, here), (second, there) = (split(stripped(it)) for it in args)
        return (
            terms.constant(here.constant - there.constant)
            if first is second and here[1:] == there[1:]
            else None
        )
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
    rounds = is_mask and (other.data < -_LEAST_ALIGNMENT or terms.program.features.is_lowered)
    if (rounds and shift.constant > 0 and not shift.multiples) or (
        computes is Computes.SUBTRACT and is_remainder
    ):
        is_ahead = shift.constant >= _most_taken_off(other) and not (shift.multiples or shift.is_interior)
        padding = shift.constant if is_ahead else None
        # Only code that MLIR has lowered is known never to use the bytes before the aligned pointer.
        pointer = pointers.rebased(address, terms.flow.true, home, padding, terms.program.features.is_lowered)
    elif computes is Computes.ADD or (computes is Computes.SUBTRACT and address is args[0]):
        pointer = pointers.moved(address, 0, [(other, 1 if computes is Computes.ADD else -1)], home)
    else:
        pointer = pointers.somewhere_in(address, op, home)
    return terms.address(pointer, home)


def _most_taken_off(rounding: Term) -> int:
    """By a mask or a remainder. An alignment that is no constant is taken to fit its padding."""
    if rounding.kind is Kind.CONSTANT:
        return int(~rounding.data)
    step = rounding.args[1]
    return step.data - (rounding.data.computes is not Computes.AND) if step.kind is Kind.CONSTANT else 0
