"""Loops whose bounds are stated. Each counter gets a loop of its own."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from memlint.core.arithmetic import INDEX_WIDTH, SHIFTS, Calculation, Computes
from memlint.core.graph import Counted, Kind, Parallel, Says, Term, Wording
from memlint.core.threads import Runs
from memlint.dialects import spelling, subscripts
from memlint.dialects.effects import Control
from memlint.dialects.indexing import Narrows
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.attributes import Opaque
from memlint.lower import arithmetic
from memlint.lower.builder import Builder, JumpTarget

# Ends a trip with the values that it passes on.
GoOn = Callable[[Sequence[Term]], None]

# What a word in the `mapping` of a parallel loop says that its trips are.
_MAPPED = {
    **dict.fromkeys(("block", "workgroup"), Parallel.BLOCKS),
    **dict.fromkeys(("thread", "warp", "lane"), Parallel.THREADS),
}


class Axis(NamedTuple):
    """The counter runs from `lower` up to but not including `upper`."""

    counter: Value
    lower: Term
    upper: Term
    step: Term
    parallel: Parallel | None = None
    # The width of a counter whose bounds were read as unsigned, and are wider than it.
    narrows_to: int | None = None
    place: int = 0

    @property
    def descends(self) -> bool:
        return self.step.kind is Kind.CONSTANT and self.step.data < 0

    @property
    def values(self) -> range | None:
        """If constants tell them."""
        is_told = self.lower.kind is self.upper.kind is self.step.kind is Kind.CONSTANT and self.step.data
        return range(self.lower.data, self.upper.data, self.step.data) if is_told else None


def stated_axes(build: Builder, op: Operation) -> list[Axis]:
    """None if they cannot be read."""
    effects, terms, node = build.program.effects(op), build.terms, build.node
    is_counted = effects.control in (Control.FOR, Control.AFFINE_FOR, Control.PARALLEL)
    ranges, counters = (is_counted and subscripts.loop_ranges(op)) or (), op.regions[0].blocks[0].arguments
    axes: list[Axis] = []
    for counter, (low, high, stride) in zip(counters, ranges, strict=False):
        lower = arithmetic.bound(terms, low, node, Computes.AFFINE_MAXIMUM)
        upper, step = (arithmetic.bound(terms, it, node, Computes.AFFINE_MINIMUM) for it in (high, stride))
        width = None
        type_ = terms.type_of(op.operands[0]) if op.operands else None
        if spelling.has_flag(op, "unsigned", "unsignedCmp") or (type_ and type_.text == "!emitc.size_t"):
            width = arithmetic.width_of(type_) or INDEX_WIDTH
            widen = Calculation(Computes.ZERO_EXTEND, width, max(2 * width, INDEX_WIDTH))
            lower, upper, step = (
                arithmetic.calculated(terms, widen, [it], node) for it in (lower, upper, step)
            )
        if effects.inclusive:
            if step.kind is not Kind.CONSTANT:
                return []
            upper = arithmetic.added(terms, upper, terms.constant(1 if step.data > 0 else -1), node)
        elif step.kind is Kind.CONSTANT and step.data < 1:
            return []
        elif lower.kind is Kind.CONSTANT and lower.data >= 0 and upper.kind is not Kind.CONSTANT:
            build.flow.sizes.add(upper)
        axes.append(Axis(counter, lower, upper, step, parallelism(build.program, op, len(axes)), width))
    return axes if len(axes) == len(ranges) else []


def wrappers(program: Program, op: Operation) -> list[Operation]:
    """The ops around a loop that say who runs its trips, from the outermost."""
    parent, effects = op.parent, program.effects(op)
    is_wrapped = parent and program.effects(parent).concurrency.wraps
    if (
        parent
        and is_wrapped
        and op is op.block.operations[0]
        and (effects.concurrency.wraps or effects.control is Control.FOR)
    ):
        return [*wrappers(program, parent), parent]
    return []


def parallelism(program: Program, op: Operation, axis: int) -> Parallel | None:
    if program.effects(op).control is not Control.PARALLEL:
        runs = {runs for it in wrappers(program, op) for runs in program.effects(it).concurrency.runs}
        return Parallel.TRIPS if runs & {Runs.LANES, Runs.TASKS} else None
    mapping = spelling.array_of(spelling.attribute(op, "mapping"), Opaque) or ()
    words = (word for it in mapping[axis:][:1] for word in _MAPPED if word in it.text)
    return _MAPPED.get(next(words, ""), Parallel.TRIPS)


def narrowed(build: Builder, axis: Axis, count: Term) -> Term:
    """The counter, as the loop's body sees it."""
    if not axis.narrows_to:
        return count
    narrow = Calculation(Computes.TRUNCATE, max(2 * axis.narrows_to, INDEX_WIDTH), axis.narrows_to)
    return arithmetic.calculated(build.terms, narrow, [count], build.node)


