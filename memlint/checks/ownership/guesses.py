"""Tells the unknowns that stand for something that was not followed from those that are real inputs.

A fault that happens whatever such a guess is, is certain. One that needs it to go one way is in doubt.
"""

from collections.abc import Iterable

from memlint.checks.ownership.frames import Frame
from memlint.checks.ownership.logic import Bit, Logic, both, support
from memlint.checks.ownership.state import Occurrence
from memlint.core.graph import Doubt, Kind, Term
from memlint.findings import Assumes


class Guesses:
    def __init__(self, logic: Logic) -> None:
        self.logic = logic
        self.doubts: dict[int, Doubt] = {}
        self._of_terms: dict[Term, Doubt | None] = {}
        self._judged: set[int] = set()

    def note_test(self, since: int, test: Term) -> None:
        """The variables made after `since` decide the test, unless a nearer test has claimed them."""
        if made := set(self.logic.made[since:]) - self._judged:
            self._judged |= made
            if doubt := self.under(test):
                self.doubts |= dict.fromkeys(made, doubt)

    def note_comparison(self, variable: Bit, sides: list[Term]) -> None:
        """Also one that no test makes, such as of what a loop starts with."""
        self.note(variable.node_var() or 0, next(filter(None, map(self.under, sides)), None))

    def note(self, variable: int, doubt: Doubt | None) -> None:
        if doubt:
            self.doubts[variable] = doubt

    def under(self, term: Term) -> Doubt | None:
        if term not in self._of_terms:
            self._of_terms[term] = term.doubt
            parts = term.options() if term.kind is Kind.SELECT else term.inputs()
            self._of_terms[term] = term.doubt or next(filter(None, map(self.under, parts)), None)
        return self._of_terms[term]

    def behind(self, functions: Iterable[Bit]) -> Doubt | None:
        for function in functions if self.doubts else ():
            if guesses := support(function) & self.doubts.keys():
                return self.doubts[max(guesses, key=self._weight)]
        return None

    def _weight(self, guess: int) -> tuple[bool, int]:
        return self.doubts[guess].kind is Assumes.COARSE, self.logic.age[guess]

    def regardless(self, event: Occurrence, site: int, when: Bit, stopped: Bit) -> Bit:
        """When the event happens, however the guesses go, unless the process has `stopped` by then."""
        frame, surely = event.frame, self.logic.true
        while frame.parent:
            within, states = self._for_all(when, frame), self.logic.at_site(frame.invariant, site)
            surely, when = surely & within, frame.entered
            if frame.own_variables:
                # What the loop starts with may be a guess, which decides whether any trip gets there.
                when &= both(states, within, frame.own_variables)
            frame = frame.parent
        return surely & self._for_all(when | stopped, frame)

    def _for_all(self, function: Bit, frame: Frame) -> Bit:
        guesses = support(function) & self.doubts.keys()
        surely = function.forall(self.logic.cube(guesses))
        if not frame.carried:
            return surely
        # The loop has guessed nothing yet of what its first trip starts with.
        repeats, *carried = (bit.now for bit in frame.carried)
        on_first_trip = function.forall(self.logic.cube(guesses.difference(carried)))
        return surely | self.logic.variable(repeats).imp_strict(on_first_trip)
