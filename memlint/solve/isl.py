"""Puts questions to isl, the library of integer sets, each with a bounded number of steps."""

from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")

# isl counts its allocations and pivots. Pivots on many large, coprime coefficients are slow: keep those out.
MAX_STEPS = 500_000

# An `islpy.Set`.
IslSet = Any


class GaveUp(Exception):
    """The question took too many steps, or islpy is not installed, as on Windows."""


@cache
def _library() -> tuple[Any, Any]:
    try:
        import islpy
    except ImportError:
        return None, None
    return islpy, islpy.Context()


def ask(question: Callable[[], T], steps: int = MAX_STEPS) -> T:
    """The answer to a question whose work on isl's sets shares one budget."""
    islpy, context = _library()
    if not islpy:
        raise GaveUp
    context.set_max_operations(steps)
    context.reset_operations()
    try:
        return question()
    except islpy.Error as error:
        raise GaveUp from error


def read_set(text: str) -> IslSet:
    """A set in isl's notation, such as `[n] -> { [i] : 0 <= i < n }`. For use within a question."""
    islpy, context = _library()
    return islpy.Set.read_from_str(context, text)
