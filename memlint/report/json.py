"""All that memlint knows about each finding, for scripts."""

import json
from collections import Counter
from typing import Any

from memlint.checking.fingerprints import fingerprints
from memlint.findings import Assumption, Cost, Coverage, Finding, Fix, Gap, Label, Place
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
        "coarse_functions": outcome.coarse,
        **counts(report),
        "heap_buffers": _coverage(outcome.heap, "unfollowed", lists_gaps=False),
        "stack_slots": _coverage(outcome.stack, "unfollowed", lists_gaps=False),
        "unknown_ops": dict(sorted(outcome.unknown_ops.items())),
        "unchecked": len(outcome.unchecked),
        "unproved": outcome.unproved,
        "suppressed": outcome.suppressed,
        "baselined": outcome.baselined,
        "preexisting": outcome.preexisting,
        "failures": outcome.failures,
    }
    return serialized(document)


def serialized(document: object, **options: Any) -> str:
    """With an escape in each `##[` and `##vso[`, which a CI runner would obey anywhere in its log."""
    text = json.dumps(document, check_circular=False, **options)
    return text.replace("##[", "#\\u0023[").replace("##vso[", "#\\u0023vso[") + "\n"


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
        "trace": list(map(_label, finding.trace)),
        "fix": _fix(finding.fix) if finding.fix else None,
        "pass": finding.blamed_pass,
        "pass_changes": [{"line": n, "sign": sign, "text": text} for n, sign, text in finding.pass_changes],
        "assumptions": list(map(assumption, finding.assumptions)),
        "cost": finding.cost and cost(finding.cost),
        "fingerprint": fingerprint,
    }


def cost(cost: Cost) -> dict[str, Any]:
    return {"bytes": cost.size, "recurrence": cost.recurrence, "loop_line": cost.loop}


def counts(report: Report) -> dict[str, Any]:
    keys = {"buffers": "unfollowed", "accesses": "undecided", "reads": "undecided", "regions": "undecided"}
    return {
        name: _coverage(report.outcome.counts[name], key, report.lists_gaps) for name, key in keys.items()
    }


def _coverage(coverage: Coverage, left_open: str, lists_gaps: bool) -> dict[str, Any]:
    return {
        "proved": coverage.proved,
        "faulty": coverage.faulty,
        left_open: len(coverage.gaps),
        "reasons": dict(Counter(gap.reason for gap in coverage.gaps).most_common()),
        **({"places": list(map(_gap, coverage.gaps))} if lists_gaps else {}),
    }


def _gap(gap: Gap) -> dict[str, Any]:
    obstacle = gap.obstacle and _label(gap.obstacle)
    return {**_place(gap.place), "reason": gap.reason, "message": gap.text, "obstacle": obstacle}


def assumption(assumed: Assumption) -> dict[str, Any]:
    kind, subject, place, text, setting = assumed
    return {"kind": kind, "subject": subject, "message": text, **_place(place), "setting": setting}


def _label(label: Label) -> dict[str, Any]:
    return {**_place(label.place), "message": label.text}


def _place(place: Place) -> dict[str, Any]:
    return {"path": place.path, "line": place.line, "column": place.column, "end_column": place.end_column}


def _fix(fix: Fix) -> dict[str, Any]:
    return {"title": fix.title, "safe": fix.safe, "edits": [edit._asdict() for edit in fix.edits]}
