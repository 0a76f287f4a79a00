"""The rules' own documentation, as Markdown."""

import re
from collections.abc import Iterable

from memlint.rule import Rule

# A rule's prose, and the diff that ends it.
_WITH_EXAMPLE = re.compile(r"(?s)(.*\n)```diff\n([^`]*)```")


def rule_help(rule: Rule) -> str:
    """With the two sides of its closing diff as examples that can be copied."""
    if not (found := _WITH_EXAMPLE.fullmatch(doc := rule.doc.strip())):
        return doc
    bad, good = (re.sub(rf"(?m)^(?:\{other}.*\n|.)", "", found[2]) for other in "+-")
    return f"{found[1]}## Bad\n\n```mlir\n{bad}```\n\n## Good\n\n```mlir\n{good}```"


def rule_page(rule: Rule, text: str) -> str:
    cwe = f" [CWE-{rule.cwe}](https://cwe.mitre.org/data/definitions/{rule.cwe}.html)." if rule.cwe else ""
    return f"# {rule.id}\n\nLevel: {rule.level}.{cwe}\n\n{text}\n"


def reference(rules: Iterable[Rule]) -> str:
    pages = "\n".join(rule_page(rule, _WITH_EXAMPLE.sub(r"\1", rule.doc).strip()) for rule in rules)
    return (
        "<!-- Made by `memlint rules --markdown > docs/rules.md` from the files in rules/. -->\n\n"
        "# Rules\n\n"
        "`memlint explain RULE` prints a bad and a good example, which are also in [its file](../rules).\n"
        "[Settings](commands.md#settings) choose rules and change their levels.\n\n"
    ) + re.sub(r"(?m)^(?=#+ )", "#", pages)
