"""Gives each finding the edits that would fix it alone, for reports to show."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from memlint.findings import Edit, Fix, Outcome
from memlint.fixes.drafts import LEAK, REDUNDANT_CLONE, UNSAFE_RULES, Draft, Mark, mark_of, mark_of_fault
from memlint.fixes.leaks import Budget, Plan, plan_frees
from memlint.fixes.names import Names
from memlint.fixes.previews import preview
from memlint.fixes.text import Change, in_order
from memlint.fixes.writing import write_frees
from memlint.graphs.functions import Function, Program
from memlint.syntax.source import Source

# Findings that share a fix each carry it, unless that would be more edits than this in all.
_MOST_REPEATED_EDITS = 2_000
# In one file, so that showing fixes never costs as much as finding the faults.
_MOST_HOLDERS = 300


def attach_fixes(outcome: Outcome, source: Source, drafts: Iterable[Draft]) -> None:
    budget = Budget(_MOST_HOLDERS)
    fixes: dict[Mark, Fix] = {}
    for draft in drafts:
        rules = {rule for rule, _ in draft.wanted}
        if LEAK in rules:
            fixes.update(_for_leaks(draft, budget))
        if REDUNDANT_CLONE in rules:
            fixes.update(_for_clones(draft))
        if not rules.isdisjoint(UNSAFE_RULES.values()):
            fixes.update(_for_wrong_frees(draft))
    outcome.findings = [
        replace(it, fix=fix) if (fix := fixes.get(mark_of(it, source))) else it for it in outcome.findings
    ]
    if budget.is_overrun:
        outcome.notices.append(f"{source.path}: to save time, not all fixes are shown; --diff has them all")


def _for_leaks(draft: Draft, budget: Budget) -> Iterator[tuple[Mark, Fix]]:
    names = Names(draft.unit.program)
    for plan in plan_frees(draft, draft.wanted_leaks(), names, budget):
        if plan.releases:
            fix = _fix(draft, _title(plan), write_frees(plan.releases, draft.phrases, names))
            carriers = plan.faults[: max(_MOST_REPEATED_EDITS // len(fix.edits), 1)]
            yield from ((mark_of_fault(leak), fix) for leak in carriers)


def _title(plan: Plan) -> str:
    *others, last = dict.fromkeys(release.value.name for release in plan.releases)
    names, its = (f"{', '.join(others)} and {last}", "their") if others else (last, "its")
    if all(release.guard is True and not release.retained for release in plan.releases):
        return f"free {names} after {its} last use"
    return f"free {names} after {its} last use, if owned"


def _for_clones(draft: Draft) -> Iterator[tuple[Mark, Fix]]:
    from memlint.fixes.clones import CloneRemover

    remover = CloneRemover(draft.unit, draft.phrases)
    for removal in remover.removable():
        fix = _fix(draft, "remove the clone and its free", remover.changes([removal]))
        yield (REDUNDANT_CLONE, removal.clone.start), fix


def _for_wrong_frees(draft: Draft) -> Iterator[tuple[Mark, Fix]]:
    """These are found by trying them, all at once. Functions that call each other share their changes."""
    from memlint.fixes.repairs import Repairs

    repairs = Repairs(draft)
    repairs.make_unsafe()
    revision, remaining = repairs.draft.revision, set(map(mark_of_fault, repairs.draft.unit.analysis.faults))
    circle_at = _circles(draft.unit.program)
    changes = defaultdict(list)
    for change in revision.changes:
        changes[circle_at(change.start)].append(change)
    title = "free each buffer once, after its last use"
    fixes = {circle: _fix(draft, title, own)._replace(safe=False) for circle, own in changes.items()}
    for rule, start in draft.wanted:
        is_cured = not (revision.keeps(start) and (rule, revision.moved(start)) in remaining)
        if rule in UNSAFE_RULES.values() and is_cured and (fix := fixes.get(circle_at(start))):
            yield (rule, start), fix


def _circles(program: Program) -> Callable[[int], int]:
    """Gives one number to all offsets in functions that calls connect."""
    import networkx as nx

    graph: nx.Graph[Function] = nx.Graph({function: list(function.callees) for function in program.functions})
    # An op that stands in no function counts as part of the one before it.
    starts = sorted(
        ((function.op or function.body).start, number)
        for number, circle in enumerate(nx.connected_components(graph))
        for function in circle
    )
    return lambda offset: starts[bisect_right(starts, (offset, len(starts))) - 1][1]


def _fix(draft: Draft, title: str, changes: Iterable[Change]) -> Fix:
    source, ordered = draft.unit.source, in_order(changes)
    edits = (Edit(*source.position(start), *source.position(end), text) for start, end, text in ordered)
    return Fix(title, tuple(edits), lines=tuple(preview(source, ordered)))
