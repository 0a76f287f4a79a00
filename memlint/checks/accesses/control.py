"""Walks branches, regions of blocks and calls."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from memlint.checks.accesses.passing import pass_on, pass_one_of
from memlint.checks.accesses.repetition import Repetition
from memlint.checks.accesses.scopes import Junction, Scope, join
from memlint.checks.accesses.values import Frame, condition_of
from memlint.checks.accesses.walk import Irreducible, Unreachable, Walk
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.indexing import Access
from memlint.graphs.blocks import BlockLoop, successors
from memlint.ir import Block, Operation, Region, Value
from memlint.ir.functions import Function
from memlint.solve.expressions import Index, all_of, equal, holds, negation

MAX_CALL_DEPTH = 24


class Way(NamedTuple):
    """Control goes on from this scope with these values."""

    scope: Scope
    values: Sequence[Value]


# The ways into each block that has not been walked yet. Those into None leave the region.
Arrivals = defaultdict[Block | None, list[Way]]


def run_region(walk: Walk, region: Region) -> list[Way]:
    """The ways out of it. Its arguments are bound already."""
    arrivals: Arrivals = defaultdict(list)
    _run_block(walk, region.blocks[0], arrivals)
    if len(region.blocks) > 1:
        _run_all(walk, walk.program.blocks(region).schedule[1:], arrivals)
    return arrivals[None]


def meet(
    walk: Walk, ways: Sequence[Way], targets: Sequence[Value], outer: Scope | None, source: Frame
) -> None:
    """Goes on where the ways meet. With `outer`, they are all the ways out of that scope."""
    if not ways:
        raise Unreachable
    if len(ways) == 1 and (not outer or ways[0].scope is outer):
        junction = Junction(ways[0].scope, [1])
    else:
        junction = join([way.scope for way in ways], outer)
    walk.scope, conditions = junction
    pass_one_of(walk, targets, conditions, [way.values for way in ways], source)


# Regions


def choose(walk: Walk, op: Operation) -> None:
    """Runs one of the op's regions. One that is left out does nothing."""
    outer, ways = walk.scope, []
    is_switch = walk.program.effects(op).control is Control.SWITCH
    for position, scope in enumerate(_branches(walk, op, len(op.regions) if is_switch else 2)):
        if scope and position < len(op.regions):
            walk.scope = scope
            ways += run_region(walk, op.regions[position])
        elif scope:
            ways.append(Way(scope, ()))
    meet(walk, ways, op.results, outer, walk.frame)


def run_once(walk: Walk, op: Operation) -> None:
    outer = walk.scope
    meet(walk, run_region(walk, op.regions[0]), op.results, outer, walk.frame)


def run_somehow(walk: Walk, op: Operation) -> None:
    """Each region may run any number of times and, if the op is not understood, at any time."""
    outer, deferred_at = walk.scope, walk.deferred_at
    effects = walk.program.effects(op)
    if effects.lingers or not effects.regions:
        walk.deferred_at = walk.now
    walk.enter_unknown_loop()
    inner = walk.scope
    for region in op.regions:
        walk.scope = inner.where(inner.unknown_flag()) or inner
        for way in run_region(walk, region):
            walk.escape_all(way.values)
    walk.leave(outer)
    walk.deferred_at = deferred_at


def _branches(walk: Walk, op: Operation, count: int) -> Sequence[Scope | None]:
    """The scope in which each successor or region is taken."""
    conditions = _conditions(walk, op) if count > 1 else [1]
    if len(conditions) != count:
        return walk.scope.fork(count)
    return [walk.scope.where(condition) for condition in conditions]


def _conditions(walk: Walk, op: Operation) -> list[Index]:
    flag: Index | None = None
    match walk.program.effects(op).control:
        case Control.AFFINE_IF:
            flag = condition_of(walk.frame, op)
        case Control.IF if op.operands:
            flag = holds(walk.frame.integer(op.operands[0]))
        case Control.SWITCH if op.operands:
            cases, chosen = spelling.switch_cases(op), walk.frame.integer(op.operands[0])
            default = all_of(*(negation(equal(chosen, case)) for case in cases if case is not None))
            return [default if case is None else equal(chosen, case) for case in cases]
    return [] if flag is None else [flag, negation(flag)]


# Blocks


