"""The ops that give a view of a memref: where its elements lie, and whether its source has them all."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from memlint.checks.accesses.bounds import require, require_inside
from memlint.checks.accesses.faults import Verdict
from memlint.checks.accesses.views import (
    NOWHERE,
    Indices,
    Step,
    View,
    dot,
    flattened,
    frozen,
    layout,
    unflattened,
    volume,
)
from memlint.checks.accesses.walk import Walk
from memlint.core.accesses import Act, Reshape, Reshapes
from memlint.core.graph import Term
from memlint.ir.layout import LP64
from memlint.ir.layout import strides as strides_of
from memlint.ir.types import Float, Integer, MemRef, Shaped, Tensor, Type, Vector, is_same
from memlint.solve.counters import EVERY_LOOP, Counter
from memlint.solve.expressions import (
    Index,
    all_of,
    any_of,
    below,
    equal,
    low,
    negation,
    symbols_of,
    times,
)


class _Reshaping:
    """Makes the view that one op gives."""

    def __init__(self, walk: Walk, step: Reshape, source: View, type_: Shaped) -> None:
        self.walk = walk
        self.step = step
        self.op = step.op
        self.source = source
        self.type = type_
        self.shape = type_.shape or ()
        self.site = walk.site(step, Act.VIEWS, step.source, source)

    def view(
        self, sizes: Indices, step: Step | None, is_whole: bool, verdict: Verdict = Verdict.PROVED
    ) -> View:
        """A size that the type states goes before the one that is worked out."""
        stated = [size if fixed is None else fixed for fixed, size in zip(self.shape, sizes, strict=True)]
        return View(self.op, frozen(stated), [(1, self.source)], step, is_whole, verdict is Verdict.PROVED)

    def unknown_sizes(self, dynamic: Indices = ()) -> Indices:
        return self.walk.environment.sizes(self.step.view.term, self.shape, dynamic)

    def numbers(self, terms: Sequence[Term]) -> list[Index]:
        return [*map(self.walk.environment.number, terms)]

    def agree(
        self, act: Act, wanted: Index | None, actual: Index | None, dimension: int | None = None
    ) -> Verdict:
        if wanted is None or actual is None:
            return Verdict.PROVED if wanted is None else Verdict.UNDECIDED
        return require(self.walk, self.site._replace(act=act), wanted, actual, dimension)

    def within(self, sizes: Indices, step: Step, limits: Indices | None) -> Verdict:
        """Each element of a view of these sizes must be one of the source. An empty one may lie anywhere."""
        outer, verdict = self.walk.scope, Verdict.PROVED
        if (element := self.walk.enter_elements(sizes)) is not None:
            indices = step(element)
            if indices is None or limits is None:
                self.walk.integers.is_approximate, verdict = True, Verdict.UNDECIDED
            else:
                verdict = require_inside(self.walk, self.site, indices, limits)
        self.walk.leave(outer)
        return verdict

    def same(self) -> View | None:
        sizes = self.source.sizes
        if self.type.shape is None or sizes is None:
            is_proved = self.type.shape is None
            return View(
                self.op, sizes if is_proved else self.unknown_sizes(), [(1, self.source)], is_proved=is_proved
            )
        if self.agree(Act.NEEDS_RANK, len(self.shape), len(sizes)) is not Verdict.PROVED:
            return None
        verdicts = [
            self.agree(Act.NEEDS_SIZE, *pair, axis)
            for axis, pair in enumerate(zip(self.shape, sizes, strict=True))
        ]
        return self.view(sizes, None, True, max([self._has_layout(sizes), *verdicts]))

    def rebased(self) -> View:
        """The same elements, counted from a pointer to the first."""
        view = View(self.op, self.source.sizes, [(1, self.source)])
        view.is_shifted = not view.is_whole
        return view

    def _has_layout(self, sizes: Indices) -> Verdict:
        """Of what the type promises beyond its source's."""
        before = self.step.source.type
        promised, stated = _stated_layout(self.type), _stated_layout(before) or [None] * (len(sizes) + 1)
        new = [wanted if known is None else None for wanted, known in zip(promised, stated, strict=False)]
        if all(wanted is None for wanted in new):
            return Verdict.PROVED
        offset, strides = layout(self.source)
        verdicts = [
            self.agree(Act.NEEDS_STRIDE, wanted, stride, axis)
            for axis, (wanted, stride, size) in enumerate(zip(new[1:], strides, sizes, strict=False))
            if size != 1
        ]
        return max([self.agree(Act.NEEDS_OFFSET, new[0], offset), *verdicts])

    def slice(self) -> View | None:
        lists, limits = [*map(self.numbers, self.step[4:7])], self.source.sizes
        if limits is None or any(len(numbers) != len(limits) for numbers in lists):
            return None
        (offsets, sizes, strides), [kept] = lists, self.step.axes

        def step(indices: Indices) -> Indices | None:
            along = dict(zip(kept, indices, strict=False))
            moves = [times(along.get(axis, 0), stride) for axis, stride in enumerate(strides)]
            moved = [offset + move for offset, move in zip(offsets, moves, strict=True) if move is not None]
            return moved if len(moved) == len(moves) else None

        own = [sizes[axis] for axis in kept]
        is_whole = (
            sizes == list(limits) and not any(offset != 0 for offset in offsets) and set(strides) <= {1}
        )
        if is_whole:
            return self.view(own, step, True)
        verdict = self.within(own, step, limits) or self._starts_inside(offsets, sizes, limits)
        return self.view(own, step, False, verdict)

    def _starts_inside(self, offsets: Indices, sizes: Indices, limits: Indices) -> Verdict:
        """A size below zero, as a tile past the end has, is no excuse for an offset as a size of zero is."""
        if min(map(low, sizes), default=0) >= 0 or not any(
            isinstance(it, Counter) for it in symbols_of(*offsets)
        ):
            return Verdict.PROVED

        def is_negative() -> Index:
            return all_of(any_of(*(below(it, 0) for it in sizes)), *(negation(equal(it, 0)) for it in sizes))

        verdict = require_inside(self.walk, self.site, offsets, limits, is_negative)
        return verdict if verdict is Verdict.FAULTY else Verdict.PROVED

    def _groups(self, many: int, few: int) -> Sequence[Sequence[int]] | None:
        groups = self.step.axes
        axes = [axis for group in groups for axis in group]
        return groups if len(groups) == few and (axes == list(range(many)) or not few) else None

    def _grouped(self, sizes: Indices, groups: Sequence[Sequence[int]]) -> list[Indices]:
        """Only the outermost size of a group may be unknown, or else its strides are."""
        parts: list[Indices] = [[sizes[axis] for axis in group] for group in groups]
        self.walk.integers.is_approximate |= any(not isinstance(it, int) for part in parts for it in part[1:])
        return parts

    def collapse(self) -> View | None:
        limits = self.source.sizes
        if limits is None or (groups := self._groups(len(limits), len(self.shape))) is None:
            return None
        parts = self._grouped(limits, groups)

        def step(indices: Indices) -> Indices | None:
            split = [unflattened(index, part) for index, part in zip(indices, parts, strict=False)]
            flat = [index for some in split for index in some or ()]
            return None if None in split else flat or [0] * len(limits)

        return self.view(list(map(self._product, parts)), step, True)

    def _product(self, sizes: Indices) -> Index:
        return reduce(self.walk.integers.product, [1, *sizes])

    def expand(self) -> View | None:
        limits = self.source.sizes
        if limits is None or (groups := self._groups(len(self.shape), len(limits))) is None:
            return None
        sizes = self._expanded(groups, limits)
        parts = self._grouped(sizes, groups)

        def step(indices: Indices) -> Indices | None:
            merged = [
                flattened([indices[axis] for axis in group], part)
                for group, part in zip(groups, parts, strict=True)
            ]
            return None if None in merged else [index for index in merged if index is not None]

        totals = list(map(self._product, parts))
        if totals == list(limits):
            return self.view(sizes, step, True)
        return self.view(sizes, step, False, self.within(sizes, step, limits))

    def _expanded(self, groups: Sequence[Sequence[int]], limits: Indices) -> Indices:
        if None not in self.shape or self.step.sizes:
            return self.unknown_sizes(self.numbers(self.step.sizes))
        # Up to LLVM 18, each group has at most one unknown size, which is what the others leave.
        dynamic = []
        for group, limit in zip(groups, limits, strict=True):
            fixed = volume([self.shape[axis] or 1 for axis in group])
            dynamic += [
                limit // fixed for axis in group if self.shape[axis] is None and isinstance(fixed, int)
            ]
        return self.unknown_sizes(dynamic)

    def permute(self) -> View | None:
        [order], limits = self.step.axes, self.source.sizes
        if limits is None or sorted(order) != list(range(len(limits))) or len(order) != len(self.shape):
            return None
        return self.view(
            [limits[axis] for axis in order],
            lambda it: [it[order.index(axis)] for axis in sorted(order)],
            True,
        )

    def flat(self) -> View | None:
        """The same elements in a row, with the sizes that the type states."""
        sizes, limits = self.unknown_sizes(self.numbers(self.step.sizes)), self.source.sizes
        if limits is None or self.type.shape is None:
            return None

        def step(indices: Indices) -> Indices | None:
            return unflattened(flattened(indices, sizes), limits)

        if (total := volume(limits)) is not None and total == volume(sizes):
            return self.view(sizes, step, True)
        row = [total] if total is not None and None not in self.shape else None
        verdict = self.within(sizes, lambda it: unflattened(flattened(it, sizes), row or ()), row)
        return self.view(sizes, step, False, verdict)

    def strided(self) -> View | None:
        """Its offset and strides count from the pointer of the buffer, whatever the source's are."""
        offsets, sizes, strides = map(self.numbers, self.step[4:7])
        if [len(offsets), len(sizes), len(strides)] != [1, len(self.shape), len(self.shape)]:
            return None
        buffer, *others = self.source.buffers
        limits = buffer.sizes
        is_same_element = buffer.type and is_same(buffer.type.element, self.type.element)
        # A memref of rank 0 that comes from elsewhere is as good as a pointer.
        is_pointer = not limits and (buffer.outlives or buffer not in self.walk.contents)
        if (
            others
            or limits is None
            or not (buffer.is_dense and is_same_element)
            or is_pointer
            or self.source.is_shifted
        ):
            return self._over_bytes(offsets[0], sizes, strides, is_pointer and bool(buffer.type))
        [offset] = offsets

        def in_a_row(indices: Indices) -> Indices:
            return [sum(map(self.walk.integers.product, indices, strides), offset)]

        dense = all(
            size == 1 or strides[axis] == volume(sizes[axis + 1 :]) for axis, size in enumerate(sizes)
        )
        is_whole = dense and offset == 0 and volume(limits) is not None and volume(limits) == volume(sizes)
        self.source = buffer
        verdict = Verdict.PROVED if is_whole else self.within(sizes, in_a_row, [self._product(limits)])
        return self.view(sizes, lambda it: unflattened(dot(it, strides, offset), limits), is_whole, verdict)

    def _over_bytes(self, offset: Index, sizes: Indices, strides: Indices, is_unsized: bool) -> View:
        """It counts from a pointer, wherever in a buffer that is."""
        addresses, width = (
            self.walk.environment.addresses(self.step.source.term),
            LP64.size_of(self.type.element),
        )
        _, source, start = addresses[0]
        if len(addresses) > 1 or not (source and source.sizes and width) or is_unsized:
            self.walk.environment.escape([self.step.source.term])
            return self.view(sizes, lambda _: None, False, Verdict.UNDECIDED)
        self.source, self.site, product = source, self.site._replace(view=source), self.walk.integers.product

        def step(indices: Indices) -> Indices:
            return [_some_byte(start + sum(map(product, indices, strides), offset) * width, width)]

        return self.view(sizes, step, False, self.within(sizes, step, source.sizes))

    def bytes(self) -> View | None:
        """Elements of any type, from an offset into a memref of bytes."""
        numbers, width = self.numbers((*self.step.offsets, *self.step.sizes)), _bytes_of(self.type.element)
        if not numbers or len(self.source.sizes or ()) != 1:
            return None
        sizes = self.unknown_sizes(numbers[1:])

        def step(indices: Indices) -> Indices | None:
            number = flattened(indices, sizes)
            if number is None or not width:
                return None
            return [_some_byte(numbers[0] + number * width, width)]

        view = self.view(sizes, step, False, self.within(sizes, step, self.source.sizes))
        view.is_shifted = True
        return view

    def metadata(self) -> View | None:
        """The buffer as a pointer, and then the offset, the sizes and the strides."""
        offset, strides = layout(self.source)
        numbers = [offset, *(self.source.sizes or ()), *strides]
        for result, number in zip(
            self.step.sizes if len(numbers) == len(self.step.sizes) else (), numbers, strict=False
        ):
            if number is not None:
                self.walk.environment.bind(result, number)
        return self.view((), lambda _: None, False)


