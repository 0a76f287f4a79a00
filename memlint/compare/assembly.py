"""Puts functions from several dumps together as one program, whose places are those of the log."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import accumulate

from memlint.compare.versions import Version
from memlint.findings import Place
from memlint.run.checker import Options, units
from memlint.syntax.dumps import Key, Piece
from memlint.syntax.source import Source


def assemble(functions: Mapping[Key, Piece], options: Options) -> Version:
    scopes: dict[str, list[Piece]] = {}
    for key, piece in functions.items():
        scopes.setdefault(key.scope, []).append(piece)
    modules = []
    for pieces in scopes.values():
        for unit in units(_Assembled(pieces), options):
            for aliases in {id(piece.aliases): piece.aliases for piece in pieces}.values():
                unit.module.aliases.update(aliases)
            modules.append(unit)
    return Version(modules, options)


class _Assembled(Source):
    def __init__(self, pieces: list[Piece]) -> None:
        super().__init__(pieces[0].path, "".join(piece.text for piece in pieces))
        self._pieces = pieces
        self._starts = list(accumulate((len(piece.text) for piece in pieces[:-1]), initial=0))
        self._own_line = super().line_of
        self._shifts = [
            piece.line - self._own_line(at) for piece, at in zip(pieces, self._starts, strict=True)
        ]

    def line_of(self, offset: int) -> int:
        return self._own_line(offset) + self._shifts[bisect_right(self._starts, offset) - 1]

    def position(self, offset: int) -> tuple[int, int]:
        return self.line_of(offset), offset - self.line_starts[self._own_line(offset) - 1] + 1

    def place(self, start: int, end: int) -> Place:
        return (
            super().place(start, end)._replace(path=self._pieces[bisect_right(self._starts, start) - 1].path)
        )