def _shifts_by(program: Program, number: Value, reach: int = 3) -> bool:
    return any(
        (computes in SHIFTS and number in user.operands[1:])
        or (reach and any(_shifts_by(program, it, reach - 1) for it in user.results))
        for user in number.users
        if (computes := program.effects(user).computes)
    )


def add_loops(build: Builder, op: Operation, axes: Sequence[Axis], body: Callable[[GoOn], None]) -> None:
    """The first axis is the outermost. Nothing is carried from trip to trip."""

    def inner(go_on: GoOn) -> None:
        rest = [it._replace(place=it.place + (it.parallel is axes[0].parallel)) for it in axes[1:]]
        add_loops(build, op, rest, body)
        go_on(())

    if axes:
        add_loop(build, op, axes[0], (), (), inner if axes[1:] else body)
        return
    after = JumpTarget(op)
    body(lambda _: build.jump(after))
    build.enter(after)


def add_loop(
    build: Builder,
    op: Operation,
    axis: Axis,
    carried: Sequence[Value],
    initial: Sequence[Term],
    body: Callable[[GoOn], None],
) -> None:
    """A test of the first trip, and then a trip that ends in the test of the next."""
    terms, block = build.terms, op.regions[0].blocks[0]
    inside, after = (
        JumpTarget(op, (axis.counter, *carried), block),
        JumpTarget(op, op.results if carried or initial else ()),
    )
    is_single = (values := axis.values) is not None and not values[1:]

    def go_to(count: Term, goes_on: Term, args: Sequence[Term]) -> None:
        padded = [*(build.unknown(op) for _ in range(len(carried) - len(args))), *args]
        into_body = [count, *padded[len(padded) - len(carried) :]]
        build.branch([(inside, goes_on, into_body), (after, terms.negation(goes_on), args)])

    def has_trip(count: Term) -> Term:
        return build.term(Kind.COMPARE, count, axis.upper, data="sgt" if axis.descends else "slt")

    def go_on(args: Sequence[Term]) -> None:
        if axis.step.kind is Kind.CONSTANT:
            following = build.term(Kind.OFFSET, count, data=axis.step.data)
        else:
            following = build.term(Kind.PURE, count, axis.step, data=Calculation(Computes.ADVANCE))
        go_to(following, build.flow.false if is_single else has_trip(following), args)

    if values is not None or build.program.effects(op).indexing.narrows is Narrows.GRID:
        runs = terms.constant(int(values is None or bool(values)))
    else:
        runs = has_trip(axis.lower)
        runs.wording = Wording(op, Says.RUNS, Says.DOES_NOT_RUN)
    go_to(axis.lower, runs, initial)
    with build.entering(inside) if is_single else build.looping(inside, block):
        if not build.is_dead:
            count = terms.known[axis.counter]
            terms.define(axis.counter, narrowed(build, axis, count))
            if build.loop and not is_single:
                is_exponent = build.program.features.has_shifting_threads and _shifts_by(
                    build.program, axis.counter
                )
                build.loop.counted = Counted(count, *axis[1:4], runs, axis.parallel, is_exponent, axis.place)
            body(go_on)
    build.enter(after)
