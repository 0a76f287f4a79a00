"""The ops that start threads, share work among them or order them, as OpenMP's and a kernel's do."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from memlint.core.accesses import Declare, Give, Gives, Operand
from memlint.core.graph import Counted, Kind, Parallel
from memlint.core.threads import Barrier, Commit, End, Enter, Runs, Touch, Wait
from memlint.dialects import spelling
from memlint.dialects.concurrency import Orders
from memlint.dialects.effects import Control, Effects, Team
from memlint.dialects.keys import select
from memlint.ir import Operation, Region, Value
from memlint.ir.types import Float, MemRef, Pointer, is_flag, is_scalar
from memlint.lower import grids, projection
from memlint.lower.builder import Builder, Label
from memlint.lower.loops import wrappers
from memlint.lower.memory.contents import Memory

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

    @contextmanager
    def around(self, op: Operation) -> Iterator[None]:
        build, effects = self.build, self.program.behaviour(op)
        how, started = effects.concurrency, [it for it in effects.concurrency.runs if it in _STARTS]
        self._touch_atomically(op, effects)
        if how.orders is Orders.COMMIT:
            build.emit(Commit(op))
        elif how.orders is Orders.WAIT:
            tag = next(iter(select(op.operands, effects.waits)), None)
            build.emit(Wait(op, tag, spelling.integer_attribute(op, "num", "numGroups") or 0))
        elif self._may_order(op, effects):
            build.emit(Barrier(op, is_sure=False))
        with self._team(op, started[0]) if started and op.regions else nullcontext():
            yield
        if build.is_dead:
            return
        if how.runs or effects.team is Team.ONE:
            build.emit(End(op))
            for variable in self._reduced(op) if not started else ():
                build.emit(Touch(op, self._operand(variable), writes=True, is_atomic=True))
        if how.orders is Orders.BARRIER and not spelling.has_flag(op, "nowait"):
            build.emit(Barrier(op))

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

    def _touch_atomically(self, op: Operation, effects: Effects) -> None:
        how = effects.concurrency
        read, written = select(op.operands, how.atomic_reads), select(op.operands, how.atomic_writes)
        for value in op.operands if read or written else ():
            if not is_scalar(self.terms.type_of(value)):
                is_atomic = value in read or value in written
                self.build.emit(Touch(op, self._operand(value), value in written or not is_atomic, is_atomic))

    def _reduced(self, op: Operation) -> list[Value]:
        """The variables into which each thread adds its share at the end."""
        symbols = spelling.attribute(op, "reduction_syms")
        variables = [it for it in op.operands if not is_scalar(self.terms.type_of(it))]
        return (
            variables[-len(symbols) :]
            if symbols and isinstance(symbols, tuple)
            else [*spelling.clause(op, "reduction")]
        )

    @contextmanager
    def _team(self, op: Operation, runs: Runs) -> Iterator[None]:
        """A loop over its threads that never goes back, so that ownership sees the region run once."""
        build, terms, (level, id_, count) = self.build, self.terms, _STARTS[runs]
        scalars = [it for it in op.operands if is_scalar(terms.type_of(it))]
        sizes = [terms.of(it) for it in scalars if not is_flag(terms.type_of(it))]
        # Unless a thread can tell which it is, two stand for any number.
        size = build.unknown(op) if self.program.features.tells_threads_apart else terms.constant(2)
        size = sizes[0] if len(sizes) == 1 and runs is Runs.THREADS else size
        for flag in (terms.of(it) for it in scalars if is_flag(terms.type_of(it))):
            size = projection.select(flag, size, build.flow.true, build.node)
        block, outer = op.regions[0].blocks[0], terms.answers
        inside, after = Label(op, (), block), Label(op)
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
            for variable in (
                owner.regions[0].blocks[0].arguments
                if its.team or Runs.ONE_THREAD in its.concurrency.runs
                else ()
            ):
                self._privatize(owner, variable)

    def _enter(self, op: Operation, runs: Runs) -> None:
        build, terms = self.build, self.terms
        if runs is Runs.FIRST:
            chosen = terms.of(op.operands[0]) if op.operands else build.flow.false
            is_chosen = build.term(Kind.COMPARE, terms.given(op, Gives.THREAD_ID, 0), chosen, data="eq")
            build.emit(Enter(op, runs, is_chosen))
        elif runs is Runs.LOCKED:
            build.emit(Enter(op, runs, name=spelling.symbol(op)))
        elif runs is Runs.LANES and spelling.has_flag(op, "safelen"):
            build.emit(Enter(op, Runs.SOME))
        elif runs not in _STARTS:
            is_static = "static" in (*op.head.tokens, *spelling.attribute_words(op, "schedule_kind"))
            build.emit(Enter(op, runs, name="static" * is_static))

    def _privatize(self, op: Operation, variable: Value) -> None:
        """The arguments of such a region are its own copies of variables."""
        build, type_ = self.build, self.terms.type_of(variable)
        if isinstance(type_, Pointer) and is_scalar(type_.pointee):
            self.terms.define(variable, self.memory.temporary(variable))
        elif isinstance(type_, Pointer | MemRef):
            self.terms.define(variable, self.terms.untracked(variable, build.node))
        else:
            return
        build.emit(Declare(op, self._operand(variable), ()))
