"""Puts the condition of a fault into words."""

from collections import ChainMap
from collections.abc import Callable

from memlint.checks.ownership.contexts import Route
from memlint.checks.ownership.frames import Decision
from memlint.checks.ownership.logic import Bit, support
from memlint.core.graph import Says, Wording

MAX_CLAUSES = 8
_MAX_DECISIONS = 200


def witness(chain: list[Route], line_of: Callable[[int], int]) -> tuple[str, ...]:
    """The clauses of each function in a chain of calls, from the outermost, which is last, inwards."""
    clauses: dict[str, None] = {}
    for link, caller in reversed(list(zip(chain, [*chain[1:], None], strict=True))):
        if not link.condition.valid():
            where = f" in {link.run.function.name}" if len(chain) > 1 else ""
            clauses |= dict.fromkeys(_clauses(_decisions(link, _arguments(link, caller)), where, line_of))
    return abridged([*clauses])


def abridged(clauses: list[str], is_complete: bool = True) -> tuple[str, ...]:
    if len(clauses) > MAX_CLAUSES or not is_complete:
        return (*clauses[: MAX_CLAUSES - 1], "further conditions hold")
    return tuple(clauses)


def decisions(chain: list[Route]) -> tuple[tuple[Wording | str, bool], ...]:
    """The conditions in the innermost function, and whether each holds."""
    if chain[0].condition.valid():
        return ()
    made = _decisions(chain[0], _arguments(chain[0], chain[1] if len(chain) > 1 else None))
    return tuple((decision.wording, truth) for decision, truth in made.items())


def _arguments(link: Route, caller: Route | None) -> Bit:
    """One set of arguments that the caller passes on its way."""
    logic = link.run.logic
    passed = logic.true
    if caller and caller.event.inputs:
        path = caller.condition
        for variable, fact in link.run.frames.inputs.items():
            answer = caller.run.logic.at_site(
                caller.event.inputs.get(fact, caller.run.logic.false), caller.site or 0
            )
            holds = (path & answer).satisfiable()
            path &= answer if holds else ~answer
            passed &= logic.variable(variable) if holds else ~logic.variable(variable)
    return passed


def _decisions(link: Route, arguments: Bit) -> dict[Decision, bool]:
    """A few decisions that lead to the event."""
    logic, frames, site = link.run.logic, link.run.frames, link.site or 0
    known = ChainMap(frames.decisions, frames.implied_decisions)

    def visible(function: Bit) -> Bit:
        return logic.forget(logic.at_site(function, site), lambda variable: variable not in known)

    fault, stopped = visible(link.condition), link.run.stopped_before(link.event, site)
    harmless = fault.imp_strict(visible(link.event.frame.certainties() & ~stopped))
    # That the process has not ended goes without saying.
    if not ((alive := fault.exists(logic.cube(support(stopped)))) & harmless).satisfiable():
        fault = alive
    relevant = dict.fromkeys(
        known[variable] for variable in sorted(support(fault), key=logic.age.__getitem__)
    )
    path = link.condition & arguments if (link.condition & arguments).satisfiable() else link.condition
    literals: dict[Decision, Bit] = {}
    truths: dict[Decision, bool] = {}
    for decision in list(relevant)[-_MAX_DECISIONS:]:
        holds = logic.at_site(decision.holds, site)
        # The shortest story has a loop's first trip, and no second.
        prefers_false = not isinstance(decision.wording, str) and decision.wording.if_true in _LONGER
        truth = not holds.imp_strict(path).satisfiable() if prefers_false else (path & holds).satisfiable()
        literals[decision], truths[decision] = holds if truth else ~holds, truth
        path &= literals[decision]
    # That a switch takes one case says that it takes no other.
    positive = logic.all(literal for decision, literal in literals.items() if truths[decision])
    for decision in [d for d, truth in truths.items() if not truth]:
        if not literals[decision].imp_strict(positive).satisfiable():
            del literals[decision], truths[decision]
    # Drop each decision that could just as well go the other way.
    for decision in list(literals) if len(literals) <= 3 * MAX_CLAUSES else ():
        others = logic.all(literal for other, literal in literals.items() if other is not decision)
        if not (others & ~literals[decision] & harmless).satisfiable():
            del literals[decision], truths[decision]
    return truths


_LONGER = (Says.REPEATS, Says.LATER_TRIP)
# What a second clause on a loop makes of "it runs at least once".
_IF_IT_RUNS = {
    Says.REPEATS: Says.REPEATS,
    Says.LATER_TRIP: Says.LATER_TRIP,
    Says.FIRST_TRIP: Says.FIRST_TRIP,
    Says.NO_REPEAT: Says.RUNS_ONCE,
}


def _clauses(decisions: dict[Decision, bool], where: str, line_of: Callable[[int], int]) -> list[str]:
    said: dict[tuple[str, int], None] = {}
    for (_, wording), truth in decisions.items():
        if isinstance(wording, str):
            said[f"{wording} is {'true' if truth else 'false'}{where}", 0] = None
            continue
        text = wording.if_true if truth else wording.if_false
        line = line_of(wording.op.start) if wording.op else 0
        if text in _IF_IT_RUNS and (Says.RUNS, line) in said:
            del said[Says.RUNS, line]
            text = _IF_IT_RUNS[Says(text)]
        said[text + where if text[0] == "%" else text, line] = None
    return [text.replace("{}", str(line)) for text, line in said]
