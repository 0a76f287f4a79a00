"""Finds the op that a dump shows. A nested pass prints only its own op, and not where that stands."""

from collections import defaultdict
from itertools import islice

from memlint.syntax.dumps import MODULE, Address, Dump, Symbols, vacancy
from memlint.syntax.headers import When

# So many of a module's symbols are enough to tell it from its namesakes.
_PROBES = 8
# That one pass runs twice in a row on an op is about as unlikely as so many more changed lines.
_REPEAT_COST = 4


class Tree:
    """A program's symbols. Until its outermost module has been dumped, there may be several at the top."""

    def __init__(self) -> None:
        self.symbols: Symbols = {}
        self.members: dict[Address, dict[Address, None]] = defaultdict(dict)
        self.namesakes: dict[tuple[str, str], dict[Address, None]] = defaultdict(dict)

    def put(self, symbols: Symbols, replaced: list[Address]) -> None:
        for address in replaced:
            self._remove(address)
        for address, symbol in symbols.items():
            # In a log that was pieced together, an op's module may be gone by now.
            if len(address) > 1 and address[:-1] not in self.symbols:
                continue
            self.symbols[address] = symbol
            self.members[address[:-1]][address] = self.namesakes[address[-1][:2]][address] = None

    def _remove(self, address: Address) -> None:
        if self.symbols.pop(address, None):
            for member in list(self.members.get(address, ())):
                self._remove(member)
            del self.members[address[:-1]][address], self.namesakes[address[-1][:2]][address]


def _probes(dump: Dump) -> list[Address]:
    """Some of its functions or, for lack of any, of its other symbols, which are often alike everywhere."""
    inner = {at[1:]: it for at, it in dump.symbols.items() if len(at) > 1 and not it.is_container}
    functions = [at for at, symbol in inner.items() if symbol.has_body and not at[-1].op]
    return [*islice(functions or inner, _PROBES)]


class Locator:
    """Is given the dumps in the order of the log."""

    def __init__(self) -> None:
        self.tree = Tree()
        self._first: tuple[When, str] | None = None
        # The last dump of each op.
        self._last: dict[Address, tuple[When, str]] = {}
        # The passes that have had no dump after them.
        self._begun: set[tuple[Address, str]] = set()
        # For a pass and an op that has namesakes: the code from which it has made this code before.
        self._sources: dict[tuple[str, int], int] = {}

    def place(self, dump: Dump) -> tuple[Symbols, list[Address], bool]:
        """Its symbols by their full addresses, what they replace, and whether that was all seen before."""
        self._first = self._first or (dump.when, dump.flag)
        known = self._find(dump)
        address = known or vacancy(self.tree.symbols, (), dump.root)
        symbols = {address + within[1:]: symbol for within, symbol in dump.symbols.items()}
        replaced = [address]
        is_known = bool(known)
        if len(address) == 1 and dump.is_container:
            # What was taken for the top may turn out to lie within this one.
            inner = {within[-1][:2] for within in dump.symbols if len(within) > 1}
            others = [top for top in self.tree.members[()] if top != address]
            replaced += (top for top in others if self._is_superseded(top, dump, inner))
            has_stayed = not symbols.keys().isdisjoint(self._definitions(address))
            is_known = is_known and (has_stayed or not self._shares(address, inner))
        self.tree.put(symbols, replaced)
        self._last[address] = dump.when, dump.flag
        (self._begun.add if dump.when is When.BEFORE else self._begun.discard)((address, dump.flag))
        return symbols, replaced, is_known

    def _find(self, dump: Dump) -> Address | None:
        fitting = list(self.tree.namesakes[dump.root[:2]])
        if dump.is_outermost:
            return next((address for address in fitting if len(address) == 1), None)
        probes = _probes(dump)
        if len(fitting) > 1:
            ranks = {address: self._rank(address, dump, probes) for address in fitting}
            best = max(ranks.values())
            fitting = [address for address in fitting if ranks[address] == best]
        if not fitting:
            return None
        address = fitting[0] if len(fitting) == 1 else self._most_alike(fitting, dump)
        # Modules without names, side by side, each begin with the first pass.
        is_stranger = dump.is_container and not dump.root.name and not self._overlap(address, probes)
        return (
            None if is_stranger and len(address) == 1 and (dump.when, dump.flag) == self._first else address
        )

    def _rank(self, address: Address, dump: Dump, probes: list[Address]) -> tuple[int, ...]:
        overlap, is_after = self._overlap(address, probes), dump.when is not When.BEFORE
        has_begun = is_after and (address, dump.flag) in self._begun
        has_just_begun = is_after and self._last.get(address) == (When.BEFORE, dump.flag)
        return overlap > 0, has_begun, overlap, has_just_begun, dump.is_container and len(address) == 1

    def _overlap(self, address: Address, probes: list[Address]) -> int:
        return sum(address + within in self.tree.symbols for within in probes)

    def _most_alike(self, fitting: list[Address], dump: Dump) -> Address:
        """Twins go through the same changes, so what one of them has become shows what the other will."""
        new = {line for symbol in dump.symbols.values() for line in symbol.plain_lines}
        change = dump.flag, hash(frozenset(new))
        olds = {address: self._lines(address) for address in fitting}

        def rank(address: Address) -> tuple[bool, int]:
            old, is_repeated = olds[address], self._last.get(address) == (dump.when, dump.flag)
            return self._sources.get(change) == hash(old), -len(old ^ new) - _REPEAT_COST * is_repeated

        best = max(fitting, key=rank)
        self._sources.setdefault(change, hash(olds[best]))
        return best

    def _lines(self, address: Address) -> frozenset[int]:
        members = self.tree.members.get(address, ())
        return self.tree.symbols[address].plain_lines.union(*map(self._lines, members))

    def _is_superseded(self, top: Address, dump: Dump, inner: set[tuple[str, str]]) -> bool:
        part, root = top[0], dump.root
        if dump.is_outermost or (part.name and part[:2] in inner):
            return True
        if part.op == MODULE:
            # A pass may give the module its name, or take it away.
            return root.op == MODULE and not (part.name and root.name) and self._shares(top, inner)
        return root[:2] == (MODULE, "")

    def _shares(self, address: Address, inner: set[tuple[str, str]]) -> bool:
        return any(member[-1][:2] in inner for member in self._definitions(address))

    def _definitions(self, address: Address) -> list[Address]:
        return [it for it in self.tree.members.get(address, ()) if not self.tree.symbols[it].is_declaration]
