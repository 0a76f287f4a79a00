"""Makes repairs and checks the text again. Those of a function that comes out worse are withdrawn."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import partial

from memlint.checks.ownership.faults import Fault, FaultKind
from memlint.fixes.editing.editor import Editor
from memlint.fixes.editing.text import Change
from memlint.fixes.planning.clones import remove_clones
from memlint.fixes.planning.leaks import free_leaks
from memlint.fixes.planning.wrong_frees import drop_frees
from memlint.fixes.rewrites import Defect, Repair
from memlint.fixes.versions import WRONG_FREES, Version
from memlint.predict.removal import CONVENTIONS
from memlint.unit import Unit

# One repair can make room for another, as when a clone that is now freed proves redundant.
_ROUNDS = 9
# Each try is another check of the text, as is each round of taking frees away.
_TRIES, _DROPPING_ROUNDS = 4, 12

# The number of a chunk, and the name of a function in it.
Key = tuple[int, str]
# The next version, and how many findings it is meant to fix in each function.
Attempt = tuple[Version, Counter[Key]]
Planner = Callable[[Version, Unit], Iterable[Repair]]


def _plan_leaks(
    is_chosen: Callable[[Version, Fault], bool], version: Version, unit: Unit
) -> Iterable[Repair]:
    leaks = [leak for leak in unit.analysis.of_kind(FaultKind.LEAK) if is_chosen(version, leak)]
    return free_leaks(unit, leaks, version.scope.unsafe)


def _wrong_frees(version: Version, unit: Unit) -> list[Fault]:
    return [it for it in unit.analysis.of_kind(*WRONG_FREES) if version.is_wanted(it) or version.is_new(it)]


class Repairer:
    def __init__(self, version: Version) -> None:
        self.version = version
        self.fixed = 0
        # What this round has left alone, and why.
        self.excuses: dict[str, None] = {}

    def repair_all(self) -> Version:
        steps: list[Callable[[dict[Key, str]], Attempt]] = [self.move_frees] * self.version.scope.unsafe
        steps.append(partial(self._attempt, lambda version, unit: remove_clones(unit, version.wanted)))
        steps.append(partial(self._attempt, partial(_plan_leaks, Version.is_wanted)))
        withdrawn: list[dict[Key, str]] = [{} for _ in steps]
        for _ in range(_ROUNDS):
            self.excuses.clear()
            progress = []
            with self.version.keeping_findings():
                progress = [self.verified(*pair) for pair in zip(steps, withdrawn, strict=True)]
            if not (any(progress) and self.version.wanted):
                break
        for (_, name), cause in (item for causes in withdrawn for item in causes.items()):
            self.excuses[f"the fix{name and ' in '}{name} was withdrawn, because {cause}"] = None
        self.version.outcome.fixed = self.fixed
        self.version.outcome.notices += (f"{self.version.source.path}: {excuse}" for excuse in self.excuses)
        return self.version

    def verified(self, step: Callable[[dict[Key, str]], Attempt], withdrawn: dict[Key, str]) -> bool:
        """Takes the step in all functions but those where it does harm, which join the `withdrawn`."""
        for tries_left in reversed(range(_TRIES)):
            after, fixed = step(withdrawn)
            if after is self.version:
                break
            if not (harm := _harm(self.version, after)):
                self.version = after
                self.fixed += fixed.total()
                return True
            # Harm to a function that was not changed may be the doing of any other in its chunk.
            chunks = {number: cause for (number, _), cause in harm.items()}
            blamed = tries_left and [key for key in harm if key in fixed]
            for key in blamed or [key for key in fixed if key[0] in chunks] or fixed:
                withdrawn[key] = harm.get(key) or chunks.get(key[0]) or next(iter(harm.values()))
        return False

    def _attempt(self, plan: Planner, spared: dict[Key, str], version: Version | None = None) -> Attempt:
        version = version or self.version
        changes: list[Change] = []
        cured: set[Defect] = set()
        fixed: Counter[Key] = Counter()
        for number, unit in version.readable():
            repairs = [it for it in plan(version, unit) if (number, it.function.name) not in spared]
            for repair in repairs:
                self.excuses |= dict.fromkeys(repair.excuses)
                if repair.rewrites:
                    cured.update(repair.defects)
                    fixed[number, repair.function.name] += len(repair.defects)
            if rewrites := [rewrite for repair in repairs for rewrite in repair.rewrites]:
                changes += Editor(unit).changes(rewrites)
        return version.edited(changes, cured) if changes else version, fixed

    def move_frees(self, spared: dict[Key, str]) -> Attempt:
        """Drops the frees that are to blame. The fix of the leaks that follow puts them where they belong."""

        def count(version: Version) -> Counter[Key]:
            keys = (
                (n, it.function.name) for n, unit in version.readable() for it in _wrong_frees(version, unit)
            )
            return Counter(key for key in keys if key not in spared)

        version = self.version
        for _ in range(_DROPPING_ROUNDS):
            after, _ = self._attempt(lambda v, unit: drop_frees(unit, _wrong_frees(v, unit)), spared, version)
            if after is version:
                break
            version = after
        if version is self.version:
            return version, Counter()
        before, left = count(self.version), count(version)
        fixed = Counter({key: max(total - left[key], 0) for key, total in before.items()})
        return self._attempt(partial(_plan_leaks, Version.is_new), spared, version)[0], fixed


def _harm(before: Version, after: Version) -> dict[Key, str]:
    """What is wrong with each function that a change made worse."""
    harm = {}
    readable = dict(after.readable())
    for number, old in before.readable():
        if not (new := readable.get(number)):
            harm[number, "?"] = "the result would not be valid MLIR"
            continue
        given_up = {function.name for function, _ in old.analysis.incomplete}
        for name in {function.name for function, _ in new.analysis.incomplete} - given_up:
            harm[number, name] = "the result could not be checked"
        # A function that takes its argument over may as well return it as free it.
        unconventional = {fault.function.name for fault in old.analysis.of_kind(*CONVENTIONS)}
        for fault in filter(after.is_new, new.analysis.faults):
            if not (fault.kind in CONVENTIONS and fault.function.name in unconventional):
                cause = (
                    f"the result would have a new {fault.kind.name.lower().replace('_', ' ')} of {fault.name}"
                )
                harm.setdefault((number, fault.function.name), cause)
    return harm
