"""Works out one lane of a vector of integers or flags, such as a mask or the offsets of a gather."""

from collections.abc import Sequence

from memlint.core.accesses import Gives
from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Kind, Loaded, Node, Term, unknown
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Moves
from memlint.ir import Operation, Value
from memlint.ir.types import Integer, Vector, is_scalar
from memlint.lower import arithmetic
from memlint.lower.terms import Terms

# Of the ops that are read to know one lane, and of the elements of a constant.
_MAX_OPS = 40
_MAX_LISTED = 64

Position = Sequence[Term]


class LaneReader:
    def __init__(self, terms: Terms, home: Node) -> None:
        self.terms = terms
        self.program = terms.program
        self.home = home
        self._ops_left = _MAX_OPS

    def lane(self, value: Value, at: Position) -> Term:
        """A scalar is the same in each lane."""
        type_, op = self.terms.type_of(value), value.owner
        if type_ and is_scalar(type_) and not isinstance(type_, Vector):
            return self.terms.of(value)
        if value in self.terms.known and (origin := self.terms.known[value].value):
            # It may have been passed to an inlined function, or out of a region.
            op = origin.owner
        self._ops_left -= 1
        found = self.of_result(op, at) if isinstance(op, Operation) and self._ops_left > 0 else None
        return found or Term(Kind.PURE, self.home, (self.terms.of(value), *at), Loaded(0, ()))

    def of_result(self, op: Operation, at: Position) -> Term | None:
        terms, effects = self.terms, self.program.effects(op)
        vectors = [it for it in spelling.written_types(op) if isinstance(it, Vector) and it.shape is not None]
        match effects.indexing.gives or effects.indexing.access or effects.computes:
            case Gives.EXTRACTION if op.operands and (position := self.position(op)) is not None:
                return self.lane(op.operands[0], [*position, *at])
            case Moves.LOAD if (
                op.operands and not effects.indexing.lanes and (stored := self._only_stored(op))
            ):
                return self.lane(stored, [*map(terms.of, op.operands[1:]), *at])
            case _ if not vectors or len(vectors[-1].shape or ()) != len(at):
                return None
            case Gives.PREFIX_MASK:
                return self._prefix(op, vectors[-1], at)
            case Gives.LANE_NUMBERS if at:
                return at[0]
            case Gives.BROADCAST if op.operands:
                pairs = zip(reversed(vectors[0].shape or ()), reversed(at), strict=False)
                return self.lane(
                    op.operands[0], [terms.flow.false if n == 1 else it for n, it in pairs][::-1]
                )
            case Gives.INSERTION if len(op.operands) >= 2 and (position := self.position(op)) is not None:
                part, rest = self.lane(op.operands[0], at[len(position) :]), self.lane(op.operands[1], at)
                return Term(Kind.SELECT, self.home, (self.is_at(at, position), part, rest))
            case Computes.CONSTANT:
                return self._listed(op, vectors[-1], at)
            case Computes.SELECT if len(op.operands) == 3:
                return Term(Kind.SELECT, self.home, [self.lane(it, at) for it in op.operands])
            case Computes() as computes if op.operands and (how := _calculation(op, computes, vectors)):
                return arithmetic.calculated(terms, how, [self.lane(it, at) for it in op.operands], self.home)
        return None

    def position(self, op: Operation) -> Position | None:
        """Of an insertion or an extraction."""
        lists = subscripts.mixed_lists(op, "static_position")
        return [*map(self.terms.number, lists[0])] if lists else None

    def is_at(self, at: Position, position: Position) -> Term:
        return self._all("eq", at, position)

    def _all(self, predicate: str, left: Position, right: Position) -> Term:
        tests = [Term(Kind.COMPARE, self.home, pair, predicate) for pair in zip(left, right, strict=False)]
        return Term(Kind.AND, self.home, tests)

    def _only_stored(self, load: Operation) -> Value | None:
        """The vector that a load takes whole or a row of, if that is from a slot with one store before."""
        effects, slot = self.program.effects, load.operands[0]
        if isinstance(slot.owner, Operation) and effects(slot.owner).indexing.gives is Gives.VECTOR_ROWS:
            slot = slot.owner.operands[0] if slot.owner.operands else slot
        if not (isinstance(slot.owner, Operation) and effects(slot.owner).indexing.blank):
            return None
        casts = [op for op in slot.users if effects(op).indexing.gives is Gives.VECTOR_ROWS]
        users = [*slot.users, *(user for op in casts for rows in op.results for user in rows.users)]
        match [op for op in users if op not in casts and effects(op).indexing.access is not Moves.LOAD]:
            case [store] if effects(store).indexing.access is Moves.STORE and [*store.operands[1:]] == [slot]:
                around = load
                while around.block is not store.block and around.parent:
                    around = around.parent
                if around.block is store.block and store.start < around.start:
                    return store.operands[0]
        return None

    def _prefix(self, op: Operation, vector: Vector, at: Position) -> Term | None:
        if op.operands:
            return self._all("slt", at, [*map(self.terms.of, op.operands)])
        [sizes] = subscripts.mixed_lists(op, "mask_dim_sizes") or [[]]
        if len(sizes) != len(at):
            return None
        # A scalable dimension is set in full or not at all.
        lanes = [
            self.terms.flow.false if is_all else it for it, is_all in zip(at, vector.scalable, strict=True)
        ]
        return self._all("slt", lanes, [*map(self.terms.number, sizes)])

    def _listed(self, op: Operation, vector: Vector, at: Position) -> Term | None:
        terms, numbers = self.terms, spelling.array_of(spelling.literal(op), int)
        if not numbers or len(set(numbers)) == 1:
            return terms.constant(numbers[0]) if numbers else None
        if len(numbers) > _MAX_LISTED:
            return unknown(self.home, op)
        sizes = [terms.constant(size or 0) for size in vector.shape or ()]
        return Term(
            Kind.LISTED, self.home, (arithmetic.flattened(terms, at, sizes, self.home),), tuple(numbers)
        )


def _calculation(op: Operation, computes: Computes, vectors: list[Vector]) -> Calculation | None:
    predicate = spelling.predicate(op) if computes is Computes.COMPARE else ""
    match vectors[0].element, vectors[-1].element:
        case Integer() as source, Integer() as result if predicate is not None:
            return Calculation(
                computes, source.width or 64, 1 if predicate else result.width or 64, predicate
            )
    return None
