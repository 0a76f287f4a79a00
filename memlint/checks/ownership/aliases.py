"""Numbers a function's allocation sites, and finds the sites that each term may refer to on any path."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlint.checks.ownership.summary import Summary
from memlint.core.flow import Flow
from memlint.core.graph import Doubt, Kind, Term, origins, unknown
from memlint.core.steps import Allocate, Call, Free, Observe, Storage
from memlint.errors import BudgetError
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Pointer, is_scalar

# The one site of all buffers that the caller passes.
OUTSIDE = 0
# Of a value and a buffer that it may be, among the values that may be more than a few.
MAX_PAIRS, _FEW = 600_000, 64

_NONE: frozenset[int] = frozenset()


class AllocationSite(NamedTuple):
    op: Operation | None
    value: Value | None
    storage: Storage
    freed_by: tuple[str, ...] = ()
    # For a call: the ops in callees that may have made the buffer.
    origins: tuple[Operation, ...] = ()
    # That the function owns the buffer is only assumed.
    doubt: Doubt | None = None
    # The inlined calls that lead to `op`.
    calls: tuple[Operation, ...] = ()


class Aliases:
    def __init__(self, flow: Flow, summaries: Mapping[Function, Summary]) -> None:
        self.sites = [AllocationSite(None, None, Storage.BORROWED)]
        # The sites of each call, one for each kind of new buffer that its callee returns.
        self.new_sites: dict[Call, list[int]] = {}
        # The same by op, which may have been inlined or unrolled into several calls.
        self.call_sites: dict[Operation, list[int]] = defaultdict(list)
        self._sets: dict[Term, frozenset[int]] = {}
        self._pairs = 0
        self._sources: dict[Term, list[Term]] = defaultdict(list)
        for term, type_ in zip(flow.parameters, flow.interface.parameter_types, strict=True):
            self._sets[term] = _NONE if is_scalar(type_) else frozenset((OUTSIDE,))
        freed: list[tuple[Operation, Term]] = []
        raw: list[Term] = []
        globals_ = _NONE
        for node in flow.nodes:
            for step in node.steps:
                if type(step) is Allocate:
                    # The allocated pointers of all globals are one marker, which does not tell them apart.
                    is_marked = flow.has_marker and step.storage is Storage.GLOBAL
                    site = AllocationSite(
                        step.op, step.term.value, step.storage, step.freed_by, (), step.doubt, node.calls
                    )
                    self._sets[step.term] = (is_marked and globals_) or frozenset((self._add(site),))
                    globals_ = self._sets[step.term] if is_marked else globals_
                elif type(step) is Free:
                    freed.append((step.op, step.term))
                    raw += [step.term] if step.is_interior else ()
                elif type(step) is Observe:
                    freed += [(step.op, term) for term in step.buffers.values()]
                elif type(step) is Call and (summary := summaries.get(step.callee)):
                    self._add_call(step, summary, node.calls)
                    taken = [at for at in summary.freed_parameters if at < len(step.args)]
                    freed += [(step.op, step.args[at]) for at in taken]
                    raw += [step.args[at] for at in taken if isinstance(step.arg_types[at], Pointer)]
        self._add_foreign_sites(freed, set(origins(raw)))

    def _add(self, site: AllocationSite) -> int:
        self.sites.append(site)
        return len(self.sites) - 1

    def _add_call(self, call: Call, summary: Summary, calls: tuple[Operation, ...]) -> None:
        for result, parameters in zip(call.results, summary.returned_parameters, strict=False):
            self._sources[result] += [call.args[index] for index in parameters if index < len(call.args)]
        numbers = self.new_sites[call] = []
        for new in summary.new_buffers:
            results = [term for term, is_it in zip(call.results, new.outcome.buffers, strict=False) if is_it]
            value = next((result.value for result in results if result.value), None)
            numbers.append(
                self._add(
                    AllocationSite(call.op, value, new.storage, new.freed_by, new.origins, new.doubt, calls)
                )
            )
            self.call_sites[call.op].append(numbers[-1])
            for result in results:
                source = Term(Kind.DEFINED, result.home)
                self._sets[source] = frozenset(numbers[-1:])
                self._sources[result].append(source)

    def sources(self, term: Term) -> Sequence[Term]:
        return self._sources.get(term, ()) if term.kind is Kind.DEFINED else term.options()

    def _add_foreign_sites(self, freed: list[tuple[Operation, Term]], raw: set[Term]) -> None:
        """A buffer of unknown origin is borrowed. It needs a site only if it may be freed."""
        seen: set[Term] = set()
        for op, term in freed:
            pending: list[Term] = [term]
            while pending:
                item = pending.pop()
                if item in seen or item in self._sets:
                    continue
                seen.add(item)
                pending += self.sources(item)
                if item.kind in (Kind.INPUT, Kind.UNKNOWN, Kind.PURE) and item.value:
                    owner = item.value.owner
                    origin = owner if isinstance(owner, Operation) else (owner and owner.region.owner) or op
                    # A pointer out of memory that is not followed may be null.
                    is_set = unknown(item.home, item.doubt) if item.doubt and item in raw else None
                    item.kind = Kind.DEFINED
                    item.home.steps.insert(0, Allocate(origin, item, Storage.BORROWED, succeeds=is_set))
                    self._sets[item] = frozenset(
                        (self._add(AllocationSite(origin, item.value, Storage.BORROWED)),)
                    )

    def of(self, item: Term) -> frozenset[int]:
        if (known := self._sets.get(item)) is None:
            self._propagate(item)
            return self._sets[item]
        return known

    def _propagate(self, start: Term) -> None:
        """Settle `start` and all that flows into it, around loops too."""
        sets = self._sets
        users: dict[Term, list[Term]] = defaultdict(list)
        order: list[Term] = []

        def visit(item: Term) -> None:
            sets[item] = _NONE
            for source in self.sources(item):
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
                    parts = [part for source in self.sources(item) if (part := sets[source])]
                    merged = parts[0] if len(parts) == 1 else _NONE.union(*parts)
                    if len(merged) > len(sets[item]):
                        self._count(len(merged) - len(sets[item]) if len(merged) > _FEW else 0)
                        sets[item] = merged
                        stale.update(users[item])

    def _count(self, pairs: int) -> None:
        """Time and memory grow with this, which is quadratic if each value may be any earlier buffer."""
        self._pairs += pairs
        if self._pairs > MAX_PAIRS:
            raise BudgetError(f"its values and the buffers that each may be make over {MAX_PAIRS:,} pairs")

    def parameters(self, term: Term) -> list[Term]:
        """Those that it may be."""
        found = {term: None}
        for item in (pending := [term]):
            new = [it for it in self.sources(item) if it not in found and OUTSIDE in self.of(it)]
            found.update(dict.fromkeys(new))
            pending += new
        return [it for it in found if it.kind is Kind.PARAMETER]

    def storages(self, term: Term) -> set[Storage]:
        return {self.sites[number].storage for number in self.of(term)}
