"""What the parameters of a loop's header become from trip to trip."""

from collections.abc import Iterator
from functools import lru_cache

from memlint.core.arithmetic import ROOMY, Calculation, Computes
from memlint.core.graph import Edge, Kind, Loop, Shift, Term, origins

# Of the terms that one question looks at.
_MAX_TERMS = 100
_CHOICES = (Kind.PHI, Kind.SELECT)
_SIGNS = {Computes.ADD: 1, Computes.ADVANCE: 1, Computes.SUBTRACT: -1}
_FLAGS = (Kind.NOT, Kind.AND, Kind.OR, Kind.XOR, Kind.COMPARE, Kind.SAME)
_VARYING = (Kind.PHI, Kind.INPUT, Kind.UNKNOWN, Kind.DEFINED)


def back_edges(loop: Loop) -> list[Edge]:
    return [edge for edge in loop.header.incoming if loop.contains(edge.source)]


@lru_cache(maxsize=256)
def sole_option(choice: Term, loop: Loop, *, besides: Term | None = None) -> Term | None:
    """The one term that all ways through the loop hand on, if there is one."""
    seen, found = [choice], []
    for term in seen:
        if term is besides or not (term.kind in _CHOICES and loop.contains(term.home)):
            found.append(term)
        elif len(seen) > _MAX_TERMS:
            return None
        else:
            seen += [option for option in dict.fromkeys(term.options()) if option not in seen]
    return found[0] if len(found) == 1 else None


def is_condition(term: Term) -> bool:
    return all(
        it.kind in _FLAGS or (it.kind is Kind.CONSTANT and it.data in (0, 1)) for it in origins([term])
    )


def is_invariant(term: Term, loop: Loop) -> bool:
    seen = [term]
    for part in seen:
        if loop.contains(part.home):
            if part.kind in _VARYING or len(seen) > _MAX_TERMS:
                return False
            seen += [arg for arg in part.args if arg not in seen]
    return True


@lru_cache(maxsize=256)
def stride(parameter: Term, loop: Loop) -> Shift | None:
    """What each trip adds to a number or a pointer, if that is always the same."""
    budget = iter(range(_MAX_TERMS))
    added = {_added(edge.args[parameter.data], parameter, loop, budget) for edge in back_edges(loop)}
    return added.pop() if len(added) == 1 else None


def sum_width(parameter: Term, loop: Loop) -> int:
    """The bits in which the trips add to it."""
    seen = [parameter]
    for term in seen:
        if term.kind not in _CHOICES:
            return term.data.width if isinstance(term.data, Calculation) else term.width
        seen += [it for it in term.options() if loop.contains(it.home) and it not in seen]
    return parameter.width


def ring_size(parameter: Term, loop: Loop) -> int | None:
    """Of a counter that each trip moves on by one, and that goes back to 0 where it reaches this size."""
    match [edge.args[parameter.data] for edge in back_edges(loop)]:
        case [Term(kind=Kind.SELECT, args=[Term(kind=Kind.COMPARE, args=[next_, size]) as test, *ways])]:
            wrapped, kept = ways[::-1] if test.data in ("slt", "ne") else ways
            is_next = (
                next_ is kept and next_.kind is Kind.OFFSET and (*next_.args, next_.data) == (parameter, 1)
            )
            is_ring = test.data in ("sge", "eq", "slt", "ne") and wrapped.is_constant(False) and is_next
            return size.data if is_ring and size.kind is Kind.CONSTANT and size.data > 0 else None
    return None


def _added(term: Term, parameter: Term, loop: Loop, budget: Iterator[int]) -> Shift | None:
    if term is parameter:
        return Shift()
    if next(budget, None) is None or not loop.contains(term.home):
        return None
    if term.kind is Kind.PHI and term.home.is_header:
        option = sole_option(term, loop, besides=parameter)
        return Shift() if option is parameter else None
    if term.kind in _CHOICES:
        added = {_added(option, parameter, loop, budget) for option in term.options()}
        return added.pop() if len(added) == 1 else None
    for base, more in _sums(term):
        if all(is_invariant(it, loop) for it, _ in more.multiples) and (
            before := _added(base, parameter, loop, budget)
        ):
            return Shift(before.constant + more.constant, before.multiples + more.multiples)
    return None


def _sums(term: Term) -> Iterator[tuple[Term, Shift]]:
    """The ways to read it as one term and something more."""
    how = term.data
    if term.kind is Kind.OFFSET:
        yield term.args[0], Shift(how)
    elif term.kind is Kind.SHIFT and not how.is_interior:
        yield term.args[0], how
    elif isinstance(how, Calculation) and how.computes in _SIGNS and how.width >= ROOMY:
        left, right = term.args
        yield left, Shift(0, ((right, _SIGNS[how.computes]),))
        if how.computes is Computes.ADD:
            yield right, Shift(0, ((left, 1),))
