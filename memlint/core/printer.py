"""The core as text, for contributors. Terms are written out where they are used."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum

from memlint.core.accesses import Nest, Operand
from memlint.core.arithmetic import INDEX_WIDTH, Calculation
from memlint.core.flow import Flow
from memlint.core.graph import Edge, Extent, Kind, Loop, Node, Schedule, Shift, Step, Term
from memlint.ir.functions import Function

_LEAVES = (Kind.INPUT, Kind.UNKNOWN, Kind.PARAMETER, Kind.PHI, Kind.DEFINED, Kind.LANE, Kind.GIVEN)
_MAX_DEPTH = 12
_INDENT = "  "


def printed(name: str, flow: Flow) -> str:
    printer = _Printer()
    head = f"{name}({printer.terms(flow.parameters)}):"
    return "\n".join((head, *_indented(printer.schedule(flow.schedule))))


def parts_of(step: Step) -> list[tuple[str, object]]:
    """Its fields, by name."""
    names = [field.name for field in fields(step)] if is_dataclass(step) else getattr(step, "_fields", ())
    return [(name, getattr(step, name)) for name in names]


def _indented(lines: Iterable[str]) -> Iterator[str]:
    return (_INDENT + line for line in lines)


class _Printer:
    def __init__(self) -> None:
        self._names: dict[object, str] = {}

    def _name(self, thing: Node | Term, stem: str) -> str:
        if thing not in self._names:
            twins = sum(it.partition("'")[0] == stem for it in self._names.values())
            self._names[thing] = f"{stem}'{twins}" if twins else stem
        return self._names[thing]

    def schedule(self, schedule: Schedule) -> Iterator[str]:
        for item in schedule:
            if isinstance(item, Loop):
                yield self._loop(item)
                yield from _indented(self.schedule(item.body))
                continue
            if item.incoming:
                yield f"{self._target(item, item.params)}:"
            for step in item.steps:
                yield from self._step(step)
            yield from map(self._edge, item.outgoing)

    def _loop(self, loop: Loop) -> str:
        if not (counted := loop.counted):
            return "loop:"
        counter, lower, upper, step = map(self.term, counted[:4])
        kind = f"parallel {counted.parallel.name.lower()}" if counted.parallel else "loop"
        return f"{kind} {counter} from {lower} to {upper} step {step}:"

    def _target(self, node: Node, terms: list[Term]) -> str:
        return self._name(node, f"^{node.order}") + (f"({self.terms(terms)})" if terms else "")

    def _edge(self, edge: Edge) -> str:
        condition = "" if edge.condition.is_constant(True) else f" if {self.term(edge.condition)}"
        return f"goto {self._target(edge.target, edge.args)}{condition}"

    def _step(self, step: Step) -> Iterator[str]:
        if isinstance(step, Nest):
            yield f"nest({self.terms(term for term, _ in step.args)}):"
            yield from _indented(self.schedule(step.unfold()))
            return
        shown = ((name, self._part(part)) for name, part in parts_of(step))
        first, *rest = [(name, text) for name, text in shown if text] or [("", "")]
        words = (name if text == "true" else f"{name}={text}" for name, text in rest)
        yield " ".join((type(step).__name__.lower(), first[1], *words)).rstrip()

    def _part(self, part: object) -> str:
        """Nothing for what only serves messages, or is not set."""
        if isinstance(part, Term | Operand):
            return self.term(part if isinstance(part, Term) else part.term)
        if isinstance(part, Enum | Function):
            return part.name.lower() if isinstance(part, Enum) else part.name
        if type(part) in (list, tuple) and isinstance(part, list | tuple):
            items = [str(it) if type(it) is int else self._part(it) for it in part]
            return f"[{', '.join(items)}]" if any(items) else ""
        return str(part).lower() if isinstance(part, int) and part else ""

    def terms(self, terms: Iterable[Term], depth: int = 0) -> str:
        return ", ".join(self.term(term, depth) for term in terms)

    def term(self, term: Term, depth: int = 0) -> str:
        kind, data, word = term.kind, term.data, term.kind.name.lower()
        if kind is Kind.CONSTANT:
            return str(int(data))
        is_view = kind is Kind.SHIFT and data == Shift()
        if kind in _LEAVES or is_view or depth > _MAX_DEPTH:
            is_new = term not in self._names
            name = self._name(term, term.value.name if term.value and term.value.name else word)
            if kind is Kind.LANE and is_new:
                return f"({name} below {self.term(term.args[0])})"
            return f"{name}?" if kind is Kind.UNKNOWN else name
        if kind is Kind.SHIFT:
            multiples = (f"{factor} * {self.term(it, depth + 1)}" for it, factor in data.multiples)
            moved = [*multiples, *[str(data.constant)] * bool(data.constant)] or ["rebased"]
            return f"({' + '.join((self.term(term.args[0], depth + 1), *moved))})"
        args, width = self.terms(term.args, depth + 1), term.width
        if isinstance(data, Calculation):
            word, width = data.predicate or data.computes, data.result_width
        elif kind is Kind.OFFSET:
            word, args = "add", f"{args}, {data}"
        elif kind is Kind.COMPARE or isinstance(data, Extent):
            word = data if kind is Kind.COMPARE else f"size{data.dimension}"
        elif kind is Kind.PURE:
            word = type(data).__name__.lower()
        return f"{word}{'' if width == INDEX_WIDTH else f'.i{width}'}({args})"
