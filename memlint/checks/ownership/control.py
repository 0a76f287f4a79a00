"""Takes a run through its function: each node once, with the condition under which it is reached."""

from functools import partial

from memlint.checks.ownership.integers import lowest_case_first
from memlint.checks.ownership.run import Run
from memlint.core.graph import Edge, Loop, Node, Schedule
from memlint.passes.induction import is_invariant


def run_through(run: Run) -> None:
    run.begin()
    _walk(run, run.flow.schedule, run.flow.entry)
    run.end()


def _walk(run: Run, schedule: Schedule, start: Node) -> None:
    logic, taken = run.logic, run.values.taken
    for item in schedule:
        node = item.header if isinstance(item, Loop) else item
        run.reach = (
            logic.true if item is start else logic.any([taken[e] for e in node.incoming if e in taken])
        )
        if not run.reach.satisfiable():
            continue
        if not isinstance(item, Loop):
            if node.loop and node.params and node is not start:
                # Now rather than on demand, so that what is chosen lies beside the condition that chooses.
                for term, sort in run.param_bits(node):
                    run.values.bit(term, sort)
            run.perform(node)
            _branch(run, node)
        elif way_out := _way_past(run, item):
            taken[way_out] = run.reach
        else:
            from memlint.checks.ownership.loops import LoopRun

            LoopRun(run, item).run(partial(_walk, run, item.body, item.header))


def _way_past(run: Run, loop: Loop) -> Edge | None:
    """The one exit of a loop that only uses live buffers, and leaves nothing that is needed."""
    if any(run.is_affected_by(step) for node in loop.nodes for step in node.steps):
        return None
    exits = loop.exits()
    is_plain = len(exits) == 1 and not (is_invariant(exits[0].condition, loop) or run.liveness.after[loop])
    return exits[0] if is_plain else None


def _branch(run: Run, node: Node) -> None:
    edges, values, slice_ = node.outgoing, run.values, run.values.slice
    if not slice_ or node in slice_.branches or len(edges) < 2:
        for edge in sorted(edges, key=lowest_case_first) if len(edges) > 2 else edges:
            values.taken[edge] = run.reach & values.flag(edge.condition)
            if edge.target.is_dead_end:
                run.note_stop(values.taken[edge])
    else:
        values.is_coarse = True
        # If nothing that matters hangs on the branch, control goes all ways at once.
        ways = [run.reach] * (1 if node in slice_.nodes else len(edges))
        while len(ways) < len(edges):
            choice, split = values.unknown(node), len(edges) - len(ways)
            ways[:split] = [it for way in ways[:split] for it in (way & choice, choice.imp_strict(way))]
        values.taken.update(zip(edges, ways, strict=True))
    run.logic.spend()
