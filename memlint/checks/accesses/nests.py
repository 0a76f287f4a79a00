"""Walks a folded nest, unless one of its shape has been found harmless with like arguments."""

from collections.abc import Callable, Hashable
from typing import NamedTuple

from memlint.checks.accesses.faults import Verdict
from memlint.checks.accesses.threads import settle
from memlint.checks.accesses.views import View
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Nest
from memlint.core.graph import Schedule
from memlint.ir.types import MemRef, is_scalar
from memlint.solve.expressions import Index


class _Harmless(NamedTuple):
    # The positions of the ops that access, of those that read, and of the arguments that end up written.
    accesses: list[int]
    reads: list[int]
    filled: list[int]


def run(walk: Walk, nest: Nest, walk_through: Callable[[Schedule], None]) -> None:
    record, (key, views) = walk.record, _arguments(walk, nest)
    log = walk.log
    if log and log.is_watching(walk.scope):
        walk_through(nest.unfold())
        return
    if isinstance(known := record.nests.get(key), _Harmless):
        for at in known.accesses:
            record.verdicts.setdefault(nest.ops[at], Verdict.PROVED)
        for at in known.reads:
            record.reads.setdefault(nest.ops[at], Verdict.PROVED)
        for at in known.filled:
            walk.fill_whole(views[at])
        return
    blank = [at for at, view in enumerate(views) if not walk.is_written(view)]
    doubts = len(walk.reads), len(record.faults), walk.escapes
    walk_through(nest.unfold())
    if log and (log.contacts or log.uses):
        settle(walk)
        # The key does not tell which elements of other views are one.
        is_plain = all(it.is_whole and it.buffers[0] in walk.contents for it in views)
        if not is_plain or any(op in log.races.faulty or op in log.races.undecided for op in nest.ops):
            return
    if not key or doubts != (len(walk.reads), len(record.faults), walk.escapes):
        return
    accesses, reads = (
        [at for at, op in enumerate(nest.ops) if op in it] for it in (record.verdicts, record.reads)
    )
    is_proved = not any(record.verdicts.get(op) or record.reads.get(op) for op in nest.ops)
    filled = [at for at in blank if not walk.is_untouched(views[at])]
    if is_proved and all(walk.is_written(views[at]) for at in filled):
        record.nests[key] = _Harmless(accesses, reads, filled)


def _arguments(walk: Walk, nest: Nest) -> tuple[Hashable, list[View]]:
    """All that the nest's verdicts can depend on, if that is constant; and its buffers."""
    environment, key, views = walk.environment, list[Hashable]((nest.shape,)), list[View]()
    for term, type_ in nest.args:
        if is_scalar(type_):
            number = environment.number(term) if type_ and type_.text[0] == "i" else 0
            if not isinstance(number, int):
                return None, []
            key.append(number)
            continue
        view: View | None = None
        offset: Index = 0
        if isinstance(type_, MemRef):
            view = environment.view(term, type_)
        elif len(addresses := environment.addresses(term)) == 1:
            _, view, offset = addresses[0]
        if not (
            view and isinstance(offset, int) and len(view.buffers) == 1 and (state := walk.state_of(view))
        ):
            return None, []
        twin = next((at for at, other in enumerate(views) if other.buffers == view.buffers), None)
        if (twin is not None and views[twin] is not view) or isinstance(view.sizes, list):
            return None, []
        key += offset, view.sizes, view.is_proved, view.is_whole, view.may_be_constant, state, twin
        views.append(view)
    return None if environment.answers else tuple(key), views
