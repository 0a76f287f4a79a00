"""The counters of loops of which one arbitrary trip is looked at. Each is an unknown within its range."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Kind, Term
from memlint.graphs.blocks import BlockLoop, passed_to
from memlint.ir import Operation, Value
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.lower import arithmetic

if TYPE_CHECKING:
    from memlint.lower.choices import Dimension
    from memlint.lower.terms import Terms

_TRIP, _LOWER, _UPPER = map(Input, range(3))


class Entering(NamedTuple):
    """Of an argument of the header of a loop of blocks."""

    loop: BlockLoop
    first: Term | None


def bounded(terms: Terms, trip: Term, counted: Dimension | Entering) -> Term:
    """The counter, given an unknown for the number of the trip. Only its first value may be known."""
    assert trip.value
    home = trip.home
    if isinstance(counted, Entering):
        lower, (upper, step) = counted.first, _bound_and_step(terms, trip.value, counted.loop)
    else:
        lower, upper, step, _ = counted
    if not (lower and upper and step):
        return Term(Kind.SELECT, home, (Term(Kind.INPUT, home), lower, trip)) if lower else trip
    trip = Term(Kind.INPUT, home, value=trip.value)
    span = Binary(Operator.ADD, Binary(Operator.ADD, _UPPER, -1), Binary(Operator.MULTIPLY, _LOWER, -1))
    last_trip = span if step == 1 else Binary(Operator.FLOORDIV, span, step)

    def on(trip: Expression) -> Expression:
        return Binary(Operator.ADD, _LOWER, Binary(Operator.MULTIPLY, trip, step))

    natural = Term(Kind.PURE, home, (trip, terms.flow.false), Calculation(Computes.MAXIMUM))
    how = Calculation(Computes.AFFINE_MINIMUM, expressions=(on(_TRIP), on(last_trip)))
    return Term(Kind.PURE, home, (natural, lower, upper), how)


def _bound_and_step(terms: Terms, counter: Value, loop: BlockLoop) -> tuple[Term | None, int | None]:
    """If the loop goes on while the counter is below a bound, and each trip adds one constant to it."""
    header, program = loop.header, terms.program
    branch = header.operations[-1]
    nexts = {value.owner for _, value in passed_to(counter, header, loop.blocks)}

    def other_operand(op: object, computes: Computes, *predicates: str) -> Value | None:
        if not (isinstance(op, Operation) and (how := arithmetic.calculation(program, op))):
            return None
        fits = how.computes is computes and how.predicate in predicates and op.operands[0] is counter
        return op.operands[1] if fits else None

    upper = other_operand(branch.operands[0].owner, Computes.COMPARE, "slt")
    amount = other_operand(nexts.pop(), Computes.ADD, "") if len(nexts) == 1 else None
    if (
        not (upper and amount and isinstance(amount.owner, Operation))
        or branch.successors[0] not in loop.blocks
    ):
        return None, None
    step = arithmetic.constant(program, amount.owner) or 0
    # A bound that the header computes could hang on the counter itself.
    home = upper.owner.block if isinstance(upper.owner, Operation) else upper.owner
    return (terms.of(upper), step) if step > 0 and home not in loop.blocks else (None, None)
