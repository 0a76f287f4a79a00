"""Folds the loops that only move data, and layers. Models repeat a few of them, so most are never lowered."""

from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from functools import partial
from itertools import filterfalse
from typing import Protocol

from memlint.core.accesses import Nest
from memlint.core.graph import Kind, Schedule, Term, origins
from memlint.dialects.effects import Effects
from memlint.dialects.indexing import Moves
from memlint.graphs.blocks import BlockLoop
from memlint.ir import Block, Operation, Value
from memlint.ir.types import Tensor, is_scalar
from memlint.lower.builder import Builder
from memlint.lower.fragments import Fragment
from memlint.lower.layers import Layer
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.roots import Facts, Owner, Root
from memlint.lower.omissions import may_be_address
from memlint.lower.pieces import EnteredLoop
from memlint.lower.relevance import ACTS, Relevance

_OPAQUE = (Kind.AGGREGATE, Kind.ADDRESS)


class Lowers(Protocol):
    """What is needed of the lowering."""

    build: Builder
    relevance: Relevance
    nests: "Nests"

    def add(self, op: Operation, effects: Effects) -> None: ...
    def add_steps(self, ops: Sequence[Operation]) -> None: ...
    def add_loop(self, loop: BlockLoop) -> None: ...
    def apart(self, begin: Callable[[Facts], Builder], add: Callable[["Lowers"], None]) -> Schedule: ...


class Nests:
    def __init__(self, lowering: Lowers, cells: Cells, loaded: Container[Value]) -> None:
        self.lowering = lowering
        self.build = lowering.build
        self.relevance = lowering.relevance
        self.cells = cells
        self.loaded = loaded
        self.layers: Mapping[Operation, Layer] = {}
        # Each stands for a long tuple, which is then hashed but once.
        self._shapes: dict[Hashable, object] = {}
        # The ops that have gone into a layer.
        self._folded: set[Operation] = set()
        # The objects to which those write, unknown to their cells.
        self._written: list[Root] = []

    def fold(self, op: Operation, effects: Effects) -> bool:
        """Says whether it could."""
        is_nest = effects.indexing.access is Moves.STRUCTURED or (op.regions and not self.relevance.masks(op))
        if not (is_nest and self._may_fold()):
            return False
        fragment = Fragment(self.relevance)
        fragment.add([op])
        return self._fold(op, fragment, lambda inner: inner.add(op, effects))

    def fold_blocks(self, loop: BlockLoop) -> Block | None:
        test = loop.header.operations[-1]
        if self.is_in_layer(test):
            return next(it for it in test.successors if it not in loop.blocks)
        if not (self._may_fold() and (exit_ := self.relevance.way_past(loop))):
            return None
        fragment = Fragment(self.relevance)
        # It takes what its header's arguments begin as.
        fragment.taken += loop.header.arguments
        fragment.add_blocks(loop.in_order)
        return exit_ if self._fold(test, fragment, lambda inner: inner.add_loop(loop)) else None

    def _may_fold(self) -> bool:
        build, program = self.build, self.build.program
        return not (build.loop or build.is_unfolded or program.is_inspected or program.features.has_tokens)

    def _fold(self, first: Operation, fragment: Fragment, add: Callable[[Lowers], None]) -> bool:
        if can_fold := all(map(self._can_take, fragment.taken)):
            self._emit(first, tuple(fragment.shape), fragment.ops, fragment.taken, add)
        return can_fold

    def _can_take(self, value: Value) -> bool:
        """Then ownership has no need to look at what a nest does with it."""
        term, type_ = self.build.terms.of(value), self.build.program.type_of(value)
        # The sizes of a tensor are traced to ops outside the nest.
        if value in self.loaded or type(type_) is Tensor or term.kind in _OPAQUE:
            return False
        if may_be_address(self.build.program, value):
            origins([term], choices := set[Term]())
            return not any(it.kind is Kind.ADDRESS for it in choices)
        return is_scalar(type_) or all(map(self._is_alive, origins([term])))

    def _is_alive(self, buffer: Term) -> bool:
        build = self.build
        is_given = buffer.kind is Kind.PARAMETER and not build.program.calls.callers[build.function]
        return buffer not in build.released and (is_given or buffer in build.flow.allocations)

    def _emit(
        self,
        first: Operation,
        shape: Hashable,
        ops: list[Operation],
        taken: list[Value],
        add: Callable[[Lowers], None],
    ) -> None:
        def begin(facts: Facts) -> Builder:
            build = Builder(outer.program, outer.function, facts)
            build.is_unfolded, build.calls, build.node.calls = True, calls, calls
            build.terms.known.update(zip(taken, (term for term, _ in args), strict=True))
            build.flow.allocations, build.terms.sizes = outer.flow.allocations, outer.terms.sizes
            return build

        outer, calls = self.build, self.build.calls
        args = [(outer.terms.of(value), outer.terms.type_of(value)) for value in taken]
        shape = self._shapes.setdefault(shape, object())
        outer.emit(Nest(first, shape, args, ops, partial(self.lowering.apart, begin, add)))

    # Layers

    def is_in_layer(self, op: Operation) -> bool:
        """One that begins here is folded, if it can be."""
        layer = self.layers.get(op)
        if (
            layer
            and all(map(self._can_take, layer.code.taken))
            and all(map(self._is_plain, self._roots(layer.read)))
        ):
            self._fold_layer(op, layer)
        return op in self._folded

    def hides_cells(self) -> bool:
        """Other ops have turned out to use cells that a layer writes."""
        return any(it.cells for root in self._written for it in (root, *root.copies))

    def _roots(self, values: Sequence[Value]) -> list[Root]:
        buffers = (term for value in values for term in self.build.terms.buffers(value))
        return [root for term in buffers for root in self.cells.places(term)]

    def _is_plain(self, root: Root) -> bool:
        """Its cells hold nothing that a lowering of the layer alone would not know."""
        return self.cells.is_constant(root) or (root.owner is Owner.FUNCTION and not root.stored)

    def _fold_layer(self, first: Operation, layer: Layer) -> None:
        pieces, loops, frees, number, ops, taken = layer.code
        for op in layer.hoisted:
            self.lowering.add(op, self.build.program.effects(op))
        made = {op for op in layer.hoisted if self.relevance.role(op) == ACTS}
        given = {at: op.results[0] for at, op in enumerate(ops) if op in made}
        # The numbers in a constant may be indices.
        shape = (number, tuple(given), *filter(self.cells.is_constant, self._roots(layer.read)))
        rest = [piece for piece in pieces if piece not in made]
        self._emit(first, shape, ops, [*taken, *given.values()], partial(self._add_pieces, rest, loops))
        self._written += self._roots(layer.written)
        self._folded.update(pieces, layer.temporaries.values())
        for op in filterfalse(self._folded.__contains__, frees):
            self.lowering.add(op, self.build.program.effects(op))
            self._folded.add(op)
        self.build.flow.temporaries.update(layer.temporaries)

    def _add_pieces(
        self, pieces: Sequence[Operation], loops: Mapping[Operation, EnteredLoop], inner: Lowers
    ) -> None:
        """Its loops are nests in turn."""
        terms, inner.build.is_unfolded, inner.nests._shapes = inner.build.terms, False, self._shapes
        for piece in pieces:
            if piece not in loops:
                inner.add_steps([piece])
                continue
            loop, initial = loops[piece]
            terms.known.update(zip(loop.header.arguments, [*map(terms.of, initial)], strict=False))
            if inner.nests.fold_blocks(loop):
                for argument in loop.header.arguments:
                    del terms.known[argument]
            else:
                inner.add_loop(loop)
