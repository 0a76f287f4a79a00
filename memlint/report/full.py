"""The terminal report: each diagnostic with labelled source lines, its condition and a next step."""

from collections.abc import Iterator
from itertools import pairwise

from memlint.findings import Finding, Fix, Label, Level, Place
from memlint.report import Report
from memlint.report.excerpt import CUT, FRAME, Line, Margin, Mark, excerpt, visible, window
from memlint.report.wording import counted, inert, position, sentence

STYLES = {Level.ERROR: "bold red", Level.WARNING: "bold yellow", Level.NOTE: "bold cyan"}
# Past these, a diagnostic says how many more there are. The other formats have them all.
MOST_FINDINGS = 4
MOST_STEPS = 12
MOST_FIX_LINES = 16
NARROWEST = 60


def render(report: Report) -> str:
    lines = (line for group in _groups(report.outcome.findings) for line in _diagnostic(group, report.width))
    if not report.color:
        return "".join("".join([text for text, _ in line]) + "\n" for line in lines)
    from rich.style import Style

    # Styles are applied piece by piece: no text is read as markup, and none is wrapped.
    return "".join(
        "".join([Style.parse(style or "none").render(text) for text, style in line]) + "\n" for line in lines
    )


def _groups(findings: list[Finding]) -> Iterator[list[Finding]]:
    """Findings that share a cause, worst first."""
    groups: dict[object, list[Finding]] = {}
    for number, finding in enumerate(findings):
        groups.setdefault((finding.place.path, finding.cause) if finding.cause else number, []).append(
            finding
        )
    return (sorted(group, key=lambda finding: -finding.level.rank) for group in groups.values())


def _diagnostic(group: list[Finding], width: int) -> Iterator[Line]:
    first, shown = group[0], group[:MOST_FINDINGS]
    where = position(first.place) + (f" in {first.function}" if first.function else "")
    fold = f"{first.folded} ({counted(len(group), 'finding')})"
    if first.folded and first.level is Level.NOTE:
        yield _heading(group, f"{position(first.place)}: {fold}")
        yield []
        return
    folded = bool(first.folded) and len(group) > 1
    numbers = [finding.place.line for finding in shown]
    if not folded:
        numbers += (step.place.line for finding in shown for step in finding.trace)
    fix = next((finding.fix for finding in group if finding.fix), None)
    numbers += (line.number for line in fix.lines[:MOST_FIX_LINES]) if fix else ()
    digits = len(str(max(numbers)))
    margin = Margin(digits, max(width, NARROWEST) - digits - len(" | "))
    yield _heading(group, fold if folded else first.message)
    yield margin.pointer("-->", where)
    yield margin.line("|")
    if folded:
        for finding in shown:
            yield margin.line("|", (window(finding.place, margin.room)[0], ""), number=finding.place.line)
    else:
        yield from _excerpts(shown, margin)
    notes = list(_notes(group, folded))
    if notes:
        yield margin.line("|")
    for kind, text in notes:
        yield margin.line("=", (f"{kind}:", "bold"), (f" {inert(text)}", ""))
    if fix:
        yield from _fix(fix, margin)
    yield []


def _heading(group: list[Finding], message: str) -> Line:
    first = group[0]
    fixable = [(" [*]", "cyan")] if any(finding.fix for finding in group) else []
    return [
        (f"{first.level}[{inert(first.rule)}]", STYLES[first.level]),
        (f": {inert(message)}", "bold"),
        *fixable,
    ]


def _notes(group: list[Finding], folded: bool) -> Iterator[tuple[str, str]]:
    first, shown = group[0], group[:MOST_FINDINGS]
    if not folded:
        if first.condition:
            yield "happens", first.condition
        if len(first.trace) > MOST_STEPS:
            yield "note", f"{counted(len(first.trace) - MOST_STEPS, 'step')} in the middle are not shown"
        for other in shown[1:]:
            rule = "" if other.rule == first.rule else f" [{other.rule}]"
            yield "also", f"at line {other.place.line}, {sentence(other)}{rule}"
        if first.origin:
            yield "source", first.origin
    if len(group) > len(shown):
        yield "note", f"and {len(group) - len(shown):,} more; --format concise lists them all"
    if first.blamed_pass:
        yield "introduced by", first.blamed_pass
    if first.advice:
        yield "help", first.advice


def _excerpts(findings: list[Finding], margin: Margin) -> Iterator[Line]:
    home = findings[0].place.path
    by_file: dict[str, list[Mark]] = {home: []}
    for mark in _marks(findings):
        by_file.setdefault(mark.place.path, []).append(mark)
    for path, marks in by_file.items():
        if path != home:
            yield from (margin.line("|"), margin.pointer(":::", position(marks[0].place)), margin.line("|"))
        yield from excerpt(marks, margin)


def _marks(findings: list[Finding]) -> Iterator[Mark]:
    """One mark for each place. Later findings add their own place, and any that is new."""
    steps = list(_steps(findings[0]))
    for finding in findings[1:]:
        told, own = {step.place for step in steps}, _steps(finding)
        steps += [step for step in own if step.place not in told or step == own[-1]]
    steps = list(dict.fromkeys(steps))
    numbered = len(findings) == 1 and _jumps(steps)
    texts: dict[Place, list[str]] = {}
    for number, (place, text) in enumerate(steps, 1):
        texts.setdefault(place, []).append(f"({number}) {text}" if numbered and text else text)
    styles = {finding.place: STYLES[finding.level] for finding in reversed(findings)}
    for place, parts in texts.items():
        label = ", ".join(filter(None, parts))
        yield Mark(place, label, "^", styles[place]) if place in styles else Mark(place, label, "-", FRAME)


def _steps(finding: Finding) -> tuple[Label, ...]:
    steps = finding.trace
    if len(steps) > MOST_STEPS:
        steps = steps[: MOST_STEPS // 2] + steps[-MOST_STEPS // 2 :]
    if any(step.place == finding.place for step in steps):
        return steps
    return (*steps, next((s for s in finding.trace if s.place == finding.place), Label(finding.place, "")))


def _jumps(steps: list[Label]) -> bool:
    """Whether things happen in another order than the one they are shown in."""
    places = (step.place for step in steps if step.text)
    return any(a.path != b.path or a.line > b.line for a, b in pairwise(places))


def _fix(fix: Fix, margin: Margin) -> Iterator[Line]:
    yield margin.line("=", ("fix:" if fix.safe else "unsafe fix:", "bold"), (f" {inert(fix.title)}", ""))
    for number, sign, code in fix.lines[:MOST_FIX_LINES]:
        text = visible(code)
        text = text if len(text) <= margin.room else text[: margin.room - len(CUT)] + CUT
        yield margin.line(sign, (text, "green" if sign == "+" else "red"), number=number)
    if more := len(fix.lines[MOST_FIX_LINES:]):
        yield margin.line(
            "=", ("note:", "bold"), (f" and {counted(more, 'more line')}; --diff shows all", "")
        )
