"""What can be done for an array of buffers or flags whose indices are not constants."""

from memlint.core.graph import Kind, Node, Term, origins
from memlint.core.steps import Call, Free, Keep, Return
from memlint.ir import Block
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Owner


def choose_loops_to_unroll(memory: Memory) -> bool:
    """Those whose counters pick the cells. Says whether there are any new ones."""
    facts = memory.build.facts
    pending = [
        address
        for root, addresses in memory.indexed.items()
        if root.pointers or root in memory.flags_read or memory.swallowed.get(root)
        if root.owner is not Owner.STRANGER
        for address in addresses
    ]
    seen, loops = set(pending), set[Block]()
    for term in pending:
        if term.kind is Kind.PHI and term.home.is_header and term.home.loop:
            loops.add(term.home.loop.key[0])
            continue
        if term.kind in (Kind.INPUT, Kind.UNKNOWN) and term.value and isinstance(term.value.owner, Block):
            loops.add(term.value.owner)
        parts = [*term.inputs(), *(dict(term.data.multiples) if term.kind is Kind.SHIFT else ())]
        pending += [part for part in parts if part not in seen]
        seen.update(parts)
    if new := loops - facts.unrolled - facts.rolled:
        facts.unrolled |= new
        facts.forget_memory()
    return bool(new)


def settle(memory: Memory) -> bool:
    """Decides what becomes of the buffers in local arrays, and says whether that takes another round."""
    arrays = [root for root, steps in memory.swallowed.items() if steps]
    arrays += [root for root in memory.sweeps.visits if root not in arrays]
    given_away = set(origins(_given_away(memory))) if arrays else set()
    taken_from = {memory.fetched.get(term) for term in given_away}
    undone: dict[int, Node] = {}
    changed = False
    for root in arrays:
        is_closed = root.owner is Owner.FUNCTION and not (
            memory.is_shared(root) or root.copies or root.is_returned
        )
        if root.is_swept:
            root.is_swept = is_closed and memory.sweeps.are_sound(root, given_away)
            changed |= not root.is_swept
        elif is_closed and root not in taken_from:
            # Nothing that is loaded from there could be a free, so the buffers are still the function's.
            undone |= {id(step): node for node, step in memory.swallowed[root]}
        elif is_closed and root.is_swept is None:
            root.is_swept = changed = True
            root.pointers.clear()
    for node in set(undone.values()):
        node.steps = [step for step in node.steps if id(step) not in undone]
    return changed


def _given_away(memory: Memory) -> list[Term]:
    terms: list[Term] = []
    for step in memory.flow.steps():
        if isinstance(step, Call):
            terms += step.args
        elif isinstance(step, Return):
            terms += step.terms
        elif isinstance(step, Free | Keep):
            terms.append(step.term)
    return terms
