"""SARIF 2.1.0, within what GitHub code scanning accepts."""

import os
import zlib
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

import attrs
import sarif_om as om

from memlint import __version__
from memlint.checking.fingerprints import fingerprints
from memlint.config.paths import repository_root
from memlint.findings import EXHAUSTION_CWES, Finding, Fix, Label, Level, Place
from memlint.report import Report
from memlint.report.json import assumption, cost, counts, serialized
from memlint.report.priority import urgency
from memlint.report.reference import rule_help
from memlint.report.wording import counted, one_line, printable, repository_names
from memlint.rule import Rule

SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
ROOT = "SRCROOT"
# GitHub's own key, primaryLocationLineHash, is left for its upload action to fill in.
FINGERPRINT = "memlint/v1"
PROBLEM_SEVERITIES = {Level.ERROR: "error", Level.WARNING: "warning", Level.NOTE: "recommendation"}

# GitHub rejects an upload that is past any of these.
MOST_RESULTS = 25_000
MOST_STEPS = 10_000
MOST_RELATED = 100
MOST_GZIPPED_BYTES = 10_000_000


def render(report: Report) -> str:
    """Any cut is stated in the log, and added to the outcome's notices."""
    outcome = report.outcome
    log = _Log(report)
    keep = min(len(outcome.findings), MOST_RESULTS)
    while True:
        cuts = _cuts(outcome.findings, keep)
        text = log.text(keep, cuts)
        size = len(text) if len(text) < MOST_GZIPPED_BYTES else len(zlib.compress(text.encode(), level=1))
        if size < MOST_GZIPPED_BYTES or not keep:
            outcome.notices += cuts
            return text
        keep = int(keep * 0.95 * MOST_GZIPPED_BYTES / size)


def _cuts(findings: list[Finding], keep: int) -> list[str]:
    cuts = []
    if keep < len(findings):
        cuts.append(
            f"SARIF holds the worst {keep:,} of {len(findings):,} findings, to stay within upload limits"
        )
    if long := sum(len(finding.trace) > MOST_STEPS for finding in findings):
        cuts.append(
            f"SARIF holds only the first and last {MOST_STEPS // 2:,} steps of {counted(long, 'trace')}"
        )
    return cuts


