"""Boolean functions as binary decision diagrams, and the few operations on them that the library lacks.

The topmost variables spell the number of the allocation site that is being followed. Below them, newer
variables stand above older ones, so that adding a condition to a long history costs one node.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from operator import or_
from threading import current_thread
from typing import TypeAlias

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import BooleanOperator

from memlint.checks.ownership.guard import require_room, stop_if_left_behind
from memlint.errors import TOO_ENTANGLED, BudgetError

Bit: TypeAlias = BDDFunction

MAX_NODES = 1 << 23
_BYTES_PER_NODE = 32
MAX_COLLECTIONS = 25
_NODES_BETWEEN_COLLECTIONS = 1 << 21
MAX_SITE_BITS = 20
_FEW_FUNCTIONS = 16
# A manager for many variables is slow to make and to use, and most functions do with few.
MANAGER_SIZES = (1 << 14, 1 << 16, 1 << 18)
# A small cache of results is quicker, unless one value may be so many buffers that its diagram outgrows it.
_SMALL_CACHE, _LARGE_CACHE, _WIDE = 1 << 16, 1 << 20, 64

# A function apart from any manager: rows of (key, row if true, row if false). Rows 0 and 1 are constants.
Formula = tuple[tuple[Hashable, int, int], ...] | bool


class OutOfVariables(BudgetError):
    pass


class Swelling(Exception):
    """A diagram has outgrown `Logic.most_nodes`."""


class _Manager:
    def __init__(self, variables: int, cache: int) -> None:
        require_room(MAX_NODES * _BYTES_PER_NODE)
        self.diagrams = BDDManager(MAX_NODES, cache, 1)
        self.diagrams.add_vars(variables)
        self.thread = current_thread()
        self.collect_above = _NODES_BETWEEN_COLLECTIONS
        self.codes: dict[tuple[int, int, int], Bit] = {}

    def is_usable(self) -> bool:
        # A thread that was left behind may still be at work in its manager.
        is_ours = self.thread is current_thread()
        return is_ours and self.diagrams.approx_num_inner_nodes() <= _NODES_BETWEEN_COLLECTIONS


_managers: dict[tuple[int, int], _Manager] = {}


def _manager(variables: int, cache: int) -> _Manager:
    """One that has room, however much the functions before this one took."""
    key = variables, cache
    if key in _managers and not _managers[key].is_usable():
        del _managers[key]
    if key not in _managers:
        _managers[key] = _Manager(variables, cache)
    return _managers[key]


class Logic:
    """The variables of one function. Functions share a manager, but never a diagram's meaning."""

    def __init__(self, sites: int, variables: int, widest_alias_set: int) -> None:
        self._manager = _manager(variables, _LARGE_CACHE if widest_alias_set > _WIDE else _SMALL_CACHE)
        self._limit = variables
        self.variable = self._manager.diagrams.var
        self.true = self._manager.diagrams.true()
        self.false = self._manager.diagrams.false()
        self.sites = sites
        self.site_bits = (sites - 1).bit_length()
        if self.site_bits > MAX_SITE_BITS:
            raise BudgetError(f"it has more than {1 << MAX_SITE_BITS:,} allocations")
        self.newest = variables
        # Of one diagram that is being built up step by step.
        self.most_nodes: int | None = None
        self._collections = 0
        self._unions: dict[frozenset[int], Bit] = {}

    def new_variable(self) -> int:
        self.newest -= 1
        if self.newest < MAX_SITE_BITS:
            raise OutOfVariables(f"it depends on more than {self._limit:,} unknown conditions")
        return self.newest

    def collect_garbage(self) -> None:
        """Collect at fixed points, so that whether a function fits does not depend on a background thread."""
        stop_if_left_behind()
        manager = self._manager
        if manager.diagrams.approx_num_inner_nodes() > manager.collect_above:
            manager.diagrams.gc()
            live = manager.diagrams.num_inner_nodes()
            self._collections += 1
            if live > MAX_NODES - _NODES_BETWEEN_COLLECTIONS or self._collections > MAX_COLLECTIONS:
                raise BudgetError(TOO_ENTANGLED)
            manager.collect_above = live + _NODES_BETWEEN_COLLECTIONS

    def watched(self, function: Bit) -> Bit:
        if self.most_nodes and function.node_count() > self.most_nodes:
            raise Swelling
        return function

    def site(self, number: int, bit: int = 0) -> Bit:
        if bit == self.site_bits:
            return self.true
        key, codes = (self.site_bits, bit, number), self._manager.codes
        if key not in codes:
            rest = self.site(number >> 1, bit + 1)
            codes[key] = self.variable(bit) & rest if number & 1 else self.variable(bit).imp_strict(rest)
        return codes[key]

    def any_site(self, numbers: frozenset[int]) -> Bit:
        if numbers not in self._unions:
            self._unions[numbers] = self.any(map(self.site, numbers))
        return self._unions[numbers]

    def by_site(self, function: Bit, bit: int = 0, number: int = 0) -> Iterator[tuple[int, Bit]]:
        """Each site for which the function can hold, with what remains of it there."""
        if function.satisfiable() and number < self.sites:
            if bit == self.site_bits:
                yield number, function
                return
            high, low = (function.node_var() == bit and function.cofactors()) or (function, function)
            yield from self.by_site(low, bit + 1, number)
            yield from self.by_site(high, bit + 1, number | 1 << bit)

    def site_by_site(self, combine: Callable[[Bit, Bit], Bit], first: Bit, second: Bit) -> Bit:
        """`combine`, applied below the variables of the site, which its many steps then need not pass."""
        results: dict[tuple[Bit, Bit], Bit] = {}

        def descend(first: Bit, second: Bit) -> Bit:
            if (result := results.get((first, second))) is None:
                tops = [self.site_bits if (top := f.node_var()) is None else top for f in (first, second)]
                if (bit := min(tops)) >= self.site_bits:
                    result = combine(first, second)
                else:
                    high1, low1 = (tops[0] == bit and first.cofactors()) or (first, first)
                    high2, low2 = (tops[1] == bit and second.cofactors()) or (second, second)
                    result = self.variable(bit).ite(descend(high1, high2), descend(low1, low2))
                results[first, second] = result
            return result

        return descend(first, second)

    def at_site(self, function: Bit, number: int) -> Bit:
        while (bit := function.node_var()) is not None and bit < self.site_bits:
            function = (function.cofactors() or (function, function))[not number >> bit & 1]
        return function

    def any(self, functions: Iterable[Bit]) -> Bit:
        # In pairs, so that many functions do not each have to be merged into all before them.
        level = list(functions) or [self.false]
        if len(level) > _FEW_FUNCTIONS:
            # Neighbours in the order of variables have small unions.
            level.sort(key=lambda function: function.node_var() or 0)
        while len(level) > 1:
            level = [*map(or_, level[::2], level[1::2]), *level[len(level) & ~1 :]]
        return level[0]

    def all(self, functions: Iterable[Bit]) -> Bit:
        result = self.true
        for function in functions:
            result &= function
        return result

    def all_from_below(self, functions: list[Bit]) -> Bit:
        """Each function then adds to the top of the others, and those that depend on the site come last."""
        result = self.true
        for function in sorted(functions, key=lambda function: -(function.node_var() or 0)):
            result = self.watched(result & function)
        return result

    def all_hiding(self, functions: list[Bit], hidden: list[int]) -> Bit:
        """Whether some values of `hidden` satisfy all. Many functions have them hidden early."""
        if len(functions) <= _FEW_FUNCTIONS:
            return self.all_from_below(functions).exists(self.cube(hidden))
        result = self.true
        for function, finished in zip(functions, _last_uses(functions, set(hidden)), strict=True):
            result = self.watched(both(result, function, self.cube(finished)))
        return result

    def top_variable(self, function: Bit) -> int:
        """The highest variable below those of the site, for some site at which the function can hold."""
        return next((rest.node_var() or 0 for _, rest in self.by_site(function)), 0)

    def cube(self, variables: Iterable[int]) -> Bit:
        return self.all(map(self.variable, sorted(variables, reverse=True)))

    def forget(self, function: Bit, unwanted: Callable[[int], bool]) -> Bit:
        return function.exists(self.cube(filter(unwanted, support(function))))

    def solve(
        self, constraint: Bit, outputs: list[Bit], hidden: set[int], choice: Callable[[int], Bit]
    ) -> tuple[Bit, list[Bit]]:
        """Rewrite `outputs` without the `hidden` variables, to take just the values that `constraint` allows.

        Where output i is left a choice, `choice(i)` supplies a new variable to make it. Also returns when the
        constraint can be met at all. Nothing of the constraint need be remembered afterwards.
        """
        expiring = _last_uses(outputs, hidden)
        used = set().union(*expiring)
        constraint = constraint.exists(self.cube(hidden - used))
        remaining = self.cube(used)
        possible = constraint.exists(remaining)
        solved = []
        for index, output in enumerate(outputs):
            can_hold = both(constraint, output, remaining)
            either = can_hold & both(constraint, ~output, remaining)
            solved.append(either.ite(choice(index), can_hold) if either.satisfiable() else can_hold)
            constraint = both(constraint, output.equiv(solved[-1]), self.cube(expiring[index]))
            self.watched(constraint)
        return possible, solved

    def build(self, formula: Formula, meaning: Callable[[Hashable], Bit]) -> Bit:
        if isinstance(formula, bool):
            return self.true if formula else self.false
        rows = [self.false, self.true]
        for key, high, low in formula:
            rows.append(meaning(key).ite(rows[high], rows[low]))
        return rows[-1]


