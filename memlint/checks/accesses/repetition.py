"""What the values that a loop carries are in each trip, and how many trips a loop with a test makes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence

from memlint.checks.accesses.scopes import EVERY_LOOP, Counter
from memlint.checks.accesses.views import View
from memlint.checks.accesses.walk import Walk
from memlint.dialects.effects import Passes
from memlint.ir import Block, Operation, Region, Value
from memlint.ir.types import Integer
from memlint.solve.expressions import (
    Compound,
    Index,
    Kind,
    Origin,
    Symbol,
    Term,
    at_least,
    holds,
    linear,
    maximum,
    minimum,
    negation,
    operands_of,
    select,
    substituted,
    symbols_of,
)


class Repetition:
    """The arguments hold their first values when it is made. Each of `returning` gives them their next."""

    def __init__(self, walk: Walk, arguments: Sequence[Value], returning: Sequence[Sequence[Value]]) -> None:
        self.walk = walk
        self.known = walk.frame.known
        self.outer = walk.scope
        self.arguments = arguments
        self.returning = [values for values in returning if len(values) == len(arguments)]
        # The memrefs that are the same in each trip.
        self.steady: list[Value] = []
        self.first: dict[Value, Index] = {}
        # What stands for each integer in an arbitrary trip, and what it then becomes.
        self.now: dict[Value, Symbol] = {}
        self.next: dict[Value, Index] = {}
        # How far the counter gets, in steps of `stride`, if the trips can be counted.
        self.counter: Index = 0
        self.stride = 1
        self.final: Index | None = None
        self.skips_last_test: Operation | None = None
        for position, argument in enumerate(arguments):
            found = self.known.pop(argument, None)
            if isinstance(found, View):
                if self.returning and all(self._origin(it[position]) is argument for it in self.returning):
                    self.known[argument] = found
                    self.steady.append(argument)
                else:
                    walk.escape(found)
            elif isinstance(found, (int, Term)) and len(self.returning) == len(returning):
                self.first[argument] = found

    def _origin(self, value: Value) -> Value:
        """Looks through inner loops that pass a value on unchanged, as bufferized tiles do."""
        op = value.owner
        if (
            isinstance(op, Operation)
            and self.walk.program.effects(op).passes is Passes.RESULTS
            and op.regions
        ):
            back = op.results.index(value) - len(op.results)
            arguments, passed = op.regions[0].blocks[0].arguments, yielded(op.regions[0])
            is_whole = min(len(arguments), len(passed), len(op.operands)) >= -back
            if is_whole and self._origin(passed[back]) is arguments[back]:
                return self._origin(op.operands[back])
        return value

    def carry(self, values: Sequence[Value]) -> None:
        """Any other memref that comes round is not followed."""
        pairs = zip(self.arguments, values, strict=False)
        self.walk.escape_all(value for argument, value in pairs if argument not in self.steady)

    def look_ahead(self, test: Value | None = None, forwarded: Iterable[tuple[Value, Value]] = ()) -> Index:
        """Works out the next values, and gives the test's."""
        frame = self.walk.frame
        with frame.looking_ahead():
            self.now = {argument: Symbol(Origin.OPAQUE, EVERY_LOOP) for argument in self.first}
            self.known.update(self.now)
            for target, value in forwarded:
                if isinstance(frame.program.type_of(target), Integer):
                    self.known[target] = frame.integer(value)
            for position, argument in enumerate(self.arguments):
                if argument in self.first:
                    following = {frame.integer(values[position]) for values in self.returning}
                    if len(following) == 1:
                        self.next[argument] = following.pop()
            return holds(frame.integer(test)) if test else 1

    def after(self, distance: Index, stride: int) -> dict[Value, Index]:
        """The integers that grow evenly, once a counter has gone so far in such strides."""
        values = {}
        for argument, following in self.next.items():
            if isinstance(step := following - self.now[argument], int):
                growth = distance // stride * step if step % stride else distance * (step // stride)
                values[argument] = self.first[argument] + growth
        return values

    def at(self, counter: Counter, position: Index) -> dict[Value, Index]:
        """Those, and the integers that the counter of the trip before decides."""
        values = self.after(position - counter.lower, counter.step)
        for argument, following in self.next.items():
            if argument not in values and _is_foreseeable(following):
                earlier = substituted(following, {counter: position - counter.step})
                values[argument] = select(at_least(counter.lower, position), self.first[argument], earlier)
        return values

    # Loops with a test

    def begin(
        self,
        test: Operation | None,
        goes_on_if: bool,
        is_prompt: bool,
        loop: Operation | None,
        forwarded: Iterable[tuple[Value, Value]] = (),
    ) -> bool:
        """Enters the loop, if it has a trip. A prompt test ends the first block."""
        walk = self.walk
        flag = self.look_ahead(test.operands[0] if test else None, forwarded)
        limit = self._limit(flag if goes_on_if else negation(flag)) if test else None
        if limit is None or not test:
            self.counter = walk.enter_unknown_loop()
            self.known.update(self.after(self.counter, 1))
            return True
        self.final = maximum(limit // self.stride + 1, 0) * self.stride
        if is_prompt and walk.handlers.skip(test.block.operations):
            # The trip that fails the test does nothing, so the loop is like any counted one.
            self.skips_last_test = test
        counter = walk.enter_loop(0, (limit if self.skips_last_test else self.final) + 1, self.stride, loop)
        if counter is None:
            return False
        self.counter = counter
        self.known.update(self.after(counter, self.stride))
        if (
            self.skips_last_test
            and test.operands[0] not in self.known
            and not walk.frame.scope_of(test.operands[0])
        ):
            self.known[test.operands[0]] = int(goes_on_if)
        return True

    def _limit(self, goes_on: Index) -> Index | None:
        """The greatest distance at which the loop goes on. It sets the stride."""
        trip = Symbol(Origin.COUNTER, 0)
        values = {self.now[argument]: value for argument, value in self.after(trip, 1).items()}
        margins, slopes = [], set()
        for part in operands_of(Kind.ALL, substituted(goes_on, values)):
            if not (isinstance(part, Compound) and part.kind is Kind.TEST):
                return None
            slopes.add(slope := linear(part.operands[0])[0].get(trip, 0))
            margins.append(part.operands[0] - trip * slope)
        if (
            len(slopes) > 1
            or slope >= 0
            or trip in symbols_of(*margins)
            or not all(map(_is_foreseeable, margins))
        ):
            return None
        self.stride = -slope
        return minimum(*margins)

    def end(self, blocks: Collection[Block]) -> bool:
        """Leaves the loop. If its trips were counted, says so, and its values are those of the last."""
        walk = self.walk
        walk.leave(self.outer)
        if self.final is None:
            return False
        test = self.skips_last_test
        for block in [test.block] if test else blocks:
            for value in (*block.arguments, *(result for op in block.operations for result in op.results)):
                found = self.known.get(value)
                if isinstance(found, View) and value not in self.arguments:
                    if _is_used_later(value, blocks):
                        walk.escape(found)
                    del self.known[value]
                elif isinstance(found, (int, Term)) and test:
                    del self.known[value]
                elif isinstance(found, Term) and isinstance(self.counter, Symbol):
                    self.known[value] = substituted(found, {self.counter: self.final})
        if test:
            walk.frame.scopes[test.block] = self.outer
        self.known.update(self.after(self.final, self.stride))
        return True


def yielded(region: Region) -> Sequence[Value]:
    operations = region.blocks[0].operations
    return operations[-1].operands if operations and len(region.blocks) == 1 else ()


def _is_used_later(value: Value, loop: Collection[Block]) -> bool:
    """Outside the loop, or by a terminator that may pass it there."""
    for user in value.users:
        op: Operation | None = user
        while op and op.block not in loop:
            op = op.parent
        if not op or user is op.block.operations[-1]:
            return True
    return False


def _is_foreseeable(index: Index) -> bool:
    """It depends on nothing that the loop carries or loads."""
    return all(symbol.depth < EVERY_LOOP for symbol in symbols_of(index))
