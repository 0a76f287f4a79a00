"""The vocabulary of op tables. `docs/op-table-reference.md` explains each key."""

from enum import StrEnum
from typing import NamedTuple

from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.dialects.concurrency import Concurrency
from memlint.dialects.forms import Form
from memlint.dialects.indexing import Indexing
from memlint.dialects.keys import ALL, Selector

# The op itself, as an end of an edge in its region graph.
PARENT = -1


class ViewKind(StrEnum):
    """What an aliasing result is."""

    BUFFER = "buffer"
    CAST = "cast"  # with the same elements at the same indices
    SHIFTED = "shifted"  # the same buffer at the pointer that operand 1 moves
    ELEMENT = "element"  # the pointer that the indices after it lead to
    WITHIN = "within"  # a pointer to anywhere in the buffer
    MEMBER = "member"  # of a struct
    COMPONENT = "component"  # the pointer that the names and subscripts after it lead to
    ADDRESS = "address"
    TENSOR = "tensor"


class Control(StrEnum):
    FUNCTION = "function"
    MODULE = "module"
    GLOBAL = "global"
    CALL = "call"
    YIELD = "yield"  # leaves the region, or the function, with its operands
    STOP = "stop"  # is never reached, or ends the program
    # These choose among the op's successor blocks or regions, or its parent's if it is a terminator.
    IF = "if"
    SWITCH = "switch"
    AFFINE_IF = "affine-if"
    FOR = "for"
    AFFINE_FOR = "affine-for"
    PARALLEL = "parallel"


class Passes(StrEnum):
    """Which operands become the last arguments of the first region to run."""

    ALL = "all"
    RESULTS = "results"  # as many of the last operands as the op has results
    BUFFERS = "buffers"


class Stack(StrEnum):
    """What becomes of stack memory when control leaves the op's region."""

    DIES = "dies"
    RELEASED = "released"


class Team(StrEnum):
    """Which threads of a team run the op's region."""

    ALL = "all"
    ONE = "one"


class Condition(NamedTuple):
    """It holds of an op of which each part that is given is true."""

    # One of these is a keyword of the op, or an attribute that is not false.
    has: tuple[str, ...] = ()
    # The type of some operand, or of some result, begins with one of these. A `*` is any text.
    takes: tuple[str, ...] = ()
    gives: tuple[str, ...] = ()
    # Its first operand and its first result are tensors that differ in their shape at most.
    only_reshapes: bool = False
    # The op's text has one of these, whatever the spaces.
    says: tuple[str, ...] = ()
    # The argument at each of these positions of a call is that constant.
    given: tuple[tuple[int, int], ...] = ()
    # The module uses one of these dialects or, after an `@`, declares a function whose name begins so.
    beside: tuple[str, ...] = ()


