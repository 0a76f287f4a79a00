"""The table of a pipeline's passes, with what each did to the faults."""

from collections import Counter
from itertools import groupby

from memlint.compare.passes import Effect, Row
from memlint.report.wording import counted, inert

# In a longer table, the passes that did nothing to a reported fault are only counted.
MOST_ROWS = 25


def table(rows: list[Row]) -> str:
    def is_shown(row: Row) -> bool:
        return len(rows) <= MOST_ROWS or row is rows[0] or row.effect is Effect.FAILED or row.matters

    width = max([len("pass"), *(len(row.name) for row in filter(is_shown, rows))])
    lines = [f"{'pass':<{width}}  findings"]
    findings = 0
    for are_shown, group in groupby(rows, is_shown):
        stretch = list(group)
        for row in stretch:
            findings = findings if row.findings is None else row.findings
            if are_shown:
                deeds = (f"{deed}: {_tally(rules)}" for deed, rules in row.deeds.items() if rules)
                remarks = "; ".join(filter(None, (row.effect, *deeds)))
                lines.append(f"{row.name:<{width}}  {findings:>8,}  {remarks}".rstrip())
        if not are_shown:
            effects = Counter(row.effect or "changed the IR" for row in stretch)
            tally = ", ".join(f"{count:,} {effect}" for effect, count in sorted(effects.items()))
            lines.append(f"... {counted(len(stretch), 'pass')}: {tally}")
    return "".join(inert(line) + "\n" for line in lines) + "\n"


def _tally(rules: list[str]) -> str:
    return ", ".join(f"{rule} ({count:,})" for rule, count in Counter(rules).items())
