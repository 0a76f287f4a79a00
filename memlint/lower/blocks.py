"""Splices the blocks of a region into the flow graph."""

from collections.abc import Callable, Sequence

from memlint.core.graph import Term
from memlint.core.steps import Observe
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.graphs.blocks import BlockLoop, successors
from memlint.ir import Block, Operation, Region, Value
from memlint.lower import choices
from memlint.lower.builder import Builder, JumpTarget
from memlint.lower.memory.roots import Again

# Of a loop that is unrolled.
MAX_TRIPS = 64
# The ops that a function may come to by that, and how many times its room.
_MAX_UNROLLED_SIZE, _UNROLLED_GROWTH = 200_000, 16

# Called where control leaves a region, with the terminator if one is written.
Leave = Callable[[Operation | None], None]
AddSteps = Callable[[Sequence[Operation]], None]
# Gives the loop's exit, if it has made one step of it.
Fold = Callable[[BlockLoop], Block | None]


def defined_in(blocks: Sequence[Block]) -> list[Value]:
    values = []
    for block in blocks:
        values += block.arguments
        for op in block.operations:
            values += op.results
            values += defined_in([inner for region in op.regions for inner in region.blocks])
    return values


def is_overgrown(build: Builder) -> bool:
    return build.flow.interface.size > min(_MAX_UNROLLED_SIZE, _UNROLLED_GROWTH * build.facts.room)


def give_up_unrolling(build: Builder, first: Block) -> Again:
    facts = build.facts
    facts.rolled |= {first} if facts.may_unroll and not is_overgrown(build) else facts.unrolled
    facts.unrolled -= facts.rolled
    return Again()


