"""The rules' own documentation, as Markdown."""

import re
from collections.abc import Iterable

from memlint.rule import Rule


def rule_page(rule: Rule) -> str:
    weakness = (
        f" [CWE-{rule.cwe}](https://cwe.mitre.org/data/definitions/{rule.cwe}.html)." if rule.cwe else ""
    )
    return f"# {rule.id}\n\nLevel: {rule.level}.{weakness}\n\n{rule.doc.strip()}\n"


def reference(rules: Iterable[Rule]) -> str:
    rows, pages = [], []
    for rule in rules:
        rows.append(f"| [`{rule.id}`](#{rule.id}) | {rule.level} | {rule.summary} |\n")
        pages.append("\n" + re.sub(r"^(?=#+ )", "#", rule_page(rule), flags=re.MULTILINE))
    return (
        "<!-- Made by `memlint rules --markdown > docs/rules.md` from the files in rules/. -->\n\n"
        "# Rules\n\n"
        "`memlint explain RULE` shows one of these in the terminal. [Commands and settings](commands.md)\n"
        "says how to choose rules, change their levels, suppress a finding and add a rule of your own.\n\n"
        "| Rule | Level | Finds |\n|---|---|---|\n" + "".join(rows + pages)
    )
