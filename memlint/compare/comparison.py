"""What is new in one version of a file, compared with another."""

from dataclasses import replace

from memlint.compare.alignment import Alignment
from memlint.compare.matching import Matching
from memlint.compare.versions import Version
from memlint.config.registry import enabled_rules
from memlint.config.settings import Settings
from memlint.config.suppression import UNCHECKED, UNUSED
from memlint.findings import Finding, Label, Level, Outcome
from memlint.ir import Operation
from memlint.run.checker import units
from memlint.run.linting import apply_settings, options_for
from memlint.syntax.locations import origin
from memlint.syntax.source import Source
from memlint.unit import Unit

CLONE_REMOVAL = "unsafe-clone-removal"
# What a vanished clone can lead to.
_CONSEQUENCES = ("leak", "double-free", "use-after-free", "invalid-free", "mismatched-free", "stack-escape")


def looking_back(settings: Settings) -> Settings:
    """Without the rules that foresee a pass, nor the one that needs all the others to have run."""
    return settings.then(Settings(ignore=(CLONE_REMOVAL, "redundant-clone", UNUSED)))


def compare(before: Source, after: Source, settings: Settings) -> Outcome:
    wanted = {rule.id for rule in enabled_rules(settings)}
    needed = Settings(extend_select=_CONSEQUENCES if CLONE_REMOVAL in wanted else ())
    options = options_for(looking_back(settings.then(needed)))
    old, new = (Version(list(units(source, options)), options) for source in (before, after))
    known = {}
    if new.outcome.findings and old.outcome.findings:
        known = Matching(old.sightings, new.sightings, old.census, new.census).earlier
    outcome = replace(new.outcome, findings=[], files=2, failures=_unreadable(old))
    alignment = Alignment(old.units, new.units)
    removals: dict[Operation, Finding] = {}
    for index, (finding, fault) in enumerate(zip(new.outcome.findings, new.faults, strict=True)):
        # What could not be checked is said each time, since it may hide a new fault.
        if index in known and finding.rule not in UNCHECKED:
            outcome.preexisting += finding.rule in wanted
        elif (
            CLONE_REMOVAL in wanted
            and finding.level is Level.ERROR
            and (cause := fault and alignment.vanished_clone(*fault))
        ):
            removals[cause[1]] = _with_consequence(
                removals.get(cause[1]) or _removal(*cause, finding), finding
            )
        elif finding.rule in wanted:
            outcome.findings.append(finding)
    # Each file's comments hide the findings that are placed in it.
    of_clones = Outcome(list(removals.values()))
    for source, part in ((before, of_clones), (after, outcome)):
        apply_settings(source, part, settings.then(Settings(ignore=(UNUSED,))))
    of_clones.add(outcome)
    return of_clones


def _unreadable(version: Version) -> list[str]:
    problems = (finding for finding in version.outcome.findings if finding.rule == "syntax-error")
    return [f"{f.place.path}:{f.place.line}: cannot compare with this text: {f.message}" for f in problems][
        :1
    ]


def _removal(unit: Unit, clone: Operation, fault: Finding) -> Finding:
    return Finding(
        CLONE_REMOVAL,
        Level.ERROR,
        f"the clone {clone.results[0].name} was removed, and now {fault.message}",
        unit.place(clone),
        trace=(unit.label(clone, "this clone is gone"),),
        condition=fault.condition,
        advice="Restore the copy as memref.alloc and memref.copy, which the canonicalizer does not merge.",
        function=unit.program.function_of(clone).name,
        origin=origin(clone, unit.module),
    )


def _with_consequence(removal: Finding, fault: Finding) -> Finding:
    """The first fault is told in full, and of the others only where they are."""
    is_first = len(removal.trace) == 1
    steps = fault.trace if is_first and fault.trace else (Label(fault.place, f"also: {fault.message}"),)
    return replace(removal, trace=removal.trace + steps)
