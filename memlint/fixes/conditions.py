"""Finds a short condition, over flags that a program has, that tells two sets of its states apart."""

from collections.abc import Sequence
from typing import NamedTuple

from memlint.analysis.logic import Bit

# The index of a flag, and the value that it must have.
Literal = tuple[int, bool]


class Condition(NamedTuple):
    """An OR of ANDs or, if `is_negated`, its opposite."""

    terms: list[list[Literal]]
    is_negated: bool = False

    @property
    def size(self) -> int:
        return sum(map(len, self.terms))


def separate(yes: Bit, no: Bit, flags: Sequence[Bit], most: int) -> Condition | None:
    """True on all of `yes` and none of `no`, with at most so many literals. Earlier flags are preferred."""
    if not (yes.satisfiable() and no.satisfiable()):
        return Condition([], is_negated=yes.satisfiable())
    for truth in (True, False):
        for index, flag in enumerate(flags):
            holds = flag if truth else ~flag
            if not (holds.imp_strict(yes) | holds & no).satisfiable():
                return Condition([[(index, truth)]])
    covers = ((_cover(yes, no, flags, most), False), (_cover(no, yes, flags, most), True))
    found = [Condition(terms, is_negated) for terms, is_negated in covers if terms]
    return min(found, key=lambda condition: condition.size, default=None)


def _cover(yes: Bit, no: Bit, flags: Sequence[Bit], most: int) -> list[list[Literal]] | None:
    terms = []
    while yes.satisfiable():
        # One way for all the flags to be, and what of `no` agrees with the first so many of them.
        example, literals, rivals = yes, [], [no]
        for flag in flags:
            truth = (example & flag).satisfiable()
            literals.append((truth, holds := flag if truth else ~flag))
            example &= holds
            rivals.append(rivals[-1] & holds)
        if rivals[-1].satisfiable():
            return None
        term, kept = [], no | ~no
        for index, (truth, holds) in reversed(list(enumerate(literals))):
            if (rivals[index] & kept).satisfiable():
                term.append((index, truth))
                kept &= holds
        terms.append(term[::-1])
        if (most := most - len(term)) < 0:
            return None
        yes = kept.imp_strict(yes)
    return terms
