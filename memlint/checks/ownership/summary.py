"""What a call does, as formulas over its arguments: "frees argument 1 if argument 0"."""

from __future__ import annotations

from collections.abc import Hashable
from enum import Enum, IntEnum, auto
from typing import TYPE_CHECKING, NamedTuple

from memlint.core.graph import Doubt
from memlint.core.steps import Storage
from memlint.ir import Operation

if TYPE_CHECKING:
    from memlint.checks.ownership.logic import Formula


class Rung(IntEnum):
    """How closely a function is run. Each allows all the runs of the one before, and more."""

    EXACT = 0
    SLICED = 1  # a branch that governs no allocation or free may go either way
    BARE = 2  # so may every branch, and every flag may be anything
    FLAT = 3  # and a join may give any buffer that ever flows into it


class Asks(Enum):
    FLAG = auto()  # the argument is true
    BUFFER = auto()  # the argument is the followed buffer
    FREED = auto()  # that buffer is already freed
    AT_MOST = auto()  # the `test`, a comparison of expressions over the arguments, holds

    __hash__ = object.__hash__


class Template(NamedTuple):
    """An integer apart from any run: a named unknown, a calculation or nothing, plus an offset."""

    name: Hashable = None
    how: Hashable = None
    args: tuple[Template, ...] = ()
    offset: int = 0


class Comparison(NamedTuple):
    """left - right <= limit"""

    left: Template
    right: Template
    limit: int


class Query(NamedTuple):
    """A fact about a call. Any other key in a formula is a number, and stands for an unknown."""

    asks: Asks
    position: int = 0
    test: Comparison | None = None


class Fate(NamedTuple):
    """What becomes of the followed buffer."""

    returns: Formula
    frees: Formula
    keeps: Formula
    may_keep: Formula
    # For each result, whether it is the buffer, and whether it is true.
    buffers: tuple[Formula, ...]
    flags: tuple[Formula, ...]


class NewBuffer(NamedTuple):
    storage: Storage
    freed_by: tuple[str, ...]
    origins: tuple[Operation, ...]
    # Given that the followed buffer is one of these, and is returned.
    outcome: Fate
    doubt: Doubt | None = None


class Summary(NamedTuple):
    inputs: tuple[Query, ...]
    # Given that the followed buffer is older than the call.
    outcome: Fate
    new_buffers: tuple[NewBuffer, ...] = ()
    # What makes `may_keep` true, what makes `keeps` true by losing track, and what its unknowns stand for.
    keeper: Doubt | None = None
    unfollowed: Doubt | None = None
    guess: Doubt | None = None
    # The functions without a body that may get a buffer from outside.
    borrowers: frozenset[str] = frozenset()
    # What each result is, if it is an integer that can be told.
    integers: tuple[Template | None, ...] = ()

    @property
    def freed_parameters(self) -> list[int]:
        return _buffers_in(self.outcome.frees)

    @property
    def returned_parameters(self) -> list[list[int]]:
        return [_buffers_in(formula) for formula in self.outcome.buffers]


def _buffers_in(formula: Formula) -> list[int]:
    keys = () if isinstance(formula, bool) else (key for key, _, _ in formula)
    return sorted({key.position for key in keys if isinstance(key, Query) and key.asks is Asks.BUFFER})


# Where the fixpoint of a recursion starts.
NEVER_RETURNS = Summary((), Fate(False, False, False, False, (), ()))
