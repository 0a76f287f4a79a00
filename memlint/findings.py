"""What rules produce and reports render: plain data that needs neither the IR nor the file."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import NamedTuple

# The weaknesses that waste memory. The others corrupt it.
EXHAUSTION_CWES = (401, 770)


class Level(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def rank(self) -> int:
        """Higher is worse."""
        return ("note", "warning", "error").index(self)


class Place(NamedTuple):
    """A stretch of one line. Lines and columns start at 1, count code points, and the end is exclusive."""

    path: str
    line: int
    column: int
    end_column: int
    # The line's text, or the part of a huge line that begins at `excerpt_column`.
    excerpt: str
    excerpt_column: int = 1


class Label(NamedTuple):
    place: Place
    text: str


class Assumes(StrEnum):
    """What memlint could not see."""

    RESULT = "owned-result"  # that the caller owns what a function without a body returns
    BORROWS = "borrowing-callee"  # that such a function neither frees nor keeps what it is given
    INDIRECT_CALL = "indirect-call"  # the same of a call through a value
    RAW_POINTER = "raw-pointer"  # that whoever gets a raw pointer neither frees nor keeps the buffer
    UNKNOWN_OP = "unknown-op"  # that an op without a table only reads the buffer
    UNKNOWN_WRITE = "unknown-write"  # that such an op or function does not write it
    UNKNOWN_REGION = "unknown-region"  # how often an op runs its region
    MEMORY = "unfollowed-memory"  # what becomes of a value in memory that is not followed
    DANGLING = "dangling-address"  # that an address which is left in memory is used later
    UNANALYSED = "unanalysed-callee"  # what a function does that could not be analysed
    JUMP = "nonlocal-jump"  # that no `longjmp` and no exception leaves a function early
    CONDITIONS = "unconfirmed-conditions"  # that conditions on one unknown can hold together
    NOT_EMPTIED = "nonzero-size"  # that a `realloc` which gives null has not freed its buffer, as for size 0
    COARSE = "coarse-check"  # what a function does whose conditions were too costly to follow


class Assumption(NamedTuple):
    kind: Assumes
    # The op, or the function as "@name", that it is about.
    subject: str
    place: Place
    # A clause: "@get_weights returns a new buffer".
    text: str
    # The entry of an op table that would settle it, as TOML, if one can.
    setting: str = ""


class Subject(NamedTuple):
    """The fault that a finding words. `Unit.fault_of` leads back to it."""

    # The analysis's kind of fault, as "DOUBLE_FREE".
    kind: str
    buffer: str
    # The offset of the buffer's allocation in the text; -1 for an argument.
    allocation: int
    # Where that allocation came from by its `loc(...)`.
    origin: str = ""


class Recurrence(StrEnum):
    """How often a leak happens, from the rarest."""

    ONCE = "once"
    CALL = "call"
    TRIP = "trip"


class Cost(NamedTuple):
    recurrence: Recurrence
    # What is lost each time, if the text fixes it.
    size: int | None = None
    # The line of the loop whose trips lose it.
    loop: int | None = None


class Edit(NamedTuple):
    """Replaces the text between two positions, counted like a `Place`."""

    line: int
    column: int
    end_line: int
    end_column: int
    text: str


class ChangedLine(NamedTuple):
    number: int
    # "+" or "-"
    sign: str
    text: str


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    safe: bool = True
    # What the edits come to.
    lines: tuple[ChangedLine, ...] = ()


@dataclass(frozen=True, slots=True)
class Finding:
    rule: str
    level: Level
    message: str
    place: Place
    # What happens, in the order of execution. A step at `place` labels the finding itself.
    trace: tuple[Label, ...] = ()
    # "when %c is true and the loop at line 12 runs at least once"; empty if it always happens.
    condition: str = ""
    advice: str = ""
    # The enclosing function, as "@name".
    function: str = ""
    # Where the op came from by its `loc(...)`, as "model.py:7:1".
    origin: str = ""
    # Findings of one file with the same non-empty cause are shown as one diagnostic.
    cause: str = ""
    # Set if that diagnostic should be this sentence and a count, in place of an excerpt for each finding.
    folded: str = ""
    fix: Fix | None = None
    # With any, the finding is no error and its fix is not safe.
    assumptions: tuple[Assumption, ...] = ()
    # The flag of the compiler pass that introduced the fault.
    blamed_pass: str = ""
    # The offset in the text of the op at `place`; -1 if the finding is about no op.
    offset: int = -1
    subject: Subject | None = None
    # Only a leak has one.
    cost: Cost | None = None
    # Memory is corrupted or garbage is read, which is worse than memory that is wasted.
    corrupts: bool = False
    # It says that code was not checked, so that the absence of other findings means nothing.
    is_unchecked: bool = False
    # It lies in a lit test that is known never to be executed.
    is_never_executed: bool = False
    # It is the job of a later pass to mend it.
    is_provisional: bool = False
    # The few lines that `blamed_pass` changed near the fault.
    pass_changes: tuple[ChangedLine, ...] = ()

    @property
    def is_leak_at_exit(self) -> bool:
        return self.cost is not None and self.cost.recurrence is Recurrence.ONCE


class Gap(NamedTuple):
    """An allocation that was not followed, or an access that was not decided."""

    place: Place
    # One of a few fixed words, such as the values of `Assumes`.
    reason: str
    # The same as a phrase that is shared by all gaps of that reason: "given to an unknown op".
    text: str
    # The op that is in the way, if it is another one.
    obstacle: Label | None = None


@dataclass(slots=True)
class Coverage:
    proved: int = 0
    faulty: int = 0
    gaps: list[Gap] = field(default_factory=list)

    @property
    def total(self) -> int:
        return self.proved + self.faulty + len(self.gaps)

    def update(self, other: "Coverage") -> None:
        self.proved += other.proved
        self.faulty += other.faulty
        self.gaps += other.gaps


class Link(NamedTuple):
    """A function as other texts see it."""

    name: str
    # The kind of each; empty if they are not known.
    parameters: tuple[str, ...]
    # Of its body, as "path:line"; empty where it is only called.
    place: str = ""


@dataclass(slots=True)
class Outcome:
    """The findings of one or more files, and what was checked and assumed to get them."""

    findings: list[Finding] = field(default_factory=list)
    files: int = 0
    functions: int = 0
    # How often each op of unknown effects touched a buffer.
    unknown_ops: Counter[str] = field(default_factory=Counter)
    # How many findings were hidden by comments, and by a baseline.
    suppressed: int = 0
    baselined: int = 0
    # In a comparison, how many findings the earlier version had too.
    preexisting: int = 0
    # Inputs that could not be checked, each as "path: cause". They make the exit status 2.
    failures: list[str] = field(default_factory=list)
    # What else the user should know about the run, such as a file being empty.
    notices: list[str] = field(default_factory=list)
    # How many findings were fixed, and the patches or fixed text to print in place of writing them.
    fixed: int = 0
    printed: list[bytes] = field(default_factory=list)
    buffers: Coverage = field(default_factory=Coverage)
    # The same buffers again, by where they lie.
    heap: Coverage = field(default_factory=Coverage)
    stack: Coverage = field(default_factory=Coverage)
    accesses: Coverage = field(default_factory=Coverage)
    # The accesses that read, by whether that has been written.
    reads: Coverage = field(default_factory=Coverage)
    # The parallel loops, launches and tasks, by whether they are free of races.
    regions: Coverage = field(default_factory=Coverage)
    # The code that was given up or could not be read, whether or not a finding says so.
    unchecked: list[Gap] = field(default_factory=list)
    # How many things were left open where the settings require a proof. They make the exit status 1.
    unproved: int = 0
    # The functions whose conditions were too costly to follow in full.
    coarse: int = 0
    # The functions without a body that leaks trust to only borrow their arguments.
    borrowers: set[Link] = field(default_factory=set)
    # The functions whose bodies free or keep an argument.
    takers: set[Link] = field(default_factory=set)
    # Each public function that takes a memref, and whether it plainly lets none outlast the call.
    definitions: dict[Link, bool] = field(default_factory=dict)
    # Pairs of a function that is given a buffer and a callee that it may hand the buffer on to.
    relays: set[tuple[Link, Link]] = field(default_factory=set)
    # The uses of each op, or function as "@name", that only its name shows to allocate or free.
    look_alikes: Counter[str] = field(default_factory=Counter)

    @property
    def counts(self) -> dict[str, Coverage]:
        values = ((each.name, getattr(self, each.name)) for each in fields(self))
        return {name: value for name, value in values if isinstance(value, Coverage)}

    @property
    def left_open(self) -> int:
        """How many things were not followed, not decided, not checked or not understood."""
        places = {gap.place for count in self.counts.values() for gap in count.gaps}
        return len(places) + len(self.unchecked) + self.unknown_ops.total() + self.look_alikes.total()

    def fails(self, threshold: Level) -> bool:
        return bool(self.unproved) or any(finding.level.rank >= threshold.rank for finding in self.findings)

    def add(self, other: "Outcome") -> None:
        """Numbers add up, and collections are merged."""
        for each in fields(self):
            own, more = getattr(self, each.name), getattr(other, each.name)
            if isinstance(own, int | list):
                own += more
                setattr(self, each.name, own)
            else:
                own.update(more)


def listed(words: Sequence[str], conjunction: str = "and", most: int | None = None) -> str:
    """As in "a, b and c" or, past the `most` that are to be named, "a, b and 3 more"."""
    if most and words[most:]:
        words = [*words[:most], f"{len(words) - most:,} more"]
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


def short_origin(origin: str) -> str:
    """Without the file's folders."""
    return origin.rpartition("/")[2]