def _last_uses(functions: list[Bit], variables: set[int]) -> list[set[int]]:
    """For each function, those of the variables that no later one depends on."""
    later: set[int] = set()
    last_uses = []
    for function in reversed(functions):
        last_uses.append((support(function) & variables) - later)
        later |= last_uses[-1]
    return last_uses[::-1]


def both(left: Bit, right: Bit, hidden: Bit) -> Bit:
    """Whether some values of the variables in the cube `hidden` satisfy both functions."""
    return left.apply_exists(BooleanOperator.AND, right, hidden)


def support(function: Bit) -> set[int]:
    variables: set[int] = set()
    seen, pending = {function}, [function]
    while pending:
        node = pending.pop()
        if (variable := node.node_var()) is not None:
            variables.add(variable)
            for child in node.cofactors() or ():
                if child not in seen:
                    seen.add(child)
                    pending.append(child)
    return variables


def export(function: Bit, keys: Mapping[int, Hashable]) -> Formula:
    rows: list[tuple[Hashable, int, int]] = []
    numbers: dict[Bit, int] = {}

    def row(node: Bit) -> int:
        variable, children = node.node_var(), node.cofactors()
        if variable is None or children is None:
            return node.valid()
        if node not in numbers:
            rows.append((keys[variable], row(children[0]), row(children[1])))
            numbers[node] = len(rows) + 1
        return numbers[node]

    return tuple(rows) if row(function) > 1 else function.valid()
