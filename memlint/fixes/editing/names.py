"""Names for new values and blocks, which nothing else in their function has."""

import re

from memlint.dialects.effects import Control
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Region, Value
from memlint.syntax.scanner import NAME


class Names:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._taken: dict[Region, set[str]] = {}
        self._counts: dict[tuple[Region, str], int] = {}
        self._given: dict[Value, str] = {}

    def fresh(self, stem: str, block: Block) -> str:
        region = block.region
        while (op := region.owner) and self.program.effects(op).control is not Control.FUNCTION:
            region = op.block.region
        if region not in self._taken:
            text = self.program.text[(region.owner or region).start : region.end]
            self._taken[region] = set(re.findall(f"[%^]{NAME}", text))
        name, taken = stem, self._taken[region]
        while name in taken:
            count = self._counts[region, stem] = self._counts.get((region, stem), 1) + 1
            name = f"{stem}_{count}"
        taken.add(name)
        return name

    def of(self, value: Value) -> str:
        """Its own or, for a result that has none, the one that it is to get."""
        if not value.name and value not in self._given and isinstance(value.owner, Operation):
            self._given[value] = self.fresh("%result", value.owner.block)
        return value.name or self._given[value]


def about(word: str, name: str) -> str:
    """`%owns_buffer` for "owns" and `%buffer`."""
    return f"%{word}_{name[1:].replace('#', '_')}"
