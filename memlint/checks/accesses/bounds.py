"""Decides whether an index lies within a size, or two sizes agree: by intervals, loop bounds, or isl."""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from math import inf

from memlint.checks.accesses.faults import AccessKind, Reason, Verdict, Witness
from memlint.checks.accesses.proofs import is_implied, products_in
from memlint.checks.accesses.record import Site
from memlint.checks.accesses.scopes import MAX_HEIGHT
from memlint.checks.accesses.verdicts import find_fault, natural
from memlint.checks.accesses.views import NOWHERE, Indices, View, flattened, locate
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Act
from memlint.solve.counters import in_order, unknowns_of
from memlint.solve.expressions import (
    CompoundKind,
    FloatTest,
    Index,
    NonAffine,
    Origin,
    Symbol,
    all_of,
    any_of,
    at_least,
    below,
    equal,
    high,
    inside,
    low,
    named,
    negation,
    operands_of,
    symbols_of,
)
from memlint.solve.implication import follows
from memlint.solve.points import Point, Points, value_at

_AGREEMENTS = (Act.NEEDS_SIZE, Act.NEEDS_RANK, Act.NEEDS_STRIDE, Act.NEEDS_OFFSET)
# An index that can be this far out is driven by an unknown that has nothing to do with the size.
_FAR = 2**40

# Gives the condition under which it is a fault to break a demand.
Matters = Callable[[], Index]


def are_plainly_inside(indices: Indices, sizes: Indices) -> bool:
    for index, size in zip(indices, sizes, strict=True):
        if not isinstance(size, int):
            return False
        if not (0 <= index < size if isinstance(index, int) else index.low >= 0 and index.high < size):
            return False
    return True


def require_inside(
    walk: Walk,
    site: Site,
    indices: Indices,
    sizes: Indices,
    matters: Matters | None = None,
    skipped: Collection[int] = (),
) -> Verdict:
    if are_plainly_inside(indices, sizes):
        return Verdict.PROVED
    verdicts = (
        require(walk, site, index, size, dimension if len(sizes) > 1 else None, matters)
        for dimension, (index, size) in enumerate(zip(indices, sizes, strict=True))
        if dimension not in skipped
    )
    return max(verdicts, default=Verdict.PROVED)


def require(
    walk: Walk,
    site: Site,
    index: Index,
    size: Index,
    dimension: int | None = None,
    matters: Matters | None = None,
) -> Verdict:
    """That the index lies within the size or, for an agreement, is the same."""
    wanted = equal(index, size) if site.act in _AGREEMENTS else inside(index, size)
    if wanted == 1:
        return Verdict.PROVED
    if site.view.is_checked and site.act is Act.VIEWS:
        # It may reach past the end on purpose. The writes through it are checked instead.
        return Verdict.UNDECIDED
    if walk.record.has_error(site.op, AccessKind.OUT_OF_BOUNDS):
        return Verdict.FAULTY
    if walk.scope.height > MAX_HEIGHT:
        return Verdict.TOO_COMPLEX
    if walk.solver.is_spent and walk.record.verdicts.get(site.op) and wanted != 0:
        # It was left open on another way here, and so many questions have led nowhere.
        return Verdict.UNDECIDED
    wanted = _unproved(walk, site.view, wanted)
    if wanted == 1 or ((walk.guesses.loops or products_in(wanted)) and is_implied(walk, wanted, walk.scope)):
        return Verdict.PROVED
    if walk.guesses.loops:
        return Verdict.UNDECIDED
    demand = _Demand(walk, site, index, size, dimension, wanted, matters)
    if verdict := demand.decide():
        walk.guesses.note_open(demand.unknowns)
    walk.integers.is_approximate |= verdict is Verdict.TOO_COMPLEX
    if verdict is Verdict.UNDECIDED:
        demand.explain()
    return verdict


