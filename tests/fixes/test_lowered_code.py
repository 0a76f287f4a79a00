from pathlib import Path

from checking import check

import memlint

LOWERED = Path(__file__).parents[1] / "cases/ownership/dealloc_helper.mlir"


def test_a_leak_beside_a_call_of_the_deallocation_helper_is_fixed():
    text = LOWERED.read_text()
    assert [finding.rule for finding in check(text)] == ["leak"]
    assert check(memlint.fix_text(text)) == []
