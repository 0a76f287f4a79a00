"""Removes a redundant clone and its free."""

from collections.abc import Collection, Iterator

from memlint.fixes.rewrites import Bypass, Defect, Erase, Repair
from memlint.fixes.versions import REDUNDANT_CLONE
from memlint.ir import Operation
from memlint.unit import Unit


def remove_clones(unit: Unit, wanted: Collection[Defect]) -> Iterator[Repair]:
    if not any(kind == REDUNDANT_CLONE for kind, _ in wanted):
        return
    from memlint.predict.redundancy import redundant_clones

    for clone, free, inventory in redundant_clones(unit):
        # A clone that is only freed stays: that is what the fix of its leak leaves behind.
        is_used = list(clone.results[0].users) != [free]
        if (defect := (REDUNDANT_CLONE, clone.start)) in wanted and is_used and _is_in_order(clone):
            yield Repair(
                inventory.function, [defect], "remove the clone and its free", [Bypass(clone), Erase(free)]
            )


def _is_in_order(clone: Operation) -> bool:
    """Text that comes before a definition may give its name to another value."""
    source, users = clone.operands[0].owner, clone.results[0].users
    return bool(source and source.start < clone.start) and all(clone.start < user.start for user in users)
