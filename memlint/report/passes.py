"""The table of a pipeline's passes, with what each did to the faults."""

from collections import Counter
from dataclasses import dataclass, field

from memlint.report.wording import inert


@dataclass(eq=False)
class Row:
    name: str
    has_changed: bool = False
    has_failed: bool = False
    # How many there are after the pass, those that a later pass mends included.
    findings: int = 0
    # Faults by rule.
    inherits: Counter[str] = field(default_factory=Counter)
    introduces: Counter[str] = field(default_factory=Counter)
    mends: Counter[str] = field(default_factory=Counter)
    hides: Counter[str] = field(default_factory=Counter)


def table(rows: list[Row]) -> str:
    width = max([len("pass"), *(len(row.name) for row in rows)])
    lines = [f"{'pass':<{width}}  findings"]
    for row in rows:
        lines.append(f"{row.name:<{width}}  {row.findings:>8,}  {_remarks(row)}".rstrip())
    return "".join(inert(line) + "\n" for line in lines) + "\n"


def _remarks(row: Row) -> str:
    events = {
        "already present": row.inherits,
        "introduces": row.introduces,
        "mends": row.mends,
        "takes out of sight": row.hides,
    }
    remarks = ["failed"] if row.has_failed else [] if row.has_changed else ["no change"]
    for event, rules in events.items():
        if rules:
            remarks.append(f"{event}: " + ", ".join(f"{rule} ({count:,})" for rule, count in rules.items()))
    return "; ".join(remarks)