class _Log:
    """sarif-om models the log, its rules and its results. The many small parts of a result are dicts."""

    def __init__(self, report: Report) -> None:
        self._rules = list(report.rules)
        self._report = report
        self._indices = {rule.id: index for index, rule in enumerate(self._rules)}
        self._name_of = repository_names()
        # Findings share most of their files and places, so each is built once.
        self._artifact = cache(self._new_artifact)
        self._physical = cache(self._new_physical)

    def text(self, keep: int, cuts: list[str]) -> str:
        outcome, findings = self._report.outcome, self._report.outcome.findings
        prints = list(fingerprints(findings, self._name_of))
        worst_first = sorted(range(len(findings)), key=lambda index: urgency(findings[index]), reverse=True)
        remarks = [("error", text) for text in outcome.failures]
        remarks += [("warning", text) for text in outcome.notices + cuts]
        invocation = om.Invocation(
            execution_successful=not outcome.failures,
            tool_execution_notifications=[
                om.Notification(_message(text), level=level) for level, text in remarks
            ],
        )
        driver = om.ToolComponent("memlint", version=__version__, rules=list(map(_descriptor, self._rules)))
        root = repository_root(Path.cwd()).as_uri().removesuffix("/")
        run = om.Run(
            tool=om.Tool(driver),
            results=[self._result(findings[index], prints[index]) for index in sorted(worst_first[:keep])],
            invocations=[invocation],
            column_kind="unicodeCodePoints",
            original_uri_base_ids={ROOT: om.ArtifactLocation(uri=root + "/")},
            properties={
                "files": outcome.files,
                "functions": outcome.functions,
                "unknownOps": outcome.unknown_ops,
                **counts(self._report),
            },
        )
        log = om.SarifLog(runs=[run], version="2.1.0", schema_uri=SCHEMA)
        return serialized(log, default=_properties, separators=(",", ":"))

    def _result(self, finding: Finding, fingerprint: str) -> Any:
        trace, place = finding.trace, finding.place
        if len(trace) > MOST_STEPS:
            trace = trace[: MOST_STEPS // 2] + trace[-MOST_STEPS // 2 :]
        steps = [{"location": self._location(step)} for step in trace]
        related = [step for step in dict.fromkeys(trace) if step.place != place]
        related += [Label(assumed.place, f"assumes that {assumed.text}") for assumed in finding.assumptions]
        numbered = [{"id": n, **self._location(step)} for n, step in enumerate(related[:MOST_RELATED], 1)]
        location: dict[str, Any] = {"physicalLocation": self._physical(place)}
        if finding.function:
            location["logicalLocations"] = [{"name": printable(finding.function), "kind": "function"}]
        return om.Result(
            rule_id=finding.rule,
            rule_index=self._indices.get(finding.rule, -1),
            level=finding.level,
            message=_message(one_line(finding)),
            locations=[location],
            related_locations=numbered or None,
            code_flows=[{"threadFlows": [{"locations": steps}]}] if steps else None,
            partial_fingerprints={FINGERPRINT: fingerprint},
            fixes=[self._fix(finding.fix, place.path)] if finding.fix else None,
            properties=_details(finding) or None,
        )

    def _location(self, step: Label) -> dict[str, Any]:
        location = {"physicalLocation": self._physical(step.place)}
        return location | {"message": _message(step.text)} if step.text else location

    def _fix(self, fix: Fix, path: str) -> dict[str, Any]:
        replacements = [
            {"deletedRegion": _region(*edit[:4]), "insertedContent": {"text": edit.text}}
            for edit in fix.edits
        ]
        return {
            "description": _message(fix.title),
            "artifactChanges": [{"artifactLocation": self._artifact(path), "replacements": replacements}],
            "properties": {"safe": fix.safe},
        }

    def _new_physical(self, place: Place) -> dict[str, Any]:
        region = _region(place.line, place.column, place.line, place.end_column)
        return {"artifactLocation": self._artifact(place.path), "region": region}

    def _new_artifact(self, path: str) -> dict[str, Any]:
        name = self._name_of(path)
        if name.startswith("../"):
            return {"uri": Path(os.path.realpath(path)).as_uri()}
        return {"uri": quote(os.fsencode(name)), "uriBaseId": ROOT}


def _details(finding: Finding) -> dict[str, Any]:
    texts = {"pass": finding.blamed_pass, "origin": finding.origin, "advice": finding.advice}
    details: dict[str, Any] = {key: printable(text) for key, text in texts.items() if text}
    if finding.cost:
        details["cost"] = cost(finding.cost)
    if finding.assumptions:
        details["assumptions"] = list(map(assumption, finding.assumptions))
    return details


def _region(line: int, column: int, end_line: int, end_column: int) -> dict[str, int]:
    return {"startLine": line, "startColumn": column, "endLine": end_line, "endColumn": end_column}


def _descriptor(rule: Rule) -> Any:
    properties: dict[str, Any] = {"tags": ["correctness"], "problem.severity": PROBLEM_SEVERITIES[rule.level]}
    if rule.cwe:
        properties["tags"] += ["security", f"external/cwe/cwe-{rule.cwe}"]
        corrupts = rule.level is Level.ERROR and rule.cwe not in EXHAUSTION_CWES
        properties["security-severity"] = "8.0" if corrupts else "5.0"
    doc = rule_help(rule)
    description = " ".join(doc.partition("\n## ")[0].split())
    return om.ReportingDescriptor(
        id=rule.id,
        short_description=om.MultiformatMessageString(_literal(rule.summary)),
        full_description=om.MultiformatMessageString(_literal(description)[:1024]),
        help=om.MultiformatMessageString(doc, markdown=doc),
        default_configuration=om.ReportingConfiguration(level=rule.level),
        properties=properties,
    )


@cache
def _message(text: str) -> dict[str, Any]:
    return {"text": _literal(printable(text))}


def _literal(text: str) -> str:
    """In a message, braces would be a placeholder, and `[text](target)` a link."""
    if "](" in text:
        text = text.replace("\\", "\\\\").replace("[", "\\[").replace("]", "\\]")
    return text.replace("{", "{{").replace("}", "}}")


def _properties(node: Any) -> dict[str, Any]:
    """One sarif-om object as JSON has it, without its unset fields. The library has no serializer."""
    values = ((field, getattr(node, field.name)) for field in attrs.fields(type(node)))
    return {it.metadata["schema_property_name"]: value for it, value in values if value is not it.default}
