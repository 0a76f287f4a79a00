"""Splits tokens into the items of a list, the entries of a dictionary, or the halves of a function type."""

from functools import lru_cache

from memlint.ir.statement import Role, closer_of
from memlint.syntax.grammar import ShapeError, function_type, items, layout_of
from memlint.syntax.tokens import is_unclosed, joined, shape_of, tokenize, unquoted


def items_of(tokens: list[str]) -> list[list[str]]:
    """What stands between the outermost commas. Raises ShapeError."""
    if any(map(is_unclosed, tokens)):
        raise ShapeError(0, "brackets that close")
    if len(tokens) < 2:
        return [tokens] if tokens else []
    commas = layout_of(shape_of(tokens), items).get(Role.SEPARATOR, [])
    return [tokens[start + 1 : end] for start, end in zip([-1, *commas], [*commas, len(tokens)], strict=True)]


@lru_cache(maxsize=1 << 10)
def entries_of(token: str) -> dict[str, list[str]]:
    """Of `{key = value}` or `<{key = value}>`. Any other token has none."""
    inside = token.removeprefix("<").removesuffix(">").strip()
    try:
        entries = items_of(tokenize(inside[1:-1])) if inside.startswith("{") else []
    except ShapeError:
        return {}
    return {unquoted(key): rest[1:] for key, *rest in entries}


def type_text(tokens: list[str], position: int) -> str:
    """A function type is the only one of several tokens."""
    if tokens[position] != "(":
        return tokens[position]
    end = closer_of(tokens, position) + 2
    return joined(tokens[position : (closer_of(tokens, end) if tokens[end : end + 1] == ["("] else end) + 1])


def split_function_type(tokens: list[str]) -> tuple[list[str], list[str]]:
    """Raises ShapeError."""
    layout = layout_of(shape_of(tokens), function_type)
    inputs, results = (
        [type_text(tokens, at) for at in layout.get(it, ())] for it in (Role.TYPE, Role.RESULT_TYPE)
    )
    return inputs, results
