"""A parsed statement without its names and locations, shared by all statements that differ only in those."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cached_property
from itertools import accumulate
from typing import Any

from memlint.ir.types import Type
from memlint.syntax import tokens as kind
from memlint.syntax.aliases import ALIAS_NAME, expand
from memlint.syntax.grammar import Role, ShapeError, layout_of
from memlint.syntax.limits import check_limits
from memlint.syntax.lists import entries_of, type_at
from memlint.syntax.tokens import (
    closer_of,
    is_function_name,
    joined,
    shape_of,
    symbol_name,
    tokenize,
    unquoted,
)
from memlint.syntax.types import read_type

MAX_RESULTS = 100_000
BLANK_VALUE, BLANK_BLOCK, BLANK_LOCATION = "%0", "^0", "loc(unknown)"

_MAX_KNOWN = 30_000
# A longer statement holds weights or thousands of operands, and does not recur.
MAX_KNOWN_LENGTH = 20_000


class Statement:
    """Values are referred to by slot: their index among the statement's `%` names."""

    def __init__(self, tokens: list[str]) -> None:
        if not tokens:
            raise ShapeError(0, "an operation")
        self.tokens = tokens
        self.shape = shape = shape_of(tokens)
        check_limits(tokens, shape)
        self.layout = layout = layout_of(shape)
        self.opens = shape[-1] == "{"
        self.closes = shape[0] == "}"
        self.is_label = shape[0] == kind.BLOCK
        self.is_alias = shape[0] == kind.ALIAS
        self.name = ""
        self.generic = False
        if named := layout.get(Role.NAME):
            self.generic = shape[named[0]] == kind.QUOTED
            self.name = unquoted(tokens[named[0]]).partition("<")[0].rstrip()
        self.is_function = is_function_name(self.name)
        self.result_counts = [self._count(position) for position in layout.get(Role.RESULT, ())]
        self.mentions_aliases = bool(ALIAS_NAME.search(" ".join(tokens)))
        self.aliases: Mapping[str, str] = {}
        # What has been read from it, by the function that did.
        self.readings: dict[object, Any] = {}
        # It neither opens a region nor declares a function, and has at most one result.
        self.is_plain = (
            "." in self.name and not (self.opens or self.is_function) and self.result_counts in ([], [1])
        )

    def _count(self, result: int) -> int:
        if self.shape[result + 1] != ":":
            return 1
        count = self.tokens[result + 2]
        if not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MAX_RESULTS):
            raise ShapeError(result + 2, f"a number of results from 1 to {MAX_RESULTS}")
        return int(count)

    def texts(self, role: Role) -> list[str]:
        return [self.tokens[position] for position in self.layout.get(role, ())]

    @cached_property
    def value_positions(self) -> list[int]:
        return [position for position, found in enumerate(self.shape) if found == kind.VALUE]

    @cached_property
    def slot_at(self) -> dict[int, int]:
        return {position: slot for slot, position in enumerate(self.value_positions)}

    @cached_property
    def operands_before(self) -> list[int]:
        """How many there are before each position, and before the end."""
        bound = {*self.layout.get(Role.RESULT, ()), *self.layout.get(Role.ARGUMENT, ())}
        return [
            0,
            *accumulate(found == kind.VALUE and at not in bound for at, found in enumerate(self.shape)),
        ]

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
        """Of the op itself, not of its attributes."""
        meanings = (self.aliases.get(token, token) for token in self.tokens)
        return [symbol_name(token) for token in meanings if token[0] == "@"]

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

    def with_aliases(self, aliases: Mapping[str, str]) -> Statement:
        """The same statement in a module that gives its aliases these meanings."""
        statement = Statement(self.tokens)
        statement.aliases = aliases
        return statement

    def expanded(self, text: str) -> str:
        """A type or an attribute of this statement, with its aliases written out."""
        return expand(text, self.aliases) if self.aliases else text

    def type_at(self, position: int) -> Type:
        return read_type(self.expanded(type_at(self.tokens, position)))

    def type_beside(self, position: int) -> Type | None:
        """Of the value at a position. In `%a, %b : i32, i64` that is not the first type."""
        is_own = self.shape.startswith(":", position + 1) and not self.shape.startswith(
            (",w", ",#"), position + 3
        )
        return self.type_at(position + 2) if is_own and position + 2 < len(self.tokens) else None

    def attribute(self, key: str) -> list[str] | None:
        """The tokens of an attribute's or property's value; none for a unit attribute."""
        value = self._entries.get(key)
        return tokenize(self.expanded(joined(value))) if value and self.aliases else value

    @cached_property
    def _entries(self) -> dict[str, list[str]]:
        """Of the op's own dictionaries, and what it writes as `key = value` outside them."""
        entries: dict[str, list[str]] = {}
        for at in self.outermost:
            token = self.aliases.get(self.tokens[at], self.tokens[at])
            if self.shape.startswith(kind.WORD + "=", at) and at + 2 < len(self.tokens):
                entries[token] = [self.tokens[at + 2]]
            elif self.shape[at] in (kind.ATTRIBUTES, kind.ALIAS):
                entries |= entries_of(token)
        return entries

    @cached_property
    def outermost(self) -> list[int]:
        """The positions of the tokens that are in no brackets, with the brackets that open."""
        positions = []
        at = 2 if self.shape.startswith("})") else int(self.closes)
        while at < len(self.shape):
            positions.append(at)
            at = closer_of(self.tokens, at) + 1
        return positions


_known: dict[tuple[str, ...], Statement] = {}


def statement_of(tokens: list[str]) -> tuple[Statement, list[str], list[str]]:
    """The statement, and the names of its values and of its blocks. Raises ShapeError."""
    values, blocks = [], []
    blanked = tokens.copy()
    for at, token in enumerate(tokens):
        if token[0] == "%" != token:
            values.append(token)
            blanked[at] = BLANK_VALUE
        elif token[0] == "^" != token:
            blocks.append(token)
            blanked[at] = BLANK_BLOCK
        elif token[-1] == ")" and token[:3] == "loc" and tokens[0][0] != "#":
            blanked[at] = BLANK_LOCATION
    statement = _known.get(key := tuple(blanked))
    if statement is None:
        statement = Statement(blanked)
        if len(_known) > _MAX_KNOWN:
            _known.clear()
        if sum(map(len, key)) < MAX_KNOWN_LENGTH:
            _known[key] = statement
    return statement, values, blocks


def read_statement(text: str, start: int, end: int) -> tuple[Statement, list[str]]:
    return statement_of(tokenize(text[start:end]))[:2]
