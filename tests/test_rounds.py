"""What a loop turns out to overwrite is unknown, whether or not its function is lowered again for that."""

import pytest
from checking import outcome_of

from memlint.lower.lowering import _Lowering

PROGRAM = """
func.func private @scatter(%a: memref<4xindex>, %i: index) {
  memref.store %i, %a[%i] : memref<4xindex>
  return
}
func.func @f(%c: i1, %d: i1, %i: index, %out: memref<4xindex>, %table: memref<?xmemref<4xindex>>) {
  %zero = arith.constant 0 : index
  %first = arith.constant FIRST : index
  %a = memref.alloca() : memref<4xindex>
  memref.store %first, %a[%zero] : memref<4xindex>
  BODY
  return
}
"""
USE = "%at = memref.load %a[%zero] : memref<4xindex>\nmemref.store %at, %out[%at] : memref<4xindex>"
SCATTER = "func.call @scatter(%a, %i) : (memref<4xindex>, index) -> ()"
ESCAPE = "memref.store %a, %table[%i] : memref<?xmemref<4xindex>>"


def loop(*lines):
    return "\n".join(
        ("cf.br ^head\n^head:\ncf.cond_br %c, ^body, ^end\n^body:", *lines, "cf.br ^head\n^end:")
    )


def outcome(body, first):
    text = PROGRAM.replace("BODY", body).replace("FIRST", str(first))
    return outcome_of(text), text[: text.index("memref.store %at")].count("\n") + 1


STALE = {
    "after the loop": f"{loop(SCATTER)}\n{USE}",
    "on a later trip": loop(USE, SCATTER),
    "on the trip after it escapes": loop(USE, ESCAPE),
    "after an inner loop that leaves to the outer header": f"""cf.br ^outer
        ^outer:
          {USE}
          cf.cond_br %c, ^inner, ^end
        ^inner:
          cf.cond_br %d, ^body, ^outer
        ^body:
          {SCATTER}
          cf.br ^inner
        ^end:""",
}


@pytest.mark.parametrize("body", STALE.values(), ids=STALE)
def test_an_index_that_a_loop_may_overwrite_is_not_proved(body):
    found, line = outcome(body, 1)
    assert line in {gap.place.line for gap in found.accesses.gaps}


@pytest.mark.parametrize("later", [loop(SCATTER), ESCAPE], ids=["overwritten", "escapes"])
def test_what_was_read_before_stays_known_and_costs_no_round(monkeypatch, later):
    lowered, run = [], _Lowering.run
    monkeypatch.setattr(
        _Lowering, "run", lambda it, *args: lowered.append(it.build.function.name) or run(it, *args)
    )
    found, line = outcome(f"{USE}\n{later}", 4)
    assert ("out-of-bounds", line) in {(it.rule, it.place.line) for it in found.findings}
    assert lowered.count("@f") == 1
