"""What rules produce and reports render: plain data that needs neither the IR nor the file."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple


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
    UNANALYSED = "unanalysed-callee"  # what a function does that could not be analysed
    CONDITIONS = "unconfirmed-conditions"  # that conditions on one unknown can hold together


class Assumption(NamedTuple):
    kind: Assumes
    # The op, or the function as "@name", that it is about.
    subject: str
    place: Place
    # A clause: "@get_weights returns a new buffer".
    text: str
    # The line of an op table that would settle it, if one can.
    setting: str = ""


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


@dataclass(slots=True)
class Outcome:
    """The findings of one or more files, and what was checked and assumed to get them."""

    findings: list[Finding] = field(default_factory=list)
    files: int = 0
    functions: int = 0
    # How often each op of unknown effects touched a buffer.
    unknown_ops: dict[str, int] = field(default_factory=dict)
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

    def add(self, other: "Outcome") -> None:
        self.findings += other.findings
        self.files += other.files
        self.functions += other.functions
        self.suppressed += other.suppressed
        self.baselined += other.baselined
        self.preexisting += other.preexisting
        self.failures += other.failures
        self.notices += other.notices
        self.fixed += other.fixed
        self.printed += other.printed
        for name, count in other.unknown_ops.items():
            self.unknown_ops[name] = self.unknown_ops.get(name, 0) + count
