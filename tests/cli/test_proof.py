"""What was not checked is never proved, and a run can be made to fail on it."""

import json
import textwrap

import pytest

import memlint as api
from memlint.checks.ownership.run import Run
from memlint.errors import BudgetError
from memlint.findings import Coverage, Gap, Outcome, Place

MAKER = """\
func.func private @make() -> memref<f32> {
  %a = memref.alloc() : memref<f32>
  return %a : memref<f32>
}
func.func @apart() {
  %a = memref.alloc() : memref<f32>
  memref.dealloc %a : memref<f32>
  return
}
"""
HARD = """\
func.func @hard() {
  %a = func.call @make() : () -> memref<f32>
  memref.dealloc %a : memref<f32>
  memref.dealloc %a : memref<f32>
  return
}
"""
UNREADABLE = HARD.replace("dealloc %a", "dealloc(%a", 1)
UNDECIDED = """\
func.func @pick(%m: memref<4xf32>, %indices: memref<index>) -> f32 {
  %i = memref.load %indices[] : memref<index>
  %x = memref.load %m[%i] : memref<4xf32>
  return %x : f32
}
"""
UNFOLLOWED = """\
func.func @lend() {
  %a = memref.alloc() : memref<f32>
  "acme.take"(%a) : (memref<f32>) -> ()
  return
}
"""


@pytest.mark.parametrize("hiding", ["baseline", "comment", "flag"])
@pytest.mark.parametrize(("text", "rule"), [(HARD, "incomplete-analysis"), (UNREADABLE, "syntax-error")])
def test_hiding_the_finding_proves_nothing(memlint, write, monkeypatch, text, rule, hiding):
    def run(self, real=Run.begin):
        if text is HARD and self.function.name == "@hard":
            raise BudgetError("it is too hard")
        real(self)

    monkeypatch.setattr(Run, "begin", run)
    write("a.mlir", MAKER + text + f"// memlint: file-ignore[{rule}]\n" * (hiding == "comment"))
    memlint("check", "a.mlir", "--write-baseline", "known.json")
    flags = {"baseline": ["--baseline", "known.json"], "comment": [], "flag": ["--ignore", rule]}[hiding]
    status, out, _ = memlint("check", "a.mlir", *flags)
    assert status == 0 and "no findings in what could be decided" in out
    assert "Code was not checked in 1 place." in out
    report = json.loads(memlint("check", "a.mlir", *flags, "--format", "json").out)
    assert (report["buffers"]["proved"], report["buffers"]["unfollowed"], report["unchecked"]) == (1, 1, 1)
    assert memlint("check", "a.mlir", *flags, "--require-proof").status == 1


@pytest.mark.parametrize(("text", "line"), [(UNDECIDED, "a.mlir:3:3: not"), (UNFOLLOWED, "a.mlir:2:3: not")])
def test_require_proof_fails_and_names_the_places(memlint, write, text, line):
    write("a.mlir", text)
    assert memlint("check", "a.mlir").status == 0
    for _ in ("fresh", "cached"):
        status, out, _ = memlint("check", "a.mlir", "--require-proof", "-q")
        assert status == 1 and line in out and "A proof is required" in out
    assert memlint("check", "a.mlir", "--require-proof", "--exit-zero").status == 0
    assert memlint("diff", "clean.mlir", "a.mlir", "--require-proof").status == 1
    log = "// -----// IR Dump After CSE (cse) //----- //\nmodule {\n" + textwrap.indent(text, "  ") + "}\n"
    assert [memlint("blame", write("log", log), *flag).status for flag in ([], ["--require-proof"])] == [0, 1]
    assert memlint("check", "clean.mlir", "--require-proof").status == 0


def test_a_proof_can_be_required_of_some_files(memlint, write):
    write("memlint.toml", 'require-proof = true\n[[overrides]]\npaths = ["old/"]\nrequire-proof = false')
    assert memlint("check", write("old/a.mlir", UNDECIDED), "clean.mlir").status == 0
    assert memlint("check", write("new/a.mlir", UNDECIDED), "clean.mlir").status == 1


@pytest.mark.parametrize(
    "name", [name for name in dir(Outcome) if type(getattr(Outcome(), name)) is Coverage]
)
def test_every_count_can_leave_something_open(name):
    outcome, total = Outcome(), Outcome()
    getattr(outcome, name).gaps.append(Gap(Place("a", 1, 1, 2, ""), "", ""))
    total.add(outcome)
    assert total.left_open == 1


def test_the_api_gives_the_counts_and_can_require_a_proof():
    findings = api.check_text(MAKER + UNDECIDED)
    assert findings == [] and findings.left_open
    assert (findings.counts["buffers"].proved, len(findings.counts["accesses"].gaps)) == (2, 1)
    api.assert_clean(UNDECIDED)
    api.assert_clean(MAKER, require_proof=True)
    with pytest.raises(api.FindingsError, match=r"(?s)is not proved safe.*<module>:3:3: not decided"):
        api.assert_clean(UNDECIDED, require_proof=True)
