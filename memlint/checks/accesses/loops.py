"""Walks the ops that are loops."""

from collections.abc import Sequence
from functools import partial

from memlint.checks.accesses.control import run_region, run_somehow
from memlint.checks.accesses.passing import pass_on
from memlint.checks.accesses.repetition import Repetition, yielded
from memlint.checks.accesses.scopes import Counter
from memlint.checks.accesses.walk import Handler, Walk
from memlint.dialects import spelling, subscripts
from memlint.dialects.indexing import Gives
from memlint.graphs.regions import passed_values
from memlint.ir import Operation, Value
from memlint.solve.expressions import Index, holds, maximum


def plan_counted(op: Operation, is_parallel: bool) -> Handler:
    """For a loop whose bounds are stated, with one counter or several."""
    is_plain = subscripts.loop_ranges(op) == [tuple(op.operands)]
    return _plain if is_plain and not is_parallel else partial(_counted, is_parallel)


def _plain(walk: Walk, op: Operation) -> None:
    """Most loops have just their three bounds as operands, and a body of one block."""
    blocks, outer = op.regions[0].blocks, walk.scope
    if len(blocks) > 1 or len(blocks[0].arguments) != 1:
        _counted(False, walk, op)
        return
    lower, upper, step = walk.frame.integers_of(op.operands)
    if (counter := walk.enter_loop(lower, upper, step, op)) is not None:
        walk.frame.known[blocks[0].arguments[0]] = counter
        walk.run(blocks[0])
        walk.leave(outer)


def _counted(is_parallel: bool, walk: Walk, op: Operation) -> None:
    ranges, body = subscripts.loop_ranges(op), op.regions[0]
    arguments, frame, outer = body.blocks[0].arguments, walk.frame, walk.scope
    if not ranges or len(ranges) > len(arguments):
        _unknown(walk, op)
        return
    carried = () if is_parallel else arguments[len(ranges) :]
    initial = op.operands[len(op.operands) - len(carried) :]
    if carried:
        pass_on(walk, carried, initial)
    elif len(arguments) > len(ranges):
        walk.escape_all(op.operands)
    counter = None
    for (lower, upper, step), argument in zip(ranges, arguments, strict=False):
        counter = walk.enter_loop(
            frame.number(lower, is_lower=True), frame.number(upper), frame.number(step), op
        )
        if counter is None:
            walk.leave(outer)
            pass_on(walk, op.results, initial)
            return
        frame.known[argument] = counter
        if is_parallel and walk.scope.counter is counter:
            walk.scope.counter.is_parallel = True
    if carried:
        _carrying(walk, op, carried, walk.scope.counter if walk.scope is not outer else None)
    else:
        for way in run_region(walk, body):
            walk.escape_all(way.values)
    walk.leave(outer)


def _carrying(walk: Walk, op: Operation, carried: Sequence[Value], counter: Counter | None) -> None:
    body, known = op.regions[0], walk.frame.known
    if counter is None:
        ways = run_region(walk, body)
        pass_on(walk, op.results, ways[0].values if ways else ())
        return
    repetition = Repetition(walk, carried, [yielded(body)])
    if counter.is_exact and repetition.first:
        repetition.look_ahead()
        known.update(repetition.at(counter, counter))
    for way in run_region(walk, body):
        repetition.carry(way.values)
    final: dict[Value, Index] = {}
    if repetition.next:
        final = repetition.at(counter, maximum(counter.last + counter.step, counter.lower))
    for result, argument in zip(op.results[::-1], carried[::-1], strict=False):
        if argument in final:
            known[result] = final[argument]
        elif argument in repetition.steady:
            known[result] = known[argument]


def conditional(walk: Walk, op: Operation) -> None:
    """Its first region ends in a test, which passes values to the second region or to the results."""
    (before, after), frame = op.regions, walk.frame
    block, later = before.blocks[0], after.blocks[0]
    passed = yielded(before)
    initial = [value for value in passed_values(op, walk.program.effects(op)) if value]
    if not passed or len(later.arguments) != len(passed) - 1:
        _unknown(walk, op)
        return
    test, (flag, *forwarded) = block.operations[-1], passed
    origins = dict(zip(later.arguments, forwarded, strict=True))
    pass_on(walk, block.arguments, initial)
    repetition = Repetition(walk, block.arguments, [[origins.get(it, it) for it in yielded(after)]])
    is_tested = repetition.begin(test, True, True, op, origins.items()) and walk.run(block)
    if is_tested and walk.narrow(holds(frame.integer(flag))):
        pass_on(walk, later.arguments, forwarded)
        for way in run_region(walk, after):
            repetition.carry([origins.get(it, it) for it in way.values])
    repetition.end([block])
    pass_on(walk, op.results, forwarded)


def grid(walk: Walk, op: Operation) -> None:
    """Runs its region for each thread of each block."""
    frame, outer = walk.frame, walk.scope
    if len(axes := spelling.launch_dimensions(op)) != 6:
        _unknown(walk, op)
        return
    sizes = [frame.integer(size) for _, _, size in axes]
    ids = [walk.enter_loop(0, size, 1, op) for size in sizes]
    if len(known := [it for it in ids if it is not None]) == len(ids):
        for (own, its_size, _), index, size in zip(axes, known, sizes, strict=True):
            frame.known[own], frame.known[its_size] = index, size
            if isinstance(index, Counter):
                index.is_parallel = True
        given = frame.given
        frame.given = given | {
            Gives.BLOCK_ID: known[:3],
            Gives.THREAD_ID: known[3:],
            Gives.GRID_SIZE: sizes[:3],
            Gives.BLOCK_SIZE: sizes[3:],
        }
        run_region(walk, op.regions[0])
        frame.given = given
    walk.leave(outer)


def _unknown(walk: Walk, op: Operation) -> None:
    walk.escape_all(op.operands)
    run_somehow(walk, op)
