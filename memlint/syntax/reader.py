"""Reads the statements of a chunk, and looks up those whose line it has seen before.

With its names blanked, a line that a compiler printed is nearly always one that it has printed before. So
names are blanked in many lines at once, and most lines then cost one look-up.
"""

import re
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from memlint.ir import Module
from memlint.ir.statement import Statement
from memlint.syntax.boundaries import STARTS_LINE, is_complete, scan, skip_gap
from memlint.syntax.grammar import ShapeError
from memlint.syntax.scanner import GAP
from memlint.syntax.statement import (
    BLANK_BLOCK,
    BLANK_LOCATION,
    BLANK_VALUE,
    MAX_KNOWN_LENGTH,
    statement_of,
)
from memlint.syntax.tokens import ALIAS, BLOCK

Names = Sequence[str]
# A statement, the names of its values and of its blocks, and its start and end. A label's end is not exact.
Read = tuple[Statement, Names, Names, int, int]

_BATCH = 1 << 16
_MAX_KNOWN_LINES = 30_000

# Simpler than the patterns for tokens, and twice as quick. A line where they differ is not learned.
_split_at_values = re.compile(r"(%[0-9A-Za-z_$.#]+)").split
_split_at_blocks = re.compile(r"(\^[0-9A-Za-z_$.]+)").split
_CUT_NAME = re.compile(r"[%^]0-")
_LOCATION = re.compile(r' loc\((?:#\w++|"[^"\n]*+":\d++:\d++)\)')
# With debug information, there is such a line for each op.
_LOCATION_ALIAS = r'(#loc\d*+) = (loc\((?:[^()"\r\n/%]++|"[^"\\\r\n]*+"|\(#\w++\))++\))\r?\n'
_stands_alone = re.compile(rf"[\^}}]|{STARTS_LINE}").match
_is_gap = re.compile(GAP).fullmatch


class _Line(NamedTuple):
    """One that holds exactly one statement."""

    statement: Statement
    indent: int
    # With the line break.
    trailing: int
    values: int
    blocks: int
    # After it, the line before is complete, whatever that is.
    is_decisive: bool


_known: dict[str, _Line] = {}


def read_statements(module: Module, recover: Callable[[int], Read]) -> Iterator[Read]:
    """`recover` reads the statement at an offset that does not parse. Plain locations go to the aliases."""
    text, position, limit = module.text, module.start, module.end
    while position < limit:
        if (batch_end := text.rfind("\n", position, min(position + _BATCH, limit))) > position:
            position = yield from _read_lines(module, position, batch_end, recover)
        if (position := skip_gap(text, position, limit)) < limit:
            yield (read := _read(text, position, limit) or recover(position))
            position = read[-1]


def _read(text: str, start: int, limit: int) -> Read | None:
    tokens, end = scan(text, start, limit)
    try:
        return *statement_of(tokens), start, end
    except ShapeError:
        return None


def _blanked(lines: str) -> tuple[list[str], list[str], list[str]]:
    """Each line without its names, then the names of the values and of the blocks."""
    values = _split_at_values(_LOCATION.sub(" " + BLANK_LOCATION, lines) if " loc(" in lines else lines)
    blocks = _split_at_blocks(BLANK_VALUE.join(values[::2]))
    return BLANK_BLOCK.join(blocks[::2]).split("\n"), values[1::2], blocks[1::2]


def _read_lines(
    module: Module, start: int, end: int, recover: Callable[[int], Read]
) -> Generator[Read, None, int]:
    """The statements that begin in these lines. It returns how far it has read."""
    text, limit = module.text, module.end
    batch = text[start:end]
    keys, values, blocks = _blanked(batch)
    following = _known.get(keys[0])
    position = line_end = start
    value = block = 0
    for key, next_key, length in zip(keys, chain(keys[1:], [""]), map(len, batch.split("\n")), strict=True):
        line, following = following, _known.get(next_key)
        line_start, line_end = line_end, line_end + length + 1
        if line and position <= line_start + line[1]:
            statement, indent, trailing, value_count, block_count, _ = line
            if (
                (following and (following[5] or (following[0].shape[0] == "}" and not statement.opens)))
                or statement.shape[0] == BLOCK
                or is_complete(text, line_end - trailing, limit, statement.opens)
            ):
                position = line_end
                names: Names = values[value : (value := value + value_count)]
                labels = blocks[block : (block := block + block_count)] if block_count else ()
                yield statement, names, labels, line_start + indent, line_end - trailing
                continue
        value_count, block_count = key.count(BLANK_VALUE), key.count(BLANK_BLOCK)
        value += value_count
        block += block_count
        while position < line_end and (position := skip_gap(text, position, limit)) < line_end:
            if text[position] == "#" and (after := _read_locations(module, position)) > position:
                position = after
                continue
            if not (read := _read(text, position, limit)):
                read = recover(position)
            elif not line and read[-1] < line_end and length < MAX_KNOWN_LENGTH:
                names, labels = values[value - value_count : value], blocks[block - block_count : block]
                _learn(key, read, names, labels, text[line_start:position], text[position : line_end - 1])
            yield read
            position = read[-1]
    return position


def _read_locations(module: Module, position: int) -> int:
    """Takes the definitions of locations that begin here, one a line, and returns where they end."""
    match = re.compile(_LOCATION_ALIAS).match
    while found := match(module.text, position, module.end):
        module.aliases[found[1]], position = found[2], found.end()
    return position


def _learn(key: str, read: Read, values: Names, blocks: Names, before: str, rest: str) -> None:
    """`values` and `blocks` were blanked in the key. The line is `before` and then the `rest`."""
    statement, names, labels, start, end = read
    after = rest[end - start :]
    is_whole_line = not before.strip() and _is_gap(after) and _stands_alone(rest)
    # A `%` or a `^` in a string or a comment names nothing. After a label, printers list its predecessors.
    is_blanked_right = (
        values == names
        and (blocks[:1] if statement.shape[0] == BLOCK else blocks) == labels
        and not _CUT_NAME.search(key)
        and " loc(" not in after
    )
    if is_whole_line and is_blanked_right and statement.shape[0] != ALIAS:
        if len(_known) > _MAX_KNOWN_LINES:
            _known.clear()
        is_decisive = statement.shape[0] != "}" and len(statement.tokens) > 1
        _known[key] = _Line(statement, len(before), len(after) + 1, len(values), len(blocks), is_decisive)
