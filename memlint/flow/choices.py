"""The conditions under which an op takes each of its ways."""

from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.flow import arithmetic
from memlint.flow.builder import Builder
from memlint.flow.steps import Kind, Says, Term, Wording
from memlint.ir import Operation


def choose(build: Builder, op: Operation, control: Control | None, ways: int) -> list[Term]:
    """Conditions of which exactly one holds."""
    terms = build.terms
    if ways == 1:
        return [build.flow.true]
    if control is Control.IF and ways == 2 and op.operands:
        flag = terms.of(op.operands[0])
        return [flag, terms.negation(flag)]
    if control is Control.AFFINE_IF and ways == 2:
        flag = arithmetic.pure(terms, op, build.node)
        flag.wording = Wording(op, "the condition at line {} holds", "the condition at line {} does not hold")
        return [flag, terms.negation(flag)]
    cases = spelling.switch_cases(op) if control is Control.SWITCH and op.operands else []
    if len(set(cases)) == ways and None in cases:
        subject, name = terms.of(op.operands[0]), op.operands[0].name
    else:
        subject, name, cases = build.term(Kind.OPAQUE), "", [*range(1, ways), None]
    tests = {}
    for case in cases:
        if case is not None:
            test = tests[case] = build.term(Kind.COMPARE, subject, terms.constant(case), data="eq")
            test.wording = (
                Wording(op, f"{name} is {case}", f"{name} is not {case}")
                if name
                else Wording(
                    op, f"the op at line {{}} goes way {case}", f"the op at line {{}} avoids way {case}"
                )
            )
    default = terms.negation(build.term(Kind.OR, *tests.values()))
    return [default if case is None else tests[case] for case in cases]


class Dimension(NamedTuple):
    lower: Term
    upper: Term
    # None unless it is a positive constant.
    step: int | None

    @property
    def trips(self) -> int | None:
        if self.step and self.lower.kind is self.upper.kind is Kind.CONSTANT:
            return len(range(self.lower.data, self.upper.data, self.step)[: 2**62])
        return None


def dimensions(build: Builder, op: Operation, control: Control | None) -> list[Dimension]:
    """The ranges of a counted loop; none if they cannot be read."""
    module = build.program.module
    if control is Control.FOR:
        ranges = spelling.for_range(op)
    elif control is Control.AFFINE_FOR:
        ranges = spelling.affine_for_range(op, module)
    else:
        ranges = spelling.parallel_ranges(op, module) if control is Control.PARALLEL else []
    found = []
    for bounds in ranges:
        lower, upper, step = (arithmetic.bound(build.terms, bound, build.node) for bound in bounds)
        found.append(
            Dimension(lower, upper, step.data if step.kind is Kind.CONSTANT and step.data > 0 else None)
        )
    return found


def runs(build: Builder, op: Operation, ranges: list[Dimension]) -> Term:
    """Whether the loop has a first trip."""
    tests = []
    for lower, upper, _ in ranges:
        if lower.kind is upper.kind is Kind.CONSTANT:
            if lower.data >= upper.data:
                return build.flow.false
            continue
        if lower.kind is Kind.CONSTANT and lower.data >= 0:
            build.flow.sizes.add(upper)
        tests.append(build.term(Kind.COMPARE, lower, upper, data="slt"))
    if ranges and not tests:
        return build.flow.true
    flag = (
        build.term(Kind.OPAQUE)
        if not tests
        else tests[0]
        if len(tests) == 1
        else build.term(Kind.AND, *tests)
    )
    flag.wording = Wording(op, Says.RUNS, Says.DOES_NOT_RUN)
    return flag


def next_trip(build: Builder, ranges: list[Dimension], counter: Term | None) -> tuple[Term, Term]:
    """Whether another trip follows this one, and the counter's value on it."""
    if len(ranges) != 1 or not counter:
        return build.term(Kind.OPAQUE), build.term(Kind.OPAQUE)
    _, upper, step = ranges[0]
    # An unknown step moves the counter forward all the same, which is what tests for the first trip rely on.
    following = build.term(Kind.OFFSET, counter, data=step or 1)
    more = build.term(Kind.COMPARE, following, upper, data="slt")
    return (more if step else build.term(Kind.AND, more, build.term(Kind.OPAQUE))), following
