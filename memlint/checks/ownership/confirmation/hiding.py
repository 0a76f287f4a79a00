"""Settles the comparisons of a loop or a summary before they are hidden, once a fault has asked for that."""

from __future__ import annotations

from itertools import combinations
from typing import NamedTuple

from memlint.checks.ownership.confirmation.facts import are_entangled, groups
from memlint.checks.ownership.confirmation.search import Search
from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.integers import Integers
from memlint.checks.ownership.logic import Bit, support
from memlint.checks.ownership.symbols import ZERO, Atom, Comparison, Linear, Symbol
from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Edge
from memlint.ir.affine import Binary, Input, Operator

_MAX_THRESHOLDS = 8
# Lemmas relate variables that lie far apart, so that many of them make all diagrams of a loop large.
MAX_SETTLED, _MAX_LEMMA_NODES = 96, 2_000


class Refinement(NamedTuple):
    """What faults want to know of a loop."""

    # The number of trips after which its states come round again.
    period: int = 1
    # Comparisons outside the loop that bear on those inside, over unknowns that are named by their terms.
    questions: tuple[Comparison, ...] = ()


def before_summary(integers: Integers, outputs: list[Bit]) -> Bit:
    """What is certain of the comparisons that the outputs depend on."""
    root = integers.frames.root
    root.outputs = outputs
    root.refinement = integers.flow.refinements.get(None)
    return settle(integers, root, outputs) if root.refinement else integers.logic.true


def settle(integers: Integers, frame: Frame, functions: list[Bit]) -> Bit:
    """Rules out the answers to comparisons that no integers give."""
    logic, search = integers.logic, Search(integers.logic, integers.solver)
    certain = logic.true
    for group in groups(integers.atoms, set().union(*map(support, functions))):
        frame.settled |= group.atoms.keys()
        is_own = any(atom.frame is frame for atom in group.atoms.values())
        is_counted = any(unknown.is_counter for atom in group.atoms.values() for unknown in atom.unknowns())
        if is_own and (is_counted or are_entangled(group.atoms.values())):
            is_small = len(group.atoms) <= MAX_SETTLED
            confirmed, possible = search.every(logic.true, group) if is_small else (logic.false, logic.true)
            is_usable = (certain & possible).node_count() <= _MAX_LEMMA_NODES
            certain &= possible if is_usable else logic.true
            if confirmed != possible or not is_usable:
                frame.unsettled |= group.atoms.keys()
    return certain


class Threshold(NamedTuple):
    """counter <= value"""

    counter: Symbol
    value: Linear


def threshold(atom: Atom) -> Threshold | None:
    """What a comparison of a counter with something from outside its loop comes to, if true or if false."""
    x, y, limit, *_ = atom
    for counter, other, amount in ((x, y, limit), (y, x, -limit - 1)):
        if counter and counter.step and (not other or other.frame.depth < counter.frame.depth):
            return Threshold(counter, Linear(other, amount))
    return None


def add_comparisons(integers: Integers, frame: Frame, edges: list[Edge]) -> list[Bit]:
    """Those that the program does not make, but that tell the states of a loop apart."""
    period, added = frame.refinement.period, []
    atoms = {bit.now: integers.atoms[bit.now] for bit in frame.carried if bit.now in integers.atoms}
    for counter in [it for atom in atoms.values() for it in atom.unknowns() if it.frame is frame]:
        for edge in edges:
            integers.moved(counter, edge, frame)
    thresholds = {variable: found for variable, atom in atoms.items() if (found := threshold(atom))}
    passed = list(thresholds.values())
    for variable in sorted(support(frame.goes_back) & thresholds.keys()):
        counter, (end, offset) = thresholds[variable]
        step = counter.step or 0
        # On the trip before, the test came out the other way.
        passed.append(Threshold(counter, Linear(end, offset + step)))
        integers.looking_ahead(1, Linear(counter, 0), passed[-1].value, 0)
        if period > 1:
            sign, shift = (1, offset) if step > 0 else (-1, offset + 1)
            distance = Binary(Operator.ADD, Input(0), Binary(Operator.MULTIPLY, Input(1), -1))
            trips = Binary(Operator.FLOORDIV, distance, abs(step))
            how = Calculation(Computes.AFFINE_APPLY, expressions=(Binary(Operator.MOD, trips, period),))
            phase = integers.calculated(how, [Linear(end, shift), Linear(counter, 0)][::sign])
            for limit in range(period - 1):
                integers.looking_ahead(1, phase, ZERO, limit)
    # Which of two thresholds a counter passes first can be asked outside the loop, and of callers.
    for first, second in combinations(passed[-_MAX_THRESHOLDS:], 2):
        if first.counter is second.counter:
            added += [integers.looking_ahead(0, first.value, second.value, limit) for limit in (-1, 0)]
    return added