def _run_all(walk: Walk, schedule: Sequence[Block | BlockLoop], arrivals: Arrivals) -> None:
    for item in schedule:
        block = item if isinstance(item, Block) else item.header
        if isinstance(item, BlockLoop) and any(it in arrivals and it is not block for it in item.blocks):
            raise Irreducible
        if ways := arrivals.pop(block, None):
            meet(walk, ways, block.arguments, None, walk.frame)
            if isinstance(item, Block):
                _run_block(walk, block, arrivals)
            else:
                _run_loop(walk, item, arrivals)


def _run_block(walk: Walk, block: Block, arrivals: Arrivals) -> None:
    if not walk.run(block):
        return
    if not (targets := successors(block)):
        last = block.operations[-1] if block.operations else None
        control = last and walk.program.effects(last).control
        is_exit = last and control in (Control.YIELD, Control.IF) and not last.regions
        arrivals[None].append(Way(walk.scope, last.operands if last and is_exit else ()))
        return
    branch = block.operations[-1]
    scopes = _branches(walk, branch, len(targets))
    for target, scope, values in zip(targets, scopes, spelling.successor_operands(branch), strict=False):
        if scope:
            arrivals[target].append(Way(scope, values))


def _run_loop(walk: Walk, loop: BlockLoop, arrivals: Arrivals) -> None:
    header = loop.header
    exits = [
        (block, at)
        for block in loop.blocks
        for at, it in enumerate(successors(block))
        if it not in loop.blocks
    ]
    returning = [
        values
        for latch in loop.latches
        for target, values in zip(
            successors(latch), spelling.successor_operands(latch.operations[-1]), strict=False
        )
        if target is header
    ]
    # Its trips can be counted if it has one test, which each of them passes.
    test = None
    if len(exits) == 1 and (exits[0][0] is header or loop.latches == [exits[0][0]]):
        branch = exits[0][0].operations[-1]
        if (
            walk.program.effects(branch).control is Control.IF
            and branch.operands
            and len(branch.successors) == 2
        ):
            test = branch
    repetition = Repetition(walk, header.arguments, returning)
    is_prompt = bool(test and test.block is header and header not in loop.latches)
    inside: Arrivals = defaultdict(list)
    if repetition.begin(test, bool(test) and exits[0][1] == 1, is_prompt, test):
        _run_block(walk, header, inside)
        _run_all(walk, loop.body[1:], inside)
    for way in inside.pop(header, ()):
        repetition.carry(way.values)
    if repetition.end(loop.blocks) and test:
        at = exits[0][1]
        arrivals[test.successors[at]].append(Way(walk.scope, spelling.successor_operands(test)[at]))
        return
    leaving = [(target, way.values) for target, ways in inside.items() for way in ways]
    for (target, values), scope in zip(leaving, walk.scope.fork(len(leaving)), strict=False):
        arrivals[target].append(Way(scope, values))


# Calls


def call(walk: Walk, op: Operation) -> None:
    """Walks the callee with what this call gives it, which is more exact than any summary."""
    callee, record, caller = walk.program.callee(op), walk.record, walk.frame
    if not callee and walk.program.external_effects(op).indexing.access is Access.LOAD:
        return
    if not (callee and _is_followed(walk, op, callee)):
        record.skipped += [callee] if callee else []
        walk.escape_all(op.operands)
        while walk.exposed:
            walk.escape(walk.exposed.pop())
        if walk.program.external_effects(op).control is Control.STOP and not callee:
            raise Unreachable
        return
    if callee in record.entered:
        record.budget -= callee.body.end - callee.body.start
    record.entered.add(callee)
    outer = walk.scope
    frame = walk.frame = Frame(walk.program, walk.integers, (*caller.calls, op))
    frame.scopes[callee.body.blocks[0]] = outer
    pass_on(walk, callee.body.blocks[0].arguments, op.operands, caller)
    ways = run_region(walk, callee.body)
    walk.frame = caller
    meet(walk, ways, op.results, outer, frame)


def _is_followed(walk: Walk, op: Operation, callee: Function) -> bool:
    program, calls = walk.program, walk.frame.calls
    return (
        len(calls) < MAX_CALL_DEPTH
        and not (callee.is_damaged or program.effects(op).token)
        and (walk.is_outermost or not callee.is_public)
        and (callee not in walk.record.entered or walk.record.budget > 0)
        and all(program.function_of(it) is not callee for it in (*calls, op))
    )
