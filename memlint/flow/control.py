"""Splices the blocks of a region, and the region graph of an op, into the flow graph."""

from collections.abc import Callable
from functools import partial

from memlint.dialects.effects import PARENT, Control, Effects, Stack
from memlint.flow import choices
from memlint.flow.builder import Builder
from memlint.flow.memory import Memory
from memlint.flow.steps import EnterUnknown, Keep, Kind, LeaveScope, LeaveUnknown, Node, Observe, Term
from memlint.graphs.regions import Graph, passed_values, region_graph
from memlint.ir import Block, Operation, Region, Value

_ONCE = ((PARENT, 0), (0, PARENT))

# Called where control leaves a region, with the terminator if one is written.
Leave = Callable[[Operation | None], None]


class ControlFlow:
    def __init__(self, build: Builder, memory: Memory, add_steps: Callable[[list[Operation]], None]) -> None:
        self.build = build
        self.terms = build.terms
        self.effects = build.program.effects
        self.memory = memory
        self.add_steps = add_steps
        self._changes_state: dict[Operation, bool] = {}

    # Blocks

    def region(self, region: Region, leave: Leave) -> None:
        """Add the region's blocks, beginning in the current node."""
        blocks = self.build.program.blocks(region).order
        nodes = {
            block: self._node(block.operations[0] if block.operations else None, block.arguments)
            for block in blocks[1:]
        }
        self._block(blocks[0], nodes, leave)
        for block in blocks[1:]:
            self.build.start(nodes[block])
            self._block(block, nodes, leave)

    def _node(self, op: Operation | None, values: list[Value]) -> Node:
        node = Node(op)
        for value in values:
            self.terms.known[value] = node.add_param(value)
        return node

    def _block(self, block: Block, nodes: dict[Block, Node], leave: Leave) -> None:
        self.terms.homes[block] = self.build.node
        last = block.operations[-1] if block.operations else None
        control = self.effects(last).control if last else None
        if last and last.successors:
            self._add_ops(block, block.operations[:-1])
            self._branch(last, nodes)
        elif last and control in (Control.YIELD, Control.IF) and not (control is Control.IF and last.regions):
            self._add_ops(block, block.operations if last.regions else block.operations[:-1])
            leave(last)
        else:
            self._add_ops(block, block.operations)
            if control is not Control.STOP:
                leave(None)

    def _add_ops(self, block: Block, ops: list[Operation]) -> None:
        build, done = self.build, 0
        for position, buffers, flags, asks_ways in build.program.probes.get(block, ()):
            self.add_steps(ops[done:position])
            done, op = position, block.region.owner or block.operations[0]
            buffer_terms, flag_terms = ({v: self.terms.of(v) for v in values} for values in (buffers, flags))
            build.emit(
                Observe(op, block, position, build.node, buffer_terms, flag_terms, asks_ways, build.thread)
            )
        self.add_steps(ops[done:] if done else ops)

    def _branch(self, op: Operation, nodes: dict[Block, Node]) -> None:
        effects = self.effects(op)
        passed = sum(len(block.arguments) for block in op.successors)
        own = len(op.operands) - passed
        # Only a loop through the entry block, which is invalid, has a successor without a node.
        if not all(block in nodes for block in op.successors):
            self.build.invalid(op, "the entry block of a region cannot be a successor")
            return
        if op.name.startswith("cf.") and own != (effects.control is not None):
            given = len(op.operands) - (effects.control is not None)
            self.build.invalid(op, f"the successors take {passed} arguments, but the branch passes {given}")
        if effects.unknown or op.regions:
            self.add_steps([op])
        args = [self.terms.of(operand) for operand in op.operands[own:]] if own >= 0 else []
        conditions = choices.choose(self.build, op, effects.control, len(op.successors))
        taken = 0
        for block, condition in zip(op.successors, conditions, strict=True):
            self.build.link(nodes[block], condition, args[taken : taken + len(block.arguments)])
            taken += len(block.arguments)

    # Regions

    def regions(self, op: Operation, effects: Effects) -> None:
        if not (graph := region_graph(op, effects)):
            for region in op.regions:
                self._unknown_region(op, region)
        elif graph == _ONCE and len(op.regions[0].blocks) == 1:
            self._inline(op, effects)
        elif op in self.memory.unrolled:
            self._unroll(op, effects)
        elif (0, 0) in graph and len(op.regions) == 1:
            self._loop(op, effects, graph)
        else:
            self._graph(op, effects, graph, [])

    def _inline(self, op: Operation, effects: Effects) -> None:
        def leave(terminator: Operation | None) -> None:
            yielded = self._yielded(terminator, effects)
            self.terms.known.update(zip(reversed(op.results), reversed(yielded), strict=False))

        entry = op.regions[0].blocks[0]
        self.terms.known.update(
            zip(reversed(entry.arguments), reversed(self._passed(op, effects)), strict=False)
        )
        self._scoped(op, effects, op.regions[0], leave)

    def _unroll(self, op: Operation, effects: Effects) -> None:
        known, [region] = self.terms.known, op.regions
        carried = self._passed(op, effects)

        def leave(terminator: Operation | None) -> None:
            carried[:] = self._yielded(terminator, effects)

        lower, upper, step = (self.terms.of(bound).data or 0 for bound in op.operands[:3])
        for count in range(lower, upper, step or 1):
            for value in [result for inner in op.walk() for result in inner.results]:
                known.pop(value, None)
            known.update(
                zip(region.blocks[0].arguments, [self.terms.constant(count), *carried], strict=False)
            )
            self.region(region, leave)
        known.update(zip(op.results, carried, strict=False))

    def _loop(self, op: Operation, effects: Effects, graph: Graph) -> None:
        ranges = choices.dimensions(self.build, op, effects.control) if effects.control else []
        once = bool(ranges) and all(dimension.trips in (0, 1) for dimension in ranges)
        if once or not self.changes_state(op):
            # One trip shows all that any trip can do.
            graph = tuple(edge for edge in graph if edge != (0, 0))
            always = not ranges or all(dimension.trips for dimension in ranges)
            if always and len(op.regions[0].blocks) == 1 and not self.changes_state(op):
                self.region(op.regions[0], self._may_keep)
                return
        self._graph(op, effects, graph, ranges, carries=once or (0, 0) in graph)

    def _graph(
        self,
        op: Operation,
        effects: Effects,
        graph: Graph,
        ranges: list[choices.Dimension],
        carries: bool = True,
    ) -> None:
        """A node for each region and one for what follows. Unless it `carries`, their values are unknown."""
        build = self.build
        after = self._node(op, list(op.results) if carries else [])
        nodes = dict.fromkeys((end for edge in graph for end in edge), after)
        for index, region in enumerate(op.regions):
            if index in nodes and not region.is_empty:
                nodes[index] = self._node(op, region.blocks[0].arguments if carries else [])
        body = nodes.get(0, after)
        counter = body.params[0] if len(ranges) == 1 and body is not after and body.params else None
        is_loop = (0, 0) in effects.regions

        def go_on(source: int, chooser: Operation | None, args: list[Term]) -> None:
            ways = [target for start, target in graph if start == source]
            count = ranges[0].lower if ranges else None
            if is_loop and sorted(ways) == [PARENT, 0]:
                if source == PARENT:
                    enters = choices.runs(build, op, ranges)
                else:
                    enters, count = choices.next_trip(build, ranges, counter)
                conditions = [self.terms.negation(enters) if way == PARENT else enters for way in ways]
            else:
                control = self.effects(chooser).control if chooser else None
                conditions = choices.choose(build, chooser or op, control, len(ways))
            for way, condition in zip(ways, conditions, strict=False):
                build.link(nodes[way], condition, args)
                if count and counter and way == 0:
                    body.incoming[-1].args[0] = count

        def leave(index: int, terminator: Operation | None) -> None:
            go_on(index, terminator, self._yielded(terminator, effects))

        go_on(PARENT, op, self._passed(op, effects))
        for index, node in sorted(nodes.items()):
            if node is not after:
                build.start(node)
                self.memory.begin_trip(op, ranges, counter)
                self._scoped(op, effects, op.regions[index], partial(leave, index))
        build.start(after)

    def _scoped(self, op: Operation, effects: Effects, region: Region, leave: Leave) -> None:
        """Add a region that may bound the life of the stack memory allocated in it."""
        build = self.build
        if not effects.stack:
            self.region(region, leave)
            return

        def leave_scope(terminator: Operation | None) -> None:
            if build.stack:
                yielded = [self.terms.of(operand) for operand in terminator.operands] if terminator else []
                build.emit(LeaveScope(terminator or op, build.stack, yielded))
            leave(terminator)

        outer = build.stack, build.stack_released_with
        build.stack = []
        if effects.stack is Stack.RELEASED:
            build.stack_released_with = build.node
        self.region(region, leave_scope)
        build.stack, build.stack_released_with = outer

    def _unknown_region(self, op: Operation, region: Region) -> None:
        build = self.build
        guarded = self.changes_state(op)
        if guarded:
            build.emit(EnterUnknown(op))
        outer_release, build.stack_released_with = build.stack_released_with, build.node
        last = region.blocks[0].operations[-1:]
        if len(region.blocks) == 1 and not any(self.effects(op).control is Control.STOP for op in last):
            self.region(region, self._may_keep)
        else:
            # The region may never end, and what follows the op must be checked even so.
            inside, after = Node(op), Node(op)
            enters = build.term(Kind.OPAQUE)
            build.link(inside, enters, [])
            build.link(after, self.terms.negation(enters), [])
            build.start(inside)

            def leave(terminator: Operation | None) -> None:
                self._may_keep(terminator)
                build.link(after, build.flow.true, [])

            self.region(region, leave)
            build.start(after)
        build.stack_released_with = outer_release
        if guarded:
            build.emit(LeaveUnknown(op))

    def _passed(self, op: Operation, effects: Effects) -> list[Term]:
        values = passed_values(op, effects)
        return [self.terms.of(value) if value else self.build.term(Kind.OPAQUE) for value in values]

    def _yielded(self, terminator: Operation | None, effects: Effects) -> list[Term]:
        if not (terminator and effects.yields):
            self._may_keep(terminator)
            return []
        return [self.terms.of(operand) for operand in terminator.operands]

    def _may_keep(self, terminator: Operation | None) -> None:
        for operand in terminator.operands if terminator else ():
            if terminator and (term := self.terms.buffer(operand)):
                self.build.emit(Keep(terminator, term, surely=False))

    def changes_state(self, op: Operation) -> bool:
        """Running the op's regions again could differ from running them once."""
        if op not in self._changes_state:
            expand = self.build.program.module.expand
            carried = op.results if self.effects(op).passes else ()
            self._changes_state[op] = any(
                not expand(op.result_type(index)).startswith(("f", "bf", "vector", "tensor", "complex"))
                for index in range(len(carried))
            ) or any(
                self._is_stateful(inner)
                for region in op.regions
                for block in region.blocks
                for inner in block.operations
            )
        return self._changes_state[op]

    def _is_stateful(self, op: Operation) -> bool:
        effects = self.effects(op)
        if effects.allocates or effects.frees or effects.frees_unless_retained or effects.token:
            return True
        if effects.control is Control.CALL or (effects.stores and op in self.memory.accesses):
            return True
        return bool(op.regions) and self.changes_state(op)
