"""Where a part of a variable lies in it: one coordinate for each subscript and each component on the way."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.checks.accesses.environment import Environment
from memlint.checks.accesses.views import NOWHERE, Buffer, Location
from memlint.checks.accesses.walk import Walk
from memlint.core.graph import Kind, Term, origins
from memlint.core.threads import Pick
from memlint.ir import Operation
from memlint.solve.expressions import Index, all_of, linear

# No subscript is as low as the coordinate of a component.
_COMPONENTS = -(2**40)


class _Coordinate(NamedTuple):
    start: Index
    # Of a section. None once an element has been picked.
    step: Index | None = None


class _Part(NamedTuple):
    condition: Index
    buffer: Buffer
    coordinates: Sequence[_Coordinate] | None = ()


def places(walk: Walk, root: Term, picks: Sequence[Pick] | None) -> list[Location]:
    return [
        Location(condition, buffer, None if at is None else [it.start for it in at])
        for condition, buffer, at in _picked(walk, walk.environment, root, picks)
    ]


def _picked(
    walk: Walk, environment: Environment, root: Term, picks: Sequence[Pick] | None
) -> Iterator[_Part]:
    for part in _parts(walk, environment, root):
        at = None if picks is None else part.coordinates
        for pick in picks or ():
            at = None if at is None else _narrowed(walk, environment, at, pick)
        yield part._replace(coordinates=at)


def _narrowed(
    walk: Walk, environment: Environment, whole: Sequence[_Coordinate], pick: Pick
) -> list[_Coordinate] | None:
    if isinstance(pick, int):
        return [*whole, _Coordinate(_COMPONENTS - pick)]
    number, product = environment.number, walk.integers.product
    ranges = [
        _Coordinate(number(it.first) - number(it.lower), number(it.step) if it.step else None) for it in pick
    ]
    if not whole or linear(whole[-1].start)[1] <= _COMPONENTS:
        return None if any(it.step is not None for it in whole) else [*whole, *ranges]
    # An element that is passed for an array stands for those from there on.
    open_ = [whole[0]._replace(step=1)] if len(whole) == 1 and whole[0].step is None else whole
    if sum(it.step is not None for it in open_) != len(ranges):
        return None
    found = []
    for start, step in open_:
        if step is not None:
            first, stride = ranges.pop(0)
            start, step = start + product(first, step), None if stride is None else product(stride, step)
        found.append(_Coordinate(start, step))
    return found


def _parts(walk: Walk, environment: Environment, term: Term) -> list[_Part]:
    own, log = environment.of(term.home.loop), walk.log
    assert log
    if passed := log.passed.get(term):
        return [*_picked(walk, environment, passed.root, passed.picks)]
    if term.kind is Kind.SHIFT:
        is_plain = not (term.data.multiples or term.data.is_interior)
        picks = [term.data.constant] * bool(term.data.constant) if is_plain else None
        return [*_picked(walk, own, term.args[0], picks)]
    if options := own.options(term):
        return [
            part._replace(condition=all_of(condition, part.condition))
            for condition, where, option in options
            for part in _parts(walk, where, option)
        ]
    if term.options():
        return [_Part(1, it, None) for it in buffers(walk, own, term)]
    return [] if term.kind is Kind.CONSTANT else [_Part(1, it) for it in _named(walk, own, term)]


def buffers(walk: Walk, environment: Environment, term: Term) -> list[Buffer]:
    """Those that it may lead to."""
    found: list[Buffer] = []
    for origin in (it for it in origins([term]) if it.kind not in (Kind.CONSTANT, Kind.NOTHING)):
        own = environment.of(origin.home.loop)
        passed = [it for _, where, option in own.options(origin) for it in buffers(walk, where, option)]
        found += passed if passed and origin not in own.views else _named(walk, own, origin)
    return found


def _named(walk: Walk, environment: Environment, term: Term) -> Sequence[Buffer]:
    """What is allocated or passed in gets a buffer here if no step has declared one."""
    log, scope = walk.log, environment.activation.scopes.get(term.home)
    assert log
    if view := environment.views.get(term):
        return view.buffers
    if term.kind not in (Kind.DEFINED, Kind.PARAMETER) or not scope:
        return [NOWHERE]
    if (key := (scope, term)) not in log.variables:
        owner = term.value and term.value.owner
        log.variables[key] = Buffer("", owner if isinstance(owner, Operation) else None, None, None, scope)
        log.followed.add(log.variables[key])
    return [log.variables[key]]
