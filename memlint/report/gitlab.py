"""GitLab's Code Quality report."""

from memlint.checking.fingerprints import fingerprints
from memlint.findings import Level
from memlint.report import Report
from memlint.report.json import serialized
from memlint.report.wording import one_line, printable, repository_names

SEVERITIES = {Level.ERROR: "critical", Level.WARNING: "minor", Level.NOTE: "info"}


def render(report: Report) -> str:
    findings, name_of = report.outcome.findings, repository_names()
    issues = [
        {
            "description": printable(one_line(finding)),
            "check_name": finding.rule,
            "fingerprint": fingerprint,
            "severity": SEVERITIES[finding.level],
            "location": {
                "path": printable(name_of(finding.place.path)),
                "lines": {"begin": finding.place.line},
            },
        }
        for finding, fingerprint in zip(findings, fingerprints(findings, name_of), strict=True)
    ]
    return serialized(issues)
