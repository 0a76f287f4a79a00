"""What follows without a solver must hold for all small values."""

import operator
import random
from itertools import product

from memlint.core.arithmetic import Calculation, Computes, evaluate
from memlint.solve.arithmetic import Integers
from memlint.solve.counters import Counter
from memlint.solve.expressions import Origin, Symbol, at_least, select
from memlint.solve.implication import follows

DIVISIONS = (Computes.DIVIDE, Computes.REMAINDER, Computes.FLOOR_DIVIDE, Computes.CEIL_DIVIDE)
OTHERS = (Computes.ADD, Computes.SUBTRACT, Computes.MULTIPLY, Computes.MINIMUM, Computes.MAXIMUM)


def applied(computes, left, right):
    """None once anything has divided by zero."""
    is_undefined = None in (left, right) or (computes in DIVISIONS and not right)
    return None if is_undefined else evaluate(Calculation(computes), [left, right])


def question(generator):
    """Some guards and a claim, each as a margin with its value at every point."""
    integers, n, m = Integers(), Symbol(Origin.NUMBER, 0), Symbol(Origin.NUMBER, 0)
    points = [(i, *sizes) for sizes in product(range(-3, 6), repeat=2) for i in range(sizes[0] * sizes[1])]
    symbols = Counter(0, integers.product(n, m), 1, 1, None), n, m
    pool = [*zip(symbols, zip(*points, strict=True), strict=True)]
    pool += [(it, [it] * len(points)) for it in (1, 3)]
    for _ in range(4):
        (left, xs), (right, ys), (third, zs) = generator.sample(pool, 3)
        if computes := generator.choice((*DIVISIONS, *OTHERS, None)):
            index = integers.calculate(Calculation(computes), [left, right])
            values = [applied(computes, x, y) for x, y in zip(xs, ys, strict=True)]
        else:
            index = select(at_least(third, 0), left, right)
            values = [None if None in it else it[it[2] < 0] for it in zip(xs, ys, zs, strict=True)]
        pool += [] if index is None else [(index, values)]
    (last, xs), (other, ys) = pool[-1], generator.choice(pool)
    sign, shift = generator.choice((1, -1)), generator.choice((-1, 0, 0, 1))
    margins = [None if None in it else operator.sub(*it) * sign + shift for it in zip(xs, ys, strict=True)]
    return integers, pool[1 : generator.choice((2, 3, 3))], ((last - other) * sign + shift, margins)


def test_what_follows_holds():
    proved = 0
    for seed in range(600):
        integers, guards, (margin, values) = question(random.Random(seed))
        claim = at_least(margin, 0)
        if claim != 1 and follows(claim, [at_least(it, 0) for it, _ in guards], integers, True):
            proved += 1
            for value, *known in zip(values, *(its for _, its in guards), strict=True):
                assert value is None or min(known) < 0 or value >= 0, f"seed {seed}"
    assert proved > 20
