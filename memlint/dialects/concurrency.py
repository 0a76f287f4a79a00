"""The keys that say which threads run an op, and how it orders them. See `docs/op-table-reference.md`."""

from enum import StrEnum
from typing import NamedTuple

from memlint.core.threads import Runs
from memlint.dialects.keys import Readers, Selector, listed, read_choice, read_flag, read_selector


class Orders(StrEnum):
    BARRIER = "barrier"
    # It closes a group of asynchronous ops, or waits for the older groups.
    COMMIT = "commit"
    WAIT = "wait"
    UNKNOWN = "unknown"
    NOTHING = "nothing"


class Concurrency(NamedTuple):
    runs: tuple[Runs, ...] = ()
    # Its region holds one loop, whose trips `runs` is about.
    wraps: bool = False
    # It starts the kernel that it names.
    launches: bool = False
    orders: Orders | None = None
    atomic_reads: Selector = ()
    atomic_writes: Selector = ()
    # Several threads do it together, and all get the same number from it.
    collective: bool = False


POSITIONS: Readers = dict.fromkeys(("atomic-reads", "atomic-writes"), read_selector)
KEYS: Readers = {
    **dict.fromkeys(("wraps", "launches", "collective"), read_flag),
    "runs": lambda value: tuple(map(read_choice(Runs), listed(value))),
    "orders": read_choice(Orders),
}
