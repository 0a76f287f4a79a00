"""One `file:line:col: level: message [rule]` line a finding, as editors and grep expect."""

from memlint.report import Report
from memlint.report.wording import inert, one_line, position


def render(report: Report) -> str:
    lines = (f"{position(f.place)}: {f.level}: {one_line(f)} [{f.rule}]" for f in report.outcome.findings)
    return "".join(inert(line) + "\n" for line in lines)
