"""The terms of ops that compute integers and flags. Ops on constants are folded."""

from __future__ import annotations

from collections.abc import Sequence

from memlint.core.arithmetic import (
    AFFINE,
    BINARY,
    CASTS,
    INDEX_WIDTH,
    ROOMY,
    Calculation,
    Computes,
    evaluate,
    wrapped,
)
from memlint.core.graph import Doubt, Kind, Node, Term, Uninterpreted
from memlint.dialects import spelling, subscripts
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.affine import Binary, Expression, Input, Operator
from memlint.ir.types import Float, Integer, Pointer, Type
from memlint.lower import floats
from memlint.lower.extents import extent, rank
from memlint.lower.terms import Terms

_CONNECTIVES = {Computes.AND: Kind.AND, Computes.OR: Kind.OR, Computes.XOR: Kind.XOR}
_ADD, _REMAINDER = Calculation(Computes.ADD), Binary(Operator.MOD, Input(0), Input(1))
_WIDEST = 1 << 10


def width_of(type_: Type | None) -> int | None:
    if isinstance(type_, Integer):
        return INDEX_WIDTH if type_.width is None else type_.width if 0 < type_.width <= _WIDEST else None
    return INDEX_WIDTH if isinstance(type_, Pointer) else None


@spelling.per_statement
def _widths(op: Operation) -> tuple[int | None, int | None]:
    """Of the first operand and of the result. An op that writes no type works on `index`."""
    if not (written := spelling.written_types(op)):
        return INDEX_WIDTH, INDEX_WIDTH
    signature = spelling.signature(op)
    return width_of((signature.inputs or written)[0]), width_of((signature.results or written)[-1])


def calculation(program: Program, op: Operation) -> Calculation | None:
    """What `evaluate` needs to know of the op; None unless it computes one number from numbers."""
    computes = program.effects(op).computes
    if computes is Computes.AFFINE_TEST:
        return affine_test(op)
    if computes in AFFINE:
        applied = subscripts.applied_map(op)
        return Calculation(computes, expressions=applied.map.results) if applied else None
    width, result_width = _widths(op)
    if not (computes and width and result_width):
        return None
    if computes is Computes.COMPARE and (predicate := spelling.predicate(op)):
        return Calculation(computes, width, 1, predicate)
    if computes is Computes.SELECT:
        return Calculation(computes, result_width, result_width)
    is_unary = computes in CASTS or computes is Computes.ABSOLUTE
    if (is_unary and op.operands) or (computes in BINARY and len(op.operands) == 2):
        return Calculation(computes, width, result_width)
    return None


def affine_test(op: Operation) -> Calculation | None:
    condition = subscripts.condition(op)
    return condition and Calculation(
        Computes.AFFINE_TEST, result_width=1, constraints=condition.set.constraints
    )


def constant(program: Program, op: Operation) -> int | None:
    """The integer that an op without operands gives."""
    computes = program.effects(op).computes
    if computes is not Computes.CONSTANT:
        # A correct program does not depend on poison, so any value will do.
        return 0 if computes in (Computes.ZERO, Computes.POISON) else None
    number, width = spelling.constant(op), _widths(op)[1]
    return wrapped(number, width) if number is not None and width else None


def bound(terms: Terms, bound: subscripts.Bound, home: Node, extreme: Computes) -> Term:
    """A loop's bound, which is the `extreme` of a map's results."""
    if isinstance(bound, subscripts.Applied):
        results = bound.map.results
        how = Calculation(extreme if len(results) > 1 else Computes.AFFINE_APPLY, expressions=results)
        return calculated(terms, how, [terms.of(operand) for operand in bound.operands], home)
    return terms.constant(bound) if isinstance(bound, int) else terms.of(bound)


def added(terms: Terms, left: Term, right: Term, home: Node) -> Term:
    return right if left.is_constant(False) else calculated(terms, _ADD, (left, right), home)


def multiplied(terms: Terms, left: Term, right: Term, home: Node) -> Term:
    return calculated(terms, Calculation(Computes.MULTIPLY), (left, right), home)


def least(terms: Terms, left: Term, right: Term, home: Node) -> Term:
    return left if left is right else calculated(terms, Calculation(Computes.MINIMUM), (left, right), home)


