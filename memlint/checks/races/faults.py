"""What the check of races finds."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple

from memlint.ir import Operation


class Starts(StrEnum):
    """The ops after which two things run at once."""

    LOOP = "loop"
    LAUNCH = "launch"
    # One that is seen alone.
    KERNEL = "kernel"
    TEAM = "parallel region"
    TASK = "task"
    COMMANDS = "concurrent block"


class RaceKind(Enum):
    CONFLICT = auto()
    DIVERGENT_BARRIER = auto()
    # These three may do no harm.
    SAME_VALUE = auto()
    BY_DATA = auto()
    SAME_BYTE = auto()


class Party(NamedTuple):
    op: Operation
    # The calls that lead to it, from the outermost.
    calls: tuple[Operation, ...]
    writes: bool
    # Its thread or its trip, from 0 along each axis up to the last that has several.
    number: tuple[int, ...]


class Race(NamedTuple):
    kind: RaceKind
    region: Operation
    starts: Starts
    # What the parties' numbers count, as "thread". Empty if the first is in a task that is not waited for.
    unit: str
    # The first writes, or is in that task. Of a barrier, it is the one that gets there.
    first: Party
    second: Party
    inputs: tuple[tuple[str, int | bool], ...]
    buffer: str = ""
    allocation: Operation | None = None
    # None if that takes numbers which are not known.
    element: tuple[int, ...] | None = None
    is_in_bytes: bool = False
    # The element is given by its subscripts in the source.
    is_variable: bool = False

    @property
    def is_certain(self) -> bool:
        return self.kind in (RaceKind.CONFLICT, RaceKind.DIVERGENT_BARRIER)

    @property
    def rank(self) -> tuple[bool, bool]:
        """An op is reported with its worst race."""
        return self.is_certain, self.kind is not RaceKind.SAME_VALUE

    @property
    def op(self) -> Operation:
        """The one to point at."""
        return self.first.op if self.unit else self.second.op
