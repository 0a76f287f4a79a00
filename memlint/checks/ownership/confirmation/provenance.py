"""Finds the variables of a condition that stand for more than is known.

A variable that a loop carries or leaves, or that a call makes, sums up comparisons that are hidden by now. If
those may contradict each other, it is a guess. So is one that compares an integer of which nothing is known,
though the file says what it is.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cache, cached_property
from itertools import islice, pairwise

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.confirmation.facts import are_entangled
from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit, support
from memlint.checks.ownership.run import Run
from memlint.checks.ownership.symbols import Atom, Quantity, reachable
from memlint.core.graph import Extent, Kind, Loaded, Order, Uninterpreted
from memlint.ir.functions import Function

_MAX_TRIPS_WATCHED = 100


class Origins:
    """Of the variables in the runs of one module."""

    def __init__(self, runs: Mapping[Function, Run]) -> None:
        self.runs = runs
        self.support = cache(support)
        self.summaries: dict[Function, Provenance | None] = {}

    def of_summary(self, function: Function) -> Provenance | None:
        if function not in self.summaries:
            # Within a recursion, the outermost look decides.
            self.summaries[function] = None
            if run := self.runs.get(function):
                self.summaries[function] = Provenance(
                    self, run, run.frames.root.outputs, None, is_summary=True
                )
        return self.summaries[function]


class Provenance:
    def __init__(
        self,
        origins: Origins,
        run: Run,
        conditions: list[Bit],
        site: int | None,
        is_called: bool = False,
        is_summary: bool = False,
    ) -> None:
        """If it `is_called`, callers supply the arguments, and know what they are."""
        self.origins = origins
        self.run = run
        self.site = site
        self.is_called = is_called or is_summary
        self.all_atoms = run.values.integers.atoms
        self.sources = self._sources(conditions)
        self.atoms = {it: self.all_atoms[it] for it in self.sources if it in self.all_atoms}
        guesses = {variable for variable, atom in self.atoms.items() if self._is_guess(variable, atom)}
        guesses |= (
            self._of_loops() | self._of_calls() | self.sources.keys() & run.values.guesses.doubts.keys()
        )
        if is_summary:
            guesses |= self._of_summary()
        self.suspects = self._with_dependents(guesses)

    def _at_site(self, function: Bit) -> Bit:
        return function if self.site is None else self.run.logic.at_site(function, self.site)

    def _support(self, functions: Iterable[Bit]) -> set[int]:
        return set().union(*(self.origins.support(self._at_site(function)) for function in functions))

    def _sources(self, conditions: list[Bit], through_comparisons_only: bool = False) -> dict[int, set[int]]:
        """Each variable that the conditions rest on, with those that it sums up."""
        sources: dict[int, set[int]] = {}
        pending = sorted(self._support(conditions))
        for variable in pending:
            if variable not in sources:
                origin = self.run.frames.origins.get(variable)
                follows = origin and (variable in self.all_atoms or not through_comparisons_only)
                sources[variable] = self._support(origin.functions) if origin and follows else set()
                pending += sorted(sources[variable])
        return sources

    def _with_dependents(self, variables: set[int]) -> set[int]:
        dependents = defaultdict(list)
        for variable, sources in self.sources.items() if variables else ():
            for source in sources:
                dependents[source].append(variable)
        for variable in (pending := list(variables)):
            new = [it for it in dependents[variable] if it not in variables]
            variables.update(new)
            pending += new
        return variables

    def _is_guess(self, variable: int, atom: Atom) -> bool:
        # Past the limit on inputs, callers are not asked.
        is_unasked = self.is_called and variable not in self.run.frames.inputs
        if is_unasked and all(unknown.argument is not None for unknown in atom.unknowns()):
            return True
        return any(map(self._is_undescribed, _below(atom)))

    def _is_undescribed(self, symbol: Quantity) -> bool:
        """The file says what it is, but the analysis does not know."""
        if isinstance(symbol.how, Extent):
            buffer = symbol.args[0].symbol
            is_foreign = buffer and not (buffer.choices or self._is_undescribed(buffer))
            return not (
                symbol.how.view is None or (is_foreign and buffer and buffer.term.value is symbol.how.view)
            )
        if isinstance(symbol.how, Uninterpreted) and symbol.how.is_arithmetic:
            # A sum of unknowns may be any number, but a root or a count of bits may not.
            return not symbol.operands or len(symbol.args) == 1
        if isinstance(symbol.how, Uninterpreted) and (
            whole := symbol.args[0].symbol if symbol.args else None
        ):
            # It picks from a vector or a tensor, which the function may have made of its own numbers.
            return isinstance(whole.how, Uninterpreted) and (
                whole.how.is_arithmetic or self._is_undescribed(whole)
            )
        if isinstance(symbol.how, Loaded):
            return symbol in self._rivals
        # Where the function's objects lie is nobody's choice, and two such tests may be related.
        if symbol.term.kind is Kind.ADDRESS or (symbol.is_counter and self.run.aliases.of(symbol.term)):
            return True
        if isinstance(symbol.how, Order):
            is_alone = sum(isinstance(it.x.how, Order) for it in self.atoms.values()) == 1
            is_own = any(self.run.aliases.of(term) - {OUTSIDE} for term in symbol.term.args)
            return self.is_called or is_own or not is_alone
        return not symbol.choices and (
            symbol.left_by is not None or symbol.term in self.run.returned_by_calls
        )

    @cached_property
    def _rivals(self) -> set[Quantity]:
        """The numbers from one array whose indices are compared too, and so may have to be equal."""
        compared, loads = {it for atom in self.atoms.values() for it in _below(atom)}, defaultdict(list)
        for symbol in (it for it in compared if isinstance(it.how, Loaded)):
            loads[symbol.args[0]].append(symbol)

        def is_bound(load: Quantity) -> bool:
            return any(it and not compared.isdisjoint(it.unknowns()) for it, _ in load.args[1:])

        return {it for its in loads.values() if its[1:] for it in filter(is_bound, its)}

    def _of_calls(self) -> set[int]:
        callees = self.run.frames.callees
        summaries = ((it, self.origins.of_summary(callees[it])) for it in self.sources if it in callees)
        return {variable for variable, summary in summaries if summary and summary.suspects}

    def _of_summary(self) -> set[int]:
        root, inputs = self.run.frames.root, self.run.frames.inputs
        hidden = {it: atom for it, atom in self.atoms.items() if atom.frame is root and it not in inputs}

        def node_of(symbol: Quantity) -> Hashable:
            return None if all(it.argument is not None for it in symbol.unknowns()) else symbol

        return set(hidden) if are_entangled(hidden.values(), node_of) else set()

    def _of_loops(self) -> set[int]:
        frames = self.run.frames
        variables: dict[Frame, set[int]] = defaultdict(set)
        for variable in self.sources:
            if origin := frames.origins.get(variable):
                variables[origin.frame].add(variable)
        results: dict[Frame, set[int]] = defaultdict(set)
        own: dict[Frame, dict[int, Atom]] = defaultdict(dict)
        for variable, atom in self.atoms.items():
            own[atom.frame][variable] = atom
            for symbol in _below(atom):
                if symbol.left_by in frames.solved and symbol.left_by:
                    results[frames.solved[symbol.left_by]].add(variable)
        guesses: set[int] = set()
        for frame in {**variables, **results}:
            guesses |= self._of_loop(frame, variables[frame], own[frame], results[frame])
        return guesses

    def _of_loop(
        self, frame: Frame, variables: set[int], atoms: dict[int, Atom], results: set[int]
    ) -> set[int]:
        counters = {
            it for atom in atoms.values() for it in atom.unknowns() if it.frame is frame and it.is_counter
        }
        # The comparisons that end the loop, on this trip or on one to come.
        tests = self._sources([frame.goes_back], through_comparisons_only=True).keys() & atoms.keys()
        is_counted = any(not counters.isdisjoint(atoms[variable].unknowns()) for variable in tests)
        if results or _may_contradict(frame, atoms, tests, counters) or (is_counted and self._cycles(frame)):
            return variables | atoms.keys()
        return set()

    def _cycles(self, frame: Frame) -> bool:
        """Its states come round again, so that the number of trips matters."""
        assert frame.transitions
        start, trip = map(self._at_site, frame.transitions[:2])
        trips = islice(frame.transitions._replace(start=start, trip=trip).by_trip(), _MAX_TRIPS_WATCHED)
        return all(before != after for before, after in pairwise(trips))


def _below(atom: Atom) -> list[Quantity]:
    """The symbols that a comparison depends on, through choices too."""
    return reachable(atom.sides, lambda it: (*it.sources, *it.starts))


def _is_regular(counter: Quantity) -> bool:
    """It moves by one amount on each trip, or is only set to values that no counter goes into."""
    if counter.is_steady:
        return True
    values = list(counter.nexts)
    for symbol, offset in values:
        if symbol and symbol.frame is counter.frame:
            values += [value._replace(offset=value.offset + offset) for _, value in symbol.choices]
            if (offset or symbol.operands) and any(it.is_counter for it in symbol.unknowns()):
                return False
    return True


def _may_contradict(frame: Frame, atoms: dict[int, Atom], tests: set[int], counters: set[Quantity]) -> bool:
    sides = {side for atom in atoms.values() for side in atom.sides if side.frame is frame}
    is_plain = all(side.is_advance or side.is_steady for side in sides)
    if is_plain and len(counters) == 1 and len(tests) == len(atoms):
        return False
    if any(counter.nexts and counter.step not in (None, 0, 1, -1) for counter in counters):
        return True
    if not all(map(_is_regular, counters)):
        return True
    return are_entangled(
        atoms.values(), lambda it: None if it.frame is not frame else frame if it.is_counter else it
    )
