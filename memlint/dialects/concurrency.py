"""The keys that say which threads run an op, and how it orders them. See `docs/op-table-reference.md`."""

from enum import StrEnum
from typing import NamedTuple

from memlint.core.threads import Runs
from memlint.dialects.keys import Readers, Selector, listed, read_choice, read_flag, read_names, read_selector


class Orders(StrEnum):
    BARRIER = "barrier"
    # It closes a group of asynchronous ops, or waits for the older groups.
    COMMIT = "commit"
    WAIT = "wait"
    UNKNOWN = "unknown"
    NOTHING = "nothing"


class Awaits(StrEnum):
    """The tasks that the running one has started itself, or all that were started in the op's region."""

    CHILDREN = "children"
    REGION = "region"


class Concurrency(NamedTuple):
    runs: tuple[Runs, ...] = ()
    # Its region holds one loop, whose trips `runs` is about.
    wraps: bool = False
    # It starts the kernel that it names.
    launches: bool = False
    orders: Orders | None = None
    joins_only: Awaits | None = None
    # The keyword of each group of its operands, in the order of the generic form.
    clauses: tuple[str, ...] = ()
    atomic_reads: Selector = ()
    atomic_writes: Selector = ()
    # Several threads do it together, and all get the same number from it.
    collective: bool = False


POSITIONS: Readers = dict.fromkeys(("atomic-reads", "atomic-writes"), read_selector)
KEYS: Readers = {
    **dict.fromkeys(("wraps", "launches", "collective"), read_flag),
    "runs": lambda value: tuple(map(read_choice(Runs), listed(value))),
    "orders": read_choice(Orders),
    "joins-only": read_choice(Awaits),
    "clauses": read_names,
}
