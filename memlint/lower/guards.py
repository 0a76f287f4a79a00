"""The conditions of a branch whose successors each have a tag, such as "is between these two operands"."""

from collections.abc import Iterator

from memlint.core.arithmetic import INDEX_WIDTH, Calculation, Computes
from memlint.core.graph import Kind, Term, Wording
from memlint.dialects import spelling
from memlint.ir import Operation, Value
from memlint.lower import arithmetic
from memlint.lower.builder import Builder


def guarded_ways(build: Builder, op: Operation, ways: int) -> list[Term]:
    """The first successor whose test holds is taken, or else the last."""
    terms, conditions, remains = build.terms, [], build.flow.true
    tags, operands = spelling.successor_tags(op), iter(op.operands[1:])
    for way in range(ways - 1):
        test = _test(build, op, tags[way] if len(tags) == ways else "", operands)
        test.wording = Wording(
            op, f"case {way + 1} at line {{}} is taken", f"case {way + 1} at line {{}} is not"
        )
        conditions.append(build.term(Kind.AND, remains, test))
        remains = build.term(Kind.AND, remains, terms.negation(test))
    return [*conditions, remains]


def _test(build: Builder, op: Operation, tag: str, operands: Iterator[Value]) -> Term:
    terms, predicates = build.terms, dict(build.program.effects(op).guards).get(tag)
    if predicates is None or not op.operands or any(block.arguments for block in op.successors):
        return build.unknown(op)
    subject = op.operands[0]
    width = arithmetic.width_of(build.program.type_of(subject)) or INDEX_WIDTH
    tests = [
        arithmetic.calculated(
            terms,
            Calculation(Computes.COMPARE, width, 1, predicate),
            [terms.of(subject), terms.of(bound)],
            build.node,
        )
        for predicate, bound in zip(predicates, operands, strict=False)
    ]
    return build.term(Kind.AND, build.flow.true, *tests)
