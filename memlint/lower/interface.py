"""Both sides of a call that is summarised: a function's parameters and results, and the ports after them.

The cells that a function reads through its parameters and globals are further parameters, and those that it
writes are further results. So the analysis, and its summaries, know of no memory.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from memlint.core.accesses import Declare, Operand
from memlint.core.flow import Exposure, Flow, Interface, Port, PortKind
from memlint.core.graph import Doubt, Kind, Node, Term, origins, unfollowed
from memlint.core.steps import Call, Free, Keep, Return, Storage, Use
from memlint.dialects import spelling
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value, layout
from memlint.ir.functions import Function
from memlint.ir.types import Box, Integer, MemRef, Pointer, Type, Vector, is_flag, is_scalar
from memlint.lower.array_storage import ArrayStorage
from memlint.lower.builder import Builder
from memlint.lower.convention import state_objects
from memlint.lower.extents import extents
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.pointers import FLAG, INDEX
from memlint.lower.memory.roots import Owner, Root
from memlint.lower.projection import select
from memlint.lower.variables import VariableState
from memlint.passes.constants import possible_constants

_MAX_SUMMARISED_BUFFERS = 8


def flattened(types: Sequence[Type | None]) -> list[Type | None]:
    return [leaf for type_ in types for _, leaf in layout.LP64.leaves(type_)]


def may_hold_cells(type_: Type | None) -> bool:
    return isinstance(type_.element if isinstance(type_, Vector) else type_, Pointer | Box) or (
        isinstance(type_, MemRef) and not layout.is_data(type_.element)
    )


def is_expanded_memref(types: Sequence[Type | None], position: int) -> bool:
    """From here on, the types may be the members of a descriptor."""
    return [type(type_) for type_ in types[position : position + 3]] == [Pointer, Pointer, Integer]


def globals_among(flow: Flow, pointers: Sequence[Term]) -> set[str]:
    allocations = filter(None, map(flow.allocations.get, origins(pointers)))
    return {spelling.symbol(it.op) for it in allocations if it.storage is Storage.GLOBAL}


def has_moved_view(program: Program, values: Iterable[tuple[Term, Type | None]]) -> bool:
    """A summary takes a memref to begin where its buffer does, which a comparison may show to be wrong."""
    seen: set[Term] = set()
    if program.features.compares_buffers or program.probes:
        origins([term for term, type_ in values if isinstance(type_, MemRef)], seen)
    return any(it.kind is Kind.SHIFT and not it.args[1].is_constant(False) for it in seen)


def _sizes(
    build: Builder, values: Sequence[Value], types: Sequence[Type | None]
) -> dict[tuple[int, int], Term]:
    return {
        (len(flattened(types[:at])), dimension): size
        for at, value in enumerate(values)
        for dimension, size in extents(build.terms, value, build.node).items()
    }


def copy_arguments(memory: Memory, function: Function) -> None:
    """On entry, those that are passed by value."""
    build, arguments = memory.build, function.body.blocks[0].arguments
    for position, type_ in spelling.copied_arguments(function.op).items() if function.op else ():
        assert function.op
        given, size = build.terms.of(arguments[position]), build.terms.target.layout(type_).size
        build.emit(Use(function.op, given, arguments[position]))
        copy = build.terms.define(arguments[position], memory.temporary(arguments[position]))
        memory.copy(function.op, copy, given, build.terms.constant(size or 0))
        sizes = [build.terms.constant(size)] if size else []
        build.emit(Declare(function.op, Operand(copy, arguments[position], None), sizes))
        build.flow.interface.needs_context = True


class Exit(NamedTuple):
    op: Operation
    node: Node
    memory: VariableState[Root] | None
    results: list[Term]
    # The dynamic sizes of the memrefs among the results, by position and dimension.
    sizes: dict[tuple[int, int], Term]
    waited: Term | None


class Boundary:
    """The side of the function itself."""

    def __init__(self, build: Builder, memory: Memory) -> None:
        self.build = build
        self.memory = memory
        self.cells = memory.cells
        self.interface = build.flow.interface
        self.exits: list[Exit] = []

    def enter(self) -> None:
        build, flow, terms = self.build, self.build.flow, self.build.terms
        arguments = build.function.body.blocks[0].arguments
        types = [build.program.type_of(argument) for argument in arguments]
        for argument, type_ in zip(arguments, types, strict=True):
            parts = [flow.add_parameter(leaf, argument) for _, leaf in build.terms.target.leaves(type_)]
            terms.known[argument] = terms.aggregates.whole(parts, type_, flow.entry)
        for position, argument in enumerate(arguments):
            if is_expanded_memref(types, position) and self._is_allocated_pointer(
                argument, arguments[position + 1], types[position:]
            ):
                is_interior = terms.pointers.is_interior(terms.known[argument])
                pointer = terms.pointers.rebased(
                    terms.known[arguments[position + 1]], is_interior, flow.entry
                )
                terms.define(argument, pointer)
                self.interface.descriptors.append(position)
        copy_arguments(self.memory, build.function)

    def _is_allocated_pointer(self, argument: Value, aligned: Value, types: list[Type | None]) -> bool:
        """The argument and the next are one buffer, as in the descriptor that they came from."""
        program = self.build.program
        if program.features.is_lowered and [type(type_) for type_ in types[2:5]] == [Integer] * 3:
            # Nobody frees an aligned pointer.
            return aligned not in self._freed
        builders = (op for op in self.build.function.body.blocks[0].operations if argument in op.operands)
        return any(
            program.effects(op).inserts and layout.is_descriptor(program.type_of(op.results[0]))
            for op in islice(builders, 1)
        )

    @cached_property
    def _freed(self) -> set[Value]:
        program = self.build.program
        frees = (ops for ops in program.notable_ops(self.build.function) if program.behaviour(ops[0]).frees)
        return {value for ops in frees for op in ops for value in op.operands}

    def leave(self, op: Operation, values: Sequence[Value]) -> None:
        build, terms = self.build, self.build.terms
        types = build.function.type.results
        # An async function's first result may be a token that its `return` does not mention.
        if len(values) > len(types):
            types = tuple(filter(None, map(build.program.type_of, values)))
        returned = [*[build.flow.nothing] * (len(types) - len(values)), *map(terms.of, values)]
        results = [
            part for pair in zip(returned, types, strict=False) for part in terms.aggregates.parts(*pair)
        ]
        self.interface.result_types = flattened(types)
        self.interface.needs_context |= any(result.kind is Kind.ADDRESS for result in results)
        is_asked = build.program.calls.callers[build.function] and len(values) == len(types)
        sizes = _sizes(build, values, types) if is_asked else {}
        self.exits.append(Exit(op, build.node, build.memory.version, results, sizes, build.waited))
        build.is_dead = True

    def finish(self) -> None:
        """Only now is it known which cells of the caller's are written."""
        build, interface = self.build, self.interface
        types = interface.result_types
        if self.exits:
            count = min(len(exit_.results) for exit_ in self.exits)
            del types[count:]
        written = [
            (root, offset)
            for root in list(build.facts.roots.values())
            if root.owner is Owner.CALLER and not root.lost
            for offset in root.stored
            if offset in root.pointers or build.program.calls.callers[build.function]
        ]
        for root, offset in written:
            if (root, offset) in self.memory.bare_pointers and isinstance(root.cells[offset], Pointer):
                build.flow.bare_pointers.add(len(types))
            interface.outputs.append(Port(PortKind.CELL, self.cells.source(root), offset))
            types.append(root.cells[offset])
        for op, build.node, version, results, *_ in self.exits:
            build.memory.restore(version)
            del results[len(types) - len(written) :]
            for root, offset in written:
                held = self.cells.read(root, offset, root.cells[offset])
                results.append(self.cells.unless_freed(root, held) if offset in root.pointers else held)
            self._hand_over(
                op, [it for it, type_ in zip(results, types, strict=True) if may_hold_cells(type_)]
            )
        if build.program.calls.callers[build.function]:
            # A summary cannot say which global it returns, which a comparison needs to know.
            returned = [result for exit_ in self.exits for result in exit_.results]
            if globals_among(build.flow, returned) and build.program.features.compares_buffers:
                interface.needs_context = True
            typed = (it for exit_ in self.exits for it in zip(exit_.results, types, strict=True))
            interface.moves_views |= has_moved_view(build.program, typed)
            # A summary must relate each buffer that goes in to each that comes out.
            interface.prefers_context |= sum(not is_scalar(it) for it in types) > _MAX_SUMMARISED_BUFFERS
            self._add_facts()
            self._add_exposures()
        for op, node, _, results, _, waited in self.exits:
            node.steps.append(Return(op, results, waited))
            node.returns = True
        if any(isinstance(it, Pointer) for it in interface.parameter_types):
            state_objects(build)

    def _hand_over(self, op: Operation, pointers: list[Term]) -> None:
        """What the caller can reach through the results is the caller's, though no summary says so."""
        build, cells = self.build, self.cells
        pending, seen = [(pointer, build.flow.true) for pointer in pointers], set[tuple[Term, Root]]()
        for pointer, is_reached in pending:
            for root in cells.places(pointer):
                root.is_returned = True
                if root.owner is Owner.CALLER:
                    self.memory.exposed.setdefault((root, Exposure.LOSES), unfollowed(op))
                    self.interface.prefers_context |= self._may_hold_buffers(pointer)
                elif root.pointers and cells.is_followed(root) and (pointer, root) not in seen:
                    seen.add((pointer, root))
                    self.interface.prefers_context = True
                    here = build.term(Kind.AND, is_reached, cells.leads_into(pointer, root))
                    for held in cells.pointers_in(root) if len(seen) < layout.MAX_MEMBERS else ():
                        held = cells.unless_freed(root, held)
                        build.emit(Keep(op, select(here, held, build.flow.nothing, build.node), surely=True))
                        pending.append((held, here))
                else:
                    self.interface.prefers_context |= bool(root.stored)

    def _may_hold_buffers(self, pointer: Term) -> bool:
        type_ = self.build.program.type_of(pointer.value) if pointer.value else None
        return not (isinstance(type_, MemRef) and is_scalar(type_.element) and not is_flag(type_.element))

    def _add_facts(self) -> None:
        build, interface, pointers = self.build, self.interface, self.build.terms.pointers
        in_descriptors = any(map(layout.is_descriptor, build.function.type.results))
        for position, type_ in enumerate(list(interface.result_types)):
            column = [exit_.results[position] for exit_ in self.exits]
            facts: dict[Port, list[Term]] = {}
            if isinstance(type_, Pointer):
                flags = [*map(pointers.is_interior, column)]
                if causes := [it for it in origins(flags) if not it.is_constant(False)]:
                    is_passed_on = len(causes) == 1 and causes[0].kind is Kind.PARAMETER
                    facts[Port(PortKind.INTERIOR, position, causes[0].data if is_passed_on else 0)] = flags
            if isinstance(type_, Pointer | Box) and not in_descriptors:
                facts[Port(PortKind.NULL, position)] = [*map(pointers.is_null_untested, column)]
            elif isinstance(type_, Integer) and not (is_flag(type_) or in_descriptors):
                options = [possible_constants(term) for term in column]
                for number in sorted({n for numbers in options for n in numbers}) if all(options) else ():
                    facts[Port(PortKind.EQUALS, position, number)] = [
                        Term(Kind.COMPARE, exit_.node, (term, build.terms.constant(number)), "eq")
                        for exit_, term in zip(self.exits, column, strict=True)
                    ]
                # A recursion is not inlined, and may say by a number whether it has freed.
                is_set = build.function.is_recursive and Kind.CONSTANT in {it.kind for it in origins(column)}
                if is_set and self._freed and not all(options):
                    facts[Port(PortKind.NULL, position)] = [
                        Term(Kind.COMPARE, exit_.node, (term, build.flow.false), "eq")
                        for exit_, term in zip(self.exits, column, strict=True)
                    ]
            for key in self.exits[0].sizes if self.exits else ():
                if key[0] == position and all(key in exit_.sizes for exit_ in self.exits):
                    facts[Port(PortKind.EXTENT, *key)] = [exit_.sizes[key] for exit_ in self.exits]
            for port, flags in facts.items():
                interface.outputs.append(port)
                interface.result_types.append(INDEX if port.kind is PortKind.EXTENT else FLAG)
                for exit_, flag in zip(self.exits, flags, strict=True):
                    exit_.results.append(flag)

    def _add_exposures(self) -> None:
        build, interface = self.build, self.interface
        lost = {(root, Exposure.LOSES): root.lost for root in build.facts.roots.values() if root.lost}
        for (root, how), doubt in (self.memory.exposed | lost).items():
            if root.owner is Owner.CALLER and not self.cells.is_constant(root):
                interface.exposures.append((self.cells.source(root), how, doubt))
        types = interface.parameter_types
        moved = [types[term.data] for port, term in interface.inputs.items() if port.kind is PortKind.CELL]
        first = len(interface.result_types) - len(interface.outputs)
        moved += [
            interface.result_types[first + at]
            for at, it in enumerate(interface.outputs)
            if it.kind is PortKind.CELL
        ]
        # A number that it leaves behind may say whether it has freed.
        if any(port.kind is PortKind.CELL for port in interface.outputs):
            interface.prefers_context |= any(type(step) is Free for step in build.flow.steps())
        assigned = origins([it.term for it in self.memory.may_move])
        interface.may_move = {it.data for it in assigned if it.kind is Kind.PARAMETER}
        interface.compared_globals |= globals_among(build.flow, build.terms.compared)
        interface.prefers_context |= any(is_flag(type_) or not is_scalar(type_) for type_ in moved) or any(
            root.owner is Owner.CALLER and root.lost and root.matters for root, _ in lost
        )


