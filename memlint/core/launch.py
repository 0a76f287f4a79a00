"""What a user has stated about one call of a function from outside."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from memlint.ir import Value
from memlint.ir.affine import Expression


class Launch(NamedTuple):
    """The inputs of its expressions are the function's arguments that have no number here."""

    numbers: Mapping[Value, Expression]
    # Of each dimension of a memref. A pointer has one, in the unit that its accesses count in.
    sizes: Mapping[Value, Sequence[Expression]]
    # Empty if they are not stated.
    grid: Sequence[Expression]
    block: Sequence[Expression]
