"""Builds the flow graphs of a module's functions, each after those that it calls."""

from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import count

from memlint.core.flow import Flow
from memlint.errors import BudgetError
from memlint.graphs.functions import Program
from memlint.ir.functions import Function
from memlint.lower.lowering import build_flow
from memlint.lower.memory.roots import Owner
from memlint.lower.relevance import Relevance
from memlint.passes.constants import fold_choices

# A recursive function with more ports, or whose ports keep changing, lets its callers' objects escape.
_MAX_PORTS, _EXACT_ROUNDS, _MAX_ROUNDS = 16, 4, 12
# In ops: of one that may have any ports, and past which its own objects escape too.
_SMALL, _MAX_SIZE = 1_000, 6_000

# Around the work on one function. It may swallow an error, and the function then has no flow graph.
Guard = Callable[[Function], AbstractContextManager[object]]


def build_flows(
    program: Program,
    functions: Iterable[Function],
    guard: Guard = nullcontext,
    built: Mapping[Function, Flow] = {},
    blind: Collection[Function] = (),
) -> dict[Function, Flow]:
    """A recursion is lowered again until each call has the ports that its callee turns out to have.

    Those that are `blind` follow no memory at all.
    """
    flows, relevance = dict(built), Relevance(program)
    wanted, unseen = set(functions).difference(built), {function: [*Owner] for function in blind}

    def lower(function: Function, rounds: int) -> Flow:
        if rounds >= _MAX_ROUNDS:
            raise BudgetError("the memory that its recursion reaches does not settle")
        flow = build_flow(program, function, flows, relevance, unseen.get(function, ()))
        is_large = flow.interface.size > _MAX_SIZE
        is_wide = flow.interface.ports > _MAX_PORTS and flow.interface.size > _SMALL
        is_growing = is_large or is_wide or rounds >= _EXACT_ROUNDS
        if function.is_recursive and is_growing and function not in unseen:
            unseen[function] = [*Owner] if is_large else [Owner.CALLER]
            return lower(function, rounds)
        fold_choices(flow)
        return flow

    for group in program.calls.groups if wanted else ():
        members = [function for function in group if function in wanted]
        stale = set(members)
        for rounds in count():
            for function in filter(stale.__contains__, members):
                before, flow = _ports(flows.get(function)), None
                with guard(function):
                    flows[function] = flow = lower(function, rounds)
                if not flow:
                    flows.pop(function, None)
                stale.discard(function)
                if function.is_recursive and before != _ports(flows.get(function)):
                    stale.update(program.calls.callers[function])
            members = [function for function in members if function in flows]
            if stale.isdisjoint(members):
                break
    return flows


def _ports(flow: Flow | None) -> object:
    if not flow:
        return [], [], set()
    interface = flow.interface
    return list(interface.inputs), interface.outputs, {exposure[:2] for exposure in interface.exposures}