class Effects(NamedTuple):
    allocates: Selector = ()
    storage: Storage = Storage.HEAP
    # The operands whose product is the size in bytes of what it allocates, or else of what it touches.
    size: Selector = ()
    # The operands that are the extents of the result, or else the one that has the same.
    extents: Selector = ()
    shaped_like: Selector = ()
    # The operands that are the lower bounds of a shape.
    lower_bounds: Selector = ()
    # Its results have the bounds of its shape or its slice, or else the extents of operand 0 counted from 1.
    describes: bool = False
    freed_by: tuple[str, ...] = ()
    may_fail: bool = False
    zeroed: bool = False
    # The result that says whether it allocated or freed: a flag that is true, or a number that is zero.
    status: Selector = ()
    # The result that is -1 if it failed to allocate, and otherwise not negative.
    length: Selector = ()
    # Its stack memory is set aside once, even in a loop.
    hoisted: bool = False
    # What it allocates points into these operands.
    borrows: Selector = ()
    frees: Selector = ()
    only_if: Selector = ()
    # Whoever frees or keeps the result only does so if this operand is true.
    owned_if: Selector = ()
    frees_like: str = ""
    # It has other operands than the buffer, so that no fix can write it.
    takes_more: bool = False
    frees_unless_retained: bool = False
    # How many references a counted object starts with, and the operands that gain and lose some.
    references: int = 0
    retains: Selector = ()
    releases: Selector = ()
    # The result says that the operand has one reference. Releasing that one then frees nothing.
    is_last: Selector = ()
    reads: Selector = ()
    writes: Selector = ()
    # The operand that says, as the format of `printf` does, which of the later ones are read.
    format: Selector = ()
    # The pointers through which it goes as far as the data says, as to the end of a string.
    scans: Selector = ()
    keeps: Selector = ()
    may_keep: Selector = ()
    pure: bool = False
    # Its numbers come from what operand 0 holds, which is an input only if the caller filled it.
    guessed: bool = False
    # The function asks nothing of the world, so no number that it gives or writes is an input.
    deterministic: bool = False
    # The operands that the results alias, in the results' order.
    aliases: Selector = ()
    # The results that do. Past the last of `aliases`, they are views of that one.
    views: Selector = ALL
    view: ViewKind = ViewKind.BUFFER
    inserts: bool = False
    # A load's operands are the container and the indices; a store has the value before them.
    loads: bool = False
    stores: bool = False
    # The target, the source or the byte, and the size.
    copies: Selector = ()
    fills: Selector = ()
    clones: bool = False
    # These operands are slots, that is, pointers to a pointer. Of two, the first is the target.
    allocates_in: Selector = ()
    allocates_if_null: Selector = ()
    reads_in: Selector = ()
    frees_in: Selector = ()
    clears: Selector = ()
    transfers: Selector = ()
    points: Selector = ()
    # A slot, a dimension, and the lower and upper bound that the next allocation in it has there.
    bounds_in: Selector = ()
    # These lead to objects, whose types tell their components. Of two, the first is the target.
    initializes: Selector = ()
    assigns: Selector = ()
    mirrors: Selector = ()
    destroys: Selector = ()
    shares: Selector = ()
    scrambles: Selector = ()
    # Assigning gives the slot another buffer, if the source has other extents.
    reallocates: bool = False
    # The results are read from this operand's descriptor. One of them may be the extent in the dimension that
    # the last operand names, and the one before it is then the lower bound.
    measures: Selector = ()
    dimension: Selector = ()
    # The result says that these pointers are not null, and are equal.
    associated: Selector = ()
    # Some key from `allocates_in` to here is set.
    is_indirect: bool = False
    computes: Computes | None = None
    control: Control | None = None
    # For a call: a callee without a body keeps no raw pointer either.
    borrows_pointers: bool = False
    # Beyond its operands, it may write the globals that other files can name; or any variable.
    writes_globals: bool = False
    writes_anything: bool = False
    asserts: Selector = ()
    regions: tuple[tuple[int, int], ...] = ()
    # The regions take nothing from each other, and running each once shows all that they can do.
    runs_each: bool = False
    # It reads what its first region yields after that terminator's own region has run.
    reads_late: bool = False
    # The upper bound of its loop is the counter's last value.
    inclusive: bool = False
    # Each tag that a successor may have, with how operand 0 then compares to the operands after the tag.
    guards: tuple[tuple[str, tuple[str, ...]], ...] = ()
    passes: Passes | None = None
    yields: bool = True
    team: Team | None = None
    stack: Stack | None = None
    # The stack memory behind these operands comes alive, or dies.
    begins: Selector = ()
    ends: Selector = ()
    # It saves the stack pointer in its result, or restores it from its operand.
    stack_pointer: bool = False
    # It is asynchronous until its tokens, the operands that it signals, or all queued ops are waited for.
    token: Selector = ()
    signals: Selector = ()
    queued: bool = False
    waits: Selector = ()
    # To wait for its result is to wait for these operands.
    unites: Selector = ()
    joins: bool = False
    # It goes on using its operands after it returns, and no token says until when.
    lingers: bool = False
    # It waits for the tokens that it is given.
    awaits: bool = True
    # The rest of its function runs on another thread, as in a coroutine.
    detaches: bool = False
    # What ODS declares, for predicting MLIR's own passes. It says nothing about what the op does.
    traits: tuple[str, ...] = ()
    # The attributes that have the name in the source program, and the pattern whose group 1 is that name.
    named_by: tuple[str, ...] = ()
    name_pattern: str = "(.+)"
    form: Form = Form()
    indexing: Indexing = Indexing()
    concurrency: Concurrency = Concurrency()
    # The keys whose selectors are `OfType`.
    by_type: tuple[str, ...] = ()
    # The first whose condition holds stands for these. `Program.effects` picks it.
    variants: tuple[tuple[Condition, "Effects"], ...] = ()
    # No table describes the op.
    unknown: bool = False


UNKNOWN = Effects(reads=ALL, writes=ALL, may_keep=ALL, unknown=True)

# The flags that no table sets.
DERIVED = ("is_indirect", "unknown")
INDIRECT_KEYS = (
    *(
        "allocates_in",
        "allocates_if_null",
        "reads_in",
        "frees_in",
        "clears",
        "transfers",
        "points",
        "bounds_in",
    ),
    *("initializes", "assigns", "mirrors", "destroys", "shares", "scrambles", "measures", "associated"),
)
