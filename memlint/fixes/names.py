"""Names for new values and blocks, which nothing else in their function has."""

import re

from memlint.dialects.effects import Control
from memlint.fixes.value_types import result_types
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Region, Value
from memlint.syntax.scanner import NAME

_NAMES = re.compile(f"[%^]{NAME}")


class Names:
    def __init__(self, program: Program) -> None:
        self.program = program
        self._taken: dict[Region, set[str]] = {}
        self._counts: dict[tuple[Region, str], int] = {}

    def fresh(self, stem: str, block: Block) -> str:
        region = block.region
        while (op := region.owner) and self.program.effects(op).control is not Control.FUNCTION:
            region = op.block.region
        if region not in self._taken:
            start = region.owner.start if region.owner else region.start
            self._taken[region] = set(_NAMES.findall(self.program.text, start, region.end))
        name, taken = stem, self._taken[region]
        while name in taken:
            count = self._counts[region, stem] = self._counts.get((region, stem), 1) + 1
            name = f"{stem}_{count}"
        taken.add(name)
        return name

    def name_results(self, op: Operation) -> None:
        """MLIR lets results go unnamed. These are in the IR from now on, and in the text if needed."""
        op.results = [Value(self.fresh("%result", op.block), op) for _ in result_types(op)]


def about(word: str, value: Value | str) -> str:
    """`%owns_buffer` for "owns" and `%buffer`."""
    name = value if isinstance(value, str) else value.name
    return f"%{word}_{name[1:].replace('#', '_')}"
