"""The ops that give a buffer or a view of one, and the sizes that they give it."""

from collections.abc import Sequence

from memlint.core.accesses import Access, Declare, Demand, Operand, Reshape, Reshapes
from memlint.core.arithmetic import Computes
from memlint.core.graph import Kind, Term
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import Effects
from memlint.dialects.indexing import Indexing
from memlint.dialects.keys import select
from memlint.ir import Operation, Value
from memlint.ir.affine import Input
from memlint.ir.types import Integer, MemRef, Named, Pointer, Shaped, Tensor
from memlint.lower import arithmetic, descriptor_casts
from memlint.lower.elements import Elements


class Views:
    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self.build = elements.build
        self.terms = elements.terms

    def declare(self, op: Operation, effects: Effects, operands: Sequence[Value]) -> None:
        """For an op or a call that has just allocated."""
        terms, results = self.terms, select(op.results, effects.allocates)
        if not results or results[0] not in terms.known or isinstance(terms.type_of(results[0]), Tensor):
            return
        buffer, indexing, type_ = (
            self.elements.operand(results[0]),
            effects.indexing,
            terms.type_of(results[0]),
        )
        block, stated = Operand(terms.of(results[0]), results[0], None), select(operands, effects.size)
        if buffer and (indexing.binds or indexing.filled):
            self._declare_written(op, indexing, buffer)
        elif buffer:
            self._declare_memref(op, effects, buffer)
        elif isinstance(type_, Named) and effects.size and len(results) == 1:
            self.build.emit(
                Declare(op, block, [*map(terms.of, stated)], indexing.blank, is_filled=not indexing.blank)
            )
        elif isinstance(type_, Pointer) and not type_.text.startswith(("!fir", "!ptr")):
            sizes = [terms.of(self._unrounded(it)) for it in stated]
            if indexing.blank and not sizes and (each := terms.target.size_of(spelling.element_type(op))):
                sizes = [terms.constant(each), *map(terms.of, operands[:1])]
            if len(sizes) == 1:
                self.build.flow.bytes[block.term] = sizes[0]
            is_blank = indexing.blank and not (effects.zeroed or effects.frees)
            succeeds = made.succeeds if (made := self.build.flow.allocations.get(block.term)) else None
            self.build.emit(Declare(op, block, sizes, is_blank, is_filled=effects.zeroed, succeeds=succeeds))

    def _unrounded(self, size: Value) -> Value:
        """MLIR rounds a size up to its alignment, as `x + k - (x + k) % n`, and never uses the rest."""

        def operands(value: Value, computes: Computes) -> Sequence[Value]:
            op = value.owner
            is_it = isinstance(op, Operation) and self.build.program.effects(op).computes is computes
            return op.operands if isinstance(op, Operation) and is_it else ()

        match operands(size, Computes.SUBTRACT):
            case [bumped, rest] if bumped in operands(rest, Computes.REMAINDER_UNSIGNED)[:1]:
                if self.build.program.features.is_lowered:
                    return next(iter(operands(bumped, Computes.ADD)), size)
        return size

    def _declare_written(self, op: Operation, indexing: Indexing, buffer: Operand) -> None:
        count = ((buffer.type and buffer.type.shape) or ()).count(None)
        dynamic = [*map(self.terms.of, op.operands[-count:])] if count else []
        self._note_sizes(buffer, dynamic)
        self.build.emit(Declare(op, buffer, dynamic, False, None, indexing.read_only, True, indexing.binds))

    def _declare_memref(self, op: Operation, effects: Effects, buffer: Operand) -> None:
        terms, shape = self.terms, buffer.type.shape if buffer.type else None
        is_copy = effects.indexing.blank and (effects.clones or effects.indexing.moves)
        source = self.elements.operand(op.operands[0]) if is_copy and op.operands else None
        if shape is None or not effects.indexing.blank:
            return
        before = self.elements.sizes(source) if source else []
        dynamic = [terms.of(it) for it in op.operands if isinstance(terms.type_of(it), Integer | None)]
        if len(before) == len(shape) and not dynamic:
            dynamic = [size for size, fixed in zip(before, shape, strict=True) if fixed is None]
        self._note_sizes(buffer, dynamic)
        # Threads share the memory of some spaces, so another one may have written it.
        is_blank = self.build.program.needs_free(buffer.value) and (not is_copy or len(before) == len(shape))
        self.build.emit(Declare(op, buffer, dynamic, is_blank))
        if source and is_blank:
            pairs = zip(self.elements.sizes(buffer), before, strict=True)
            lanes = self.elements.lanes([arithmetic.least(terms, *pair, self.build.node) for pair in pairs])
            every = range(len(lanes))
            self.elements.copy(*(Access(op, it, lanes, lanes, demanded=every) for it in (source, buffer)))

    def _note_sizes(self, view: Operand, dynamic: Sequence[Term]) -> None:
        shape = (dynamic and view.type and view.type.shape) or ()
        axes = [axis for axis, size in enumerate(shape) if size is None]
        if 0 < len(axes) <= len(dynamic):
            self.terms.sizes.update(zip(((view.term, axis) for axis in axes), dynamic, strict=False))
            if loop := view.term.home.loop:
                loop.extents[view.term] = dict(zip(axes, dynamic, strict=False))

    def ask_size(self, op: Operation) -> None:
        operand = self.elements.operand(op.operands[0]) if len(op.operands) == 2 else None
        if operand and operand.type:
            axis = self.terms.of(op.operands[1])
            if not (axis.kind is Kind.CONSTANT and 0 <= axis.data < len(operand.type.shape or ())):
                self.build.emit(Demand(op, operand, axis))

    def reshape(self, op: Operation, how: Reshapes) -> None:
        """Without its step, a view is of unknown elements."""
        filled = select(op.operands, self.build.program.effects(op).indexing.outputs)
        parts = op.operands if filled else op.results
        if not (op.operands and parts and (view := self.elements.operand(parts[0])) and view.type):
            return
        if how is Reshapes.WINDOW and self._only_points(view.value):
            return
        if how is Reshapes.WINDOW and isinstance(self.terms.type_of(op.operands[0]), Pointer):
            self.cast(op)
            return
        written = [it for it in spelling.written_types(op) if isinstance(it, MemRef | Tensor)]
        source = self.elements.operand((filled or op.operands)[0], next(iter(written[bool(filled) :]), None))
        is_new = source and view.term is not source.term
        if source and is_new and (step := self._read(Reshape(op, how, source, view), view.type)):
            for axis, kept in enumerate(step.axes[0] if filled else ()):
                self.build.emit(Demand(op, view, step.sizes[kept], axis))
            self.build.emit(step._replace(is_checked=self.build.program.effects(op).indexing.checked))

    def _only_points(self, place: Value) -> bool:
        """C may take the address past the end of an array."""
        return bool(place.users) and all(
            it.results
            and isinstance(self.terms.type_of(it.results[0]), Pointer)
            and not self.build.program.effects(it).indexing.access
            for it in place.users
        )

    def cast(self, op: Operation) -> None:
        """A descriptor as a memref, or a pointer that any second operand moves."""
        if (view := self.elements.operand(op.results[0])) and isinstance(view.type, MemRef):
            pointer, offset, sizes, strides = descriptor_casts.members(self.terms, op.operands[0], view.type)
            offset = self.terms.of(op.operands[1]) if op.operands[1:] else offset
            self.terms.sizes.update(((view.term, axis), size) for axis, size in enumerate(sizes))
            source = Operand(pointer, op.operands[0], None)
            self.build.emit(Reshape(op, Reshapes.STRIDED, source, view, [offset], sizes, strides))

    def _read(self, step: Reshape, type_: Shaped) -> Reshape | None:
        terms, op, shape = self.terms, step.op, type_.shape or ()
        match step.how:
            case Reshapes.SAME | Reshapes.REBASED:
                sizes = self.elements.sizes(step.source)
                terms.sizes.update(((step.view.term, axis), size) for axis, size in enumerate(sizes))
            case Reshapes.SLICE | Reshapes.STRIDED:
                lists = subscripts.slice_lists(op)
                if not lists or (kept := subscripts.kept_axes(lists[1], shape)) is None:
                    return None
                offsets, sizes, strides = ([*map(terms.number, numbers)] for numbers in lists)
                self._note_sizes(
                    step.view, [sizes[at] for at, size in zip(kept, shape, strict=True) if size is None]
                )
                return step._replace(offsets=offsets, sizes=sizes, strides=strides, axes=[kept])
            case Reshapes.WINDOW:
                return self._window(step, shape)
            case Reshapes.EXPAND | Reshapes.COLLAPSE:
                groups, dynamic = subscripts.reassociation(op), [*map(terms.of, op.operands[1:])]
                self._note_sizes(step.view, dynamic)
                return None if groups is None else step._replace(sizes=dynamic, axes=groups)
            case Reshapes.PERMUTE:
                results = map_.results if (map_ := subscripts.permutation(op)) else ()
                return step._replace(axes=[[it.position for it in results if isinstance(it, Input)]])
            case Reshapes.BYTES:
                numbers = [*map(terms.of, op.operands[1:])]
                self._note_sizes(step.view, numbers[1:])
                return step._replace(offsets=numbers[:1], sizes=numbers[1:])
            case Reshapes.METADATA:
                # These are its results, which the step defines.
                return step._replace(sizes=[*map(terms.of, op.results[1:])])
        return step

    def _window(self, step: Reshape, shape: Sequence[int | None]) -> Reshape | None:
        terms, rank = self.terms, len((step.source.type and step.source.type.shape) or ())
        [starts] = subscripts.mixed_lists(step.op, "offsets") or [[*step.op.operands[1:]]]
        if None in shape or max(len(shape), len(starts)) > rank:
            return None
        dropped = rank - len(shape)
        offsets = [*map(terms.number, (*starts, *[0] * (rank - len(starts))))]
        sizes = [terms.constant(size or 0) for size in (*[1] * dropped, *shape)]
        sliced = step._replace(how=Reshapes.SLICE, offsets=offsets, sizes=sizes)
        return sliced._replace(strides=[terms.flow.true] * rank, axes=[range(dropped, rank)])
