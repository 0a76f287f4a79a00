"""Evaluates claims on concrete integers."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from random import Random

from memlint.checks.ownership.confirmation.facts import Claim
from memlint.checks.ownership.symbols import Linear, Symbol, reachable
from memlint.core.arithmetic import CASTS, INDEX_WIDTH, ROOMY, Calculation, Computes, evaluate, wrapped

_TRIALS = 20


class _Impossible(Exception):
    pass


def may_wrap(how: Calculation, args: Sequence[Linear]) -> bool:
    """Wide arithmetic is taken not to overflow, unless a factor fills half the bits, as in a hash."""
    last = 0 if not args or args[-1].symbol else args[-1].offset
    if how.computes in CASTS:
        return how.result_width < how.width
    if how.is_unsigned:
        return last <= 2 or how.computes is Computes.MAXIMUM_UNSIGNED
    if how.result_width < ROOMY:
        return True
    if how.computes is Computes.SHIFT_LEFT:
        return last >= how.width // 2
    return how.computes is Computes.MULTIPLY and abs(last) >> how.width // 2 > 0


def symbols_in(claims: Sequence[Claim]) -> list[Symbol]:
    """Those that are compared, and those that they can be evaluated from."""

    def sources(symbol: Symbol) -> Sequence[Linear]:
        return symbol.args if isinstance(symbol.how, Calculation) else symbol.starts if symbol.start else ()

    return reachable((side for claim in claims for side in (claim.x, claim.y)), sources)


def violated(
    claims: Sequence[Claim], pick: Callable[[Hashable], int], equal: Mapping[Symbol, Linear] = {}
) -> Claim | None:
    """The first that fails when each unknown, and each loop's trip, has the value that is picked for it."""
    values: dict[Hashable, int] = {}

    def number(value: Linear) -> int:
        symbol, offset = value
        if symbol and symbol not in values:
            values[symbol] = pick(symbol)
            if (result := computed(symbol)) is not None:
                values[symbol] = result
            if symbol.is_size and not symbol.operands and values[symbol] < 0:
                raise _Impossible
        return offset + (values[symbol] if symbol else 0)

    def computed(symbol: Symbol) -> int | None:
        if isinstance(symbol.how, Calculation):
            return _exactly(symbol.how, symbol.args, [number(arg) for arg in symbol.args])
        if symbol.start and symbol.step is not None:
            return number(symbol.start) + symbol.step * values.setdefault(
                symbol.frame, abs(pick(symbol.frame))
            )
        return number(equal[symbol]) if symbol in equal else None

    for claim in claims:
        x, y, low, high = claim
        try:
            difference = number(Linear(x, 0)) - number(Linear(y, 0))
        except _Impossible:
            return claim
        if (low is not None and difference < low) or (high is not None and difference > high):
            return claim
    return None


def _exactly(how: Calculation, args: Sequence[Linear], operands: list[int]) -> int | None:
    result = evaluate(how, operands)
    fits = all(wrapped(operand, how.width) == operand for operand in operands)
    unbounded = how._replace(result_width=4 * max(how.width, INDEX_WIDTH))
    if not fits or not (may_wrap(how, args) or evaluate(unbounded, operands) == result):
        raise _Impossible
    if result is None and how.computes is Computes.ADVANCE:
        raise _Impossible
    return result


def by_trial(claims: Sequence[Claim]) -> bool:
    """Small numbers, and those at the claims' limits, meet most claims that can be met."""
    edges = {limit for claim in claims for limit in (claim.low, claim.high) if limit is not None}
    edges |= {arg.offset for symbol in symbols_in(claims) for arg in symbol.args if not arg.symbol}
    numbers = sorted({*range(-1, 5), *(edge + shift for edge in edges for shift in (-1, 0, 1))}, key=abs)
    equal = {x: Linear(y, low) for x, y, low, high in claims if x.choices and low is not None and low == high}
    choose = Random(0).choice
    pools = [*([number] for number in numbers[:_TRIALS]), *[numbers] * _TRIALS]
    return any(not violated(claims, lambda _: choose(pool), equal) for pool in pools)  # noqa: B023


def rests_on_unknown_op(claims: Sequence[Claim]) -> bool:
    """An op that cannot be evaluated has an operand that the claims also reach in another way."""
    visible = symbols_in(claims)
    reached = set(visible)
    for symbol in visible:
        if not isinstance(symbol.how, Calculation):
            below = reachable(symbol.operands, lambda it: it.args if it.operands else ())
            if not reached.isdisjoint(below):
                return True
            reached.update(below)
    return False
