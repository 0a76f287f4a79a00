"""Decides what removing clones does to a program, by rewriting it and analysing it again."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NamedTuple

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.dialects.effects import Effects, ViewKind
from memlint.driver.module import analyse
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.predict.attribution import Attribution
from memlint.predict.inventory import Inventory, any_between
from memlint.syntax.statement import read_statement
from memlint.unit import Unit

# What a clone and its free become. The clone keeps its types.
_CAST, _NOTHING = (
    read_statement(text, 0, len(text))[0] for text in ("%0 = memref.cast %1 : none to none", "erased %0")
)
# A function that frees its argument and returns a clone has broken the convention already.
CONVENTIONS = (FaultKind.FREES_ARGUMENT, FaultKind.RETURNS_BORROWED, FaultKind.STACK_GROWTH)


class Removal(NamedTuple):
    """The clone becomes its source, and the free goes."""

    clone: Operation
    free: Operation
    inventory: Inventory


def doubtful(unit: Unit, removals: Iterable[Removal]) -> list[Removal]:
    """The removals that take an analysis to decide.

    Two buffers are both alive only from the clone to the first free of either. If that free is the one that
    goes and nothing else is freed on the way, only a comparison of pointers could tell the difference.
    """
    compares = any(e.frees_unless_retained or e.view is ViewKind.ADDRESS for e in unit.effects_in_use)
    return [removal for removal in removals if compares or _is_contested(removal)]


def _is_contested(removal: Removal) -> bool:
    clone, free, inventory = removal
    is_plain = clone.block is free.block and inventory.is_partner(clone, free)
    return not is_plain or any_between(inventory.may_free, clone, free)


def try_out(unit: Unit, removals: Collection[Removal]) -> tuple[dict[Operation, list[Fault]], set[Removal]]:
    """Makes all the removals, and analyses the program once, if that is needed.

    Gives the new faults by the clone that they come from, and the removals that are too hard to decide.
    """
    if not (in_doubt := doubtful(unit, removals)):
        return {}, set()
    calls = unit.program.calls
    affected = calls.with_callees(calls.with_callers(removal.inventory.function for removal in in_doubt))
    by_body = {function.body: function for function in affected}
    with _rewritten(removals):
        program = Program(unit.module, unit.source.text, unit.tables)
        program.known_effects[_NOTHING] = Effects(pure=True)
        program.functions = [function for function in program.functions if function.body in by_body]
        analysis = analyse(program, unit.source.line_of)
    known = {_identity(fault) for fault in unit.analysis.faults}
    attribution = Attribution(unit, dict.fromkeys(removal.clone for removal in removals))
    suspects = {r.clone: None for r in in_doubt if _is_contested(r)}, {r.clone: None for r in in_doubt}
    faults: dict[Operation, list[Fault]] = {}
    for fault in analysis.faults:
        if fault.kind not in CONVENTIONS and _identity(fault) not in known:
            faults.setdefault(attribution.culprit(fault, *suspects), []).append(fault)
    given_up = {by_body.get(it.body) for it, _ in analysis.incomplete} - dict(unit.analysis.incomplete).keys()
    # A function that is given up on hides what its callees' removals do to it as well.
    unsettled = calls.with_callees(affected & given_up)
    return faults, {removal for removal in in_doubt if removal.inventory.function in unsettled}


def _identity(fault: Fault) -> object:
    return fault.kind, fault.op, fault.kind is FaultKind.LEAK and (fault.name, not fault.doubts)


@contextmanager
def _rewritten(removals: Collection[Removal]) -> Iterator[None]:
    """Rewrites the IR in place and back, so that faults name the ops of the original."""
    with ExitStack() as undo:
        for clone, free, _ in removals:
            for op, head in ((clone, _CAST), (free, _NOTHING)):
                undo.callback(setattr, op, "head", op.head)
                op.head = head
        yield
