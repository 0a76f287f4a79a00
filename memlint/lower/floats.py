"""Floats, as far as comparisons see them: each is an integer that has the same place in their order."""

from __future__ import annotations

import math
import struct

from memlint.core.graph import FloatOrder, Kind, Node, Term, Wording, origins
from memlint.dialects import spelling
from memlint.ir import Operation
from memlint.ir.attributes import Opaque
from memlint.ir.types import Float
from memlint.lower.terms import Terms

# Whatever ranks above it is not a number.
_INFINITY = 0x7FF0_0000_0000_0000
# In the order of their numbers in the generic form.
_PREDICATES = (
    *("false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord"),
    *("ueq", "ugt", "uge", "ult", "ule", "une", "uno", "true"),
)
_BIT_PATTERNS = {"f16": ">e", "f32": ">f", "f64": ">d"}
# A decimal literal is read as a double, and then rounded to any type but these.
_WIDER = ("f80", "f128")


def constant(terms: Terms, op: Operation) -> Term | None:
    rank = _rank(op)
    return None if rank is None else terms.constant(rank)


@spelling.per_statement
def _rank(op: Operation) -> int | None:
    match spelling.literal(op), spelling.written_types(op):
        case Opaque(text), [*_, Float(type_)]:
            digits = text.partition(":")[0].strip()
            try:
                if digits.startswith("0x"):
                    [number] = struct.unpack(_BIT_PATTERNS[type_], bytes.fromhex(digits[2:]))
                elif (number := float(digits)) not in (0, 1, -1) and type_ not in _WIDER:
                    [number] = struct.unpack(_BIT_PATTERNS[type_], struct.pack(_BIT_PATTERNS[type_], number))
            except (KeyError, ValueError, OverflowError, struct.error):
                return None
            magnitude: int = struct.unpack("q", struct.pack("d", abs(number)))[0]
            return _INFINITY + 1 if math.isnan(number) else -magnitude if number < 0 else magnitude
    return None


@spelling.per_statement
def _predicate(op: Operation) -> str | None:
    if not all(isinstance(type_, Float) for type_ in spelling.written_types(op)[:1]):
        return None
    if (number := spelling.integer_attribute(op, "predicate")) is not None:
        return dict(enumerate(_PREDICATES)).get(number)
    return next((word for word in spelling.keywords(op)[:1] if word in _PREDICATES), None)


@spelling.per_statement
def _excludes_nan(op: Operation) -> bool:
    flags = spelling.attribute_words(op, "fastmath", "fastmathFlags")
    written = (word for word in spelling.keywords(op) if word.startswith("fastmath"))
    return any("nnan" in word or word == "fast" or "<fast>" in word for word in (*flags, *written))


def comparison(terms: Terms, op: Operation, home: Node) -> Term | None:
    if not (predicate := _predicate(op)):
        return None
    sides = [terms.of(operand) for operand in op.operands]
    suspects = () if _excludes_nan(op) else sides
    is_nan = [Term(Kind.COMPARE, home, (side, terms.constant(_INFINITY)), "sgt") for side in suspects]
    relation = predicate[1:]
    if relation in ("eq", "ne", "lt", "le", "gt", "ge"):
        related = Term(Kind.COMPARE, home, sides, relation if relation in ("eq", "ne") else f"s{relation}")
    else:
        related = terms.constant(int(predicate in ("ord", "true")))
    unordered = Term(Kind.OR, home, is_nan)
    if predicate[0] in "ut":
        flag = Term(Kind.OR, home, (related, unordered))
    else:
        flag = Term(Kind.AND, home, (related, terms.negation(unordered)))
    name = op.results[0].name
    makers = (it.owner for it in op.operands if isinstance(it.owner, Operation))
    loaded = [
        terms.of(it.operands[0]) for it in makers if it.operands and terms.program.effects(it).indexing.access
    ]
    flag.data = FloatOrder(any(terms.flow.allocations.keys().isdisjoint(origins([it])) for it in loaded))
    flag.wording = Wording(None, f"{name} is true", f"{name} is false")
    return flag