def results(terms: Terms, expressions: Sequence[Expression], args: Sequence[Term], home: Node) -> list[Term]:
    """Of an affine map."""
    return [
        args[it.position]
        if isinstance(it, Input)
        else calculated(terms, Calculation(Computes.AFFINE_APPLY, expressions=(it,)), args, home)
        for it in expressions
    ]


def flattened(terms: Terms, indices: Sequence[Term], sizes: Sequence[Term], home: Node) -> Term:
    """The element's number when they are counted row by row."""
    number = terms.flow.false
    for index, size in zip(indices, sizes, strict=True):
        number = (
            index
            if number is terms.flow.false
            else added(terms, multiplied(terms, number, size, home), index, home)
        )
    return number


def in_basis(terms: Terms, op: Operation, result: int | None, home: Node) -> Term | None:
    """One result of an op such as `affine.delinearize_index`, or else that of its reverse."""
    if (listed := subscripts.basis(op)) is None:
        return None
    indices = [*map(terms.of, op.operands[: len(op.operands) - sum(isinstance(it, Value) for it in listed)])]
    rank = len(indices if result is None else op.results)
    # The outermost size may be left out, and counts for nothing.
    sizes = [*map(terms.number, (1, *listed))][-rank:]
    if len(sizes) < rank or not indices:
        return None
    if result is None:
        return flattened(terms, indices, sizes, home)
    return unflattened(terms, indices[0], sizes, result, home)


def unflattened(terms: Terms, number: Term, sizes: Sequence[Term], axis: int, home: Node) -> Term:
    """One index of the element with this number."""
    for size in sizes[:axis:-1]:
        number = calculated(terms, Calculation(Computes.FLOOR_DIVIDE), (number, size), home)
    return results(terms, [_REMAINDER], (number, sizes[axis]), home)[0] if axis else number


def pure(terms: Terms, op: Operation, home: Node, result: int = 0) -> Term:
    """An unknown that the op's text and operands decide."""
    is_arithmetic = all(isinstance(terms.program.type_of(value), Integer | Float) for value in op.operands)
    data = Uninterpreted(op.name, spelling.text_of(op), result, is_arithmetic)
    term = Term(Kind.PURE, home, [terms.of(operand) for operand in op.operands], data)
    is_number = isinstance(terms.type_of(op.results[result]), Integer)
    if is_number and (is_arithmetic or terms.program.effects(op).computes):
        # Not each integer need be among its results, as the high half of a product shows.
        term.doubt = Doubt(Assumes.CONDITIONS, op, op.name)
    return term


def computed(terms: Terms, op: Operation, computes: Computes, home: Node) -> Term | None:
    if (number := constant(terms.program, op)) is not None:
        return terms.constant(number)
    match computes, op.operands:
        case Computes.CONSTANT, _:
            return floats.constant(terms, op)
        case Computes.COMPARE_FLOATS, [_, _]:
            return floats.comparison(terms, op, home)
        case Computes.SELECT, [condition, if_true, if_false]:
            flag = terms.of(condition)
            if flag.kind is Kind.CONSTANT:
                return terms.of(if_true if flag.data else if_false)
            return Term(Kind.SELECT, home, (flag, terms.of(if_true), terms.of(if_false)))
        case Computes.DIMENSION, [shaped, index] if (position := terms.of(index)).kind is Kind.CONSTANT:
            return extent(terms, shaped, position.data, home)
        case Computes.RANK, [shaped]:
            return rank(terms, shaped)
    how = calculation(terms.program, op)
    return how and calculated(terms, how, [terms.of(operand) for operand in op.operands], home)


def calculated(terms: Terms, how: Calculation, args: Sequence[Term], home: Node) -> Term:
    """The plainest term for the result. If it is PURE, its data is the calculation."""
    if all(arg.kind is Kind.CONSTANT for arg in args):
        number = evaluate(how, [arg.data for arg in args])
        if number is not None:
            return terms.constant(number)
    if simplified := _simplified(terms, how, args, home):
        return simplified
    return Term(
        Kind.PURE, home, [as_number(terms, arg, home) for arg in args] if how.width == 1 else args, how
    )


