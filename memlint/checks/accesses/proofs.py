"""Proves that a condition holds in a scope, for all inputs. It looks for no fault."""

from contextlib import suppress

from memlint.checks.accesses.scopes import MAX_HEIGHT, Scope
from memlint.checks.accesses.walk import Walk
from memlint.solve.arithmetic import Product
from memlint.solve.expressions import (
    Compound,
    CompoundKind,
    Index,
    all_of,
    any_of,
    at_least,
    negation,
    operands_of,
    symbols_of,
)
from memlint.solve.implication import follows
from memlint.solve.isl import GaveUp
from memlint.solve.points import Points, bearing_on


def proves(walk: Walk, condition: Index, scope: Scope) -> bool:
    parts, guards = operands_of(CompoundKind.ALL, condition), scope.guards()
    condition = all_of(*(it for it in parts if not follows(it, guards, walk.integers, bool(products_in(it)))))
    return condition == 1 or is_implied(walk, condition, scope)


def is_implied(walk: Walk, condition: Index, scope: Scope) -> bool:
    """By isl."""
    with suppress(GaveUp):
        if scope.height <= MAX_HEIGHT:
            condition = _at_worst(walk, condition, scope)
            return Points(
                walk.solver, all_of(bearing_on(condition, scope.condition), negation(condition))
            ).is_empty()
    return False


def products_in(index: Index) -> list[Product]:
    return [it for it in symbols_of(index) if isinstance(it, Product)]


def _at_worst(walk: Walk, condition: Index, scope: Scope) -> Index:
    """With each counter of a product at its worse bound, `i * m + j < n * m` is one that isl can decide."""
    if not (isinstance(condition, Compound) and products_in(condition)):
        return condition
    if condition.kind is not CompoundKind.TEST:
        connect = all_of if condition.kind is CompoundKind.ALL else any_of
        return connect(*(_at_worst(walk, it, scope) for it in condition.operands))
    [margin], integers = condition.operands, walk.integers
    for counter in reversed(scope.counters()):
        if any(counter in it.operands for it in products_in(margin)) and (
            slope := integers.slope(margin, counter)
        ):
            for sign, end in ((-1, counter.upper - 1), (1, counter.lower)):
                if proves(walk, at_least(slope * sign, 0), scope):
                    margin += integers.polynomial(end - counter, slope)
                    break
    return at_least(margin, 0)
