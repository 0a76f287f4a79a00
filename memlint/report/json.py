"""All that memlint knows about each finding, for scripts."""

import json
from typing import Any

from memlint.config.fingerprints import fingerprints
from memlint.findings import Finding, Fix, Place
from memlint.report import Report
from memlint.report.wording import repository_names

VERSION = 1


def render(report: Report) -> str:
    outcome = report.outcome
    prints = fingerprints(outcome.findings, repository_names())
    document = {
        "version": VERSION,
        "findings": list(map(_finding, outcome.findings, prints)),
        "files": outcome.files,
        "functions": outcome.functions,
        "unknown_ops": dict(sorted(outcome.unknown_ops.items())),
        "suppressed": outcome.suppressed,
        "baselined": outcome.baselined,
        "preexisting": outcome.preexisting,
        "failures": outcome.failures,
    }
    return json.dumps(document) + "\n"


def _finding(finding: Finding, fingerprint: str) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "level": finding.level,
        "message": finding.message,
        "condition": finding.condition,
        **_place(finding.place),
        "function": finding.function,
        "origin": finding.origin,
        "advice": finding.advice,
        "trace": [{**_place(step.place), "message": step.text} for step in finding.trace],
        "fix": _fix(finding.fix) if finding.fix else None,
        "pass": finding.blamed_pass,
        "fingerprint": fingerprint,
    }


def _place(place: Place) -> dict[str, Any]:
    return {"path": place.path, "line": place.line, "column": place.column, "end_column": place.end_column}


def _fix(fix: Fix) -> dict[str, Any]:
    return {"title": fix.title, "safe": fix.safe, "edits": [edit._asdict() for edit in fix.edits]}
