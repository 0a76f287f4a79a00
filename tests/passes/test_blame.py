import json

import pytest
from sketches import DROP, function, module

from memlint.compare import pipeline

SAFE, BROKEN = function("alloc a; clone b a; drop a; use b; free b"), function("alloc a; drop a; use a")
LEAKY, CLEAN = function("alloc a; use a"), function("alloc a; use a; free a")


def dump(flag, text, when="After", scope=""):
    return f"// -----// IR Dump {when} SomePass ({flag}){scope} //----- //\n{text}\n"


def after_all(**passes):
    return "".join(dump(flag, module(DROP, text)) for flag, text in passes.items())


@pytest.fixture
def blame(report):
    def blame(log, *options):
        return [(f["rule"], f["pass"]) for f in report("blame", "log", *options, log=log)["findings"]]

    return blame


def scoped(flag, when, symbol, *functions):
    return dump(flag, module(*functions), when, f" ('func.func' operation: @{symbol})")


DIAGNOSTIC = (
    'x.mlir:1:1: note: see current operation: \n"builtin.module"() ({\n  "a.b"() : () -> ()\n}) : () -> ()\n'
)
LOGS = {
    "after": after_all(cse=SAFE, canonicalize=BROKEN, sccp=BROKEN),
    "before": dump("cse", module(DROP, SAFE), "Before")
    + dump("canonicalize", module(DROP, SAFE), "Before")
    + module(DROP, BROKEN),
    "one function at a time": dump("cse", SAFE)
    + dump("canonicalize", BROKEN)
    + dump("cse", DROP)
    + dump("canonicalize", DROP),
    "only changes": dump("cse", SAFE) + dump("canonicalize", BROKEN) + module(DROP, BROKEN),
    "module scope": scoped("cse", "After", "drop", DROP, SAFE)
    + scoped("canonicalize", "After", "f", DROP, BROKEN),
    "old headers": f"// -----// IR Dump After CSE //----- //\n{module(DROP, SAFE)}"
    f"// -----// IR Dump After Canonicalizer ('module' operation) //----- //\n{module(DROP, BROKEN)}",
    "diagnostics": DIAGNOSTIC
    + after_all(cse=SAFE)
    + DIAGNOSTIC
    + after_all(canonicalize=BROKEN)
    + DIAGNOSTIC,
    "windows": "\ufeff" + after_all(cse=SAFE, canonicalize=BROKEN).replace("\n", "\r\n"),
}


@pytest.mark.parametrize("kind", LOGS)
def test_every_kind_of_log(blame, kind):
    assert blame(LOGS[kind]) == [("use-after-free", "canonicalize")]


def test_a_folder_is_read_in_the_order_of_its_counters(report):
    files = {
        "tree/m/2_cse.mlir": dump("cse", module(DROP, SAFE)),
        "tree/m/f/2_0_canonicalize.mlir": dump("canonicalize", BROKEN),
        "tree/m/10_sccp.mlir": dump("sccp", module(DROP, BROKEN)),
    }
    [finding] = report("blame", "tree", **files)["findings"]
    assert (finding["pass"], finding["path"], finding["line"]) == ("canonicalize", list(files)[1], 5)


def test_the_table_and_the_lines_before(run):
    status, out, _ = run("blame", "-", stdin=LOGS["after"])
    assert status == 1
    assert out.startswith(
        "pass          findings\n"
        "cse                  0\n"
        "canonicalize         1  introduces: use-after-free (1)\n"
        "sccp                 1  no change\n"
    )
    assert "before canonicalize: a clone, which is now gone" in out


def test_sarif_names_the_pass(run):
    [result] = json.loads(run("blame", "log", "--format", "sarif", log=LOGS["after"])[1])["runs"][0][
        "results"
    ]
    assert result["properties"]["pass"] == "canonicalize"
    line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
    assert "@use(%a)" in LOGS["after"].splitlines()[line - 1]


def test_a_fault_in_the_first_dump_is_nobodys(report):
    [finding] = report("blame", "log", log=after_all(cse=BROKEN, sccp=BROKEN))["findings"]
    assert not finding["pass"] and finding["message"].startswith("already present")


def test_a_leak_counts_only_if_it_lasts(blame):
    assert blame(after_all(cse=function(""), bufferize=LEAKY, deallocate=CLEAN)) == []
    assert blame(after_all(cse=LEAKY, deallocate=CLEAN, fold=LEAKY)) == [("leak", "fold")]
    assert blame(dump("bufferize", LEAKY), "--before-deallocation") == []


def test_a_use_after_free_counts_even_if_it_goes(report):
    [finding] = report("blame", "log", log=after_all(cse=SAFE, fold=BROKEN, dce=function("")))["findings"]
    assert finding["pass"] == "fold" and finding["message"].endswith("(gone again after dce)")


def test_lowering_mends_nothing(report):
    [finding] = report("blame", "log", log=after_all(cse=CLEAN, fold=LEAKY, lower=function("lowered p")))[
        "findings"
    ]
    assert finding["pass"] == "fold" and finding["message"].endswith("(out of sight after lower)")


def test_a_rewritten_fault_stays_with_the_pass_that_made_it(blame):
    log = after_all(
        cse=CLEAN,
        hoist=function("alloc a; free a; use a"),
        unroll=function("alloc a; free a; use a; use a"),
        loops=function("alloc a; free a; load a"),
        rename=function("alloc a; free a; load a", name="g"),
    )
    assert blame(log) == [("use-after-free", "hoist")]


def test_what_a_failed_pass_leaves_is_not_checked(run):
    log = after_all(cse=CLEAN) + dump("split", LEAKY).replace("SomePass", "SomePass Failed")
    status, _, err = run("blame", "log", log=log)
    assert status == 0 and "split failed" in err


def test_an_unchanged_function_is_analysed_once(blame, monkeypatch):
    analysed, assemble = [], pipeline.assemble
    monkeypatch.setattr(
        pipeline,
        "assemble",
        lambda functions, options: analysed.extend(functions) or assemble(functions, options),
    )
    other = function("big a", name="g")
    blame(dump("cse", module(LEAKY, other)) + dump("fold", other) + dump("sccp", module(CLEAN, other)))
    assert [key.name for key in analysed] == ["f", "g", "f"]


@pytest.mark.parametrize(
    ("log", "cause"), [("", "the input is empty"), (CLEAN, "no IR dump"), ("\0\0\1", "binary data")]
)
def test_bad_input(run, log, cause):
    status, _, err = run("blame", "log", log=log)
    assert status == 2 and cause in err


def test_check_points_to_blame(run):
    status, _, err = run("check", "-", stdin=LOGS["after"])
    assert status == 2 and "memlint blame" in err
    assert run("check", "one.mlir", "--no-cache", **{"one.mlir": dump("cse", CLEAN)})[0] == 0
