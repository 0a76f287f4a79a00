"""Turns a stream of dumps into the states that the whole program goes through.

A function pass dumps one function at a time, and a nested pipeline takes one function through all its passes
before the next, or several at once on threads. So such dumps are held until a module follows, and are then
replayed pass by pass.
"""

import pickle
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memlint.syntax.dumps import Dump, Key, Symbols
from memlint.syntax.headers import When


class Stage(NamedTuple):
    when: When
    flag: str
    symbols: Symbols
    # The whole module was seen, so a function that is missing does not exist.
    is_whole: bool


class _Held(NamedTuple):
    when: When
    flag: str
    # A model of one function can be dumped hundreds of times in a row.
    packed: bytes


class Stager:
    def __init__(self) -> None:
        self.has_loose_ops = False
        self._symbols: Symbols = {}
        self._held: dict[str, deque[_Held]] = defaultdict(deque)
        self._has_seen_whole = False
        # What the functions refer to that were dumped before any module.
        self._mentioned: set[str] = set()

    def stages(self, dumps: Iterable[Dump]) -> Iterator[Stage]:
        for dump in dumps:
            self.has_loose_ops |= dump.has_loose_ops
            if dump.may_be_whole and not dump.is_function and (scope := self._scope_of(dump)):
                self._hold(dump._replace(subject=scope))
            elif dump.may_be_whole and not dump.is_function:
                if not self._has_seen_whole:
                    self._add_undumped(dump)
                yield from self._replay()
                yield self._whole(dump)
            else:
                if dump.may_be_whole and not self._has_seen_whole:
                    # With module scope, the first dump shows the other functions as they were at the start.
                    yield self._whole(dump._replace(when=When.BEFORE, flag=""))
                self._hold(dump)
        yield from self._replay()

    def _scope_of(self, module: Dump) -> str:
        """Where a module stands that is dumped alone; empty for the outermost."""
        scopes = self._scopes()
        if module.subject:
            return module.subject if any(key.scope == module.subject for key in self._symbols) else ""
        homes = {scopes[key.name] for key in module.symbols if key.name in scopes}
        return homes.pop() if len(homes) == 1 and not any(key.scope for key in module.symbols) else ""

    def _whole(self, dump: Dump) -> Stage:
        self._symbols, self._has_seen_whole = dump.symbols, True
        return Stage(dump.when, dump.flag, dump.symbols, is_whole=True)

    def _hold(self, dump: Dump) -> None:
        if dump.is_function:
            dump = dump._replace(
                symbols={key: it for key, it in dump.symbols.items() if key.name == dump.subject}
            )
        if not self._has_seen_whole:
            self._mentioned.update(*(symbol.mentions for symbol in dump.symbols.values()))
        self._held[dump.subject].append(
            _Held(dump.when, dump.flag, zlib.compress(pickle.dumps(dump), level=1))
        )

    def _add_undumped(self, first_module: Dump) -> None:
        """A callee or a global may first be seen in a module, but was there all along."""
        undumped = {key.name: it for key, it in first_module.symbols.items() if key.name not in self._held}
        pending = list(self._mentioned)
        for name in pending:
            if symbol := undumped.pop(name, None):
                self._symbols[Key("", name)] = symbol
                pending += symbol.mentions

    def _replay(self) -> Iterator[Stage]:
        queues, self._held = list(self._held.values()), defaultdict(deque)
        while queues := [queue for queue in queues if queue]:
            # Dumps may have been left out where nothing changed. A pass ends before the next one begins, and
            # otherwise the longest queue lacks the fewest.
            when, flag, _ = max(queues, key=lambda queue: (queue[0].when is not When.BEFORE, len(queue)))[0]
            self._symbols = dict(self._symbols)
            scopes = self._scopes()
            for queue in queues:
                if queue[0][:2] == (when, flag):
                    self._apply(pickle.loads(zlib.decompress(queue.popleft().packed)), scopes)
            yield Stage(when, flag, self._symbols, is_whole=False)

    def _scopes(self) -> dict[str, str]:
        """The module of each name. The outermost is preferred."""
        return {key.name: key.scope for key in sorted(self._symbols, reverse=True)}

    def _apply(self, dump: Dump, scopes: dict[str, str]) -> None:
        if not dump.is_function:
            replaced = {dump.subject, *(key.scope for key in dump.symbols if key.scope)}
            self._symbols = {key: it for key, it in self._symbols.items() if key.scope not in replaced}
        for (scope, name), symbol in dump.symbols.items():
            home = scopes.get(name, "") if dump.is_function else dump.subject
            self._symbols[Key(scope or home, name)] = symbol
