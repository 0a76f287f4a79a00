"""Commands on byte ranges of resources, as IREE's host code has them.

A dispatch is often given a whole slab, so only its kernel tells which bytes it touches.
"""

from collections.abc import Iterator, Sequence
from functools import partial, reduce

from memlint.core.accesses import Access, Consumer, Declare, Escape, Load, Operand, Reshape, Reshapes
from memlint.core.graph import Kind, Parallel, Term, origins
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Indexing, Moves
from memlint.dialects.keys import select
from memlint.ir import Operation, Value
from memlint.ir.types import Float, Integer, MemRef, Named
from memlint.lower import arithmetic
from memlint.lower.elements import Elements
from memlint.lower.loops import Axis
from memlint.lower.projection import are_equal
from memlint.lower.terms import Terms

_BYTES = MemRef("", (None,), Integer("i8", 8), None, "")


class Ranges:
    def __init__(self, elements: Elements) -> None:
        self.elements = elements
        self.build = elements.build
        self.terms = elements.terms
        self.effects = elements.program.effects
        # What stands for each resource that the function has not allocated.
        self._given: dict[Term, Term] = {}
        self._counters: dict[Operation, Value] = {}

    def at_once(self, op: Operation) -> Axis:
        """For a block of commands that run together: a parallel loop, with one trip for each."""
        flow, count = self.build.flow, self.terms.constant(len(op.regions[0].blocks[0].operations))
        self._counters[op] = Value("", None)
        return Axis(self._counters[op], flow.false, count, flow.true, Parallel.TRIPS)

    def add(self, op: Operation, indexing: Indexing) -> bool:
        """Says whether its ranges could be read."""
        ranges = subscripts.byte_ranges(op)
        views, turn = [self._view(op, it) for it in ranges], [*self._turn(op)]
        steps: list[Access] = []
        if indexing.outputs and ranges:
            lanes = self.elements.lanes([self.terms.of(ranges[0].length)])
            source = next((Load(op, it, lanes, lanes) for it in select(views, indexing.inputs)), None)
            steps += [source] if source else []
            steps += [Access(op, it, lanes, lanes).as_store(source) for it in select(views, indexing.outputs)]
        elif ranges:
            kernel, bindings = self._kernel(op, len(ranges))
            for range_, view, binding in zip(ranges, views, bindings, strict=True):
                steps += (binding and self._footprints(op, view, kernel, binding)) or _any(op, range_, view)
        for step in sorted(steps, key=lambda it: not isinstance(it, Load)):
            step.mask = self.build.term(Kind.AND, *turn) if turn else None
            self.build.emit(step)
        if not ranges:
            self.elements.load(Access(op, Operand(self.build.flow.nothing, op.operands[0], None), None), None)
        return bool(ranges)

    def _turn(self, op: Operation) -> Iterator[Term]:
        """That each block of commands around it is on the trip of this one."""
        while parent := op.parent:
            if parent in self._counters:
                position = self.terms.constant(op.block.operations.index(op))
                yield self.build.term(
                    Kind.COMPARE, self.terms.of(self._counters[parent]), position, data="eq"
                )
            op = parent

    def _view(self, op: Operation, range_: subscripts.ByteRange) -> Operand:
        build, terms, value = self.build, self.terms, range_.resource
        term = terms.of(value)
        made = map(build.flow.allocations.get, origins([term]))
        if not all(it and self.effects(it.op).size for it in made):
            if term not in self._given:
                given = self._given[term] = Term(Kind.INPUT, term.home)
                build.emit(Escape(op, term))
                build.emit(Declare(op, Operand(given, value, None), [terms.of(range_.size)], is_bound=True))
            term = self._given[term]
        view = Operand(build.term(Kind.INPUT), value, _BYTES)
        lists = [terms.of(range_.offset)], [terms.of(range_.length)], [build.flow.true]
        build.emit(Reshape(op, Reshapes.STRIDED, Operand(term, value, None), view, *lists, is_of_bytes=True))
        return view

    def _kernel(self, op: Operation, count: int) -> tuple[Terms, Sequence[Value | None]]:
        """The terms of the kernel that it dispatches, given its numbers; and the binding for each range."""
        program, kernel = (
            self.terms.program,
            Terms(self.terms.program, self.build.flow, self.terms.compute, False),
        )
        kernel.known = {}
        if not (function := program.dispatched(op)):
            return kernel, [None] * count
        block, numbers = function.body.blocks[0], spelling.parenthesized(op)
        bindings = [it for it in block.arguments if isinstance(program.type_of(it), Named)]
        others = [it for it in block.arguments if it not in bindings]
        if (len(bindings), len(others)) != (count, len(numbers)):
            return kernel, [None] * count
        kernel.known.update(zip(others, map(self.terms.of, numbers), strict=True))
        kernel.homes[block] = self.build.node
        return kernel, bindings

    def _footprints(self, op: Operation, view: Operand, kernel: Terms, binding: Value) -> list[Access]:
        """None unless the kernel only loads and stores slices of dense tensors, and always does."""
        steps: list[Access] = []
        for span in binding.users:
            if not (self.effects(span).indexing.binds and span.results):
                return []
            for user in span.results[0].users:
                is_plain = self.effects(user).indexing.access is Moves.WHOLE and user.block is binding.owner
                if not (is_plain and (access := self._slice(Access(op, view, None), kernel, span, user))):
                    return []
                if not user.results:
                    steps.append(access.as_store())
                elif uses := self._uses(op, user.results[0]):
                    steps.append(access.as_load(partial(list, uses)))
                else:
                    return []
        return steps

    def _uses(self, dispatch: Operation, tensor: Value) -> list[Consumer]:
        """None if it is some op's output, which may or may not be read."""
        clauses = [spelling.inputs_and_outputs(it) for it in tensor.users if not it.head.generic]
        if any(tensor in inputs for inputs, _ in clauses):
            return [Consumer(None)]
        is_output = any(tensor in outputs for _, outputs in clauses)
        return [] if is_output else [Consumer(None, self.build.unknown(dispatch))]

    def _slice(self, access: Access, kernel: Terms, span: Operation, op: Operation) -> Access | None:
        terms, node, type_ = self.terms, self.build.node, kernel.type_of(span.results[0])
        lists = subscripts.named_slice(op)
        if not (lists and isinstance(type_, MemRef) and isinstance(type_.element, Integer | Float)):
            return None
        shape, width = type_.shape or (), type_.element.width or 0
        if type_.layout or width not in (8, 16, 32, 64) or {*map(len, lists)} != {len(shape)}:
            return None
        if len(span.operands) != 2 + shape.count(None):
            return None
        _, start, *dynamic = map(kernel.of, span.operands)
        extents = [dynamic.pop(0) if it is None else terms.constant(it) for it in shape]
        offsets, sizes, strides = ([*map(kernel.number, numbers)] for numbers in lists)
        # The dimensions that it takes in full are one run of bytes.
        run = terms.constant(width // 8)
        add, times = (partial(it, terms, home=node) for it in (arithmetic.added, arithmetic.multiplied))
        while sizes and offsets[-1].is_constant(False) and are_equal(sizes[-1], extents[-1]):
            run = times(run, sizes.pop())
            del offsets[-1], extents[-1]
        access.lanes = *lanes, byte = self.elements.lanes([*sizes, run])
        indices = map(add, offsets, map(times, lanes, strides))
        row = arithmetic.flattened(terms, [*indices], extents, node)
        access.indices = [reduce(add, (start, times(row, run), byte))]
        return access


def _any(op: Operation, range_: subscripts.ByteRange, view: Operand) -> list[Access]:
    """It may touch any of the range's bytes, and nothing says that it keeps to them."""
    access = Access(op, view, None)
    return [*[access.as_load()] * (range_.mode != "wo"), *[access.as_store()] * (range_.mode != "ro")]
