"""What MLIR's ownership-based buffer deallocation refuses. It goes by what ops declare."""

from collections.abc import Iterator
from enum import Enum

from memlint.checks.ownership.faults import Fault
from memlint.dialects import spelling
from memlint.dialects.keys import select
from memlint.dialects.tables import current_name
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.ir.functions import Function
from memlint.ir.types import MemRef
from memlint.predict.inventory import operations

_DECLARES_EFFECTS = {"effects", "recursive-effects", "call"}


class Refusal(Enum):
    """The reason, and what to do about it. OP stands for the op's name."""

    BLOCK_LOOP = (
        "it closes a loop of blocks",
        "Deallocate before lowering to cf, or raise the loop with -lift-cf-to-scf.",
    )
    DEALLOC_LIST = ("deallocations are already present", "Run the pass only once.")
    UNKNOWN_EFFECTS = (
        "it declares no memory effects",
        "Lower it first, or implement MemoryEffectOpInterface. If it has that, say so in an op table: "
        '[[op]] name = "OP", with traits = "effects".',
    )
    FREE = (
        "it frees a buffer",
        "Leave the free to the pass (for a reallocation, run -expand-realloc with emit-deallocs=false), or "
        "mark both the allocation and the free with bufferization.manual_deallocation.",
    )
    REGIONS = (
        "its regions handle buffers without RegionBranchOpInterface",
        'Lower it first, or implement that interface and add "region-branch" to its traits in an op table.',
    )
    NO_TERMINATOR = ("it handles buffers and has no terminator", "Lower it first, or give its regions one.")
    TERMINATOR = (
        "it is a terminator of an unsupported kind",
        "Implement exactly one of BranchOpInterface and RegionBranchTerminatorOpInterface.",
    )
    MANY_SUCCESSORS = (
        "only cf.cond_br may have several successors",
        "Use scf.index_switch, or a chain of cf.cond_br.",
    )


def refusals(program: Program, function: Function) -> Iterator[tuple[Operation, Refusal]]:
    """One for each op that would stop the pass."""
    if not _is_processed(function):
        return
    for op in operations(program, function):
        if refusal := Refusal.BLOCK_LOOP if _closes_loop(program, op) else _refusal(program, op):
            yield op, refusal


def will_free(leak: Fault) -> bool:
    """The pass takes on every memref of a function that it processes, unless that is marked as manual."""
    makers = leak.buffer.origins or (leak.op,)
    return _is_processed(leak.function) and not any(map(_is_manual, makers))


def _is_processed(function: Function) -> bool:
    return bool(function.op and current_name(function.op.name) == "func.func")


def _is_manual(op: Operation) -> bool:
    return spelling.attribute(op, "bufferization.manual_deallocation") is not None


def _closes_loop(program: Program, op: Operation) -> bool:
    loops = program.blocks(op.block.region).loops if op.successors else {}
    return any(
        it in loops and loops[it].header is it and op.block in loops[it].latches for it in op.successors
    )


def _refusal(program: Program, op: Operation) -> Refusal | None:
    effects = program.effects(op)
    traits = effects.traits
    if effects.frees_unless_retained:
        return Refusal.DEALLOC_LIST
    if _DECLARES_EFFECTS.isdisjoint(traits):
        return Refusal.UNKNOWN_EFFECTS
    if effects.frees and not _is_manual(op):
        return Refusal.FREE if select(op.operands, effects.frees) and _has_memref(program, op) else None
    if "own-deallocation" in traits:
        return None
    if len(op.successors) > 1:
        return Refusal.MANY_SUCCESSORS
    refusal = _structural_refusal(op, traits)
    return refusal if refusal and (effects.allocates or effects.frees or _has_memref(program, op)) else None


def _structural_refusal(op: Operation, traits: tuple[str, ...]) -> Refusal | None:
    if len(op.regions) + bool(op.regions and op.results) > 1 and "region-branch" not in traits:
        return Refusal.REGIONS
    if "no-terminator" in traits and op.regions:
        return Refusal.NO_TERMINATOR
    if "terminator" in traits and ("branch" in traits) == ("region-terminator" in traits):
        return Refusal.TERMINATOR
    return None


def _has_memref(program: Program, op: Operation) -> bool:
    arguments = (argument for region in op.regions for argument in region.blocks[0].arguments)
    types = (*map(program.type_of, (*op.operands, *op.results, *arguments)), *spelling.written_types(op))
    return any(isinstance(type_, MemRef) for type_ in types)
