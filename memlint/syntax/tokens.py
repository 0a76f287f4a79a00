"""Reduces tokens to a shape: one letter for each token's kind.

Types, attributes and locations are one token each, and most words are alike, so few shapes serve any amount
of IR. `%0 = memref.alloc() {alignment = 64} : memref<4xf32>` has the shape `%=A()a:w`.
"""

import re
from collections.abc import Iterable

from memlint.syntax.scanner import COMMENT, STRING, TOKEN, end_of_token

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
    **dict.fromkeys(("=>", "==", ">=", "<=", "!=", "::"), OPERATOR),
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
}
_KINDS_BY_FIRST = {
    **dict.fromkeys("0123456789-", NUMBER),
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

_MAX_KNOWN_TOKENS = 50_000


def token_spans(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = []
    while found := TOKEN.match(text, start, end):
        start = found.end() if found[3] is None else end_of_token(text, found, end)
        spans.append((found.start(2), start))
    return spans


def tokenize(text: str, start: int = 0) -> list[str]:
    return [text[first:last] for first, last in token_spans(text, start, len(text))]


def without_comments(token: str) -> str:
    """The slashes of a URL in a dialect's attribute begin no comment."""
    return re.sub(rf"({STRING})|(?<!:){COMMENT}", r"\1", token) if "\n" in token and "//" in token else token


def is_unclosed(token: str) -> bool:
    """What is left of a type or an attribute whose brackets do not close, or nest too deeply."""
    return len(token) > 1 and token[-1] in "<([{"


def joined(tokens: list[str]) -> str:
    if len(tokens) == 1:
        return tokens[0]
    return "".join(
        token if previous in ("(", "[") or token in (")", "]", ",") else " " + token
        for previous, token in zip(["(", *tokens], tokens, strict=False)
    )


def unquoted(token: str) -> str:
    """A string without its quotes. What needs an escape has the one that MLIR prints."""

    def plain(escape: re.Match[str]) -> str:
        code = (
            int(escape[1], 16)
            if len(escape[1]) == 2
            else ord({"n": "\n", "t": "\t"}.get(escape[1], escape[1]))
        )
        character = chr(code)
        return (
            "\\\\"
            if character == "\\"
            else character
            if " " <= character <= "~" and character != '"'
            else f"\\{code:02X}"
        )

    inside = token[1:-1] if token.startswith('"') else token
    return re.sub(r'\\([0-9a-fA-F]{2}|[\\"nt])', plain, inside) if "\\" in inside else inside


def bytes_of(text: str) -> bytes:
    """Of a string as `unquoted` gives it."""
    return re.sub(
        rb"\\(\\|[0-9A-F]{2})",
        lambda it: bytes.fromhex(it[1].decode().replace("\\", "5C")),
        text.encode(errors="replace"),
    )


def name_of(token: str) -> str:
    """What stands before its angle brackets."""
    return token.partition("<")[0].rstrip()


def symbol_name(token: str) -> str:
    """`@a::@"b"` and `"b"` are both `b`."""
    return unquoted(token.rpartition("::@")[2].removeprefix("@"))


def is_function_name(name: str) -> bool:
    return name == "func" or name.endswith(".func")


def takes_no_region(name: str) -> bool:
    return bool(name) and _kind(name) in (ALLOC, DEALLOC, DEALLOC_LIST, CALL, TYPED)


def _kind(token: str) -> str:
    if found := _KINDS.get(token) or (ILLEGAL if is_unclosed(token) else _KINDS_BY_FIRST.get(token[0])):
        return found
    if not (token[0].isalpha() or token[0] == "_"):
        return ILLEGAL
    if token.startswith("loc") and token[-1] == ")":
        return LOCATION
    if token.startswith(("memref.", "arith.", "math.", "bufferization.clone")):
        return TYPED
    return FUNCTION if is_function_name(token) else WORD


class _KnownKinds(dict[str, str]):
    def __missing__(self, token: str) -> str:
        if len(token) > 200:
            return _kind(token)
        if len(self) > _MAX_KNOWN_TOKENS:
            self.clear()
        found = self[token] = _kind(token)
        return found


_kind_of = _KnownKinds().__getitem__


def shape_of(tokens: Iterable[str]) -> str:
    return "".join(map(_kind_of, tokens))
