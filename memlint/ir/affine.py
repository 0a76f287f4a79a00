"""Affine expressions, maps and sets."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Operator(StrEnum):
    ADD = "+"
    MULTIPLY = "*"
    FLOORDIV = "floordiv"
    CEILDIV = "ceildiv"
    MOD = "mod"


class Input(NamedTuple):
    """A dimension or a symbol. Dimensions are numbered first, as an op's operands are."""

    position: int


class Binary(NamedTuple):
    operator: Operator
    left: Expression
    right: Expression


Expression = int | Input | Binary


class AffineMap(NamedTuple):
    dimensions: int
    symbols: int
    results: tuple[Expression, ...]

    @property
    def is_identity(self) -> bool:
        return self.results == tuple(map(Input, range(self.dimensions)))


class Constraint(NamedTuple):
    """The expression is at least zero or, if `is_equality`, just zero."""

    expression: Expression
    is_equality: bool


class AffineSet(NamedTuple):
    dimensions: int
    symbols: int
    constraints: tuple[Constraint, ...]
