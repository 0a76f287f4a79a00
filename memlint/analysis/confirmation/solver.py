"""Decides whether some integers meet a list of claims: by trying a few, and then by asking isl."""

from collections.abc import Callable, Hashable, Sequence
from enum import Enum, auto
from random import Random

from memlint.analysis import isl
from memlint.analysis.confirmation.encoding import Encoding, induction, may_wrap, symbols_in
from memlint.analysis.confirmation.facts import Claim
from memlint.analysis.symbols import Linear, Symbol
from memlint.dialects.arithmetic import INDEX_WIDTH, Calculation, Computes, evaluate, wrapped

_TRIALS = 40
# Of the operands of products and the like, which make them affine.
_MAX_PINS = 12


class Verdict(Enum):
    MET = auto()
    REFUTED = auto()
    OPEN = auto()


class _Overflow(Exception):
    pass


def meets(claims: Sequence[Claim], pick: Callable[[Hashable], int]) -> bool:
    """Whether the claims hold when each unknown has the value that is picked for it."""
    values: dict[Hashable, int] = {}
    equal = {x: Linear(y, low) for x, y, low, high in claims if x.choices and low is not None and low == high}

    def picked(unknown: Hashable) -> int:
        return values[unknown] if unknown in values else values.setdefault(unknown, pick(unknown))

    def number(value: Linear) -> int:
        symbol, offset = value
        if symbol and symbol not in values:
            result = computed(symbol)
            values[symbol] = pick(symbol) if result is None else result
            if symbol.is_size and not symbol.operands and values[symbol] < 0:
                raise _Overflow
        return offset + (values[symbol] if symbol else 0)

    def computed(symbol: Symbol) -> int | None:
        if isinstance(symbol.how, Calculation):
            return _exactly(symbol.how, symbol.args, [number(arg) for arg in symbol.args])
        if start := induction(symbol):
            return number(start) + (symbol.step or 0) * abs(picked(symbol.frame))
        if symbol in equal and (other := equal[symbol].symbol) not in equal.keys() - values.keys():
            return number(equal[symbol]) if other is not symbol else None
        return None

    try:
        for x, y, low, high in claims:
            difference = number(Linear(x, 0)) - number(Linear(y, 0))
            if (low is not None and difference < low) or (high is not None and difference > high):
                return False
    except _Overflow:
        return False
    return True


def _exactly(how: Calculation, args: Sequence[Linear], operands: list[int]) -> int | None:
    result = evaluate(how, operands)
    fits = all(wrapped(operand, how.width) == operand for operand in operands)
    unbounded = how._replace(result_width=4 * max(how.width, INDEX_WIDTH))
    if not fits or not (may_wrap(how, args) or evaluate(unbounded, operands) == result):
        raise _Overflow
    if result is None and how.computes is Computes.ADVANCE:
        raise _Overflow
    return result


def by_trial(claims: Sequence[Claim]) -> bool:
    """Small numbers, and those at the claims' limits, meet most claims that can be met."""
    symbols = symbols_in(claims)
    edges = {limit for claim in claims for limit in (claim.low, claim.high) if limit is not None}
    edges |= {arg.offset for symbol in symbols for arg in symbol.args if not arg.symbol}
    numbers = sorted({*range(-1, 5), *(edge + shift for edge in edges for shift in (-1, 0, 1))}, key=abs)
    choose = Random(0).choice
    picks = [
        *(lambda _, n=n: n for n in numbers[: _TRIALS // 2]),
        *[lambda _: choose(numbers)] * (_TRIALS // 2),
    ]
    return any(meets(claims, pick) for pick in picks)


def by_isl(claims: Sequence[Claim]) -> Verdict:
    """Exact on what is affine. Of the rest, one operand at a time is pinned to a value, or kept from it."""
    pins_left = _MAX_PINS

    def search(pinned: dict[Symbol, int], avoided: list[tuple[Symbol, int]]) -> Verdict:
        nonlocal pins_left
        encoding = Encoding(claims, pinned, avoided)
        # Limits of 64 bits slow isl down, and seldom matter.
        if (point := encoding.sample()) and not meets(claims, point.__getitem__):
            ranges, small = encoding.ranges(), encoding.small_pins()
            point = (small and encoding.sample(*ranges, *small)) or encoding.sample(*ranges)
        if not point:
            return Verdict.REFUTED
        if meets(claims, point.__getitem__):
            return Verdict.MET
        if not (encoding.to_pin and pins_left):
            return Verdict.OPEN
        pins_left -= 1
        symbol = encoding.to_pin[0]
        if (first := search(pinned | {symbol: point[symbol]}, avoided)) is Verdict.MET:
            return first
        second = search(pinned, [*avoided, (symbol, point[symbol])])
        return first if second is Verdict.REFUTED else second

    try:
        return search({}, [])
    except isl.GaveUp:
        return Verdict.OPEN


def rests_on_unknown_op(claims: Sequence[Claim]) -> bool:
    """An op that cannot be evaluated has an operand that the claims also reach in another way."""
    visible = symbols_in(claims)
    below: set[Symbol] = set(visible)
    for symbol in visible:
        if not isinstance(symbol.how, Calculation):
            operands: dict[Symbol, None] = dict.fromkeys(symbol.operands)
            for operand in (pending := list(operands)):
                new = [it for it in operand.operands if it not in operands]
                operands |= dict.fromkeys(new)
                pending += new
            if not below.isdisjoint(operands):
                return True
            below.update(operands)
    return False
