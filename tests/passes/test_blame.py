import json

import pytest
from sketches import DROP, dump, function, module

from memlint.compare import blame as pipeline
from memlint.syntax import headers

SAFE, BROKEN = function("alloc a; clone b a; drop a; use b; free b"), function("alloc a; drop a; use a")
LEAKY, CLEAN = function("alloc a; use a"), function("alloc a; use a; free a")


def after_all(**passes):
    return "".join(dump(flag, module(DROP, text)) for flag, text in passes.items())


@pytest.fixture
def blame(report):
    def blame(log, *options):
        return [(f["rule"], f["pass"]) for f in report("blame", "log", *options, log=log)["findings"]]

    return blame


@pytest.fixture
def analysed(monkeypatch):
    """The names of the functions in each analysis."""
    rounds, assemble = [], pipeline.assemble

    def record(symbols, names, checker):
        rounds.append(names)
        return assemble(symbols, names, checker)

    monkeypatch.setattr(pipeline, "assemble", record)
    return rounds


def headed(before, after):
    return f"{before}\n{module(DROP, SAFE)}\n{after}\n{module(DROP, BROKEN)}"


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
    "LLVM 12": headed("// *** IR Dump After CSE ***", "// *** IR Dump After Canonicalizer ***"),
    "LLVM 12 with module scope": headed(
        "// *** IR Dump After CSE *** ('module' operation)",
        "// *** IR Dump After Canonicalizer *** ('func' operation: @f)",
    ),
    "after LLVM 22": headed(
        "// -----// IR Dump After (anonymous namespace)::Mine: unknown<Mine> //----- //",
        "// -----// IR Dump After Fold: canonicalize{b={c: (d)}} ('func.func' operation: @f) //----- //",
    ),
    "before all and after changes": "".join(
        dump(flag, text, when)
        for flag, text, when in (
            *(("cse", DROP, "Before"), ("canonicalize", DROP, "Before"), ("sccp", DROP, "Before")),
            *(("cse", SAFE, "Before"), ("canonicalize", SAFE, "Before"), ("canonicalize", BROKEN, "After")),
            ("sccp", BROKEN, "Before"),
        )
    ),
    "an inner module alone": dump(
        "cse", module(function("", name="host"), module(DROP, SAFE).replace("module", "module @in"))
    )
    + dump("canonicalize", module(DROP, BROKEN).replace("module", "module @in")),
    "diagnostics": DIAGNOSTIC
    + after_all(cse=SAFE)
    + DIAGNOSTIC
    + after_all(canonicalize=BROKEN)
    + DIAGNOSTIC,
    "windows": "\ufeff" + after_all(cse=SAFE, canonicalize=BROKEN).replace("\n", "\r\n"),
    "colours": after_all(cse=SAFE, canonicalize=BROKEN).replace("// -----// IR", "\x1b[0m// -----// IR"),
    "carriage returns": after_all(cse=SAFE, canonicalize=BROKEN).replace("\n", "\r"),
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


@pytest.mark.parametrize(
    ("names", "flag"),
    [
        (("0_input", "9_AfterCSEPass", "10_AfterHoistAllocsPass", "11_AfterSCCP"), "hoist-allocs"),
        (("v1.2.1.input", "v1.2.2.abi", "v1.2.10.global-opt", "v1.2.11.hal"), "global-opt"),
        (("step_01_parse", "step_02_cse", "step_03_hoist_allocs", "step_04_cse"), "hoist_allocs"),
        (("1_AfterFront", "2_Back/9_CSEPass_f", "2_Back/10_HoistPass_f", "2_AfterBack"), "hoist"),
    ],
)
def test_numbered_files_without_headers(report, names, flag):
    texts = (module(DROP, text) for text in (SAFE, SAFE, BROKEN, BROKEN))
    files = {f"out/{name}.mlir": text for name, text in zip(names, texts, strict=True)}
    [finding] = report("blame", "out", **files, **{"out/notes.mlir": "", "out/12_final.ll": ""})["findings"]
    assert (finding["pass"], finding["path"], finding["line"]) == (flag, list(files)[2], 9)


