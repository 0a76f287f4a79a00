"""Walks a folded nest, unless one of its shape has been found harmless with like arguments."""

from collections.abc import Callable, Hashable, Mapping
from typing import NamedTuple

from memlint.checks.accesses.faults import Reason, Verdict
from memlint.checks.accesses.views import Buffer, View, layout
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Nest
from memlint.core.graph import Schedule
from memlint.ir import Value
from memlint.ir.types import Integer, MemRef, has_layout, is_scalar, is_vector_of_integers
from memlint.solve.expressions import Index, Symbol


class _Harmless(NamedTuple):
    # By their positions: the ops that access, those that read, and the arguments that end up written.
    verdicts: list[tuple[int, Verdict]]
    reads: list[int]
    filled: list[int]
    # For each op that is not decided, the kind of reason and the op whose result is not known.
    reasons: list[tuple[int, str, int | None]]


def run(walk: Walk, nest: Nest, walk_through: Callable[[Schedule], None]) -> None:
    record, ops, (key, views) = walk.record, nest.ops, _arguments(walk, nest)
    if isinstance(known := record.nests.get(key), _Harmless):
        for at, verdict in known.verdicts:
            record.count(ops[at], verdict)
        for at in known.reads:
            record.reads.setdefault(ops[at], Verdict.PROVED)
        for at in known.filled:
            walk.fill_whole(views[at])
        for at, kind, source in known.reasons:
            record.reasons.setdefault(
                ops[at], Reason(kind, None if source is None else ops[source].results[0])
            )
        return
    blank = [at for at, view in enumerate(views) if not walk.is_written(view)]
    doubts = _doubts(walk)
    walk_through(nest.unfold())
    # What a guard rules out here may happen elsewhere.
    if not key or walk.scope.parent or doubts != _doubts(walk):
        return
    verdicts = [(at, record.verdicts[op]) for at, op in enumerate(ops) if op in record.verdicts]
    filled = [at for at in blank if not walk.is_untouched(views[at])]
    is_harmless = all(it is not Verdict.FAULTY for _, it in verdicts) and not any(map(record.reads.get, ops))
    if is_harmless and all(walk.is_written(views[at]) for at in filled):
        sources: dict[Value | None, int] = {op.results[0]: at for at, op in enumerate(ops) if op.results}
        reasons = [
            (at, it.kind, sources.get(it.value))
            for at, op in enumerate(ops)
            if (it := record.reasons.get(op))
        ]
        reads = [at for at, op in enumerate(ops) if op in record.reads]
        record.nests[key] = _Harmless(verdicts, reads, filled, reasons)


def _doubts(walk: Walk) -> tuple[int, ...]:
    """A nest that adds to any of these is not harmless."""
    return len(walk.reads), len(walk.record.faults), walk.escapes, len(walk.postponed)


def _arguments(walk: Walk, nest: Nest) -> tuple[Hashable, list[View]]:
    """All that the nest's verdicts can depend on, if that is plain; and its buffers."""
    environment, key, views = walk.environment, list[Hashable]((nest.shape,)), list[View]()
    unknowns, firsts = dict[Symbol, int](), dict[View, int]()
    for term, type_ in nest.args:
        # The lanes of a mask or of a gather's offsets are read from ops that the nest's shape lacks.
        if is_vector_of_integers(type_.element if type(type_) is MemRef else type_):
            return None, []
        if is_scalar(type_):
            number = environment.number(term) if type(type_) is Integer else 0
            if type(number) is Symbol:
                key += unknowns.setdefault(number, len(unknowns)), number.origin, number.low, number.high
            elif isinstance(number, int):
                key.append(number)
            else:
                return None, []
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
        twin = firsts.setdefault(view.buffers[0], len(views))
        views.append(view)
        # How two views overlap only matters to threads, and while their buffer is not all written.
        is_entangled = views[twin] is not view and (walk.log or state != "written")
        if is_entangled or isinstance(view.sizes, list):
            return None, []
        key.append(view.buffers[0].is_aligned)
        key += offset, view.sizes, view.is_proved, view.is_whole, view.may_be_constant, state, twin
        if view.sources and (has_layout(type_) or not view.is_whole):
            # A vector may run on past the view, and a cast may count from the start of the buffer.
            start, strides = layout(view)
            key += start, tuple(strides), tuple(view.buffers[0].sizes or ()), view.is_checked
    key += (_description(it.buffers[0], unknowns) for it in views)
    # In a caller's loop, its accesses may meet those of other trips.
    return None if environment.answers or walk.scope.loops else tuple(key), views


def _description(buffer: Buffer, unknowns: Mapping[Symbol, int]) -> Hashable:
    """Of a caller's object. Nothing is proved by a descriptor whose sizes the nest is not given."""
    if not buffer.described:
        return None
    each, numbers = buffer.described
    named = [(unknowns.get(it),) if isinstance(it, Symbol) else it for it in numbers]
    return None if (None,) in named[1 : (len(named) + 1) // 2] else (each(), *named)
