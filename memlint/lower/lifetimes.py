"""The steps of what a table says that an op, or a function without a body, does to buffers."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from memlint.core.accesses import Operand, Renew
from memlint.core.graph import Doubt, Extent, Kind, Loop, Term, origins
from memlint.core.steps import Allocate, Assume, Free, Keep, Storage, Use
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects, Team, ViewKind
from memlint.dialects.indexing import Moves
from memlint.dialects.keys import ALL, select
from memlint.findings import Assumes
from memlint.ir import Operation, Value, layout
from memlint.ir.statement import Statement
from memlint.ir.types import MemRef, Pointer, Tensor, Type, has_layout, is_flag, is_scalar, is_untyped
from memlint.lower.builder import Builder
from memlint.lower.counts import Counts
from memlint.lower.descriptors import Descriptors
from memlint.lower.extents import extents
from memlint.lower.interface import may_hold_cells
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Root
from memlint.lower.omissions import may_pass_on
from memlint.lower.projection import select as choose
from memlint.lower.stack_scopes import StackScopes
from memlint.lower.structured import overwritten
from memlint.lower.threads import Threads, has_teammates
from memlint.passes.sizes import is_positive


class Action(NamedTuple):
    """An op or a call, as its table sees it."""

    op: Operation
    effects: Effects
    # The op's name, or its callee's as "@name".
    name: str
    operands: Sequence[Value]


# What a tensor that views a buffer becomes on its way through a branch or a call.
_PASSED = (Kind.PHI, Kind.SELECT, Kind.DEFINED, Kind.PARAMETER)


def _may_share_storage(tensor: Type | None, result: Type | None) -> bool:
    if isinstance(tensor, Tensor) and isinstance(result, Tensor):
        return bool(tensor.encoding) == bool(result.encoding)
    return isinstance(result, Tensor | None)


class Lifetimes:
    def __init__(self, build: Builder, memory: Memory) -> None:
        self.build = build
        self.program = build.program
        self.terms = build.terms
        self.memory = memory
        self.threads = Threads(build, memory.cells) if build.program.features.has_tokens else None
        self.counts = Counts(build, memory)
        self.descriptors = Descriptors(build)
        self.has_tensor_views = build.program.features.has_tensor_views
        # The buffers that each handle points into.
        self._borrowed: dict[Root, list[tuple[Term, Value]]] = {}
        self._passed_on: dict[tuple[Statement, str], list[int]] = {}
        self.scopes = StackScopes(build, memory.cells)

    def add(self, action: Action, is_indexed: bool) -> None:
        """If it `is_indexed`, other steps say which elements it writes."""
        op, effects, name, operands = action
        if effects.reads or effects.writes:
            written = select(operands, effects.writes)
            # The entry of a function may only have been meant to say that it keeps nothing.
            may_write, guard = name.startswith("@") and not is_indexed, self.touches(action)
            read = [it for it in select(operands, effects.reads) if it not in written]
            self.use(op, read, may_write, None if effects.format else guard)
            self.use(op, written, not is_indexed, guard)
        if self.has_tensor_views and effects.view is not ViewKind.TENSOR:
            self._use_tensors(action)
        if effects.writes or effects.keeps or effects.may_keep or effects.aliases is ALL:
            self._write_and_keep(action)
        if (key := (op.head, name)) not in self._passed_on:
            self._passed_on[key] = may_pass_on(self.program, op, effects, operands)
        for position in self._passed_on[key]:
            self.may_keep(operands[position], Doubt(Assumes.UNKNOWN_OP, op, name, position))
        # A later call may give another pointer into it.
        for operand in select(operands, effects.aliases) if effects.lingers else ():
            doubt = Doubt(Assumes.RAW_POINTER, op, name)
            self.build.flow.unfollowed += (Keep(op, it, False, doubt) for it in self.terms.buffers(operand))
        for operand in select(operands, effects.frees) if effects.frees else ():
            self._free(action, operand)
        if effects.allocates and effects.storage is not Storage.GLOBAL:
            for result in select(op.results, effects.allocates):
                self._allocate(action, result)
        if effects.retains or effects.releases or effects.is_last or effects.asserts or effects.stack_pointer:
            self._add_rare(action)
        for operand in select(operands, effects.begins or effects.ends):
            self.scopes.mark(op, self.terms.of(operand), has_ended=bool(effects.ends))
            if effects.begins:
                self.build.emit(Renew(op, Operand(self.terms.of(operand), operand, None)))
        self.build.is_dead |= effects.control is Control.STOP

    def touches(self, action: Action) -> Term | None:
        """That its length is not zero, if it has one."""
        _, effects, _, operands = action
        build, moved = self.build, select(operands, effects.copies or effects.fills)
        stated = moved[2:] or select(operands, () if effects.allocates else effects.size)
        lengths = [*map(self.terms.of, stated)]
        is_whole = len(moved) == 2 or effects.indexing.access is Moves.STRUCTURED
        for view in (moved or operands) if is_whole and build.released else ():
            if 0 in (shape := getattr(self.program.type_of(view), "shape", None) or ()):
                return build.flow.false
            for size in extents(self.terms, view, build.node).values() if None in shape else ():
                # A whole buffer is taken to have elements, unless it plainly has none.
                is_part = self.terms.of(view).kind is Kind.SHIFT and not isinstance(size.data, Extent)
                lengths += [size] if is_part or size.kind is Kind.CONSTANT else []
        lengths = [it for it in lengths if not it.is_constant(True)]
        flags = [build.term(Kind.COMPARE, it, build.flow.false, data="ne") for it in lengths]
        return build.term(Kind.AND, *flags) if flags[1:] else next(iter(flags), None)

    def use(
        self, op: Operation, operands: Iterable[Value], may_write: bool = True, guard: Term | None = None
    ) -> None:
        terms = self.terms
        for operand in operands:
            for term in terms.buffers(terms.base(operand)):
                if term.kind is not Kind.ADDRESS:
                    self.use_term(op, term, operand, may_write, guard)

    def use_term(
        self, op: Operation, term: Term, operand: Value, may_write: bool = True, guard: Term | None = None
    ) -> None:
        self.build.node.steps.append(Use(op, term, operand, may_write, guard))
        self.scopes.note_use(op, term, operand)
        if self.threads:
            self.threads.note_use(op, term)
        if self._borrowed and len(places := self.memory.cells.places(term)) == 1:
            for borrowed in self._borrowed.get(next(iter(places)), ()):
                self.use_term(op, *borrowed)

    def _use_tensors(self, action: Action) -> None:
        """Ops on tensors declare no effects, yet read a viewed buffer and may leave their results in it."""
        op, effects, name, operands = action
        if (
            effects.aliases
            or effects.frees
            or effects.passes
            or effects.computes
            or name.endswith((".dim", ".rank"))
        ):
            return
        type_of = self.program.type_of
        for position, operand in enumerate(operands):
            term, type_ = self.terms.buffer(operand), type_of(operand)
            if not (
                term and (term.kind is Kind.TENSOR or (term.kind in _PASSED and isinstance(type_, Tensor)))
            ):
                continue
            if effects.reads is not ALL:
                self.use(op, [operand])
            if any(_may_share_storage(type_, type_of(result)) for result in op.results):
                self.may_keep(operand, Doubt(Assumes.UNKNOWN_OP, op, name, position))

    def _write_and_keep(self, action: Action) -> None:
        op, effects, name, operands = action
        memory, type_of = self.memory, self.program.type_of
        # The oldest form of `linalg.fill` has its operands the other way round.
        fills = effects.fills and effects.indexing.access is not Moves.STRUCTURED
        is_plain_write = not (effects.stores or effects.copies or fills or effects.unknown)
        for operand in overwritten(self.program, op, effects, operands) if is_plain_write else ():
            if may_hold_cells(type_ := type_of(operand)):
                holds_buffers = isinstance(type_, MemRef) and not is_scalar(type_.element)
                if is_untyped(type_):
                    places = memory.cells.places(self.terms.of(operand)).items()
                    holds_buffers = any(at in root.cells and root.is_pointer(at) for root, at in places)
                    if name.startswith("@") and not effects.scans:
                        memory.take_apart(op, self.terms.of(operand))
                # A call may read numbers in from outside, but what an op computes is no input.
                is_input = name.startswith("@") and not (effects.guessed and self.terms.of(operands[0]).doubt)
                is_input &= not effects.deterministic
                memory.overwrite(op, self.terms.of(operand), holds_buffers, is_input)
        for operand in select(operands, effects.keeps):
            for term in self.terms.buffers(operand):
                term = choose(self.is_owned(operand), term, self.build.flow.nothing, self.build.node)
                self.build.emit(Keep(op, term, surely=True))
                memory.lose([term] * may_hold_cells(type_of(operand)), Doubt(Assumes.MEMORY, op, name))
        is_lossy_cast = effects.aliases is ALL and len(operands) != len(op.results)
        is_lossy_cast &= not (len(op.results) == 1 and isinstance(type_of(op.results[0]), MemRef))
        for position in select(range(len(operands)), ALL if is_lossy_cast else effects.may_keep):
            self.may_keep(operands[position], Doubt(Assumes.UNKNOWN_OP, op, name, position))

    def may_keep(self, operand: Value, doubt: Doubt) -> None:
        """Code that is not seen gets the operand."""
        type_ = self.program.type_of(operand)
        for term in self.terms.buffers(operand):
            self.build.emit(Keep(doubt.op, term, False, doubt))
            if may_hold_cells(type_) or not isinstance(type_, MemRef | Tensor):
                self.memory.lend(operand, term, doubt)

    def _free(self, action: Action, operand: Value) -> None:
        op, effects, name, _ = action
        if self.threads and self.threads.waits_for_later(op, effects):
            self.memory.escape(op, self.terms.of(operand), Doubt(Assumes.CONDITIONS, op, name))
            return
        guards = self.guards(action, [operand])
        if effects.may_fail and op.results:
            # What cannot be moved stays where it is.
            guards.append(self._outcome(op))
            if not all(is_positive(self.terms.of(it)) for it in select(action.operands, effects.size)):
                doubt = Doubt(Assumes.NOT_EMPTIED, op, name)
                self.build.flow.unfollowed.append(Keep(op, self.terms.of(operand), False, doubt))
        guard = self.build.term(Kind.AND, *guards) if guards else self.build.flow.true
        self.free(op, self.terms.of(operand), guard, effects.frees_like or name, operand)

    def guards(self, action: Action, freed: Sequence[Value]) -> list[Term]:
        """The flags that must be true for the action to free these operands."""
        flags = [
            *map(self.terms.of, select(action.operands, action.effects.only_if)),
            *map(self.is_owned, freed),
        ]
        return [flag for flag in flags if not flag.is_constant(True)]

    def is_owned(self, value: Value) -> Term:
        """Unless a flag of the op that made the value says no."""
        if isinstance(owner := value.owner, Operation) and (owned_if := self.program.effects(owner).owned_if):
            for flag in select(owner.operands, owned_if):
                return self.terms.of(flag)
        return self.build.flow.true

    def report(self, action: Action, is_done: Term) -> None:
        build, terms = self.build, self.terms
        for result in select(action.op.results, action.effects.status):
            number = choose(is_done, build.flow.false, terms.constant(1), build.node)
            terms.define(result, is_done if is_flag(self.program.type_of(result)) else number)

    def free(self, op: Operation, term: Term, guard: Term, deallocator: str, operand: Value) -> None:
        build = self.build
        is_raw = isinstance(self.program.type_of(operand), Pointer)
        is_interior = self.terms.pointers.is_interior(term) if is_raw else None
        if is_raw and term.kind is Kind.SHIFT and term.data.may_cancel:
            build.emit(Keep(op, term, surely=True, doubt=Doubt(Assumes.CONDITIONS, op, op.name)))
        if may_hold_cells(self.program.type_of(operand)):
            self.memory.cells.note_free(term, guard)
        step = Free(op, term, guard, deallocator, build.waited, operand, is_interior)
        build.emit(step)
        if op.block.region is not build.function.body and (team := self._team_that_shares(op, operand)):
            build.emit(step._replace(guard=build.term(Kind.AND, guard, has_teammates(build, team))))
        elif build.loop and self.program.features.tells_threads_apart:
            self._leave_to_teammates(op, term, build.loop)

    def _leave_to_teammates(self, op: Operation, term: Term, innermost: Loop) -> None:
        """One thread stands for its team, and another may be the one that frees what they share."""
        for header in (it.header for it in innermost.and_outer()):
            if header.op and self.program.effects(header.op).team is Team.ALL:
                doubt = Doubt(Assumes.UNKNOWN_REGION, header.op, header.op.name)
                shared = (it for it in origins([term]) if it.home.order < header.order)
                header.steps += (Keep(op, it, True, doubt) for it in shared)

    def _team_that_shares(self, op: Operation, operand: Value) -> Operation | None:
        """Each of its threads comes by the op, and all have the same buffer."""
        parent = op.parent
        while parent and op.block is op.block.region.blocks[0]:
            effects = self.program.effects(parent)
            if effects.team is Team.ALL:
                home = operand.owner.block if isinstance(operand.owner, Operation) else operand.owner
                return parent if home and home.region.start <= parent.start else None
            if effects.team or len(effects.regions) != 2:
                break
            op, parent = parent, parent.parent
        return None

    def _outcome(self, op: Operation) -> Term:
        """That an allocation succeeds. It becomes an unknown if the program tests for it."""
        last = self.build.node.steps[-1:]
        if last and isinstance(last[0], Free) and last[0].op is op:
            return last[0].guard.args[-1]
        return self.build.term(Kind.CONSTANT, data=1)

    def _allocate(self, action: Action, result: Value) -> None:
        op, effects, _, operands = action
        storage, cells = effects.storage, self.memory.cells
        if storage is Storage.HEAP and not self.program.needs_free(result):
            storage = Storage.BORROWED
        succeeds = self._outcome(op) if effects.may_fail else None
        step = Allocate(op, self.build.term(Kind.DEFINED), storage, effects.freed_by, None, succeeds)
        term = self.terms.define(result, self.allocate(step, effects.hoisted))
        users = result.users if self.program.features.has_lifetime_markers else ()
        for marker in (it for it in users if self.program.effects(it).begins):
            self.scopes.mark(marker, term, has_ended=True)
        for view in (
            select(op.results, effects.views) if effects.views is not ALL and not effects.aliases else ()
        ):
            self.terms.define(view, term)
        if effects.view is ViewKind.TENSOR:
            self.terms.define(result, self.build.term(Kind.TENSOR, term))
        if effects.status:
            self.report(action, self.terms.constant(storage is not Storage.STACK))
        if layout.is_aggregate(type_ := self.program.type_of(result)):
            # A record that wraps the address.
            members = {0: self.terms.address(term, self.build.node)}
            self.terms.define(
                result, self.terms.aggregates.with_members(self.build.flow.nothing, members, term.home)
            )
        if effects.zeroed:
            self.memory.fill(op, term, self.build.flow.false, None)
        elif effects.clones and operands and is_scalar(held := self.program.type_of(operands[0])):
            if not layout.is_data(held):
                self.memory.store(op, term, self.terms.of(operands[0]), held)
        elif (effects.clones or effects.frees) and operands and may_hold_cells(type_):
            is_strided = has_layout(type_) or has_layout(self.program.type_of(operands[0]))
            target = self.terms.pointers.somewhere_in(term, op, self.build.node) if is_strided else term
            self.memory.copy(op, target, self.terms.of(operands[0]), None)
        if (effects.borrows or effects.references) and (root := cells.root_of(term)):
            borrowed = select(operands, effects.borrows)
            if borrowed:
                self._borrowed[root] = [(it, value) for value in borrowed for it in self.terms.buffers(value)]
            if effects.references:
                self.counts.start(root, effects.references)

    def allocate(self, step: Allocate, is_hoisted: bool = False) -> Term:
        build = self.build
        if step.storage is Storage.STACK:
            step = step._replace(released_with=None if is_hoisted else build.stack_released_with)
            build.stack.append(step.term)
        build.flow.allocations[step.term] = step
        build.emit(step)
        return step.term

    def _add_rare(self, action: Action) -> None:
        op, effects, _, operands = action
        build = self.build
        for flag in select(operands, effects.asserts):
            # In an asynchronous op, a failure only marks the token.
            if not self._is_asynchronous(op.parent):
                build.emit(Assume(op, self.terms.of(flag)))
        self._count(action)
        if effects.stack_pointer and op.results:
            self.scopes.save(op.results[0])
        elif effects.stack_pointer and operands:
            self.scopes.restore(op, operands[0])

    def _is_asynchronous(self, op: Operation | None) -> bool:
        return bool(op and (self.program.effects(op).token or self._is_asynchronous(op.parent)))

    def _count(self, action: Action) -> None:
        """An object is freed with its last reference, unless the op only tells that it is the last."""
        op, effects, name, operands = action
        terms, change = self.terms, spelling.integer_attribute(op, "count") or 1
        for operand, result in zip(select(operands, effects.is_last), op.results, strict=False):
            terms.define(result, self.counts.is_last(op, terms.of(operand)))
        for operand in select(operands, effects.retains):
            self.use(op, [operand])
            self.counts.move(terms.of(operand), change)
        for operand in select(operands, effects.releases):
            for is_ended in self.counts.move(terms.of(operand), -change):
                if not effects.is_last:
                    self.free(op, terms.of(operand), is_ended, name, operand)
