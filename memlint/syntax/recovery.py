"""Makes the most of a statement that did not parse at the first try, so that reading can go on."""

import re
from collections.abc import Callable
from typing import NamedTuple

from memlint.ir import Problem
from memlint.syntax.grammar import END_OF_OPERATION, ShapeError
from memlint.syntax.scanner import MAX_DEPTH, USUAL_DEPTH, end_of_damage, statement_pattern
from memlint.syntax.statement import Statement, read_statement
from memlint.syntax.tokens import VALUE_NAME, token_spans

# The op that stands in for a statement with a syntax error.
UNREADABLE = "unreadable.statement"


class Recovered(NamedTuple):
    statement: Statement
    names: list[str]
    end: int
    problem: Problem | None = None


def recover(
    text: str, error: ShapeError, start: int, end: int, limit: int, is_defined: Callable[[str], bool]
) -> Recovered:
    openers = sum(text.count(opener, start, end) for opener in "([{<")
    depth = MAX_DEPTH if openers > USUAL_DEPTH else USUAL_DEPTH
    if found := statement_pattern(depth).match(text, start, limit):
        end = found.end()
    while True:
        try:
            return Recovered(*read_statement(text, start, end, depth), end)
        except ShapeError as again:
            error = again
        spans = token_spans(text, start, max(end, start + 1), depth)
        if not _runs_into_bare_op(text, error, spans):
            break
        end = spans[error.position - 1][1]
    end = end_of_damage(text, start, limit)
    stand_in = _stand_in(text[start:end], is_defined)
    return Recovered(
        *read_statement(stand_in, 0, len(stand_in)), end, _problem(text, error, spans, start, end)
    )


def _runs_into_bare_op(text: str, error: ShapeError, spans: list[tuple[int, int]]) -> bool:
    """The statement was complete, and the next line holds an op that is written without its dialect."""
    if error.expected != END_OF_OPERATION or not 0 < error.position < len(spans):
        return False
    (_, previous), (at, _) = spans[error.position - 1 : error.position + 1]
    return "\n" in text[previous:at] and text[at].isalpha()


def _problem(text: str, error: ShapeError, spans: list[tuple[int, int]], start: int, end: int) -> Problem:
    within = [span for span in spans[: error.position + 1] if span[0] < end] or [(start, start + 1)]
    at, stop = within[-1]
    token = text[at:stop][:40]
    if token == '"':
        return Problem(at, stop, "this string is not closed")
    if token in ("memref<", "tensor<", "vector<"):
        return Problem(
            at, stop, f"the brackets of this type are not closed, or nest more than {MAX_DEPTH} deep"
        )
    relation = ", found" if len(within) > error.position else " after"
    return Problem(at, stop, f"expected {error.expected}{relation} '{token}'")


def _stand_in(damaged: str, is_defined: Callable[[str], bool]) -> str:
    """A statement that defines and uses the same values, and opens and closes the same regions."""
    results = re.match(r"%[\w$.-]+(:[1-9][0-9]{0,3})?( *, *%[\w$.-]+)* *=", damaged)
    mentioned = re.findall(VALUE_NAME, damaged[results.end() if results else 0 :])
    if label := re.match(r"\^[\w$.-]+", damaged):
        return f"{label[0]}({', '.join(f'{name}: none' for name in mentioned)}):"
    opens = damaged.endswith("{")
    head = "}" if damaged.startswith("}") else f"{results[0] if results else ''} {UNREADABLE}"
    return " ".join([head, *(name for name in mentioned if opens or is_defined(name)), "{" if opens else ""])
