"""Where an op runs: the loops around it and the conditions that lead to it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from memlint.solve.counters import EVERY_LOOP, Counter
from memlint.solve.expressions import (
    MAX_WEIGHT,
    CompoundKind,
    Index,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    negation,
    operands_of,
    substituted,
    symbols_of,
    weight,
)

# Under more loops and conditions than this, only intervals decide.
MAX_HEIGHT = 200
_MAX_WAYS_APART = 32


class Scope:
    """Its parent, narrowed by one loop or one condition."""

    __slots__ = ("_condition", "_guards", "counter", "guard", "height", "is_fact", "loops", "parent", "ways")

    def __init__(
        self, parent: Scope | None, counter: Counter | None = None, guard: Index = 1, is_fact: bool = False
    ) -> None:
        self.parent = parent
        self.counter = counter
        self.guard = guard
        # The guard skips nothing: where it does not hold, the program has ended.
        self.is_fact = is_fact
        # Those that have met in it, if it is a junction's.
        self.ways: Sequence[Scope] = ()
        self._condition: Index | None = None if parent else 1
        self._guards: list[Index] | None = None
        self.height: int = parent.height + 1 if parent else 0
        self.loops: int = counter.depth if counter else parent.loops if parent else 0

    @staticmethod
    def anywhere() -> Scope:
        """What is not known there may change at any time."""
        scope = Scope(None)
        scope.loops = EVERY_LOOP
        return scope

    def guards(self) -> list[Index]:
        """What the conditions say, and that each loop has a trip."""
        if self._guards is None:
            own = (it for it in operands_of(CompoundKind.ALL, self._entered) if it != 1)
            self._guards = [
                *own,
                *(self.parent.guards() if self.parent and self.height <= MAX_HEIGHT else ()),
            ]
        return self._guards

    @property
    def _entered(self) -> Index:
        return at_least(self.counter.upper, self.counter.lower + 1) if self.counter else self.guard

    def hangs_on_unknown(self) -> bool:
        """Whether it is ever reached is for the program to decide, in a way that is not followed."""
        each = (it._entered for it in self.outwards() if not it.is_fact and (not it.counter or it.counter.op))
        return not all(symbol.is_free for symbol in symbols_of(*each))

    def where(self, guard: Index, is_fact: bool = False) -> Scope | None:
        """None if that is nowhere."""
        if isinstance(guard, int):
            return self if guard else None
        if guard.weight > MAX_WEIGHT:
            guard = self.unknown_flag()
        return Scope(self, None, guard, is_fact)

    def unknown_flag(self) -> Index:
        return at_least(Symbol(Origin.OPAQUE, self.loops, 0, 1), 1)

    def fork(self, count: int) -> list[Scope]:
        """So many ways on, of which an unknown one is taken."""
        ways = [self]
        while len(ways) < count:
            way = ways.pop(0)
            flag = way.unknown_flag()
            ways += Scope(way, guard=flag), Scope(way, guard=negation(flag))
        return ways

    def outwards(self, until: Scope | None = None) -> Iterator[Scope]:
        scope = self
        while scope.parent and scope is not until:
            yield scope
            scope = scope.parent

    def lies_in(self, outer: Scope) -> bool:
        return not outer.parent or outer in self.outwards()

    def counters(self) -> list[Counter]:
        """From the outermost."""
        return [scope.counter for scope in self.outwards() if scope.counter][::-1]

    @property
    def condition(self) -> Index:
        """That it is reached."""
        if self._condition is None:
            own = self.counter.takes({}) if self.counter else self.guard
            self._condition = all_of(self.parent.condition if self.parent else 1, own)
        return self._condition

    def is_taken(self, values: Mapping[Symbol, Index]) -> Index:
        """That it is not skipped, with these values in place of some symbols."""
        scopes = (scope for scope in self.outwards() if not scope.is_fact)
        return all_of(
            *(it.counter.takes(values) if it.counter else substituted(it.guard, values) for it in scopes)
        )


def join(ways: Sequence[Scope], is_end_of: Scope | None = None) -> tuple[Scope, list[Index]]:
    """Where several ways meet, and for each the condition that it was that one.

    If they are all the ways out of a scope, not to get here is to have ended.
    """
    if len(ways) == 1 and is_end_of in (None, ways[0]):
        return ways[0], [1]
    common = is_end_of or ways[0]
    for way in ways:
        while way is not common and way.parent:
            if common.parent and common.height >= way.height:
                common = common.parent
            else:
                way = way.parent
        if not way.parent:
            common = way
    conditions = [_between(common, way) for way in ways]
    merged = _without_branches(ways)
    if len(merged) > 1 and any(it.ways for it in merged):
        # One side of a branch may have met another way before it meets the other side.
        merged = min(merged, _without_branches(_apart(merged, common)), key=len)
    guard = any_of(*(_between(common, way) for way in merged))
    if is_end_of and weight(guard) > MAX_WEIGHT:
        return common, conditions
    is_fact = bool(is_end_of) or all(it.is_fact for way in merged for it in way.outwards(common))
    if (scope := common.where(guard, is_fact) or common) is not common and not is_fact:
        scope.ways = merged
    return scope, conditions


def _apart(ways: Sequence[Scope], common: Scope) -> list[Scope]:
    """With the ways that have met in place of each junction."""
    found, pending = list[Scope](), [*ways]
    for way in pending:
        if way.ways and way is not common and len(pending) < _MAX_WAYS_APART:
            pending += way.ways
        else:
            found.append(way)
    return found


def _between(outer: Scope, inner: Scope) -> Index:
    return all_of(*(scope.guard for scope in inner.outwards(outer)))


def _without_branches(ways: Sequence[Scope]) -> list[Scope]:
    """The same ways, with the two sides of any branch replaced by what led to it."""
    found: dict[tuple[Scope | None, Index], Scope] = {}
    for way in ways:
        while way.parent and found.pop((way.parent, negation(way.guard)), None):
            way = way.parent
        found[way.parent, way.guard] = way
    return list(found.values())
