"""The grammar of attributes. An attribute's name, or else its first character, picks its production."""

import re
from functools import lru_cache
from math import prod

import pyparsing as pp

from memlint.ir.attributes import Attribute, Opaque, SymbolRef
from memlint.ir.types import Integer, Shaped
from memlint.syntax.affine import read_affine
from memlint.syntax.productions import Lexeme, Nested, listed, made, parts_of, token
from memlint.syntax.tokens import joined, name_of, symbol_name, tokenize, unquoted
from memlint.syntax.types import looks_like_type, read_type

# A dense list that is longer holds weights, which no analysis reads.
MAX_ELEMENTS = 100_000

_INTEGER = re.compile(r"-?\d{1,40}|-?0x[0-9a-fA-F]{1,32}")
_SEPARATORS = str.maketrans("[],", "   ")


def read_integer(token: str) -> int | None:
    if _INTEGER.fullmatch(token):
        return int(token, 16 if "x" in token else 10)
    return {"true": 1, "false": 0}.get(token)


def read_attribute(tokens: list[str]) -> Attribute:
    """`tokens` have their aliases written out. None of them is a unit attribute."""
    if not tokens or tokens == ["unit"]:
        return True
    text = joined(tokens)
    if len(text) > 20 * MAX_ELEMENTS and text.startswith("dense"):
        return Opaque(text)
    return read_type(text) if looks_like_type(tokens) else _read(text)


@lru_cache(maxsize=1 << 12)
def _read(text: str) -> Attribute:
    grammar = _PRODUCTIONS.get(name_of(text)) or _PRODUCTIONS.get(text[0], number)
    value: Attribute | None = (parts_of(text, grammar) or [None])[0]
    inside = text[text.find("<") + 1 :] if len(text) < 1000 else ""
    return Opaque(text, tuple(re.findall(r"[A-Za-z_]\w*", inside))) if value is None else value


@lru_cache(maxsize=1 << 10)
def entries_of(text: str) -> dict[str, list[str]]:
    """Of `{key = value}` or `<{key = value}>`, the tokens of each value. Any other text has none."""
    [entries] = parts_of(text, dictionary) or [()]
    return {unquoted(key): rest[1:] for key, *rest in entries}


def items_of(tokens: list[str]) -> list[list[str]]:
    """What stands between the outermost commas. Raises ValueError."""
    if not (parts := parts_of(f"({joined(tokens)})", items)):
        raise ValueError
    return [tokenize(joined(item)) for item in parts[0]]


def _number(digits: str, type_: str = "index") -> int | None:
    """A float may be written as its bits."""
    return read_integer(digits) if isinstance(read_type(type_), Integer) else None


def _integers(elements: str = "") -> tuple[int, ...] | None:
    """In row-major order."""
    numbers = [*map(read_integer, elements.translate(_SEPARATORS).split())]
    return None if None in numbers else tuple(number or 0 for number in numbers)


def _dense(elements: str, written: str = "") -> tuple[int, ...] | None:
    if not written:
        return _integers(elements)
    if not (isinstance(type_ := read_type(written), Shaped) and isinstance(type_.element, Integer)):
        return None
    count = prod(size or 0 for size in type_.shape or ())
    numbers = _integers(elements) if count <= MAX_ELEMENTS else None
    return numbers * count if numbers and len(numbers) == 1 else numbers


comma, colon, opener, closer = map(Lexeme, ",:<>")
name, attribute = Lexeme(r"#?[\w.]+"), Nested(read_attribute)
typed = pp.Opt(colon + token)
number = made(Lexeme(r"-?\w+", str) + typed, _number)
# One lexeme for all, as there may be thousands. It stops at the first float or string.
elements = Lexeme(r"[][\s\w,-]*+", str)
# `key = value` or, up to LLVM 19, `#dlti.dl_entry<key, value>`.
long_pair = Lexeme(r"#dlti\.dl_entry") + opener + attribute + comma + attribute + closer
pair = pp.Group(long_pair | Nested(read_attribute, is_single=True) + Lexeme("=") + attribute)
items, dictionary = listed(Nested(list), "()"), Lexeme("<?") + listed(Nested(list), "{}") + Lexeme(">?")
affine = name + Lexeme(r"(?s)<.*>", lambda body: read_affine(body[1:-1]))

_PRODUCTIONS = {
    '"': made(token, unquoted) + typed,
    "@": made(token, lambda symbol: SymbolRef(symbol_name(symbol))) + typed,
    "[": listed(attribute, "[]"),
    "affine_map": affine,
    "affine_set": affine,
    "array": name + opener + name + made(pp.Opt(colon + elements), _integers) + closer,
    "dense": made(name + opener + elements + closer + typed, _dense),
    "#dlti.dl_spec": name + listed(pair, "<>"),
}
