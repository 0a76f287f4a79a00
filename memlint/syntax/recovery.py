"""Makes the most of a statement that did not parse at the first try, so that reading can go on."""

import re
from collections.abc import Callable

from memlint.ir import Problem
from memlint.syntax.boundaries import end_of_damage, scan
from memlint.syntax.grammar import END_OF_OPERATION, ShapeError
from memlint.syntax.reader import Read
from memlint.syntax.scanner import MAX_DEPTH, NAME, VALUE_NAME
from memlint.syntax.statement import statement_of
from memlint.syntax.tokens import is_unclosed, token_spans, tokenize

# The op that stands in for a statement with a syntax error.
UNREADABLE = "unreadable.statement"
_RESULT = rf"%(?:\d++|(?!\d){NAME})"


def recover(
    text: str, start: int, limit: int, is_defined: Callable[[str], bool]
) -> tuple[Read, Problem | None]:
    tokens, end = scan(text, start, limit)
    spans = token_spans(text, start, max(end, start + 1))
    while True:
        try:
            return (*statement_of(tokens), start, end), None
        except ShapeError as found:
            error = found
        if not _runs_into_bare_op(text, error, spans):
            break
        tokens, spans = tokens[: error.position], spans[: error.position]
        end = spans[-1][1]
    end = end_of_damage(text, start, limit)
    stand_in = statement_of(tokenize(_stand_in(text[start:end], is_defined)))
    return (*stand_in, start, end), _problem(text, error, spans, start, end)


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
    if is_unclosed(text[at:stop]):
        return Problem(at, stop, f"these brackets are not closed, or nest more than {MAX_DEPTH} deep")
    relation = ", found" if len(within) > error.position else " after"
    return Problem(at, stop, f"expected {error.expected}{relation} '{token}'")


def _stand_in(damaged: str, is_defined: Callable[[str], bool]) -> str:
    """A statement that defines and uses the same values, and opens and closes the same regions."""
    results = re.match(rf"{_RESULT}(:[1-9][0-9]{{0,3}})?( *, *{_RESULT})* *=", damaged)
    mentioned = re.findall(VALUE_NAME, damaged[results.end() if results else 0 :])
    if label := re.match(r"\^[\w$.-]+", damaged):
        return f"{label[0]}({', '.join(f'{name}: none' for name in mentioned)}):"
    opens = damaged.endswith("{")
    head = "}" if damaged.startswith("}") else f"{results[0] if results else ''} {UNREADABLE}"
    return " ".join([head, *(name for name in mentioned if opens or is_defined(name)), "{" if opens else ""])
