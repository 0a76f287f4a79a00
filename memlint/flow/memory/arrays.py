"""What can be done for an array of buffers or flags whose indices are not constants."""

from memlint.flow.memory.contents import Memory
from memlint.flow.memory.roots import Owner
from memlint.flow.steps import Call, Free, Keep, Kind, Return, Term, origins
from memlint.ir import Block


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
        if term.kind is Kind.OPAQUE and term.value and isinstance(term.value.owner, Block):
            loops.add(term.value.owner)
        parts = [*term.inputs(), *(dict(term.data.multiples) if term.kind is Kind.SHIFT else ())]
        pending += [part for part in parts if part not in seen]
        seen.update(parts)
    if new := loops - facts.unrolled - facts.rolled:
        facts.unrolled |= new
        facts.forget_memory()
    return bool(new)


def keep_what_is_never_taken_out(memory: Memory) -> None:
    """A buffer in a local array stays the function's if nothing that is loaded from there is given away."""
    closed = {
        root
        for root, steps in memory.swallowed.items()
        if steps
        and root.owner is Owner.FUNCTION
        and not (memory.is_shared(root) or root.copies or root.is_returned)
    }
    if not closed:
        return
    given_away: list[Term] = []
    for step in memory.flow.steps():
        if isinstance(step, Call):
            given_away += step.args
        elif isinstance(step, Return):
            given_away += step.terms
        elif isinstance(step, Free | Keep):
            given_away.append(step.term)
    closed -= {memory.fetched.get(origin) for origin in origins(given_away)}
    undone = {id(step): node for root in closed for node, step in memory.swallowed[root]}
    for node in set(undone.values()):
        node.steps = [step for step in node.steps if id(step) not in undone]