def add_call(
    build: Builder,
    memory: Memory,
    op: Operation,
    callee: Function,
    interface: Interface,
    operands: Sequence[Value],
    is_opaque: bool,
    has_aliases: bool,
) -> list[Term]:
    """The caller's side. Gives the terms that are passed. The objects of an opaque call escape."""
    terms, pointers = build.terms, build.terms.pointers
    types = [build.program.type_of(argument) for argument in callee.body.blocks[0].arguments]
    args = [
        part
        for pair in zip(map(terms.of, operands), types, strict=False)
        for part in terms.aggregates.parts(*pair)
    ]
    args += [build.flow.nothing] * (len(flattened(types)) - len(args))

    def pointer(source: int | Operation, offset: int = 0) -> Term:
        start = terms.global_(source) if isinstance(source, Operation) else args[source]
        return pointers.moved(start, offset, (), build.node)

    for (kind, source, offset), parameter in interface.inputs.items():
        if kind is PortKind.CELL:
            args.append(memory.load(op, pointer(source, offset), interface.parameter_types[parameter.data]))
        else:
            args.append(
                (pointers.is_null if kind is PortKind.NULL else pointers.is_interior)(pointer(source))
            )
    build.flow.sizes.update(args[at] for at in interface.sizes)
    build.flow.maybe_negative.update(args[at] for at in interface.maybe_negative)
    for at in interface.may_move:
        build.flow.unfollowed.append(Keep(op, args[at], False, Doubt(Assumes.COARSE, op, callee.name)))
    results = [build.term(Kind.DEFINED) for _ in interface.result_types]
    sizes = _sizes(build, operands, types)
    for at, operand in enumerate(operands):
        for dimension, size in ArrayStorage(terms, op, build.node).passed(operand).items():
            sizes[len(flattened(types[:at])), dimension] = size
    signature = interface.parameter_types, interface.result_types
    build.emit(Call(op, callee, args, results, *signature, build.waited, sizes, has_aliases))
    first, values = len(results) - len(interface.outputs), list(results)
    for (kind, source, number), flag in zip(interface.outputs, results[first:], strict=True):
        if kind is PortKind.EQUALS and isinstance(source, int):
            other = values[source] if values[source] is not results[source] else terms.constant(number)
            values[source] = select(flag, terms.constant(number), other, build.node)
        elif kind is PortKind.NULL and isinstance(source, int) and is_scalar(interface.result_types[source]):
            is_zero = build.term(Kind.COMPARE, results[source], build.flow.false, data="eq")
            other = select(is_zero, build.flow.true, results[source], build.node)
            values[source] = select(flag, build.flow.false, other, build.node)
        elif kind is PortKind.EXTENT and isinstance(source, int):
            terms.sizes[results[source], number] = flag
        elif kind is not PortKind.CELL and isinstance(source, int):
            # That it is false if its cause is, is then plain even where flags are not followed.
            told = select(flag, args[number], build.flow.false, build.node) if number else flag
            pointers.told[results[source], kind] = told
    # The summary takes the objects that it is passed for distinct.
    sources = dict.fromkeys(
        port.source for port in (*interface.inputs, *interface.outputs) if port.kind is PortKind.CELL
    )
    roots = Counter(root for source in sources for root in memory.cells.places(pointer(source)))
    for root, count in roots.items():
        is_shared = count > 1 and (has_aliases or (root.pointers and interface.outputs))
        if is_shared or (is_opaque and not memory.cells.is_constant(root)):
            build.lose(root, Doubt(Assumes.MEMORY, op, callee.name))
    if interface.writes_globals:
        memory.meddle(op)
    for source, how, doubt in interface.exposures:
        if how is Exposure.OVERWRITES:
            memory.overwrite(op, pointer(source))
        elif how is Exposure.TAKES_APART:
            memory.take_apart(op, pointer(source))
        elif how is Exposure.LENDS:
            memory.lend(next(iter(operands), None), pointer(source), doubt)
        else:
            memory.lose([pointer(source)], doubt)
    for position, (kind, source, offset) in enumerate(interface.outputs, first):
        if kind is PortKind.CELL:
            memory.store(op, pointer(source, offset), values[position], interface.result_types[position])
    parts = iter(values[:first])
    for result, type_ in zip(op.results, callee.type.results, strict=False):
        members = [next(parts, None) or build.unknown(op) for _ in build.terms.target.leaves(type_)]
        for member in members:
            member.value = member.value or (result if member.kind is not Kind.CONSTANT else None)
        terms.define(result, terms.aggregates.whole(members, type_, build.node))
    return args
