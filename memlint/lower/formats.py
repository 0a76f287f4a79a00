"""Which arguments `printf` and its kin read through, as their format says."""

import re

from memlint.core.graph import Term
from memlint.dialects import spelling
from memlint.graphs.functions import Program
from memlint.ir import Operation
from memlint.lower.memory.cells import Cells

_CONVERSION = re.compile(r"%([-+ #'.*$\d]*)[hlLqjzt]*(.)")


def dereferences(program: Program, cells: Cells, format_: Term) -> list[str] | None:
    """For each argument after the format, its conversion's letter if it is read through, or else "".

    It is "*" if the argument before limits its length. None unless the format is a constant without `$`.
    """
    match list(cells.places(format_).items()):
        case [(root, 0)] if isinstance(root.source, Operation) and cells.is_constant(root):
            text = spelling.literal(global_) if (global_ := program.global_(root.source)) else None
        case _:
            return None
    if not isinstance(text, str):
        return None
    found = []
    for flags, letter in _CONVERSION.findall(text):
        if "$" in flags:
            return None
        is_read = letter in "sSn" and not flags.rstrip("0").endswith(".")
        how = "*" if flags.endswith(".*") else letter
        found += [""] * flags.count("*") + [how * is_read] * (letter not in "%m")
    return found
