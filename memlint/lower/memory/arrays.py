"""What can be done for an array of buffers or flags whose indices are not constants."""

from memlint.core.accesses import Escape
from memlint.core.graph import Kind, Loop, Node, Term, origins
from memlint.core.steps import Call, Free, Keep, Return
from memlint.graphs.search import postorder
from memlint.ir import Block
from memlint.lower.memory.contents import Memory
from memlint.lower.memory.roots import Owner

_OPEN = (Kind.INPUT, Kind.PARAMETER, Kind.UNKNOWN)


def choose_loops_to_unroll(memory: Memory) -> bool:
    """Those whose counters pick the cells. Says whether there are any new ones."""
    facts = memory.build.facts
    pending = [
        address
        for root, addresses in memory.indexed.items()
        if root.pointers or root in memory.flags_read or memory.escapes.get(root)
        if root.owner is not Owner.FOREIGN
        for address in addresses
    ]
    seen, loops = set(pending), set[Block]()
    for term in pending:
        if term.kind is Kind.PHI and term.home.is_header and term.home.loop:
            loops.update([term.home.loop.key[0]] if _may_be_counted(term.home.loop) else ())
            continue
        if term.kind in (Kind.INPUT, Kind.UNKNOWN) and term.value and isinstance(term.value.owner, Block):
            loops.add(term.value.owner)
        parts = [*term.inputs(), *(dict(term.data.multiples) if term.kind is Kind.SHIFT else ())]
        pending += [part for part in parts if part not in seen]
        seen.update(parts)
    if new := loops - facts.unrolled - facts.rolled if facts.may_unroll else set():
        facts.unrolled |= new
        facts.forget_memory()
    return bool(new)


def _may_be_counted(loop: Loop) -> bool:
    """Some way out of it may be decided by the file's own numbers."""
    conditions = (postorder([edge.condition], Term.inputs) for edge in loop.exits())
    return any({it.kind for it in parts}.isdisjoint(_OPEN) for parts in conditions)


def settle(memory: Memory) -> None:
    """If nothing that is loaded from a local array can be freed, its buffers are still the function's."""
    arrays = [root for root, steps in memory.escapes.items() if steps]
    given_away = {it for it in origins(_given_away(memory) if arrays else []) if it.kind is Kind.UNKNOWN}
    undone: dict[int, Node] = {}
    for root in arrays:
        is_open = memory.is_shared(root) or root.copies or root.is_returned
        if (
            root.owner is Owner.FUNCTION
            and not is_open
            and given_away.isdisjoint(origins(memory.fetched[root]))
        ):
            undone |= {id(step): node for node, step in memory.escapes[root]}
            if memory.fetched[root]:
                # What is loaded may still be used after its free.
                memory.flow.unfollowed += (step for _, step in memory.escapes[root])
    if memory.flow.is_cut_short:  # It may have lost sight of the shapes, and of the pointers.
        memory.flow.unfollowed += memory.may_move
    elif targets := set(origins(memory.pointed_to if memory.may_move else [])):
        memory.flow.unfollowed += (it for it in memory.may_move if targets.intersection(origins([it.term])))
    for node in set(undone.values()):
        node.steps = [
            Escape(it.op, it.term) if isinstance(it, Keep) and id(it) in undone else it for it in node.steps
        ]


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
