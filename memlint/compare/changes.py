"""Which functions a pass changed, and which others must be analysed with them."""

import re
from collections import defaultdict
from typing import NamedTuple

from memlint.predict.reach import reachable
from memlint.syntax.dumps import Key, Piece
from memlint.syntax.scanner import STRING, nested

_ALIAS = re.compile(r"[#!][\w$.]+")
_LOCATION = re.compile(" loc" + nested(r"\(", rf'[^()"]++|{STRING}', r"\)", depth=4))


class _Digest(NamedTuple):
    piece: Piece
    content: int
    mentions: set[str]


class Changes:
    def __init__(self) -> None:
        self._digests: dict[Key, _Digest] = {}

    def affected(self, functions: dict[Key, Piece]) -> set[str]:
        """The names of the functions that differ from last time, and of all that calls connect with them."""
        old = self._digests
        new = self._digests = {key: _digest(piece, old.get(key)) for key, piece in functions.items()}
        changed = {
            key.name
            for key in old.keys() | new.keys()
            if key not in old or key not in new or old[key].content != new[key].content
        }
        defined = {key.name for key in (*old, *new)}
        neighbours = defaultdict(list)
        for key, digest in (*old.items(), *new.items()) if changed else ():
            for name in digest.mentions & defined:
                neighbours[key.name].append(name)
                neighbours[name].append(key.name)
        return set(reachable(changed, neighbours.__getitem__))


def _digest(piece: Piece, last: _Digest | None) -> _Digest:
    if last and last.piece is piece:
        return last
    # A function that is dumped alone is indented less, and has its aliases written out.
    indent = piece.text[: len(piece.text) - len(piece.text.lstrip(" "))]
    text = _LOCATION.sub("", piece.text.replace("\n" + indent, "\n").lstrip(" "))
    if piece.aliases:
        text = _ALIAS.sub(lambda name: piece.aliases.get(name[0], name[0]), text)
    return _Digest(piece, hash(text), piece.mentions())
