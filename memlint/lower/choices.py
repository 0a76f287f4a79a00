"""The conditions under which an op takes each of its ways."""

from memlint.core.arithmetic import INDEX_WIDTH, wrapped
from memlint.core.graph import Kind, Term, Wording
from memlint.dialects import spelling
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
            build.flow.note_test(subject, wrapped(case, width))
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
    else:
        return False
    return counter.kind is Kind.CONSTANT and counter.data >= 0
