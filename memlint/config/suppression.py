"""`// memlint: ignore[RULE]` on or above an op, and `// memlint: file-ignore[RULE]` anywhere in a file."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from memlint.config.registry import rule_names
from memlint.config.settings import Settings
from memlint.errors import unknown
from memlint.findings import Finding, Label, Outcome, Place
from memlint.rule import Rule
from memlint.syntax.source import Source

UNUSED = "unused-suppression"

DIRECTIVE = re.compile(r"//[ \t]*memlint:[ \t]*(?:(?P<file>file-)?ignore\[(?P<rules>[^\]\r\n]*)\])?")
OUTSIDE_STRINGS = re.compile(r'(?>(?:[^"/]++|"(?>(?:[^"\\]++|\\.)*)"|/(?!/))*)(?://.*)?')
COMMENTS_AND_BLANKS = re.compile(r"(?>(?:\s++|//[^\r\n]*+)*)")
RULE_NAME = re.compile(r"[^,\s]+")


class Suppression(NamedTuple):
    # Empty if the comment is malformed.
    rule: str
    # None for the whole file.
    line: int | None
    place: Place


def suppress(source: Source, outcome: Outcome, rules: Collection[Rule], settings: Settings) -> None:
    """Takes the suppressed findings out of `outcome`, and adds one for each suppression that did nothing."""
    if not (suppressions := list(_suppressions(source))):
        return
    enabled = {rule.id: rule for rule in rules}
    findings = outcome.findings
    if UNUSED in enabled:
        needed = {(finding.rule, line) for finding in findings for line in (finding.place.line, None)}
        # Where code went unchecked, a suppression may be needed and yet match nothing.
        ran = () if any(finding.is_unchecked for finding in findings) else enabled.keys() - {UNUSED}
        findings = findings + [
            Finding(UNUSED, enabled[UNUSED].level, problem[0], place, (Label(place, ""),), advice=problem[1])
            for rule, line, place in suppressions
            if (rule, line) not in needed and (problem := _problem(rule, ran, enabled, settings))
        ]
    hidden = {(rule, line) for rule, line, _ in suppressions}
    kept = (f for f in findings if (f.rule, f.place.line) not in hidden and (f.rule, None) not in hidden)
    outcome.findings = sorted(kept, key=lambda finding: finding.place)
    outcome.suppressed += len(findings) - len(outcome.findings)


def _problem(
    rule: str, ran: Collection[str], enabled: Collection[str], settings: Settings
) -> tuple[str, str] | None:
    """The message and advice for a suppression that matched nothing, unless another run may need it."""
    if not rule:
        return "this comment suppresses nothing", "write `// memlint: ignore[RULE]` or `file-ignore[RULE]`"
    if rule in ran:
        return f"there is no {rule} finding to suppress", "remove this, or move it to the op that is reported"
    if rule in enabled or rule in (known := rule_names(settings)):
        return None
    return unknown("rule", rule, known), "`memlint rules` lists the rules"


def _suppressions(source: Source) -> Iterator[Suppression]:
    text = source.text
    next_code = 0
    for directive in DIRECTIVE.finditer(text) if "memlint:" in text else ():
        start = directive.start()
        before = text[source.line_start(start) : start]
        if not OUTSIDE_STRINGS.fullmatch(before):
            continue
        if before.lstrip()[:2] in ("", "//"):
            if next_code <= start and (gap := COMMENTS_AND_BLANKS.match(text, start)):
                next_code = gap.end()
            start = next_code
        line = None if directive["file"] else source.line_of(start)
        names = list(RULE_NAME.finditer(text, *directive.span("rules"))) if directive["rules"] else []
        for name in names:
            yield Suppression(name[0], line, source.place(*name.span()))
        if not names:
            yield Suppression("", line, source.place(*directive.span()))
