"""The keys that say which elements of its operands an op touches. See `docs/op-table-reference.md`."""

import re
from enum import StrEnum
from typing import NamedTuple

from memlint.core.accesses import Gives, Reshapes
from memlint.dialects.keys import Readers, Selector, listed, read_choice, read_count, read_flag, read_selector


class Moves(StrEnum):
    LOAD = "load"
    STORE = "store"
    UPDATE = "update"
    # Only needs the element to exist, as a DMA does its tag.
    TOUCH = "touch"
    DMA = "dma"
    # Takes the size of an element, and pointers to the unranked descriptors of a source and a target.
    DESCRIPTOR_COPY = "descriptor-copy"
    # Takes a target and a source, which ends with a zero byte.
    STRING_COPY = "string-copy"
    # Picks an element or a section of an array that has bounds, and touches nothing itself.
    SUBSCRIPT = "subscript"
    # Runs a loop nest over whole operands.
    STRUCTURED = "structured"
    # Takes all of each memref that it `reads` or `writes`, or the slice that it names.
    WHOLE = "whole"
    # Takes byte ranges of resources. Its `inputs` and `outputs` count among those.
    RANGES = "ranges"


class Part(StrEnum):
    """What an operand is to an op that accesses a memref at some indices."""

    VALUE = "value"
    # With the indices after it.
    MEMREF = "memref"
    POINTER = "pointer"
    # A typed pointer or a box, to all that its type says.
    VARIABLE = "variable"
    MASK = "mask"
    OFFSETS = "offsets"
    OTHER = "other"


class Lanes(StrEnum):
    """Which elements the lanes of a vector stand for."""

    CONTIGUOUS = "contiguous"
    TRANSFER = "transfer"
    GATHERED = "gathered"
    COMPRESSED = "compressed"
    TILE = "tile"
    # Those of a tensor of typed pointers, or a block of what a descriptor stands for.
    POINTERS = "pointers"
    DESCRIBED = "described"


class Maps(StrEnum):
    """Where the indexing maps of a structured op come from, if it has no attribute `indexing_maps`."""

    IDENTITY = "identity"
    PERMUTATION = "permutation"
    # The inputs or the outputs lack the op's `dimensions`.
    REDUCTION = "reduction"
    BROADCAST = "broadcast"


class Narrows(StrEnum):
    """How an op restricts what runs in its region."""

    MASK = "mask"
    GRID = "grid"
    # Its ops run at the same time.
    CONCURRENT = "concurrent"
    # It runs for each element of the result, and its arguments are the indices.
    ELEMENTS = "elements"


class Addend(NamedTuple):
    """A loop of a structured op, times an element of the op's `strides` or `dilations` if one is named."""

    loop: str
    attribute: str
    position: int


Subscripts = tuple[tuple[Addend, ...], ...]


class Indexing(NamedTuple):
    access: Moves | None = None
    roles: tuple[Part, ...] = ()
    lanes: Lanes | None = None
    # Its tile is one row of this size.
    row_bits: int = 0
    maps: Maps | None = None
    # Those of each operand that is a memref.
    subscripts: tuple[Subscripts, ...] = ()
    # For an op without `ins` and `outs`.
    inputs: Selector = ()
    outputs: Selector = ()
    # What an op without a body does: it reads its outputs too, only moves its input, or ignores an operand.
    accumulates: bool = False
    moves: bool = False
    shape_only: Selector = ()
    # What it allocates starts out unwritten.
    blank: bool = False
    # Or else it writes all of that, or that is memory from outside, whose sizes are its last operands.
    filled: bool = False
    binds: bool = False
    read_only: bool = False
    # The hardware checks the accesses through its view.
    checked: bool = False
    # Its region yields the numbers of blocks for the kernel of its name.
    states_grid: bool = False
    # Each lane of its operands bears on its result, and on the same lane if they have one shape.
    elementwise: bool = False
    reshapes: Reshapes | None = None
    gives: Gives | None = None
    narrows: Narrows | None = None

    @property
    def is_of_variable(self) -> bool:
        return self.access is Moves.SUBSCRIPT or Part.VARIABLE in self.roles


def _read_roles(value: object) -> tuple[StrEnum, ...]:
    roles = tuple(map(read_choice(Part), listed(value)))
    if {Part.MEMREF, Part.POINTER, Part.VARIABLE}.isdisjoint(roles):
        raise ValueError('a list of roles with "memref", "pointer" or "variable" among them')
    return roles


def _read_addend(text: str) -> Addend:
    if not (found := re.fullmatch(r" *([a-z]\w*) *(?:\* *(strides|dilations)\[(\d)\] *)?", text)):
        raise ValueError('a text for each memref, such as "n, ow * strides[0] + kw, c"')
    return Addend(found[1], found[2] or "", int(found[3] or 0))


def _read_subscripts(value: object) -> tuple[Subscripts, ...]:
    return tuple(
        tuple(
            tuple(map(_read_addend, index.split("+"))) for index in str(operand).split(",") if operand != ""
        )
        for operand in listed(value)
    )


KEYS: Readers = {
    **dict.fromkeys(("inputs", "outputs", "shape-only"), read_selector),
    **dict.fromkeys(
        ("accumulates", "moves", "blank", "filled", "binds", "read-only", "checked", "states-grid"), read_flag
    ),
    "elementwise": read_flag,
    "access": read_choice(Moves),
    "roles": _read_roles,
    "lanes": read_choice(Lanes),
    "row-bits": read_count,
    "maps": read_choice(Maps),
    "subscripts": _read_subscripts,
    "reshapes": read_choice(Reshapes),
    "gives": read_choice(Gives),
    "narrows": read_choice(Narrows),
}
