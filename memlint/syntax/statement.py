"""A parsed statement without its value names, shared by all statements that differ only in those."""

import re
from functools import cached_property

from memlint.syntax import tokens as kind
from memlint.syntax.grammar import Role, ShapeError, dictionary, function_type, layout_of
from memlint.syntax.scanner import USUAL_DEPTH
from memlint.syntax.tokens import VALUE_NAME, is_function_name, shape_of, tokenize

MAX_RESULTS = 100_000
# Statements longer than this hold weights or thousands of operands, and do not recur.
_MAX_REMEMBERED_LENGTH = 2_000
_MAX_REMEMBERED = 10_000


class Statement:
    """Values are referred to by slot: their index among the statement's `%` names."""

    def __init__(self, tokens: list[str]) -> None:
        if not tokens:
            raise ShapeError(0, "an operation")
        self.tokens = tokens
        self.shape = shape = shape_of(tokens)
        self.layout = layout = layout_of(shape)
        self.opens = shape[-1] == "{"
        self.closes = shape[0] == "}"
        self.name = ""
        self.generic = False
        if named := layout.get(Role.NAME):
            self.generic = shape[named[0]] == kind.QUOTED
            self.name = tokens[named[0]].strip('"').partition("<")[0].rstrip()
        self.is_function = is_function_name(self.name)
        self.result_counts = [self._count(position) for position in layout.get(Role.RESULT, ())]
        self.successors = self._all(kind.BLOCK) if shape.rfind(kind.BLOCK) > 0 else ()

    def _count(self, result: int) -> int:
        if self.shape[result + 1] != ":":
            return 1
        count = self.tokens[result + 2]
        if not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MAX_RESULTS):
            raise ShapeError(result + 2, f"a number of results from 1 to {MAX_RESULTS}")
        return int(count)

    def _all(self, token_kind: str) -> list[str]:
        return [token for token, found in zip(self.tokens, self.shape, strict=True) if found == token_kind]

    def texts(self, role: Role) -> list[str]:
        return [self.tokens[position] for position in self.layout.get(role, ())]

    @cached_property
    def slot_at(self) -> dict[int, int]:
        positions = (position for position, found in enumerate(self.shape) if found == kind.VALUE)
        return {position: slot for slot, position in enumerate(positions)}

    @cached_property
    def arguments(self) -> dict[int, str]:
        """The slots that the statement binds, each with its type if that is written beside it."""
        return {self.slot_at[at]: self.type_after(at) for at in self.layout.get(Role.ARGUMENT, ())}

    def type_after(self, position: int) -> str:
        return self.tokens[position + 2] if self.shape.startswith(":", position + 1) else ""

    @cached_property
    def initial_values(self) -> dict[int, int]:
        """For `%a = %x` and `%x as %a`, the slot of %x by the slot of %a."""
        initial = {}
        for at in self.layout.get(Role.ARGUMENT, ()):
            if self.shape.startswith("=%", at + 1):
                initial[self.slot_at[at]] = self.slot_at[at + 2]
            elif self.shape[at - 1] == kind.AS:
                initial[self.slot_at[at]] = self.slot_at[at - 2]
        return initial

    @cached_property
    def symbols(self) -> list[str]:
        return [symbol_name(symbol) for symbol in self._all(kind.SYMBOL)]

    @cached_property
    def mentioned_symbols(self) -> list[str]:
        """Those in attributes too."""
        holders = (token for token in self.tokens if "@" in token)
        return [name for token in holders for name in re.findall(r'@"?([\w$.\-]+)', token)]

    @cached_property
    def words(self) -> list[str]:
        """The tokens after the op's name."""
        return self.tokens[self.layout[Role.NAME][0] + 1 :] if self.name else self.tokens

    @cached_property
    def types(self) -> tuple[list[str], list[str]]:
        """The types that end the statement: those before `->` or `to`, and those after."""
        start = max(self.layout.get(Role.SIGNATURE, ()), default=0)
        before, after = (
            [self.tokens[position] for position in self.layout.get(role, ()) if position > start]
            for role in (Role.TYPE, Role.RESULT_TYPE)
        )
        return before, after

    def attribute(self, key: str) -> list[str] | None:
        """The tokens of an attribute's or property's value; none for a unit attribute."""
        for token in self.tokens:
            if token[0] in "<{" and key in token and key in (entries := _entries(token)):
                return entries[key]
        return None


def symbol_name(token: str) -> str:
    """`@a::@"b"` and `"b"` are both `b`."""
    return token.rpartition("::@")[2].removeprefix("@").strip('"')


def _entries(braces: str) -> dict[str, list[str]]:
    tokens = tokenize(braces.removeprefix("<").removesuffix(">").strip()[1:-1])
    try:
        keys = layout_of(shape_of(tokens), dictionary).get(Role.KEY, [])
    except ShapeError:
        return {}
    ends = [*keys[1:], len(tokens) + 1]
    return {tokens[key].strip('"'): tokens[key + 2 : end - 1] for key, end in zip(keys, ends, strict=False)}


def split_function_type(tokens: list[str]) -> tuple[list[str], list[str]]:
    try:
        layout = layout_of(shape_of(tokens), function_type)
    except ShapeError:
        return [], []
    inputs, results = ([tokens[at] for at in layout.get(role, ())] for role in (Role.TYPE, Role.RESULT_TYPE))
    return inputs, results


_split_at_values = re.compile(f"({VALUE_NAME})").split
_remembered: dict[tuple[str, ...], Statement] = {}


def read_statement(text: str, start: int, end: int, depth: int = USUAL_DEPTH) -> tuple[Statement, list[str]]:
    """The statement between two offsets, and the value names for its slots. Raises ShapeError."""
    parts = _split_at_values(text[start:end]) if end - start < _MAX_REMEMBERED_LENGTH else []
    key, names = tuple(parts[::2]), parts[1::2]
    if statement := _remembered.get(key):
        return statement, names
    statement = Statement(tokenize(text, start, end, depth))
    # A `%` in a string or a comment is no value.
    if not parts or statement.shape.count(kind.VALUE) != len(names):
        return statement, [token for token in statement.tokens if token[0] == "%"]
    if len(_remembered) > _MAX_REMEMBERED:
        _remembered.clear()
    _remembered[key] = statement
    return statement, names