class Blocks:
    """One visit of a region."""

    def __init__(self, build: Builder, fold: Fold, add_steps: AddSteps, leave: Leave) -> None:
        self.build = build
        self.terms = build.terms
        self.effects = build.program.effects
        self.fold = fold
        self.add_steps = add_steps
        self.leave = leave
        self.labels: dict[Block, JumpTarget] = {}
        # The blocks that a branch was found not to lead to.
        self._passed_by: list[Block] = []

    def add(self, region: Region) -> None:
        """Begins in the current node."""
        entry = region.blocks[0]
        if len(region.blocks) == 1 and not successors(entry):
            self._block(entry)
            return
        for block in region.blocks:
            if entry in successors(block):
                self.build.invalid(block.operations[-1], "the entry block of a region cannot be a successor")
                return
        self._block(entry)
        self._sequence(self.build.program.blocks(region).schedule[1:])
        self.build.is_dead = True

    def _label(self, block: Block) -> JumpTarget:
        if block not in self.labels:
            first = block.operations[0] if block.operations else None
            self.labels[block] = JumpTarget(first, block.arguments, block)
        return self.labels[block]

    def _sequence(self, schedule: Sequence[Block | BlockLoop]) -> None:
        for item in schedule:
            if isinstance(item, Block):
                if self.build.enter(self._label(item)):
                    self._block(item)
            elif item.header in self.build.facts.unrolled:
                self._unroll(item)
            elif not self._fold(item):
                self._open_header(item)
                with self.build.looping(self._label(item.header), item.header, item.blocks):
                    self._trip(item)

    def _open_header(self, loop: BlockLoop) -> None:
        """A loop that is only entered from the side still needs an edge to its header."""
        label, flow = self._label(loop.header), self.build.flow
        if loop.has_side_entries and not label.jumps:
            for jump in [jump for block in loop.in_order for jump in self._label(block).jumps][:1]:
                label.jumps.append(
                    jump._replace(condition=flow.false, args=[flow.nothing] * len(label.values))
                )

    def _trip(self, loop: BlockLoop) -> None:
        if not self.build.is_dead:
            self._block(loop.header)
        self._sequence(loop.body[1:])

    def _block(self, block: Block) -> None:
        build, ops = self.build, block.operations
        self.terms.homes[block] = build.node
        build.flow.interface.size += len(ops)
        last = ops[-1] if ops else None
        control = self.effects(last).control if last else None
        if last and last.successors:
            self._add_ops(block, ops[:-1])
            if not build.is_dead:
                self._branch(last)
            return
        leaves = last and (control is Control.YIELD or (control is Control.IF and not last.regions))
        if last and leaves and control is Control.IF and block not in build.facts.unrolled:
            self._thread(last)
        self._add_ops(block, ops[:-1] if last and leaves and not last.regions else ops)
        build.is_dead |= control is Control.STOP
        if not build.is_dead:
            self.leave(last if leaves else None)

    def _thread(self, test: Operation) -> None:
        """Jump threading: where a choice yields what the test asks, each of its ways ends in the test."""
        *ops, _ = test.block.operations
        tail: list[Value] = []
        while ops and self.effects(ops[-1]).computes and not ops[-1].regions:
            tail += ops.pop().results

        def go_on() -> None:
            self.terms.forget(tail)
            self.leave(test)

        is_choice = ops and self.effects(ops[-1]).control is Control.IF
        if is_choice and len(tail) < 2 and test.block not in self.build.program.probes:
            self.build.continuations[ops[-1]] = go_on

    def _add_ops(self, block: Block, ops: list[Operation]) -> None:
        build, done = self.build, 0
        for position, buffers, flags, asks_ways in () if build.calls else build.program.probes.get(block, ()):
            self.add_steps(ops[done:position])
            done, op = position, block.region.owner or block.operations[0]
            if not build.is_dead:
                buffer_terms, flag_terms = (
                    {v: self.terms.of(v) for v in values} for values in (buffers, flags)
                )
                build.emit(step := Observe(op, block, position, buffer_terms, flag_terms, [], build.waited))
                build.asked_ways = step.ways if asks_ways else None
        self.add_steps(ops[done:] if done else ops)

    def _ways(self, op: Operation) -> list[tuple[Block, Term, Sequence[Value]]]:
        effects = self.effects(op)
        passed = spelling.successor_operands(op)
        wanted, given = sum(len(block.arguments) for block in op.successors), len(op.operands)
        # An op that chooses its way by means that no table describes has operands of its own.
        is_understood = "branch" in effects.traits and effects.pure and (effects.control or len(passed) < 2)
        if is_understood and given - (effects.control is not None) != wanted:
            given -= effects.control is not None
            self.build.invalid(op, f"the successors take {wanted} arguments, but the branch passes {given}")
        if effects.unknown or op.regions or effects.control is Control.CALL:
            self.add_steps([op])
        conditions = choices.choose(self.build, op, effects.control, len(op.successors))
        return list(zip(op.successors, conditions, passed, strict=False))

    def _branch(self, op: Operation) -> None:
        ways, of = self._ways(op), self.terms.of
        if self.build.facts.unrolled:
            self._passed_by += [block for block, condition, _ in ways if condition.is_constant(False)]
        self.build.branch([(self._label(block), it, [*map(of, values)]) for block, it, values in ways])

    def _unroll(self, loop: BlockLoop) -> None:
        build, values = self.build, defined_in(list(loop.blocks))
        exits = {
            self._label(it) for block in loop.blocks for it in successors(block) if it not in loop.blocks
        }
        jumps_before, label = sum(len(it.jumps) for it in exits), self._label(loop.header)
        for _ in range(MAX_TRIPS + 1):
            self.terms.forget(values)
            since = len(self._passed_by)
            build.enter(label)
            self._trip(loop)
            is_counted = not loop.blocks.issuperset(self._passed_by[since:])
            if not (label.jumps and is_counted) or is_overgrown(build):
                break
        # The values of the last trip only serve after the loop if no other trip leaves it.
        leaves_early = sum(len(it.jumps) for it in exits) > jumps_before + 1
        if label.jumps or (leaves_early and any(self._is_used_outside(value, loop) for value in values)):
            raise give_up_unrolling(build, loop.header)

    def _is_used_outside(self, value: Value, loop: BlockLoop) -> bool:
        for user in value.users:
            while user.block.region is not loop.header.region and user.parent:
                user = user.parent
            if user.block not in loop.blocks:
                return True
        return False

    def _fold(self, loop: BlockLoop) -> bool:
        """Only one that is entered once."""
        build, header, label = self.build, loop.header, self._label(loop.header)
        if loop.has_side_entries or len(label.jumps) != 1:
            return False
        build.enter(label)
        if exit_ := self.fold(loop):
            self.terms.forget(header.arguments)
            self.terms.homes[header] = build.node
            build.jump(self._label(exit_))
        else:
            build.jump(label, [*map(self.terms.of, header.arguments)])
        return exit_ is not None

    def unfold(self, loop: BlockLoop) -> None:
        self.build.jump(self._label(loop.header), [*map(self.terms.of, loop.header.arguments)])
        self._sequence([loop])
        for block in successors(loop.header):
            if block not in loop.blocks:
                self.build.enter(self._label(block))
