"""Accesses through tensors of typed pointers, as Triton's are. They count in elements, and not in bytes.

One lane of such a tensor is a pointer like any other, also where a loop carries the tensor.
"""

from functools import partial

from memlint.core.accesses import Access, Gives, Operand
from memlint.core.arithmetic import Computes
from memlint.core.graph import Kind, Loaded, Shift, Term, Uninterpreted
from memlint.dialects import spelling
from memlint.dialects.indexing import Indexing, Lanes, Moves, Part
from memlint.ir import Operation
from memlint.ir.layout import LP64
from memlint.ir.types import Integer, Named, Shaped, Tensor, Type
from memlint.lower import arithmetic
from memlint.lower.elements import Elements
from memlint.lower.lanes import Position, lane_calculation, reshaped


class PointerTensors:
    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self.build = elements.build
        self.terms = elements.terms

    def move(self, op: Operation, indexing: Indexing) -> None:
        operands, terms = dict(zip(indexing.roles, op.operands, strict=False)), self.terms
        if not (value := operands.get(Part.POINTER)):
            return
        is_described = indexing.lanes is Lanes.DESCRIBED
        type_ = next(reversed(spelling.written_types(op)), None) if is_described else terms.type_of(value)
        # They stand outside all loops, since what a loop begins with may depend on them.
        lanes = [Term(Kind.LANE, terms.flow.entry, (terms.constant(size),)) for size in _shape(type_)]
        pointer = terms.of(value) if is_described else self.lane(terms.of(value), lanes)
        access = Access(op, Operand(pointer, value, None), None, lanes, width=1)
        if is_described:
            self._describe(access)
        elif type_:
            access.indices = [terms.flow.false]
        if mask := operands.get(Part.MASK):
            access.mask = self.lane(terms.of(mask), lanes)
        self.elements.move(access, Moves.LOAD if indexing.access is Moves.WHOLE else indexing.access, None)

    def _describe(self, access: Access) -> None:
        """A descriptor is a pointer, sizes and strides. The hardware leaves out what is past the sizes."""
        terms, node, descriptor, rank = self.terms, self.build.node, access.operand.term, len(access.lanes)
        maker, starts = _maker(descriptor), access.op.operands[1 : 1 + rank]
        if not maker or terms.program.effects(maker).indexing.gives is not Gives.DESCRIPTOR:
            return
        base, *numbers = descriptor.args
        if len(numbers) != 2 * rank or len(starts) != rank:
            return
        offset, tests = terms.flow.false, []
        for start, lane, size, stride in zip(starts, access.lanes, numbers, numbers[rank:], strict=False):
            index = arithmetic.added(terms, terms.of(start), lane, node)
            offset = arithmetic.added(terms, offset, arithmetic.multiplied(terms, index, stride, node), node)
            tests.append(self.build.term(Kind.COMPARE, index, size, data="ult"))
        access.operand = access.operand._replace(term=self.lane(base, ()))
        access.indices, access.mask = [offset], self.build.term(Kind.AND, *tests)

    def lane(self, term: Term, at: Position) -> Term:
        """Of a tensor, or a scalar itself."""
        if not at and not (term.value and isinstance(self.terms.type_of(term.value), Named | Tensor)):
            return term
        return self.terms.projections.ask(term, (Kind.LANE, *at), partial(self._lane, at))

    def _lane(self, at: Position, term: Term) -> Term:
        op = _maker(term)
        found = op and term.value and self._of_result(op, term, self.terms.type_of(term.value), at)
        return found or (Term(Kind.PURE, term.home, (term, *at), Loaded(0, ())) if at else term)

    def _of_result(self, op: Operation, term: Term, type_: Type | None, at: Position) -> Term | None:
        terms, effects, home = self.terms, self.terms.program.effects(op), term.home
        written = spelling.written_types(op)
        before = _shape(written[0]) if written else []
        match effects.indexing.gives or effects.computes, term.args:
            case Computes.CONSTANT, _ if _holds_integers(type_):
                numbers = set(spelling.array_of(spelling.literal(op), int) or ())
                return terms.constant(numbers.pop()) if len(numbers) == 1 else None
            case Gives.LANE_NUMBERS, _ if at:
                start = terms.constant(spelling.integer_attribute(op, "start") or 0)
                return arithmetic.added(terms, start, at[0], home)
            case Gives.BROADCAST, [source]:
                kept = zip(before, at[len(at) - len(before) :], strict=False)
                return self.lane(source, [terms.flow.false if size == 1 else it for size, it in kept])
            case Gives.RESHAPED, [source] if len(at) == len(_shape(type_)) and not spelling.has_flag(
                op, "allow_reorder"
            ):
                return self.lane(source, reshaped(terms, at, _shape(type_), before, terms.flow.entry))
            case Gives.PERMUTED, [source]:
                order = spelling.integers_attribute(op, "order") or ()
                if sorted(order) == [*range(len(at))]:
                    return self.lane(source, [at[order.index(axis)] for axis in sorted(order)])
            case Gives.RETYPED, [source] if written and _pointee_size(type_):
                return self.lane(source, at) if _pointee_size(written[0]) == _pointee_size(type_) else None
            case Gives.MOVED_POINTERS, [pointers, offsets]:
                shift = Shift(0, ((self.lane(offsets, at), 1),))
                return Term(Kind.SHIFT, home, (self.lane(pointers, at), terms.flow.true), shift)
            case Computes.SELECT, [_, _, _]:
                return Term(Kind.SELECT, home, [self.lane(it, at) for it in term.args])
            case Computes() as computes, [_, *_]:
                tensors = [it for it in written if isinstance(it, Tensor)]
                if tensors and (how := lane_calculation(op, computes, tensors)):
                    return arithmetic.calculated(terms, how, [self.lane(it, at) for it in term.args], home)
        return None


def _maker(term: Term) -> Operation | None:
    """The op whose result the term is, if its arguments are that op's operands."""
    op = term.value and term.value.owner
    is_own = isinstance(op, Operation) and (isinstance(term.data, Uninterpreted) or not op.operands)
    return op if is_own and isinstance(op, Operation) else None


def _shape(type_: Type | None) -> list[int]:
    return [size or 0 for size in type_.shape or ()] if isinstance(type_, Shaped) else []


def _holds_integers(type_: Type | None) -> bool:
    return isinstance(type_, Tensor) and isinstance(type_.element, Integer)


def _pointee_size(type_: Type | None) -> int | None:
    pointer = type_.element if isinstance(type_, Tensor) else type_
    return LP64.size_of(pointer.parameters[0]) if isinstance(pointer, Named) and pointer.parameters else None
