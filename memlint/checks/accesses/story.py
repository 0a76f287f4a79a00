"""Puts a faulty access into words: the ops that lead to it, and the inputs and trips that cause it."""

from collections.abc import Callable, Iterator
from itertools import groupby

from memlint.checks.accesses.faults import AccessFault, AccessKind, Trip, Witness
from memlint.findings import listed
from memlint.ir import Operation


def steps(fault: AccessFault) -> Iterator[tuple[Operation, str]]:
    """Those before the faulty op."""
    is_constant = fault.kind is AccessKind.WRITE_TO_CONSTANT
    if is_constant:
        yield from ((op, "defined as a constant here") for op in fault.sources if op is not fault.allocation)
    if fault.allocation and fault.allocation is not fault.op:
        yield fault.allocation, f"{fault.buffer} comes from here"
    if not is_constant:
        yield from ((op, "copied while unwritten") for op in fault.sources if op is not fault.op)
    if fault.wraps_at and isinstance(op := fault.wraps_at.owner, Operation):
        yield op, f"{fault.wraps_at.name} overflows here"
    yield from ((op, "viewed here") for op in fault.views)
    yield from ((op, "reached through this call") for op in fault.calls)
    for loop, trips in _by_loop(fault.witness).items():
        if loop is not fault.op:
            yield loop, f"on {_trips(trips)} of this loop"


def circumstances(witness: Witness, line_of: Callable[[int], int]) -> str:
    """As in "when %n is 5, on the last trip of the loop at line 7"."""
    inputs = [f"{name} is {str(value).lower()}" for name, value in witness.inputs]
    trips = []
    for which, loops in groupby(_by_loop(witness).items(), lambda item: _trips(item[1])):
        lines = [str(line_of(loop.start)) for loop, _ in loops]
        trips.append(f"{which} of the {'loops at lines' if lines[1:] else 'loop at line'} {listed(lines)}")
    return ", ".join(f"{word} {listed(parts)}" for word, parts in (("when", inputs), ("on", trips)) if parts)


def _by_loop(witness: Witness) -> dict[Operation, list[Trip]]:
    """A loop may have several counters."""
    loops: dict[Operation, list[Trip]] = {}
    for trip in witness.trips:
        loops.setdefault(trip.loop, []).append(trip)
    return loops


def _trips(trips: list[Trip]) -> str:
    if all(trip.number == 1 for trip in trips):
        return "the first trip"
    if all(trip.is_last for trip in trips):
        return "the last trip"
    numbers = [trip.number for trip in trips]
    return f"trip {numbers if len(numbers) > 1 else numbers[0]}"
