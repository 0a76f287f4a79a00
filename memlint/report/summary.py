"""The closing lines: what was found, what was checked, and what was assumed."""

from collections import Counter
from collections.abc import Iterator

from memlint.findings import Level, Outcome
from memlint.report.wording import counted, inert

OPS_NAMED = 3


def summary(outcome: Outcome, is_preview: bool = False) -> str:
    return "".join(inert(line) + "\n" for line in _lines(outcome, is_preview))


def _lines(outcome: Outcome, is_preview: bool) -> Iterator[str]:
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
    yield f"Checked {checked}: {found}{f' ({aside})' if aside else ''}."
    if fixes := [finding.fix for finding in outcome.findings if finding.fix]:
        unsafe = sum(not fix.safe for fix in fixes)
        some = f", {unsafe:,} of them only with --unsafe-fixes" if unsafe else ""
        yield f"[*] {len(fixes):,} fixable with --fix{some}."
    if outcome.unknown_ops:
        ops = sorted(outcome.unknown_ops.items(), key=lambda op: (-op[1], op[0]))
        names = ", ".join(name for name, _ in ops[:OPS_NAMED])
        more = f" and {len(ops) - OPS_NAMED:,} more" if len(ops) > OPS_NAMED else ""
        total = counted(sum(outcome.unknown_ops.values()), "unknown op")
        yield f"Assumed that {total} only read the buffers given: {names}{more}."
    if outcome.failures:
        yield f"Could not process {counted(len(outcome.failures), 'input')}."
