"""Fixes one module, and analyses the result: the fixes of a function that comes out worse are withdrawn."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from memlint.analysis.faults import Fault, FaultKind
from memlint.fixes.clones import CloneRemover
from memlint.fixes.drafts import LEAK, REDUNDANT_CLONE, UNSAFE_RULES, Draft, mark_of_fault
from memlint.fixes.leaks import Budget, plan_frees
from memlint.fixes.names import Names
from memlint.fixes.writing import write_frees
from memlint.fixes.wrong_frees import FreeRemover
from memlint.predict.removal import CONVENTIONS

# Each try is another analysis of the module, as is each round of taking frees away.
_TRIES = 4
_REMOVAL_ROUNDS = 12


class Attempt(NamedTuple):
    draft: Draft
    # How many findings it is meant to fix in each function, by the function's name.
    fixed: dict[str, int]


@dataclass
class Repairs:
    draft: Draft
    fixed: int = 0
    # What was not fixed, and why.
    excuses: dict[str, None] = field(default_factory=dict)

    def make_all(self, unsafe: bool) -> None:
        if unsafe:
            self.make_unsafe()
        if any(rule == REDUNDANT_CLONE for rule, _ in self.draft.wanted):
            self._verified(self._remove_clones)
        self._verified(self._free_leaks)

    def make_unsafe(self) -> None:
        self._verified(self._move_frees)

    def _verified(self, attempt: Callable[[set[str]], Attempt]) -> None:
        """`attempt` is given the functions to leave alone."""
        spared: set[str] = set()
        for tries_left in reversed(range(_TRIES)):
            draft, fixed = attempt(spared)
            if not fixed:
                return
            if not (harm := _harm(self.draft, draft)):
                self.draft = draft
                self.fixed += sum(fixed.values())
                return
            # Harm elsewhere may be the doing of any of them.
            blamed = tries_left and [name for name in harm if name in fixed]
            for name in blamed or fixed:
                cause = harm.get(name) or next(iter(harm.values()))
                self.excuses[f"the fix{_in(name)} was withdrawn, because {cause}"] = None
                spared.add(name)

    def _remove_clones(self, spared: set[str]) -> Attempt:
        draft = self.draft
        remover = CloneRemover(draft.unit, draft.phrases)
        removals = [
            it
            for it in remover.removable()
            if draft.wants(REDUNDANT_CLONE, it.clone) and it.function not in spared
        ]
        fixed = Counter(it.function for it in removals)
        return Attempt(draft.changed(remover.changes(removals)) if removals else draft, fixed)

    def _free_leaks(self, spared: set[str]) -> Attempt:
        leaks = [leak for leak in self.draft.wanted_leaks() if leak.function.name not in spared]
        return self._free(self.draft, leaks)

    def _free(self, draft: Draft, leaks: list[Fault]) -> Attempt:
        names = Names(draft.unit.program)
        plans = plan_frees(draft, leaks, names, Budget())
        for plan in plans:
            for leak in plan.faults if plan.obstacle else ():
                self.excuses[
                    f"{leak.name}{_in(leak.function.name)} is not freed, because {plan.obstacle}"
                ] = None
        if not (freed := [leak for plan in plans if not plan.obstacle for leak in plan.faults]):
            return Attempt(draft, {})
        draft = replace(draft, promised=frozenset(map(mark_of_fault, freed)))
        releases = (release for plan in plans for release in plan.releases)
        changes = write_frees(releases, draft.phrases, names)
        return Attempt(draft.changed(changes), Counter(leak.function.name for leak in freed))

    def _move_frees(self, spared: set[str]) -> Attempt:
        draft = self.draft
        before = Counter(fault.function.name for fault in _misuses(draft, spared))
        for _ in range(_REMOVAL_ROUNDS):
            faults = _misuses(draft, spared)
            if not (changes := FreeRemover(draft.unit).changes(faults)):
                break
            # Even if these buffers leaked on other paths before, they must not now.
            bereft = {(LEAK, fault.buffer.op.start) for fault in faults if fault.buffer.op}
            draft = replace(draft, known=draft.known - bereft).changed(changes)
        remaining = _misuses(draft, spared)
        for fault in remaining:
            subject = f"{fault.name}{_in(fault.function.name)}"
            self.excuses[
                f"the {UNSAFE_RULES[fault.kind]} of {subject} stays, because no free can be dropped"
            ] = None
        if draft is self.draft:
            return Attempt(draft, {})
        leaks = filter(draft.is_new, draft.unit.analysis.of_kind(FaultKind.LEAK))
        after = Counter(fault.function.name for fault in remaining)
        fixed = {name: max(count - after.get(name, 0), 0) for name, count in before.items()}
        return Attempt(self._free(draft, list(leaks)).draft, fixed)


def _misuses(draft: Draft, spared: set[str]) -> list[Fault]:
    return [
        fault
        for fault in draft.unit.analysis.of_kind(*UNSAFE_RULES)
        if fault.function.name not in spared and (mark_of_fault(fault) in draft.wanted or draft.is_new(fault))
    ]


def _harm(before: Draft, after: Draft) -> dict[str, str]:
    """What is wrong with each function that a change made worse."""
    if not after.is_readable:
        return {"?": "the result would not be valid MLIR"}
    analysis = after.unit.analysis
    given_up = {function.name for function, _ in before.unit.analysis.incomplete}
    harm = {
        f.name: "the result could not be checked" for f, _ in analysis.incomplete if f.name not in given_up
    }
    # A function that takes its argument over may as well return it as free it.
    unconventional = {fault.function.name for fault in before.unit.analysis.of_kind(*CONVENTIONS)}
    for fault in filter(after.is_new, analysis.faults):
        if fault.kind in CONVENTIONS and fault.function.name in unconventional:
            continue
        rule = mark_of_fault(fault)[0].lower().replace("_", "-")
        harm.setdefault(fault.function.name, f"the result would have a {rule} finding on {fault.name}")
    return harm


def _in(function: str) -> str:
    return f" in {function}" if function else ""
