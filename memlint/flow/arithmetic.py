"""The terms of ops that compute integers and flags. Ops on constants are folded."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memlint.dialects import spelling
from memlint.dialects.arithmetic import BINARY, CASTS, INDEX_WIDTH, Calculation, Computes, evaluate, wrapped
from memlint.flow.steps import Kind, Node, Term
from memlint.graphs.functions import Program
from memlint.ir import Operation

if TYPE_CHECKING:
    from memlint.flow.terms import Terms

_CONNECTIVES = {Computes.AND: Kind.AND, Computes.OR: Kind.OR, Computes.XOR: Kind.XOR}
# Sums and casts of integers this wide are taken not to overflow.
_ROOMY = 32


def _width(type_: str) -> int | None:
    if type_.startswith("!fir.logical"):
        return 1
    if type_ in ("index", "") or type_.startswith("!llvm.ptr"):
        return INDEX_WIDTH
    return int(type_[1:]) or None if type_[0] == "i" and type_[1:].isdecimal() and len(type_) < 6 else None


def calculation(program: Program, op: Operation) -> Calculation | None:
    """What `evaluate` needs to know of the op; None unless it computes one number from numbers."""
    computes = program.effects(op).computes
    width, result_width = _width("".join(op.types[0][:1])), _width(op.result_type(0))
    if not (computes and width and result_width):
        return None
    if computes is Computes.COMPARE and (predicate := spelling.predicate(op)):
        return Calculation(computes, width, 1, predicate)
    if computes is Computes.SELECT:
        return Calculation(computes, result_width, result_width)
    if computes in BINARY or computes in CASTS or computes is Computes.ABSOLUTE:
        return Calculation(computes, width, result_width)
    return None


def constant(program: Program, op: Operation) -> int | None:
    """The number that an op without operands gives."""
    computes = program.effects(op).computes
    if computes is not Computes.CONSTANT:
        # A correct program does not depend on poison, so any value will do.
        return 0 if computes in (Computes.ZERO, Computes.POISON) else None
    number, width = spelling.constant(op), _width(op.result_type(0))
    return wrapped(number, width) if number is not None and width else None


def bound(terms: Terms, bound: spelling.Bound, home: Node) -> Term:
    if isinstance(bound, spelling.Formula):
        return Term(Kind.PURE, home, [terms.of(operand) for operand in bound.operands], bound.text)
    return terms.constant(bound) if isinstance(bound, int) else terms.of(bound)


def pure(terms: Terms, op: Operation, home: Node, result: int = 0) -> Term:
    """An unknown that the op's text and operands decide."""
    words = [word for word in op.head.words if word[0] != "%" and not word.startswith("loc(")]
    text = terms.program.module.expand(" ".join(words))
    return Term(Kind.PURE, home, [terms.of(operand) for operand in op.operands], (op.name, text, result))


def computed(terms: Terms, op: Operation, computes: Computes, home: Node) -> Term | None:
    if (number := constant(terms.program, op)) is not None:
        return terms.constant(number)
    if computes is Computes.SELECT and len(op.operands) == 3:
        flag = terms.of(op.operands[0])
        if flag.kind is Kind.CONSTANT:
            return terms.of(op.operands[1 if flag.data else 2])
        return Term(Kind.SELECT, home, [terms.of(operand) for operand in op.operands])
    how = calculation(terms.program, op)
    return how and calculated(terms, how, [terms.of(operand) for operand in op.operands], home)


def calculated(terms: Terms, how: Calculation, args: Sequence[Term], home: Node) -> Term:
    """The plainest term for the result. If it is PURE, its data is the calculation."""
    if all(arg.kind is Kind.CONSTANT for arg in args):
        number = evaluate(how, [arg.data for arg in args])
        if number is not None:
            return terms.constant(number)
    return _simplified(terms, how, args, home) or Term(Kind.PURE, home, args, how)


def _simplified(terms: Terms, how: Calculation, args: Sequence[Term], home: Node) -> Term | None:
    computes = how.computes
    match computes, args:
        case _, [source, *_] if computes in CASTS:
            return _cast(terms, how, source, home)
        case Computes.COMPARE, [left, right]:
            return _comparison(terms, how, left, right, home)
        case _, [left, right] if computes in _CONNECTIVES and how.width == 1:
            return _connected(terms, _CONNECTIVES[computes], left, right, home)
        case Computes.ADD, [amount, base] if amount.kind is Kind.CONSTANT and how.width >= _ROOMY:
            return _offset(base, amount.data, home)
        case Computes.ADD | Computes.SUBTRACT, [base, amount] if (
            amount.kind is Kind.CONSTANT and how.width >= _ROOMY
        ):
            return _offset(base, amount.data if computes is Computes.ADD else -amount.data, home)
    return None


def _offset(base: Term, amount: int, home: Node) -> Term:
    return Term(Kind.OFFSET, home, (base,), amount)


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
        if_true = terms.constant(-1 if how.computes is Computes.CAST else 1)
        return Term(Kind.SELECT, home, (source, if_true, terms.flow.false))
    if how.result_width == 1:
        is_0, is_1 = (Term(Kind.COMPARE, home, (source, terms.constant(n)), "eq") for n in (0, 1))
        if how.computes is Computes.CONVERT:
            return terms.negation(is_0)
        otherwise = Term(Kind.AND, home, (terms.negation(is_0), Term(Kind.PURE, home, (source,), how)))
        return Term(Kind.OR, home, (is_1, otherwise))
    keeps_sign = how.computes in (Computes.CAST, Computes.CONVERT)
    return source if keeps_sign and how.result_width >= min(how.width, _ROOMY) else None


def _comparison(terms: Terms, how: Calculation, left: Term, right: Term, home: Node) -> Term | None:
    predicate = how.predicate
    if predicate in ("eq", "ne") and how.width == 1:
        differ = _connected(terms, Kind.XOR, left, right, home)
        return differ if predicate == "ne" else terms.negation(differ)
    if predicate in ("eq", "ne") and left.kind is right.kind is Kind.ADDRESS:
        same = Term(Kind.SAME, home, (left, right))
        return same if predicate == "eq" else terms.negation(same)
    if predicate[0] == "s":
        for size, limit, is_below in ((left, right, "lt ge"), (right, left, "gt le")):
            if limit.kind is Kind.CONSTANT and limit.data < (predicate[1:] in is_below):
                terms.flow.maybe_negative.add(size)
    return None if how.width == 1 else Term(Kind.COMPARE, home, (left, right), predicate)
