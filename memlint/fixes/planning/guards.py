"""Builds a short flag that tells two sets of a program's states apart."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from memlint.checks.ownership.logic import Bit
from memlint.fixes.rewrites import Computed, Flag, FlagOperator, Point
from memlint.ir import Value

# The index of a candidate, and the value that it must have.
Literal = tuple[int, bool]


class Candidate(NamedTuple):
    """A flag that is made only if it is needed, and when it is true."""

    holds: Bit
    make: Callable[[], Flag]


class FlagBuilder(NamedTuple):
    """Makes new ops at a point: each once, and none whose result is plain already."""

    made: dict[tuple[FlagOperator, tuple[Flag, ...], Point], Computed]
    point: Point
    subject: Value

    def make(self, operator: FlagOperator, *operands: Flag) -> Computed:
        op = Computed(operator, operands, self.point.before, self.subject)
        return self.made.setdefault((operator, operands, op.point), op)

    def negation(self, flag: Flag) -> Flag:
        match flag:
            case bool():
                return not flag
            case Computed(FlagOperator.NOT, operands):
                return operands[0]
            case Computed(FlagOperator.SAME, operands, point, subject):
                return FlagBuilder(self.made, point, subject).make(FlagOperator.DIFFERENT, *operands)
        return self.make(FlagOperator.NOT, flag)

    def joined(self, operator: FlagOperator, flags: Iterable[Flag]) -> Flag:
        """The AND or the OR of any number of flags."""
        neutral = operator is FlagOperator.AND
        result: Flag = neutral
        for flag in dict.fromkeys(flags):
            if flag is (not neutral):
                return flag
            if flag is not neutral:
                result = flag if result is neutral else self.make(operator, result, flag)
        return result

    def choice(self, condition: Flag, yes: Flag, no: Flag) -> Flag:
        if yes == no:
            return yes
        if no is False:
            return self.joined(FlagOperator.AND, (condition, yes))
        if yes is True:
            return self.joined(FlagOperator.OR, (condition, no))
        if yes is False or no is True:
            return self.choice(self.negation(condition), no, yes)
        return self.make(FlagOperator.SELECT, condition, yes, no)

    def same(self, other: Value) -> Flag:
        """That the subject has the other's pointer."""
        addresses = (self._replace(subject=it).make(FlagOperator.ADDRESS, it) for it in (self.subject, other))
        return self.make(FlagOperator.SAME, *addresses)

    def both(self, first: Candidate, second: Candidate) -> Candidate:
        """The second need only be right where the first holds."""
        return Candidate(
            first.holds & second.holds, lambda: self.joined(FlagOperator.AND, (first.make(), second.make()))
        )

    def separating(self, yes: Bit, no: Bit, candidates: Sequence[Candidate], most: int) -> Flag | None:
        """True on all of `yes` and none of `no`, with at most `most` literals. Earlier ones win."""
        if not (yes.satisfiable() and no.satisfiable()):
            return yes.satisfiable()
        for truth in (True, False):
            for bit, make in candidates:
                holds = bit if truth else ~bit
                if not (holds.imp_strict(yes) | holds & no).satisfiable():
                    return make() if truth else self.negation(make())
        if not (terms := _cover(yes, no, [candidate.holds for candidate in candidates], most)):
            return None

        def literal(index: int, truth: bool) -> Flag:
            flag = candidates[index].make()
            return flag if truth else self.negation(flag)

        products = [self.joined(FlagOperator.AND, [literal(*it) for it in term]) for term in terms]
        return self.joined(FlagOperator.OR, products)


def _cover(yes: Bit, no: Bit, flags: Sequence[Bit], most: int) -> list[list[Literal]] | None:
    """An OR of ANDs."""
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
