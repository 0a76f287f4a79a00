"""The ops that start threads, share work among them or order them, as OpenMP's and a kernel's do."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from memlint.core.accesses import Declare, Give, Gives, Operand
from memlint.core.graph import Counted, Kind, Parallel, Term
from memlint.core.threads import Barrier, Commit, End, Enter, Runs, Touch, Wait
from memlint.dialects import spelling
from memlint.dialects.concurrency import Orders
from memlint.dialects.effects import Control, Effects, Team
from memlint.dialects.indexing import Narrows
from memlint.dialects.keys import select
from memlint.ir import Operation, Region, Value
from memlint.ir.types import Box, Float, Integer, MemRef, Pointer, is_flag, is_scalar
from memlint.lower import grids, projection
from memlint.lower.builder import Builder, JumpTarget
from memlint.lower.loops import stated_axes, wrappers
from memlint.lower.memory.contents import Memory
from memlint.lower.threads import has_teammates, stated
from memlint.lower.variable_parts import VariableParts, privatizes

_STARTS = {
    Runs.THREADS: (Parallel.THREADS, Gives.THREAD_ID, Gives.BLOCK_SIZE),
    Runs.TEAMS: (Parallel.BLOCKS, Gives.BLOCK_ID, Gives.GRID_SIZE),
}


class Teams:
    def __init__(self, build: Builder, memory: Memory) -> None:
        self.build = build
        self.program = build.program
        self.terms = build.terms
        self.memory = memory
        self.parts = VariableParts(build)
        self._firsts: dict[Value, Term] = {}

    @contextmanager
    def around(self, op: Operation) -> Iterator[None]:
        build, effects = self.build, self.program.behaviour(op)
        how, started = effects.concurrency, [it for it in effects.concurrency.runs if it in _STARTS]
        self._touch_atomically(op, effects)
        if effects.indexing.is_of_variable:
            self.parts.access(op, effects)
        elif effects.runs_each and op.operands:
            self.parts.hand_over(op)
        elif effects.guessed and not (
            effects.writes or op.head.mentioned_symbols or spelling.has_flag(op, "mask")
        ):
            self.parts.read_whole(op, select(op.operands, effects.reads))
        elif effects.control is Control.CALL and self.program.callee(op):
            self.parts.pass_on(op)
        if how.orders is Orders.COMMIT:
            build.emit(Commit(op))
        elif how.orders is Orders.WAIT:
            tag = next(iter(select(op.operands, effects.waits)), None)
            build.emit(Wait(op, tag, spelling.pending_groups(op)))
        elif self._may_order(op, effects):
            build.emit(Barrier(op, is_sure=False))
            self._forget_shared(op, keeps_constants=False)
        with self._team(op, started[0]) if started and op.regions else nullcontext():
            yield
        if build.is_dead:
            return
        if how.runs or effects.team is Team.ONE:
            build.emit(End(op))
            # A reduction is atomic among the threads of its own team only.
            inner = op.regions[0].blocks[0].operations if started and op.regions else ()
            for owner in (op, *inner):
                for variable in self._reduced(owner):
                    if _is_made_before(variable, op):
                        self._touch(owner, variable, True, is_atomic=not (started or Runs.LANES in how.runs))
        if how.orders is Orders.BARRIER and not spelling.has_flag(op, "nowait"):
            build.emit(Barrier(op))
            self._forget_shared(op, keeps_constants=True)

    def _forget_shared(self, op: Operation, keeps_constants: bool) -> None:
        """Cells hold what one thread has stored, and from here on it may see what the others have."""
        build, cells = self.build, self.memory.cells
        loops = build.loop.and_outer() if build.loop else ()
        teams = [it for it in loops if it.counted and it.counted.parallel not in (None, Parallel.TRIPS)]
        for root in [*build.facts.varying.get(teams[0].key, ())] if teams else ():
            for offset in [at for at in root.stored if isinstance(root.cells[at], Integer)]:
                type_ = root.cells[offset]
                held = self.terms.aggregates.member(build.content(root), offset, type_)
                if not (keeps_constants and held.kind is Kind.CONSTANT) and offset not in root.pointers:
                    cells.write(root, offset, build.unknown(op))

    def _may_order(self, op: Operation, effects: Effects) -> bool:
        """What is not described may, unless it plainly works on numbers."""
        if effects.concurrency.orders:
            return effects.concurrency.orders is Orders.UNKNOWN
        if not (effects.unknown or (effects.control is Control.CALL and not self.program.callee(op))):
            return False
        types = [*map(self.program.type_of, op.operands)]
        has_numbers = op.results or any(isinstance(it, Float) for it in types)
        return not (
            effects.indexing.gives or effects.indexing.access or (has_numbers and all(map(is_scalar, types)))
        )

    def _operand(self, value: Value) -> Operand:
        type_ = self.terms.type_of(value)
        return Operand(self.terms.of(value), value, type_ if isinstance(type_, MemRef) else None)

    def _touch(self, op: Operation, value: Value, writes: bool, is_atomic: bool) -> None:
        type_ = self.terms.type_of(value)
        if isinstance(type_, Box) or (isinstance(type_, Pointer) and not type_.text.startswith("!llvm")):
            self.parts.touch(op, value, writes, is_atomic)
        else:
            self.build.emit(Touch(op, self._operand(value), writes, is_atomic, is_in_bytes=True))

    def _touch_atomically(self, op: Operation, effects: Effects) -> None:
        how = effects.concurrency
        read, written = select(op.operands, how.atomic_reads), select(op.operands, how.atomic_writes)
        for value in op.operands if read or written else ():
            if not is_scalar(self.terms.type_of(value)):
                is_atomic = value in read or value in written
                self._touch(op, value, value in written or not is_atomic, is_atomic)

    def _reduced(self, op: Operation) -> list[Value]:
        """The variables into which each thread adds its share at the end."""
        variables = self._variables(op)
        return variables[len(variables) - spelling.reductions(op) :]

    @contextmanager
    def _team(self, op: Operation, runs: Runs) -> Iterator[None]:
        """A loop over its threads that never goes back, so that ownership sees the region run once."""
        build, terms, (level, id_, count) = self.build, self.terms, _STARTS[runs]
        scalars = [it for it in op.operands if is_scalar(terms.type_of(it))]
        sizes = [terms.of(it) for it in scalars if not is_flag(terms.type_of(it))]
        # Unless a thread can tell which it is, two stand for any number.
        size = build.unknown(op) if self.program.features.tells_threads_apart else terms.constant(2)
        size = sizes[0] if len(sizes) == 1 and runs is Runs.THREADS else size
        size = [size, *stated(build, op, "num_teams")][-1]
        for flag in (terms.of(it) for it in scalars if is_flag(terms.type_of(it))):
            size = projection.select(flag, size, build.flow.true, build.node)
        block, outer = op.regions[0].blocks[0], terms.answers
        inside, after = JumpTarget(op, (), block), JumpTarget(op)
        build.jump(inside)
        with build.looping(inside, block):
            assert build.loop
            number = build.term(Kind.INPUT)
            build.loop.counted = Counted(
                number, build.flow.false, size, build.flow.true, build.flow.true, level
            )
            build.emit(step := Give(op, {id_: [number], count: [size]}))
            terms.answers = {**outer, **step.answers}
            yield
            terms.answers = outer
            if not build.is_dead:
                self._forget_shared(op, keeps_constants=True)
            build.jump(after)
        build.enter(after)

    def begin(self, region: Region) -> None:
        """At the start of each run of the region."""
        build, op, arguments = self.build, region.owner, region.blocks[0].arguments
        if region is build.function.body and not build.calls:
            grids.add_own_grid(build)
        if not op:
            return
        effects = self.program.effects(op)
        if region is build.function.body and grids.is_kernel(op):
            grids.declare_own_memory(build, op, arguments)
        if effects.concurrency.wraps:
            if not any(op in wrappers(self.program, it) for it in region.blocks[0].operations[:1]):
                build.emit(Enter(op, Runs.UNKNOWN))
            return
        for owner in (*wrappers(self.program, op), op):
            its = self.program.effects(owner)
            for runs in its.concurrency.runs:
                self._enter(owner, runs)
            if privatizes(its):
                self._privatize(owner)

    def _enter(self, op: Operation, runs: Runs) -> None:
        build, terms = self.build, self.terms
        if runs is Runs.FIRST:
            chosen = terms.of(op.operands[0]) if op.operands else build.flow.false
            is_chosen = build.term(Kind.COMPARE, terms.given(op, Gives.THREAD_ID, 0), chosen, data="eq")
            build.emit(Enter(op, runs, is_chosen))
        elif runs is Runs.LOCKED:
            build.emit(Enter(op, runs, name=spelling.symbol(op)))
            self._forget_shared(op, keeps_constants=False)
        elif spelling.has_flag(op, "safelen") or _has_linear_variable(op) or self._may_be_one_task(op):
            build.emit(Enter(op, Runs.SOME))
        elif runs not in _STARTS:
            is_static = "static" in (*op.head.tokens, *spelling.attribute_words(op, "schedule_kind"))
            numbers = (terms.of(it) for it in reversed(op.operands) if is_scalar(terms.type_of(it)))
            is_scheduled = spelling.has_flag(op, "schedule", "schedule_kind", "dist_schedule_static")
            chunk = next(numbers, None) if is_scheduled else None
            build.emit(Enter(op, runs, name="static" * is_static, chunk=chunk))

    def _may_be_one_task(self, op: Operation) -> bool:
        """Of a loop of tasks. Each has fewer trips than twice its grain."""
        build = self.build
        if Runs.TASKS in self.program.effects(op).concurrency.runs and self._may_be_serial(op):
            return True
        if any(it.kind is not Kind.CONSTANT or it.data < 2 for it in stated(build, op, "num_tasks")):
            return True
        for grain in stated(build, op, "grainsize"):
            axes = stated_axes(build, op.regions[0].blocks[0].operations[0])
            trips = axes[0].values if axes else ()
            if grain.kind is not Kind.CONSTANT or not (trips is None or trips[2 * grain.data - 1 :]):
                return True
        return any(it.is_constant(False) for it in stated(build, op, "if"))

    def _may_be_serial(self, op: Operation | None) -> bool:
        """Its tasks may be included ones, or have one thread to run them."""
        while op:
            if any(not it.is_constant(False) for it in stated(self.build, op, "final")):
                return True
            if self.program.effects(op).team is Team.ALL:
                return has_teammates(self.build, op).is_constant(False)
            op = op.parent
        return self.build.function.starts_process and not self.build.calls

    def _copies(self, op: Operation) -> list[tuple[Value, Value]]:
        """Its private variables from the last, each with the one that has its type."""
        copies = op.regions[0].blocks[0].arguments
        is_launch = self.program.effects(op).indexing.narrows is Narrows.GRID
        originals = copies if is_launch else self._variables(op) or copies
        return [*zip(reversed(copies), reversed(originals), strict=False)]

    def read_originals(self, op: Operation) -> None:
        """Before its threads start. A private number is `firstprivate`, or else may hold anything."""
        private = self._copies(op)[spelling.reductions(op) :] if privatizes(self.program.effects(op)) else []
        for (_, original), name in zip(reversed(private), op.head.mentioned_symbols, strict=False):
            if (recipe := self.program.global_(op, name)) and "firstprivate" in spelling.attribute_words(
                recipe, "data_sharing_type", "type"
            ):
                self._touch(op, original, writes=False, is_atomic=False)
        if spelling.has_flag(op, "private_barrier", "private_needs_barrier"):
            self.build.emit(Barrier(op))
        for copy, original in private:
            type_ = self.terms.type_of(original)
            if (
                isinstance(type_, Pointer)
                and isinstance(type_.pointee, Integer)
                and self._starts_afresh(op, copy)
            ):
                self._firsts[copy] = self.memory.load(op, self.terms.of(original), type_.pointee)

    def _privatize(self, op: Operation) -> None:
        build, terms = self.build, self.terms
        for copy, original in self._copies(op):
            if isinstance(type_ := terms.type_of(original), Pointer | MemRef | Box):
                number = type_.pointee if isinstance(type_, Pointer) and is_scalar(type_.pointee) else None
                term = terms.define(
                    copy, self.memory.temporary(copy) if number else terms.untracked(copy, build.node)
                )
                build.emit(Declare(op, Operand(term, copy, type_ if isinstance(type_, MemRef) else None), ()))
                if copy in self._firsts:
                    self.memory.store(op, term, self._firsts[copy], number)

    def _starts_afresh(self, op: Operation, copy: Value) -> bool:
        """A loop's copy is made anew for each trip here, which is wrong if an earlier trip may write it."""
        effects = self.program.effects
        names = (copy, *(it for user in copy.users if effects(user).named_by for it in user.results))
        users = (effects(user) for name in names for user in name.users)
        return not effects(op).concurrency.wraps or all(it.loads or it.named_by for it in users)

    def _variables(self, op: Operation) -> list[Value]:
        return [it for it in op.operands if not is_scalar(self.terms.type_of(it))]


def _has_linear_variable(op: Operation) -> bool:
    """In the generic form, where its region goes on using the original's name."""
    counts = spelling.segments(op) if spelling.has_flag(op, "linear_var_types") else []
    return any(op.operands.count(it) == 1 for it in op.operands[sum(counts[:2]) : sum(counts[:3])])


def _is_made_before(value: Value, op: Operation) -> bool:
    owner = value.defining_op
    return not owner or owner.start < op.start
