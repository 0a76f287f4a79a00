"""Says what the analysis followed and what it did not, so that silence can be told from proof."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING

from memlint.checks.ownership.aliases import OUTSIDE
from memlint.checks.ownership.faults import Analysis
from memlint.core.flow import PortKind
from memlint.core.graph import Doubt
from memlint.core.steps import Call, Free, Keep, Return, Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.driver.proofs import Proofs
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.layout import is_memref
from memlint.ir.types import is_scalar
from memlint.syntax.recovery import UNREADABLE

if TYPE_CHECKING:
    from memlint.checks.ownership.run import Run

_SUGGESTS_LIFETIME = re.compile(r"(?:m|c|re|de)?alloc(?:ate|mem)?|free(?:mem)?|release|destroy")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def account(program: Program, runs: Mapping[Function, Run], analysis: Analysis) -> None:
    """An allocation counts as not followed unless the ownership check proves it, or finds it faulty."""
    made: dict[Operation, Function] = {}
    for function in program.functions:
        for ops in program.notable_ops(function):
            effects = program.behaviour(ops[0])
            if effects.allocates and effects.storage in (Storage.HEAP, Storage.STACK):
                made |= dict.fromkeys(ops, function)
            elif effects.unknown or (effects.control is Control.CALL and not program.callee(ops[0])):
                _count_unknown(program, runs.get(function), ops, analysis)
    proofs, exposed = (
        Proofs(program, runs, analysis.faults + analysis.suspicions),
        _exposed(program, runs, analysis),
    )
    made |= {op: program.function_of(op) for op in proofs.allocations if op not in made}
    for op, function in sorted(made.items(), key=lambda pair: pair[0].start):
        if op in proofs.faulty:
            analysis.coverage.faulty.append(op)
        elif function not in exposed and proofs.proves(op, function):
            analysis.coverage.proved.append(op)
        else:
            cause = exposed.get(function, function)
            doubt = function not in exposed and proofs.doubts.get(op)
            analysis.coverage.unfollowed[op] = doubt or Doubt(Assumes.UNANALYSED, cause.op or op, cause.name)
    analysis.look_alikes = sorted(set(analysis.look_alikes), key=lambda op: op.start)
    given_up = dict(analysis.incomplete)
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
        makers = (value.owner for it in ops for value in it.operands if not is_scalar(program.type_of(value)))
        analysis.look_alikes += ops
        analysis.look_alikes += (
            it for it in makers if isinstance(it, Operation) and program.effects(it).unknown
        )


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
            taken += [term for term, port in left if port.kind is PortKind.CELL]
    return any(OUTSIDE in run.aliases.of(term) for term in taken)
