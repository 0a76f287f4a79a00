"""The objects that pointers lead into, and what one lowering of a function learns of them for the next.

A function is lowered on the hope that no loop changes memory, that each pointer in a loop stays in its object
and that every object can be followed. Where that turns out wrong, it is lowered again. Facts are only added,
so this is the fixpoint of a points-to analysis; most functions need no second round.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable
from enum import Enum, auto

from memlint.core.graph import Doubt, Loop, Node, Term
from memlint.ir import Block, Operation
from memlint.ir.types import Type, is_scalar


class Owner(Enum):
    FUNCTION = auto()  # it allocates the object
    CALLER = auto()  # a parameter, a global, or what is reached from those
    FOREIGN = auto()  # it comes from code that is not seen


class Root:
    """One object at a time. Its cells are the offsets at which it is accessed."""

    # For one lowering: the content before any store, and the node in which the object comes into sight.
    initial: Term
    home: Node
    # The order of the latest node that has read it, copied it, or written what is known.
    used_at = -1

    def __init__(self, owner: Owner, parent: tuple[Root, int] | None = None) -> None:
        self.owner = owner
        # For the caller's: the cell that it was loaded from, or else its parameter or an op that names it.
        self.parent = parent
        self.source: int | Operation = -1
        self.depth: int = parent[0].depth + 1 if parent else 0
        self.cells: dict[int, Type | None] = {}
        # The cells that have been stored to, and those of them that were given a buffer.
        self.stored: dict[int, None] = {}
        self.pointers: dict[int, None] = {}
        # The bytes that were read before anything was known to be stored there.
        self.peeked: set[int] = set()
        # Why none of its cells is followed.
        self.lost: Doubt | None = None
        # The objects that its content is copied to.
        self.copies: set[Root] = set()
        self.is_read = self.is_searched = self.is_descriptor = self.is_returned = self.is_shadow = False

    def is_pointer(self, offset: int) -> bool:
        """The cell is one, though it may be null."""
        return offset in self.pointers or not is_scalar(self.cells[offset])

    @property
    def matters(self) -> bool:
        is_output = self.owner is Owner.CALLER and bool(self.stored)
        return self.is_read or is_output or bool(self.pointers) or any(copy.is_read for copy in self.copies)

    def is_used_in(self, loop: Loop | None) -> bool:
        """Or may be. What was done to plain numbers before a loop stays right, whatever it teaches."""
        is_output = self.owner is Owner.CALLER and bool(self.stored)
        if is_output or self.pointers or not all(map(is_scalar, self.cells.values())):
            return True
        return loop is not None and self.used_at >= loop.header.order


# The objects that a pointer may lead into, each with the offset if that is a constant.
Places = dict[Root, int | None]


class Facts:
    def __init__(self, room: int = 0, unseen: Collection[Owner] = ()) -> None:
        # The size that the function may grow to by inlining, and those whose objects are lost from the start.
        self.room = room
        self.unseen = unseen
        # The loops, by their first block, whose counters pick cells; and those that could not be unrolled.
        self.unrolled: set[Block] = set()
        self.rolled: set[Block] = set()
        self.may_unroll = True
        self.forget_memory()

    @property
    def is_blind(self) -> bool:
        return Owner.FUNCTION in self.unseen

    def forget_memory(self) -> None:
        self.rounds = 0
        self.roots: dict[Hashable, Root] = {}
        # Those that a Fortran pointer from elsewhere may lead to.
        self.targets: dict[Root, None] = {}
        # The globals that code which is not seen can name and write.
        self.open_globals: list[Root] = []
        # The cells of each root that a loop writes; None for all.
        self.varying: dict[Hashable, dict[Root, set[int | None]]] = {}
        self.carried_places: dict[Hashable, Places] = {}
        # The roots of which this round has learned something.
        self.news: list[Root] = []

    def note_write(self, root: Root, offset: int | None, loop: Loop | None) -> list[Loop]:
        """Gives the loops to which that is news, from the innermost."""
        loops = []
        while loop and root.home.order < loop.header.order:
            offsets = self.varying.setdefault(loop.key, {}).setdefault(root, set())
            if offset in offsets or None in offsets:
                break
            offsets.add(offset)
            loops.append(loop)
            loop = loop.parent
        return loops

    def lose(self, root: Root, doubt: Doubt, loop: Loop | None) -> None:
        if not root.lost:
            root.lost = doubt
            self.news += [root] * root.is_used_in(loop and loop.and_outer()[-1])


class Again(Exception):
    """What has been lowered so far is of no use."""
