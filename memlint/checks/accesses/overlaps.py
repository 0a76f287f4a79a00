"""In which of its trips a write hits an element, and when one trip of an event comes before another's."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from math import inf
from typing import NamedTuple

from memlint.checks.accesses.contents import Event, Write
from memlint.checks.accesses.views import Buffer, Indices, Location
from memlint.solve.counters import EVERY_LOOP, Counter, in_order
from memlint.solve.expressions import (
    Index,
    Origin,
    Symbol,
    all_of,
    at_least,
    equal,
    high,
    linear,
    low,
    substituted,
    symbols_of,
)


class Instance(NamedTuple):
    """One trip of an event, with these values in place of some of its symbols."""

    event: Event
    values: Mapping[Symbol, Index]


def may_overlap(one: Indices | None, other: Indices | None) -> bool:
    return all(low(a) <= high(b) and low(b) <= high(a) for a, b in zip(one or (), other or (), strict=False))


def may_precede(first: Event, second: Event, buffer: Buffer) -> bool:
    return first.number < second.number or first in second.peers or bool(_shared_loops(first, second, buffer))


def _shared_loops(first: Event, second: Event, buffer: Buffer) -> list[Counter]:
    """Those around both in whose trips the buffer is the same."""
    pairs = zip(first.scope.counters(), second.scope.counters(), strict=False)
    return [one for one, other in pairs if one is other and one.depth > buffer.scope.loops]


def precedes(first: Instance, second: Instance, buffer: Buffer) -> list[Index]:
    """That the first comes first: if parallel loops run trip by trip, and if all their trips keep in step."""
    loops = _shared_loops(first.event, second.event, buffer)
    turns = (
        zip(first.event.turn, second.event.turn, strict=False) if first.event in second.event.peers else ()
    )
    within = [(substituted(one, first.values), other) for one, other in turns]
    return [
        in_order(
            [*((first.values.get(it, it), second.values.get(it, it)) for it in ordering), *within],
            first.event.number < second.event.number,
        )
        for ordering in (loops, [loop for loop in loops if not loop.parallel])
    ]


def own_symbols(write: Write, place: Location, others: Iterable[Symbol] = ()) -> list[Symbol]:
    """Those that may differ between the write and a read of the same buffer."""
    scope = write.scope
    symbols = symbols_of(
        *scope.counters(), scope.condition, place.condition, *place.coordinates or (), *others
    )
    return [symbol for symbol in symbols if symbol.depth > place.buffer.scope.loops]


def hitting(
    write: Write, place: Location, own: list[Symbol], element: Indices | None
) -> tuple[Instance, Index]:
    """A trip of the write with new symbols for its own, and the condition that it writes the element."""
    values: dict[Symbol, Index] = {symbol: Symbol(Origin.COUNTER, EVERY_LOOP) for symbol in own}
    fresh = set(symbols_of(*values.values()))
    equations = []
    for index, wanted in zip(place.coordinates or (), element or (), strict=False):
        # To solve for a symbol spares isl the work, and often the question.
        if solution := _solved(substituted(index, values) - wanted, fresh):
            values = {symbol: substituted(value, solution) for symbol, value in values.items()}
        else:
            equations.append((index, wanted))
    return Instance(write, values), all_of(
        write.scope.is_taken(values),
        substituted(place.condition, values),
        *(at_least(values[it], int(it.low)) for it in own if it.low > -inf),
        *(at_least(int(it.high), values[it]) for it in own if it.high < inf),
        *(equal(substituted(index, values), wanted) for index, wanted in equations),
    )


def _solved(zero: Index, symbols: set[Symbol]) -> dict[Symbol, Index]:
    """For one of the symbols, if one has the factor 1 or -1."""
    factors = linear(zero)[0]
    nested = symbols_of(*(part for part in factors if not isinstance(part, Symbol)))
    for part, factor in reversed(factors.items()):
        if isinstance(part, Symbol) and part in symbols and abs(factor) == 1 and part not in nested:
            return {part: part - zero * factor}
    return {}
