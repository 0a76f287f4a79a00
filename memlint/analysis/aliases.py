"""Numbers a function's allocation sites, and finds the sites that each term may refer to on any path."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlint.analysis.summary import Summary
from memlint.dialects import spelling
from memlint.dialects.effects import Storage
from memlint.flow.steps import Allocate, Call, Cell, Flow, Free, Holds, Kind, Load, Observe, Store, Term
from memlint.graphs.functions import Function
from memlint.ir import Operation, Value

# The one site of all buffers that the caller passes.
OUTSIDE = 0

_NONE: frozenset[int] = frozenset()
_WRAPPERS = {Kind.ADDRESS, Kind.TENSOR, Kind.SHIFT, Kind.FUTURE}


class Site(NamedTuple):
    op: Operation | None
    value: Value | None
    storage: Storage
    freed_by: tuple[str, ...] = ()
    # For a call: the ops in callees that may have made the buffer.
    origins: tuple[Operation, ...] = ()


class Aliases:
    def __init__(self, function: Function, flow: Flow, summaries: Mapping[Function, Summary]) -> None:
        self.sites = [Site(None, None, Storage.BORROWED)]
        # The sites of each call, one for each kind of new buffer that its callee returns.
        self.call_sites: dict[Operation, list[int]] = {}
        self._sets: dict[Term | Cell, frozenset[int]] = {}
        self._sources: dict[Term | Cell, list[Term | Cell]] = defaultdict(list)
        for term, type_ in zip(flow.parameters, function.parameter_types, strict=True):
            self._sets[term] = _NONE if spelling.is_scalar(type_) else frozenset((OUTSIDE,))
        freed: list[tuple[Operation, Term]] = []
        for step in flow.steps():
            if type(step) is Allocate:
                site = Site(step.op, step.term.value, step.storage, step.freed_by)
                self._sets[step.term] = frozenset((self._add(site),))
            elif type(step) is Free:
                freed.append((step.op, step.term))
            elif type(step) is Observe:
                freed += [(step.op, term) for term in step.buffers.values()]
            elif type(step) is Store and step.cell.holds is Holds.BUFFER:
                self._sources[step.cell].append(step.term)
            elif type(step) is Load and step.cell.holds is Holds.BUFFER:
                self._sources[step.term].append(step.cell)
            elif type(step) is Call and (summary := summaries.get(step.callee)):
                self._add_call(step, summary)
                freed += [
                    (step.op, step.args[index])
                    for index in summary.freed_parameters
                    if index < len(step.args)
                ]
        self._adopt_strangers(freed)
        self.widest = max((len(self.of(term)) for _, term in freed), default=0)

    def _add(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def _add_call(self, call: Call, summary: Summary) -> None:
        for result, parameters in zip(call.results, summary.returned_parameters, strict=False):
            self._sources[result] += [call.args[index] for index in parameters if index < len(call.args)]
        numbers = self.call_sites[call.op] = []
        for new in summary.new_buffers:
            results = [term for term, is_it in zip(call.results, new.outcome.buffers, strict=False) if is_it]
            value = results[0].value if results else None
            numbers.append(self._add(Site(call.op, value, new.storage, new.freed_by, new.origins)))
            for result in results:
                source = Term(Kind.DEFINED, result.home)
                self._sets[source] = frozenset(numbers[-1:])
                self._sources[result].append(source)

    def _inputs(self, item: Term | Cell) -> Sequence[Term | Cell]:
        if isinstance(item, Cell) or item.kind is Kind.DEFINED:
            return self._sources.get(item, ())
        if item.kind is Kind.PHI:
            return item.inputs()
        return item.args[1:] if item.kind is Kind.SELECT else item.args[:1] if item.kind in _WRAPPERS else ()

    def _adopt_strangers(self, freed: list[tuple[Operation, Term]]) -> None:
        """A buffer of unknown origin is borrowed. It needs a site only if it may be freed."""
        seen: set[Term | Cell] = set()
        for op, term in freed:
            pending: list[Term | Cell] = [term]
            while pending:
                item = pending.pop()
                if item in seen or item in self._sets:
                    continue
                seen.add(item)
                pending += self._inputs(item)
                if isinstance(item, Term) and item.kind in (Kind.OPAQUE, Kind.PURE) and item.value:
                    owner = item.value.owner
                    origin = owner if isinstance(owner, Operation) else (owner and owner.region.owner) or op
                    item.kind = Kind.DEFINED
                    item.home.steps.insert(0, Allocate(origin, item, Storage.BORROWED))
                    self._sets[item] = frozenset((self._add(Site(origin, item.value, Storage.BORROWED)),))

    def of(self, item: Term | Cell) -> frozenset[int]:
        if (known := self._sets.get(item)) is None:
            self._propagate(item)
            return self._sets[item]
        return known

    def _propagate(self, start: Term | Cell) -> None:
        """Settle `start` and all that flows into it, around loops too."""
        sets = self._sets
        users: dict[Term | Cell, list[Term | Cell]] = defaultdict(list)
        order: list[Term | Cell] = []

        def visit(item: Term | Cell) -> None:
            sets[item] = _NONE
            for source in self._inputs(item):
                users[source].append(item)
                if source not in sets:
                    visit(source)
            order.append(item)

        visit(start)
        stale = set(order)
        while stale:
            for item in order:
                if item in stale:
                    stale.discard(item)
                    parts = [part for source in self._inputs(item) if (part := sets[source])]
                    merged = parts[0] if len(parts) == 1 else _NONE.union(*parts)
                    if len(merged) > len(sets[item]):
                        sets[item] = merged
                        stale.update(users[item])

    def storages(self, term: Term) -> set[Storage]:
        return {self.sites[number].storage for number in self.of(term)}
