"""The order of asynchronous ops. Each runs on a thread of its own, which knows what it has waited for."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from typing import NamedTuple

from memlint.core.graph import Kind, Node, Term, origins, unfollowed
from memlint.core.steps import AsyncUse, Keep
from memlint.core.threads import End, Enter, Runs, Spawn, Waited
from memlint.dialects import spelling
from memlint.dialects.concurrency import Awaits, Orders
from memlint.dialects.effects import Control, Effects, Team
from memlint.dialects.keys import ALL, select
from memlint.ir import Operation, Value
from memlint.ir.layout import is_aggregate
from memlint.ir.types import Named, Type, is_flag, is_scalar
from memlint.lower.builder import Builder
from memlint.lower.memory.cells import Cells
from memlint.lower.memory.roots import Owner, Root

_MAX_PENDING = 64


def _is_token(type_: Type | None) -> bool:
    return isinstance(type_, Named) and type_.name.endswith(("token", "timepoint"))


def stated(build: Builder, op: Operation, keyword: str) -> list[Term]:
    """The operands of one of its clauses."""
    order = build.program.effects(op).concurrency.clauses
    return [*map(build.terms.of, spelling.clause(op, keyword, order))] if keyword in order else []


def has_teammates(build: Builder, op: Operation) -> Term:
    """That several threads run the op's region: its flags are true, and not all of its sizes are one."""
    type_of = build.program.type_of
    flags = [build.terms.of(it) for it in op.operands if is_flag(type_of(it))]
    sizes = [build.terms.of(it) for it in op.operands if is_scalar(type_of(it)) and not is_flag(type_of(it))]
    is_alone = sizes and all(size.kind is Kind.CONSTANT and size.data <= 1 for size in sizes)
    if is_alone or any(flag.is_constant(False) for flag in flags):
        return build.flow.false
    return build.term(Kind.AND, build.flow.true, *flags)


class _Task(NamedTuple):
    """The one that runs the code, and where the tokens of what it starts are gathered."""

    children: Root
    # Of its team, which a barrier waits for.
    team: Root
    # Those of all teams and groups around it.
    groups: tuple[Root, ...]
    # What it starts is done before it goes on, as in a team of one or under `final`.
    is_serial: bool


