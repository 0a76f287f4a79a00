"""Follows a buffer from function to function across texts. It needs only their outcomes."""

from collections import defaultdict

from memlint.findings import Link, Outcome

# For each function that does more than borrow, by its "@name", where that happens, as "path:line".
# One that is known to only borrow may be entered without a place.
Takers = dict[str, str]

MEMREF, POINTER, SCALAR = "memref", "pointer", "scalar"


def all_takers(outcome: Outcome) -> dict[Link, str]:
    """With those that lead to one, which get the place of the body that does the taking."""
    callers, called = defaultdict(list), defaultdict(set)
    for caller, callee in outcome.relays:
        callers[callee].append(caller)
    for link in (*callers, *outcome.borrowers):
        if not link.place:
            called[link.name].add(link)
    takers = {link: link.place for link in outcome.takers}
    for taker in (pending := sorted(takers)):
        namesakes = (call for call in called[taker.name] if taker.place and _may_call(call, taker))
        for caller in sorted((*callers[taker], *namesakes)):
            if caller not in takers:
                takers[caller] = takers[taker]
                pending.append(caller)
    return takers


def proved_borrowers(outcome: Outcome) -> dict[Link, str]:
    """The borrowers that have a body with the same parameters, and none that may do more than borrow."""
    bodies = {(link.name, link.parameters) for link in outcome.definitions}
    doubted = {link.name for link, is_plain in outcome.definitions.items() if not is_plain}
    return {
        it: "" for it in outcome.borrowers if (it.name, it.parameters) in bodies and it.name not in doubted
    }


def takers_among(borrowers: set[Link], takers: dict[Link, str]) -> Takers:
    return {link.name: takers[link] for link in sorted(borrowers & takers.keys())}


def _may_call(call: Link, body: Link) -> bool:
    """One of the two may have been lowered, or be written in C."""
    one, other = call.parameters, body.parameters
    return not (one and other) or one in _lowerings(other) or other in _lowerings(one)


def _lowerings(parameters: tuple[str, ...]) -> list[tuple[str, ...]]:
    """As they are, with each memref as a bare pointer, and with each as the fields of its descriptor."""
    bare, unpacked = list[str](), list[str]()
    for parameter in parameters:
        if parameter.startswith(MEMREF):
            rank = int(parameter.split()[1])
            bare.append(POINTER)
            unpacked += [POINTER] * 2 + [SCALAR] * (1 + 2 * rank)
        else:
            bare.append(parameter)
            unpacked.append(parameter)
    return [parameters, tuple(bare), tuple(unpacked)]
