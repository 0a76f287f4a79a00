"""Says what the analysis followed and what it did not, so that silence can be told from proof."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.faults import Analysis, FaultKind
from memlint.core.flow import Facet
from memlint.core.graph import Doubt
from memlint.core.steps import Call, Free, Keep, Return, Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.layout import is_memref
from memlint.syntax.recovery import UNREADABLE

if TYPE_CHECKING:
    from memlint.checks.ownership.run import Run

_SUGGESTS_LIFETIME = re.compile(r"(?:m|c|re|de)?alloc(?:ate|mem)?|free(?:mem)?|release|destroy")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# These break a convention or waste memory, but leave the buffer whole.
_HARMLESS = (FaultKind.FREES_ARGUMENT, FaultKind.RETURNS_BORROWED, FaultKind.STACK_GROWTH)


def account(program: Program, runs: Mapping[Function, Run], analysis: Analysis) -> None:
    allocations: list[Operation] = []
    given_up = dict(analysis.incomplete)
    doubts = _doubts(runs, analysis)
    exposed = _exposed(program, runs, analysis)
    for function in program.functions:
        for ops in program.notable_ops(function):
            op = ops[0]
            effects = program.behaviour(op)
            if effects.allocates and effects.storage in (Storage.HEAP, Storage.STACK):
                allocations += ops
                if cause := exposed.get(function):
                    doubts |= dict.fromkeys(ops, Doubt(Assumes.UNANALYSED, cause.op or op, cause.name))
            elif effects.unknown or (effects.control is Control.CALL and not program.callee(op)):
                _count_unknown(program, runs.get(function), ops, analysis)
    steps = (step for run in runs.values() for step in run.flow.allocations.values())
    allocations += (step.op for step in steps if program.behaviour(step.op).is_indirect)
    made = dict.fromkeys([*allocations, *doubts])
    certain = (fault for fault in analysis.faults if not fault.doubts and fault.kind not in _HARMLESS)
    faulty = {op for fault in certain for op in fault.buffer.origins or (fault.buffer.op,)}
    for op in sorted(made, key=lambda op: op.start):
        if op in faulty:
            analysis.coverage.faulty.append(op)
        elif op in doubts:
            analysis.coverage.unfollowed[op] = doubts[op]
        else:
            analysis.coverage.proved.append(op)
    analysis.look_alikes.sort(key=lambda op: op.start)
    analysis.takers = [it for it in analysis.functions if it in given_up or (it in runs and _takes(runs[it]))]


def _exposed(program: Program, runs: Mapping[Function, Run], analysis: Analysis) -> dict[Function, Function]:
    """The functions whose buffers code that was not checked may reach, each with such code."""
    unchecked = [function for function, _ in analysis.incomplete]
    unchecked += (it for it in program.all_functions if it.is_damaged)
    if program.module.syntax_errors:
        unchecked += (
            it for it in program.all_functions if any(head.name == UNREADABLE for head in program.ops_of(it))
        )
    if not unchecked:
        return {}
    keeping = (it for it, run in runs.items() if any(type(step) is Keep for step in run.flow.steps()))
    near = program.calls.with_callees(program.calls.with_callers([*unchecked, *keeping]))
    return dict.fromkeys(near, unchecked[0]) | {function: function for function in unchecked}


def _doubts(runs: Mapping[Function, Run], analysis: Analysis) -> dict[Operation, Doubt]:
    """The allocations whose buffers are not followed to their end."""
    from memlint.checks.ownership.state import Happens

    doubts: dict[Operation, Doubt] = {}
    for fault in analysis.faults:
        for op in fault.buffer.origins or (fault.buffer.op,) if fault.doubts else ():
            if op:
                doubts.setdefault(op, fault.doubts[0])
    for run in runs.values():
        sites = run.aliases.sites
        for site in sites:
            if site.doubt:
                doubts.setdefault(site.doubt.op, site.doubt)
        for happens in (Happens.SWALLOW, Happens.MAYBE_KEEP):
            for event in run.events[happens]:
                for site in (sites[number] for number, _ in run.logic.by_site(event.when)):
                    # Whoever gets stack memory has nothing to free.
                    for op in site.origins or (site.op,) if site.storage is Storage.HEAP else ():
                        if op:
                            doubts.setdefault(op, run.doubt_of(event, happens))
    return doubts


def _count_unknown(program: Program, run: Run | None, ops: list[Operation], analysis: Analysis) -> None:
    """The ops have one statement, which no table describes."""
    op = ops[0]
    is_call = program.effects(op).control is Control.CALL
    words = _WORD.findall(spelling.symbol(op) if is_call else op.name.partition(".")[2])
    follows_convention = is_call and any(is_memref(program.type_of(it)) for it in (*op.operands, *op.results))
    is_suggestive = any(_SUGGESTS_LIFETIME.fullmatch(word.lower()) for word in words)
    touching = [op for op in ops if _touches_buffer(program, run, op)] if is_suggestive or not is_call else []
    if touching and not is_call:
        analysis.unknown_ops[op.name] += len(touching)
    if is_suggestive and (op.operands or op.results) and not (follows_convention or touching or op.regions):
        analysis.look_alikes += ops


def _touches_buffer(program: Program, run: Run | None, op: Operation) -> bool:
    terms = (run.flow.terms.get(value) for value in op.operands) if run else ()
    return any(is_memref(program.type_of(value)) for value in op.operands) or any(
        run and term and any(run.aliases.of(term)) for term in terms
    )


def _takes(run: Run) -> bool:
    """It may free or keep a buffer that it is passed."""
    interface, taken = run.flow.interface, []
    for step in run.flow.steps():
        if isinstance(step, Free) or (isinstance(step, Keep) and step.surely):
            taken.append(step.term)
        elif isinstance(step, Call) and (summary := run.summaries.get(step.callee)):
            taken += step.args if summary.outcome.frees or summary.outcome.keeps else ()
        elif isinstance(step, Return) and interface.outputs:
            left = zip(step.terms[-len(interface.outputs) :], interface.outputs, strict=False)
            taken += [term for term, port in left if port.facet is Facet.CELL]
    return any(OUTSIDE in run.aliases.of(term) for term in taken)
