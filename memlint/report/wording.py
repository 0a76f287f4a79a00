"""Phrases that several formats share, and the escaping that keeps users' text inert."""

import re
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from memlint.config.paths import relative_name, repository_root
from memlint.findings import Cost, Finding, Place, Recurrence, listed, short_origin

MOST_ASSUMPTIONS = 3

# Control characters, line separators, changes of writing direction, and undecodable bytes.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# What a CI runner would obey in a log: `::error` at the start of a line, `##[error]` or `##vso[` anywhere.
RUNNER_COMMAND = re.compile(r"^\s*:(?=:)|#(?=#(?:vso)?\[)")


def printable(text: str) -> str:
    """One line in which anything invisible is spelled out, as `\\x1b`."""
    return text if text.isprintable() else UNPRINTABLE.sub(_spell_out, text)


def inert(text: str) -> str:
    """Printable, and no command to a CI runner either."""
    text = printable(text)
    return RUNNER_COMMAND.sub(_spell_out, text) if "::" in text or "##" in text else text


def _spell_out(match: re.Match[str]) -> str:
    codes = (code - 0xDC00 if 0xDC80 <= code <= 0xDCFF else code for code in map(ord, match[0]))
    return "".join(f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" for code in codes)


def sentence(finding: Finding) -> str:
    """The message with its condition."""
    return f"{finding.message} {finding.condition}" if finding.condition else finding.message


def one_line(finding: Finding) -> str:
    """The sentence with all that qualifies it."""
    text = sentence(finding)
    if finding.assumptions:
        text += f", assuming that {listed([it.text for it in finding.assumptions], most=MOST_ASSUMPTIONS)}"
    if finding.cost:
        text += f" ({cost_words(finding.cost)})"
    if finding.origin and finding.origin != (finding.subject and finding.subject.origin):
        text += f" (at {short_origin(finding.origin)})"
    return f"{text} (introduced by {finding.blamed_pass})" if finding.blamed_pass else text


def concise_line(finding: Finding) -> str:
    return f"{position(finding.place)}: {finding.level}: {one_line(finding)} [{finding.rule}]"


@cache
def cost_words(cost: Cost) -> str:
    size = "" if cost.size is None else f"{size_words(cost.size)} "
    match cost.recurrence:
        case Recurrence.TRIP:
            return f"{size}on each trip of the loop at line {cost.loop}"
        case Recurrence.CALL:
            return f"{size}a call" if size else "on each call"
        case Recurrence.ONCE:
            return f"{size}once, at exit"


def size_words(size: int) -> str:
    power = max(size.bit_length() - 1, 0) // 10
    if not power:
        return counted(size, "byte")
    return f"{size / 1024**power:.1f}".removesuffix(".0") + f" {' KMGTPEZY'[power]}iB"


def position(place: Place) -> str:
    return f"{place.path}:{place.line}:{place.column}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 'es' if noun.endswith(('s', 'x')) else 's'}"


def repository_names() -> Callable[[str], str]:
    """Names files as code hosts do: from the top of the repository, wherever in it memlint runs."""
    return cache(partial(relative_name, root=repository_root(Path.cwd())))