@pytest.mark.parametrize(
    "text", ["Segmentation fault", " ".join(BROKEN.split()), module(" ".join(BROKEN.split()) + "\n")]
)
def test_a_numbered_file_in_another_layout_is_refused(run, text):
    status, _, err = run("blame", "out", **{"out/0_input.mlir": SAFE, "out/1_cse.mlir": text})
    assert status == 2
    assert "1_cse.mlir: this is not IR as MLIR prints it" in err


@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_a_numbered_file_with_other_line_ends(report, line_end):
    files = {
        "out/0_input.mlir": module(DROP, SAFE),
        "out/1_cse.mlir": module(DROP, BROKEN).replace("\n", line_end),
    }
    [finding] = report("blame", "out", **files)["findings"]
    assert (finding["pass"], finding["line"]) == ("cse", 9)


def test_the_table(run):
    status, out, _ = run("blame", "-", stdin=LOGS["after"])
    assert status == 1
    assert out.startswith(
        "pass          findings\n"
        "cse                  0\n"
        "canonicalize         1  introduces: use-after-free (1)\n"
        "sccp                 1  no change\n"
    )


def test_the_lines_that_the_pass_changed(report):
    far = "; ".join(f"alloc x{n}; free x{n}" for n in range(9))
    before = function(f"alloc a; clone b a; drop a; use b; free b; {far}; sum gone")
    log = after_all(cse=before, canonicalize=function(f"alloc z; drop z; use z; {far}"))
    [finding] = report("blame", "log", log=log)["findings"]
    changes = finding["pass_changes"]
    assert [(it["sign"], it["text"].split(" :")[0].strip()) for it in changes] == [
        ("-", "%b = bufferization.clone %a"),
        ("-", "func.call @use(%b)"),
        ("-", "memref.dealloc %b"),
        ("+", "func.call @use(%z)"),
    ]
    assert all(log.splitlines()[it["line"] - 1] == it["text"] for it in changes)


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


def test_a_leak_that_is_mended_is_not_the_one_made_anew(blame):
    first, second = (
        function("alloc a; use a; alloc b; look b; free b"),
        function("alloc a; use a; free a; alloc b; sink b"),
    )
    assert blame(after_all(cse=function(""), bufferize=first, outline=second)) == [("leak", "outline")]


def test_an_unknown_op_elsewhere_hides_nothing(blame):
    freed = "alloc a; use a; free a; alloc c; odd c; free c"
    log = after_all(cse=function(""), bufferize=LEAKY, finish=function(freed))
    assert blame(log) == []
    assert blame(log + after_all(snapshot=function(f"{freed}; big b"))) == [("leak", "snapshot")]


def test_a_pass_that_lowers_other_ops_is_still_blamed(blame):
    log = after_all(cse=CLEAN, lower=function("alloc a; sum s; lowered p; use a; free a; free a"))
    assert blame(log) == [("double-free", "lower")]


def test_a_leak_is_as_certain_as_it_last_was(report):
    certain, doubtful = function("alloc a"), function("alloc a; odd a")
    for texts, level in (((certain, doubtful), "warning"), ((doubtful, certain), "error")):
        log = after_all(cse=function(""), bufferize=texts[0], rewrite=texts[1])
        [finding] = report("blame", "log", log=log)["findings"]
        assert (finding["pass"], finding["level"]) == ("bufferize", level)
        assert finding["message"].endswith("(as seen after rewrite)")


def test_a_fault_that_comes_back_into_sight_is_the_same(report):
    log = after_all(cse=CLEAN, fold=LEAKY, lower=function("lowered p"), lift=LEAKY)
    [finding] = report("blame", "log", log=log)["findings"]
    assert finding["pass"] == "fold" and "sight" not in finding["message"]


def test_inlining_copies_a_fault_and_makes_none(blame):
    callee, caller = function("alloc a; use a", name="g"), function("call")
    log = after_all(cse=function("", name="g") + caller, bufferize=callee + caller, inline=callee + LEAKY)
    assert blame(log) == [("leak", "bufferize")]