def _stated_layout(type_: Type | None) -> list[Index | None]:
    """Its offset, and then its strides."""
    stated = strides_of(type_) if isinstance(type_, MemRef) else None
    return [stated.offset, *stated.strides] if stated else []


def _bytes_of(type_: Type) -> int | None:
    if isinstance(type_, Vector) and not any(type_.scalable):
        count, width = volume([size or 0 for size in type_.shape or ()]), _bytes_of(type_.element)
        return count * width if isinstance(count, int) and count.bit_count() == 1 and width else None
    return type_.width // 8 if isinstance(type_, Integer | Float) and type_.width in (8, 16, 32, 64) else None


def _some_byte(start: Index, width: int) -> Index:
    return start + Counter(0, width, 1, EVERY_LOOP, None) if width > 1 else start


def reshape(walk: Walk, step: Reshape) -> None:
    environment, (term, _, type_) = walk.environment, step.source
    source = environment.view(term, type_) if type_ else NOWHERE
    assert step.view.type
    if view := getattr(_Reshaping(walk, step, source, step.view.type), step.how)():
        view.is_checked |= step.is_checked or source.is_checked
        view.is_of_bytes = step.is_of_bytes
        environment.define(step.view.term, view)
        if step.how is Reshapes.STRIDED:
            view.strided = environment.number(step.offsets[0]), [*map(environment.number, step.strides)]
    if isinstance(type_, Tensor):
        walk.record.count(step.op, Verdict.PROVED if view and view.is_proved else Verdict.UNDECIDED)
