"""Turns a stream of dumps into the states that the whole program goes through.

A nested pipeline takes one function or inner module through all its passes before the next, or several at
once on threads. So such dumps are held until an outermost op follows, and are then replayed pass by pass.
Dumps of ops that lie within one another keep their order.
"""

import pickle
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import reduce
from itertools import groupby, takewhile
from typing import NamedTuple

from memlint.compare.changes import common
from memlint.compare.nesting import Locator, Tree
from memlint.syntax.dumps import Address, Dump, Symbols
from memlint.syntax.headers import When


class Stage(NamedTuple):
    when: When
    flag: str
    symbols: Symbols
    # The pass that the same ops were last dumped before; empty if they were dumped after it.
    running: str
    # A function that is new here was made by the pass, and is not merely dumped for the first time.
    knows_input: bool


class _Held(NamedTuple):
    when: When
    flag: str
    address: Address
    knows_input: bool
    # A model of one function can be dumped hundreds of times in a row.
    packed: bytes


class _Batch(NamedTuple):
    """Dumps of one pass on ops that lie side by side."""

    when: When
    flag: str
    # As in a stage; None for the first dump of its ops.
    running: str | None
    dumps: list[_Held]


class Stager:
    def __init__(self) -> None:
        self.has_loose_ops = False
        # The pass that had begun, and not ended, when the log did.
        self.unfinished = ""
        self._locator, self._tree = Locator(), Tree()
        self._held: list[_Held] = []
        self._running = ""
        self._has_seen_module = False

    def stages(self, dumps: Iterable[Dump]) -> Iterator[Stage]:
        for dump in dumps:
            self.has_loose_ops |= dump.has_loose_ops
            if dump.function and not self._has_seen_module:
                # With module scope, the first dump shows the other functions as they were at the start.
                yield from self._take(dump._replace(when=When.BEFORE, flag="", function=""))
            yield from self._take(dump)
        yield from self._replay()

    def _take(self, dump: Dump) -> Iterator[Stage]:
        symbols, replaced, is_known = self._locator.place(dump)
        if own := {
            at: it for at, it in symbols.items() if dump.function and at[-1][:2] == ("", dump.function)
        }:
            symbols, replaced = own, []
        address = next(iter(symbols))
        if len(address) > 1 or not dump.is_container:
            packed = zlib.compress(pickle.dumps((symbols, replaced)), level=1)
            self._held.append(_Held(dump.when, dump.flag, address, self._has_seen_module, packed))
            return
        undumped = self._undumped(symbols)
        self._tree.put(undumped, [])
        yield from self._replay()
        self._tree.put(symbols, [*replaced, *undumped])
        self._has_seen_module = True
        yield self._stage(dump.when, dump.flag, None, is_known or self._renames(replaced))
        self.unfinished = self._running

    def _renames(self, replaced: list[Address]) -> bool:
        """Whether a module takes the place of another, which it does not hold."""
        return any(
            top[0].op == replaced[0][0].op and not self._tree.namesakes[top[0][:2]] for top in replaced[1:]
        )

    def _undumped(self, module: Symbols) -> Symbols:
        """A callee or a global may first be seen in a module, but was there all along."""
        loose = [held for held in self._held if len(held.address) == 1]
        dumped = {held.address[0].name for held in loose}
        others = {
            at[-1].name: at for at, it in module.items() if at[-1].name not in dumped and not it.is_container
        }
        pending = [name for held in loose for it in _unpack(held)[0].values() for name in it.mentions]
        undumped: Symbols = {}
        for name in pending:
            if address := others.pop(name, None):
                undumped[address[-1:]] = module[address]
                pending += module[address].mentions
        return undumped

    def _replay(self) -> Iterator[Stage]:
        held, self._held = self._held, []
        for when, flag, running, dumps in _in_order(held, 0):
            for dump in dumps:
                self._tree.put(*_unpack(dump))
            yield self._stage(when, flag, running, all(dump.knows_input for dump in dumps))
        if held:
            self.unfinished = _unfinished(held)

    def _stage(self, when: When, flag: str, running: str | None, knows_input: bool) -> Stage:
        earlier, self._running = self._running, flag if when is When.BEFORE else ""
        return Stage(
            when, flag, dict(self._tree.symbols), earlier if running is None else running, knows_input
        )


def _unpack(held: _Held) -> tuple[Symbols, list[Address]]:
    unpacked: tuple[Symbols, list[Address]] = pickle.loads(zlib.decompress(held.packed))
    return unpacked


def _in_order(dumps: list[_Held], depth: int) -> list[_Batch]:
    """The dumps are of one op at that depth, and of ops within it."""
    batches: list[_Batch] = []
    for is_own, run in groupby(dumps, lambda dump: len(dump.address) == depth):
        if is_own:
            following = [_Batch(dump.when, dump.flag, None, [dump]) for dump in run]
        else:
            members = defaultdict(list)
            for dump in run:
                members[dump.address[depth]].append(dump)
            following = reduce(_side_by_side, (_in_order(it, depth + 1) for it in members.values()))
        for batch in following:
            if batches and batch.running is None:
                batch = batch._replace(running=batches[-1].flag if batches[-1].when is When.BEFORE else "")
            batches.append(batch)
    return batches


def _side_by_side(ones: list[_Batch], others: list[_Batch]) -> list[_Batch]:
    """Two ops may go through different passes, and dumps may have been left out where nothing changed."""
    old, new = ([(batch.when, batch.flag) for batch in batches] for batches in (ones, others))
    pairs = enumerate(range(len(old))) if old == new else common(old, new).items()
    alike = [(at, to) for at, to in pairs if _follow_one_pass(ones[at], others[to])]
    merged: list[_Batch] = []
    next_one = next_other = 0
    for at, to in (*alike, (len(ones), len(others))):
        # A pass ends before the next one begins.
        ending = [*takewhile(lambda batch: batch.when is not When.BEFORE, others[next_other:to])]
        merged += (*ending, *ones[next_one:at], *others[next_other + len(ending) : to])
        if at < len(ones):
            ones[at].dumps.extend(others[to].dumps)
            # If any op was dumped after the last pass, that pass has its row already.
            said = [batch.running for batch in (ones[at], others[to]) if batch.running is not None]
            merged.append(ones[at]._replace(running=min(said, default=None)))
        next_one, next_other = at + 1, to + 1
    return merged


def _follow_one_pass(one: _Batch, other: _Batch) -> bool:
    """What a dump before a pass shows is the work of the pass before that."""
    return one.when is not When.BEFORE or not (one.running and other.running) or one.running == other.running


def _unfinished(dumps: list[_Held]) -> str:
    """On threads, the other ops go on after one is stuck, and leave it behind."""
    begun: dict[Address, list[str]] = defaultdict(list)
    last = {dump.address: dump for dump in dumps}
    for dump in dumps:
        begun[dump.address] += [dump.flag] * (dump.when is When.BEFORE)
    ahead = begun[dumps[-1].address]
    behind = (
        last[address]
        for address, flags in begun.items()
        if address[:-1] == dumps[-1].address[:-1] and len(flags) < len(ahead) and flags == ahead[: len(flags)]
    )
    stuck = next((dump for dump in behind if dump.when is When.BEFORE), dumps[-1])
    return stuck.flag if stuck.when is When.BEFORE else ""
