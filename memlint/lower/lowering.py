"""Builds a function's flow graph by turning each op into steps, as often as it takes to know its memory."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import partial

from memlint.core.accesses import Escape, Gives
from memlint.core.arithmetic import Computes
from memlint.core.flow import Flow
from memlint.core.graph import Schedule, unfollowed
from memlint.core.steps import Storage
from memlint.dialects import keys
from memlint.dialects.effects import Control, Effects
from memlint.dialects.indexing import Lanes, Moves, Narrows, Part
from memlint.dialects.tables import current_name
from memlint.errors import BudgetError
from memlint.graphs.blocks import BlockLoop
from memlint.graphs.functions import OWN_CODE, Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.lower import arithmetic, deallocation, grids
from memlint.lower.addressing import Addressing, is_descriptor_cast, is_unranked_cast, views_as_data
from memlint.lower.array_bounds import ArrayBounds
from memlint.lower.blocks import Blocks
from memlint.lower.builder import Builder, JumpTarget
from memlint.lower.calls import Calls
from memlint.lower.control import ControlFlow
from memlint.lower.elements import Elements
from memlint.lower.extents import extent
from memlint.lower.interface import Boundary
from memlint.lower.layers import Layer, find_layers
from memlint.lower.lifetimes import Action, Lifetimes
from memlint.lower.loops import Axis, GoOn, add_loops
from memlint.lower.memory import arrays
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Again, Facts, Owner
from memlint.lower.nests import Lowers, Nests
from memlint.lower.pointer_tensors import PointerTensors
from memlint.lower.projection import select
from memlint.lower.ranges import Ranges
from memlint.lower.raw_memory import RawMemory
from memlint.lower.relevance import ACTS, IDLE, USES, Relevance
from memlint.lower.slots import Slots
from memlint.lower.structured import Structured
from memlint.lower.teams import Teams
from memlint.lower.tensors import is_settled
from memlint.lower.variable_accesses import VariableAccess
from memlint.lower.views import Views
from memlint.lower.wholes import add_wholes
from memlint.passes.side_entries import remove_side_entries
from memlint.passes.sizes import assume_sizes

# The ops that a function may grow to: so many, and so many more for each of its own.
_ROOM, _GROWTH = 1_000, 4
# The rounds after which it unrolls no further loops, and after which all its objects escape.
_PATIENCE, _MAX_ROUNDS = 8, 24


def build_flow(
    program: Program,
    function: Function,
    flows: Mapping[Function, Flow],
    relevance: Relevance,
    unseen: Collection[Owner],
) -> Flow:
    """`flows` has those of the callees that could be built. The objects of the `unseen` owners escape."""
    layers, size = find_layers(relevance, function), sum(map(len, program.ops_of(function).values()))
    return _in_rounds(
        lambda facts: _Lowering(Builder(program, function, facts), flows, relevance).run(layers),
        # A recursion is lowered and run several times over.
        Facts(_ROOM + (1 if function.is_recursive else _GROWTH) * size, unseen),
    )


def _in_rounds(lower: Callable[[Facts], Flow], facts: Facts) -> Flow:
    for rounds in range(_MAX_ROUNDS):
        facts.news.clear()
        facts.rounds += 1
        facts.may_unroll = rounds < _PATIENCE and not facts.is_blind
        with suppress(Again):
            return lower(facts)
    if facts.is_blind:
        raise BudgetError("what its pointers lead to does not settle")
    return _in_rounds(lower, Facts(facts.room, [*Owner]))


class _Lowering:
    def __init__(self, build: Builder, flows: Mapping[Function, Flow], relevance: Relevance) -> None:
        self.build = build
        self.program = build.program
        self.memory = Memory(build)
        self.lifetimes = Lifetimes(build, self.memory)
        self.addressing = Addressing(build, self.memory)
        self.boundary = Boundary(build, self.memory)
        self.relevance = relevance
        self.teams = Teams(build, self.memory) if self.program.features.has_threads else None
        self.elements = Elements(build)
        self.nests = Nests(self, self.memory.cells, self.elements.loads)
        self.control = ControlFlow(build, self.add_steps, self.nests.fold_blocks, self.teams)
        self.ranges = Ranges(self.elements)
        self.views = Views(self.elements)
        self.raw_memory = RawMemory(self.elements, self.memory)
        self.calls = Calls(self.lifetimes, self.control, flows, self.add_action, self.scratch)

    def scratch(self, function: Function, facts: Facts) -> tuple[Memory, ControlFlow]:
        other = _Lowering(Builder(self.program, function, facts), self.calls.flows, self.relevance)
        return other.memory, other.control

    def run(self, layers: dict[Operation, Layer]) -> Flow:
        build, self.nests.layers = self.build, layers
        self.boundary.enter()
        self.control.region(build.function.body, self.leave)
        self.boundary.finish()
        if self.nests.hides_cells():
            layers.clear()
            build.facts.forget_memory()
            raise Again
        has_held = self._hopes_have_held()
        if arrays.choose_loops_to_unroll(self.memory) or not has_held:
            raise Again
        arrays.settle(self.memory)
        self.memory.doubt_overlaps()
        build.flow.compares = bool(build.terms.compared or self.program.probes)
        assume_sizes(build.flow, build.terms.has_any_arguments)
        remove_side_entries(build.flow, build.flow.schedule)
        return build.flow

    def _hopes_have_held(self) -> bool:
        self.memory.cells.check_loops()
        return self.memory.cells.trust_holds and not any(root.matters for root in self.build.facts.news)

    def leave(self, terminator: Operation | None) -> None:
        body = self.build.function.body
        if op := terminator or body.owner or next(reversed(body.blocks[-1].operations), None):
            self.boundary.leave(op, terminator.operands if terminator else ())

    def add_steps(self, ops: Sequence[Operation]) -> None:
        build, relevance, lifetimes = self.build, self.relevance, self.lifetimes
        roles, nests = relevance.roles, self.nests
        for op in ops:
            if (role := roles.get(op.head)) == IDLE:
                continue
            if op.regions:
                role = ACTS if self.program.is_inspected else relevance.of_nest(op)
            elif role is None:
                role = relevance.role(op)
            if role == IDLE:
                continue
            effects = self.program.effects(op)
            if build.is_dead:
                return
            if nests.layers and nests.is_in_layer(op):
                continue
            if effects.control in OWN_CODE or (role == USES and nests.fold(op, effects)):
                continue
            if self.teams and op.regions:
                self.teams.read_originals(op)
            if lifetimes.threads:
                with lifetimes.threads.running(op, self.program.behaviour(op)):
                    self.add(op, effects)
            else:
                self.add(op, effects)

    def add_loop(self, loop: BlockLoop) -> None:
        Blocks(self.build, self.nests.fold_blocks, self.add_steps, self.leave).unfold(loop)

    def apart(self, begin: Callable[[Facts], Builder], add: Callable[[Lowers], None]) -> Schedule:
        """Some ops of the function, in a flow of their own."""

        def lower(facts: Facts) -> Flow:
            add(inner := _Lowering(begin(facts), self.calls.flows, self.relevance))
            if not inner._hopes_have_held():
                raise Again
            inner.build.node.returns = True
            return inner.build.flow

        return _in_rounds(lower, Facts()).schedule

    def add(self, op: Operation, effects: Effects) -> None:
        if self.teams:
            with self.teams.around(op):
                self._add(op, effects)
        else:
            self._add(op, effects)

    def _add(self, op: Operation, effects: Effects) -> None:
        if effects.control is Control.CALL:
            self.calls.add(op)
            return
        self.add_action(Action(op, effects, current_name(op.name), op.operands))
        if effects.indexing.access is Moves.STRUCTURED:
            self.add_structured(op, effects)
        elif effects.frees_unless_retained:
            deallocation.add_dealloc(self.build, op, effects.frees_like or op.name)
        elif effects.indexing.narrows is Narrows.CONCURRENT and op.regions:
            self.control.loops(op, effects, [self.ranges.at_once(op)])
        elif effects.indexing.narrows is Narrows.ELEMENTS and op.regions and op.results:
            self.add_each_element(op, effects)
        elif effects.runs_each:
            self.add_each_region(op, effects)
        elif op.regions and (effects.yields or self.relevance.of_regions(op) != IDLE):
            self.control.regions(op, effects)
        elif effects.aliases and is_unranked_cast(self.program, op):
            self.addressing.add_unranked_cast(op)
        elif effects.indexing.reshapes:
            self.views.reshape(op, effects.indexing.reshapes)
        elif effects.computes is Computes.DIMENSION:
            self.views.ask_size(op)
        elif effects.aliases and is_descriptor_cast(self.program, op):
            self.views.cast(op)

    def add_structured(self, op: Operation, effects: Effects) -> None:
        if self.relevance.of_regions(op) == IDLE and is_settled(self.program, op):
            return
        structured, flow = Structured(self.elements, op, effects.indexing), self.build.flow
        structured.read()
        if op.regions and self.relevance.of_regions(op) != IDLE:
            axes = [Axis(Value("", None), flow.false, it, flow.true) for it in structured.ranges or ()]
            if structured.ranges is None:
                self.control.regions(op, effects)
            else:
                self.control.loops(op, effects, axes, {Gives.LOOP_INDEX: [it.counter for it in axes]})
        structured.write()

    def add_action(self, action: Action) -> None:
        op, effects, _, operands = action
        indexing = effects.indexing
        if effects.is_indirect:
            for term in (term for operand in operands for term in self.build.terms.buffers(operand)):
                self.build.emit(Escape(op, term))
            Slots(self.lifetimes, action).add()
        is_indexed = bool(indexing.access)
        if indexing.is_of_variable:
            VariableAccess(self.build, op).add(indexing)
            is_indexed = False
        elif indexing.lanes in (Lanes.POINTERS, Lanes.DESCRIBED):
            PointerTensors(self.elements).move(op, indexing)
        elif Part.POINTER in indexing.roles:
            self.raw_memory.move(op, indexing)
        elif indexing.roles:
            self.elements.add(op, indexing)
        elif indexing.access is Moves.RANGES and operands:
            is_indexed = self.ranges.add(op, indexing)
        elif indexing.access is Moves.DESCRIPTOR_COPY:
            is_indexed = self.raw_memory.copy_described(op, operands)
        elif indexing.access is Moves.STRING_COPY:
            is_indexed = self.raw_memory.copy_string(op, operands)
        elif not is_indexed and (effects.copies or effects.fills):
            is_indexed = self.raw_memory.copy_or_fill(op, effects, operands)
        if effects.scans and not is_indexed:
            self.raw_memory.scan(op, keys.select(operands, effects.scans), self.lifetimes.touches(action))
        if indexing.access is Moves.WHOLE:
            add_wholes(self.elements, op, effects)
        elif effects.concurrency.launches:
            is_indexed = grids.add_launch(self.build, op)
        self.lifetimes.add(action, is_indexed)
        if effects.aliases and views_as_data(self.program, op):
            self.memory.lose([self.build.terms.of(operands[0])], unfollowed(op))
        if effects.writes_globals or effects.writes_anything:
            self.memory.meddle(op, effects.writes_anything)
        if effects.allocates and effects.storage is not Storage.GLOBAL:
            self.views.declare(op, effects, operands)
        if effects.loads or effects.stores or effects.copies or effects.fills:
            self.addressing.add(action)

    def add_each_element(self, op: Operation, effects: Effects) -> None:
        def body(go_on: GoOn) -> None:
            self.add_each_region(op, effects)
            go_on(())

        build, flow = self.build, self.build.flow
        bounds, axes = ArrayBounds(build.terms, op, build.node), []
        for at, index in enumerate(op.regions[0].blocks[0].arguments):
            if effects.inclusive:
                upper = arithmetic.added(build.terms, bounds.extent(op.results[0], at), flow.true, build.node)
                axes.append(Axis(index, flow.true, upper, flow.true))
            else:
                axes.append(
                    Axis(index, flow.false, extent(build.terms, op.results[0], at, build.node), flow.true)
                )
        add_loops(build, op, axes, body)

    def add_each_region(self, op: Operation, effects: Effects) -> None:
        build, parent = self.build, op.parent
        # One that is part of another such op is given a copy.
        reads_late = effects.reads_late and not (parent and self.program.effects(parent).runs_each)

        def leave(after: JumpTarget, is_first: bool, terminator: Operation | None) -> None:
            if terminator and not terminator.regions:
                self.add_steps([terminator])
            for value in terminator.operands if terminator and reads_late and is_first else ():
                for term in build.terms.buffers(value):
                    borrowed = select(self.lifetimes.is_owned(value), build.flow.nothing, term, build.node)
                    self.lifetimes.use_term(op, borrowed, value)
            build.jump(after)

        for region in op.regions:
            if not (region.is_empty or build.is_dead):
                after = JumpTarget(op)
                self.control.region(region, partial(leave, after, region is op.regions[0]))
                build.enter(after)
