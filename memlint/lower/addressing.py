"""The ops that load, store, copy and fill, as addresses and terms."""

from collections.abc import Iterable
from math import prod
from operator import attrgetter

from memlint.core.arithmetic import Calculation, Computes
from memlint.core.graph import Kind, Loop, Term
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import ViewKind
from memlint.dialects.keys import ALL, select
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value, layout
from memlint.ir.affine import Input
from memlint.ir.types import (
    Integer,
    MemRef,
    Named,
    Pointer,
    Strided,
    Type,
    Vector,
    has_layout,
    is_scalar,
    is_untyped,
)
from memlint.lower import arithmetic
from memlint.lower.builder import Builder
from memlint.lower.interface import may_hold_cells
from memlint.lower.lifetimes import Action
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Owner, Root
from memlint.lower.terms import Terms


def moved_type(program: Program, op: Operation) -> Type | None:
    """What a load or a store moves."""
    is_store = program.effects(op).stores
    values = op.operands if is_store else op.results
    container = program.type_of(op.operands[is_store]) if len(op.operands) > is_store else None
    if isinstance(container, MemRef):
        return container.element
    # A store through an untyped pointer tells the type, which the op that makes its value may not.
    written = spelling.written_types(op)[:1] if is_store and is_untyped(container) else ()
    return next(filter(None, (*map(program.type_of, values[:1]), *written)), None)


def moves_data(program: Program, op: Operation) -> bool:
    """What the load or store moves is not followed."""
    address = op.operands[program.effects(op).stores :][:1]
    return _is_data(program, op) and program.features.float_variables.isdisjoint(address)


def always_moves_data(program: Program, op: Operation) -> bool:
    """As `moves_data`, for every op that is written like this one."""
    return not program.features.float_variables and _is_data(program, op) and not _may_clobber(program, op)


def _may_clobber(program: Program, op: Operation) -> bool:
    """C may store a float over an integer, as in a union. A memref that is lowered has one type."""
    is_raw_store = program.effects(op).stores and any(map(is_untyped, map(program.type_of, op.operands[1:])))
    return is_raw_store and not program.features.is_lowered


def _is_data(program: Program, op: Operation) -> bool:
    """Through a raw pointer, a vector of integers may be stored over fields."""
    type_ = moved_type(program, op)
    is_raw_store = program.effects(op).stores and any(
        isinstance(program.type_of(it), Pointer) for it in op.operands[1:]
    )
    return layout.is_data(type_) and not (
        is_raw_store and isinstance(type_, Vector) and isinstance(type_.element, Integer)
    )


def views_as_data(program: Program, op: Operation) -> bool:
    """It views integers as floats or vectors, whose stores are not followed."""
    if not (program.effects(op).aliases and op.operands and op.results):
        return False
    source, view = program.type_of(op.operands[0]), program.type_of(op.results[0])
    return type(source) is type(view) is MemRef and may_hold_cells(source) and not may_hold_cells(view)


def is_unranked_cast(program: Program, op: Operation) -> bool:
    """It goes between an unranked memref and the descriptor that points to its memory."""
    if program.effects(op).aliases is not ALL or not len(op.operands) == len(op.results) == 1:
        return False
    types = [program.type_of(value) for value in (*op.operands, *op.results)]
    return any(map(layout.is_unranked_descriptor, types)) and any(isinstance(it, MemRef) for it in types)


def is_descriptor_cast(program: Program, op: Operation) -> bool:
    """It makes a memref of a descriptor, or of a pointer if its type states the rest."""
    if program.effects(op).aliases is not ALL or not len(op.operands) == len(op.results) == 1:
        return False
    source, view = program.type_of(op.operands[0]), program.type_of(op.results[0])
    is_bare = isinstance(source, Pointer) and bool(layout.LP64.size_of(view))
    return isinstance(view, MemRef) and (layout.is_descriptor(source) or (is_bare and not view.layout))


def _is_ready(terms: Terms, value: Value) -> bool:
    """It has its term, or is a member of what the lowering has passed."""
    op = value.owner
    if value in terms.known or not isinstance(op, Operation) or not op.operands:
        return value in terms.known
    maker = op.operands[0].owner
    is_behind = op.operands[0] in terms.known or (isinstance(maker, Operation) and maker.block in terms.homes)
    return is_behind and terms.program.effects(op).view is ViewKind.MEMBER


