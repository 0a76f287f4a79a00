"""What the variables of a diagram say about integers, in groups that share no unknown."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import NamedTuple

from memlint.checks.ownership.logic import Bit, Logic, support
from memlint.checks.ownership.symbols import Atom, Quantity
from memlint.core.arithmetic import Calculation
from memlint.passes.partition import Partition


class Claim(NamedTuple):
    """low <= x - y <= high"""

    x: Quantity
    y: Quantity | None
    low: int | None
    high: int | None


class Fact(NamedTuple):
    when: Bit
    claim: Claim


class Group(NamedTuple):
    # By variable.
    atoms: dict[int, Atom]
    # Each equals one of its choices.
    chosen: list[Quantity]

    def facts(self, logic: Logic, site: int) -> list[Fact]:
        facts = []
        for x, y, limit, holds in self.atoms.values():
            facts += [Fact(holds, Claim(x, y, None, limit)), Fact(~holds, Claim(x, y, limit + 1, None))]
        for symbol in self.chosen:
            facts += [Fact(when, Claim(symbol, it, more, more)) for when, (it, more) in symbol.choices]
        return [Fact(logic.at_site(when, site), claim) for when, claim in facts]


def groups(atoms: Mapping[int, Atom], variables: Iterable[int]) -> list[Group]:
    """Of these variables, and of those that choose the operands of what they compare."""
    found = {variable: atoms[variable] for variable in sorted(variables, reverse=True) if variable in atoms}
    partition = Partition[Hashable]()
    seen: dict[Quantity, None] = {}
    walked: set[Bit] = set()
    pending = [side for atom in found.values() for side in atom.sides]
    for symbol in pending:
        if symbol in seen:
            continue
        seen[symbol] = None
        sources = [*symbol.operands, *(value.symbol for _, value in symbol.choices if value.symbol)]
        pending += sources
        if symbol.step and symbol.frame.loop:
            # The counters of a loop move together.
            partition.join(symbol, symbol.frame)
            sources += [start.symbol for start in symbol.starts if start.symbol]
        for source in sources:
            partition.join(symbol, source)
        for variable in sorted(
            {variable for when, _ in symbol.choices for variable in support(when, walked)}
        ):
            if variable in atoms and variable not in found:
                found[variable] = atoms[variable]
                pending += atoms[variable].sides
    for atom in found.values():
        partition.join(atom.x, atom.y or atom.x)
    grouped: dict[Hashable, Group] = defaultdict(lambda: Group({}, []))
    for variable, atom in found.items():
        grouped[partition.find(atom.x)].atoms[variable] = atom
    for symbol in seen:
        if symbol.choices:
            grouped[partition.find(symbol)].chosen.append(symbol)
    return list(grouped.values())


def are_entangled(atoms: Iterable[Atom], node_of: Callable[[Quantity], Hashable] = lambda it: it) -> bool:
    """Whether some answers to the comparisons may contradict each other, though the diagrams allow them.

    Differences of plain unknowns cannot, unless they form a cycle. Symbols with one node count as one,
    and those whose node is None as constants.
    """
    partition = Partition[Hashable]()
    links: dict[tuple[Quantity, Quantity | None], None] = dict.fromkeys((atom.x, atom.y) for atom in atoms)
    pending = [side for link in links for side in link if side]
    for symbol in pending:
        if node_of(symbol) is None:
            continue
        if isinstance(symbol.how, Calculation) or symbol.choices:
            return True
        if symbol.is_size:
            links[symbol, None] = None
        operands = [operand for operand in symbol.operands if (symbol, operand) not in links]
        links |= dict.fromkeys((symbol, operand) for operand in operands)
        pending += operands
    nodes = ((node_of(x), y and node_of(y)) for x, y in links)
    return not all(partition.join(*pair) for pair in nodes if pair != (None, None))
