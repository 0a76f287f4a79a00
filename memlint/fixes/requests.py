"""What the user wants done about fixes. Plain data, so that a run without fixes imports nothing more."""

from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from memlint.config.baseline import Baseline


class Action(Enum):
    SUGGEST = auto()  # attach them to the findings
    WRITE = auto()  # to the file
    PRINT = auto()  # the fixed text
    DIFF = auto()


class Request(NamedTuple):
    action: Action
    unsafe: bool = False
    # Its findings are left alone.
    baseline: "Baseline | None" = None
