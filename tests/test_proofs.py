"""A buffer counts as proved only if nothing is in the way. Each `// open: reason` is one that is not."""

import re
from pathlib import Path

import pytest
from checking import outcome_of

CASES = Path(__file__).parent / "proofs"


@pytest.mark.parametrize("path", sorted(CASES.glob("*.mlir")), ids=lambda path: path.name)
def test_what_is_left_open(path):
    text = path.read_text(encoding="utf-8")
    marked = [
        (number, reason)
        for number, line in enumerate(text.splitlines(), 1)
        for reason in re.findall(r"// open: ([\w-]+)", line)
    ]
    outcome = outcome_of(text)
    assert [(gap.place.line, gap.reason) for gap in outcome.buffers.gaps] == marked
    assert outcome.heap.total + outcome.stack.total == outcome.buffers.total


def test_the_heap_is_counted_apart_from_the_stack():
    outcome = outcome_of("""
        func.func @f() {
          %slot = memref.alloca() : memref<f32>
          %block = memref.alloc() : memref<f32>
          "acme.hold"(%block) : (memref<f32>) -> ()
          return
        }""")
    assert (outcome.stack.proved, outcome.heap.proved, len(outcome.heap.gaps)) == (1, 0, 1)
