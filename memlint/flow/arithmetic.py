"""The terms of ops that compute integers and flags."""

from __future__ import annotations

from typing import TYPE_CHECKING

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.flow.steps import Kind, Node, Term
from memlint.ir import Operation

if TYPE_CHECKING:
    from memlint.flow.terms import Terms

_CONNECTIVES = {Computes.AND: Kind.AND, Computes.OR: Kind.OR, Computes.XOR: Kind.XOR}


def bound(terms: Terms, bound: spelling.Bound, home: Node) -> Term:
    if isinstance(bound, spelling.Formula):
        return Term(Kind.PURE, home, [terms.of(operand) for operand in bound.operands], bound.text)
    return terms.constant(bound) if isinstance(bound, int) else terms.of(bound)


def pure(terms: Terms, op: Operation, home: Node, result: int = 0) -> Term:
    words = [word for word in op.head.words if word[0] != "%" and not word.startswith("loc(")]
    text = terms.program.module.expand(" ".join(words))
    return Term(Kind.PURE, home, [terms.of(operand) for operand in op.operands], (op.name, text, result))


def computed(terms: Terms, op: Operation, computes: Computes, home: Node) -> Term | None:
    if computes is Computes.CONSTANT:
        number = spelling.constant(op)
        return None if number is None else terms.constant(number)
    if computes is Computes.POISON:
        # A correct program does not depend on it, so any value will do.
        return terms.constant(0)
    args = [terms.of(operand) for operand in op.operands]
    on_flags = op.types[0][:1] == ["i1"]
    match computes, args:
        case Computes.SELECT, [_, _, _]:
            return Term(Kind.SELECT, home, args)
        case Computes.CAST, [source] if not on_flags:
            return source
        case Computes.CAST, [flag] if op.name.endswith(("ui", "u")):
            return Term(Kind.SELECT, home, (flag, terms.flow.true, terms.flow.false))
        case Computes.TRUNCATE, [source] if op.result_type(0) == "i1":
            is_0, is_1 = (Term(Kind.COMPARE, home, (source, terms.constant(n)), "eq") for n in (0, 1))
            otherwise = Term(Kind.AND, home, (terms.negation(is_0), pure(terms, op, home)))
            return Term(Kind.OR, home, (is_1, otherwise))
        case Computes.COMPARE, [left, right] if predicate := spelling.predicate(op):
            return _comparison(terms, predicate, left, right, on_flags, home)
        case ((Computes.ADD | Computes.SUBTRACT), [base, amount]) if (
            amount.kind is Kind.CONSTANT and not on_flags
        ):
            return Term(Kind.OFFSET, home, (base,), amount.data if computes is Computes.ADD else -amount.data)
        case Computes.ADD, [amount, base] if amount.kind is Kind.CONSTANT and not on_flags:
            return Term(Kind.OFFSET, home, (base,), amount.data)
        case _, [_, _] if computes in _CONNECTIVES and on_flags:
            return Term(_CONNECTIVES[computes], home, args)
    return None


def _comparison(
    terms: Terms, predicate: str, left: Term, right: Term, on_flags: bool, home: Node
) -> Term | None:
    if predicate in ("eq", "ne") and (on_flags or (left.kind is right.kind is Kind.ADDRESS)):
        test = Term(Kind.XOR if on_flags else Kind.SAME, home, (left, right))
        return test if (predicate == "ne") == on_flags else Term(Kind.NOT, home, (test,))
    if predicate[0] == "s":
        for size, limit, is_below in ((left, right, "lt ge"), (right, left, "gt le")):
            if limit.kind is Kind.CONSTANT and limit.data < (predicate[1:] in is_below):
                terms.flow.maybe_negative.add(size)
    return None if on_flags else Term(Kind.COMPARE, home, (left, right), predicate)
