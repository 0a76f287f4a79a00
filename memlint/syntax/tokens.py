"""Splits a statement into tokens, and reduces those to a shape: one letter for each token's kind.

Types, attributes and locations are one token each, and most words are alike, so few shapes serve any amount
of IR. `%0 = memref.alloc() {alignment = 64} : memref<4xf32>` has the shape `%=A()a:w`.
"""

import re
from functools import cache, lru_cache
from itertools import accumulate
from string import digits

from memlint.syntax.scanner import COMMENT, MAX_DEPTH, NAME, STRING, USUAL_DEPTH, nested

VALUE, BLOCK, SYMBOL, QUOTED, NUMBER = "%", "^", "@", '"', "0"
WORD, ALIAS, ATTRIBUTES, LIST, LOCATION, ARROW, OPERATOR, ILLEGAL = "w", "#", "a", "k", "l", ">", "*", "?"
IF, RETAIN, IN, AS, TO, CASE = "i", "r", "n", "s", "t", "c"
# Ops whose custom form the grammar knows.
FUNCTION, ALLOC, DEALLOC, DEALLOC_LIST, CALL, TYPED = "F", "A", "D", "L", "C", "T"
WORDS = WORD + IF + RETAIN + IN + AS + TO + CASE + FUNCTION + ALLOC + DEALLOC + DEALLOC_LIST + CALL + TYPED

_KINDS = {
    **{mark: mark for mark in "()[]{},:="},
    **dict.fromkeys("<>+-*/?|&~.$", OPERATOR),
    **dict.fromkeys('"%^@#!', ILLEGAL),
    "->": ARROW,
    "=>": OPERATOR,
    "==": OPERATOR,
    ">=": OPERATOR,
    "<=": OPERATOR,
    "!=": OPERATOR,
    "if": IF,
    "retain": RETAIN,
    "in": IN,
    "as": AS,
    "to": TO,
    "into": TO,
    "case": CASE,
    "memref.alloc": ALLOC,
    "memref.alloca": ALLOC,
    "memref.dealloc": DEALLOC,
    "bufferization.dealloc": DEALLOC_LIST,
    "func.call": CALL,
    "call": CALL,
    **dict.fromkeys(("memref.global", "memref.alloca_scope", "memref.generic_atomic_rmw"), WORD),
    # Only what is left of a type whose brackets do not close.
    **dict.fromkeys(("memref<", "tensor<", "vector<"), ILLEGAL),
}
_KINDS_BY_FIRST = {
    **dict.fromkeys(digits + "-", NUMBER),
    "%": VALUE,
    "^": BLOCK,
    "@": SYMBOL,
    '"': QUOTED,
    "#": ALIAS,
    "!": ALIAS,
    "{": ATTRIBUTES,
    "<": ATTRIBUTES,
    "[": LIST,
}

VALUE_NAME = rf"%{NAME}(?:#\d++)?"
_SYMBOL = rf"@(?:{NAME}|{STRING})"


@cache
def _token_pattern(depth: int) -> re.Pattern[str]:
    # Brackets that mention no value and no block. `->` and the comparisons of integer sets close nothing.
    plain = rf'[^][<>(){{}}"%^/]++|(?<=[-=])>|(?<=\s)[<>]=|[<>]=(?=\s*+[-\d])|{STRING}|{COMMENT}|/'
    opaque = nested(r"[<{(\[]", plain, r"[])}>]", depth)
    return re.compile(
        rf"\s*+(?>(?:{COMMENT}\s*+)*)({VALUE_NAME}|[(),:](?!:)|->|[<>=!]=|=>|{STRING}"
        rf"|-?\d[\w.]*+(?:(?<=[eE])[-+]\d++)?"
        rf"|(?:loc\s*+(?=\()|[#!]?[^\W\d][\w$.]*+\s?(?=<)|(?=[<{{\[])){opaque}"
        rf"|(?:memref|tensor|vector)<|[#!]?[\w$][\w$.]*+|\^{NAME}|{_SYMBOL}(?>(?:::{_SYMBOL})*)|\S)"
    )


def tokenize(text: str, start: int = 0, end: int | None = None, depth: int = USUAL_DEPTH) -> list[str]:
    return _token_pattern(depth).findall(text, start, len(text) if end is None else end)


def token_spans(text: str, start: int, end: int, depth: int = USUAL_DEPTH) -> list[tuple[int, int]]:
    return [token.span(1) for token in _token_pattern(depth).finditer(text, start, end)]


def tokenize_nested(text: str) -> list[str]:
    """For a piece of a statement, however deep its brackets are."""
    if len(text) < 40:
        return tokenize(text)
    brackets = re.findall(r"[][<(){}]|(?<![-=])>", text)
    deepest = max(accumulate(1 if bracket in "<([{" else -1 for bracket in brackets), default=0)
    return tokenize(text, depth=USUAL_DEPTH if deepest <= USUAL_DEPTH else MAX_DEPTH)


def joined(tokens: list[str]) -> str:
    if len(tokens) == 1:
        return tokens[0]
    return "".join(
        token if previous in ("(", "[") or token in (")", "]", ",") else " " + token
        for previous, token in zip(["(", *tokens], tokens, strict=False)
    )


def closer_of(tokens: list[str], opener: int) -> int:
    """The position of the bracket that closes the one at `opener`, or the end."""
    depth = 0
    for position in range(opener, len(tokens)):
        depth += (tokens[position] in ("(", "[", "{")) - (tokens[position] in (")", "]", "}"))
        if not depth:
            return position
    return len(tokens)


def unquoted(token: str) -> str:
    """A string without its quotes. Only what needs its escape keeps it, so the result is safe to print."""

    def plain(escape: re.Match[str]) -> str:
        character = chr(int(escape[1], 16)) if escape[1] else "\\"
        return escape[0] if character in '"\\' else character

    inside = token[1:-1] if token.startswith('"') else token
    return re.sub(r"\\(?:([2-6][0-9a-fA-F]|7[0-9a-eA-E])|.)", plain, inside) if "\\" in inside else inside


def symbol_name(token: str) -> str:
    """`@a::@"b"` and `"b"` are both `b`."""
    return unquoted(token.rpartition("::@")[2].removeprefix("@"))


def is_function_name(name: str) -> bool:
    return name == "func" or name.endswith(".func")


@lru_cache(maxsize=1 << 12)
def _word_kind(token: str) -> str:
    if not (token[0].isalpha() or token[0] == "_"):
        return ILLEGAL
    if token.startswith(("loc(", "loc (")):
        return LOCATION
    if token.startswith(("memref.", "arith.", "math.", "bufferization.clone")):
        return TYPED
    return FUNCTION if is_function_name(token) else WORD


def shape_of(tokens: list[str]) -> str:
    return "".join(
        [_KINDS.get(token) or _KINDS_BY_FIRST.get(token[0]) or _word_kind(token[:200]) for token in tokens]
    )
