"""The exceptions whose messages users see."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from memlint.findings import Finding


class MemlintError(Exception):
    """memlint cannot do its job. The message names the place and the cause; the exit status is 2."""


class FindingsError(AssertionError):
    """What `assert_clean` raises. The message is the full report."""

    findings: "list[Finding]"


@contextmanager
def file_errors(path: object, action: str) -> Iterator[None]:
    """Turns the system's refusal into "path: cannot read: Permission denied"."""
    try:
        yield
    except OSError as error:
        raise MemlintError(f"{path}: cannot {action}: {error.strerror}") from error


def unknown(kind: str, name: str, known: Iterable[str]) -> str:
    """Says that a name does not exist, and what may have been meant."""
    from difflib import get_close_matches

    choices = sorted(known)
    nearest = get_close_matches(name, choices, n=1)
    hint = f"did you mean '{nearest[0]}'?" if nearest else f"choose from: {', '.join(choices) or 'nothing'}"
    return f"unknown {kind} '{name}'; {hint}"


def internal_error(error: BaseException) -> str:
    """Describes a bug in one line that is enough to report it."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"internal error: {type(error).__name__}: {error} (at {frame.filename}:{frame.lineno})"


class BudgetError(Exception):
    """One function needs more effort than is allowed. The message says which limit it met."""


TOO_ENTANGLED = "its conditions are too entangled"
