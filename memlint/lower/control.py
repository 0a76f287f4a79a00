"""Splices the region graph of an op into the flow graph."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from functools import partial

from memlint.core.accesses import Give, Gives
from memlint.core.graph import Doubt, Kind, Parallel, Says, Term, Wording
from memlint.core.steps import EnterUnknown, Keep, LeaveScope, LeaveUnknown
from memlint.core.threads import End, Enter, Runs
from memlint.dialects import spelling
from memlint.dialects.effects import PARENT, Control, Effects, Stack
from memlint.dialects.indexing import Narrows
from memlint.findings import Assumes
from memlint.graphs.regions import ONCE, WHILE, Graph, passed_values, region_graph, region_order
from memlint.ir import Operation, Region, Value
from memlint.lower import choices
from memlint.lower.blocks import (
    MAX_TRIPS,
    AddSteps,
    Blocks,
    Fold,
    Leave,
    defined_in,
    give_up_unrolling,
    is_overgrown,
)
from memlint.lower.builder import Builder, JumpTarget
from memlint.lower.loops import Axis, GoOn, add_loop, add_loops, narrowed, parallelism, stated_axes
from memlint.lower.memory.roots import Owner, Root
from memlint.lower.projection import select
from memlint.lower.teams import Teams
from memlint.lower.variables import VariableState


class ControlFlow:
    def __init__(self, build: Builder, add_steps: AddSteps, fold: Fold, teams: Teams | None) -> None:
        self.build = build
        self.terms = build.terms
        self.effects = build.program.effects
        self.add_steps = add_steps
        self.fold = fold
        self.teams = teams

    def region(self, region: Region, leave: Leave) -> None:
        """Add the region's blocks, beginning in the current node."""
        if self.teams:
            self.teams.begin(region)
        Blocks(self.build, self.fold, self.add_steps, leave).add(region)

    def regions(self, op: Operation, effects: Effects) -> None:
        if not (graph := region_graph(op, effects)):
            self._unknown_regions(op)
        elif effects.indexing.narrows is Narrows.GRID and len(grid := spelling.launch_dimensions(op)) == 6:
            self._launch(op, effects, grid)
        elif graph == ONCE and len(op.regions[0].blocks) == 1:
            self._bind(op, self._once(op, effects, self._passed(op, effects)))
        elif (0, 0) in graph and len(op.regions) == 1:
            self._loop(op, effects, graph)
        elif set(graph) == set(WHILE) and op.regions[0].blocks[0] in self.build.facts.unrolled:
            self._unroll_while(op, effects)
        else:
            self._graph(op, effects, graph)

    def _once(self, op: Operation, effects: Effects, args: list[Term], index: int = 0) -> list[Term]:
        """What the one block of a region yields."""
        region, yielded = op.regions[index], list[Term]()
        self.terms.known.update(zip(reversed(region.blocks[0].arguments), reversed(args), strict=False))
        self.scoped(op, effects.stack, region, lambda last: yielded.extend(self._yielded(last, effects)))
        return yielded

    def _bind(self, op: Operation, results: list[Term]) -> None:
        self.terms.known.update(zip(reversed(op.results), reversed(results), strict=False))

    def _loop(self, op: Operation, effects: Effects, graph: Graph) -> None:
        build, blocks = self.build, op.regions[0].blocks
        axes = stated_axes(build, op)
        if (
            self.teams
            and (not axes or blocks[0] in build.facts.unrolled)
            and parallelism(build.program, op, 0)
        ):
            build.emit(Enter(op, Runs.UNKNOWN))
            build.emit(End(op))
        if len(axes) != 1:
            self.loops(op, effects, axes) if axes else self._graph(op, effects, graph)
        elif (
            len(blocks) == 1
            and blocks[0] in build.facts.unrolled
            and not (axes[0].values or range(MAX_TRIPS + 1))[MAX_TRIPS:]
        ):
            self._unroll(op, effects, axes[0])
        else:
            body = partial(self._trip, op, effects)
            add_loop(
                build, op, axes[0], blocks[0].arguments[1:] * effects.yields, self._passed(op, effects), body
            )

    def _trip(self, op: Operation, effects: Effects, go_on: GoOn) -> None:
        self.scoped(op, effects.stack, op.regions[0], lambda last: go_on(self._yielded(last, effects)))

    def loops(
        self,
        op: Operation,
        effects: Effects,
        axes: Sequence[Axis],
        asked: Mapping[Gives, Sequence[Value]] = {},
    ) -> None:
        """Its region runs for each point of the axes. Ops in there may ask for the values."""
        terms, outer = self.terms, self.terms.answers

        def body(go_on: GoOn) -> None:
            if answers := {gives: [*map(terms.of, values)] for gives, values in asked.items()}:
                self.build.emit(Give(op, answers))
            terms.answers = {**outer, **answers}
            self._trip(op, effects, go_on)
            terms.answers = outer

        add_loops(self.build, op, axes, body)

    def _launch(self, op: Operation, effects: Effects, grid: Sequence[spelling.Dimension]) -> None:
        flow, axes = self.build.flow, []
        for at, (position, size, given) in enumerate(grid):
            count = self.terms.known[size] = self.terms.of(given)
            axes.append(
                Axis(position, flow.false, count, flow.true, Parallel.BLOCKS if at < 3 else Parallel.THREADS)
            )
        ids, sizes, _ = zip(*grid, strict=True)
        asked = {
            Gives.BLOCK_ID: ids[:3],
            Gives.THREAD_ID: ids[3:],
            Gives.GRID_SIZE: sizes[:3],
            Gives.BLOCK_SIZE: sizes[3:],
        }
        self.loops(op, effects, axes, asked)

    def _unroll(self, op: Operation, effects: Effects, axis: Axis) -> None:
        build, [body] = self.build, op.regions[0].blocks
        values, carried = defined_in([body]), self._passed(op, effects)
        for count in axis.values or ():
            if is_overgrown(build):
                raise give_up_unrolling(build, body)
            self.terms.forget(values)
            self.terms.known[axis.counter] = narrowed(build, axis, self.terms.constant(count))
            carried = self._once(op, effects, carried)
        self._bind(op, carried)

    def _unroll_while(self, op: Operation, effects: Effects) -> None:
        build, blocks = self.build, [block for region in op.regions for block in region.blocks]
        values, carried = defined_in(blocks), self._passed(op, effects)
        for _ in range(MAX_TRIPS + 1 if len(blocks) == 2 else 0):
            self.terms.forget(values)
            goes_on, *carried = self._once(op, effects, carried) or [build.flow.false]
            if goes_on.is_constant(False):
                self._bind(op, carried)
                return
            if goes_on.kind is not Kind.CONSTANT or is_overgrown(build):
                break
            carried = self._once(op, effects, carried, index=1)
        raise give_up_unrolling(build, blocks[0])

    def _graph(self, op: Operation, effects: Effects, graph: Graph) -> None:
        """A label for each region and one for what follows."""
        build = self.build
        after, continuation = JumpTarget(op, op.results), build.continuations.pop(op, None)
        labels = dict.fromkeys((end for edge in graph for end in edge), after)
        for index, region in enumerate(op.regions):
            if index in labels and not region.is_empty:
                labels[index] = JumpTarget(op, region.blocks[0].arguments, region.blocks[0])
        targets: dict[int, list[int]] = defaultdict(list)
        for source, target in graph:
            targets[source].append(target)

        repeats = (0, 0) in graph

        def go_on(source: int, chooser: Operation | None, args: list[Term]) -> None:
            ways = targets[source]
            if repeats and sorted(ways) == [PARENT, 0]:
                enters = (
                    build.unknown(op) if effects.inclusive and source == PARENT else build.term(Kind.INPUT)
                )
                enters.wording = Wording(op, Says.RUNS, Says.DOES_NOT_RUN) if source == PARENT else None
                conditions = [self.terms.negation(enters) if way == PARENT else enters for way in ways]
            else:
                control = self.effects(chooser).control if chooser else None
                conditions = choices.choose(build, chooser or op, control, len(ways))
            build.branch([(labels[way], it, args) for way, it in zip(ways, conditions, strict=False)])

        def leave(index: int, terminator: Operation | None) -> None:
            if continuation:
                self._bind(op, self._yielded(terminator, effects))
                continuation()
            else:
                go_on(index, terminator, self._yielded(terminator, effects))

        go_on(PARENT, op, self._passed(op, effects))
        order, headers = region_order(graph)
        with ExitStack() as loops:
            for index in order:
                label = labels[index]
                if label is after:
                    continue
                if index in headers:
                    loops.enter_context(build.looping(label, op.regions[index].blocks[0]))
                else:
                    build.enter(label)
                if not build.is_dead:
                    self.scoped(op, effects.stack, op.regions[index], partial(leave, index))
        build.enter(after)

    def scoped(self, op: Operation, stack: Stack | None, region: Region, leave: Leave) -> None:
        """Add a region that may bound the life of the stack memory allocated in it."""
        build = self.build
        if not stack:
            self.region(region, leave)
            return

        def leave_scope(terminator: Operation | None) -> None:
            if build.stack:
                operands = terminator.operands if terminator else []
                yielded = [term for operand in operands for term in self.terms.buffers(operand)]
                build.emit(LeaveScope(terminator or op, build.stack, yielded, build.waited))
            leave(terminator)

        outer = build.stack, build.stack_released_with
        build.stack = []
        if stack is Stack.RELEASED:
            build.stack_released_with = build.node
        self.region(region, leave_scope)
        build.stack, build.stack_released_with = outer

    def _unknown_regions(self, op: Operation) -> None:
        """Each is checked as if it ran once. What it does to memory may or may not have happened."""
        build = self.build
        outer_release, build.stack_released_with = build.stack_released_with, build.node
        for region in op.regions:
            build.emit(EnterUnknown(op))
            before, inside, after = build.memory.version, JumpTarget(op, (), region.blocks[0]), JumpTarget(op)
            # The region may never end, and what follows the op must be checked even so.
            may_stop = len(region.blocks) > 1 or any(map(self._stops, region.blocks[0].operations))
            enters = build.term(Kind.INPUT) if may_stop else build.flow.true
            build.branch([(inside, enters, ()), (after, self.terms.negation(enters), ())])
            if build.enter(inside):
                self.region(region, partial(self._leave_unknown, after))
            build.enter(after)
            build.emit(LeaveUnknown(op, region is op.regions[-1]))
            self._doubt_memory(op, before)
        build.stack_released_with = outer_release

    def _stops(self, op: Operation) -> bool:
        return self.build.program.behaviour(op).control is Control.STOP

    def _leave_unknown(self, after: JumpTarget, terminator: Operation | None) -> None:
        self._may_keep(terminator)
        self.build.jump(after)

    def _doubt_memory(self, op: Operation, before: VariableState[Root] | None) -> None:
        build, ran = self.build, self.build.unknown(Doubt(Assumes.UNKNOWN_REGION, op, op.name))
        for root, (old, new) in build.memory.differences([before, build.memory.version]).items():
            content = select(ran, new or root.initial, old or root.initial, build.node)
            build.memory.write(
                root,
                content if root.cells and (old or root.owner is not Owner.FUNCTION) else new or root.initial,
            )

    def _passed(self, op: Operation, effects: Effects) -> list[Term]:
        values = passed_values(op, effects, self.build.program.type_of)
        return [self.terms.of(value) if value else self.build.unknown(op) for value in values]

    def _yielded(self, terminator: Operation | None, effects: Effects) -> list[Term]:
        if not (terminator and effects.yields):
            self._may_keep(terminator)
            return []
        return [self.terms.of(operand) for operand in terminator.operands]

    def _may_keep(self, terminator: Operation | None) -> None:
        for operand in terminator.operands if terminator else ():
            for term in self.terms.buffers(operand):
                assert terminator
                parent = terminator.parent or terminator
                self.build.emit(
                    Keep(terminator, term, False, Doubt(Assumes.UNKNOWN_REGION, parent, parent.name))
                )
