"""Tells the unknowns that stand for something that was not followed from those that are real inputs.

A fault that needs such a guess to go one way is in doubt, as `confirmation` finds.
"""

from collections.abc import Iterable

from memlint.checks.ownership.logic import Bit, Logic, support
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
