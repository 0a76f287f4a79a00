"""Finds what each loop computes that is needed after it."""

from collections import defaultdict
from collections.abc import Iterator

from memlint.flow.steps import (
    Call,
    Cell,
    Flow,
    Free,
    Holds,
    Kind,
    LeaveScope,
    Load,
    Loop,
    Node,
    Observe,
    Return,
    Step,
    Store,
    Term,
)
from memlint.graphs.functions import Function

# A term, and whether it is needed as a flag.
Need = tuple[Term, bool]

_CONNECTIVES = {Kind.NOT, Kind.AND, Kind.OR, Kind.XOR}


class Liveness:
    def __init__(self, function: Function, flow: Flow) -> None:
        self.after: dict[Loop, dict[Need, None]] = defaultdict(dict)
        # Cells that are made in a loop and read after it.
        self.outliving: set[Cell] = set()
        self._seen: set[Need] = set()
        for node in flow.nodes:
            for edge in node.outgoing:
                self._need(edge.condition, True, node)
            for step in node.steps:
                for term, is_flag in _needs(step, function):
                    self._need(term, is_flag, node)
                if type(step) is Load and step.cell.home.loop and not step.cell.home.loop.contains(node):
                    self.outliving.add(step.cell)

    def needs_of(self, term: Term) -> list[Need]:
        return [need for need in ((term, False), (term, True)) if need in self._seen]

    def _need(self, term: Term, is_flag: bool, user: Node) -> None:
        loop = term.home.loop
        while loop and not loop.contains(user):
            self.after[loop][term, is_flag] = None
            loop = loop.parent
        if (term, is_flag) in self._seen:
            return
        self._seen.add((term, is_flag))
        kind = term.kind
        for position, arg in enumerate(term.inputs()):
            if kind is Kind.SELECT:
                self._need(arg, is_flag or position == 0, term.home)
            elif kind is Kind.SHIFT or kind is Kind.FUTURE:
                self._need(arg, position == 1 if kind is Kind.SHIFT else is_flag and position == 0, term.home)
            else:
                self._need(arg, kind in _CONNECTIVES or (is_flag and kind is Kind.PHI), term.home)


def _needs(step: Step, function: Function) -> Iterator[Need]:
    if isinstance(step, Call):
        yield from zip(step.args, (type_ == "i1" for type_ in step.callee.parameter_types), strict=False)
    elif isinstance(step, Return):
        yield from zip(step.terms, function.returned_flags(len(step.terms)), strict=True)
    elif isinstance(step, LeaveScope):
        yield from ((term, False) for term in step.yielded)
    elif isinstance(step, Observe):
        yield from ((term, False) for term in step.buffers.values())
        yield from ((term, True) for term in step.flags.values())
    elif term := getattr(step, "term", None):
        yield term, isinstance(step, Store) and step.cell.holds is Holds.FLAG
        if isinstance(step, Free):
            yield step.guard, True