def _unproved(walk: Walk, view: View, wanted: Index) -> Index:
    """What does not follow from the guards. Where isl cannot take over, it is worth a longer search."""
    guards, integers = walk.scope.guards(), walk.integers
    unknowns = unknowns_of(*(integers.too_heavy.get(it, it) for it in unknowns_of(wanted)))
    if is_hard := any(isinstance(it, NonAffine) for it in unknowns):
        sizes = [size for size, scope in walk.shapes.sizes.items() if walk.scope.lies_in(scope)]
        sizes += () if view.buffers[1:] else view.buffers[0].sizes or ()
        guards = [*guards, *(at_least(it, 0) for it in sizes)]
    parts = operands_of(CompoundKind.ALL, wanted)
    return all_of(*(it for it in parts if not follows(it, guards, integers, is_hard)))


@dataclass(eq=False)
class _Demand:
    """What is still wanted of an index and a size, once intervals and loop bounds have had their say."""

    walk: Walk
    site: Site
    index: Index
    size: Index
    dimension: int | None
    wanted: Index
    matters: Matters | None

    def __post_init__(self) -> None:
        self.scope = self.walk.scope
        self.driving, self.sizing = unknowns_of(self.index), unknowns_of(self.size)
        # The code is plainly meant for every value of those unknowns.
        self.is_general = bool(self.driving) and self.walk.shapes.are_one(self.unknowns, self.site.view)

    @property
    def unknowns(self) -> set[Symbol]:
        return self.driving | self.sizing

    def decide(self) -> Verdict:
        """What is a mere precondition of the function stays undecided, and is not worth a question."""
        driving, sizing = self.driving, self.sizing
        if self.wanted == 0 or self.is_general or driving & sizing:
            return self._solve()
        reach = self.index - self.size if self.site.act in _AGREEMENTS else self.index
        if inf in (-low(reach), high(reach)) and self._guarded().isdisjoint(driving | sizing):
            return Verdict.UNDECIDED
        is_free = sizing and low(self.index) >= 0 and sizing.isdisjoint(symbols_of(self.scope.condition))
        verdict = Verdict.UNDECIDED if is_free else self._solve()
        if verdict is Verdict.UNDECIDED and sizing and not (driving or self.site.view.lowers):
            self.walk.postponed.append(self._solve_if_looped_over)
        return verdict

    def explain(self) -> None:
        """Why it is not decided."""
        if all(symbol.origin is not Origin.OPAQUE for symbol in self.unknowns):
            self.walk.exactly_judged.add(self.site.op)
        kind = "unknown-index" if self.driving else "unknown-size"
        unknowns = self.driving or self.sizing
        if not unknowns and (unknowns := unknowns_of(self.scope.condition)):
            kind = "unknown-condition"
        self.walk.record.reasons.setdefault(self.site.op, Reason(kind, named(unknowns)))

    def _guarded(self) -> set[Symbol]:
        return unknowns_of(*(it.guard for it in self.scope.outwards()))

    def _solve_if_looped_over(self, looped_over: set[Symbol]) -> None:
        """A fixed index may demand a least size, unless a loop up to that size shows that any will do."""
        if all(symbol.origin is Origin.NUMBER for symbol in self.sizing) and self.sizing <= looped_over:
            self.is_general = True
            self._solve()

    def _solve(self) -> Verdict:
        if not self.walk.solver.admits(*self.driving, *self.sizing):
            return Verdict.TOO_COMPLEX
        matters = self.matters() if self.matters else 1
        is_near = partial(self._is_near, matters)
        found = find_fault(
            self.walk.solver, self.scope, negation(self.wanted), is_near, self._reached(), matters
        )
        return found if isinstance(found, Verdict) else self._report(*found)

    def _reached(self) -> Index:
        # A test of loaded floats can go either way, and says nothing about an index.
        indexing = symbols_of(self.wanted)
        guards = [
            guard
            for guard in operands_of(CompoundKind.ALL, self.scope.condition)
            if guard == 0 or any(not isinstance(it, FloatTest) or it in indexing for it in symbols_of(guard))
        ]
        # No buffer has a negative size.
        buffer, *others = self.site.view.buffers
        return all_of(*guards, *(at_least(size, 0) for size in (buffer.sizes or ()) if not others))

    def _is_near(self, matters: Index, faulty: Points, point: Point) -> bool:
        """Index and size come from the same unknowns: with those fixed, they are never far apart."""
        driving, sizing, index, size = self.driving, self.sizing, self.index, self.size
        if self.is_general:
            return True
        if any(symbol.origin is Origin.SIZE for symbol in sizing - driving):
            return False
        if self.site.act not in _AGREEMENTS and driving <= sizing:
            own = unknowns_of(*(it for buffer in self.site.view.buffers for it in buffer.sizes or ()))
            return bool(driving) or (not sizing and unknowns_of(matters) <= own)
        fixed = (equal(symbol, point[symbol]) for symbol in faulty.symbols if symbol in driving & sizing)
        is_far = any_of(at_least(index, size + _FAR), below(index, -_FAR), at_least(size, index + _FAR))
        return faulty.where(all_of(is_far, natural(faulty.symbols), *fixed)).is_empty()

    def _report(self, point: Point, witness: Witness) -> Verdict:
        places = locate(self.site.view, None)
        buffer = next((it.buffer for it in places if value_at(it.condition, point)), places[0].buffer)
        fault = self.site.fault(AccessKind.OUT_OF_BOUNDS, witness, buffer)._replace(
            element=(value_at(self.index, point),),
            limit=value_at(self.size, point),
            dimension=self.dimension,
            is_dropped=self.site.view.is_checked and self.site.act is Act.WRITES,
            wraps_at=self.walk.integers.overflow_in(self.index, lambda it: value_at(it, point)),
        )
        if lowers := self.site.view.lowers:
            fault = fault._replace(bounds=(value_at(lowers[self.dimension or 0], point), len(lowers)))
        return self.walk.record.report(fault)


