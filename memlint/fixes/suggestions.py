"""Gives each finding the edits that would fix it alone, for reports to show."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from memlint.checks.ownership.faults import FaultKind
from memlint.findings import Edit, Fix
from memlint.fixes.editing.editor import Editor
from memlint.fixes.editing.previews import preview
from memlint.fixes.editing.text import Change, in_order
from memlint.fixes.planning.clones import remove_clones
from memlint.fixes.planning.leaks import Budget, free_leaks
from memlint.fixes.rewrites import Defect, defect_of
from memlint.fixes.versions import WRONG_FREES, Version
from memlint.syntax.source import Source

# Findings that share a fix each carry it, unless that would be more edits than this in all.
_MOST_REPEATED_EDITS = 2_000
# In one file, so that showing fixes never costs as much as finding the faults.
_MOST_BASES = 300


def attach_fixes(version: Version) -> None:
    outcome, budget = version.outcome, Budget(_MOST_BASES)
    fixes = dict(_planned(version, budget))
    fixes.update(_tried(version) if version.scope.unsafe else ())
    for index, finding in enumerate(outcome.findings):
        fix = finding.subject and fixes.get((finding.subject.kind, finding.offset))
        if fix and (version.scope.unsafe or not finding.assumptions):
            outcome.findings[index] = replace(finding, fix=fix)
    if budget.bases < 0:
        outcome.notices.append(
            f"{version.source.path}: to save time, not all fixes are shown; --diff has them all"
        )


def _planned(version: Version, budget: Budget) -> Iterator[tuple[Defect, Fix]]:
    assumed = {defect for defect, finding in version.wanted.items() if finding.assumptions}
    for _, unit in version.readable():
        leaks = list(filter(version.is_wanted, unit.analysis.of_kind(FaultKind.LEAK)))
        editor = Editor(unit)
        for repair in (
            *free_leaks(unit, leaks, version.scope.unsafe, budget),
            *remove_clones(unit, version.wanted),
        ):
            if repair.rewrites:
                is_unsafe = repair.is_unsafe or not assumed.isdisjoint(repair.defects)
                fix = _fix(unit.source, repair.title, editor.changes(repair.rewrites), not is_unsafe)
                for defect in repair.defects[: _MOST_REPEATED_EDITS // len(fix.edits) or 1]:
                    yield defect, fix


def _tried(version: Version) -> Iterator[tuple[Defect, Fix]]:
    """Wrong frees are moved all at once. Functions that call each other share their changes."""
    from memlint.fixes.verification import Repairer

    repairer = Repairer(version)
    if not repairer.verified(repairer.move_frees, {}):
        return
    revision, component_at = repairer.version.revision, _components(version)
    remaining = {defect_of(fault) for unit in repairer.version.units for fault in unit.analysis.faults}
    changes = defaultdict(list)
    for change in revision.changes:
        changes[component_at(change.start)].append(change)
    title = "free each buffer once, after its last use"
    fixes = {component: _fix(version.source, title, own, False) for component, own in changes.items()}
    for kind, start in (
        defect_of(it) for unit in version.units for it in unit.analysis.of_kind(*WRONG_FREES)
    ):
        is_cured = not (revision.keeps(start) and (kind, revision.moved(start)) in remaining)
        if is_cured and (fix := fixes.get(component_at(start))):
            yield (kind, start), fix


def _components(version: Version) -> Callable[[int], int]:
    """Gives one number to all offsets in functions that calls connect."""
    import networkx as nx

    components = (
        it for unit in version.units for it in nx.weakly_connected_components(unit.program.calls.graph)
    )
    # An op that stands in no function counts as part of the one before it.
    starts = sorted(((f.op or f.body).start, number) for number, it in enumerate(components) for f in it)
    return lambda offset: starts[bisect_right(starts, (offset, len(starts))) - 1][1]


def _fix(source: Source, title: str, changes: Iterable[Change], is_safe: bool) -> Fix:
    ordered = in_order(changes)
    edits = [Edit(*source.position(start), *source.position(end), text) for start, end, text in ordered]
    return Fix(title, tuple(edits), is_safe, tuple(preview(source, ordered)))
