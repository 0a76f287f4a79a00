"""How many findings each rule has, most first."""

from collections import Counter

from memlint.report import Report
from memlint.report.wording import inert


def render(report: Report) -> str:
    findings = report.outcome.findings
    counts = Counter((finding.rule, finding.level) for finding in findings)
    width = len(str(len(findings)))
    rows = sorted(counts.items(), key=lambda row: (-row[1], row[0]))
    return "".join(inert(f"{count:>{width}}  {level:<7}  {rule}") + "\n" for (rule, level), count in rows)
