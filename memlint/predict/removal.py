"""Decides what removing clones does to a program, by rewriting it and analysing it again."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from copy import copy
from typing import NamedTuple

from memlint.analysis.faults import Fault, FaultKind
from memlint.analysis.module import analyse
from memlint.dialects.effects import View
from memlint.graphs.functions import Function
from memlint.ir import Operation
from memlint.predict.attribution import Attribution
from memlint.predict.inventory import Inventory, any_between, callers_in
from memlint.predict.reach import reachable
from memlint.syntax.statement import read_statement
from memlint.unit import Unit

_CAST = "%result = memref.cast %source : none to none"
# A function that frees its argument and returns a clone has broken the convention already.
CONVENTIONS = (FaultKind.FREES_ARGUMENT, FaultKind.RETURNS_BORROWED, FaultKind.STACK_GROWTH)


class Removal(NamedTuple):
    """The clone becomes its source, and the free goes."""

    clone: Operation
    free: Operation
    inventory: Inventory


class Verdict(NamedTuple):
    # The new faults, by the clone whose removal brings them about.
    faults: dict[Operation, list[Fault]]
    # The removals after which the program is too hard to analyse.
    undecided: list[Removal]


def doubtful(unit: Unit, removals: Iterable[Removal]) -> list[Removal]:
    """The removals that take an analysis to decide.

    Two buffers are both alive only from the clone to the first free of either. If that free is the one that
    goes and nothing else is freed on the way, only a comparison of pointers could tell the difference.
    """
    compares = any(e.frees_unless_retained or e.view is View.ADDRESS for e in unit.effects_in_use)
    return [removal for removal in removals if compares or _is_contested(removal)]


def _is_contested(removal: Removal) -> bool:
    clone, free, inventory = removal
    is_plain = clone.block is free.block and inventory.is_partner(clone, free)
    return not is_plain or any_between(inventory.may_free, clone, free)


def try_out(unit: Unit, removals: Collection[Removal]) -> Verdict:
    """What is new once all the removals are made. One analysis decides them all, if any is needed."""
    if not (in_doubt := doubtful(unit, removals)):
        return Verdict({}, [])
    program = copy(unit.program)
    program.invalid = []
    program.functions = _affected(program.functions, {removal.inventory.function for removal in in_doubt})
    with _rewritten(removals):
        analysis = analyse(program, unit.source.line_of)
    known = {_identity(fault) for fault in unit.analysis.faults}
    attribution = Attribution(unit, dict.fromkeys(removal.clone for removal in removals))
    suspects = {r.clone: None for r in in_doubt if _is_contested(r)}, {r.clone: None for r in in_doubt}
    faults: dict[Operation, list[Fault]] = {}
    for fault in analysis.faults:
        if fault.kind not in CONVENTIONS and _identity(fault) not in known:
            faults.setdefault(attribution.culprit(fault, *suspects), []).append(fault)
    given_up = dict(analysis.incomplete).keys() - dict(unit.analysis.incomplete).keys()
    # A function that is given up on hides what its callees' removals do to it as well.
    unsettled = reachable(given_up, lambda function: function.callees)
    return Verdict(faults, [removal for removal in in_doubt if removal.inventory.function in unsettled])


def _identity(fault: Fault) -> object:
    return fault.kind, fault.op, fault.kind is FaultKind.LEAK and (fault.name, fault.keeper is None)


def _affected(functions: list[Function], changed: set[Function]) -> list[Function]:
    """The changed functions, their callers, and all that those call."""
    callers = callers_in(functions)
    needed = reachable(reachable(changed, callers.__getitem__), lambda function: function.callees)
    return [function for function in functions if function in needed]


@contextmanager
def _rewritten(removals: Collection[Removal]) -> Iterator[None]:
    """Rewrites the IR in place and back, so that faults name the ops of the original."""
    cast, _ = read_statement(_CAST, 0, len(_CAST))
    erased = {removal.free for removal in removals}
    with ExitStack() as undo:
        for block in {free.block for free in erased}:
            undo.callback(setattr, block, "operations", block.operations)
            block.operations = [op for op in block.operations if op not in erased]
        for removal in removals:
            undo.callback(setattr, removal.clone, "head", removal.clone.head)
            removal.clone.head = cast
        yield
