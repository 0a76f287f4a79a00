"""Reads the value of an attribute from its tokens."""

import re
from math import prod

from memlint.ir.attributes import Attribute, Opaque, Symbol
from memlint.ir.types import Integer, Shaped
from memlint.syntax.affine import read_affine
from memlint.syntax.grammar import ShapeError
from memlint.syntax.lists import items_of
from memlint.syntax.tokens import joined, symbol_name, tokenize, unquoted
from memlint.syntax.types import looks_like_type, read_type

# A dense list that is longer holds weights, which no analysis reads.
MAX_ELEMENTS = 100_000

_INTEGER = re.compile(r"-?\d{1,40}|-?0x[0-9a-fA-F]{1,32}")


def read_integer(token: str) -> int | None:
    if _INTEGER.fullmatch(token):
        return int(token, 16 if "x" in token else 10)
    return {"true": 1, "false": 0}.get(token)


def read_attribute(tokens: list[str]) -> Attribute:
    """`tokens` have their aliases written out. None of them is a unit attribute."""
    if not tokens or tokens == ["unit"]:
        return True
    try:
        value = _read(tokens)
    except ShapeError:
        value = None
    if value is not None:
        return value
    text = joined(tokens)
    inside = text[text.find("<") + 1 :] if len(text) < 1000 else ""
    return Opaque(text, tuple(re.findall(r"[A-Za-z_]\w*", inside)))


def _read(tokens: list[str]) -> Attribute | None:
    first = tokens[0]
    type_ = read_type(tokens[-1]) if tokens[-2:-1] == [":"] else None
    if (number := read_integer(first)) is not None:
        # A float may be written as its bits.
        return number if type_ is None or isinstance(type_, Integer) else None
    if first[0] == '"':
        return unquoted(first)
    if first[0] == "@":
        return Symbol(symbol_name(first))
    if first[0] == "[":
        return tuple(map(read_attribute, items_of(tokenize(first[1:-1]))))
    if looks_like_type(tokens):
        return read_type(joined(tokens))
    name, _, inside = first[:-1].partition("<")
    match name.rstrip():
        case "affine_map" | "affine_set":
            return read_affine(inside)
        case "array":
            return _integers(inside.partition(":")[2])
        case "dense" if type_ is None:
            return _integers(inside)
        case "dense" if isinstance(type_, Shaped) and isinstance(type_.element, Integer):
            count = prod(size or 0 for size in type_.shape or ())
            elements = _integers(inside) if count <= MAX_ELEMENTS else None
            return elements * count if elements and len(elements) == 1 else elements
    return None


def _integers(text: str) -> tuple[int, ...] | None:
    """In row-major order."""
    if len(text) > 20 * MAX_ELEMENTS:
        return None
    numbers = [read_integer(token) for token in re.findall(r"[^][\s,]+", text)]
    return None if None in numbers else tuple(number or 0 for number in numbers)
