"""Sorts a function's buffers into classes that cannot meet, each with the slice that decides their fate."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from memlint.checks.ownership.aliases import Aliases
from memlint.checks.ownership.summary import Asks, Rung, Summary
from memlint.core.flow import Flow
from memlint.core.graph import Node, Step, Term
from memlint.core.steps import Allocate, Call, EnterUnknown, Free, Keep, LeaveUnknown, Return, Storage
from memlint.ir.functions import Function
from memlint.passes.partition import Partition
from memlint.passes.slices import Slicer

# Whether these happen bears on every buffer.
_ALWAYS = (Return, EnterUnknown, LeaveUnknown)
# Of the branches that govern an allocation or a free, those that govern them, and so on.
_DEPTH = 2
# Fewer classes than this, in loops and among the parameters, do best in the order of the program.
_MANY = 8


class _Change(NamedTuple):
    """A step may change the state of the buffer."""

    node: Node
    buffer: Term
    # It may make or free it.
    is_vital: bool
    conditions: Sequence[Term | None] = ()


class AliasClasses:
    def __init__(
        self,
        flow: Flow,
        aliases: Aliases,
        summaries: Mapping[Function, Summary],
        rung: Rung,
        spend: Callable[[int], None],
    ) -> None:
        # The first class that each term and branch bears on, by number.
        self.numbers: dict[Term | Node, int] = {}
        # The union of the slices of those that are made or freed here. Its nodes have all their governors.
        self.branches: set[Node] = set()
        self.terms: set[Term] = set()
        self.nodes: set[Node] = set()
        # The sites that each parameter of a loop bears on.
        self.sites: dict[Term, list[frozenset[int]]] = defaultdict(list)
        slicer, classes = Slicer(flow.schedule), list(enumerate(_classes(flow, aliases, summaries)))
        own = ((number, it) for number, changes in classes for it in changes)
        self.numbers |= {term: number for number, it in own for term in (it.buffer, *it.conditions) if term}
        for number, changes in classes:
            nodes, buffers, are_vital, conditions = zip(*changes, strict=True)
            depth = _DEPTH if any(are_vital) and rung < Rung.BARE else 1
            found = slicer.slice(nodes, [*buffers, *filter(None, chain(*conditions))], depth)
            spend(len(found.terms))
            self.numbers |= {it: number for it in found.terms if it not in self.numbers}
            self.numbers |= {it: number for it in found.nodes if it not in self.numbers}
            if any(are_vital):
                self.branches.update(found.branches if rung < Rung.BARE else ())
                self.terms.update(found.terms if rung < Rung.FLAT else ())
                self.nodes.update(found.nodes)
                sites = frozenset().union(*set(map(aliases.of, buffers)))
                for term in (term for term in found.terms if term.home.is_header):
                    self.sites[term].append(sites)
        lasting = chain(flow.parameters, *(node.params for node in flow.nodes if node.is_header))
        if len({self.numbers[it] for it in lasting if it in self.numbers}) < _MANY:
            self.numbers.clear()
        ends = (node for node in flow.nodes if any(type(step) in _ALWAYS for step in node.steps))
        self.nodes = slicer.with_governors([*self.nodes, *ends])


def _classes(flow: Flow, aliases: Aliases, summaries: Mapping[Function, Summary]) -> Iterable[list[_Change]]:
    changes = [it for node in flow.nodes for step in node.steps for it in _changes(node, step, summaries)]
    changes = [change for change in changes if aliases.of(change.buffer)]
    partition, pending = Partition[Term](), [change.buffer for change in changes]
    seen = set(pending)
    for term in pending:
        for source in filter(aliases.of, aliases.sources(term)):
            partition.join(term, source)
            if source not in seen:
                seen.add(source)
                pending.append(source)
    classes = defaultdict(list)
    for change in changes:
        classes[partition.find(change.buffer)].append(change)
    return classes.values()


def _changes(node: Node, step: Step, summaries: Mapping[Function, Summary]) -> Iterator[_Change]:
    match step:
        case Allocate(storage=Storage.HEAP):
            yield _Change(node, step.term, True, [step.succeeds])
        case Free():
            yield _Change(node, step.term, True, [step.guard, step.is_interior])
        case Keep():
            yield _Change(node, step.term, False)
        case Return():
            yield from (_Change(node, term, False) for term in step.terms)
        case Call() if summary := summaries.get(step.callee):
            freed, args = summary.freed_parameters, step.args
            makes = any(new.storage is Storage.HEAP for new in summary.new_buffers)
            flags = [
                args[it.position] for it in summary.inputs if it.asks is Asks.FLAG and it.position < len(args)
            ]
            for term, is_vital in (
                *((it, at in freed) for at, it in enumerate(args)),
                *((it, makes) for it in step.results),
            ):
                yield _Change(node, term, is_vital, flags if is_vital else ())
