"""Operations, regions, blocks and values, each compared by identity."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from memlint.ir.statement import Statement


class Value:
    __slots__ = ("name", "owner")

    # Only an `Argument` has these.
    initial: Value | None = None
    written: tuple[Statement, int] | None = None

    def __init__(self, name: str, owner: Operation | Block | None) -> None:
        self.name = name
        # None if the value is used but never defined.
        self.owner = owner

    def __repr__(self) -> str:
        return self.name

    @property
    def defining_op(self) -> Operation | None:
        """The op whose result it is, or in whose region it is an argument."""
        return self.owner.region.owner if isinstance(self.owner, Block) else self.owner

    @property
    def users(self) -> Sequence[Operation]:
        """The ops that had it as an operand when first asked, each once, in the order of the text."""
        if self.owner is None:
            return ()
        region = (self.owner if isinstance(self.owner, Block) else self.owner.block).region
        if region.users is None:
            region.users = _users_in(region)
        return region.users.get(self, ())


class Argument(Value):
    """Of a block or a region, or a value that is used before it is known to be none."""

    __slots__ = ("initial", "written")

    def __init__(self, name: str, owner: Operation | Block | None) -> None:
        self.name, self.owner = name, owner
        # The %x of a region argument written `%a = %x`.
        self.initial = None
        # The statement that binds it, and its slot there.
        self.written = None


class Operation:
    """Operands are in the order of the text, and include those passed to successors."""

    __slots__ = (
        *("block", "head", "length", "name", "operands"),
        *("regions", "results", "start", "successors", "tail"),
    )

    def __init__(
        self, head: Statement, block: Block, start: int, end: int, operands: Sequence[Value]
    ) -> None:
        self.name = head.name
        # The text up to the first region, and the text after the last. Without regions they are the same.
        self.head = self.tail = head
        self.block = block
        self.start = start
        # Unlike an offset, a small number takes no memory of its own.
        self.length = end - start
        self.operands = operands
        self.results: Sequence[Value] = ()
        self.regions: Sequence[Region] = ()
        self.successors: Sequence[Block] = ()

    def __repr__(self) -> str:
        return f"<{self.name} at {self.start}>"

    @property
    def end(self) -> int:
        return self.start + self.length

    @property
    def head_end(self) -> int:
        return self.regions[0].start if self.regions else self.end

    @property
    def parent(self) -> Operation | None:
        return self.block.region.owner

    def walk(self) -> Iterator[Operation]:
        """The ops nested in this one, in the order of the text."""
        return walk(self.regions)


class Block:
    __slots__ = ("arguments", "label", "operations", "region", "start")

    def __init__(self, region: Region, label: str = "") -> None:
        self.region = region
        self.label = label
        # The offset of the label, if there is one.
        self.start = -1
        self.arguments: list[Value] = []
        self.operations: list[Operation] = []


class Region:
    __slots__ = ("blocks", "end", "opener", "owner", "start", "users")

    def __init__(self, owner: Operation | None, opener: Statement | None, start: int) -> None:
        self.owner = owner
        # The statement that ends in the opening brace, such as `} case 2 {`.
        self.opener = opener
        # The offsets just after the opening brace and of the closing one; -1 if it is never closed.
        self.start = start
        self.end = -1
        self.blocks = [Block(self)]
        # Of the values that it defines, once asked for.
        self.users: dict[Value, list[Operation]] | None = None

    @property
    def is_empty(self) -> bool:
        return len(self.blocks) == 1 and not self.blocks[0].operations


def walk(regions: Sequence[Region]) -> Iterator[Operation]:
    return walk_blocks(block for region in regions for block in region.blocks)


def walk_blocks(blocks: Iterable[Block]) -> Iterator[Operation]:
    pending = [_operations_in(blocks)]
    while pending:
        for op in pending[-1]:
            yield op
            if op.regions:
                pending.append(_operations_in(block for region in op.regions for block in region.blocks))
                break
        else:
            pending.pop()


def _operations_in(blocks: Iterable[Block]) -> Iterator[Operation]:
    return chain.from_iterable([block.operations for block in blocks])


def _users_in(region: Region) -> dict[Value, list[Operation]]:
    """One table serves the regions inside it too."""
    users: dict[Value, list[Operation]] = {}
    for op in walk([region]):
        for operand in op.operands:
            if operand not in users:
                users[operand] = [op]
            elif users[operand][-1] is not op:
                users[operand].append(op)
        for inner in op.regions:
            inner.users = users
    return users


class Problem(NamedTuple):
    """Text that is not MLIR, or MLIR that breaks a rule of the IR."""

    start: int
    end: int
    message: str


class Module:
    """One chunk of a file."""

    def __init__(self, text: str, start: int, end: int) -> None:
        # Of the whole file.
        self.text = text
        self.start = start
        self.end = end
        self.body = Region(None, None, start)
        self.body.end = end
        # Every op, at any depth, that is written like a function.
        self.functions: list[Operation] = []
        self.aliases: dict[str, str] = {}
        self.syntax_errors: list[Problem] = []
        self.invalid: list[Problem] = []
