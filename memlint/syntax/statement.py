"""Makes a statement of tokens, and reads the types and attributes in one."""

import re
from collections.abc import Mapping
from sys import intern

from memlint.ir.attributes import Attribute
from memlint.ir.statement import Role, Statement, closer_of
from memlint.ir.types import Type
from memlint.syntax import tokens as kind
from memlint.syntax.aliases import ALIAS_NAME, expand
from memlint.syntax.attributes import entries_of, read_attribute
from memlint.syntax.grammar import ShapeError, layout_of
from memlint.syntax.limits import check_limits
from memlint.syntax.scanner import SYMBOL
from memlint.syntax.tokens import is_function_name, joined, name_of, shape_of, symbol_name, tokenize, unquoted
from memlint.syntax.types import read_type

MAX_RESULTS = 100_000
BLANK_VALUE, BLANK_BLOCK, BLANK_LOCATION = "%0", "^0", "loc(unknown)"
_BLANK_WEIGHTS = 'dense<"...">'

# A longer statement holds weights or thousands of operands, and does not recur.
MAX_KNOWN_LENGTH = 20_000
_MAX_KNOWN = 30_000

_known: dict[str, Statement] = {}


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
        elif len(token) > MAX_KNOWN_LENGTH and token.startswith('dense<"'):
            blanked[at] = _BLANK_WEIGHTS
    statement = _known.get(text := "\0".join(blanked))
    if statement is None:
        statement = _parse(blanked, text, {} if ALIAS_NAME.search(text) else None)
        if len(_known) > _MAX_KNOWN:
            _known.clear()
        if len(text) < MAX_KNOWN_LENGTH:
            _known[text] = statement
    return statement, values, blocks


def read_statement(text: str, start: int, end: int) -> tuple[Statement, list[str]]:
    return statement_of(tokenize(text[start:end]))[:2]


def with_aliases(statement: Statement, aliases: Mapping[str, str]) -> Statement:
    """The same statement in a module that gives its aliases these meanings."""
    text = " ".join(statement.tokens)
    meanings = (aliases.get(name, "") for name in ALIAS_NAME.findall(text))
    return _parse(statement.tokens, " ".join([text, *(it for it in meanings if "@" in it)]), aliases)


def _parse(tokens: list[str], text: str, aliases: Mapping[str, str] | None) -> Statement:
    if not tokens:
        raise ShapeError(0, "an operation")
    shape = shape_of(tokens)
    check_limits(tokens, shape, text)
    layout = layout_of(shape)
    named = tokens[layout[Role.NAME][0]] if Role.NAME in layout else ""
    name = intern(name_of(unquoted(named)))
    is_function = is_function_name(name)
    counts = [_count(tokens, at) if shape[at + 1] == ":" else 1 for at in layout.get(Role.RESULT, ())]
    opens = shape[-1] == "{"
    is_plain = "." in name and not opens and not is_function and counts in ([], [1])
    symbols = mentioned = []
    if "@" in text:
        meanings = (aliases.get(token, token) for token in tokens) if aliases else tokens
        symbols = [symbol_name(token) for token in meanings if token[0] == "@"]
        mentioned = [symbol_name(symbol) for symbol in re.findall(SYMBOL, text)]
    is_generic = named.startswith('"')
    return Statement(
        tokens,
        shape,
        layout,
        name,
        is_generic,
        is_function,
        opens,
        counts,
        is_plain,
        symbols,
        mentioned,
        aliases,
        {},
    )


def _count(tokens: list[str], result: int) -> int:
    count = tokens[result + 2]
    if not (count.isdecimal() and len(count) < 9 and 0 < int(count) <= MAX_RESULTS):
        raise ShapeError(result + 2, f"a number of results from 1 to {MAX_RESULTS}")
    return int(count)


def type_at(statement: Statement, position: int) -> Type:
    return read_type(expand(_type_text(statement.tokens, position), statement.aliases))


def _type_text(tokens: list[str], position: int) -> str:
    """A function type is the only one of several tokens."""
    if tokens[position] != "(":
        return tokens[position]
    end = closer_of(tokens, position) + 2
    return joined(tokens[position : (closer_of(tokens, end) if tokens[end : end + 1] == ["("] else end) + 1])


def type_beside(statement: Statement, position: int) -> Type | None:
    """Of the value at a position. In `%a, %b : i32, i64` that is not the first type."""
    after = statement.shape[position + 1 : position + 5]
    is_own = len(after) > 1 and after[0] == ":" and after[2:] not in (",w", ",#")
    return type_at(statement, position + 2) if is_own else None


def attribute_at(statement: Statement, start: int, end: int = 0) -> Attribute:
    """In these tokens, or in just the first."""
    return _attribute(statement.tokens[start : end or start + 1], statement)


def attribute_named(statement: Statement, key: str) -> Attribute | None:
    readings = statement.readings
    if key not in readings:
        if _entries not in readings:
            readings[_entries] = _entries(statement)
        tokens = readings[_entries].get(key)
        readings[key] = None if tokens is None else _attribute(tokens, statement)
    value: Attribute | None = readings[key]
    return value


def _attribute(tokens: list[str], statement: Statement) -> Attribute:
    return read_attribute(
        tokenize(expand(joined(tokens), statement.aliases)) if statement.aliases else tokens
    )


def _entries(statement: Statement) -> dict[str, list[str]]:
    """Of the op's own dictionaries, and what it writes as `key = value` outside them."""
    tokens, shape = statement.tokens, statement.shape
    entries: dict[str, list[str]] = {}
    for at in statement.layout.outermost:
        if shape.startswith(kind.WORD + "=", at) and at + 2 < len(tokens):
            entries[tokens[at]] = [tokens[at + 2]]
        elif shape[at] in (kind.ATTRIBUTES, kind.ALIAS):
            entries |= entries_of((statement.aliases or {}).get(tokens[at], tokens[at]))
    return entries
