"""Evaluates terms to Boolean functions. A flag is itself; a buffer is "it is the followed buffer".

Evaluation is on demand, so that variables which are used together are made together and lie close in the
diagrams' order.
"""

from collections import defaultdict
from enum import IntEnum

from memlint.checks.ownership.aliases import OUTSIDE, Aliases
from memlint.checks.ownership.classes import AliasClasses
from memlint.checks.ownership.frames import Frame, Frames
from memlint.checks.ownership.guesses import Guesses
from memlint.checks.ownership.integers import Comparisons
from memlint.checks.ownership.logic import Bit
from memlint.checks.ownership.summary import Asks, Query, Rung
from memlint.checks.ownership.symbols import ZERO
from memlint.core.flow import Flow
from memlint.core.graph import Doubt, Edge, Kind, Node, Term
from memlint.core.steps import Storage
from memlint.findings import Assumes
from memlint.ir import Operation

_MAX_POINTER_DEPTH = 4
_PLAIN = {Kind.CONSTANT, Kind.NOTHING, Kind.NOT}
_ATOMS = {Kind.INPUT, Kind.UNKNOWN, Kind.PURE, Kind.PARAMETER, Kind.COMPARE, Kind.SAME}


class Sort(IntEnum):
    FLAG = 0
    BASE = 1  # is the followed buffer, at the pointer that it was allocated at
    INNER = 2  # is the followed buffer, at another pointer
    TOKEN = 3  # is ready only after the followed asynchronous use


