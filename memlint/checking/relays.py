"""Follows a buffer from function to function across texts. It needs only their outcomes."""

from collections import defaultdict

from memlint.findings import Outcome

# For each function that does more than borrow, by its "@name", where that happens, as "path:line".
Takers = dict[str, str]


def all_takers(outcome: Outcome) -> Takers:
    """With those that relay to one, which get the place of the body that does the taking."""
    callers = defaultdict(list)
    for caller, callee in outcome.relays:
        callers[callee].append(caller)
    takers = dict(outcome.takers)
    for name in (pending := sorted(takers)):
        for caller in sorted(callers[name]):
            if caller not in takers:
                takers[caller] = takers[name]
                pending.append(caller)
    return takers
