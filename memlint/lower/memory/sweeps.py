"""Follows one arbitrary element of an array of buffers that is too long to unroll.

A *sweep* is a loop that visits each element on a trip of its own. If all sweeps of an array have one range,
one trip of each meets the followed element, and the buffers of the other trips are not looked at.
"""

from collections.abc import Hashable
from typing import NamedTuple

from memlint.core.graph import Edge, Kind, Loop, Term
from memlint.core.steps import Assume, Keep
from memlint.ir import Operation
from memlint.lower.builder import Builder
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.pointers import split
from memlint.lower.memory.roots import Root
from memlint.lower.projection import select

# A sweep's flags: it has met the element; it has accessed others, but not yet that one.
_MET, _IS_DUE = 0, 1
_MAX_FORMULA_DEPTH = 4


class Visit(NamedTuple):
    # The loop whose counter is the index, if any, and the loop around the access.
    sweep: Loop | None
    around: Loop | None
    stride: int
    # None for a store.
    loaded: Term | None


class Sweeps:
    def __init__(self, build: Builder, cells: Cells) -> None:
        self.build = build
        self.cells = cells
        self.visits: dict[Root, list[Visit]] = {}
        self._is_its_trip: dict[Loop, Term] = {}

    def load(self, op: Operation, root: Root, address: Term, distance: int) -> Term:
        other = self.build.term(Kind.INPUT)
        element, offset, is_it = self._visit(op, root, address, other)
        return select(is_it, self.cells.read(element, offset + distance, None), other, self.build.node)

    def store(self, op: Operation, root: Root, address: Term, distance: int, term: Term) -> None:
        build, cells = self.build, self.cells
        element, offset, is_it = self._visit(op, root, address, None)
        build.emit(Keep(op, select(is_it, build.flow.nothing, term, build.node), surely=True))
        old = cells.read(element, offset + distance, None)
        cells.write(element, offset + distance, select(is_it, term, old, build.node))

    def _visit(self, op: Operation, root: Root, address: Term, loaded: Term | None) -> tuple[Root, int, Term]:
        """The element, the offset in it, and whether it is the one that is accessed."""
        build, (base, (offset, multiples, _)) = self.build, split(address)
        [(index, stride), *others] = multiples or [(build.flow.nothing, 0)]
        is_plain = not others and self.cells.places(base) == {root: 0} and 0 <= offset < stride
        sweep = index.home.loop if is_plain and index.kind is Kind.PHI and index.home.is_header else None
        self.visits.setdefault(root, []).append(Visit(sweep, build.loop, stride, loaded))
        element = self.cells.shadow((root, "element"), root.home)
        if not (sweep and sweep.contains(build.node)):
            return element, offset if is_plain else 0, build.term(Kind.INPUT)
        return element, offset, self._meets(op, sweep, index)

    def _meets(self, op: Operation, sweep: Loop, counter: Term) -> Term:
        build, cells, flow = self.build, self.cells, self.build.flow
        flags = cells.shadow(("sweep", sweep.key), flow.entry)
        met = cells.read(flags, _MET, None)
        if sweep not in self._is_its_trip:
            chosen = Term(Kind.NOT, sweep.header, (met,)), Term(Kind.INPUT, sweep.header)
            self._is_its_trip[sweep] = Term(Kind.AND, sweep.header, chosen)
            sweep.counter = counter
            build.after_loops[sweep] = lambda: self._end(op, sweep, flags)
        met = build.term(Kind.OR, met, self._is_its_trip[sweep])
        cells.write(flags, _MET, met)
        cells.write(flags, _IS_DUE, build.term(Kind.NOT, met))
        return self._is_its_trip[sweep]

    def _end(self, op: Operation, sweep: Loop, flags: Root) -> None:
        build, cells = self.build, self.cells
        if len(_exits(sweep)) == 1:
            build.emit(Assume(op, build.term(Kind.NOT, cells.read(flags, _IS_DUE, None))))
        for flag in (_MET, _IS_DUE):
            cells.write(flags, flag, build.flow.false)

    def are_sound(self, root: Root, given_away: set[Term]) -> bool:
        visits = self.visits.get(root, [])
        sweeps = list(dict.fromkeys(visit.sweep for visit in visits if visit.sweep))
        ranges = {_range(sweep) for sweep in sweeps}
        if len(ranges) != 1 or None in ranges or len({visit.stride for visit in visits if visit.sweep}) > 1:
            return False
        # Only the sweep that fills the array may stop early.
        if any(len(_exits(sweep)) != 1 for sweep in sweeps[visits[0].loaded is None :]):
            return False
        # Any other access may only look at an element, and not while a sweep is under way.
        return all(
            loaded and loaded not in given_away and not (around and set(around.and_outer()) & set(sweeps))
            for sweep, around, _, loaded in visits
            if not sweep
        )


def _edges(loop: Loop) -> list[Edge]:
    return [edge for node in loop.nodes for edge in node.outgoing]


def _exits(loop: Loop) -> list[Edge]:
    return [edge for edge in _edges(loop) if not loop.contains(edge.target)]


def _range(loop: Loop) -> Hashable | None:
    """What tells the values of its counter, if nothing but the test for its end depends on that."""
    counter = loop.counter
    assert counter
    first, *following = counter.inputs()
    tests = {_test(edge.condition) for edge in _edges(loop) if _depends(edge.condition, counter)}
    if (
        len(tests) != 1
        or not following
        or any(it.kind is not Kind.OFFSET or it.args[0] is not counter for it in following)
    ):
        return None
    [test], step = tests, following[0].data
    if test.kind is not Kind.COMPARE or _depends(test.args[1], counter):
        return None
    is_at_top = any(_test(edge.condition) is test for edge in loop.header.outgoing) and len(loop.nodes) > 1
    tested = test.args[0]
    if not (tested is counter if is_at_top else tested.kind is Kind.OFFSET and tested.args[0] is counter):
        return None
    return _formula(first), _formula(test.args[1]), step, test.data in ("sle", "ule", "sgt", "ugt")


def _formula(term: Term, depth: int = 0) -> Hashable:
    """It is the same for a number that is computed twice."""
    if term.kind in (Kind.CONSTANT, Kind.OFFSET, Kind.PURE) and depth < _MAX_FORMULA_DEPTH:
        return term.kind, term.data, *(_formula(arg, depth + 1) for arg in term.args)
    return term


def _test(condition: Term) -> Term:
    return _test(condition.args[0]) if condition.kind is Kind.NOT else condition


def _depends(term: Term, counter: Term) -> bool:
    seen, pending = {term}, [term]
    for current in pending:
        parts = [
            part for part in current.inputs() if part not in seen and part.home.order >= counter.home.order
        ]
        seen.update(parts)
        pending += parts
    return counter in seen
