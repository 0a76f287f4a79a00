"""How an op is written, without its names and its location. All ops that are written alike share this.

A statement is an alias definition, a block label, an op up to the brace that opens its first region, or what
follows a region's closing brace. Only `dialects/spelling.py`, its neighbours and what edits text look inside.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from itertools import accumulate
from typing import Any


class Role(Enum):
    ALIAS = auto()
    LABEL = auto()
    NAME = auto()
    RESULT = auto()
    ARGUMENT = auto()  # of a block, a function, or the region that the statement opens
    ARGUMENT_TYPE = auto()
    CONDITION = auto()
    RETAINED = auto()
    SIGNATURE = auto()  # the colon before the op's types
    TYPE = auto()  # before `->` or `to`
    RESULT_TYPE = auto()
    AS = auto()  # in `%x as %a`
    # In affine maps and sets.
    DIMENSION = auto()
    SYMBOL = auto()
    OPERAND = auto()
    OPERATOR = auto()
    SIGN = auto()

    __hash__ = object.__hash__


def closer_of(tokens: Sequence[str], opener: int) -> int:
    """The position of the bracket that closes the one at `opener`, or the end. Any other token is its own."""
    depth = 0
    for position in range(opener, len(tokens)):
        depth += (tokens[position] in ("(", "[", "{")) - (tokens[position] in (")", "]", "}"))
        if depth <= 0:
            return position
    return len(tokens)


class TokenRoles(dict[Role, list[int]]):
    """For each role, the positions of the tokens that play it in any statement of one shape.

    A shape has a letter for each token. A value's is `%`, and its slot is its index among those.
    """

    def __init__(self, shape: str, marks: Sequence[tuple[Role, int]]) -> None:
        self.shape = shape
        for role, position in marks:
            self.setdefault(role, []).append(position)

    @cached_property
    def value_positions(self) -> list[int]:
        return [position for position, found in enumerate(self.shape) if found == "%"]

    @cached_property
    def arguments(self) -> dict[int, int | None]:
        """The slots that it binds. For `%a = %x` and `%x as %a`, that of %a has that of %x."""
        slots = {position: slot for slot, position in enumerate(self.value_positions)}
        sources = {at + 1: at - 1 for at in self.get(Role.AS, ())}
        return {
            slots[at]: slots.get(at + 2 if self.shape.startswith("=", at + 1) else sources.get(at, -1))
            for at in self.get(Role.ARGUMENT, ())
        }

    @cached_property
    def operands_before(self) -> list[int]:
        """How many there are before each position, and before the end."""
        bound = {*self.get(Role.RESULT, ()), *self.get(Role.ARGUMENT, ())}
        return [0, *accumulate(found == "%" and at not in bound for at, found in enumerate(self.shape))]

    @cached_property
    def outermost(self) -> list[int]:
        """The positions after the op's name, or its region, that are in no brackets or open the outermost."""
        positions = []
        at = self[Role.NAME][0] + 1 if Role.NAME in self else 1 + self.shape.startswith("})")
        while at < len(self.shape):
            positions.append(at)
            at = 1 + (closer_of(self.shape, at) if self.shape[at] in "([{" else at)
        return positions


@dataclass(eq=False, repr=False, slots=True)
class Statement:
    tokens: list[str]
    shape: str
    layout: TokenRoles
    # Of the op that it begins, if it does.
    name: str
    generic: bool
    is_function: bool
    # It ends in the brace of a region.
    opens: bool
    # Of each name before the `=`.
    result_counts: list[int]
    # It is all of an op with a dialect and at most one result.
    is_plain: bool
    # The op's own, and those in its attributes too.
    symbols: Sequence[str]
    mentioned_symbols: Sequence[str]
    # Those of its module, if it mentions any.
    aliases: Mapping[str, str] | None
    # What has been read from it, by the function or the key that did.
    readings: dict[object, Any]

    def ended_by(self, tail: Statement) -> Statement:
        """A head for the ops with this tail alone, since types and attributes may stand after the regions."""
        heads: dict[object, Statement] = self.readings
        return heads.get(tail) or heads.setdefault(tail, replace(self, readings={}))

    def texts(self, role: Role) -> list[str]:
        return [self.tokens[position] for position in self.layout.get(role, ())]
