"""The state of a walk through a function and those that it calls."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum

from memlint.analysis.accesses.contents import Contents, Read, Suspect, Write
from memlint.analysis.accesses.faults import AccessFault, AccessKind
from memlint.analysis.accesses.integers import Integers
from memlint.analysis.accesses.scopes import Counter, Scope, unknowns_of
from memlint.analysis.accesses.terms import MAX_WEIGHT, Index, Origin, Symbol, high, low, select, weight
from memlint.analysis.accesses.values import Elsewhere, Frame
from memlint.analysis.accesses.views import MAX_WAYS, Buffer, Indices, View, locate
from memlint.dialects.indexing import Access
from memlint.graphs.functions import Function, Program
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Integer, Vector
from memlint.syntax.statement import Statement

_MAX_DEAD_OPS = 100

# What an op does to the walk. It is made once for all ops with the same text.
Handler = Callable[["Walk", Operation], None]


class Unfollowed(Exception):
    """The function is malformed, or has a loop with several entries."""


class Ended(Exception):
    """Nothing gets past this op."""


class Verdict(IntEnum):
    PROVED = 0
    UNDECIDED = 1
    FAULTY = 2


class Record:
    """What the walks through one module share."""

    def __init__(self, program: Program, plan: Callable[[Program, Operation], Handler | None]) -> None:
        self.program = program
        self.plan = plan
        self.handlers: dict[Statement, Handler | None] = {}
        # The worst over all the calls that lead to each access.
        self.verdicts: dict[Operation, Verdict] = {}
        self.faults: dict[tuple[Operation, AccessKind], AccessFault] = {}
        self.entered: set[Function] = set()
        # Those with a call that was not followed.
        self.skipped: list[Function] = []
        # How many more characters of text may be walked a second time.
        self.budget = 0

    def handler(self, op: Operation) -> Handler | None:
        if op.head not in self.handlers:
            self.handlers[op.head] = self.plan(self.program, op)
        return self.handlers[op.head]

    def is_dead(self, op: Operation) -> bool:
        """It only gives results, and those lead to no op that does more."""
        pending = [op]
        for it in pending:
            effects = self.program.effects(it)
            is_passive = effects.pure or effects.indexing.access is Access.LOAD or effects.indexing.reshapes
            if not (it.results and is_passive) or it.regions or len(pending) > _MAX_DEAD_OPS:
                return False
            pending += (user for result in it.results for user in result.users)
        return True

    def count(self, op: Operation, verdict: Verdict) -> None:
        if verdict >= self.verdicts.get(op, 0):
            self.verdicts[op] = verdict

    def is_settled(self, op: Operation, kind: AccessKind) -> bool:
        return (op, kind) in self.faults and self.faults[op, kind].witness.is_certain

    def report(self, fault: AccessFault) -> None:
        key = fault.op, fault.kind
        if key not in self.faults or fault.witness.is_certain > self.faults[key].witness.is_certain:
            self.faults[key] = fault


class Walk:
    def __init__(self, record: Record, follows_public_calls: bool) -> None:
        self.record = record
        self.program = record.program
        self.follows_public_calls = follows_public_calls
        self.frame = Frame(record.program, Integers(), ())
        self.scope = Scope(None)
        self.now = 0
        self.contents: dict[Buffer, Contents] = {}
        self.globals: dict[Operation, Buffer] = {}
        # Those that may see unwritten elements.
        self.reads: list[Read] = []
        # When the region began that may run at any time. It is not known what it finds in older buffers.
        self.horizon = 0
        # What the op around gives to the vector op inside.
        self.mask: Value | None = None
        # The counters whose bounds are not constant, and what waits until all of them are known.
        self.open_loops: list[Counter] = []
        # The parameters that size one allocation together.
        self.shapes: set[frozenset[Symbol]] = set()
        self.postponed: list[Callable[[set[Symbol]], None]] = []

    # Control

    def run(self, block: Block) -> bool:
        """Whether its end is reached."""
        self.frame.scopes[block] = self.scope
        handlers = self.record.handlers
        try:
            for op in block.operations:
                if handler := handlers[op.head] if op.head in handlers else self.record.handler(op):
                    handler(self, op)
        except Ended:
            return False
        return True

    def is_idle(self, op: Operation) -> bool:
        """Nothing in its regions concerns memory."""
        handler = self.record.handler
        return not any(
            handler(it) for region in op.regions for block in region.blocks for it in block.operations
        )

    def narrow(self, guard: Index, is_fact: bool = False) -> bool:
        """Whether anything is left."""
        scope = self.scope.where(guard, is_fact)
        self.scope = scope or self.scope
        return scope is not None

    def enter_loop(
        self, lower: Index, upper: Index, step: Index = 1, op: Operation | None = None
    ) -> Index | None:
        """The value of its counter; None if it has no trip. `leave` ends it."""
        span = upper - lower
        if high(span) < 1:
            return None
        if low(span) >= 1 and high(span) <= low(step):
            return lower
        is_exact = isinstance(step, int) and step > 0
        counter = Counter(lower, upper, int(low(step)) if is_exact else 1, self.scope.loops + 1, op)
        if not is_exact:
            counter.origin = Origin.OPAQUE
        if op and not isinstance(span, int):
            self.open_loops.append(counter)
        self.scope = Scope(self.scope, counter)
        return counter

    def enter_unknown_loop(self, step: int = 1) -> Counter:
        depth = self.scope.loops + 1
        counter = Counter(0, Symbol(Origin.OPAQUE, depth), step, depth, None)
        counter.origin = Origin.OPAQUE
        self.scope = Scope(self.scope, counter)
        return counter

    def spread(self, sizes: Iterable[Index]) -> Indices | None:
        """Enters a loop for each size. None if there is no element."""
        indices = []
        for size in sizes:
            if (index := self.enter_loop(0, size)) is None:
                return None
            indices.append(index)
        return indices

    def leave(self, outer: Scope) -> None:
        scope = self.scope
        while scope.parent and scope.loops > outer.loops:
            if scope.counter:
                scope.counter.is_finished = True
            scope = scope.parent
        self.scope = outer

    def pass_on(
        self,
        targets: Sequence[Value],
        conditions: Sequence[Index],
        ways: Sequence[Sequence[Value]],
        source: Frame,
    ) -> None:
        """Each target is its value from the way whose condition holds."""
        if any(len(way) != len(targets) for way in ways):
            self.lose_all((value for way in ways for value in way), source)
            return
        for target, *values in zip(targets, *ways, strict=True):
            type_ = self.program.type_of(target) or self.program.type_of(values[0])
            if isinstance(type_, Integer):
                self._pass_integers(target, conditions, list(map(source.integer, values)))
            elif isinstance(type_, Vector) and len(values) == 1:
                self.frame.known[target] = Elsewhere(source, values[0])
            elif views := [view for value in values if (view := source.view(value, type_))]:
                self._pass_views(target, conditions, views)

    def _pass_integers(self, target: Value, conditions: Sequence[Index], indices: Indices) -> None:
        if (index := _chosen(conditions, indices)) is not None:
            self.frame.known[target] = index

    def _pass_views(self, target: Value, conditions: Sequence[Index], views: list[View]) -> None:
        ways = [
            (condition, view) for condition, view in zip(conditions, views, strict=False) if condition != 0
        ]
        if len(views) == len(conditions) and len({view for _, view in ways}) == 1:
            self.frame.known[target] = ways[0][1]
            return
        shapes = [view.sizes for view in views if view.sizes is not None]
        sizes = [_chosen(conditions, axis) for axis in zip(*shapes, strict=False)]
        known = [size for size in sizes if size is not None]
        if (
            len(shapes) == len(conditions)
            and {len(known)} == set(map(len, shapes))
            and sum(len(view.buffers) for view in views) <= MAX_WAYS
            and sum(map(weight, conditions)) <= MAX_WEIGHT
        ):
            self.frame.known[target] = View(
                target.owner if isinstance(target.owner, Operation) else None, known, ways
            )
        else:
            for view in views:
                self.lose(view)

    # Memory

    def track(self, buffer: Buffer, is_full: bool) -> None:
        self.now += 1
        self.contents[buffer] = Contents(buffer, self.now, is_full)
        if type(buffer.sizes) is list:
            self.shapes.add(frozenset(it for it in unknowns_of(*buffer.sizes) if it.origin is Origin.NUMBER))

    def are_one_shape(self, unknowns: set[Symbol], view: View) -> bool:
        """They are sizes of one allocation, so that the code is meant for all their values."""
        if len(unknowns) == 1:
            own = unknowns_of(*(size for it in view.buffers if it.op for size in it.sizes or ()))
            return unknowns <= own and all(symbol.origin is Origin.NUMBER for symbol in unknowns)
        return bool(unknowns) and any(unknowns <= shape for shape in self.shapes)

    def is_written(self, view: View) -> bool:
        for buffer in view.buffers:
            contents = self.contents.get(buffer)
            if contents and contents.born > self.horizon and not contents.is_written(self.scope, self.now):
                return False
        return True

    def read(
        self,
        op: Operation,
        name: str,
        view: View,
        indices: Indices | None,
        is_in_bounds: bool,
        value: Value | None,
    ) -> Read | None:
        """None if the elements are plainly written."""
        if self.is_written(view):
            return None
        suspects = []
        for place in locate(view, indices):
            contents = self.contents.get(place.buffer)
            if contents and contents.born > self.horizon and not contents.is_written(self.scope, self.now):
                gaps = contents.gaps(self.scope, place.coordinates)
                if gaps != [] or contents.stained_at:
                    suspects.append(Suspect(place, gaps))
        if not suspects:
            return None
        self.now += 1
        frame = self.frame
        read = Read(
            self.now,
            op,
            frame.calls,
            self.scope,
            view,
            indices,
            name,
            suspects,
            is_in_bounds,
            value,
            frame.scopes,
        )
        self.reads.append(read)
        if value:
            frame.reads[value] = read
        return read

    def write(
        self,
        op: Operation,
        view: View,
        indices: Indices | None,
        source: Read | None = None,
        taker: Operation | None = None,
    ) -> None:
        """`taker` is the op that has the source's value as an operand."""
        self.now += 1
        write = Write(self.now, op, self.frame.calls, self.scope, view, indices, source)
        if source:
            source.copies.setdefault(taker or op, []).append(write)
        for buffer in view.buffers:
            if contents := self.contents.get(buffer):
                contents.writes.append(write)
                if source and contents.lost_at > self.now:
                    contents.stained_at = self.now

    def lose(self, view: View) -> None:
        """From now on, anything may be written to it."""
        for buffer in view.buffers:
            contents = self.contents.get(buffer)
            if contents and buffer.op and contents.lost_at > self.now:
                self.write(buffer.op, buffer, None)
            if contents:
                contents.is_full, contents.stained_at = True, 0
                contents.lost_at = min(contents.lost_at, self.now)

    def lose_all(self, values: Iterable[Value], frame: Frame | None = None) -> None:
        known = (frame or self.frame).known
        for value in values:
            if isinstance(view := known.get(value), View):
                self.lose(view)


def _chosen(conditions: Sequence[Index], indices: Indices) -> Index | None:
    chosen = indices[-1]
    for condition, index in zip(conditions[:-1], indices, strict=False):
        chosen = select(condition, index, chosen)
        if weight(chosen) > MAX_WEIGHT:
            return None
    return chosen
