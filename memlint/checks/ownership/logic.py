"""Boolean functions as binary decision diagrams, and the few operations on them that the library lacks.

The topmost variables spell the number of the allocation site that is being followed. The others come in
blocks. Within one they stand in the order of the program, so that a diagram is no wider than the program has
states. Newer blocks stand above older ones, so that adding to a long history does not rebuild it. Each band
of variables has blocks of its own: the diagrams of unrelated bands then add up, and do not multiply.
"""

import os
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from operator import or_
from typing import TypeAlias

from oxidd.bdd import BDDFunction, BDDManager
from oxidd.util import BooleanOperator

from memlint.checks.ownership.stack import require_room, stop_if_interrupted
from memlint.errors import TOO_ENTANGLED, BudgetError

Bit: TypeAlias = BDDFunction

# For the helper thread of each manager, which stays idle, and would otherwise reserve 1 GiB.
os.environ.setdefault("OXIDD_STACK_SIZE", str(2 << 20))

# The nodes that a function may make on one rung, and how many more for each of its steps.
BUDGET, BUDGET_PER_STEP, _LAST_RESORT = 300_000, 500, 3
# Room for all of a budget is reserved at once, which for this one takes 2 GiB.
_MAX_BUDGET = 50_000_000
# The nodes of any one diagram, and how many more for each site and parameter.
_LARGEST, _LARGEST_PER_BUFFER = 30_000, 50
_NODES_BETWEEN_COUNTS = 1_000
# The dead nodes that earlier functions may leave in a manager.
_LEFT_OVER = 1 << 18
_BYTES_PER_NODE, _LARGEST_CACHE = 32, 1 << 18
_FEW_FUNCTIONS = 16
# A manager for many variables is slow to make and to use, and most functions do with few.
_FEW_VARIABLES, MAX_VARIABLES = 1 << 14, 1 << 18
# The variables in a block of a band, and in any other.
_BAND, _BLOCK = 16, 1024
# A function of more steps is mostly one thing after another, for which smaller blocks are cheaper.
_LONG = 6_000

# A function apart from any manager: rows of (key, row if true, row if false). Rows 0 and 1 are constants.
Formula = tuple[tuple[Hashable, int, int], ...] | bool


class OutOfVariables(BudgetError):
    pass


class _Manager:
    """Hands out each variable once: those for sites from the top, and the others from the bottom."""

    def __init__(self, variables: int, nodes: int) -> None:
        require_room(nodes * _BYTES_PER_NODE)
        self.diagrams = BDDManager(nodes, min(nodes >> 4, _LARGEST_CACHE), 1)
        self.diagrams.add_vars(variables)
        self.nodes, self.alive, self.top, self.bottom = nodes, 0, 0, variables

    def has_room(self, variables: int, nodes: int) -> bool:
        count = self.diagrams.approx_num_inner_nodes
        if count() > self.alive + _LEFT_OVER:
            self.diagrams.gc()
            self.alive = count()
        return self.bottom - self.top >= variables and count() + nodes <= self.nodes


_managers: dict[tuple[int, int], _Manager] = {}


def _rounded(size: int) -> int:
    """Up to a power of four, so that few managers serve all."""
    return 1 << ((size - 1).bit_length() + 1 & ~1)


def _manager(variables: int, budget: int) -> _Manager:
    """One that has room, however much the functions before this one took."""
    nodes = budget * 9 // 8  # Near its end, the library begins to collect by itself.
    key = _rounded(max(variables, _FEW_VARIABLES)), _rounded(_LEFT_OVER + nodes)
    if not (key in _managers and _managers[key].has_room(variables, nodes)):
        _managers[key] = _Manager(*key)
    return _managers[key]


