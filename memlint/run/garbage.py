"""Collects garbage between inputs, when their IR is dead, in place of scanning it while it lives."""

import gc

# A run with less text than this leaves its IR for the system to take back, which is quicker.
_BYTES_BETWEEN_COLLECTIONS = 3 << 20

_uncollected = 0


def collect_seldom() -> None:
    """For a process that is memlint's own."""
    gc.set_threshold(1_000_000)


def make_room(size: int) -> None:
    """To be called before an input of this size is checked."""
    global _uncollected
    if _uncollected and _uncollected + size > _BYTES_BETWEEN_COLLECTIONS:
        # What survives is remembered statements and the like, which are then too old to be scanned again.
        gc.collect(1)
        _uncollected = 0
    _uncollected += size
