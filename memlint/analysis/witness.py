"""Puts the condition of a fault into words."""

from collections.abc import Callable

from memlint.analysis.contexts import Activation
from memlint.analysis.frames import Decision
from memlint.analysis.logic import Bit, support

MAX_CLAUSES = 8
_MAX_DECISIONS = 200


def witness(activation: Activation, line_of: Callable[[int], int], within: Bit) -> list[str]:
    """A few decisions that lead to the activation's event, chosen among those that `within` allows."""
    run, condition = activation.run, activation.condition
    if condition.valid():
        return []
    logic, known = run.logic, run.frames.decisions

    def at_site(function: Bit) -> Bit:
        return logic.at_site(function, activation.site or 0)

    def visible(function: Bit) -> Bit:
        return logic.forget(function, lambda variable: variable not in known)

    fault = visible(condition)
    harmless = fault.imp_strict(visible(at_site(activation.event.frame.context()[1])))
    decisions = list(dict.fromkeys(known[variable] for variable in sorted(support(fault), reverse=True)))
    chosen: dict[Decision, tuple[Bit, bool]] = {}
    path = condition & within if (condition & within).satisfiable() else condition
    for decision in decisions[:_MAX_DECISIONS]:
        holds = at_site(decision.holds)
        truth = (path & holds).satisfiable()
        chosen[decision] = (holds if truth else ~holds, truth)
        path &= chosen[decision][0]
    # Drop each decision that could just as well go the other way.
    for decision in list(chosen) if len(chosen) <= 3 * MAX_CLAUSES else ():
        others = logic.all(literal for other, (literal, _) in chosen.items() if other is not decision)
        if not (others & ~chosen[decision][0] & harmless).satisfiable():
            del chosen[decision]
    return [_clause(decision, truth, line_of) for decision, (_, truth) in chosen.items()]


def _clause(decision: Decision, truth: bool, line_of: Callable[[int], int]) -> str:
    wording = decision.wording
    if isinstance(wording, str):
        return f"{wording} is {'true' if truth else 'false'}"
    return (wording.if_true if truth else wording.if_false).format(line_of(wording.op.start))
