"""What is new in one version of a file, compared with another."""

from dataclasses import replace

from memlint.checking.catalog import built_in_rules
from memlint.checking.checker import Checker
from memlint.compare.alignment import Alignment
from memlint.compare.matching import Matching
from memlint.compare.sight import Sight
from memlint.compare.snapshots import take_snapshot
from memlint.findings import Finding, Label, Level, Outcome
from memlint.ir import Operation
from memlint.syntax.source import Source
from memlint.unit import Unit

_RULES = built_in_rules()
_REMOVAL = _RULES["unsafe-clone-removal"]
# What a vanished clone can lead to.
_CONSEQUENCES = ("leak", "double-free", "use-after-free", "invalid-free", "mismatched-free", "stack-escape")


def without_predictions(checker: Checker) -> Checker:
    """Without the rules that foresee a pass, nor the one that needs all the others to have run."""
    return checker.without_rules(_REMOVAL.id, "redundant-clone", "unused-suppression")


def diff(before: Source, after: Source, checker: Checker) -> Outcome:
    wanted, names_clones = {rule.id for rule in checker.rules}, _REMOVAL in checker.rules
    checker = without_predictions(checker)
    thorough = checker.with_rules(*(_RULES[name] for name in _CONSEQUENCES if names_clones))
    old_units, new_units = list(checker.units(before)), list(checker.units(after))
    (old, _), (new, everything) = take_snapshot(old_units, thorough), take_snapshot(new_units, thorough)
    matching = Matching(old, new, is_one_pass=False)
    known, sight = {id(symptom.finding) for symptom in matching.continues}, Sight(matching)
    unseen = {
        id(it.finding) for buffer in matching.news for it in buffer.symptoms if sight.reveals(buffer, it)
    }
    outcome = replace(everything, findings=[], files=2, failures=_unreadable(before, old_units)[:1])
    outcome.notices += (
        f"{after.path}: lost sight of the {it.rule} at {before.path}:{it.place.line}; it may still be there"
        for it in sight.lost()
        if it.rule in wanted and it.level is not Level.NOTE
    )
    alignment = Alignment(old_units, new_units)
    removals: dict[Operation, Finding] = {}
    for finding in everything.findings:
        # What could not be checked is said each time, since it may hide a new fault.
        if id(finding) in known and not finding.is_unchecked:
            outcome.preexisting += finding.rule in wanted
        elif names_clones and finding.level is Level.ERROR and (found := alignment.vanished_clone(finding)):
            unit, clone = found
            removals[clone] = _with_consequence(removals.get(clone), unit, clone, finding)
        elif finding.rule in wanted and id(finding) in unseen:
            outcome.findings.append(replace(finding, message=f"not decided before: {finding.message}"))
        elif finding.rule in wanted:
            outcome.findings.append(finding)
    # Each file's comments hide the findings that are placed in it.
    of_clones = Outcome(list(removals.values()))
    checker.with_rules(_REMOVAL).apply_policy(before, of_clones)
    checker.apply_policy(after, outcome)
    of_clones.add(outcome)
    return of_clones


def _unreadable(source: Source, units: list[Unit]) -> list[str]:
    errors = [(source.line_of(it.start), it.message) for unit in units for it in unit.module.syntax_errors]
    return [f"{source.path}:{line}: cannot compare with this text: {text}" for line, text in sorted(errors)]


def _with_consequence(removal: Finding | None, unit: Unit, clone: Operation, fault: Finding) -> Finding:
    """The first fault is told in full, and of the others only where they are."""
    if removal:
        return replace(removal, trace=(*removal.trace, Label(fault.place, f"also: {fault.message}")))
    removal = unit.finding_at(
        _REMOVAL,
        clone,
        f"the clone {clone.results[0].name} was removed, and now {fault.message}",
        (unit.label(clone, "this clone is gone"), *fault.trace),
        "Restore the copy as memref.alloc and memref.copy, which the canonicalizer does not merge.",
    )
    return replace(removal, level=Level.ERROR, condition=fault.condition, corrupts=fault.corrupts)
