"""Terms that only choose among constants."""

from collections import defaultdict

from memlint.core.flow import Flow
from memlint.core.graph import Kind, Term

MAX_CONSTANTS = 16


def possible_constants(term: Term) -> list[int]:
    """The numbers that a term can be, if it only ever chooses among a few constants."""
    numbers: set[int] = set()
    seen, pending = {term}, [term]
    for current in pending:
        if current.kind is Kind.CONSTANT:
            numbers.add(current.data)
        elif current.kind not in (Kind.PHI, Kind.SELECT, Kind.NOTHING) or len(numbers) > MAX_CONSTANTS:
            return []
        new = [option for option in current.options() if option not in seen]
        seen.update(new)
        pending += new
    return sorted(numbers)


def fold_choices(flow: Flow) -> None:
    """Makes a constant of each choice that is one, which cannot be told while its loop is still open."""
    choices = [param for node in flow.nodes if node.is_header for param in node.params]
    users: dict[Term, list[Term]] = defaultdict(list)
    seen = set(choices)
    for choice in choices:
        for option in choice.options():
            users[option].append(choice)
            if option.kind in (Kind.PHI, Kind.SELECT) and option not in seen:
                seen.add(option)
                choices.append(option)
    # None stands for more than one number.
    numbers = {term: term.data if term.kind is Kind.CONSTANT else None for term in users if term not in seen}
    pending = list(numbers)
    for term in pending:
        for user in users[term]:
            if user not in numbers or numbers[user] not in (numbers[term], None):
                numbers[user] = None if user in numbers else numbers[term]
                pending.append(user)
    for choice in choices:
        if numbers.get(choice) is not None:
            choice.kind, choice.args, choice.data = Kind.CONSTANT, (), numbers[choice]