class Values:
    def __init__(
        self,
        flow: Flow,
        aliases: Aliases,
        frames: Frames,
        is_recursive: bool,
        rung: Rung,
        classes: AliasClasses | None,
    ) -> None:
        self.rung = rung
        # The slice that is looked at, or None for all.
        self.slice = classes if rung and not flow.has_threads else None
        self.bands = classes.numbers if classes else {}
        # The rung has made it leave something out.
        self.is_coarse = False
        self.aliases = aliases
        self.frames = frames
        self.logic = frames.logic
        self.guesses = Guesses(frames.logic)
        self.buffer_sorts = (Sort.BASE, Sort.INNER) if flow.has_shifts and flow.compares else (Sort.BASE,)
        self.integers = Comparisons(
            flow, frames, self.choices, self._is_left_out, self.guesses.note_comparison, is_recursive
        )
        self.known: list[dict[Term, Bit]] = [{} for _ in Sort]
        self._guessed: dict[Frame, list[tuple[Term, Sort]]] = defaultdict(list)
        # When each edge is taken, relative to the frame of its target.
        self.taken: dict[Edge, Bit] = {}
        # What to evaluate right after a term, so that their variables are neighbours.
        self.companions: dict[Term, tuple[Term, Sort]] = {}

    def flag(self, term: Term) -> Bit:
        return self.bit(term, Sort.FLAG)

    def buffer(self, term: Term) -> Bit:
        base = self.bit(term, Sort.BASE)
        return base | self.bit(term, Sort.INNER) if len(self.buffer_sorts) > 1 else base

    def bit(self, term: Term, sort: Sort) -> Bit:
        known = self.known[sort]
        if (bit := known.get(term)) is None:
            # In place first, since invalid IR may define a value by itself.
            known[term] = self.logic.false
            logic = self.logic
            since, outer = len(logic.made), logic.band
            logic.band = self.bands.get(term, outer)
            bit = known[term] = self._evaluate(term, sort)
            logic.band = outer
            if sort is Sort.FLAG:
                logic.watched(bit)
            logic.spend()
            if sort is Sort.FLAG and (term.wording or term.kind in _ATOMS):
                self.explain(since, term)
                self.guesses.note_test(since, term)
            if term in self.companions:
                self.bit(*self.companions.pop(term))
        return bit

    def leave(self, frame: Frame) -> None:
        """After a loop, what was guessed of its terms is guessed anew, and its integers are unknown again."""
        for term, sort in self._guessed.pop(frame, ()):
            del self.known[sort][term]
        for term in frame.integers:
            self.integers.values.pop(term, None)

    def unknown(self, about: Term | Node) -> Bit:
        """A new one of the current trip."""
        outer, self.logic.band = self.logic.band, self.bands.get(about)
        bit, self.logic.band = self.frames.unknown(self.frames.current), outer
        return bit

    def explain(self, since: int, flag: Term) -> None:
        if wording := flag.wording or (flag.value and flag.value.name):
            self.frames.explain(since, self.known[Sort.FLAG][flag], wording)

    def choices(self, term: Term) -> list[tuple[Bit, Term]]:
        """The terms that a select, or a join outside a loop's header, chooses among."""
        if self.frames.is_over(term.home) or self._is_left_out(term):
            return []
        if term.kind is Kind.SELECT:
            condition = self.flag(term.args[0])
            options = [(condition, term.args[1]), (~condition, term.args[2])]
        elif term.kind is Kind.PHI and not (term.home.loop and term.home.loop.header is term.home):
            options = [
                (self.taken.get(edge, self.logic.false), edge.args[term.data]) for edge in term.home.incoming
            ]
        else:
            return []
        return [(condition, option) for condition, option in options if condition.satisfiable()]

    def _is_left_out(self, term: Term) -> bool:
        is_left_out = term.kind is Kind.PHI and self.slice is not None and term not in self.slice.terms
        self.is_coarse |= is_left_out
        return is_left_out

    def _any_origin(self, term: Term) -> Bit:
        """When a choice may be the followed buffer, whichever way control has come."""
        sites = self.logic.any_site(self.aliases.of(term) - {OUTSIDE})
        return self.logic.any([sites, *map(self.buffer, self.aliases.parameters(term))])

    def _evaluate(self, term: Term, sort: Sort) -> Bit:
        kind, logic = term.kind, self.logic
        if self.rung >= Rung.BARE and sort is Sort.FLAG and kind not in _PLAIN:
            self.is_coarse = True
            return self.frames.unknown(self.frames.of(term.home))
        if kind is Kind.UNION:
            return logic.any([self.bit(arg, sort) for arg in term.args])
        is_buffer = sort in (Sort.BASE, Sort.INNER)
        if is_buffer and not self.aliases.of(term):
            return logic.false
        if self._is_left_out(term):
            guess = self.frames.unknown(frame := self.frames.of(term.home))
            self._guessed[frame].append((term, sort))
            return guess & self._any_origin(term) if is_buffer else guess
        if kind is Kind.PHI or kind is Kind.SELECT:
            if choices := self.choices(term):
                return self.logic.first_of(
                    [(condition, self.bit(choice, sort)) for condition, choice in choices]
                )
            frame = self.frames.of(term.home)
            if frame.loop and frame.loop.header is term.home and kind is Kind.PHI:
                since = len(logic.made)
                domain = logic.any_site(self.aliases.of(term)) if is_buffer else self._domain(term)
                bit = self.frames.carry(frame, lambda edge: self.bit(edge.args[term.data], sort), domain)
                if sort is Sort.FLAG and term.value:
                    self.frames.explain(since, bit, term.value.name)
                return bit & domain if is_buffer else bit
        if sort is Sort.FLAG:
            return self._flag(term)
        if kind is Kind.FUTURE:
            return self.bit(term.args[sort is Sort.TOKEN], sort)
        return self._buffer(term, sort) if is_buffer else logic.false

    def _domain(self, flag: Term) -> Bit:
        """The sites for which a loop carries it."""
        if not self.slice:
            return self.logic.true
        self.is_coarse = True
        return self.logic.any(map(self.logic.any_site, self.slice.sites[flag]))

    def _buffer(self, term: Term, sort: Sort) -> Bit:
        match term.kind:
            case Kind.PARAMETER if sort is Sort.BASE:
                return self.logic.site(OUTSIDE) & self.frames.input(Query(Asks.BUFFER, term.data))
            case Kind.SHIFT if len(self.buffer_sorts) > 1:
                base, moves = self.bit(term.args[0], Sort.BASE), self.flag(term.args[1])
                return base & ~moves if sort is Sort.BASE else base & moves | self.bit(term.args[0], sort)
            case Kind.ADDRESS | Kind.TENSOR | Kind.SHIFT:
                return self.bit(term.args[0], sort)
        return self.logic.false

    def _flag(self, term: Term) -> Bit:
        logic, args = self.logic, term.args
        match term.kind:
            case Kind.CONSTANT:
                return logic.true if term.data else logic.false
            case Kind.NOTHING:
                return logic.false
            case Kind.NOT:
                return ~self.flag(args[0])
            case Kind.AND:
                result = logic.true
                for arg in args:
                    if result.satisfiable():
                        result &= self.flag(arg)
                return result
            case Kind.OR:
                return logic.any([self.flag(arg) for arg in args])
            case Kind.XOR:
                return self.flag(args[0]) ^ self.flag(args[1])
            case Kind.AMONG:
                return self._among(term)
            case Kind.SAME:
                return self._same(args[0], args[1])
            case Kind.COMPARE if term.data in ("eq", "ne") and any(map(self.aliases.of, args)):
                equal = self._same(args[0], args[1])
                return equal if term.data == "eq" else ~equal
            case Kind.COMPARE:
                return self.integers.compare(term.data, *map(self.integers.of, args))
            case Kind.PURE:
                return ~self.integers.at_most(self.integers.of(term), ZERO, 0)
            case Kind.PARAMETER:
                return self.frames.input(Query(Asks.FLAG, term.data))
            case Kind.FUTURE:
                return self.flag(args[0])
        return self.frames.unknown(self.frames.of(term.home))

    def _among(self, test: Term) -> Bit:
        """What comes out of memory that was not followed may be any buffer."""
        memref, others = test.args
        if memref is others or not (doubt := self.guesses.under(memref) or self.guesses.under(others)):
            return self._both_followed(memref, others)
        guess = self.frames.unknown(self.frames.of(test.home))
        self.guesses.note(self.logic.made[-1], doubt)
        return guess | self._both_followed(memref, others)

    def _both_followed(self, left: Term, right: Term) -> Bit:
        return self.logic.any([self.bit(left, sort) & self.bit(right, sort) for sort in self.buffer_sorts])

    def _same(self, left: Term, right: Term, depth: int = 0) -> Bit:
        """Whether two pointers are equal: exact if either is followed, or their origins settle it."""
        left, right = _pointer(left), _pointer(right)
        if left is right:
            return self.logic.true
        if self.aliases.call_sites and (
            call := self._hidden_global(left, right) or self._hidden_global(right, left)
        ):
            return self._both_followed(left, right) | self._guess_for_globals(left, right, call)
        if self.aliases.of(left).isdisjoint(self.aliases.of(right)) and not (
            (self._is_foreign(left) and self._is_foreign(right))
            # What comes out of memory that was not followed may be any buffer.
            or self.guesses.under(left)
            or self.guesses.under(right)
        ):
            return self.logic.false
        frame = max(
            self.frames.of(left.home), self.frames.of(right.home), key=lambda candidate: candidate.depth
        )
        if (equal := frame.equal_pointers.get((left, right))) is None:
            either = self.buffer(left) | self.buffer(right)
            equal = either.ite(
                self._both_followed(left, right), self._same_by_origin(left, right, frame, depth)
            )
            frame.equal_pointers[left, right] = frame.equal_pointers[right, left] = equal
        return equal

    def _hidden_global(self, term: Term, other: Term) -> Operation | None:
        """A call that may have returned the global that the other term is. No summary says which it is."""
        sites = (self.aliases.sites[number] for number in sorted(self.aliases.of(term)))
        call = next((site.op for site in sites if site.origins and site.storage is Storage.GLOBAL), None)
        return call if call and Storage.GLOBAL in self.aliases.storages(other) else None

    def _guess_for_globals(self, left: Term, right: Term, call: Operation) -> Bit:
        frame = max(map(self.frames.of, (left.home, right.home)), key=lambda it: it.depth)
        if (left, right) not in frame.equal_pointers:
            guess = self.frames.unknown(frame)
            self.guesses.note(self.logic.made[-1], Doubt(Assumes.MEMORY, call, call.name))
            sites = self.aliases.of(left) | self.aliases.of(right)
            others = frozenset(it for it in sites if self.aliases.sites[it].storage is not Storage.GLOBAL)
            is_other = self.logic.any_site(others) & (self.buffer(left) | self.buffer(right))
            frame.equal_pointers[left, right] = frame.equal_pointers[right, left] = guess & ~is_other
        return frame.equal_pointers[left, right]

    def _same_by_origin(self, left: Term, right: Term, frame: Frame, depth: int) -> Bit:
        for term, other in ((left, right), (right, left)) if depth < _MAX_POINTER_DEPTH else ():
            if 0 < len(choices := self.choices(term)) <= _MAX_POINTER_DEPTH:
                return self.logic.first_of(
                    [(condition, self._same(choice, other, depth + 1)) for condition, choice in choices]
                )
        equal, is_called = self.frames.unknown(frame), Query(Asks.FREED) in self.frames.inputs.values()
        # Callers know, and are not asked. Nor is it anybody's choice which buffer a loop has come to.
        is_unasked = is_called and left.kind is right.kind is Kind.PARAMETER
        is_own = any(self.aliases.of(it) - {OUTSIDE} for it in (left, right))
        if (is_unasked or is_own) and (op := max(left.home, right.home, key=lambda it: it.order).op):
            self.guesses.note(self.logic.made[-1], Doubt(Assumes.CONDITIONS, op, op.name))
        return equal

    def _is_foreign(self, term: Term) -> bool:
        return not self.aliases.of(term) or not self.aliases.storages(term) <= {Storage.HEAP, Storage.STACK}


def _pointer(term: Term) -> Term:
    """Without the views that leave it where it is."""
    while term.kind is Kind.ADDRESS or (term.kind is Kind.SHIFT and term.args[1].is_constant(False)):
        term = term.args[0]
    return term
