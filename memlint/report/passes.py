"""The table of a pipeline's passes, with what each did to the faults."""

from memlint.compare.passes import Row
from memlint.report.wording import inert


def table(rows: list[Row]) -> str:
    width = max([len("pass"), *(len(row.name) for row in rows)])
    lines = [f"{'pass':<{width}}  findings"]
    findings = 0
    for row in rows:
        findings = findings if row.findings is None else row.findings
        lines.append(f"{row.name:<{width}}  {findings:>8,}  {_remarks(row)}".rstrip())
    return "".join(inert(line) + "\n" for line in lines) + "\n"


def _remarks(row: Row) -> str:
    events = {
        "already present": row.inherits,
        "introduces": row.introduces,
        "mends": row.mends,
        "takes out of sight": row.hides,
    }
    remarks: list[str] = [row.effect] if row.effect else []
    for event, rules in events.items():
        if rules:
            remarks.append(f"{event}: " + ", ".join(f"{rule} ({count:,})" for rule, count in rules.items()))
    return "; ".join(remarks)
