"""Whether two runs of accesses meet in one element, and whether that is a race that a user can count on."""

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from math import gcd
from typing import NamedTuple

from memlint.checks.accesses.verdicts import INPUTS
from memlint.checks.accesses.views import Indices, flattened
from memlint.checks.races.faults import Party, Race, RaceKind, Starts
from memlint.checks.races.log import Contact, ThreadLog
from memlint.checks.races.order import Side, Twin
from memlint.ir import Operation
from memlint.ir.types import Float, Integer
from memlint.solve.arithmetic import Integers, Product
from memlint.solve.counters import Counter, unknowns_of
from memlint.solve.expressions import (
    FloatTest,
    Index,
    NonAffine,
    Origin,
    Symbol,
    all_of,
    below,
    equal,
    inside,
    linear,
    named,
    symbols_of,
)
from memlint.solve.implication import follows
from memlint.solve.isl import GaveUp
from memlint.solve.points import Hole, Point, Points, Solver, value_at

# To look at a pair costs 1 and to solve for it its weight, so that the work is linear in the accesses.
_FIRST_BUDGET, _BUDGET_PER_CONTACT, _MAX_WEIGHT = 30_000, 100, 600


class Rivalry(NamedTuple):
    """When two runs may overlap in time."""

    condition: Index = 1
    # Where something orders them after all.
    holes: Sequence[Hole] = ()
    # Why they may be ordered even so.
    doubt: str = ""
    # The loops whose trips are shared out, which are meant for any bounds.
    loops: Sequence[Counter] = ()


class Setting(NamedTuple):
    region: Operation
    # Both runs are in the same trip of so many loops.
    depth: int
    # Gives the region to name, the unit, and the number of each side.
    parties: Callable[[Side, Side, Point], tuple[Operation, str, tuple[int, ...], tuple[int, ...]]]
    counter: Counter | None = None