def test_what_changes_between_nested_passes_is_the_outer_ones(blame):
    log = (
        dump("inline", module(CLEAN), "Before")
        + dump("fold", CLEAN, "Before")
        + dump("fold", LEAKY, "Before")
    )
    assert blame(log + dump("inline", module(LEAKY))) == [("leak", "inline")]


def test_a_like_fault_in_another_function_is_new(blame):
    other = LEAKY.replace("@f", "@g")
    log = after_all(
        cse=function("") + function("", name="g"),
        one=function("") + other,
        two=LEAKY + other.replace("return", "%0 = arith.constant 0 : i8\n  return"),
    )
    assert blame(log) == [("leak", "one"), ("leak", "two")]


def test_large_dumps_are_bisected(run, analysed, monkeypatch):
    monkeypatch.setattr(pipeline, "BISECT_AFTER", 0)
    faults = {3: "; free a", **dict.fromkeys(range(21, 32), "; use a")}
    log = after_all(**{f"p{n}": function(f"alloc a; sum s{n}; free a{faults.get(n, '')}") for n in range(32)})
    _, out, err = run("blame", "log", "--format", "json", log=log)
    assert [finding["pass"] for finding in json.loads(out)["findings"]] == ["p21"]
    assert len(analysed) == 10 and "25 of the dumps were not analysed" in err
    _, out, err = run("blame", "log", "--format", "json", "--every-dump")
    assert [finding["pass"] for finding in json.loads(out)["findings"]] == ["p3", "p21"]
    assert "not analysed" not in err


def test_a_use_after_free_counts_even_if_it_goes(report):
    [finding] = report("blame", "log", log=after_all(cse=SAFE, fold=BROKEN, dce=function("")))["findings"]
    assert finding["pass"] == "fold" and finding["message"].endswith("(gone again after dce)")


def test_lowering_mends_nothing(report):
    [finding] = report("blame", "log", log=after_all(cse=CLEAN, fold=LEAKY, lower=function("lowered p")))[
        "findings"
    ]
    assert finding["pass"] == "fold" and finding["message"].endswith("(lower lost sight of it)")


def test_a_rewritten_fault_stays_with_the_pass_that_made_it(blame):
    log = after_all(
        cse=CLEAN,
        hoist=function("alloc a; free a; use a"),
        unroll=function("alloc a; free a; use a; use a"),
        loops=function("alloc a; free a; load a"),
        rename=function("alloc a; free a; load a", name="g"),
    )
    assert blame(log) == [("use-after-free", "hoist")]


def test_a_copy_of_a_faulty_buffer_keeps_its_pass(blame):
    log = after_all(
        cse=CLEAN,
        hoist=function("alloc a; free a; use a"),
        unroll=function("alloc a; free a; use a; alloc b; free b; use b"),
    )
    assert blame(log) == [("use-after-free", "hoist")]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("alloc a; use a; clone b a; free a; free b; free b", "alloc a; use a; free a; free a"),
        (
            "alloc a; use a; clone b a; clone c b; free b; free c; look c; free a",
            "alloc a; use a; clone b a; free b; look b; free a",
        ),
        ("alloc a; use a; alloc b; copy a b; free a; free b; free b", "alloc a; use a; free a; free a"),
        ("alloc a; use a; free a; free a", "alloc a; use a; clone b a; free a; free b; free b"),
        (
            "alloc a; use a; clone b a; free b; look b; free a; sink a",
            "alloc a; use a; free a; look a; sink a",
        ),
        (
            "flag f; alloc a; use a; alloc b; look b; select s f a b; free a; free b; sink s",
            "flag f; alloc b; look b; alloc a; use a; select s f b a; free a; free b; sink s",
        ),
    ],
)
def test_a_fault_that_passes_to_another_buffer_is_not_new(report, before, after):
    log = after_all(cse=function(""), bufferize=function(before), canonicalize=function(after))
    findings = report("blame", "log", log=log)["findings"]
    assert {it["pass"] for it in findings} == {"bufferize"}
    assert not any("gone again" in it["message"] for it in findings)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "alloc a; use a; clone b a; free a; free b; free b",
            "alloc a; use a; clone b a; free a; free a; free b",
        ),
        (
            "alloc a; use a; clone b a; free a; free b; alloc c; free c; free c",
            "alloc a; use a; free a; free a; alloc c; free c",
        ),
        (
            "alloc a; use a; alloc b; copy a b; alloc c; clone d c; free c; free d; free a; free a; free b",
            "alloc a; use a; alloc b; copy a b; alloc c; free c; free a; free b; free b",
        ),
    ],
)
def test_a_fault_on_a_buffer_that_took_over_nothing_is_new(blame, before, after):
    log = after_all(cse=function(""), bufferize=function(before), canonicalize=function(after))
    assert ("double-free", "canonicalize") in blame(log)


