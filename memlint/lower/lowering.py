"""Builds a function's flow graph by turning each op into steps, as often as it takes to know its memory."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

from memlint.core.flow import Flow
from memlint.dialects.effects import Control, Effects
from memlint.dialects.tables import current_name
from memlint.errors import BudgetError
from memlint.graphs.functions import OWN_CODE, Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.lower import deallocation
from memlint.lower.addressing import Addressing, is_unranked_cast
from memlint.lower.builder import Builder, Label
from memlint.lower.calls import Calls
from memlint.lower.control import ControlFlow
from memlint.lower.interface import Boundary
from memlint.lower.lifetimes import Action, Lifetimes
from memlint.lower.memory import arrays
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Again, Facts
from memlint.lower.projection import select
from memlint.lower.relevance import ACTS, IDLE, USES, Relevance
from memlint.lower.slots import Slots
from memlint.passes.side_entries import remove_side_entries

MAX_ROUNDS = 40


def build_flow(program: Program, function: Function, flows: Mapping[Function, Flow]) -> Flow:
    """`flows` has those of the callees that could be built."""
    facts = Facts()
    for _ in range(MAX_ROUNDS):
        with suppress(Again):
            return _Lowering(Builder(program, function, facts), flows).run()
    raise BudgetError(f"what its pointers lead to has not settled after {MAX_ROUNDS} rounds")


class _Lowering:
    def __init__(self, build: Builder, flows: Mapping[Function, Flow]) -> None:
        self.build = build
        self.program = build.program
        self.memory = Memory(build)
        self.lifetimes = Lifetimes(build, self.memory)
        self.addressing = Addressing(build, self.memory)
        self.boundary = Boundary(build, self.memory)
        self.relevance = Relevance(build.program)
        self.control = ControlFlow(build, self.relevance, self.add_steps)
        self.calls = Calls(self.lifetimes, self.control, flows, self.add_action, self.scratch)

    def scratch(self, function: Function, facts: Facts) -> tuple[Memory, ControlFlow]:
        other = _Lowering(Builder(self.program, function, facts), self.calls.flows)
        return other.memory, other.control

    def run(self) -> Flow:
        build, facts = self.build, self.build.facts
        facts.news.clear()
        build.terms.tells_views_apart = facts.tells_views_apart
        self.boundary.enter()
        self.control.region(build.function.body, self.leave)
        self.boundary.finish()
        if build.terms.wants_views_apart and not (facts.tells_views_apart or self.program.is_inspected):
            facts.tells_views_apart = True
            raise Again
        if not self.memory.cells.check_loops() or any(root.matters for root in facts.news):
            arrays.choose_loops_to_unroll(self.memory)
            raise Again
        if arrays.choose_loops_to_unroll(self.memory):
            raise Again
        arrays.settle(self.memory)
        build.flow.compares = bool(build.terms.compared or self.program.probes)
        remove_side_entries(build.flow, build.flow.schedule)
        return build.flow

    def leave(self, terminator: Operation | None) -> None:
        body = self.build.function.body
        if op := terminator or body.owner or next(reversed(body.blocks[-1].operations), None):
            self.boundary.leave(op, terminator.operands if terminator else ())

    def add_steps(self, ops: Sequence[Operation]) -> None:
        build, relevance, lifetimes = self.build, self.relevance, self.lifetimes
        roles = relevance.roles
        for op in ops:
            if (role := roles.get(op.head)) == IDLE:
                continue
            if op.regions:
                role = ACTS if self.program.is_inspected else relevance.of_nest(op)
            elif role is None:
                role = relevance.role(op)
            if role == IDLE or (role == USES and not build.watches_uses):
                continue
            effects = self.program.effects(op)
            if build.is_dead:
                return
            if effects.control in OWN_CODE:
                continue
            if lifetimes.threads:
                with lifetimes.threads.running(op, self.program.behaviour(op)):
                    self.add(op, effects)
            else:
                self.add(op, effects)

    def add(self, op: Operation, effects: Effects) -> None:
        if effects.control is Control.CALL:
            self.calls.add(op)
            return
        self.add_action(Action(op, effects, current_name(op.name), op.operands))
        if effects.frees_unless_retained:
            deallocation.add_dealloc(self.build, op, effects.frees_like or op.name)
        elif effects.runs_each:
            self.add_each_region(op, effects)
        elif op.regions and (effects.yields or self.relevance.of_regions(op) != IDLE):
            self.control.regions(op, effects)
        elif effects.aliases and is_unranked_cast(self.program, op):
            self.addressing.add_unranked_cast(op)

    def add_action(self, action: Action) -> None:
        effects = action.effects
        if effects.is_indirect:
            Slots(self.lifetimes, action).add()
        self.lifetimes.add(action)
        if effects.loads or effects.stores or effects.copies or effects.fills:
            self.addressing.add(action)

    def add_each_region(self, op: Operation, effects: Effects) -> None:
        build, parent = self.build, op.parent
        # One that is part of another such op is given a copy.
        reads_late = effects.reads_late and not (parent and self.program.effects(parent).runs_each)

        def leave(after: Label, is_first: bool, terminator: Operation | None) -> None:
            if terminator and not terminator.regions:
                self.add_steps([terminator])
            for value in terminator.operands if terminator and reads_late and is_first else ():
                for term in build.terms.buffers(value):
                    borrowed = select(self.lifetimes.is_owned(value), build.flow.nothing, term, build.node)
                    self.lifetimes.use_term(op, borrowed, value)
            build.jump(after)

        for region in op.regions:
            if not (region.is_empty or build.is_dead):
                after = Label(op)
                self.control.region(region, partial(leave, after, region is op.regions[0]))
                build.enter(after)
