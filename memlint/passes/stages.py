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

from memlint.syntax.dumps import Dump, Key, Piece, When


class Stage(NamedTuple):
    when: When
    flag: str
    functions: dict[Key, Piece]
    # The whole module was seen, so a function that is missing does not exist.
    is_whole: bool


class _Held(NamedTuple):
    step: tuple[When, str]
    # A model of one function can be dumped hundreds of times in a row.
    packed: bytes


class Stager:
    def __init__(self) -> None:
        self.functions: dict[Key, Piece] = {}
        self.has_loose_ops = False
        self._held: dict[str, deque[_Held]] = defaultdict(deque)

    def stages(self, dumps: Iterable[Dump]) -> Iterator[Stage]:
        for number, dump in enumerate(dumps):
            self.has_loose_ops |= dump.has_loose_ops
            is_nested = dump.is_function or any(key.scope == dump.subject != "" for key in self.functions)
            # With module scope, the first dump shows the other functions as they were at the start.
            if dump.may_be_whole and not (is_nested and number):
                yield from self._replay()
                self.functions = dump.functions
                yield Stage(dump.when, dump.flag, self.functions, is_whole=True)
            else:
                self._hold(dump)
        yield from self._replay()

    def _hold(self, dump: Dump) -> None:
        if dump.is_function:
            own = {key: piece for key, piece in dump.functions.items() if key.name == dump.subject}
            dump = dump._replace(functions=own)
        packed = zlib.compress(pickle.dumps(dump), level=1)
        self._held[dump.subject].append(_Held((dump.when, dump.flag), packed))

    def _replay(self) -> Iterator[Stage]:
        queues, self._held = list(self._held.values()), defaultdict(deque)
        while queues := [queue for queue in queues if queue]:
            # Dumps may have been left out where nothing changed; the longest queue lacks the fewest.
            step = max(queues, key=len)[0].step
            self.functions = dict(self.functions)
            scopes = {key.name: key.scope for key in sorted(self.functions, reverse=True)}
            for queue in queues:
                if queue[0].step == step:
                    self._apply(pickle.loads(zlib.decompress(queue.popleft().packed)), scopes)
            yield Stage(*step, self.functions, is_whole=False)

    def _apply(self, dump: Dump, scopes: dict[str, str]) -> None:
        if not dump.is_function:
            self.functions = {key: p for key, p in self.functions.items() if key.scope != dump.subject}
        for (scope, name), piece in dump.functions.items():
            home = scopes.get(name, "") if dump.is_function else dump.subject
            self.functions[Key(scope or home, name)] = piece
