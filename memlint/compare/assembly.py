"""Picks the symbols that a pass makes it necessary to analyse again, and puts them together as a program."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate

from memlint.checking.checker import Checker
from memlint.findings import Place
from memlint.syntax.dumps import Address, DumpedSymbol, Symbols, alias_definitions
from memlint.syntax.source import Source
from memlint.unit import Unit


def changed(old: Symbols, new: Symbols) -> set[str]:
    """A symbol that was dumped alone has not changed by turning up in its module."""
    names = {key[-1].name for key in old.keys() & new.keys() if not old[key].is_same_code(new[key])}
    gone = {key[-1]: old[key] for key in old.keys() - new.keys() if not old[key].is_container}
    for key in new.keys() - old.keys():
        was = gone.pop(key[-1], None)
        if not (new[key].is_container or (was and was.is_same_code(new[key]))):
            names.add(key[-1].name)
    return names | {part.name for part in gone}


def affected(old: Symbols, new: Symbols) -> set[str]:
    """The names of the symbols that differ, and of all that calls and globals connect with them."""
    names, symbols = changed(old, new), [*old.items(), *new.items()]
    named = [(key[-1].name, symbol) for key, symbol in symbols if not symbol.is_container]
    carriers = {name for name, symbol in named if not symbol.is_declaration} | names
    links = [(name, other) for name, it in named for other in it.mentions & carriers if other != name]
    if all((one in names) == (other in names) for one, other in links):
        return names
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph(links)
    return names.union(*(group for group in nx.connected_components(graph) if group & names))


def assemble(symbols: Symbols, names: set[str], checker: Checker) -> Iterator[Unit]:
    """The functions of these names in their modules, with what they refer to. Places are those of the log."""
    chosen = {key: it for key, it in symbols.items() if it.has_body and key[-1].name in names}
    needed = {name for symbol in chosen.values() for name in symbol.mentions}
    members: dict[Address, dict[Address, None]] = defaultdict(dict)
    for key, symbol in symbols.items():
        if key in chosen or symbol.is_declaration or (key[-1].name in needed and not symbol.is_container):
            for depth in range(len(key)):
                members[key[:depth]][key[: depth + 1]] = None

    def within(scope: Address) -> Iterator[DumpedSymbol]:
        for key in members[scope]:
            yield (symbol := symbols[key])
            if symbol.closing is not None:
                yield from within(key)
                yield replace(symbol, text=symbol.closing)

    if chosen:
        yield from checker.units(_Assembled([symbol for symbol in within(()) if symbol.text]))


class _Assembled(Source):
    def __init__(self, symbols: list[DumpedSymbol]) -> None:
        self._parts = [DumpedSymbol(alias_definitions(symbols), symbols[0].path, 1, {}), *symbols]
        super().__init__(symbols[0].path, "".join(part.text for part in self._parts))
        self._starts = list(accumulate((len(part.text) for part in self._parts[:-1]), initial=0))
        self._own_line = super().line_of
        self._shifts = [
            it.line - self._own_line(at) for it, at in zip(self._parts, self._starts, strict=True)
        ]

    def line_of(self, offset: int) -> int:
        return self._own_line(offset) + self._shifts[bisect_right(self._starts, offset) - 1]

    def position(self, offset: int) -> tuple[int, int]:
        return self.line_of(offset), offset - self.line_starts[self._own_line(offset) - 1] + 1

    def place(self, start: int, end: int) -> Place:
        part = self._parts[bisect_right(self._starts, start) - 1]
        return super().place(start, end)._replace(path=part.path)