class Referee:
    def __init__(
        self, log: ThreadLog, solver: Solver, integers: Integers, may_alias: Callable[[Contact], bool]
    ) -> None:
        # A pointer that is not followed may lead to its buffer.
        self.may_alias = may_alias
        self.log = log
        self.races = log.races
        self.solver = solver
        self.integers = integers
        self.budget = _FIRST_BUDGET + _BUDGET_PER_CONTACT * len(log.contacts)

    def spend(self, cost: int = 1) -> None:
        self.budget -= cost
        if self.budget < 0:
            raise GaveUp

    def compare(self, setting: Setting, one: Side, other: Side, rivalry: Callable[[], Rivalry]) -> None:
        """May raise `GaveUp`."""
        a, b, races = one.moment, other.moment, self.races
        assert isinstance(a, Contact) and isinstance(b, Contact)
        known = races.found.get((a if a.writes and setting.counter else b).op)
        if known and known.is_certain and setting.region in races.faulty:
            return
        axes = zip(a.place.coordinates or (), b.place.coordinates or (), strict=False)
        digits = [it for x, y in axes for it in self._split((x, a), (y, b), setting.depth)]
        attempts = [(RaceKind.CONFLICT, digits)]
        attempts += [(RaceKind.SAME_BYTE, [pair]) for pair in _bytes(a, b)]
        for kind, pairs in attempts:
            if (meet := all_of(*(equal(one.of(x), other.of(y)) for x, y in pairs))) == 0:
                continue
            condition, holes, doubt, loops = rivalry()
            if condition == 0 or any(hole.condition == 1 for hole in holes):
                return
            reached = all_of(
                condition, one.reached, one.of(a.place.condition), other.reached, other.of(b.place.condition)
            )
            if (points := Points(self.solver, all_of(reached, meet), holes)).weight > _MAX_WEIGHT:
                races.leave_open(setting.region, "too-complex")
                return
            self.spend(points.weight)
            if doubt and setting.region in races.undecided:
                return
            if points.is_empty():
                continue
            xs, ys = a.place.coordinates, b.place.coordinates
            if xs is None or ys is None or len(xs) != len(ys):
                races.leave_open(setting.region, "unknown-elements", (b if xs else a).operand)
            elif doubt:
                races.leave_open(setting.region, doubt)
            else:
                exist = all_of(*(_exists(side, it) for side, it in ((one, a), (other, b))))
                exist = all_of(exist, _repeat(a, setting.depth), _repeat(b, setting.depth))
                indices = [it for pair in pairs for it in pair]
                self.judge(
                    setting, kind, one, other, points.where(exist), all_of(reached, exist), indices, loops
                )
            return

    def _split(
        self, one: tuple[Index, Contact], other: tuple[Index, Contact], depth: int
    ) -> list[tuple[Index, Index]]:
        """`i * n + j` has the digits `i` and `j`, if `j` stays below `n`."""
        (x, a), (y, b), integers = one, other, self.integers
        products = (
            it for it in (*linear(x)[0], *linear(y)[0]) if isinstance(it, Product) and it.depth > depth
        )
        for base in dict.fromkeys(it for product in products for it in product.operands):
            high_x, high_y = integers.slope(x, base), integers.slope(y, base)
            if high_x is None or high_y is None or any(it.depth > depth for it in symbols_of(base)):
                continue
            unit = gcd(*(n for it in (high_x, high_y) for n in (*linear(it)[0].values(), linear(it)[1])))
            lows = [(x - integers.product(high_x, base), a), (y - integers.product(high_y, base), b)]
            if all(follows(inside(low, base * unit), it.scope.guards(), integers) for low, it in lows):
                return self._split((high_x, a), (high_y, b), depth) + self._split(lows[0], lows[1], depth)
        return [(x, y)]

    def judge(
        self,
        setting: Setting,
        kind: RaceKind,
        one: Side,
        other: Side,
        points: Points,
        reached: Index,
        indices: Indices = (),
        loops: Sequence[Counter] = (),
    ) -> None:
        """It is reported if sizes can be chosen for which it happens whatever the other unknowns are."""
        region, depth = setting.region, setting.depth
        every = dict.fromkeys(points.symbols) | symbols_of(reached)
        symbols = [it for it in every if it.origin is not Origin.COUNTER]
        own = [it.original if isinstance(it, Twin) else it for it in symbols if it.depth > depth]
        driving = [it for it in unknowns_of(*indices) if it.depth > depth]
        if driving or not all(map(self._is_data, own)) or (point := points.first()) is None:
            self.races.leave_open(
                region, "unknown-threads" if own and not driving else "unknown-index", named(driving or own)
            )
            return
        bounds = unknowns_of(*one.moment.counters, *other.moment.counters)
        indexing = symbols_of(*indices).keys()
        repeats = (it for it in (*one.moment.counters, *other.moment.counters) if it not in indexing)
        sizes, offsets = unknowns_of(*loops) | (unknowns_of(*repeats) - indexing), indexing - bounds
        chosen = [
            it
            for it in symbols
            if it in point and it.depth <= depth and not isinstance(it, NonAffine)
            if it in sizes or (it.origin in INPUTS and it not in offsets)
        ]
        fixed = all_of(*(equal(it, point[it]) for it in chosen))
        others = [it for it in symbols if it.depth <= depth and it not in chosen]
        if others and not points.where(fixed).covers(all_of(reached, fixed), others):
            self.races.leave_open(region, "unknown-index", named(others))
            return
        inputs = [
            (it.name, bool(point[it]) if it.origin is Origin.FLAG else point[it]) for it in chosen if it.name
        ]
        self._report(setting, RaceKind.BY_DATA if own else kind, one, other, point, tuple(inputs))

    def _is_data(self, symbol: Symbol) -> bool:
        return isinstance(symbol, FloatTest) or bool(symbol.value and symbol.value.owner in self._loads)

    @cached_property
    def _loads(self) -> set[Operation]:
        """Those of data, as opposed to flags and a thread's own variables."""
        plain = (it for it in self.log.contacts if not (it.writes or it.is_atomic))
        return {it.op for it in plain if any(map(_has_loop, it.place.coordinates or ()))}

    def _report(
        self,
        setting: Setting,
        kind: RaceKind,
        one: Side,
        other: Side,
        point: Point,
        inputs: tuple[tuple[str, int | bool], ...],
    ) -> None:
        a, b, counter, ops = one.moment, other.moment, setting.counter, self.races.ops
        shown, unit, *numbers = setting.parties(one, other, point)
        first, second = (
            Party(it.op, it.calls, isinstance(it, Contact) and it.writes, number)
            for it, number in zip((a, b), numbers, strict=True)
        )
        race = Race(kind, shown, ops.starts(shown) or Starts.LOOP, unit, first, second, inputs)
        if isinstance(a, Contact):
            shown_at = a.subscripts if a.is_variable else a.place.coordinates
            coordinates = [*map(one.of, shown_at or ())]
            is_known = shown_at is not None and all(
                it.origin is not Origin.OPAQUE for it in symbols_of(*coordinates)
            )
            race = race._replace(
                buffer=ops.name(a.operand) if a.is_variable else a.buffer.name or a.operand.name,
                allocation=a.buffer.op,
                element=tuple(value_at(it, point) for it in coordinates) if is_known else None,
                is_in_bytes=a.buffer.is_of_bytes and not a.is_variable,
                is_variable=a.is_variable,
            )
        if counter and second.writes and not first.writes:
            race = race._replace(first=second, second=first)
        elif counter and counter.parallel and second.writes and kind is not RaceKind.SAME_BYTE:
            is_alike = ops.store_alike(a.op, b.op, setting.region, counter.parallel)
            race = race._replace(kind=RaceKind.SAME_VALUE) if is_alike else race
        self.races.faulty.add(setting.region)
        self.races.report(race)


