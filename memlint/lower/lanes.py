"""Works out one lane of a vector of integers or flags, such as a mask or the offsets of a gather."""

from collections.abc import Sequence

from memlint.core.accesses import Gives
from memlint.core.arithmetic import INDEX_WIDTH, Calculation, Computes, wrapped
from memlint.core.graph import Kind, Loaded, Node, Term, unknown
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import ViewKind
from memlint.dialects.indexing import Moves
from memlint.dialects.keys import ALL
from memlint.ir import Operation, Value
from memlint.ir.types import Array, Integer, Pointer, Shaped, Type, Vector, is_same, is_scalar
from memlint.lower import arithmetic
from memlint.lower.memory.pointers import split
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
        if isinstance(type_, Integer | Pointer) or not (type_ or at):
            return self.terms.of(value)
        if value in self.terms.known and (origin := self.terms.known[value].value):
            # It may have been passed to an inlined function, or out of a region.
            op = origin.owner
        self._ops_left -= 1
        found = self.of_result(op, at) if isinstance(op, Operation) and self._ops_left > 0 else None
        return found or Term(Kind.PURE, self.home, (self.terms.of(value), *at), Loaded(0, ()))

    def of_result(self, op: Operation, at: Position) -> Term | None:
        terms, effects = self.terms, self.program.effects(op)
        vectors = [*filter(None, map(as_vector, spelling.written_types(op)))]
        match effects.indexing.gives or effects.indexing.access or effects.computes or effects.view:
            case Gives.EXTRACTION if op.operands and (position := self.position(op)) is not None:
                return self.lane(op.operands[0], [*position, *at])
            case Moves.LOAD if op.operands and not effects.indexing.lanes and (slot := self._slot(op)):
                return self.lane(slot[0], [*map(terms.number, slot[1]), *at])
            case Computes.ZERO:
                return terms.flow.false
            case ViewKind.ELEMENT if len(op.operands) == 2 and (
                each := terms.target.size_of(spelling.element_type(op))
            ):
                pointer, index = (self.lane(it, at) for it in op.operands)
                return terms.pointers.moved(pointer, 0, [(index, each)], self.home)
            case _ if not vectors or len(vectors[-1].shape or ()) != len(at):
                return None
            case Gives.SHUFFLE if len(op.operands) == 2 and at and (picks := self._numbers(op, "mask")):
                return self._shuffled(op, vectors[0], picks, *at)
            case Gives.INTERLEAVED if len(op.operands) == 2 and at:
                half, is_odd = reshaped(terms, at[-1:], [0], [0, 2], self.home)
                even, odd = (self.lane(it, [*at[:-1], half]) for it in op.operands)
                return Term(Kind.SELECT, self.home, (self.is_at([is_odd], [terms.flow.true]), odd, even))
            case Gives.RESHAPED if op.operands and not any(vectors[0].scalable):
                before, shape = ([size or 0 for size in it.shape or ()] for it in (vectors[0], vectors[-1]))
                return self.lane(op.operands[0], reshaped(terms, at, shape, before, self.home))
            case Gives.PERMUTED if sorted(order := self._numbers(op, "permutation")) == [*range(len(at))]:
                return self.lane(op.operands[0], [at[order.index(axis)] for axis in sorted(order)])
            case Gives.SLICE if by := spelling.integers_attribute(op, "offsets") or self._numbers(op, "pos"):
                return self.lane(op.operands[0], self._moved(at, by, 1))
            case Gives.SLICE_INSERTION if starts := spelling.integers_attribute(op, "offsets"):
                shape, own = [it or 0 for it in vectors[0].shape or ()], self._moved(at, starts, -1)
                sizes = [terms.constant(it) for it in (*[1] * (len(at) - len(shape)), *shape)]
                part, rest = self.lane(op.operands[0], own[-len(shape) :]), self.lane(op.operands[1], at)
                return Term(Kind.SELECT, self.home, (self._all("ult", own, sizes), part, rest))
            case Gives.FROM_ELEMENTS if len(at) == 1 and 0 < len(op.operands) <= _MAX_LISTED:
                found = self.lane(op.operands[0], ())
                for number, element in enumerate(op.operands[1:], 1):
                    is_it = self._all("sge", at, [terms.constant(number)])
                    found = Term(Kind.SELECT, self.home, (is_it, self.lane(element, ()), found))
                return found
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
                whole, member = sorted(
                    op.operands[:2],
                    key=lambda it: not is_same(terms.type_of(it), terms.type_of(op.results[0])),
                )
                part, rest = self.lane(member, at[len(position) :]), self.lane(whole, at)
                return Term(Kind.SELECT, self.home, (self.is_at(at, position), part, rest))
            case Computes.CONSTANT:
                return self._listed(op, vectors[-1], at)
            case Computes.SELECT if len(op.operands) == 3:
                return Term(Kind.SELECT, self.home, [self.lane(it, at) for it in op.operands])
            case Computes() as computes if op.operands and (how := lane_calculation(op, computes, vectors)):
                return arithmetic.calculated(terms, how, [self.lane(it, at) for it in op.operands], self.home)
        return None

    def position(self, op: Operation) -> Position | None:
        """Of an insertion or an extraction."""
        if lists := subscripts.mixed_lists(op, "static_position") or subscripts.mixed_lists(op, "position"):
            return [*map(self.terms.number, lists[0])]
        is_last = len(op.operands) == 2 + (self.program.effects(op).indexing.gives is Gives.INSERTION)
        return [self.terms.of(op.operands[-1])] if is_last else None

    def _numbers(self, op: Operation, key: str) -> list[int]:
        return [it for its in subscripts.mixed_lists(op, key) or () for it in its if isinstance(it, int)]

    def _moved(self, at: Position, starts: Sequence[int], sign: int) -> Position:
        pairs = zip(at, (*starts, *[0] * len(at)), strict=False)
        return [
            arithmetic.added(self.terms, it, self.terms.constant(by * sign), self.home) for it, by in pairs
        ]

    def _shuffled(self, op: Operation, source: Vector, picks: list[int], row: Term, *rest: Term) -> Term:
        count, pick = (source.shape or [1])[0] or 0, Term(Kind.LISTED, self.home, (row,), tuple(picks))
        pick = pick if len(set(picks)) > 1 else self.terms.constant(picks[0])
        first, beyond = self.lane(op.operands[0], [pick, *rest]), self._moved([pick, *rest], [count], -1)
        if max(picks) < count:
            return first
        is_first = self._all("slt", beyond, [self.terms.flow.false])
        return Term(Kind.SELECT, self.home, (is_first, first, self.lane(op.operands[1], beyond)))

    def is_at(self, at: Position, position: Position) -> Term:
        return self._all("eq", at, position)

    def _all(self, predicate: str, left: Position, right: Position) -> Term:
        tests = [Term(Kind.COMPARE, self.home, pair, predicate) for pair in zip(left, right, strict=False)]
        return Term(Kind.AND, self.home, tests)

    def _slot(self, load: Operation) -> tuple[Value, Sequence[int | Value]] | None:
        """If it is from a slot with one store before it: what that stores, and which row of it is loaded."""
        effects, slot = self.program.effects, load.operands[0]
        row: Sequence[int | Value] = load.operands[1:]

        def gives_rows(op: Operation) -> bool:
            return effects(op).indexing.gives is Gives.VECTOR_ROWS or effects(op).view is ViewKind.ELEMENT

        if isinstance(view := slot.owner, Operation) and gives_rows(view) and view.operands:
            slot, row = view.operands[0], row or subscripts.element_indices(view)
        slot = _original(self.terms, slot)
        if not (isinstance(slot.owner, Operation) and effects(slot.owner).indexing.blank):
            return None
        # Descriptors and casts only hand the slot on.
        handles, others = [slot], []
        for user in (user for handle in handles for user in handle.users):
            if gives_rows(user) or effects(user).inserts or (effects(user).pure and effects(user).aliases):
                handles += (
                    it for it in user.results if it not in handles and not is_scalar(self.terms.type_of(it))
                )
            elif effects(user).indexing.access is not Moves.LOAD and user not in others:
                others.append(user)
        match others:
            case [store] if effects(store).stores and [
                _original(self.terms, it) for it in store.operands[1:]
            ] == [slot]:
                around, whole = load, as_vector(self.terms.type_of(store.operands[0]))
                while around.block.region is not store.block.region and around.parent:
                    around = around.parent
                part = as_vector(self.terms.type_of(load.results[0]))
                # The first row lies where the whole does.
                missing = len((whole and whole.shape) or ()) - len((part and part.shape) or ()) - len(row)
                blocks = self.program.blocks(store.block.region)
                is_later = (
                    store.start < around.start
                    if around.block is store.block
                    else blocks.dominates(store.block, around.block)
                )
                return (store.operands[0], [*row, *[0] * missing]) if is_later and missing >= 0 else None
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
        terms, width = self.terms, arithmetic.width_of(vector.element) or INDEX_WIDTH
        numbers = [wrapped(it, width) for it in spelling.array_of(spelling.literal(op), int) or ()]
        if not numbers or len(set(numbers)) == 1:
            return terms.constant(numbers[0]) if numbers else None
        if len(numbers) > _MAX_LISTED:
            return unknown(self.home, op)
        sizes = [terms.constant(size or 0) for size in vector.shape or ()]
        return Term(
            Kind.LISTED, self.home, (arithmetic.flattened(terms, at, sizes, self.home),), tuple(numbers)
        )


