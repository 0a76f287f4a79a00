"""Passes that move a fault out of sight, into it, or onto other ops."""

import pytest
from sketches import M, dump, function, module

ZERO = "%v = arith.constant 0.0 : f32"


def kernel(*lines, name="f", head=f"%m: {M}, %n: {M}, %indices: memref<index>"):
    constants = ["%c0 = arith.constant 0 : index", "%c4 = arith.constant 4 : index", ZERO]
    body = "".join(f"  {line}\n" for line in (*constants, *lines, "return"))
    return f"func.func @{name}({head}) {{\n{body}}}\n"


def undecided(buffer):
    return "%i = memref.load %indices[] : memref<index>", f"memref.store %v, %{buffer}[%i] : {M}"


INSIDE, PAST = f"memref.store %v, %m[%c0] : {M}", f"memref.store %v, %m[%c4] : {M}"
UNKNOWN = f'%x = "acme.load"(%m, %c4) : ({M}, index) -> f32'
OUTLINED = kernel(*undecided("k"), name="g", head=f"%k: {M}, %indices: memref<index>")


@pytest.fixture
def blame(run):
    def blame(*texts):
        log = "".join(dump(f"p{number}", module(text)) for number, text in enumerate(texts))
        _, out, err = run("blame", "log", "--format", "concise", log=log)
        return err + out

    return blame


@pytest.mark.parametrize(
    "after", [kernel(*undecided("m")), kernel(UNKNOWN), kernel() + OUTLINED, "acme.binary @f\n"]
)
def test_a_fault_among_the_open_accesses_is_not_mended(blame, run, after):
    said = blame(kernel(INSIDE), kernel(PAST), after)
    assert "lost sight of: out-of-bounds" in said and "introduced by p1" in said and "mends" not in said
    status, _, err = run("diff", "a", "b", a=kernel(PAST), b=after)
    assert status == 0 and "b: lost sight of the out-of-bounds at a:5" in err


@pytest.mark.parametrize("after", [kernel(INSIDE), kernel(INSIDE, *undecided("n"))])
def test_a_fault_that_is_decided_to_be_gone_is_mended(blame, run, after):
    assert "mends: out-of-bounds" in blame(kernel(INSIDE), kernel(PAST), after)
    assert "lost sight" not in run("diff", "a", "b", a=kernel(PAST), b=after)[2]


@pytest.mark.parametrize("before", [kernel(*undecided("m")), kernel(UNKNOWN), kernel() + OUTLINED])
def test_a_pass_that_brings_a_fault_into_sight_is_not_accused(blame, run, before):
    said = blame(before, kernel(PAST))
    assert "first shows: out-of-bounds" in said and "error: not decided before p1" in said
    assert "introduce" not in said
    status, out, _ = run("diff", "a", "b", a=before, b=kernel(PAST))
    assert status == 1 and "not decided before: " in out


@pytest.mark.parametrize(("before", "after"), [(undecided("m"), undecided("m")), (undecided("n"), ())])
def test_other_open_accesses_excuse_nothing(blame, before, after):
    assert "introduced by p1" in blame(kernel(INSIDE, *before), kernel(PAST, *after))


def test_a_buffer_that_comes_to_be_followed(blame):
    before = function("alloc a; odd a; free a")
    assert "first shows: double-free" in blame(before, function("alloc a; free a; free a"))
    assert "introduces: double-free" in blame(before, function("alloc a; odd a; free a; free a"))


def test_a_fault_that_is_lost_and_seen_again_is_one(blame):
    said = blame(kernel(INSIDE), kernel(PAST), kernel(UNKNOWN), kernel(f"affine.store %v, %m[4] : {M}"))
    assert said.count("error:") == 1 and "introduced by p1" in said and "sight" not in said


RULE = """
from memlint.findings import Level
from memlint.ir import walk
from memlint.rule import Rule

def check(unit):
    for op in walk([unit.module.body]):
        if op.name.startswith("racy."):
            yield unit.finding_at(RULE, op, "two threads meet")

RULE = Rule("race", Level.ERROR, "Finds races.", check)
"""


def test_a_fault_of_any_rule_is_followed_onto_other_ops_and_into_other_functions(report):
    def racy(name):
        return f'"racy.{name}"() : () -> ()'

    texts = {
        "input": kernel(),
        "parallelize": kernel(racy("tile"), racy("tile")),
        "fuse": kernel(racy("store")),
        "outline": kernel() + kernel(racy("pointer"), name="g"),
    }
    log = "".join(dump(flag, module(text)) for flag, text in texts.items())
    findings = report("blame", "log", "--rule-file", "race.py", log=log, **{"race.py": RULE})["findings"]
    assert {(it["pass"], it["message"]) for it in findings} == {("parallelize", "two threads meet")}
    files = {"a": texts["fuse"], "b": texts["outline"]}
    assert report("diff", "a", "b", "--rule-file", "race.py", **files)["findings"] == []


def test_one_faulty_op_may_become_a_load_and_a_store(blame):
    copy = f"linalg.copy ins(%long : memref<5xf32>) outs(%m : {M})"
    lowered = f"%x = memref.load %n[%c4] : {M}", f"memref.store %x, %m[%c4] : {M}"
    head = f"%m: {M}, %n: {M}, %long: memref<5xf32>"
    said = blame(kernel(copy, head=head), kernel(*lowered, head=head))
    assert said.count("error: already present") == 1 and "introduce" not in said


@pytest.mark.parametrize(("column", "said"), [(4, "first shows: data-race"), (0, "introduces: data-race")])
def test_lowering_is_not_accused_of_the_race_that_an_overrun_causes(blame, column, said):
    def rows(head, *lines):
        loop = "scf.parallel (%i) = (%c0) to (%c4) step (%c1) {"
        return kernel("%c1 = arith.constant 1 : index", loop, *lines, "}", head=head)

    before = rows("%m: memref<5x4xf32>", f"memref.store %v, %m[%i, %c{column}] : memref<5x4xf32>")
    after = rows(
        "%p: !llvm.ptr",
        "%x = arith.index_cast %i : index to i64",
        "%y = arith.sitofp %x : i64 to f32",
        "%q = llvm.getelementptr %p[4] : (!llvm.ptr) -> !llvm.ptr, f32",
        "llvm.store %y, %q : f32, !llvm.ptr",
    )
    assert said in blame(before, after)
