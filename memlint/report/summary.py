"""The closing lines: what was found, what was and was not decided, and what to read first."""

from collections import Counter
from collections.abc import Iterator

from memlint.findings import Coverage, Finding, Level, Outcome, listed
from memlint.report.priority import by_urgency, diagnostics
from memlint.report.wording import concise_line, counted, inert, position

OPS_NAMED = 3
# More findings than this are many, and at most this many are named again.
READ_FIRST = 6


def summary(outcome: Outcome, is_preview: bool = False, lists_gaps: bool = False) -> str:
    lists_gaps |= bool(outcome.unproved)
    lines = [
        *(_gaps(outcome) if lists_gaps else ()),
        *_findings(outcome, is_preview),
        *_coverage(outcome, lists_gaps),
        *_read_first(outcome.findings),
    ]
    return "".join(inert(line) + "\n" for line in lines)


def _gaps(outcome: Outcome) -> Iterator[str]:
    for coverage, verdict in (
        (outcome.buffers, "not followed"),
        (outcome.accesses, "not decided"),
        (outcome.reads, "not decided"),
        (outcome.regions, "races not decided"),
    ):
        for place, _, text, obstacle in coverage.gaps:
            where = f" ({obstacle.text} at line {obstacle.place.line})" if obstacle else ""
            yield f"{position(place)}: {verdict}: {text}{where}"
    for gap in outcome.unchecked:
        yield f"{position(gap.place)}: not checked: {gap.text}"


def _findings(outcome: Outcome, is_preview: bool) -> Iterator[str]:
    levels = Counter(finding.level for finding in outcome.findings)
    found = ", ".join(counted(levels[level], level) for level in Level if levels[level]) or "no findings"
    hidden = {
        "suppressed": outcome.suppressed,
        "in the baseline": outcome.baselined,
        "there before": outcome.preexisting,
    }
    aside = ", ".join(f"{count:,} {how}" for how, count in hidden.items() if count)
    checked = f"{counted(outcome.functions, 'function')} in {counted(outcome.files, 'file')}"
    if outcome.fixed:
        yield f"{'Would fix' if is_preview else 'Fixed'} {counted(outcome.fixed, 'finding')}."
        found += " left"
    if not outcome.findings and (outcome.left_open or outcome.failures):
        found += " in what could be decided"
    yield f"Checked {checked}: {found}{f' ({aside})' if aside else ''}."
    if fixes := [finding.fix for finding in outcome.findings if finding.fix]:
        unsafe = sum(not fix.safe for fix in fixes)
        some = f", {unsafe:,} of them only with --unsafe-fixes" if unsafe else ""
        yield f"[*] {len(fixes):,} fixable with --fix{some}."


def _coverage(outcome: Outcome, lists_gaps: bool) -> Iterator[str]:
    if (buffers := outcome.buffers).total:
        reasons = Counter(gap.text for gap in buffers.gaps).most_common()
        why = ", ".join(f"{count:,} {text}" for text, count in reasons)
        yield f"{counted(buffers.total, 'buffer')}: {_tally(buffers, 'proved', f'not followed ({why})')}."
    if outcome.stack.total:
        heap = _tally(outcome.heap, "proved", "not followed") or "none"
        yield f"  On the heap: {heap}. On the stack: {_tally(outcome.stack, 'proved', 'not followed')}."
    for coverage, noun, proved in (
        (outcome.accesses, "access", "proved in bounds"),
        (outcome.reads, "read", "proved written"),
        (outcome.regions, "parallel region", "free of races"),
    ):
        if coverage.total:
            yield f"{counted(coverage.total, noun)}: {_tally(coverage, proved, 'not decided')}."
    if ops := outcome.unknown_ops:
        names = listed(sorted(ops, key=lambda name: (-ops[name], name)), most=OPS_NAMED)
        total = counted(ops.total(), "unknown op")
        yield f"Assumed that {total} neither free nor keep the buffers given: {names}."
    if outcome.coarse:
        yield f"Checked {counted(outcome.coarse, 'function')} more coarsely, to bound the work."
    if outcome.unchecked:
        yield f"Code was not checked in {counted(len(outcome.unchecked), 'place')}."
    if outcome.unproved:
        if outcome.look_alikes:
            yield f"No table says whether these allocate or free: {', '.join(sorted(outcome.look_alikes))}."
        yield f"A proof is required, and {counted(outcome.unproved, 'thing')} could not be proved."
    if (outcome.unchecked or any(count.gaps for count in outcome.counts.values())) and not lists_gaps:
        yield "`memlint check --show-unfollowed` lists what was left open."
    if outcome.failures:
        yield f"Could not process {counted(len(outcome.failures), 'input')}."


def _tally(coverage: Coverage, proved: str, left_open: str) -> str:
    counts = {proved: coverage.proved, "faulty": coverage.faulty, left_open: len(coverage.gaps)}
    return ", ".join(f"{count:,} {verdict}" for verdict, count in counts.items() if count)


def _read_first(findings: list[Finding]) -> Iterator[str]:
    groups = diagnostics(findings) if len(findings) > READ_FIRST else []
    loud = [group for group in groups if group[0].level is not Level.NOTE]
    if loud and len(groups) > 1:
        yield from ("", "Read first:")
        for first, *copies in by_urgency(loud)[:READ_FIRST]:
            yield f"  {concise_line(first)}" + (f" (and {len(copies):,} like it)" if copies else "")
