"""What terms are in one call of a function, or in one trip of a loop: numbers, views and addresses.

They are worked out when first needed. A buffer escapes once a term that is not followed may lead to it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from math import inf
from typing import NamedTuple, cast

from memlint.checks.accesses.scopes import Scope
from memlint.checks.accesses.views import (
    MAX_WAYS,
    NOWHERE,
    Address,
    Buffer,
    Indices,
    View,
    bytes_ahead,
    chosen,
    dot,
    frozen,
    layout,
    one_of,
)
from memlint.core.accesses import Gives, Question
from memlint.core.arithmetic import Calculation
from memlint.core.graph import (
    STORAGE,
    Combination,
    Edge,
    Extent,
    FloatOrder,
    Kind,
    Loaded,
    Loop,
    Meddling,
    Node,
    Order,
    Promised,
    Shift,
    Stride,
    Term,
    Uninterpreted,
    origins,
)
from memlint.ir import Operation
from memlint.ir.layout import PAGE
from memlint.ir.types import Shaped
from memlint.passes import induction
from memlint.solve.arithmetic import Integers, compared, listed
from memlint.solve.counters import EVERY_LOOP, Counter, may_vary
from memlint.solve.expressions import (
    MAX_WEIGHT,
    FloatTest,
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    differ,
    high,
    holds,
    low,
    negation,
    select,
    symbols_of,
    weight,
)
from memlint.solve.implication import follows

# Of the entries of a constant table that an index is told apart by.
_MAX_LISTED = 32
_LEAST = {
    Gives.BLOCK_ID: 0,
    Gives.THREAD_ID: 0,
    Gives.GRID_SIZE: 1,
    Gives.BLOCK_SIZE: 1,
    Gives.VSCALE: 1,
    Gives.SUBGROUP_SIZE: 1,
}

# The size of a dimension of an argument, by their positions.
Extents = Mapping[tuple[int, int], Term]


class Option(NamedTuple):
    condition: Index
    environment: Environment
    term: Term


class Arrival(NamedTuple):
    """A way into a node, and where the terms on its edge have their meaning."""

    condition: Index
    environment: Environment
    edge: Edge


class Progress(NamedTuple):
    """How far a loop has come since it was entered, at `pace` a trip."""

    entries: Sequence[Arrival]
    distance: Index | None = None
    pace: int = 1
    # What the trip before this one passed on may be looked at.
    looks_back: bool = True


@dataclass
class GuessLog:
    """What the walks that look for invariants hand on to each other."""

    # Empty in the first walk, which guesses nothing.
    loops: Collection[Loop] = ()
    # The pointers and unknown numbers that loops carry unevenly, and whether a proof may hang on them alone.
    carried: dict[Term | Index, Loop] = field(default_factory=dict)
    may_help: bool = False
    withdrawn: set[Hashable] = field(default_factory=set)
    least_bytes: dict[Term, float] = field(default_factory=dict)
    has_failed: bool = False

    def note_open(self, unknowns: Iterable[Symbol]) -> None:
        """A question on these is not decided. No invariant helps if a loop loads or computes one of them."""
        opaque = [
            it for it in symbols_of(*unknowns, deeply=True) if it in self.carried or (it.value and it.depth)
        ]
        self.may_help |= bool(opaque) and all(it in self.carried for it in opaque)


@dataclass(eq=False)
class Activation:
    """What the environments of one call share."""

    integers: Integers
    escape: Callable[[View], None]
    guesses: GuessLog
    # The calls that lead here, and what the last one passes.
    calls: tuple[Operation, ...] = ()
    arguments: Sequence[Option] = ()
    extents: Extents = field(default_factory=dict)
    # Of each node that has been entered.
    scopes: dict[Node, Scope] = field(default_factory=dict)
    escaped: set[Term] = field(default_factory=set)
    # The size of each buffer that the function allocates by a number of bytes.
    bytes: Mapping[Term, Term] = field(default_factory=dict)


class Environment:
    """It holds the terms of the nodes that lie directly in its loop, and passes on questions about others."""

    def __init__(
        self,
        activation: Activation,
        scope: Scope,
        outer: Environment | None = None,
        loop: Loop | None = None,
        progress: Progress | None = None,
    ) -> None:
        self.activation = activation
        self.scope = scope
        self.outer = outer
        self.loop = loop
        self.progress = progress
        self.answers: Mapping[Gives, Indices] = outer.answers if outer else {}
        self.numbers: dict[Hashable, Index] = {}
        self.views: dict[Term, View] = {}
        self.scopes: dict[Node, Scope] = {}
        self.arrivals: dict[Node, Sequence[Arrival]] = {}
        self.results: dict[Term, Sequence[Option]] = {}
        # What the loops inside have left.
        self.ended: dict[Loop, Environment] = {}
        self._addresses: dict[Term, Sequence[Address]] = {}
        self._around: dict[Loop | None, Environment] = {**(outer._around if outer else {}), loop: self}

    def within(self, loop: Loop, scope: Scope, progress: Progress | None = None) -> Environment:
        return Environment(self.activation, scope, self, loop, progress)

    def of(self, loop: Loop | None) -> Environment:
        if found := self._around.get(loop):
            return found
        assert loop
        outer = self.of(loop.parent)
        if loop not in outer.ended:
            outer.ended[loop] = outer.within(loop, Scope.anywhere())
        return outer.ended[loop]

    def options(self, term: Term) -> Sequence[Option]:
        """What it is, if it is one of some other terms."""
        loop, progress = self.loop, self.progress
        if term.kind is Kind.SELECT:
            flag = holds(self.number(term.args[0]))
            options = [Option(flag, self, term.args[1]), Option(negation(flag), self, term.args[2])]
            return [option for option in options if option.condition != 0]
        if term.kind is Kind.PARAMETER:
            return self.activation.arguments[term.data : term.data + 1]
        if term.kind is not Kind.PHI:
            return self.results.get(term, ())
        if term.home in self.arrivals:
            return passed(self.arrivals[term.home], term)
        option = induction.sole_option(term, loop) if loop and (progress or not term.home.is_header) else None
        is_of_last_trip = option and loop and term.home is loop.header and loop.contains(option.home)
        return [Option(1, self, option)] if option and not is_of_last_trip else ()

    def _stride(self, term: Term) -> Index | None:
        """All that the trips so far have added to a parameter of the loop's header."""
        loop, progress = self.loop, self.progress
        if not (loop and progress and term.kind is Kind.PHI and term.home is loop.header):
            return None
        if progress.distance is None or not (added := induction.stride(term, loop)):
            return None
        step, distance, pace = self._sum(added), progress.distance, progress.pace
        if isinstance(step, int) and not step % pace:
            return distance * (step // pace)
        return self.activation.integers.product(distance // pace, step)

    def _sum(self, shift: Shift) -> Index:
        total: Index = shift.constant
        for term, factor in shift.multiples:
            total = total + self.number(term) * factor
        return total

    # Numbers

    def number(self, term: Term) -> Index:
        if term.kind is Kind.CONSTANT:
            return int(term.data)
        own = self if term.home.loop is self.loop else self.of(term.home.loop)
        if (found := own.numbers.get(term)) is None:
            found = own._computed(term)
            if found is None or weight(found) > MAX_WEIGHT:
                carried = own.loop.extents if own.loop and term.kind is Kind.PHI else {}
                is_size = any(
                    term in it.values() for buffer, it in carried.items() if buffer.kind is Kind.PHI
                )
                exact, found = found, own.unknown(term, least=0 if is_size else -inf)
                if exact is not None:
                    self.activation.integers.too_heavy[found] = exact
                own._note_carried(term, found)
            own.numbers[term] = found
        return found

    def is_uneven(self, term: Term) -> bool:
        """Nothing here says what this parameter of the header is."""
        return term not in self.numbers and self._computed(term) is None and not self._located(term)

    def _note_carried(self, term: Term, what: Term | Index) -> None:
        if self.loop and self.progress and term.kind is Kind.PHI and term.home.is_header:
            guesses, entries = self.activation.guesses, self.progress.entries
            guesses.carried[what] = self.loop
            guesses.may_help |= what is term and bytes_ahead(addresses_of(passed(entries, term))) != 0

    def bind(self, term: Term, number: Index) -> None:
        self.of(term.home.loop).numbers[term] = number

    def unknown(self, term: Term, key: Hashable = None, least: float = -inf) -> Symbol:
        """One for each key."""
        if not isinstance(symbol := self.numbers.get(key or term), Symbol):
            symbol = self.numbers[key or term] = Symbol(Origin.OPAQUE, self.scope.loops, least)
            symbol.value, symbol.is_free = term.value, _is_input(term)
        return symbol

    def _computed(self, term: Term) -> Index | None:
        kind, data, integers = term.kind, term.data, self.activation.integers
        if kind is Kind.PURE:
            return self._pure(term)
        if kind is Kind.OFFSET:
            return integers.wrapped(self.number(term.args[0]) + data, term.width, term.value)
        if kind is Kind.COMPARE:
            return compared(data, *map(self.number, term.args))
        if isinstance(data, Meddling):
            return Symbol(Origin.OPAQUE, self.scope.loops, 0, 1)
        if isinstance(data, FloatOrder):
            flag = (FloatTest if data.is_of_data else Symbol)(Origin.OPAQUE, self.scope.loops, 0, 1)
            flag.is_free = data.is_of_data
            return flag
        if kind in _CONNECTIVES:
            return _CONNECTIVES[kind](*(holds(self.number(arg)) for arg in term.args))
        if kind is Kind.LISTED:
            return listed(data, self.number(term.args[0]))
        if kind is Kind.LANE and data:
            return Counter(0, self.number(term.args[0]), 1, EVERY_LOOP, None)
        if kind is Kind.GIVEN:
            return self._given(term, data)
        if kind is Kind.SAME:
            return self._ordered("eq", term)
        if len(options := self.options(term)) == 2 and kind is Kind.SELECT:
            return integers.unexpanded(select(options[0].condition, *map(self.number, term.args[1:])))
        return number_of(options) if options else self._carried(term)

    def _pure(self, term: Term) -> Index | None:
        data = term.data
        if isinstance(data, Calculation):
            operands, is_natural = [*map(self.number, term.args)], partial(self._is_natural, term.home)
            return self.activation.integers.calculate(data, operands, term.value, is_natural)
        if isinstance(data, Extent):
            view = None if data.dimension == STORAGE else self._resolved(term.args[0], None)
            if view and view.sizes is not None and not view.is_of_bytes:
                return view.sizes[data.dimension] if 0 <= data.dimension < len(view.sizes) else None
            position = term.args[0].data if term.args[0].kind is Kind.PARAMETER else -1
            if given := self.activation.extents.get((position, data.dimension)):
                return self.activation.arguments[0].environment.number(given)
            if data.dimension == STORAGE and position >= 0 and not self.activation.calls:
                return self.activation.integers.unknown(STORAGE)
            return self._size(term.args[0], data.dimension)
        if isinstance(data, Stride) and (view := self._resolved(term.args[0], None)):
            offset, strides = layout(view)
            if (axis := data.dimension) is None or not view.sizes or axis >= len(strides):
                return offset if axis is None else None
            # Nothing is ever multiplied by that of a dimension with one element.
            return 0 if view.sizes[axis] == 1 and strides[axis] is None else strides[axis]
        if isinstance(data, Promised):
            return self._promised(term, data)
        if isinstance(data, Order):
            return self._ordered(data.predicate, term)
        if isinstance(data, Combination):
            return self._sum(Shift(data.constant, tuple(zip(term.args, data.factors, strict=True))))
        if isinstance(data, Loaded):
            return self._loaded(term, data)
        return self.unknown(term, (data, *term.args)) if isinstance(data, Uninterpreted) else None

    def _is_natural(self, node: Node, index: Index) -> bool:
        guards = self.scopes[node].guards() if node in self.scopes else ()
        return follows(at_least(index, 0), guards, self.activation.integers)

    def _loaded(self, term: Term, where: Loaded) -> Index:
        indices, (offset, strides, table, each) = [*map(self.number, term.args[1:])], where
        symbol = self.unknown(term, (where, term.args[0], *indices))
        symbol.depth = max(it.depth for it in symbols_of(symbol, *indices))
        if not table or any(it % each for it in (offset, *strides)):
            return symbol
        symbol.low, symbol.high = min(table), max(table)
        at = dot(indices, [it // each for it in strides], offset // each)
        if at is None or low(at) < 0 or high(at) >= len(table) or high(at) - low(at) >= _MAX_LISTED:
            return symbol
        return listed(table[int(low(at)) : int(high(at)) + 1], at - int(low(at)))

    def _promised(self, term: Term, promise: Promised) -> Index:
        """It tells more than is known of a number that is not followed."""
        number, (least, greatest, divisor) = self.number(term.args[0]), promise
        if greatest >= 2**63 or all(it.origin is not Origin.OPAQUE for it in symbols_of(number)):
            return number
        if least == greatest:
            return least
        multiple = self.unknown(term, (promise, term.args[0]), -(-least // divisor))
        # A bound near the limit of a type is none, and would only make all products wrap.
        multiple.high = greatest // divisor if greatest < 2**31 - 1 else inf
        return multiple * divisor

    def _size(self, buffer: Term, dimension: int) -> Index:
        if (loop := buffer.home.loop) and (carried := loop.extents.get(buffer, {}).get(dimension)):
            return self.number(carried)
        return self.of(buffer.home.loop).unknown(buffer, (buffer, dimension), least=0)

    def _given(self, term: Term, question: Question) -> Index | None:
        gives, axis = question
        if axis is not None and axis < len(answers := self.answers.get(gives, ())):
            return answers[axis]
        if gives not in _LEAST:
            return Symbol(Origin.OPAQUE, EVERY_LOOP)
        symbol = self.activation.integers.unknown(question, least=_LEAST[gives])
        symbol.value, symbol.is_free = symbol.value or term.value, True
        return symbol

    def _ordered(self, predicate: str, term: Term) -> Index | None:
        """Two pointers into one buffer compare as their offsets do."""
        match [self.addresses(arg) for arg in term.args]:
            case [[left], [right]] if left.view and left.view is right.view and left.view is not NOWHERE:
                return compared(predicate.replace("u", "s"), left.offset, right.offset)
        return None

    def _carried(self, term: Term) -> Index | None:
        """A parameter of the header that grows evenly, or that the trip before has computed from such."""
        loop, progress, outer = self.loop, self.progress, self.outer
        if not (loop and progress and outer and term.kind is Kind.PHI and term.home is loop.header):
            return None
        if progress.distance is None or (first := number_of(passed(progress.entries, term))) is None:
            return None
        if (added := self._stride(term)) is not None:
            return self.activation.integers.wrapped(first + added, induction.sum_width(term, loop))
        if (size := induction.ring_size(term, loop)) and low(first) >= -1 and high(first) < size:
            turned = (first + progress.distance // progress.pace) % size
            return turned if low(first) >= 0 else select(at_least(0, progress.distance), first, turned)
        if not progress.looks_back or len(edges := induction.back_edges(loop)) != 1:
            return None
        before = progress._replace(distance=progress.distance - progress.pace, looks_back=False)
        last = outer.within(loop, Scope.anywhere(), before).number(edges[0].args[term.data])
        if may_vary(last):
            return None
        # A rotated loop passes on the test of the next trip, and begins with that of the first.
        start = outer.within(loop, Scope.anywhere(), before._replace(distance=-progress.pace))
        is_alike = start.number(edges[0].args[term.data]) == first
        return last if is_alike else select(at_least(0, progress.distance), first, last)

    # Memrefs

    def view(self, term: Term, type_: Shaped) -> View:
        if found := self._resolved(term, type_):
            return found
        self.escape([term])
        own, value = self.of(term.home.loop), term.value
        sizes = None if type_.shape is None else self.sizes(term, type_.shape)
        op = value.owner if value and isinstance(value.owner, Operation) else None
        view = own.views[term] = Buffer(value.name if value else "", op, type_, sizes, own.scope)
        return view

    def sizes(self, buffer: Term, shape: Sequence[int | None], dynamic: Indices = ()) -> Indices:
        """With these in place of each `?`, or else unknowns."""
        if None not in shape:
            return cast("Indices", tuple(shape))
        axes = [at for at, size in enumerate(shape) if size is None]
        given = chain(dynamic, (self._size(buffer, at) for at in axes[len(dynamic) :]))
        return frozen([next(given) if it is None else it for it in shape])

    def define(self, term: Term, view: View) -> None:
        self.of(term.home.loop).views[term] = view

    def _resolved(self, term: Term, type_: Shaped | None) -> View | None:
        own = self if term.home.loop is self.loop else self.of(term.home.loop)
        if (found := own.views.get(term)) or not (options := own.options(term)):
            return found
        ways = []
        for condition, environment, option in options:
            view = environment.view(option, type_) if type_ else environment._resolved(option, None)
            if not view:
                return None
            ways.append((condition, view))
        owner = term.value and term.value.owner
        if found := one_of(owner if isinstance(owner, Operation) else None, ways):
            own.views[term] = found
        return found

    # Pointers

    def addresses(self, pointer: Term) -> Sequence[Address]:
        own = self if pointer.home.loop is self.loop else self.of(pointer.home.loop)
        if (found := own._addresses.get(pointer)) is None:
            found = own._located(pointer)
            heaviest = max((weight(it.offset) + weight(it.condition) for it in found), default=inf)
            if len(found) > MAX_WAYS or heaviest > MAX_WEIGHT:
                self.escape([pointer])
                own._note_carried(pointer, pointer)
                found = [Address(1, NOWHERE, 0)]
            own._addresses[pointer] = found
        return found

    def _located(self, pointer: Term) -> Sequence[Address]:
        if pointer.kind is Kind.CONSTANT:
            return [Address(1, None, pointer.data)] if 0 <= pointer.data < PAGE else ()
        if isinstance(pointer.data, Combination):
            return [Address(1, None, 0)] if not pointer.data.constant else ()
        if pointer.kind in (Kind.ADDRESS, Kind.FUTURE):
            return self.addresses(pointer.args[0])
        if pointer.kind is Kind.SHIFT:
            return self._shifted(self.addresses(pointer.args[0]), pointer.data)
        if isinstance(buffer := self.views.get(pointer), Buffer):
            return [Address(1, buffer.bytes, 0)]
        if options := self.options(pointer):
            return addresses_of(options)
        if self.progress and (added := self._stride(pointer)) is not None:
            return [it.moved(added) for it in addresses_of(passed(self.progress.entries, pointer))]
        return self._in_any_of(pointer)

    def _in_any_of(self, pointer: Term) -> Sequence[Address]:
        """One buffer stands for all at whose start it may be, if they are alike, as two that a loop swaps."""
        kinds, seen = set[tuple[Index, Shift]](), [pointer]
        for term in seen:
            base, shift = (term.args[0], term.data) if term.kind is Kind.SHIFT else (term, Shift())
            if term.kind in (Kind.PHI, Kind.SELECT) and len(seen) < 4 * MAX_WAYS:
                seen += [it for it in term.options() if it not in seen]
            elif shift.constant or shift.multiples or not (size := self.activation.bytes.get(base)):
                return ()
            elif shift.is_spare and shift.padding is not None:
                kinds.add((self._steady(size) - shift.padding - 1, Shift()))
            else:
                kinds.add((self._steady(size), shift))
        if len(kinds) != 1 or not pointer.value or may_vary((kind := kinds.pop())[0]):
            return ()
        self.escape([pointer])
        buffer = Buffer(pointer.value.name, None, None, frozen([kind[0]]), self.scope)
        return self._shifted([Address(1, buffer, 0)], kind[1])

    def _steady(self, term: Term) -> Index:
        """What it is in any trip of the loops around it."""
        where = self.of(None)
        for loop in reversed(term.home.loop.and_outer() if term.home.loop else []):
            where = where.within(loop, Scope.anywhere(), Progress(()))
        return where.number(term)

    def _shifted(self, bases: Sequence[Address], shift: Shift) -> Sequence[Address]:
        if shift.is_interior:
            buffer = bases[0].view if len(bases) == 1 and bases[0].offset == 0 else None
            if shift.padding is None or not isinstance(buffer, Buffer):
                return ()
            if shift.is_spare:
                buffer.align(shift.padding)
            elif shift.constant < 0:
                return ()
            else:
                bases = [Address(1, buffer.aligned_part(shift.padding), 0)]
        distance = self._sum(shift)
        return [base.moved(distance) for base in bases]

    def escape(self, terms: Iterable[Term]) -> None:
        """Anything may be written to the buffers that these may be."""
        for origin in origins([*terms], self.activation.escaped):
            own = self.of(origin.home.loop)
            if view := own.views.get(origin):
                self.activation.escape(view)
            for _, environment, term in own.options(origin):
                environment.escape([term])


def _is_input(term: Term) -> bool:
    is_given = term.kind in (Kind.INPUT, Kind.PARAMETER) or isinstance(term.data, Loaded)
    return is_given and not term.doubt


def passed(arrivals: Sequence[Arrival], parameter: Term) -> list[Option]:
    return [Option(condition, where, edge.args[parameter.data]) for condition, where, edge in arrivals]


def number_of(options: Sequence[Option]) -> Index | None:
    return chosen([(condition, environment.number(term)) for condition, environment, term in options])


def addresses_of(options: Sequence[Option]) -> list[Address]:
    """One for each buffer."""
    ways: dict[View | None, list[tuple[Index, Index]]] = {}
    for condition, environment, term in options:
        for its, view, offset in environment.addresses(term):
            ways.setdefault(view, []).append((all_of(condition, its), offset))
    found = []
    for view, offsets in ways.items():
        if (merged := chosen(offsets)) is None:
            return []
        found.append(Address(any_of(*(it for it, _ in offsets)) if len(ways) > 1 else 1, view, merged))
    return found


_CONNECTIVES: dict[Kind, Callable[..., Index]] = {
    Kind.NOT: negation,
    Kind.AND: all_of,
    Kind.OR: any_of,
    Kind.XOR: differ,
}
