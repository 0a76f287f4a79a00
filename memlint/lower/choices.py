"""The conditions under which an op takes each of its ways."""

from typing import NamedTuple

from memlint.core.arithmetic import INDEX_WIDTH, Calculation, Computes, wrapped
from memlint.core.graph import Kind, Says, Term, Wording
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import Control
from memlint.ir import Operation
from memlint.lower import arithmetic
from memlint.lower.builder import Builder


def choose(build: Builder, op: Operation, control: Control | None, ways: int) -> list[Term]:
    """Conditions of which exactly one holds."""
    terms = build.terms
    if ways == 1:
        return [build.flow.true]
    if build.program.effects(op).guards:
        from memlint.lower.guards import guarded_ways

        return guarded_ways(build, op, ways)
    if control is Control.IF and ways == 2 and op.operands:
        flag = terms.of(op.operands[0])
        if flag.kind is Kind.COMPARE and flag.data == "slt" and _counts_up_from_zero(build, op, flag.args[0]):
            build.flow.sizes.add(flag.args[1])
        return [flag, terms.negation(flag)]
    if control is Control.AFFINE_IF and ways == 2:
        args = [terms.of(operand) for operand in op.operands]
        how = arithmetic.affine_test(op)
        flag = arithmetic.calculated(terms, how, args, build.node) if how else build.unknown(op)
        flag.wording = Wording(op, "the condition at line {} holds", "the condition at line {} does not hold")
        return [flag, terms.negation(flag)]
    cases = spelling.switch_cases(op) if control is Control.SWITCH and op.operands else []
    width = INDEX_WIDTH
    if len(set(cases)) == ways and None in cases:
        subject, name = terms.of(op.operands[0]), op.operands[0].name
        width = arithmetic.width_of(build.program.type_of(op.operands[0])) or width
        subject = arithmetic.as_number(terms, subject, build.node) if width == 1 else subject
    else:
        subject, name, cases = terms.decided_by(op, build.node), "", [*range(1, ways), None]
    if subject.kind is Kind.CONSTANT:
        taken = next(
            (case for case in cases if case is not None and wrapped(case, width) == subject.data), None
        )
        return [terms.constant(int(case == taken)) for case in cases]
    # In ascending order, which keeps the diagram of their union small.
    tests = {}
    for case in sorted(cases, key=lambda case: wrapped(case or 0, width)):
        if case is not None:
            test = tests[case] = build.term(
                Kind.COMPARE, subject, terms.constant(wrapped(case, width)), data="eq"
            )
            test.wording = (
                Wording(op, f"{name} is {case}", f"{name} is not {case}")
                if name
                else Wording(
                    op, f"the op at line {{}} goes way {case}", f"the op at line {{}} avoids way {case}"
                )
            )
    default = terms.negation(build.term(Kind.OR, *tests.values()))
    return [default if case is None else tests[case] for case in cases]


def _counts_up_from_zero(build: Builder, test: Operation, counter: Term) -> bool:
    """The test ends a loop that lowering may have made of a counted one, whose bound is a size."""
    if counter.kind is Kind.PHI and counter.home.is_header and counter.home.block is test.block:
        counter = counter.inputs()[0]
    elif not any(argument in build.terms.counters for argument in test.block.arguments if test.successors):
        return False
    return counter.kind is Kind.CONSTANT and counter.data >= 0


class Dimension(NamedTuple):
    lower: Term
    upper: Term
    # None unless it is a positive constant.
    step: int | None
    # The step, whatever it is.
    stride: Term

    @property
    def descends(self) -> bool:
        return self.stride.kind is Kind.CONSTANT and self.stride.data < 0

    @property
    def trips(self) -> int | None:
        if self.step and self.lower.kind is self.upper.kind is Kind.CONSTANT:
            return len(range(self.lower.data, self.upper.data, self.step)[: 2**62])
        return None


def dimensions(build: Builder, op: Operation, control: Control | None) -> list[Dimension]:
    """The ranges of a counted loop; none if they cannot be read."""
    is_counted = control in (Control.FOR, Control.AFFINE_FOR, Control.PARALLEL)
    found = []
    for bounds in (is_counted and subscripts.loop_ranges(op)) or ():
        lower = arithmetic.bound(build.terms, bounds.lower, build.node, Computes.AFFINE_MAXIMUM)
        upper, stride = (
            arithmetic.bound(build.terms, bound, build.node, Computes.AFFINE_MINIMUM) for bound in bounds[1:]
        )
        step = stride.data if stride.kind is Kind.CONSTANT and stride.data > 0 else None
        if build.program.effects(op).inclusive:
            if stride.kind is not Kind.CONSTANT:
                return []
            beyond = [upper, build.terms.constant(1 if step else -1)]
            upper = arithmetic.calculated(build.terms, Calculation(Computes.ADD), beyond, build.node)
        found.append(Dimension(lower, upper, step, stride))
    return found


def runs(build: Builder, op: Operation, ranges: list[Dimension]) -> Term:
    """Whether the loop has a first trip."""
    tests = []
    for dimension in ranges:
        lower, upper, *_ = dimension
        if dimension.descends:
            lower, upper = upper, lower
        if lower.kind is upper.kind is Kind.CONSTANT:
            if lower.data >= upper.data:
                return build.flow.false
            continue
        if lower.kind is Kind.CONSTANT and lower.data >= 0 and not build.program.effects(op).inclusive:
            build.flow.sizes.add(upper)
        tests.append(build.term(Kind.COMPARE, lower, upper, data="slt"))
    if ranges and not tests:
        return build.flow.true
    if not tests:
        tests = [build.unknown(op) if build.program.effects(op).inclusive else build.term(Kind.INPUT)]
    flag = tests[0] if len(tests) == 1 else build.term(Kind.AND, *tests)
    flag.wording = Wording(op, Says.RUNS, Says.DOES_NOT_RUN)
    return flag


def next_trip(build: Builder, ranges: list[Dimension], counter: Term | None) -> tuple[Term, Term]:
    """Whether another trip follows this one, and the counter's value on it."""
    if len(ranges) != 1 or not counter:
        return build.term(Kind.INPUT), build.term(Kind.INPUT)
    _, upper, step, stride = ranges[0]
    if ranges[0].descends:
        following = build.term(Kind.OFFSET, counter, data=stride.data)
        return build.term(Kind.COMPARE, following, upper, data="sgt"), following
    if step:
        following = build.term(Kind.OFFSET, counter, data=step)
    else:
        following = build.term(Kind.PURE, counter, stride, data=Calculation(Computes.ADVANCE))
    return build.term(Kind.COMPARE, following, upper, data="slt"), following
