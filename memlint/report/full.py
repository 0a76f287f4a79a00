"""The terminal report: each diagnostic with labelled source lines, its condition and a next step."""

from collections.abc import Iterator, Sequence
from io import StringIO
from itertools import pairwise

from rich.segment import Segment, SegmentLines
from rich.style import Style

from memlint.findings import ChangedLine, Finding, Label, Level, Place
from memlint.report import Report
from memlint.report.excerpt import BOLD, Line, Margin, Underline, excerpt, fitted, visible, window
from memlint.report.priority import diagnostics
from memlint.report.wording import cost_words, counted, inert, position, sentence

STYLES = {
    Level.ERROR: Style(color="red", bold=True),
    Level.WARNING: Style(color="yellow", bold=True),
    Level.NOTE: Style(color="cyan", bold=True),
}
CHANGES = {"+": Style(color="green"), "-": Style(color="red")}
HINT = Style(color="cyan")
# Past these, a diagnostic says how many more there are. The other formats have them all.
MOST_FINDINGS = 4
MOST_ASSUMPTIONS = 4
MOST_STEPS = 12
MOST_CHANGED_LINES = 16
NARROWEST = 60


def render(report: Report) -> str:
    groups = diagnostics(report.outcome.findings)
    lines = (line for group in groups for line in _diagnostic(group, report.width))
    if not report.color:
        # A hook that runs on each commit is spared the console's start-up.
        return "".join("".join([segment.text for segment in line]) + "\n" for line in lines)
    from rich.console import Console

    text = StringIO()
    console = Console(file=text, force_terminal=True, color_system="standard", no_color=False)
    console.print(SegmentLines(lines, new_lines=True), crop=False)
    return text.getvalue()


def _diagnostic(group: list[Finding], width: int) -> Iterator[Line]:
    first, shown = group[0], group[:MOST_FINDINGS]
    fold = f"{first.folded} ({counted(len(group), 'finding')})"
    if first.folded and first.level is Level.NOTE:
        start = min(finding.place for finding in group)
        yield from (_heading(group, f"{position(start)}: {fold}"), [])
        return
    is_folded = bool(first.folded) and len(group) > 1
    fix, *other_fixes = dict.fromkeys(finding.fix for finding in group if finding.fix) or [None]
    marks = [] if is_folded else list(_marks(shown))
    changes = (*first.pass_changes[:MOST_CHANGED_LINES], *(fix.lines[:MOST_CHANGED_LINES] if fix else ()))
    places = [item.place for item in shown] + [mark.place for mark in marks]
    digits = len(str(max([place.line for place in places] + [change.number for change in changes])))
    margin = Margin(digits, max(width, NARROWEST) - digits - len(" | "))

    yield _heading(group, fold if is_folded else first.message)
    yield margin.pointer("-->", position(first.place) + (f" in {first.function}" if first.function else ""))
    yield margin.line("|")
    if is_folded:
        for place in sorted(places):
            yield margin.line("|", window(place, margin.room)[0], number=place.line)
    else:
        yield from _excerpts(first.place.path, marks, margin)
    if notes := list(_notes(group, is_folded, margin)):
        yield from (margin.line("|"), *notes)
    if fix:
        yield margin.note("fix" if fix.safe else "unsafe fix", fix.title)
        yield from _changes(fix.lines, margin, "; --diff shows all")
    if other_fixes:
        yield margin.note("note", f"and {counted(len(other_fixes), 'more fix')}; --diff shows all")
    yield []


def _heading(group: list[Finding], message: str) -> Line:
    first = group[0]
    return [
        Segment(f"{first.level}[{inert(first.rule)}]", STYLES[first.level]),
        Segment(f": {inert(message)}", BOLD),
        *([Segment(" [*]", HINT)] if any(finding.fix for finding in group) else []),
    ]


def _notes(group: list[Finding], is_folded: bool, margin: Margin) -> Iterator[Line]:
    first, shown = group[0], group[:MOST_FINDINGS]
    if not is_folded:
        if first.condition:
            yield margin.note("happens", first.condition)
        if (hidden := len(first.trace) - MOST_STEPS) > 0:
            yield margin.note("note", f"{counted(hidden, 'step')} in the middle are not shown")
        for other in shown[1:]:
            rule = "" if other.rule == first.rule else f" [{other.rule}]"
            yield margin.note("also", f"at line {other.place.line}, {sentence(other)}{rule}")
        if first.origin:
            yield margin.note("source", first.origin)
    if len(group) > len(shown):
        yield margin.note("note", f"and {len(group) - len(shown):,} more; --format concise lists them all")
    if first.cost:
        yield margin.note("cost", _total_cost(group))
    if first.blamed_pass:
        yield margin.note("introduced by", first.blamed_pass)
        yield from _changes(first.pass_changes, margin)
    if first.advice:
        words, *entry = first.advice.split("\n")
        yield margin.note("help", words)
        yield from (margin.line(" ", f"  {inert(line)}", HINT) for line in entry)
    # What a certain finding's companions assume would only cast doubt on it.
    yield from _assumptions(shown, margin) if first.assumptions else ()


def _total_cost(group: list[Finding]) -> str:
    """Of the findings that recur as the first does."""
    costs = [finding.cost for finding in group if finding.cost]
    sizes = [
        cost.size for cost in costs if (cost.recurrence, cost.loop) == (costs[0].recurrence, costs[0].loop)
    ]
    known = [size for size in sizes if size is not None]
    total = costs[0]._replace(size=sum(known) if known else None)
    return ("at least " if 0 < len(known) < len(costs) else "") + cost_words(total)


def _assumptions(findings: list[Finding], margin: Margin) -> Iterator[Line]:
    assumptions = list({it.text: it for finding in findings for it in finding.assumptions}.values())
    for assumed in assumptions[:MOST_ASSUMPTIONS]:
        remedy = "; to settle it, put this in an op table:" if assumed.setting else ""
        yield margin.note("assumes", f"{assumed.text} (line {assumed.place.line}){remedy}")
        for line in assumed.setting.splitlines():
            yield margin.line(" ", f"  {inert(line)}", HINT)
    if more := len(assumptions[MOST_ASSUMPTIONS:]):
        yield margin.note("note", f"and {counted(more, 'more assumption')}; --format json lists them all")


def _excerpts(home: str, marks: list[Underline], margin: Margin) -> Iterator[Line]:
    by_file: dict[str, list[Underline]] = {home: []}
    for mark in marks:
        by_file.setdefault(mark.place.path, []).append(mark)
    for path, in_file in by_file.items():
        if path != home:
            yield from (margin.line("|"), margin.pointer(":::", position(in_file[0].place)), margin.line("|"))
        yield from excerpt(in_file, margin)


def _marks(findings: list[Finding]) -> Iterator[Underline]:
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
    for assumed in findings[0].assumptions[:MOST_ASSUMPTIONS]:
        texts.setdefault(assumed.place, ["an assumption is made here"])
    styles = {finding.place: STYLES[finding.level] for finding in reversed(findings)}
    for place, parts in texts.items():
        yield Underline(place, ", ".join(filter(None, parts)), styles.get(place))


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


def _changes(changes: Sequence[ChangedLine], margin: Margin, advice: str = "") -> Iterator[Line]:
    for number, sign, code in changes[:MOST_CHANGED_LINES]:
        yield margin.line(sign, fitted(visible(code), margin.room), CHANGES[sign], number)
    if more := len(changes[MOST_CHANGED_LINES:]):
        yield margin.note("note", f"and {counted(more, 'more line')}{advice}")