def forbid_constant(walk: Walk, site: Site) -> None:
    """For an op that writes to its operand."""
    for condition, buffer, _ in locate(site.view, None) if site.view.may_be_constant else ():
        found = buffer.constant and find_fault(walk.solver, walk.scope, condition, lambda *_: True)
        if buffer.constant and isinstance(found, tuple):
            fault = site.fault(AccessKind.WRITE_TO_CONSTANT, found[1], buffer)
            walk.record.report(fault._replace(sources=(buffer.constant,)))


def forbid_null(walk: Walk, site: Site, is_null: Index, is_tested: bool = False) -> None:
    """For an op that goes through a pointer. A function that has tested it expects that it may be null."""
    if follows(negation(is_null), walk.scope.guards(), walk.integers):
        return
    found = find_fault(walk.solver, walk.scope, is_null, lambda *_: False)
    is_sure_to_run = is_tested and not walk.calls and all(it.is_fact for it in walk.scope.outwards())
    if is_sure_to_run and found is Verdict.UNDECIDED:
        # What it does on finding the null may not return.
        found = {}, Witness(False, (), ())
    if not isinstance(found, Verdict):
        found = walk.record.report(site.fault(AccessKind.NULL_DEREFERENCE, found[1], NOWHERE))
    walk.record.count(site.op, found)


def leaves_buffer(view: View, indices: Indices) -> Index:
    """A vector may run on from one row into the next, but not out of its buffer."""
    ways = []
    for condition, buffer, coordinates in locate(view, indices):
        is_own = coordinates is None and view.is_whole
        element, sizes = (indices, view.sizes) if is_own else (coordinates, buffer.sizes)
        if element is not None and sizes:
            ways.append(all_of(condition, _lies_outside(element, sizes)))
    return any_of(*ways)


def _lies_outside(element: Indices, sizes: Indices) -> Index:
    number, last = flattened(element, sizes), flattened([size - 1 for size in sizes], sizes)
    if number is not None and last is not None:
        return any_of(below(number, 0), below(last, number))
    is_before = in_order([(index, 0) for index in element], False)
    return any_of(
        is_before, in_order([(size - 1, it) for it, size in zip(element, sizes, strict=True)], False)
    )