class Logic:
    """The variables of one function, and the work that it may do.

    Functions share a manager, but no variable and so no node. The nodes that one makes are thus its own
    doing, and are the measure of its work.
    """

    def __init__(self, sites: int, parameters: int, variables: int, size: int, is_last_resort: bool) -> None:
        scale = _LAST_RESORT if is_last_resort else 1
        budget = min((BUDGET + BUDGET_PER_STEP * size) * scale, _MAX_BUDGET)
        manager = self._manager = _manager(variables, budget)
        self._nodes = manager.diagrams.approx_num_inner_nodes
        self._limit: float = self._nodes() + budget
        self._counted_at = self._nodes()
        self._largest = (_LARGEST + _LARGEST_PER_BUFFER * (sites + parameters)) * scale
        self._collections = manager.diagrams.gc_count()
        self._lowest = manager.bottom - variables
        self.variable = manager.diagrams.var
        self.true = manager.diagrams.true()
        self.false = manager.diagrams.false()
        self.sites = sites
        self.site_variables = range(manager.top, manager.top + (sites - 1).bit_length())
        manager.top = self.site_variables.stop
        self._lowest += len(self.site_variables)
        # The other variables, as they were made.
        self.made: list[int] = []
        # The position of each among those.
        self.age: dict[int, int] = {}
        # The band of those that are made now, and the variables that each band has left.
        self.band: int | None = None
        self._block = min(_BLOCK if size < _LONG else _BLOCK // 16, variables // 4)
        self._bands: dict[int | None, list[int]] = {}
        self._codes: dict[tuple[int, int], Bit] = {}
        self._unions: dict[frozenset[int], Bit] = {}

    def new_variable(self) -> int:
        if not self._bands.get(self.band):
            manager, count = self._manager, self._block if self.band is None else _BAND
            if manager.bottom - count <= max(self._lowest, manager.top):
                raise OutOfVariables(TOO_ENTANGLED)
            manager.bottom -= count
            self._bands[self.band] = list(reversed(range(manager.bottom, manager.bottom + count)))
        self.made.append(self._bands[self.band].pop())
        self.age[self.made[-1]] = len(self.made)
        return self.made[-1]

    def spend(self, work: int = 0) -> None:
        """Counts work that makes no nodes, and stops a function that has done too much."""
        stop_if_interrupted()
        self._limit -= work
        if self._nodes() > self._limit:
            raise BudgetError(TOO_ENTANGLED)

    def watched(self, function: Bit) -> Bit:
        """The library cannot be interrupted, and one operation on large diagrams can take very long."""
        self.spend()
        # To count takes time in proportion to the manager, and only new nodes make a diagram grow.
        if (nodes := self._nodes()) > self._counted_at + _NODES_BETWEEN_COUNTS:
            self._counted_at = nodes
            if function.node_count() > self._largest:
                raise BudgetError(TOO_ENTANGLED)
        return function

    def finish(self) -> None:
        """What is asked of the diagrams from now on is only bounded by the manager's room."""
        self.spend()
        if self._manager.diagrams.gc_count() != self._collections:
            raise BudgetError(TOO_ENTANGLED)  # It has filled the manager, which then cleared its traces.
        self._limit = float("inf")

    def collect_garbage(self) -> None:
        stop_if_interrupted()
        if self._nodes() > self._manager.nodes // 2:
            self._manager.diagrams.gc()

    def site(self, number: int, bit: int = 0) -> Bit:
        if bit == len(self.site_variables):
            return self.true
        if (bit, number) not in self._codes:
            variable, rest = self.variable(self.site_variables[bit]), self.site(number >> 1, bit + 1)
            self._codes[bit, number] = variable & rest if number & 1 else variable.imp_strict(rest)
        return self._codes[bit, number]

    def any_site(self, numbers: frozenset[int]) -> Bit:
        if numbers not in self._unions:
            self._unions[numbers] = self.any(map(self.site, numbers))
        return self._unions[numbers]

    def by_site(self, function: Bit, bit: int = 0, number: int = 0) -> Iterator[tuple[int, Bit]]:
        """Each site for which the function can hold, with what remains of it there."""
        if function.satisfiable() and number < self.sites:
            if bit == len(self.site_variables):
                yield number, function
                return
            is_asked = function.node_var() == self.site_variables[bit]
            high, low = (is_asked and function.cofactors()) or (function, function)
            yield from self.by_site(low, bit + 1, number)
            yield from self.by_site(high, bit + 1, number | 1 << bit)

    def site_by_site(self, combine: Callable[[Bit, Bit], Bit], first: Bit, second: Bit) -> Bit:
        """`combine`, applied below the variables of the site, which its many steps then need not pass."""
        results: dict[tuple[Bit, Bit], Bit] = {}
        end = self.site_variables.stop

        def descend(first: Bit, second: Bit) -> Bit:
            if (result := results.get((first, second))) is None:
                tops = [end if (top := f.node_var()) is None else top for f in (first, second)]
                if (bit := min(tops)) >= end:
                    result = combine(first, second)
                else:
                    high1, low1 = (tops[0] == bit and first.cofactors()) or (first, first)
                    high2, low2 = (tops[1] == bit and second.cofactors()) or (second, second)
                    result = self.variable(bit).ite(descend(high1, high2), descend(low1, low2))
                results[first, second] = result
            return result

        return descend(first, second)

    def at_site(self, function: Bit, number: int) -> Bit:
        sites = self.site_variables
        while (bit := function.node_var()) is not None and bit < sites.stop:
            function = (function.cofactors() or (function, function))[not number >> bit - sites.start & 1]
        return function

    def any(self, functions: Iterable[Bit]) -> Bit:
        # In pairs, so that many functions do not each have to be merged into all before them.
        level = list(functions) or [self.false]
        if len(level) > _FEW_FUNCTIONS:
            # Neighbours in the order of variables have small unions.
            level.sort(key=lambda function: function.node_var() or 0)
        while len(level) > 1:
            level = [*map(or_, level[::2], level[1::2]), *level[len(level) & ~1 :]]
            self.spend()
        return level[0]

    def first_of(self, options: list[tuple[Bit, Bit]]) -> Bit:
        """The value whose condition holds, given that just one does."""
        result = options[0][1]
        if len(options) > _FEW_FUNCTIONS // 2 and any(value != result for _, value in options):
            # `ite` would go through all earlier values again for each option.
            return self.any(condition & value for condition, value in options)
        for condition, value in options[1:]:
            result = condition.ite(value, result)
        return result

    def all(self, functions: Iterable[Bit]) -> Bit:
        result = self.true
        for function in functions:
            result &= function
        return result

    def all_from_below(self, functions: list[Bit]) -> Bit:
        """Each function then adds to the top of the others, and those that depend on the site come last."""
        result = self.true
        for function in sorted(functions, key=lambda function: -(function.node_var() or 0)):
            result = self.watched(result & self.watched(function))
        return result

    def all_hiding(self, functions: list[Bit], hidden: list[int]) -> Bit:
        """Whether some values of `hidden` satisfy all. Many functions have them hidden early."""
        if len(functions) <= _FEW_FUNCTIONS:
            return self.all_from_below(functions).exists(self.cube(hidden))
        result = self.true
        for function, finished in zip(functions, self._last_uses(functions, set(hidden)), strict=True):
            result = self.watched(both(result, self.watched(function), self.cube(finished)))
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
        self.watched(constraint)
        expiring = self._last_uses(outputs, hidden)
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
            self.spend(10)
            self.watched(constraint)
        return possible, solved

    def build(self, formula: Formula, meaning: Callable[[Hashable], Bit]) -> Bit:
        if isinstance(formula, bool):
            return self.true if formula else self.false
        rows = [self.false, self.true]
        for key, high, low in formula:
            rows.append(meaning(key).ite(rows[high], rows[low]))
            self.spend(1)
        return rows[-1]

    def _last_uses(self, functions: list[Bit], variables: set[int]) -> list[set[int]]:
        """For each function, those of the variables that no later one depends on."""
        seen: set[Bit] = set()
        last_uses = []
        for function in reversed(functions):
            last_uses.append(support(function, seen) & variables)
            variables = variables - last_uses[-1]
        self.spend(len(seen))
        return last_uses[::-1]


def both(left: Bit, right: Bit, hidden: Bit) -> Bit:
    """Whether some values of the variables in the cube `hidden` satisfy both functions."""
    return left.apply_exists(BooleanOperator.AND, right, hidden)


def support(function: Bit, seen: set[Bit] | None = None) -> set[int]:
    """Its variables, but for those that only lie below nodes that have been `seen`."""
    variables: set[int] = set()
    seen, pending = set() if seen is None else seen, [function]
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