def _varies(terms: Terms, index: Value, loop: Loop) -> bool:
    """As far as can be told before the loop's body is read."""
    if isinstance(index.owner, Operation) and not index.owner.operands:
        return False
    block = index.owner.block if isinstance(index.owner, Operation) else index.owner
    return terms.known[index].home.loop is loop if index in terms.known else block not in terms.homes


class Addressing:
    def __init__(self, build: Builder, memory: Memory) -> None:
        self.build = build
        self.program = build.program
        self.terms = build.terms
        self.memory = memory
        build.expect_stores = self.expect_stores

    def expect_stores(self, blocks: Iterable[Block], loop: Loop) -> None:
        """That a loop writes the variables which it plainly stores to need not take a round to learn."""
        terms, header = self.terms, loop.header
        types = (terms.type_of(it.value) for it in header.params if it.value)
        carried = [
            terms.aggregates.member(first, at, leaf) if leaf is not type_ else first
            for first, type_ in zip(header.incoming[0].args, types, strict=False)
            for at, leaf in terms.target.leaves(type_)
            if may_hold_cells(leaf)
        ]
        for root in [root for pointer in carried for root in self.memory.cells.places(pointer)]:
            # An array that is passed from trip to trip is mostly being filled.
            if root.owner is Owner.FUNCTION and root.stored and not root.pointers:
                self._expect(root, None, loop)
        self._expect_in(blocks, loop)

    def _expect(self, root: Root, offset: int | None, loop: Loop) -> None:
        """It is no news to the loop that is just being entered."""
        facts = self.build.facts
        facts.news += [root] * (len(facts.note_write(root, offset, loop)) > 1)

    def _expect_in(self, blocks: Iterable[Block], loop: Loop) -> None:
        program = self.program
        for block in sorted(blocks, key=attrgetter("start")):
            for op in block.operations:
                for region in op.regions:
                    self._expect_in(region.blocks, loop)
                if op.operands[1:] and program.effects(op).stores and not always_moves_data(program, op):
                    self._expect_store(op, loop)

    def _expect_store(self, op: Operation, loop: Loop) -> None:
        terms, base = self.terms, self.terms.base(op.operands[1])
        indexer = op if base is op.operands[1] else op.operands[1].owner
        assert isinstance(indexer, Operation)
        indices = indexer.operands[2 if indexer is op else 1 :]
        if not _is_ready(terms, base):
            return
        is_scattered = any(_varies(terms, it, loop) for it in indices)
        is_allocation = (pointer := terms.of(base)) in self.build.flow.allocations
        if is_scattered or (is_allocation and indexer is op and not indices):
            for root in self.memory.cells.places(pointer):
                if is_allocation or pointer.kind is Kind.PARAMETER or root.owner is Owner.FUNCTION:
                    self._expect(root, None if is_scattered else 0, loop)

    def _promised(self, value: Value) -> Term | None:
        """The future of an op that is not yet a coroutine stands for its content, and not for memory."""
        maker = value.owner
        if not (isinstance(maker, Operation) and isinstance(self.program.type_of(value), Named)):
            return None
        future = self.terms.of(value)
        return future.args[0] if future.kind is Kind.FUTURE and self.program.effects(maker).token else None

    def add(self, action: Action) -> None:
        op, effects, _, operands = action
        terms, memory = self.terms, self.memory
        if effects.loads and operands and op.results:
            if content := self._promised(operands[0]):
                terms.define(op.results[0], content)
            elif not moves_data(self.program, op):
                type_ = moved_type(self.program, op)
                terms.define(op.results[0], memory.load(op, self._address(op, 0), type_))
        elif effects.stores and len(operands) > 1:
            if not moves_data(self.program, op):
                type_ = moved_type(self.program, op)
                memory.store(op, self._address(op, 1), terms.of(operands[0]), type_)
                load = operands[0].owner
                if (
                    isinstance(type_, Vector)
                    and isinstance(load, Operation)
                    and self.program.effects(load).loads
                ):
                    memory.take_apart(load, terms.of(load.operands[0]))
            elif _may_clobber(self.program, op):
                memory.store(op, self._address(op, 1), self.build.unknown(op), moved_type(self.program, op))
        elif len(values := select(operands, effects.copies or effects.fills)) > 1:
            types = [self.program.type_of(value) for value in values]
            if not may_hold_cells(types[0]):
                return
            target, source, *size = map(terms.of, values)
            elements = {getattr(it, "element", it) for it in types}
            if not size and (len(elements) > 1 or any(map(has_layout, types))):
                target = terms.pointers.somewhere_in(target, op, self.build.node)
            elif effects.fills and not size:
                source = self._repeated(op, source, types[1])
            move = memory.fill if effects.fills else memory.copy
            move(op, target, source, size[0] if size else self._bytes(op, values[0]))

    def _repeated(self, op: Operation, number: Term, type_: Type | None) -> Term:
        """A content with the number in each cell of its type."""
        other = self.build.unknown(op)
        each = number if is_scalar(type_) else other
        size = self.terms.target.size_of(type_) or 1
        return self.build.term(Kind.INITIAL, data=lambda at, it: other if at % size or it != type_ else each)

    def _bytes(self, op: Operation, memref: Value) -> Term | None:
        """None for a whole buffer."""
        if isinstance(memref.owner, Operation) and self.program.effects(memref.owner).allocates:
            return None
        type_ = self.program.type_of(memref)
        if not isinstance(type_, MemRef) or type_.shape is None or None in type_.shape:
            return self.build.unknown(op)
        return self.terms.constant(
            prod(it or 0 for it in (*type_.shape, self.terms.target.layout(type_.element).size))
        )

    def _address(self, op: Operation, position: int) -> Term:
        build, terms, memref = self.build, self.terms, op.operands[position]
        if not isinstance(type_ := self.program.type_of(memref), MemRef):
            return terms.of(memref)
        strided, applied = self._strides(memref), subscripts.subscripts(op, position)
        size = self.terms.target.layout(type_.element).size
        if not (strided and applied and size) or len(strided.strides) != len(applied.map.results):
            return terms.pointers.somewhere_in(terms.of(memref), op, build.node)
        args, multiples = [terms.of(operand) for operand in applied.operands], []
        for index, stride in zip(applied.map.results, strided.strides, strict=True):
            how = Calculation(Computes.AFFINE_APPLY, expressions=(index,))
            term = (
                args[index.position]
                if isinstance(index, Input)
                else arithmetic.calculated(terms, how, args, build.node)
            )
            if stride is None and not term.is_constant(False):
                term = build.term(Kind.PURE, term, terms.of(memref), data="stride")
            multiples.append((term, size * (1 if stride is None else stride)))
        if strided.offset is None:
            multiples.append((build.unknown(op), size))
        return terms.pointers.moved(terms.of(memref), (strided.offset or 0) * size, multiples, build.node)

    def _strides(self, memref: Value) -> Strided | None:
        """A cast's type may say less than its source's."""
        owner, type_ = memref.owner, self.program.type_of(memref)
        if (
            isinstance(owner, Operation)
            and owner.operands
            and self.program.effects(owner).view is ViewKind.CAST
        ):
            source = self.program.type_of(owner.operands[0])
            if isinstance(source, MemRef) and source.shape is not None and source.layout is None:
                return layout.strides(source)
        return layout.strides(type_) if isinstance(type_, MemRef) else None

    def add_unranked_cast(self, op: Operation) -> None:
        build, terms, [operand], [result] = self.build, self.terms, op.operands, op.results
        is_raised = isinstance(self.program.type_of(result), MemRef)
        _, offset = terms.target.layout(self.program.type_of(operand if is_raised else result)).offsets
        if is_raised:
            descriptor = terms.aggregates.member(terms.of(operand), offset, None)
            aligned = terms.pointers.moved(descriptor, terms.target.pointer_size, (), build.node)
            terms.define(result, self.memory.load(op, aligned, None))
            return
        descriptor, memref = self.memory.temporary(result), terms.of(operand)
        if root := self.memory.cells.root_of(descriptor):
            root.is_descriptor = True
        for at, pointer in (
            (0, terms.pointers.rebased(memref, build.flow.false, build.node)),
            (terms.target.pointer_size, memref),
        ):
            self.memory.store(op, terms.pointers.moved(descriptor, at, (), build.node), pointer, None)
        members = {offset: descriptor}
        terms.define(result, terms.aggregates.with_members(build.unknown(op), members, build.node))
