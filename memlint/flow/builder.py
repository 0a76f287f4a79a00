"""The flow graph under construction, and the place in it where steps are being added."""

from memlint.flow.steps import Cell, Edge, Flow, Holds, Kind, Load, Node, Step, Store, Term
from memlint.flow.terms import Terms
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Problem


class Builder:
    def __init__(self, program: Program, function: Function) -> None:
        self.program = program
        self.function = function
        self.flow = Flow(function.op)
        self.terms = Terms(program, self.flow)
        self.node = self.flow.entry
        self._last_stores: dict[Cell, tuple[Store, Node]] = {}
        # The stack allocations of the innermost scope, and the start of the innermost one that releases them.
        self.stack: list[Term] = []
        self.stack_released_with = self.node
        # What the running thread has waited for, in a module that has asynchronous ops.
        self.main_thread = self.thread = Cell(Holds.TOKEN, self.node) if program.has_tokens else None

    def emit(self, step: Step) -> None:
        self.node.steps.append(step)

    def invalid(self, op: Operation, message: str) -> None:
        self.program.invalid.append(Problem(op.start, op.head_end, message))
        self.function.is_damaged = True

    def start(self, node: Node) -> None:
        node.order = len(self.flow.nodes)
        self.flow.nodes.append(node)
        self.node = node

    def term(self, kind: Kind, *args: Term, data: object = None) -> Term:
        return Term(kind, self.node, args, data)

    def load(self, op: Operation, cell: Cell) -> Term:
        # A term is compared more exactly than a cell's content, and no loop need carry it.
        if cell in self._last_stores:
            store, node = self._last_stores[cell]
            if node is self.node or (cell.writers == 1 and _follows(op, store.op)):
                return store.term
        cell.is_loaded = True
        term = self.term(Kind.DEFINED)
        self.emit(Load(op, term, cell))
        return term

    def store(self, op: Operation, term: Term, cell: Cell) -> None:
        self.emit(store := Store(op, term, cell))
        if cell.holds is not Holds.TOKEN:
            self._last_stores[cell] = store, self.node

    def link(self, target: Node, condition: Term, args: list[Term]) -> None:
        """An edge from here. `args` go to the target's last parameters, and the others get unknown values."""
        count = len(target.params)
        missing = [self.term(Kind.OPAQUE) for _ in range(count - len(args))]
        Edge(self.node, target, condition, (missing + args)[len(missing) + len(args) - count :])


def _follows(op: Operation, earlier: Operation) -> bool:
    """The op lies after the earlier one in that one's block, at any depth."""
    ancestor: Operation | None = op
    while ancestor and ancestor.block is not earlier.block:
        ancestor = ancestor.parent
    return ancestor is not None and ancestor.start > earlier.start