def _original(terms: Terms, pointer: Value) -> Value:
    """The value that was put into a descriptor or a cast, of which this is what comes out."""
    op = pointer.owner
    if isinstance(op, Operation) and op.operands:
        effects = terms.program.effects(op)
        if effects.view is ViewKind.MEMBER or effects.aliases is ALL:
            base, shift = split(terms.of(pointer))
            return base.value if base.value and not (shift.constant or shift.multiples) else pointer
    return pointer


def reshaped(terms: Terms, at: Position, shape: Sequence[int], before: Sequence[int], home: Node) -> Position:
    """The place that the same element had before."""
    if [size for size in shape if size != 1] == [size for size in before if size != 1]:
        long = (it for it, size in zip(at, shape, strict=False) if size != 1)
        return [terms.flow.false if size == 1 else next(long, terms.flow.false) for size in before]
    number = arithmetic.flattened(terms, at, [*map(terms.constant, shape)], home)
    sizes = [*map(terms.constant, before)]
    return [arithmetic.unflattened(terms, number, sizes, axis, home) for axis in range(len(sizes))]


def as_vector(type_: Type | None) -> Vector | None:
    """An array of vectors is what a vector of more dimensions is lowered to."""
    if isinstance(type_, Array) and type_.shape and (row := as_vector(type_.element)):
        return Vector(
            "", (*type_.shape, *(row.shape or ())), row.element, (*[False] * len(type_.shape), *row.scalable)
        )
    return type_ if isinstance(type_, Vector) and type_.shape is not None else None


def lane_calculation(op: Operation, computes: Computes, vectors: Sequence[Shaped]) -> Calculation | None:
    predicate = spelling.predicate(op) if computes is Computes.COMPARE else ""
    match vectors[0].element, vectors[-1].element:
        case Integer() as source, Integer() as result if predicate is not None:
            return Calculation(
                computes, source.width or 64, 1 if predicate else result.width or 64, predicate
            )
    return None
