"""The state of a walk through a function and those that it calls: where it is, and what has been written."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from memlint.checks.accesses.contents import Contents, Read, Suspect, Write
from memlint.checks.accesses.faults import Act
from memlint.checks.accesses.record import Record, Site
from memlint.checks.accesses.scopes import Counter, Scope
from memlint.checks.accesses.shapes import Shapes
from memlint.checks.accesses.values import Frame
from memlint.checks.accesses.views import Buffer, Indices, View, locate
from memlint.ir import Block, Operation, Value
from memlint.ir.statement import Statement
from memlint.solve.arithmetic import Integers
from memlint.solve.expressions import Index, Origin, Symbol, low, minimum

# What walking an op does. It is made once for all ops with the same text.
Handler = Callable[["Walk", Operation], None]


class Irreducible(Exception):
    """The function has a loop with several entries."""


class Unreachable(Exception):
    """Nothing gets past this op."""


class Handlers:
    """None for an op that does not concern memory."""

    def __init__(self, plan: Callable[[Operation], Handler | None]) -> None:
        self.plan = plan
        self.known: dict[Statement | tuple[Statement, int], Handler | None] = {}

    def of(self, op: Operation) -> Handler | None:
        # The first line of an op with regions does not fix its operands.
        key = (op.head, len(op.operands)) if op.regions else op.head
        if key not in self.known:
            self.known[key] = self.plan(op)
        return self.known[key]

    def skip(self, ops: Iterable[Operation]) -> bool:
        return not any(map(self.of, ops))


class Walk:
    def __init__(self, record: Record, handlers: Handlers, is_outermost: bool) -> None:
        self.record = record
        self.program = record.program
        self.handlers = handlers
        # Nothing in the module calls the function, so its parameters are the inputs of the program.
        self.is_outermost = is_outermost
        self.integers = Integers()
        self.frame = Frame(record.program, self.integers, ())
        self.scope = Scope(None)
        # What the op around gives to the vector op inside.
        self.mask: Value | None = None
        # The counters whose bounds are not constant, and the checks that wait until all of them are known.
        self.open_loops: list[Counter] = []
        self.postponed: list[Callable[[set[Symbol]], None]] = []
        # The number of the last event.
        self.now = 0
        # When the region began that may run at any time. It is not known what it finds in older buffers.
        self.deferred_at = 0
        self.contents: dict[Buffer, Contents] = {}
        self.globals: dict[Operation, Buffer] = {}
        # The globals that the next call of an unknown function may be the first to write.
        self.exposed: list[Buffer] = []
        # Those that may see unwritten elements.
        self.reads: list[Read] = []
        self.shapes = Shapes()
        # The ops whose bounds are not proved, although index and size were affine.
        self.exactly_judged: set[Operation] = set()

    # Control

    def run(self, block: Block) -> bool:
        """Whether its end is reached."""
        self.frame.scopes[block] = self.scope
        known, handler_of = self.handlers.known, self.handlers.of
        try:
            for op in block.operations:
                if handler := known[op.head] if op.head in known else handler_of(op):
                    handler(self, op)
        except Unreachable:
            return False
        return True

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
        shortest, longest = (span, span) if isinstance(span, int) else (span.low, span.high)
        if longest < 1:
            return None
        if shortest >= 1 and longest <= low(step):
            return lower
        if not isinstance(step, int) and low(step - span) >= 0:
            counter = Counter(lower, minimum(lower + 1, upper), 1, self.scope.loops + 1, op)
        elif isinstance(step, int) and step > 0:
            counter = Counter(lower, upper, step, self.scope.loops + 1, op)
        else:
            self.integers.is_approximate = True
            counter = Counter(lower, upper, 1, self.scope.loops + 1, op, Origin.OPAQUE)
        if op and shortest < longest:
            self.open_loops.append(counter)
        self.scope = Scope(self.scope, counter)
        return counter

    def enter_unknown_loop(self) -> Counter:
        depth = self.scope.loops + 1
        counter = Counter(0, Symbol(Origin.OPAQUE, depth), 1, depth, None, Origin.OPAQUE)
        self.scope = Scope(self.scope, counter)
        return counter

    def enter_elements(self, sizes: Iterable[Index]) -> list[Index] | None:
        """Enters a loop for each size. None if there is no element."""
        indices = []
        for size in sizes:
            if (index := self.enter_loop(0, size)) is None:
                return None
            indices.append(index)
        return indices

    def leave(self, outer: Scope) -> None:
        scope = self.scope
        while scope.loops > outer.loops and scope.parent:
            if scope.counter:
                scope.counter.is_finished = True
            scope = scope.parent
        self.scope = outer

    # Memory

    def site(self, op: Operation, act: Act, operand: Value, view: View) -> Site:
        return Site(op, self.frame.calls, act, operand.name, view)

    def track(self, buffer: Buffer, is_full: bool) -> None:
        self.now += 1
        self.contents[buffer] = Contents(buffer, self.now, is_full)
        if isinstance(buffer.sizes, list):
            self.shapes.add(buffer)

    def is_written(self, view: View) -> bool:
        """Or else that is not for a read here to tell."""
        for buffer in view.buffers:
            contents = self.contents.get(buffer)
            if not contents or (contents.is_full and not contents.tainted_at):
                continue
            if contents.born > self.deferred_at and not contents.is_written(self.scope, self.now):
                return False
        return True

    def read(self, site: Site, indices: Indices, is_in_bounds: bool, value: Value | None) -> Read | None:
        """None if the elements are plainly written."""
        suspects = []
        for place in () if self.is_written(site.view) else locate(site.view, indices):
            contents = None if self.is_written(place.buffer) else self.contents[place.buffer]
            if contents and not contents.was_just_written(site.view, indices, self.scope):
                gaps = contents.gaps(self.scope, place.coordinates)
                if gaps != [] or contents.tainted_at:
                    suspects.append(Suspect(place, gaps))
        if not suspects:
            return None
        self.now += 1
        read = Read(self.now, site, self.scope, suspects, is_in_bounds, value, self.frame.scopes)
        self.reads.append(read)
        if value:
            self.frame.reads[value] = read
        return read

    def write(self, site: Site, indices: Indices | None, source: Read | None = None) -> Write:
        """Without indices, all of the buffer."""
        self.now += 1
        write = Write(self.now, site, self.scope, indices)
        if source:
            source.copies.append(write)
        for buffer in site.view.buffers:
            if contents := self.contents.get(buffer):
                contents.add(write, may_taint=bool(source))
        return write

    def fill(self, op: Operation, operand: Value, view: View) -> None:
        """Writes all of the view."""
        outer = self.scope
        if view.is_whole and len(view.buffers) == 1:
            contents = self.contents.get(view.buffers[0])
            if contents and outer is contents.buffer.scope and not contents.tainted_at:
                contents.is_full = True
            elif contents:
                self.write(self.site(op, Act.WRITES, operand, view), None)
        elif (indices := self.enter_elements(view.sizes or ())) is not None:
            self.write(self.site(op, Act.WRITES, operand, view), indices)
        self.leave(outer)

    def escape(self, view: View) -> None:
        """From now on, anything may be written to it."""
        for buffer in view.buffers:
            if (contents := self.contents.get(buffer)) and not contents.has_escaped:
                if buffer.op and self.scope.loops > buffer.scope.loops:
                    # The reads of later trips have been met already.
                    self.write(Site(buffer.op, (), Act.WRITES, buffer.name, buffer), None)
                contents.escape(self.now)

    def escape_all(self, values: Iterable[Value], frame: Frame | None = None) -> None:
        known = (frame or self.frame).known
        for value in values:
            if isinstance(view := known.get(value), View):
                self.escape(view)