def as_number(terms: Terms, flag: Term, home: Node, if_true: int = 1) -> Term:
    return Term(Kind.SELECT, home, (flag, terms.constant(if_true), terms.flow.false))


def _simplified(terms: Terms, how: Calculation, args: Sequence[Term], home: Node) -> Term | None:
    computes = how.computes
    match computes, args:
        case _, [source, *_] if computes in CASTS:
            return _cast(terms, how, source, home)
        case Computes.COMPARE, [left, right]:
            return _comparison(terms, how, left, right, home)
        case _, [left, right] if computes in _CONNECTIVES and how.width == 1:
            return _connected(terms, _CONNECTIVES[computes], left, right, home)
        case Computes.ADD, [amount, base] if _is_small(amount, how.width):
            return _offset(base, amount.data, home, how.width)
        case Computes.ADD | Computes.SUBTRACT, [base, amount] if _is_small(amount, how.width):
            return _offset(base, amount.data if computes is Computes.ADD else -amount.data, home, how.width)
        case Computes.REMAINDER_UNSIGNED, [number, divisor] if (
            divisor.kind is Kind.CONSTANT and divisor.data > 0 and divisor.data.bit_count() == 1
        ):
            masked = how._replace(computes=Computes.AND)
            return calculated(terms, masked, (number, terms.constant(divisor.data - 1)), home)
        case _ if computes in AFFINE and len(how.expressions) == 1:
            match how.expressions[0]:
                case Input(position):
                    return args[position]
                case Binary(Operator.ADD, Input(position), int(shift)):
                    return _offset(args[position], shift, home)
    return None


def _is_small(amount: Term, width: int) -> bool:
    """Adding it is taken not to wrap."""
    return amount.kind is Kind.CONSTANT and width >= ROOMY and abs(amount.data) < 1 << width - 2


def _offset(base: Term, amount: int, home: Node, width: int = INDEX_WIDTH) -> Term:
    term = Term(Kind.OFFSET, home, (base,), amount)
    term.width = width
    return term


def _connected(terms: Terms, kind: Kind, left: Term, right: Term, home: Node) -> Term:
    for fixed, other in ((left, right), (right, left)):
        if fixed.kind is Kind.CONSTANT:
            if kind is Kind.XOR:
                return terms.negation(other) if fixed.data else other
            return other if bool(fixed.data) == (kind is Kind.AND) else fixed
    return Term(kind, home, (left, right))


def _cast(terms: Terms, how: Calculation, source: Term, home: Node) -> Term | None:
    if how.width == how.result_width:
        return source
    if how.width == 1:
        return as_number(terms, source, home, -1 if how.computes is Computes.CAST else 1)
    if how.tests_for_zero:
        return Term(Kind.COMPARE, home, (source, terms.flow.false), "ne")
    keeps_sign = how.computes in (Computes.CAST, Computes.CONVERT)
    if not (keeps_sign and min(how.width, how.result_width) >= ROOMY):
        return None
    return source if how.result_width > how.width else _offset(source, 0, home, how.result_width)


def _comparison(terms: Terms, how: Calculation, left: Term, right: Term, home: Node) -> Term | None:
    predicate = how.predicate
    if predicate in ("eq", "ne") and how.width == 1:
        differ = _connected(terms, Kind.XOR, left, right, home)
        return differ if predicate == "ne" else terms.negation(differ)
    if predicate in ("eq", "ne") and left.kind is right.kind is Kind.ADDRESS:
        same = Term(Kind.SAME, home, (left, right))
        return same if predicate == "eq" else terms.negation(same)
    if right.kind is Kind.CONSTANT and how.width > 1 and predicate not in ("eq", "ne"):
        # Against the least or the greatest number of its type, a test may have but one answer.
        half = 1 << how.width - 1
        ends = (-half, half - 1) if predicate[0] == "s" else (0, -1)
        if len(answers := {evaluate(how, [end, right.data]) for end in ends}) == 1:
            return terms.constant(answers.pop() or 0)
    for number, limit, is_strict in ((left, right, "lt ge"), (right, left, "gt le")):
        if limit.kind is Kind.CONSTANT and predicate[0] != "u":
            terms.flow.note_test(number, limit.data - (predicate[1:] in is_strict))
    return None if how.width == 1 else Term(Kind.COMPARE, home, (left, right), predicate)
