"""A parsed statement without its value names, shared by all statements that differ only in those."""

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
from memlint.syntax.lists import entries_of, type_at
from memlint.syntax.scanner import USUAL_DEPTH
from memlint.syntax.tokens import (
    VALUE_NAME,
    closer_of,
    is_function_name,
    joined,
    shape_of,
    symbol_name,
    tokenize,
    tokenize_nested,
    unquoted,
)
from memlint.syntax.types import read_type

MAX_RESULTS = 100_000
# Statements longer than this hold weights or thousands of operands, and do not recur.
_MAX_REMEMBERED_LENGTH = 2_000
_MAX_REMEMBERED = 10_000
_MAY_HOLD_ALIASES = kind.WORDS + kind.ALIAS + kind.ATTRIBUTES + kind.LIST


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
            self.name = unquoted(tokens[named[0]]).partition("<")[0].rstrip()
        self.is_function = is_function_name(self.name)
        self.result_counts = [self._count(position) for position in layout.get(Role.RESULT, ())]
        self.mentions_aliases = any(
            ALIAS_NAME.search(token)
            for token, found in zip(tokens, shape, strict=True)
            if found in _MAY_HOLD_ALIASES and ("#" in token or "!" in token)
        )
        self.aliases: Mapping[str, str] = {}
        # What has been read from it, by the function that did.
        self.readings: dict[object, Any] = {}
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

    def attribute(self, key: str) -> list[str] | None:
        """The tokens of an attribute's or property's value; none for a unit attribute."""
        value = self._entries.get(key)
        return tokenize_nested(self.expanded(joined(value))) if value and self.aliases else value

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
