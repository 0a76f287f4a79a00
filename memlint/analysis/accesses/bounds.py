"""Decides whether an index lies within a size, or two sizes agree: by intervals, by loop bounds, or by isl."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import inf
from typing import NamedTuple

from memlint.analysis.accesses.faults import AccessFault, AccessKind, Act
from memlint.analysis.accesses.points import Point, Points, value_at
from memlint.analysis.accesses.scopes import MAX_HEIGHT, Counter, Scope, unknowns_of
from memlint.analysis.accesses.terms import (
    Compound,
    Datum,
    Index,
    Kind,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    equal,
    high,
    linear,
    low,
    negation,
    operands_of,
    symbols_of,
)
from memlint.analysis.accesses.verdicts import judge, natural
from memlint.analysis.accesses.views import Indices, View, locate, route
from memlint.analysis.accesses.walk import Record, Verdict, Walk
from memlint.analysis.isl import GaveUp
from memlint.ir import Operation

_AGREEMENTS = (Act.NEEDS_SIZE, Act.NEEDS_RANK, Act.NEEDS_STRIDE, Act.NEEDS_OFFSET)
_MAX_SUBSTITUTIONS = 40
# An index that can be this far out is driven by an unknown that has nothing to do with the size.
_FAR = 2**40


class Site(NamedTuple):
    op: Operation
    name: str
    view: View
    act: Act


class _Demand(NamedTuple):
    site: Site
    calls: tuple[Operation, ...]
    scope: Scope
    index: Index
    size: Index
    dimension: int | None
    # To break it is a fault only where this holds.
    matters: Index
    # Its unknowns are sizes of one allocation.
    is_one_shape: bool


def are_plainly_inside(indices: Indices, sizes: Indices) -> bool:
    for index, size in zip(indices, sizes, strict=True):
        if not isinstance(size, int):
            return False
        if not (0 <= index < size if isinstance(index, int) else index.low >= 0 and index.high < size):
            return False
    return True


def require_inside(walk: Walk, site: Site, indices: Indices, sizes: Indices, matters: Index = 1) -> Verdict:
    verdict = Verdict.PROVED
    for dimension, (index, size) in enumerate(zip(indices, sizes, strict=True)):
        verdict = max(
            verdict, require(walk, site, index, size, dimension if len(sizes) > 1 else None, matters)
        )
    return verdict


def require(
    walk: Walk, site: Site, index: Index, size: Index, dimension: int | None = None, matters: Index = 1
) -> Verdict:
    """That the index lies within the size or, for an agreement, is the same."""
    is_agreement = site.act in _AGREEMENTS
    wanted = equal(index, size) if is_agreement else all_of(at_least(index, 0), below(index, size))
    if wanted == 1:
        return Verdict.PROVED
    scope = walk.scope
    if walk.record.is_settled(site.op, AccessKind.OUT_OF_BOUNDS):
        return Verdict.FAULTY
    if scope.height > MAX_HEIGHT:
        return Verdict.UNDECIDED
    guards = {it for outer in scope.outwards() for it in operands_of(Kind.ALL, outer.guard)}
    wanted = all_of(
        *(
            it
            for it in operands_of(Kind.ALL, wanted)
            if not _follows(it, guards, iter(range(_MAX_SUBSTITUTIONS)))
        )
    )
    if wanted == 1:
        return Verdict.PROVED
    driving, sizing = unknowns_of(index), unknowns_of(size)
    is_one_shape = bool(driving) and walk.are_one_shape(driving | sizing, site.view)
    demand = _Demand(site, walk.frame.calls, scope, index, size, dimension, matters, is_one_shape)
    if wanted != 0 and not is_one_shape and driving.isdisjoint(sizing):
        if _is_unbounded(index - size if is_agreement else index) and unknowns_of(*guards).isdisjoint(
            driving | sizing
        ):
            return Verdict.UNDECIDED
        if sizing and low(index) >= 0 and sizing.isdisjoint(symbols_of(scope.condition)):
            walk.postponed.append(partial(_decide_if_looped_over, walk.record, demand, wanted))
            return Verdict.UNDECIDED
    return _decide(walk.record, demand, wanted)


def _is_unbounded(index: Index) -> bool:
    return low(index) == -inf or high(index) == inf


def _follows(condition: Index, guards: set[Index], budget: Iterator[int]) -> bool:
    """It holds at the bounds of each counter, from the innermost."""
    if not isinstance(condition, Compound) or condition in guards:
        return condition != 0
    if condition.kind is not Kind.TEST:
        each = (_follows(operand, guards, budget) for operand in condition.operands)
        return all(each) if condition.kind is Kind.ALL else any(each)
    [margin] = condition.operands
    factors = linear(margin)[0]
    counter = max(
        (part for part in factors if isinstance(part, Counter)), key=lambda it: it.serial, default=None
    )
    if counter is None or next(budget, None) is None:
        return False
    worst = (
        counter.lower if factors[counter] > 0 else counter.last if counter.is_constant else counter.upper - 1
    )
    return _follows(at_least(margin + (worst - counter) * factors[counter], 0), guards, budget)


def _decide_if_looped_over(record: Record, demand: _Demand, wanted: Index, looped_over: set[Symbol]) -> None:
    """An index with no relation to its size is a precondition, unless a loop shows that any size will do."""
    if all(symbol.origin is Origin.NUMBER and symbol in looped_over for symbol in unknowns_of(demand.size)):
        _decide(record, demand, wanted)


def _decide(record: Record, demand: _Demand, wanted: Index) -> Verdict:
    site = demand.site
    # No buffer has a negative size.
    sizes = (
        size for buffer in site.view.buffers[:1] if len(site.view.buffers) == 1 for size in buffer.sizes or ()
    )
    # A test of loaded floats can go either way, and says nothing about an index.
    indexing = symbols_of(wanted)
    conditions = operands_of(Kind.ALL, demand.scope.condition)
    guards = (
        it for it in conditions if any(type(on) is not Datum or on in indexing for on in symbols_of(it))
    )
    reached = all_of(*guards, *(at_least(size, 0) for size in sizes))
    broken = Points(all_of(reached, negation(wanted)))
    with suppress(GaveUp):
        if broken.is_empty():
            return Verdict.PROVED
        faulty = broken.where(demand.matters)
        if found := judge(faulty, reached, demand.scope, partial(_is_near, demand, faulty)):
            point, witness = found
            places = locate(site.view, None)
            buffer = next((it.buffer for it in places if value_at(it.condition, point)), places[0].buffer)
            record.report(
                AccessFault(
                    *(AccessKind.OUT_OF_BOUNDS, site.act, site.op, demand.calls, witness, site.name),
                    *(buffer.name, buffer.op, route(site.view, buffer)),
                    element=(value_at(demand.index, point),),
                    limit=value_at(demand.size, point),
                    dimension=demand.dimension,
                    is_dead=record.is_dead(site.op),
                )
            )
            record.count(site.op, Verdict.FAULTY)
            return Verdict.FAULTY
    return Verdict.UNDECIDED


def _is_near(demand: _Demand, faulty: Points, point: Point) -> bool:
    """Index and size come from the same unknowns: once those are fixed, the one is never far from the other."""
    index, size = demand.index, demand.size
    driving, sizing = unknowns_of(index), unknowns_of(size)
    if any(symbol.origin is Origin.SIZE for symbol in sizing - driving):
        return False
    if demand.is_one_shape or (driving <= sizing and demand.site.act not in _AGREEMENTS):
        return True
    fixed = (equal(symbol, point[symbol]) for symbol in faulty.symbols if symbol in driving & sizing)
    is_far = any_of(at_least(index, size + _FAR), below(index, -_FAR), at_least(size, index + _FAR))
    return faulty.where(all_of(is_far, natural(faulty.symbols), *fixed)).is_empty()


def forbid_constant(walk: Walk, site: Site) -> None:
    """For an op that writes to its operand."""
    if not (walk.globals and any(it.constant for it in site.view.buffers)) or walk.scope.height > MAX_HEIGHT:
        return
    for condition, buffer, _ in locate(site.view, None):
        if buffer.constant:
            reached = walk.scope.condition
            with suppress(GaveUp):
                if found := judge(Points(all_of(reached, condition)), reached, walk.scope, lambda _: True):
                    walk.record.report(
                        AccessFault(
                            *(AccessKind.WRITE_TO_CONSTANT, site.act, site.op, walk.frame.calls, found[1]),
                            *(site.name, buffer.name, buffer.op, route(site.view, buffer)),
                            sources=(buffer.constant,),
                        )
                    )
