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

from memlint.predict.reach import reachable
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
        self.has_loose_ops = False
        self._functions: dict[Key, Piece] = {}
        self._scopes: set[str] = set()
        self._held: dict[str, deque[_Held]] = defaultdict(deque)
        # What the functions refer to that were dumped before any module.
        self._mentioned: set[str] | None = set()

    def stages(self, dumps: Iterable[Dump]) -> Iterator[Stage]:
        for dump in dumps:
            self.has_loose_ops |= dump.has_loose_ops
            if not dump.is_function and dump.may_be_whole and dump.subject not in self._scopes:
                self._add_undumped(dump)
                yield from self._replay()
                yield self._whole(dump)
                continue
            if dump.may_be_whole and dump.is_function and self._mentioned is not None:
                # With module scope, the first dump shows the other functions as they were at the start.
                yield self._whole(dump._replace(when=When.BEFORE, flag=""))
            self._hold(dump)
        yield from self._replay()

    def _whole(self, dump: Dump) -> Stage:
        self._functions, self._mentioned = dump.functions, None
        self._scopes = {key.scope for key in dump.functions if key.scope}
        return Stage(dump.when, dump.flag, dump.functions, is_whole=True)

    def _hold(self, dump: Dump) -> None:
        if dump.is_function:
            own = {key: piece for key, piece in dump.functions.items() if key.name == dump.subject}
            dump = dump._replace(functions=own)
        if self._mentioned is not None:
            self._mentioned.update(*(piece.mentions() for piece in dump.functions.values()))
        packed = zlib.compress(pickle.dumps(dump), level=1)
        self._held[dump.subject].append(_Held((dump.when, dump.flag), packed))

    def _add_undumped(self, first_module: Dump) -> None:
        """A callee that no function pass changed may first be seen in a module, but was there all along."""
        if self._mentioned:
            undumped = {k.name: p for k, p in first_module.functions.items() if k.name not in self._held}
            called = reachable(self._mentioned, lambda n: undumped[n].mentions() if n in undumped else ())
            self._functions = {Key("", name): piece for name, piece in undumped.items() if name in called}

    def _replay(self) -> Iterator[Stage]:
        queues, self._held = list(self._held.values()), defaultdict(deque)
        while queues := [queue for queue in queues if queue]:
            # Dumps may have been left out where nothing changed; the longest queue lacks the fewest.
            step = max(queues, key=len)[0].step
            self._functions = dict(self._functions)
            scopes = {key.name: key.scope for key in sorted(self._functions, reverse=True)}
            for queue in queues:
                if queue[0].step == step:
                    self._apply(pickle.loads(zlib.decompress(queue.popleft().packed)), scopes)
            yield Stage(*step, self._functions, is_whole=False)

    def _apply(self, dump: Dump, scopes: dict[str, str]) -> None:
        if not dump.is_function:
            self._functions = {key: p for key, p in self._functions.items() if key.scope != dump.subject}
        for (scope, name), piece in dump.functions.items():
            home = scopes.get(name, "") if dump.is_function else dump.subject
            self._functions[Key(scope or home, name)] = piece
