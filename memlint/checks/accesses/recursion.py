"""Follows a recursion by induction: each argument is at least, at most or just what the first call passed.

All of that is assumed at first. Where a recursive call cannot be shown to keep a bound, the function is
walked again without it, until the walk under way stands for the call too.
"""

from collections.abc import Callable

from memlint.checks.accesses import threads
from memlint.checks.accesses.environment import Environment, Option
from memlint.checks.accesses.invariants import growth
from memlint.checks.accesses.proofs import proves
from memlint.checks.accesses.walk import Entrance, Walk
from memlint.core.flow import Flow
from memlint.core.graph import Kind, Term
from memlint.core.steps import Call
from memlint.ir.types import is_scalar
from memlint.solve.counters import may_vary
from memlint.solve.expressions import Index, Origin, Symbol, at_least, high, linear, low, symbols_of

# With a smaller one, the stack runs out before 32 bits do.
_LARGE_STEP = 2**14
Run = Callable[[Walk, Flow, Environment], object]


def skip(walk: Walk, call: Call, run: Run) -> None:
    """For a call that is not entered. Unless it recurs, its callee is checked later, for any arguments."""
    threads.note_skipped(walk, call.op)
    walk.environment.escape(call.args)
    walk.escape_globals()
    record, callee = walk.record, call.callee
    is_futile = walk.is_tired or walk.solver.is_spent or walk.is_trial or record.is_open(callee)
    may_cover = callee in walk.entered[1:] and callee not in record.skipped and not is_futile
    if not (may_cover and _is_covered(walk, call, run)):
        record.skipped.append(callee)


def _is_covered(walk: Walk, call: Call, run: Run) -> bool:
    """Only numbers may change."""
    entrance, flow = walk.entrances[call.callee], walk.record.flows[call.callee]
    firsts = [environment.number(term) for _, environment, term in entrance.arguments]
    passed, types = [*map(walk.environment.number, call.args)], flow.interface.parameter_types
    if len(passed) != len(firsts) or any(map(may_vary, (*firsts, *passed))):
        return False
    changed = [at for at, first in enumerate(firsts) if passed[at] != first]
    if not all(_is_base(call.args[at]) or any(map(is_scalar, types[at : at + 1])) for at in changed):
        return False
    bounds = {(at, sign) for at in changed for sign in (1, -1)} - entrance.dropped
    claims = {(at, sign): at_least((passed[at] - firsts[at]) * sign, 0) for at, sign in sorted(bounds)}
    broken = {bound for bound, claim in claims.items() if not proves(walk, claim, walk.scope)}
    kept = sorted({at for at, _ in bounds - broken})
    wrapping = {at for at in kept if _may_wrap(walk, flow, passed[at], passed, firsts)}
    broken |= {(at, sign) for at, sign in bounds if at in wrapping}
    if broken:
        _walk_again(walk, call, entrance._replace(dropped=entrance.dropped | broken), firsts, run)
    return True


def _may_wrap(walk: Walk, flow: Flow, number: Index, passed: list[Index], firsts: list[Index]) -> bool:
    """It grows fast, as a hash does, and need not stay between two numbers that do not."""
    values = {it.value for it in flow.parameters if it.value}
    carried = {it for it in symbols_of(*passed, deeply=True) if it.value in values}
    slow = [it for it in passed if growth(walk, it, carried) <= 1 and abs(linear(it)[1]) < _LARGE_STEP]
    # A bound is most likely among the numbers that it is made from.
    own = symbols_of(number, deeply=True).keys()
    bounds = sorted(
        dict.fromkeys((*slow, *firsts)), key=lambda it: own.isdisjoint(symbols_of(it, deeply=True))
    )
    sides = ((at_least((number - it) * sign, 0) for it in bounds) for sign in (1, -1))
    return number not in slow and not all(any(proves(walk, it, walk.scope) for it in side) for side in sides)


def _is_base(term: Term) -> bool:
    """A descriptor's allocated pointer is made anew from its aligned one, and is only there to be freed."""
    return term.kind is Kind.SHIFT and bool(term.data.is_interior)


def _walk_again(walk: Walk, call: Call, entrance: Entrance, firsts: list[Index], run: Run) -> None:
    saved = caller, scope, entered, entrances = walk.environment, walk.scope, walk.entered, walk.entrances
    flow = walk.record.flows[call.callee]
    arguments = [*entrance.arguments]
    for at in sorted({at for at, _ in entrance.dropped}):
        term, first = Term(Kind.DEFINED, flow.entry, value=flow.parameters[at].value), firsts[at]
        caller.bind(term, symbol := Symbol(Origin.OPAQUE, scope.loops))
        arguments[at], symbol.value = Option(1, caller, term), term.value
        if (at, 1) not in entrance.dropped:
            walk.narrow(at_least(symbol, first), is_fact=True)
            symbol.low = low(first)
        if (at, -1) not in entrance.dropped:
            walk.narrow(at_least(first, symbol), is_fact=True)
            symbol.high = high(first)
    # The functions in between are entered anew, with what this walk gives them.
    walk.entered = entered[: entered.index(call.callee) + 1]
    walk.entrances = {**entrances, call.callee: entrance}
    run(walk, flow, walk.activate(call, arguments, {}))
    walk.leave(scope)
    walk.environment, walk.scope, walk.entered, walk.entrances = saved
