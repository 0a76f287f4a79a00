"""Each file under cases/ has exactly the findings that are written beside its lines.

    %a = memref.alloc() : memref<f32>  // expect: leak

Several findings are separated by commas. A level follows the rule if it is not the rule's own, and a quoted
text must be the finding's whole condition. A first line `// options: before-deallocation` sets that option,
and a TOML file of the same name is the case's op table.
A file that says `// open: access` or `// open: read` marks all of those that are not decided.
"""

import re
from pathlib import Path

import pytest
from checking import check, outcome_of

from memlint.checking.catalog import built_in_rules

CASES = Path(__file__).parent / "cases"


def expectations(text):
    for number, line in enumerate(text.splitlines(), 1):
        written = line.partition("// expect:")[2]
        for rule, level, condition in re.findall(
            r'([\w-]+)(?: (error|warning|note))?(?: ("[^"]*"))?', written
        ):
            yield number, rule, level or built_in_rules()[rule].level, condition


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.mlir")), ids=lambda path: str(path.relative_to(CASES)))
def test_case(path):
    text, table = path.read_text(encoding="utf-8"), path.with_suffix(".toml")
    found = check(
        text,
        tables=[table] if table.exists() else [],
        before_deallocation=text.startswith("// options: before-deallocation"),
    )
    expected = sorted(expectations(text))
    assert sorted((f.place.line, f.rule, f.level) for f in found) == [row[:3] for row in expected]
    conditions = {(f.place.line, f.rule): f'"{f.condition}"' for f in found}
    for line, rule, _, condition in expected:
        if condition:
            assert conditions[line, rule] == condition, f"line {line}"


@pytest.mark.parametrize(
    "path",
    [it for it in sorted(CASES.glob("accesses/*.mlir")) if b"// open:" in it.read_bytes()],
    ids=lambda it: it.name,
)
def test_what_is_not_decided(path):
    text = path.read_text(encoding="utf-8")
    marks, counts = [line.partition("// open:")[2] for line in text.splitlines()], outcome_of(text).counts
    for word, tally in (("access", "accesses"), ("read", "reads")):
        marked = [number for number, mark in enumerate(marks, 1) if word in mark]
        assert sorted(gap.place.line for gap in counts[tally].gaps) == marked
