"""The state of the followed buffer at chosen points of a function, for those who want to change it."""

from typing import NamedTuple

from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit
from memlint.ir import Value

_MOST_NODES = 2_000


class Sample(NamedTuple):
    frame: Frame
    reach: Bit
    # The followed buffer is freed or someone else's; an op of unknown effects may have taken it over.
    is_gone: Bit
    may_be_gone: Bit
    # An asynchronous use of it has not been waited for.
    is_busy: Bit
    # When each value is the followed buffer, and when each flag is true.
    buffers: dict[Value, Bit]
    flags: dict[Value, Bit]
    # Some value may be the buffer at another pointer than its own.
    is_shifted: bool
    # If the next op branches: when it takes each way.
    ways: list[Bit]

    def when(self, way: int | None = None) -> Bit:
        """The states here, and more if the loops further out are too many to be taken into account."""
        here, frame = self.reach, self.frame
        while frame.parent and (frame is self.frame or here.node_count() < _MOST_NODES):
            here, frame = here & frame.entered & frame.invariant, frame.parent
        return here if way is None else here & self.ways[way]
