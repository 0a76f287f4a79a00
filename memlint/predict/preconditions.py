"""What MLIR's ownership-based buffer deallocation refuses. It goes by what ops declare."""

from collections.abc import Iterator
from enum import Enum

from memlint.analysis.faults import Fault
from memlint.dialects import spelling
from memlint.dialects.effects import Effects, View
from memlint.dialects.keys import select
from memlint.dialects.tables import current_name
from memlint.graphs.functions import Function, Program
from memlint.ir import Block, Operation, Region, Value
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
    loops = set(_loop_branches(function.body))
    for op in operations(program, function):
        for region in op.regions:
            loops.update(_loop_branches(region))
        if refusal := Refusal.BLOCK_LOOP if op in loops else _refusal(program, op):
            yield op, refusal


def will_free(leak: Fault) -> bool:
    """The pass takes on every memref of a function that it processes, unless that is marked as manual."""
    makers = leak.buffer.origins or (leak.op,)
    return _is_processed(leak.function) and not any(map(_is_manual, makers))


def _is_processed(function: Function) -> bool:
    return bool(function.op and current_name(function.op.name) == "func.func")


def _is_manual(op: Operation) -> bool:
    return op.attribute("bufferization.manual_deallocation") is not None


def _loop_branches(region: Region) -> Iterator[Operation]:
    """The branches that close a cycle of reachable blocks."""
    if len(region.blocks) == 1:
        return
    branches = [op for block in region.blocks for op in block.operations[-1:]]
    if all(op.start < block.start for op in branches for block in op.successors):
        return
    import networkx as nx

    graph: nx.DiGraph[Block] = nx.DiGraph((op.block, block) for op in branches for block in op.successors)
    graph.add_node(region.blocks[0])
    finished = {block: index for index, block in enumerate(nx.dfs_postorder_nodes(graph, region.blocks[0]))}
    for op in branches:
        if op.block in finished and any(finished[block] >= finished[op.block] for block in op.successors):
            yield op


def _refusal(program: Program, op: Operation) -> Refusal | None:
    effects = program.effects(op)
    traits = effects.traits
    if effects.frees_unless_retained:
        return Refusal.DEALLOC_LIST
    if _DECLARES_EFFECTS.isdisjoint(traits):
        return Refusal.UNKNOWN_EFFECTS
    if effects.frees and not _is_manual(op):
        return Refusal.FREE if _frees_memref(program, op, effects) else None
    if "own-deallocation" in traits:
        return None
    if len(op.successors) > 1:
        return Refusal.MANY_SUCCESSORS
    refusal = _structural_refusal(op, traits)
    return refusal if refusal and _handles_buffers(program, op, effects) else None


def _structural_refusal(op: Operation, traits: tuple[str, ...]) -> Refusal | None:
    if len(op.regions) + bool(op.regions and op.results) > 1 and "region-branch" not in traits:
        return Refusal.REGIONS
    if "no-terminator" in traits and op.regions:
        return Refusal.NO_TERMINATOR
    if "terminator" in traits and ("branch" in traits) == ("region-terminator" in traits):
        return Refusal.TERMINATOR
    return None


def _frees_memref(program: Program, op: Operation, effects: Effects) -> bool:
    return bool(select(op.operands, effects.frees)) and _mentions_memref(program, op)


def _handles_buffers(program: Program, op: Operation, effects: Effects) -> bool:
    arguments = (argument for region in op.regions for argument in region.blocks[0].arguments)
    return (
        bool(effects.allocates or effects.frees)
        or _mentions_memref(program, op)
        or any(_is_memref(program, value) for value in (*op.operands, *arguments))
    )


def _mentions_memref(program: Program, op: Operation) -> bool:
    written = (*op.types[0], *op.types[1], *op.head.types[0], *op.head.types[1])
    return any(spelling.is_memref(program.module.expand(type_)) for type_ in written)


def _is_memref(program: Program, value: Value) -> bool:
    owner = value.owner
    if isinstance(owner, Operation):
        effects = program.effects(owner)
        is_buffer = effects.allocates or (effects.aliases and effects.view not in (View.TENSOR, View.ADDRESS))
        return bool(is_buffer) and _mentions_memref(program, owner)
    return spelling.is_memref(program.module.expand(value.type))
