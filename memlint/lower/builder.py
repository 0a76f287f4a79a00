"""The flow graph under construction, and the place in it where steps are being added."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial, reduce
from typing import Any, NamedTuple

from memlint.core.accesses import Operand, Reshape, Reshapes
from memlint.core.flow import Flow
from memlint.core.graph import Doubt, Edge, Kind, Loop, Node, Step, Term, origins, unfollowed, unknown
from memlint.core.steps import Call, Free, LeaveScope
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Problem, Value
from memlint.ir.functions import Function
from memlint.ir.types import MemRef
from memlint.lower import arithmetic
from memlint.lower.extents import extents
from memlint.lower.memory.roots import Facts, Root
from memlint.lower.terms import Terms
from memlint.lower.values import computed
from memlint.lower.variables import Variables, VariableState

_RELEASING: dict[type, Callable[[Any], Sequence[Term]]] = {
    Free: lambda step: [step.term],
    Call: lambda step: step.args,
    LeaveScope: lambda step: step.allocations,
}

# A loop whose counter is in memory hides what follows it for one round. After these, each may change all.
_HOPEFUL_ROUNDS = 6


class Jump(NamedTuple):
    source: Node
    condition: Term
    args: list[Term]
    memory: VariableState[Root] | None


class JumpTarget:
    """A place to jump to, which binds the values to what the jumps pass. It gets a node if it needs one."""

    __slots__ = ("block", "header", "jumps", "op", "values")

    def __init__(
        self, op: Operation | None, values: Sequence[Value] = (), block: Block | None = None
    ) -> None:
        self.op = op
        self.block = block
        self.values = values
        self.jumps: list[Jump] = []
        # Set once it has been entered as the start of a loop.
        self.header: Node | None = None


class Builder:
    def __init__(self, program: Program, function: Function, facts: Facts) -> None:
        self.program = program
        self.function = function
        self.facts = facts
        self.flow = Flow(function.op)
        self.terms = Terms(
            program, self.flow, computed, function.is_public or not program.calls.callers[function]
        )
        self.flow.term_of = self.terms.of
        self.node = self.flow.entry
        # No path leads here.
        self.is_dead = False
        self.loop: Loop | None = None
        self.calls: tuple[Operation, ...] = ()
        # The content of each root that has been written.
        self.memory: Variables[Root] = Variables()
        # The stack allocations of the innermost scope, and the start of the innermost one that releases them.
        self.stack: list[Term] = []
        self.stack_released_with = self.node
        # In a module with asynchronous ops: holds what `waited` gives.
        self.thread: Root | None = None
        # Where a probe wants the conditions of the next branch.
        self.asked_ways: list[Term] | None = None
        # The buffers that may have been released by now, and all that they come from.
        self.released: set[Term] = set()
        self.is_unfolded = False
        self.expect_stores: Callable[[Iterable[Block], Loop], None] = lambda blocks, loop: None
        self.check_loops: Callable[[], None] = lambda: None
        # The objects whose numbers a loop has turned out to overwrite, and so are not known after it.
        self._blurred: dict[Loop, list[Root]] = defaultdict(list)
        # What follows each region of an op, in place of a jump to where they meet.
        self.continuations: dict[Operation, Callable[[], None]] = {}
        self._loops_made: dict[Block, int] = defaultdict(int)

    def emit(self, step: Step) -> None:
        if type(step) in _RELEASING:
            origins(_RELEASING[type(step)](step), self.released)
        self.node.steps.append(step)

    def invalid(self, op: Operation, message: str) -> None:
        if (problem := Problem(op.start, op.head_end, message)) not in self.program.invalid:
            self.program.invalid.append(problem)
        self.function.is_damaged = True

    def term(self, kind: Kind, *args: Term, data: object = None) -> Term:
        return Term(kind, self.node, args, data)

    def unknown(self, why: Doubt | Operation) -> Term:
        return unknown(self.node, why)

    def in_a_row(self, op: Operation, memref: Operand, sizes: Sequence[Term]) -> Operand:
        """A view of all its elements in one dimension."""
        assert memref.type
        count = reduce(lambda a, b: arithmetic.multiplied(self.terms, a, b, self.node), sizes, self.flow.true)
        type_ = MemRef("", (None,), memref.type.element, None, "")
        row = Operand(self.terms.pointers.apart(memref.term, self.node), memref.value, type_)
        self.emit(Reshape(op, Reshapes.FLAT, memref, row, sizes=[count]))
        return row

    def content(self, root: Root) -> Term:
        return self.memory.current.get(root) or root.initial

    def note_write(self, root: Root, offset: int | None) -> None:
        if self.facts.note_write(root, offset, self.loop):
            self.facts.news.append(root)

    def blur(self, root: Root) -> None:
        """It holds unknown numbers now. Loops that do not read it need not be lowered again for that."""
        for loop in self.facts.note_write(root, None, self.loop):
            self._blurred[loop].append(root)

    def lose(self, root: Root, doubt: Doubt) -> None:
        self.facts.lose(root, doubt, self.loop)

    @property
    def waited(self) -> Term | None:
        """The asynchronous uses that the running thread has waited for."""
        return self.terms.aggregates.member(self.content(self.thread), 0, None) if self.thread else None

    def branch(self, ways: Sequence[tuple[JumpTarget, Term, Sequence[Term]]]) -> None:
        """Ends the node. Exactly one of the conditions holds."""
        if self.asked_ways is not None:
            self.asked_ways += [condition for _, condition, _ in ways]
            self.asked_ways = None
        for label, condition, args in ways if not self.is_dead else ():
            if condition.is_constant(False):
                continue
            # The args go to the last values, and the others are unknown.
            missing = len(label.values) - len(args)
            passed = [
                *(self.terms.untracked(it, self.node) for it in label.values[: max(missing, 0)]),
                *args[max(-missing, 0) :],
            ]
            if label.header:
                self.terms.projections.complete(Edge(self.node, label.header, condition, passed))
            else:
                label.jumps.append(Jump(self.node, condition, passed, self.memory.version))
        self.is_dead = True

    def jump(self, label: JumpTarget, args: Sequence[Term] = ()) -> None:
        self.branch([(label, self.flow.true, args)])

    def enter(self, label: JumpTarget) -> bool:
        """Goes on at the label, and says whether any jump leads there."""
        jumps, label.jumps = label.jumps, []
        self.is_dead = not jumps
        if len(jumps) == 1 and self._goes_straight_on(jumps[0]):
            args = jumps[0].args
        elif jumps:
            node = self._start(Node(label.op, label.block), jumps)
            join = self.terms.projections.join
            args = [join(node, column) for column in zip(*(jump.args for jump in jumps), strict=True)]
        else:
            return False
        for value, term in zip(label.values, args, strict=True):
            self.terms.define(value, term)
        return True

    def _goes_straight_on(self, jump: Jump) -> bool:
        node = self.node
        is_alike = node.loop is self.loop and node.calls is self.calls and jump.memory is self.memory.version
        return jump.source is node and jump.condition.kind is Kind.CONSTANT and is_alike

    def _start(self, node: Node, jumps: list[Jump]) -> Node:
        flow, loop = self.flow, self.loop
        node.order, node.loop, node.calls, self.node = len(flow.nodes), loop, self.calls, node
        flow.nodes.append(node)
        (loop.body if loop else flow.schedule).append(node)
        for around in loop.and_outer() if loop else ():
            around.nodes.append(node)
        for jump in jumps:
            Edge(jump.source, node, jump.condition, [])
        is_side_entry = loop and not node.is_header and not all(loop.contains(jump.source) for jump in jumps)
        for root, contents in self.memory.differences([jump.memory for jump in jumps]).items():
            self.memory.write(
                root, self.terms.projections.join(node, [it or root.initial for it in contents])
            )
            if is_side_entry:
                self.note_write(root, None)
        for jump in jumps if self._blurred else ():
            left = jump.source.loop
            while left and not left.contains(node):
                for root in self._blurred.get(left, ()):
                    op = left.header.op or self.function.body.blocks[0].operations[0]
                    self.memory.write(root, self.unknown(unfollowed(op)))
                left = left.parent
        return node

    @contextmanager
    def entering(self, label: JumpTarget) -> Iterator[None]:
        self.enter(label)
        yield

    @contextmanager
    def looping(self, label: JumpTarget, first: Block, blocks: Iterable[Block] = ()) -> Iterator[None]:
        """Enters a label to which what is added meanwhile, of the first block or these, may jump back."""
        if len(label.jumps) > 1 and self.enter(label):
            self.jump(label, [self.terms.known[value] for value in label.values])
        jumps, label.jumps, projections = label.jumps, [], self.terms.projections
        if not jumps:
            self.is_dead = True
            yield
            return
        header, outer = Node(label.op, label.block), self.loop
        self._loops_made[first] += 1
        loop = self.loop = Loop(header, outer, (first, self._loops_made[first]))
        (outer.body if outer else self.flow.schedule).append(loop)
        label.header, self.is_dead = self._start(header, jumps), False
        header.incoming[0].args += jumps[0].args
        for value in label.values:
            param = self.terms.known[value] = header.add_param(value)
            projections.names[param] = loop.key, value
        if loop.key not in self.facts.varying:
            self.expect_stores(blocks or [first], loop)
        for value in label.values:
            loop.extents[self.terms.known[value]] = extents(self.terms, value, header)
        for root in list(self.memory.current) if self.facts.rounds >= _HOPEFUL_ROUNDS else ():
            for offset in root.stored:
                self.note_write(root, offset)
        varying = self.facts.varying.get(loop.key, {})
        carried = {
            root: projections.carry(header, (loop.key, root), partial(self._now, root)) for root in varying
        }
        projections.complete(header.incoming[0])
        for root, content in carried.items():
            loop.carries_memory = True
            if None not in varying[root]:
                content = self.terms.aggregates.overlay(
                    self.content(root), content, frozenset(varying[root]), 0, header
                )
            self.memory.write(root, content)
        try:
            yield
        finally:
            self.loop, label.header = outer, None
        if blurred := self._blurred.get(loop):
            # Its exits so far lead straight to the header of an outer loop, which has the old numbers.
            is_late = bool(loop.exits())
            self.facts.news += [it for it in blurred if is_late or it.is_used_in(loop)]
        if not outer:
            self.check_loops()

    def _now(self, root: Root, _: Edge) -> Term:
        return self.content(root)
