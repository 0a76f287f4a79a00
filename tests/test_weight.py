"""Each leak in weights.mlir costs what is written beside it."""

from pathlib import Path

import pytest
from checking import check

from memlint.report.wording import cost_words, size_words


def test_costs():
    text = Path(__file__).with_name("weights.mlir").read_text(encoding="utf-8")
    lines = enumerate(text.splitlines(), 1)
    expected = {number: cost for number, line in lines if (cost := line.partition("// costs: ")[2])}
    assert {f.place.line: cost_words(f.cost) for f in check(text) if f.rule == "leak"} == expected


@pytest.mark.parametrize(
    ("size", "words"),
    [(0, "0 bytes"), (1, "1 byte"), (1023, "1,023 bytes"), (1536, "1.5 KiB"), (1 << 62, "4 EiB")],
)
def test_sizes(size, words):
    assert size_words(size) == words
