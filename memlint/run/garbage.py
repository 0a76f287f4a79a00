"""Collects garbage between inputs, when their IR is dead, in place of scanning it while it lives."""

import gc

# The IR of a smaller input is still in the processor's cache, where it is several times cheaper to free.
_SMALL_BYTES = 200_000
# A run with less text than this in large inputs leaves their IR for the system to take back.
_BYTES_BETWEEN_FULL_COLLECTIONS = 4 << 20
_SPARE_OBJECTS = 1_000_000

_is_in_charge = False
_previous = _uncollected = 0


def collect_seldom() -> None:
    """For a process that is memlint's own."""
    global _is_in_charge
    _is_in_charge = True
    gc.set_threshold(_SPARE_OBJECTS)


def make_room(size: int) -> None:
    """To be called before an input of this size is checked."""
    global _previous, _uncollected
    if not _is_in_charge:
        return
    if _previous >= _SMALL_BYTES:
        _uncollected += _previous
        # Makes every object old without looking at any.
        gc.freeze()
        gc.unfreeze()
    elif _previous:
        gc.collect(0)
    if _uncollected and _uncollected + size > _BYTES_BETWEEN_FULL_COLLECTIONS:
        gc.collect()
        _uncollected = 0
    _previous = size
    gc.set_threshold(_SPARE_OBJECTS + 2 * size)
