"""Finds the short loops over small arrays that are what inlining leaves of the deallocation helper."""

from memlint.dialects.effects import Control
from memlint.flow.builder import Builder
from memlint.flow.steps import Kind
from memlint.ir import Block, Operation, Value

MAX_TRIPS = 32


def loops_to_unroll(build: Builder, accesses: list[Operation]) -> set[Operation]:
    """The loops whose unrolling makes all indices of the accesses constants; none if there are no such."""
    loops: set[Operation] = set()

    def becomes_constant(value: Value, is_bound: bool = False) -> bool:
        if (term := build.terms.of(value)).kind is Kind.CONSTANT:
            return not is_bound or 0 <= term.data <= MAX_TRIPS
        body = value.owner
        loop = body.region.owner if isinstance(body, Block) and body.arguments[:1] == [value] else None
        if loop and loop not in loops and _only_computes(build, loop):
            loops.add(loop)
            return all(becomes_constant(bound, is_bound=True) for bound in loop.operands[:3])
        return loop in loops

    for access in accesses:
        indices = access.operands[1 + build.program.effects(access).stores :]
        if access.name.startswith("affine.") or not all(map(becomes_constant, indices)):
            return set()
    return loops


def _only_computes(build: Builder, loop: Operation) -> bool:
    """A counted loop that neither allocates nor frees, and nests at most one more loop deep."""
    effects_of = build.program.effects
    if effects_of(loop).control is not Control.FOR or len(loop.operands) < 3 or len(loop.regions) != 1:
        return False
    for op in loop.walk():
        effects = effects_of(op)
        acts = effects.allocates or effects.frees or effects.frees_unless_retained or effects.unknown
        is_deep = effects.control is Control.FOR and op.parent is not loop
        if acts or is_deep or op.successors or effects.control is Control.CALL:
            return False
    return True
