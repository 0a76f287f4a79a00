"""Picks, from an op's table, what walking it does."""

from functools import partial

from memlint.checks.accesses import allocation, control, elements, loops, reshaping
from memlint.checks.accesses.passing import pass_one_of
from memlint.checks.accesses.structured import Structured
from memlint.checks.accesses.views import View
from memlint.checks.accesses.walk import Handler, Unreachable, Walk
from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.indexing import Access, Narrows
from memlint.dialects.keys import ALL, Selector, select
from memlint.graphs.functions import OWN_CODE, Program
from memlint.graphs.regions import ONCE, WHILE, region_graph
from memlint.ir import Operation
from memlint.ir.types import MemRef
from memlint.solve.expressions import holds, negation


def plan(program: Program, op: Operation) -> Handler | None:
    """None if the op does not concern memory."""
    effects = program.effects(op)
    indexing = effects.indexing
    if indexing.access is Access.STRUCTURED:
        return Structured(op, indexing)
    if indexing.access:
        access = elements.plan_access(op, indexing, indexing.access)
        return partial(_both, access, control.run_somehow) if op.regions else access
    if indexing.reshapes:
        return reshaping.plan_view(program, op, indexing.reshapes) or _hand_over(op, ALL)
    if op.regions:
        return None if effects.control in OWN_CODE else _with_regions(op, effects)
    if effects.control is Control.CALL:
        return control.call
    if effects.control is Control.STOP:
        return _stop
    if select(op.operands, effects.asserts):
        return _assert
    if effects.allocates and (allocate := allocation.plan_allocation(program, op, effects)):
        return allocate
    if effects.computes is Computes.DIMENSION:
        return reshaping.ask_size
    if effects.control or not op.operands:
        return None
    if effects.computes and not any(isinstance(type_, MemRef) for type_ in spelling.written_types(op)):
        return None
    if effects.computes is Computes.SELECT and len(op.operands) == 3:
        return _select
    # What is freed is no longer this analysis's concern.
    selector = effects.writes + effects.keeps + effects.may_keep + effects.aliases + effects.frees
    if effects.computes or effects.allocates:
        selector = ALL
    return _hand_over(op, selector)


def _with_regions(op: Operation, effects: Effects) -> Handler:
    match effects.indexing.narrows or effects.control:
        case Narrows.MASK:
            return elements.masking
        case Narrows.GRID:
            return loops.grid
        case Control.FOR | Control.AFFINE_FOR | Control.PARALLEL:
            return loops.plan_counted(op, effects.control is Control.PARALLEL)
        case Control.IF | Control.AFFINE_IF | Control.SWITCH:
            return control.choose
    return partial(_by_graph, effects)


def _by_graph(effects: Effects, walk: Walk, op: Operation) -> None:
    graph = set(region_graph(op, effects))
    if graph == set(WHILE) and len(op.regions) == 2:
        loops.conditional(walk, op)
        return
    walk.escape_all(op.operands)
    if graph == set(ONCE) and not effects.lingers:
        control.run_once(walk, op)
    else:
        control.run_somehow(walk, op)


def _both(first: Handler, second: Handler, walk: Walk, op: Operation) -> None:
    first(walk, op)
    second(walk, op)


def _stop(walk: Walk, op: Operation) -> None:
    raise Unreachable


def _assert(walk: Walk, op: Operation) -> None:
    for flag in select(op.operands, walk.program.effects(op).asserts):
        if not walk.narrow(holds(walk.frame.integer(flag)), is_fact=True):
            raise Unreachable


def _select(walk: Walk, op: Operation) -> None:
    flag, *values = op.operands
    condition = holds(walk.frame.integer(flag))
    pass_one_of(walk, op.results, [condition, negation(condition)], [[value] for value in values], walk.frame)


def _hand_over(op: Operation, selector: Selector) -> Handler | None:
    """The op may write to these operands, or let someone else do so."""
    positions = sorted(set(select(range(len(op.operands)), selector)))

    def hand_over(walk: Walk, op: Operation) -> None:
        for position in positions:
            if isinstance(view := walk.frame.known.get(op.operands[position]), View):
                walk.escape(view)

    return hand_over if positions else None
