"""Cuts text into chunks and tokens. A type, an attribute or a location is one token, however it nests."""

import re
import sys
from collections.abc import Iterator

MAX_DEPTH = 120


def many(piece: str) -> str:
    """Any number of a pattern, never given back. `*+` needs no memory, but is faulty before 3.11.5."""
    return rf"(?:{piece})*+" if sys.version_info >= (3, 11, 5) else rf"(?>(?:{piece})*)"


def nested(opener: str, plain: str, closer: str, depth: int) -> str:
    """A pattern for balanced brackets around `plain` pieces. Python's patterns cannot recurse."""
    pattern = opener + many(plain) + closer
    for _ in range(depth - 1):
        pattern = opener + many(f"{plain}|{pattern}") + closer
    return pattern


STRING = r'"[^"\\\n]*+' + many(r'\\.[^"\\\n]*+') + '"'
NAME = r"[\w$.\-]++"
# `%0-1` is a difference, and `%a-1` is a name.
VALUE_NAME = rf"%(?:\d++(?=-)|{NAME})(?:#\d++)?"
COMMENT = r"//[^\r\n]*+"
GAP = r"[\s\0]*+" + many(rf"{COMMENT}[\s\0]*+")

SYMBOL = rf"@(?:{NAME}|{STRING})"
_BUILT_IN = "memref|tensor|vector|complex|tuple|affine_map|affine_set|dense|array|strided"
_FLAT = r'[^][<>(){}"%^/\n]*+'
# Group 2 is the token. If group 3 matches, brackets follow that may be part of it.
TOKEN = re.compile(
    rf"({GAP})({VALUE_NAME}|[(),]|::?|->|[<>=!]=|=>?|{STRING}|-?\d[\w.]*+(?:(?<=[eE])[-+]\d++)?"
    # The first of these only spare time.
    rf"|[#!]?[A-Za-z_][\w$.]*+(?:<{_FLAT}(?<![-=])>|(?<!loc)(?!\s*+[</-]))|\[{_FLAT}\]"
    rf"|(?:loc\s*+(?=\()|(?:{_BUILT_IN}){GAP}(?=<)|[#!]?[^\W\d][\w$.]*+\s?(?=<)|(?=[<{{\[]))()"
    rf"|[#!](?:[\w$.]|-(?!>))++|[\w$][\w$.]*+|\^{NAME}|{SYMBOL}{many('::' + SYMBOL)}|\S)"
)

_OPENERS = {")": "(", "]": "[", "}": "{", ">": "<"}
_NEXT_MARK = re.compile(
    many(rf'[^][<>(){{}}"%^/#!]++|(?<=[-=])>|<\s*+=|{STRING}|[#!](?![\w$.]++<)|/(?!/)') + r"([#!][\w$.]++<|.)"
)
_REST_OF_LINE = re.compile(r"[^\r\n]*+")

# By their beginnings. Flang spells out a derived type wherever it is used, and LLVM a descriptor.
_long_tokens: dict[str, str] = {}
_LONG, _TOO_LONG_TO_RECUR, _MAX_LONG_TOKENS = 40, 50_000, 2_000


def end_of_brackets(
    text: str, start: int, limit: int, is_raw: bool = False, has_values: bool = False
) -> int | None:
    """Where the brackets that open at `start` end. None if they do not match, or hold a value unexpectedly.

    As in MLIR, only brackets and strings count in the body of a dialect's type or attribute, which is raw.
    If brackets nest too deeply, the end is just after the one too many.
    """
    open_ = [text[start]]
    body_depth = int(is_raw)
    position = start + 1
    while open_ and len(open_) <= MAX_DEPTH:
        if not (found := _NEXT_MARK.match(text, position, limit)):
            return None
        mark, position = found[1], found.end()
        if mark[-1] in "<([{":
            open_.append(mark[-1])
            body_depth = body_depth or (len(open_) if mark[0] in "#!" else 0)
        elif mark in _OPENERS:
            if open_[-1] == _OPENERS[mark]:
                body_depth = 0 if body_depth == len(open_) else body_depth
                open_.pop()
            elif mark != ">":
                return None
        elif mark == '"':
            return None
        elif body_depth:
            continue
        elif mark == "/":
            position = _REST_OF_LINE.match(text, position, limit).end()  # type: ignore[union-attr]
        elif not has_values:
            return None
    return position


def end_of_token(text: str, found: re.Match[str], limit: int) -> int:
    """For a match of `TOKEN` with brackets after it."""
    start, bracket = found.span(2)
    beginning = text[start : start + _LONG]
    if (known := _long_tokens.get(beginning)) and text.startswith(known, start, limit):
        return start + len(known)
    if end := end_of_brackets(text, bracket, limit, is_raw=text[start] in "#!"):
        if _LONG <= end - start < _TOO_LONG_TO_RECUR:
            if len(_long_tokens) > _MAX_LONG_TOKENS:
                _long_tokens.clear()
            _long_tokens[beginning] = text[start:end]
        return end
    # What is left of such a type keeps its bracket, by which it is known as a mistake.
    is_type = text.startswith(("memref", "tensor", "vector"), start) and "." not in found[2]
    return bracket + 1 if is_type or start == bracket else start + len(found[2].rstrip())


def chunks(text: str) -> Iterator[tuple[int, int]]:
    """The stretches between `// -----` lines, each of which is a module of its own."""
    start = 0
    for separator in re.finditer(rf"// -----[ \t]*+(?:{COMMENT})?(?![^\r\n])", text):
        line_start = text.rfind("\n", start, separator.start()) + 1 or start
        if not text.count('"', line_start, separator.start()) % 2:
            yield start, separator.start()
            start = separator.end()
    yield start, len(text)
