"""`memlint rules` and `memlint explain`, and the examples that they show."""

import re
from pathlib import Path

import pytest

from memlint.checking.catalog import built_in_rules

DOCS = Path(__file__).parents[2] / "docs"


def example(page, heading):
    return re.search(rf"^## {heading}\n.*?^```mlir\n(.*?)^```", page, re.MULTILINE | re.DOTALL)[1]


@pytest.mark.parametrize("rule", built_in_rules())
def test_the_examples_of_a_rule(memlint, found, rule):
    page = memlint("explain", rule).out
    # A rule for IR from before deallocation says so by naming the flag.
    flags = ["--before-deallocation"] if "--before-deallocation" in built_in_rules()[rule].summary else []
    assert rule in found("-", *flags, stdin=example(page, "Bad"), shape="{rule}")
    assert found("-", *flags, stdin=example(page, "Good")) == []


def test_the_reference_is_current(memlint):
    assert memlint("rules", "--markdown").out == (DOCS / "rules.md").read_text("utf-8"), (
        "run `memlint rules --markdown > docs/rules.md`"
    )


def test_the_list_shows_the_levels_in_force(memlint, write):
    write("memlint.toml", 'ignore = ["leak"]\nlevels.double-free = "note"')
    levels = dict(line.split()[:2] for line in memlint("rules").out.splitlines())
    assert levels.keys() == built_in_rules().keys()
    assert (levels["leak"], levels["double-free"], levels["use-after-free"]) == ("off", "note", "error")


def test_explain_suggests_the_nearest_rule(memlint):
    assert memlint("explain", "leaks") == (
        2,
        "",
        "memlint: error: unknown rule 'leaks'; did you mean 'leak'?\n",
    )
