"""Structs and the contents of memory, as terms whose members are terms. They cost no step."""

from collections.abc import Container

from memlint.core.graph import Kind, Node, Term, part_of, unfollowed, unknown
from memlint.ir import Operation
from memlint.ir.layout import Target, is_aggregate, is_descriptor
from memlint.ir.types import Type, is_flag
from memlint.lower.memory.pointers import Pointers
from memlint.lower.projection import Projections

_LAYER = 64
_UNSETTLED = (Kind.PHI, Kind.SELECT, Kind.PARAMETER, Kind.INPUT, Kind.UNKNOWN, Kind.DEFINED)


class Aggregates:
    def __init__(self, projections: Projections, pointers: Pointers, target: Target) -> None:
        self.target = target
        self.pointers = pointers
        self.projections = projections
        self.flow = projections.flow

    def member(self, aggregate: Term, offset: int, type_: Type | None) -> Term:
        """The one at an offset, which may be an aggregate itself."""
        if is_aggregate(type_):
            parts = {at: self.member(aggregate, offset + at, leaf) for at, leaf in self.target.leaves(type_)}
            return self.with_members(self.flow.nothing, parts, aggregate.home)
        while True:
            if aggregate.kind is Kind.AGGREGATE:
                found: Term | None = aggregate.data.get(offset)
                if found:
                    return found
                aggregate = aggregate.args[0]
            elif aggregate.kind is Kind.OVERLAY:
                offsets, distance, op = aggregate.data
                is_over = offset in offsets
                inner = range(offset + 1, offset + (self.target.size_of(type_) or 1)) if op else ()
                if inner and offsets and (offsets.start in inner or offsets.stop in inner):
                    # Only some of its bytes are overlaid.
                    return unknown(aggregate.home, unfollowed(op))
                aggregate, offset = aggregate.args[is_over], offset + distance * is_over
            else:
                break
        return self.projections.ask(aggregate, offset, lambda whole: self._of(whole, offset, type_))

    def _of(self, whole: Term, offset: int, type_: Type | None) -> Term:
        if whole.kind in (Kind.AGGREGATE, Kind.OVERLAY):
            return self.member(whole, offset, type_)
        if whole.kind is Kind.NOTHING or whole.is_constant(False):
            return whole
        if whole.kind is Kind.INITIAL:
            part: Term = whole.data(offset, type_)
            return part
        if whole.kind is Kind.INPUT and isinstance(op := whole.data, Operation) and is_flag(type_):
            # Bytes that are read in from outside are numbers, not the program's flags.
            return unknown(whole.home, unfollowed(op))
        return part_of(whole, whole.home)

    def parts(self, term: Term, type_: Type | None) -> list[Term]:
        """One term for each of the type's `leaves`."""
        if not is_aggregate(type_):
            return [term]
        parts = [self.member(term, at, leaf) for at, leaf in self.target.leaves(type_)]
        return [self.allocated_pointer(term), *parts[1:]] if is_descriptor(type_) else parts

    def allocated_pointer(self, descriptor: Term) -> Term:
        """Whatever else is unknown of a descriptor, its two pointers are one buffer, to be followed once."""
        allocated = self.member(descriptor, 0, None)
        if allocated.kind not in _UNSETTLED or allocated in self.flow.allocations:
            return allocated
        aligned = self.member(descriptor, self.target.pointer_size, None)
        if aligned is allocated or aligned.kind is Kind.CONSTANT:
            return allocated
        return self.pointers.rebased(aligned, self.pointers.is_interior(allocated), aligned.home)

    def whole(self, parts: list[Term], type_: Type | None, home: Node) -> Term:
        if not is_aggregate(type_):
            return parts[0]
        members = {at: part for (at, _), part in zip(self.target.leaves(type_), parts, strict=True)}
        return self.with_members(self.flow.nothing, members, home)

    def with_members(self, aggregate: Term, members: dict[int, Term], home: Node) -> Term:
        # In layers, so that filling a long array does not copy it for each element.
        if aggregate.kind is Kind.AGGREGATE and len(aggregate.data) < _LAYER:
            return Term(Kind.AGGREGATE, home, aggregate.args, aggregate.data | members)
        return Term(Kind.AGGREGATE, home, (aggregate,), members)

    def overlay(
        self,
        under: Term,
        over: Term,
        offsets: Container[int | None],
        distance: int,
        home: Node,
        op: Operation | None = None,
    ) -> Term:
        """With the op that writes them, the offsets are those of all bytes, and not of members."""
        return Term(Kind.OVERLAY, home, (under, over), (offsets, distance, op))
