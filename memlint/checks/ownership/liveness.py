"""Finds what each loop computes that is needed after it."""

from collections import defaultdict
from collections.abc import Container, Iterator

from memlint.core.flow import Flow
from memlint.core.graph import Kind, Loop, Node, Step, Term
from memlint.core.steps import Allocate, Assume, Call, Free, LeaveScope, Observe, Return, Use
from memlint.ir.types import is_flag

# A term, and whether it is needed as a flag.
Need = tuple[Term, bool]

_CONNECTIVES = {Kind.NOT, Kind.AND, Kind.OR, Kind.XOR}


class LiveOut:
    def __init__(self, flow: Flow, terms: Container[Term] | None) -> None:
        """Joins and conditions that are not among these `terms` are not looked into."""
        self._terms = terms
        self.after: dict[Loop, dict[Need, None]] = defaultdict(dict)
        self._seen: set[Need] = set()
        for node in flow.nodes:
            for edge in node.outgoing:
                if terms is None or edge.condition in terms:
                    self._need(edge.condition, True, node)
            for step in node.steps:
                for term, as_flag in _needs(step, flow):
                    self._need(term, as_flag, node)

    def needs_of(self, term: Term) -> list[Need]:
        return [need for need in ((term, False), (term, True)) if need in self._seen]

    def _need(self, term: Term, as_flag: bool, user: Node) -> None:
        if term.kind is Kind.PHI and self._terms is not None and term not in self._terms:
            return
        loop = term.home.loop
        while loop and not loop.contains(user):
            self.after[loop][term, as_flag] = None
            loop = loop.parent
        if (term, as_flag) in self._seen:
            return
        self._seen.add((term, as_flag))
        kind = term.kind
        for position, arg in enumerate(term.inputs()):
            if kind is Kind.SELECT:
                self._need(arg, as_flag or position == 0, term.home)
            elif kind is Kind.SHIFT or kind is Kind.FUTURE:
                self._need(arg, position == 1 if kind is Kind.SHIFT else as_flag and position == 0, term.home)
            else:
                self._need(arg, kind in _CONNECTIVES or (as_flag and kind is Kind.PHI), term.home)


def _needs(step: Step, flow: Flow) -> Iterator[Need]:
    if isinstance(step, Call):
        yield from zip(step.args, map(is_flag, step.arg_types), strict=False)
    elif isinstance(step, Return):
        yield from zip(step.terms, map(is_flag, flow.interface.result_types), strict=False)
    elif isinstance(step, LeaveScope):
        yield from ((term, False) for term in step.yielded)
    elif isinstance(step, Observe):
        yield from ((term, False) for term in step.buffers.values())
        yield from ((term, True) for term in step.flags.values())
    elif term := getattr(step, "term", None):
        yield term, isinstance(step, Assume)
    if isinstance(step, Free):
        yield from ((flag, True) for flag in (step.guard, step.is_interior) if flag)
    if isinstance(step, Use) and step.guard:
        yield step.guard, True
    if isinstance(step, Allocate) and step.succeeds:
        yield step.succeeds, True
    if waited := getattr(step, "waited", None):
        yield waited, False
