"""The limits on types and affine expressions, which are checked when their statement is read.

They are parsed only later, if an analysis asks, and by then nobody could say why one is not understood.
"""

import re
from functools import lru_cache

from memlint.syntax.grammar import MAX_NESTING, ShapeError, too_deep
from memlint.syntax.scanner import STRING
from memlint.syntax.tokens import ILLEGAL, OPERATOR

MAX_RANK = 100
MAX_SIZE = 2**63 - 1
# Of one affine expression. Whoever reads its tree recurses on these.
MAX_OPERATORS = 200

_DIMENSIONS = re.compile(r"<(?:[\s\[]*+(?:\d++|\?)[\s\]]*+x)++")
_AFFINE = re.compile(r"affine_(?:map|set)\s*<((?:->|[^<>]|[<>]=)*+)")
_OPERATOR = re.compile(r"[+*]|-(?!>)|floordiv|ceildiv|mod")
_MANY_DIGITS = re.compile(r"[0-9]{19}")
_TOO_LONG = f"an affine expression with at most {MAX_OPERATORS} operators"


def check_limits(tokens: list[str], shape: str, text: str) -> None:
    """`text` is all of the tokens. Raises ShapeError."""
    # What follows a type that was cut off for its depth is no expression.
    is_long = shape.count(OPERATOR) > MAX_OPERATORS and ILLEGAL not in shape
    if is_long and max(it.count(OPERATOR) for it in shape.split(",")) > MAX_OPERATORS:
        raise ShapeError(shape.index(OPERATOR), _TOO_LONG)
    is_suspect = len(text) > MAX_OPERATORS or text.count("(") > MAX_NESTING or _MANY_DIGITS.search(text)
    for at, token in enumerate(tokens) if is_suspect else ():
        if len(token) > 20 and not _is_data(token) and (expected := _expected(token)):
            raise ShapeError(at, expected)


def _is_data(token: str) -> bool:
    """It may be megabytes of weights."""
    return token.startswith(('"', 'dense<"'))


@lru_cache(maxsize=256)
def _expected(token: str) -> str | None:
    token = re.sub(STRING, "", token)
    for dimensions in _DIMENSIONS.findall(token):
        if dimensions.count("x") > MAX_RANK:
            return f"a type with at most {MAX_RANK} dimensions"
        if any(len(size) > 19 or int(size) > MAX_SIZE for size in re.findall(r"\d+", dimensions)):
            return "a type whose sizes are less than 2^63"
    for affine in _AFFINE.findall(token):
        if any(len(_OPERATOR.findall(expression)) > MAX_OPERATORS for expression in affine.split(",")):
            return _TOO_LONG
        if too_deep(affine) is not None:
            return f"an affine expression whose brackets nest at most {MAX_NESTING} deep"
    return None