def conflict(a: Contact, b: Contact) -> bool:
    return (a.writes or b.writes) and not (a.is_atomic and b.is_atomic)


def numbers(side: Side, counters: Iterable[Counter], point: Point) -> tuple[int, ...]:
    """Of its trips, from 0. An axis of one trip has no counter, but keeps its place."""
    found: list[int] = []
    for it in counters:
        found += [*[0] * (it.axis - len(found)), value_at(side.of(it - it.lower), point) // it.step]
    return tuple(found)


def _has_loop(index: Index) -> bool:
    return any(isinstance(it, Counter) and it.op for it in symbols_of(index))


def _exists(side: Side, contact: Contact) -> Index:
    """To go past the end is another fault."""
    sizes = () if contact.is_variable else contact.buffer.sizes or ()
    tests = map(inside, contact.place.coordinates or (), sizes)
    return side.of(all_of(*(it for it in tests if not any(isinstance(s, NonAffine) for s in symbols_of(it)))))


def _repeat(contact: Contact, depth: int) -> Index:
    """A loop whose bounds are not followed is taken to be meant for more than one trip."""
    loops = ((it, symbols_of(it.lower, it.upper)) for it in contact.counters[depth:] if it.op)
    unknown = (
        it for it, its in loops if its and all(s.origin is Origin.OPAQUE and s.depth <= depth for s in its)
    )
    return all_of(*(below(it.lower + it.step, it.upper) for it in unknown))


def packing(contact: Contact) -> int:
    """How many elements may share a byte, if several may."""
    element = contact.buffer.type and contact.buffer.type.element
    return {2: 4, 4: 2}.get(element.width or 0, 0) if isinstance(element, Integer | Float) else 0


def _bytes(a: Contact, b: Contact) -> list[tuple[Index, Index]]:
    """Those that two writes of packed elements are in."""
    if not ((count := packing(a)) and a.writes and b.writes and a.place.coordinates and b.place.coordinates):
        return []
    x, y = (flattened(it.place.coordinates or (), a.buffer.sizes or ()) for it in (a, b))
    return [] if x is None or y is None else [(x // count, y // count)]
