"""One `file:line:col: level: message [rule]` line a finding, as editors and grep expect."""

from memlint.report import Report
from memlint.report.wording import concise_line, inert


def render(report: Report) -> str:
    return "".join(inert(concise_line(finding)) + "\n" for finding in report.outcome.findings)