class Threads:
    def __init__(self, build: Builder, cells: Cells) -> None:
        self.build = build
        self.cells = cells
        flow = build.flow
        self.thread = build.thread = cells.shadow("thread", flow.entry)
        # All that was started without a token.
        self.queue = cells.shadow("queue", flow.entry)
        # What it held when each of the last groups was closed, from the newest.
        ages = range(min(build.program.features.most_pending, _MAX_PENDING) + 1)
        self._groups = [cells.shadow(("queue", age), flow.entry) for age in ages]
        children = cells.shadow("children", flow.entry)
        self._task = _Task(children, self.queue, (self.queue,), build.function.starts_process)
        self.is_asynchronous = False
        # What was allocated before the team began that runs this code; and whether only its teammates lag.
        self._shared: set[Term] | None = None
        self._is_shared_work = False
        self._signalled: set[Root] = set()
        self._in_use: list[Term] = []
        self._told: tuple[Node, Term] | None = None

    @contextmanager
    def running(self, op: Operation, effects: Effects) -> Iterator[None]:
        """An op waits for the tokens that it is given: on its own thread, if it is asynchronous."""
        build, cells = self.build, self.cells
        signals = [root for value in select(op.operands, effects.signals) for root in self._objects(value)]
        spawns = effects.queued or (signals and cells.unknown not in signals) or self._has_token(op, effects)
        before = cells.read(self.thread, 0, None)
        outer = self.is_asynchronous, self._shared, self._is_shared_work, self._task
        awaited = self._awaited(op, effects) if effects.awaits and not effects.inserts else []
        if effects.stores and any(build.terms.of(it).kind is Kind.FUTURE for it in op.operands[:1]):
            # Whoever loads the token is not followed, so what it stands for is not either.
            build.flow.unfollowed += (Keep(op, it, False, unfollowed(op)) for it in self._in_use)
            self._in_use.clear()
        if awaited and (spawns or not effects.passes):
            self._add(self.thread, awaited)
        if effects.team is Team.ALL and not has_teammates(build, op).is_constant(False):
            self._shared = {*build.flow.allocations, *build.flow.parameters}
        if spawns and effects.team is Team.ONE and not effects.lingers:
            self._is_shared_work = True
        else:
            self.is_asynchronous |= bool(spawns)
        waited = cells.read(self.thread, 0, None)
        if self._told != (build.node, waited):
            self._told = build.node, waited
            build.emit(Waited(op, waited))
        task = Spawn(op, build.node, waited)
        is_coroutine = bool(spawns and effects.detaches)
        # Work that a team shares is for the check of its threads.
        is_task = spawns and (effects.lingers or effects.team is not Team.ONE) and not is_coroutine
        has_token = op.regions or not effects.lingers
        if is_task:
            task.tag = None if has_token else next(iter(select(op.operands, effects.signals)), None)
            build.emit(task)
        is_gated = op.regions and (signals or (spawns and any(map(self._is_gate, op.operands))))
        if is_gated or is_coroutine:
            # Which tasks it is ordered with is taken broadly.
            build.emit(Enter(op, Runs.UNKNOWN))
        inner = self._task = self._within(op, effects)
        yield
        self.is_asynchronous, self._shared, self._is_shared_work, self._task = outer
        if build.is_dead:
            return
        if effects.joins:
            build.flow.interface.needs_context = True
            pending = spelling.pending_groups(op) if effects.concurrency.orders is Orders.WAIT else 0
            ended = self._groups[: pending + 1][-1] if pending > 0 else inner.team
            if only := effects.concurrency.joins_only:
                ended = inner.children if only is Awaits.CHILDREN else inner.groups[-1]
            self._add(self.thread, [cells.read(ended, 0, None)])
        if effects.concurrency.orders is Orders.COMMIT:
            for older, newer in pairwise([*reversed(self._groups), self.queue]):
                cells.write(older, 0, cells.read(newer, 0, None))
        if spawns:
            build.flow.has_threads = build.flow.interface.needs_context = True
            done = cells.read(self.thread, 0, None)
            cells.write(self.thread, 0, done if self._is_undeferred(op, effects) else before)
            if is_task or is_coroutine:
                task.token = done if has_token else None
                build.emit(End(op))
            self._signalled.update(signals)
            waiting = () if effects.token else (*self._task.groups, *[self._task.children] * bool(is_task))
            for root in (*map(self._signal, signals), *waiting):
                self._add(root, [done])
            for result in select(op.results, effects.token):
                self._promise(result, done, is_coroutine)

    def _promise(self, result: Value, done: Term, is_packed: bool) -> None:
        """Lowering packs a coroutine's token and its values into one struct."""
        terms, home = self.build.terms, self.build.node
        type_ = terms.type_of(result) if is_packed else None
        parts = terms.aggregates.parts(terms.of(result), type_)
        futures = [Term(Kind.FUTURE, home, (it, done), value=result) for it in parts]
        terms.known[result] = terms.aggregates.whole(futures, type_, home)

    def _within(self, op: Operation, effects: Effects) -> _Task:
        """What runs the op's region."""
        build, task = self.build, self._task

        def fresh(name: str) -> Root:
            self.cells.write(root := self.cells.shadow((op, name), build.node), 0, build.flow.nothing)
            return root

        if effects.team is Team.ALL:
            team, is_alone = fresh("team"), has_teammates(build, op).is_constant(False)
            return _Task(fresh("children"), team, (*task.groups, team), is_alone)
        if effects.joins and effects.concurrency.joins_only is Awaits.REGION:
            task = task._replace(groups=(*task.groups, fresh("group")))
        if "final" in effects.concurrency.clauses:
            is_final = any(it.is_constant(True) for it in stated(build, op, "final"))
            task = task._replace(children=fresh("children"), is_serial=task.is_serial or is_final)
        return task

    def _is_undeferred(self, op: Operation, effects: Effects) -> bool:
        is_told = any(it.is_constant(False) for it in stated(self.build, op, "if"))
        return "final" in effects.concurrency.clauses and (is_told or self._task.is_serial)

    def _is_gate(self, operand: Value) -> bool:
        """A token that the program makes and sets itself."""
        return _is_token(self.build.program.type_of(operand)) and any(
            it in self.build.flow.allocations for it in origins([self.build.terms.of(operand)])
        )

    def waits_for_later(self, op: Operation, effects: Effects) -> bool:
        """An op further on signals what this one waits for, so that the text does not give their order."""
        behaviour = self.build.program.behaviour
        return any(
            user.start > op.start and value in select(user.operands, behaviour(user).signals)
            for value in self._fences(op, effects)
            for user in value.users
        )

    def _fences(self, op: Operation, effects: Effects) -> list[Value]:
        """Those that it waits for. One that joins others stands for those."""
        pending, found = [*select(op.operands, effects.waits)], []
        for value in pending:
            owner, effects_of = value.owner, self.build.program.effects
            joined = select(owner.operands, effects_of(owner).unites) if isinstance(owner, Operation) else ()
            pending += [it for it in joined if it not in pending]
            found += [] if joined else [value]
        return found

    def _has_token(self, op: Operation, effects: Effects) -> bool:
        if not effects.token or effects.token is ALL:
            return bool(effects.token)
        types = map(self.build.program.type_of, select(op.results, effects.token))
        return spelling.has_flag(op, "async") or any(map(_is_token, types))

    def _awaited(self, op: Operation, effects: Effects) -> list[Term]:
        build, cells = self.build, self.cells
        tokens = []
        for operand in op.operands:
            term, type_of = build.terms.buffer(operand), build.program.type_of
            future = term.value if term and term.kind is Kind.FUTURE else None
            if (
                term
                and future
                and type_of(future) is not type_of(operand)
                and not is_aggregate(type_of(future))
            ):
                # A task is given the content of a future, which may be a token itself.
                term = term.args[0]
            tokens += [term] if term and term.kind in (Kind.FUTURE, Kind.PHI, Kind.SELECT) else []
        # Code that is not seen may wait for anything.
        is_unseen = effects.unknown or (effects.control is Control.CALL and not build.program.callee(op))
        roots = [root for value in self._fences(op, effects) for root in self._objects(value)]
        build.flow.interface.needs_context |= any(root.owner is Owner.CALLER for root in roots)
        # So may an op that waits on an object which nothing here signals.
        is_unseen |= any(root.owner is not Owner.CALLER and root not in self._signalled for root in roots)
        signalled = [self.queue] if is_unseen else map(self._signal, roots)
        done = [it for root in signalled if (it := cells.read(root, 0, None)).kind is not Kind.NOTHING]
        # Ownership takes that for a wait. To the check of races, a choice is one that may not be.
        true, nothing = build.flow.true, build.flow.nothing
        return tokens + [build.term(Kind.SELECT, true, it, nothing) if is_unseen else it for it in done]

    def _objects(self, value: Value) -> Sequence[Root]:
        return list(self.cells.places(self.build.terms.of(value)))

    def _signal(self, root: Root) -> Root:
        return self.cells.shadow((root, "signal"), root.home)

    def _add(self, root: Root, tokens: list[Term]) -> None:
        self.cells.write(root, 0, self.build.term(Kind.UNION, self.cells.read(root, 0, None), *tokens))

    def _is_counted(self, term: Term) -> bool:
        """Only its last reference ends it, and each task has one of its own."""
        made = map(self.build.flow.allocations.get, origins([term]))
        makers = (it and self.build.program.effects(it.op) for it in made)
        return all(it and it.references and not it.freed_by for it in makers)

    def note_use(self, op: Operation, term: Term) -> None:
        is_shared = self._is_shared_work and self._shared and self._shared.issuperset(origins([term]))
        if (self.is_asynchronous or is_shared) and not self._is_counted(term):
            self.build.emit(step := AsyncUse(op, term, self.build.term(Kind.DEFINED)))
            self._add(self.thread, [step.token])
            self._in_use.append(term)
