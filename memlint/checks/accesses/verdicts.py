"""Says whether the points at which an op goes wrong make a fault, and picks one of them as its witness."""

from collections.abc import Callable, Iterable

from memlint.checks.accesses.faults import Trip, Verdict, Witness
from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.solve.arithmetic import Product
from memlint.solve.expressions import (
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    equal,
    negation,
    symbols_of,
)
from memlint.solve.isl import GaveUp
from memlint.solve.points import Point, Points, Solver, bearing_on, value_at

INPUTS = (Origin.NUMBER, Origin.FLAG, Origin.SIZE)


def natural(symbols: Iterable[Symbol]) -> Index:
    return all_of(*(at_least(symbol, 0) for symbol in symbols if symbol.origin in INPUTS))


def find_fault(
    solver: Solver,
    scope: Scope,
    is_wrong: Index,
    is_meant: Callable[[Points, Point], bool],
    reached: Index | None = None,
    matters: Index = 1,
) -> tuple[Point, Witness] | Verdict:
    """Most guards have nothing to do with the question, and are only needed once the others show a fault."""
    if scope.height > MAX_HEIGHT:
        return Verdict.TOO_COMPLEX
    reached = scope.condition if reached is None else reached
    try:
        for where in dict.fromkeys((bearing_on(is_wrong, reached), reached)):
            if (wrong := Points(solver, all_of(where, is_wrong))).is_empty():
                return Verdict.PROVED
            if not (found := judge(wrong.where(matters), where, scope, is_meant)):
                solver.note_open(wrong)
                return Verdict.UNDECIDED
    except GaveUp:
        solver.note_open(wrong)
        return Verdict.TOO_COMPLEX
    return found or Verdict.UNDECIDED


def judge(
    faulty: Points, reached: Index, scope: Scope, is_meant: Callable[[Points, Point], bool]
) -> tuple[Point, Witness] | None:
    """None if it rests on what is not known. `is_meant` says that the code is meant for a point's inputs."""
    symbols = [*dict.fromkeys(faulty.symbols) | symbols_of(reached)]
    unknowns = [symbol for symbol in symbols if symbol.origin not in (Origin.COUNTER, Origin.FLAG)]
    is_plain = not unknowns or (not faulty.holes and faulty.condition == reached)
    # An opaque value may differ in each trip, so each trip of the loops around it must go wrong on its own.
    depths = [symbol.depth for symbol in unknowns if symbol.origin is Origin.OPAQUE]
    trips = [it for it in symbols if it.origin is Origin.COUNTER and it.depth <= max(depths, default=0)]
    # It may also be a copy of a flag, which is then not free to choose.
    flags = [it for it in symbols if it.origin is Origin.FLAG]
    if depths and not is_plain and not faulty.covers(reached, unknowns + trips + flags):
        faulty.solver.note_futile(faulty)
        return None
    if (point := faulty.where(_zero_products(symbols)).first()) is None:
        return None
    if is_plain or depths:
        return point, _witness(point, scope, True)
    is_plausible = is_meant(faulty, point)
    is_certain = faulty.covers(all_of(reached, natural(unknowns) if is_plausible else 1), unknowns + trips)
    return (point, _witness(point, scope, is_certain)) if is_certain or is_plausible else None


def _zero_products(symbols: list[Symbol]) -> Index:
    """A product is a symbol of its own, but no witness may make it more than a factor of zero does."""
    pairs = ((it, factor) for it in symbols if isinstance(it, Product) for factor in it.operands)
    return all_of(
        *(any_of(equal(it, 0), negation(equal(factor, 0))) for it, factor in pairs if factor in symbols)
    )


def _witness(point: Point, scope: Scope, is_certain: bool) -> Witness:
    inputs = [
        (symbol.name, bool(value) if symbol.origin is Origin.FLAG else value)
        for symbol, value in sorted(point.items(), key=lambda item: item[0].serial)
        if symbol.origin in INPUTS or (symbol.origin is Origin.COUNTER and symbol.name)
    ]
    trips = []
    for counter in scope.counters():
        if counter.op and not counter.name and counter.origin is Origin.COUNTER and counter in point:
            done = (point[counter] - value_at(counter.lower, point)) // counter.step
            trips.append(Trip(counter.op, done + 1, point[counter] == value_at(counter.last, point)))
    may_be_dead = scope.hangs_on_unknown()
    return Witness(is_certain and not may_be_dead, tuple(inputs), tuple(trips), may_be_dead)