def test_what_a_failed_pass_leaves_is_not_checked(run):
    log = after_all(cse=CLEAN) + dump("split", LEAKY).replace("SomePass", "SomePass Failed")
    status, _, err = run("blame", "log", log=log)
    assert status == 0 and "split failed" in err


def test_an_unchanged_function_is_analysed_once(blame, analysed):
    other = function("big a", name="g")
    blame(dump("cse", module(LEAKY, other)) + dump("fold", other) + dump("sccp", module(CLEAN, other)))
    assert analysed[:-1] == [{"f", "g"}, {"f"}]  # The last is for the closing summary.


@pytest.mark.parametrize(
    ("log", "cause"), [("", "the input is empty"), (CLEAN, "no IR dump"), ("\0\0\1", "binary data")]
)
def test_bad_input(run, log, cause):
    status, _, err = run("blame", "log", log=log)
    assert status == 2 and cause in err


def test_limits(run, monkeypatch):
    status, _, err = run("blame", "log", log=dump("cse", "module {\n" * 200))
    assert status == 2 and "log:2: modules nest more than 100 deep" in err
    monkeypatch.setattr(headers, "MAX_DUMP_SIZE", 50)
    status, _, err = run("blame", "log", log=dump("cse", CLEAN))
    assert status == 2 and "log:2: this dump is larger than the limit" in err


def test_check_points_to_blame(run):
    status, _, err = run("check", "-", stdin=LOGS["after"])
    assert status == 2 and "memlint blame" in err
    assert run("check", "one.mlir", "--no-cache", **{"one.mlir": dump("cse", CLEAN)})[0] == 0


@pytest.mark.parametrize("last", [module(DROP, SAFE), SAFE])
def test_a_log_that_is_cut_off_inside_a_dump(run, last):
    whole, tail = LOGS["after"], dump("fold", last).rstrip()
    for end in range(tail.index("(fold)") + 6, len(tail), 7):
        status, out, err = run("blame", "log", log=whole + tail[:end])
        assert status == 2 and "the dump after fold is cut off" in err, tail[:end]
        assert "introduced by: canonicalize" in out and "gone again" not in out
    assert run("blame", "log", log=whole + tail)[0] == 1


def test_a_numbered_file_that_is_cut_off(run):
    status, _, err = run("blame", "out", **{"out/0_input.mlir": SAFE, "out/1_cse.mlir": SAFE[:-12]})
    assert status == 2 and "1_cse.mlir:1: the dump after cse is cut off" in err


def test_a_faulty_view_is_not_mended_by_a_pass_that_hides_its_offset(report):
    def kernel(offset):
        return f"""func.func @f(%m: memref<8xf32>, %v: f32, %n: index) {{
          %t = memref.subview %m[{offset}] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: ?>>
          linalg.fill ins(%v : f32) outs(%t : memref<4xf32, strided<[1], offset: ?>>)
          return
}}
"""

    log = after_all(cse=kernel(4), tile=kernel(5), outline=kernel("%n"))
    [finding] = report("blame", "log", log=log)["findings"]
    assert finding["pass"] == "tile" and "outline lost sight of it" in finding["message"]
