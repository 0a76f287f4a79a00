"""Calls: of a function that is summarised, inlined, described by a table or unknown, and through a value."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence

from memlint.core.accesses import Load, Operand
from memlint.core.flow import Flow, Interface, PortKind
from memlint.core.graph import Doubt, Kind, Term, Wording, unfollowed
from memlint.core.steps import Allocate, Keep, Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Effects, Stack
from memlint.dialects.keys import ALL
from memlint.findings import Assumes
from memlint.ir import Operation, Value, layout
from memlint.ir.functions import Function
from memlint.ir.types import Integer, MemRef, Named, Pointer, Tensor, Type, is_scalar, is_vector_of_integers
from memlint.lower import dealloc_helper, interface, records, values
from memlint.lower.builder import Builder, JumpTarget
from memlint.lower.control import ControlFlow
from memlint.lower.formats import dereferences
from memlint.lower.interface import is_expanded_memref, may_hold_cells
from memlint.lower.lifetimes import Action, Lifetimes
from memlint.lower.memory.pointers import stripped
from memlint.lower.memory.roots import Owner, Places
from memlint.lower.projection import select

# A callee of so few ops, or one whose summary would mislead, finds so many times the room.
_SMALL, _SPARE = 128, 2
# A larger one is summarised if that does no harm.
_LARGE = 1_000
_MANY_PORTS, _OPS_PER_PORT = 256, 16

_SUGGESTS_FREEING = re.compile(
    r"(?i)free|dealloc|release|destroy|delete|dispose|(?<![a-z])(?:drop|del|dtor)(?![a-z])"
)
_ONLY_MAY_KEEP = Effects(may_keep=ALL)
_COUNTED = Effects(writes=ALL, deterministic=True)
_WITH_LENGTH = Effects(reads=(slice(0, 1),), scans=(slice(0, 1),), size=(slice(1, 2),))


class Calls:
    def __init__(
        self,
        lifetimes: Lifetimes,
        control: ControlFlow,
        flows: Mapping[Function, Flow],
        add_action: Callable[[Action], None],
        scratch: dealloc_helper.Scratch,
    ) -> None:
        self.build: Builder = lifetimes.build
        self.program = lifetimes.program
        self.terms = lifetimes.terms
        self.memory = lifetimes.memory
        self.lifetimes = lifetimes
        self.control = control
        self.flows = flows
        self.add_action = add_action
        self.scratch = scratch
        # The size up to which the function inlines.
        self.room = self.build.facts.room

    def add(self, op: Operation) -> None:
        operands = op.operands[: len(op.operands) - sum(len(block.arguments) for block in op.successors)]
        if spelling.symbol(op) or not operands:
            self._call(op, op, operands)
            return
        build, cells, pointer = self.build, self.memory.cells, self.terms.of(operands[0])
        roots = list(cells.places(pointer))
        if isinstance(self.program.type_of(operands[0]), Pointer):
            callee = Operand(pointer, operands[0], None)
            build.emit(Load(op, callee, [build.flow.false], is_null=self.terms.tested.get(pointer)))
        build.flow.interface.prefers_context |= any(
            root.owner is Owner.CALLER and not cells.is_constant(root) for root in roots
        )
        labels = {root: JumpTarget(op) for root in roots or [cells.unknown]}
        after = JumpTarget(op, op.results)
        build.branch(
            [
                (label, cells.points_into(pointer, root) if roots else build.flow.true, ())
                for root, label in labels.items()
            ]
        )
        for root, label in labels.items():
            if build.enter(label):
                if isinstance(root.source, Operation) and cells.is_constant(root):
                    self._call(op, root.source, operands[1:])
                else:
                    self._unseen(op, operands[1:], op.name, Assumes.INDIRECT_CALL)
                build.jump(after, [self.terms.of(result) for result in op.results])
                self.terms.forget(op.results)
        build.enter(after)

    def _call(self, op: Operation, naming: Operation, operands: Sequence[Value]) -> None:
        callee = self.program.callee(naming)
        self._may_rename(op, naming, operands)
        # What a variadic function does with its further arguments is not followed.
        for operand in operands[len(callee.body.blocks[0].arguments) :] if callee else ():
            for term in self.terms.buffers(operand):
                self.memory.escape(op, term, unfollowed(op))
        if not callee:
            self._external(op, naming, operands)
        elif callee.is_damaged or not (callee in self.flows or self._is_in_recursion(callee)):
            self._unseen(op, operands, callee.name, Assumes.UNANALYSED)
            self.build.flow.passed_over.add(callee)
        elif dealloc_helper.add_call(self.memory, op, callee, operands, self.scratch):
            self.lifetimes.use(op, operands)
            self.build.flow.passed_over.add(callee)
        else:
            theirs = self.flows[callee].interface if callee in self.flows else _plain_interface(callee)
            aliased = self._has_aliases(theirs, operands)
            typed = ((self.terms.of(it), self.program.type_of(it)) for it in operands)
            moves_views = theirs.moves_views or interface.has_moved_view(self.program, typed)
            if self._is_worth_inlining(op, callee, operands, aliased or moves_views):
                self._inline(op, callee, operands)
            else:
                if moves_views:
                    self.build.flow.interface.moves_views = True
                    self._doubt_summary(op, callee, operands)
                self._summarise(op, callee, theirs, operands, aliased)

    def _summarise(
        self, op: Operation, callee: Function, theirs: Interface, operands: Sequence[Value], aliased: bool
    ) -> None:
        flow = self.build.flow
        cost = _OPS_PER_PORT * theirs.ports
        flow.interface.size += cost
        is_opaque = cost > _SMALL and flow.interface.size > _SPARE * self.room
        flow.is_cut_short |= is_opaque
        args = interface.add_call(self.build, self.memory, op, callee, theirs, operands, is_opaque, aliased)
        for term, type_ in zip(args, theirs.parameter_types, strict=False):
            if term.kind is Kind.ADDRESS and isinstance(type_, Integer):
                self.build.emit(Keep(op, term, False, Doubt(Assumes.RAW_POINTER, op, callee.name)))
            self.lifetimes.scopes.note_passing(op, term)
            if self.lifetimes.threads and not self._is_only_measured(term, callee, operands):
                self.lifetimes.threads.note_use(op, term)

    def _is_only_measured(self, term: Term, callee: Function, operands: Sequence[Value]) -> bool:
        """The callee asks the memref for numbers such as its sizes, and for nothing else."""
        pairs = zip(operands, callee.body.blocks[0].arguments, strict=False)
        users = [user for it, parameter in pairs if self.terms.of(it) is term for user in parameter.users]
        return bool(users) and all(map(self._only_measures, users))

    def _only_measures(self, op: Operation) -> bool:
        effects, types = self.program.effects(op), [*map(self.program.type_of, op.results)]
        return effects.pure and not effects.aliases and bool(types) and all(map(is_scalar, types))

    def _may_rename(self, op: Operation, naming: Operation, operands: Sequence[Value]) -> None:
        """A tensor or a handle is a value: a result of its type may be its storage under a new name."""
        type_of, has_body = self.program.type_of, self.program.callee(naming) is not None
        for position, operand in enumerate(operands if op.results else ()):
            type_ = type_of(operand)
            is_unseen = (
                isinstance(type_, Named) and not has_body and self.program.external_effects(naming).unknown
            )
            if (is_unseen or isinstance(type_, Tensor)) and any(type_of(it) is type_ for it in op.results):
                doubt = Doubt(Assumes.BORROWS, op, "@" + spelling.symbol(naming), position)
                self.lifetimes.may_keep(operand, doubt)

    def _is_in_recursion(self, callee: Function) -> bool:
        return callee.is_recursive and self.build.function.is_recursive

    # Inlining

    def _is_worth_inlining(
        self, op: Operation, callee: Function, operands: Sequence[Value], is_needed: bool
    ) -> bool:
        if callee.is_recursive or len(operands) != len(callee.body.blocks[0].arguments):
            return False
        theirs, flow = self.flows[callee].interface, self.build.flow
        passed = [term for value in operands for term in self.terms.buffers(value)]
        is_needed |= theirs.needs_context
        for at in theirs.descriptors:
            allocated, aligned = (
                self.memory.cells.places(self.terms.of(it)).keys() for it in operands[at : at + 2]
            )
            is_needed |= bool(allocated and aligned and allocated.isdisjoint(aligned))
        if theirs.compared_globals:
            flow.interface.compared_globals |= theirs.compared_globals
            is_needed |= not theirs.compared_globals.isdisjoint(interface.globals_among(flow, passed))
        # Only there can the lanes of a mask be told.
        has_lanes = any(is_vector_of_integers(self.program.type_of(it)) for it in operands)
        if not (
            is_needed or theirs.prefers_context or has_lanes or any(it.kind is Kind.ADDRESS for it in passed)
        ):
            return False
        if self._has_room(callee, is_needed):
            return True
        flow.is_cut_short = True
        if is_needed:
            self._doubt_summary(op, callee, operands)
        return False

    def _doubt_summary(self, op: Operation, callee: Function, operands: Sequence[Value]) -> None:
        flow, doubt = self.build.flow, Doubt(Assumes.COARSE, op, callee.name)
        flow.may_mislead = True
        flow.unfollowed += (
            Keep(op, it, False, doubt) for value in operands for it in self.terms.buffers(value)
        )

    def _has_room(self, callee: Function, is_needed: bool) -> bool:
        """Only so much is inlined that the work stays linear in the input."""
        theirs, flow = self.flows[callee].interface, self.build.flow
        # A summary grows with the square of its ports, and they come to every caller all the same.
        if callee not in flow.inlined and theirs.ports > max(_MANY_PORTS, theirs.size // _OPS_PER_PORT):
            self.room += theirs.size
        elif theirs.size > _LARGE and not is_needed:
            return False
        room = self.room * (_SPARE if is_needed or theirs.size <= _SMALL else 1)
        return flow.interface.size + theirs.size <= room and (is_needed or not self.build.facts.is_blind)

    def _has_aliases(self, ports: Interface, operands: Sequence[Value]) -> bool:
        """The callee would take one object for two, of which it writes one and reads or writes the other."""
        terms, args = self.terms, dict(enumerate(map(self.terms.of, operands)))

        def roots(source: int | Operation) -> Places:
            pointer = terms.global_(source) if isinstance(source, Operation) else args.get(source)
            return self.memory.cells.places(pointer) if pointer else {}

        written = {it.source for it in ports.outputs if it.kind is PortKind.CELL}
        followed = written | {it.source for it in ports.inputs if it.kind is PortKind.CELL}
        written.update(source for source, _, _ in ports.exposures if followed)
        names = Counter(root for source in followed | written for root in roots(source))
        shared = {root for source in followed for root in roots(source) if names[root] > 1}
        return any(root in shared for source in written for root in roots(source))

    def _inline(self, op: Operation, callee: Function, operands: Sequence[Value]) -> None:
        build, terms = self.build, self.terms
        arguments = callee.body.blocks[0].arguments
        inside, after = JumpTarget(callee.op, arguments, callee.body.blocks[0]), JumpTarget(op, op.results)
        build.jump(inside, [terms.of(operand) for operand in operands])
        build.flow.inlined.add(callee)

        def leave(terminator: Operation | None) -> None:
            returned = terminator.operands if terminator else []
            build.jump(after, [terms.of(value) for value in returned])

        outer = terms.known, terms.homes, terms.tested, build.calls
        terms.known, terms.homes, terms.tested, build.calls = {}, {}, {}, (*build.calls, op)
        if build.enter(inside):
            interface.copy_arguments(self.memory, callee)
            self.control.scoped(op, Stack.RELEASED, callee.body, leave)
        terms.known, terms.homes, terms.tested, build.calls = outer
        build.enter(after)

    # Functions without a body

    def _external(self, op: Operation, naming: Operation, operands: Sequence[Value]) -> None:
        name, effects = "@" + spelling.symbol(naming), self.program.external_effects(naming)
        if effects.unknown or effects == _ONLY_MAY_KEEP:
            may_take = (
                not effects.unknown or _SUGGESTS_FREEING.search(name) or not self.program.declaration(naming)
            )
            self._unseen(op, operands, name, Assumes.BORROWS if may_take else None)
            return
        if effects.format:
            operands = self._formatted(op, name, operands, effects)
        if not (effects.is_indirect or effects.copies or effects.fills or effects.frees):
            self._lend_slots(op, name, operands)
        self.add_action(Action(op, effects, name, operands))
        for position in range(len(op.results)) if effects.aliases and naming is op else ():
            if view := values.view(self.terms, op, effects, position, self.build.node):
                if effects.may_fail and not all(map(self._needs_no_null, op.results[position].users)):
                    gives = self.build.unknown(op)
                    gives.wording = Wording(
                        op, "the call at line {} succeeds", "the call at line {} gives null"
                    )
                    view = select(gives, view, self.build.flow.false, self.build.node)
                self.terms.define(op.results[position], view)

    def _needs_no_null(self, user: Operation) -> bool:
        """A program that only uses a pointer in this way counts on its not being null."""
        effects = self.program.behaviour(user)
        return bool(effects.reads or effects.frees or effects.aliases)

    def _formatted(
        self, op: Operation, name: str, operands: Sequence[Value], effects: Effects
    ) -> list[Value]:
        """The operands without the pointers of which only the value is printed."""
        first = (effects.format[0].start or 0) + 1
        formats = map(self.terms.of, operands[first - 1 : first])
        are_read = next((dereferences(self.program, self.memory.cells, it) for it in formats), None)
        for position in range(first, len(operands)) if are_read is None else ():
            if isinstance(self.program.type_of(operands[position]), Pointer):
                self.lifetimes.may_keep(operands[position], Doubt(Assumes.RAW_POINTER, op, name, position))
        kept = [*operands[:first]]
        for before, operand, how in zip(
            operands[first - 1 :], operands[first:], are_read or (), strict=False
        ):
            if how == "*" and not self.terms.of(before).is_constant(True):
                self.add_action(Action(op, _WITH_LENGTH, name, [operand, before]))
            elif how == "n":
                self.add_action(Action(op, _COUNTED, name, [operand]))
            elif how:
                kept.append(operand)
            elif effects.writes or effects.is_indirect:
                # An address can be read back from its text.
                for term in self.terms.buffers(operand):
                    self.memory.escape(op, stripped(term), Doubt(Assumes.RAW_POINTER, op, name))
        return kept

    def _lend_slots(self, op: Operation, name: str, operands: Sequence[Value]) -> None:
        """Unless its entry says what it does through a pointer to a pointer, a function may do anything."""
        for position, operand in enumerate(operands if not self.program.effects(op).borrows_pointers else ()):
            for term in (
                self.terms.buffers(operand) if isinstance(self.program.type_of(operand), Pointer) else ()
            ):
                places = self.memory.cells.places(term).items()
                if any(at in root.pointers or root.is_descriptor for root, at in places):
                    self.memory.lend(operand, term, Doubt(Assumes.MEMORY, op, name, position))

    def _unseen(self, op: Operation, operands: Sequence[Value], name: str, may_take: Assumes | None) -> None:
        """MLIR's convention: the callee borrows its arguments, and the caller owns the results."""
        build, terms = self.build, self.terms
        types = [self.program.type_of(operand) for operand in operands]
        memrefs = {
            at + it for at in range(len(types)) if self._is_memref_at(operands, types, at) for it in (0, 1)
        }
        only_borrows = self.program.effects(op).borrows_pointers
        if self.program.effects(op).writes_globals:
            self.memory.meddle(op)
        self.lifetimes.use(op, operands)
        for position, (operand, type_) in enumerate(zip(operands, types, strict=True)):
            for term in terms.buffers(operand):
                is_raw = term.kind is Kind.ADDRESS or (isinstance(type_, Pointer) and position not in memrefs)
                doubt = Doubt(
                    may_take or (Assumes.RAW_POINTER if is_raw else Assumes.BORROWS), op, name, position
                )
                if only_borrows and (number := records.number_behind(self.program, operand)):
                    self._may_change(term, number, doubt)
                elif not isinstance(type_, MemRef) or may_hold_cells(type_):
                    owners = {root.owner for root in self.memory.cells.places(term)}
                    build.flow.interface.prefers_context |= is_raw and Owner.CALLER in owners
                    is_raw &= not self.memory.lend(operand, term, doubt)
                if may_take or (is_raw and not only_borrows):
                    build.emit(Keep(op, term, False, doubt))
                else:
                    build.flow.lent.setdefault(name, []).append(term)
                if isinstance(type_, Pointer) and self._may_reach_globals(term):
                    build.flow.interface.prefers_context = True
                    for global_ in list(terms.globals.values()):
                        self.memory.lend(operand, global_, doubt._replace(kind=Assumes.INDIRECT_CALL))
        for position, result in enumerate(op.results):
            if layout.is_memref(type_ := self.program.type_of(result)):
                doubt = Doubt(
                    may_take if may_take is Assumes.UNANALYSED else Assumes.RESULT, op, name, position
                )
                storage = (
                    Storage.HEAP
                    if self.program.needs_free(result) and doubt.kind is Assumes.RESULT
                    else Storage.BORROWED
                )
                term = Term(Kind.DEFINED, build.node, value=result)
                self.lifetimes.allocate(Allocate(op, term, storage, doubt=doubt))
                if layout.is_descriptor(type_):
                    pointers = dict.fromkeys((0, terms.target.pointer_size), term)
                    term = terms.aggregates.with_members(build.term(Kind.INPUT), pointers, build.node)
                terms.define(result, term)

    def _may_reach_globals(self, pointer: Term) -> bool:
        """It may be a callback that names a global, or a function that may."""
        sources = (root.source for root in self.memory.cells.places(pointer))
        callbacks = filter(None, (self.program.callee(it) for it in sources if isinstance(it, Operation)))
        return any(head.mentioned_symbols for it in callbacks for head in self.program.ops_of(it))

    def _may_change(self, pointer: Term, number: Type, doubt: Doubt) -> None:
        """The callee may write the number, but cannot reach the rest of the record that it lies in."""
        if not layout.is_data(number):
            guess = self.build.unknown(doubt._replace(kind=Assumes.UNKNOWN_WRITE))
            self.memory.store(doubt.op, pointer, guess, number)

    def _is_memref_at(self, operands: Sequence[Value], types: list[Type | None], position: int) -> bool:
        """The two pointers of a descriptor are passed here, one by one."""
        if not is_expanded_memref(types, position):
            return False
        if self.program.features.is_lowered:
            return True
        first, second = (
            self.memory.cells.places(self.terms.of(it)) for it in operands[position : position + 2]
        )
        return first == second and self.memory.cells.unknown not in first


def _plain_interface(function: Function) -> Interface:
    """Where the rounds of a recursion start."""
    plain = Interface()
    plain.parameter_types = interface.flattened(function.type.inputs)
    plain.result_types = interface.flattened(function.type.results)
    return plain
