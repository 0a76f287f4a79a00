"""Logs of nested pipelines, as a small pass manager prints them with its threads in any order."""

import random
import textwrap

import pytest
from sketches import dump, function, module

CLEAN, BROKEN = "alloc a; use a; free a", "alloc a; use a; free a; free a"
# Passes, and tuples of the passes for the ops within.
PIPELINE = ("start", ("link", ("tile", ("cse", "hoist", "cse"), "fold", ("sink",)), "pack"), "finish")
FLAGS = ("link", "tile", "hoist", "fold", "sink", "pack", "finish")


class Function:
    def __init__(self, name, size):
        self.name, self.marks = name, []
        self.sketch = CLEAN + "".join(f"; big b{number}; free b{number}" for number in range(size))

    def text(self):
        marks = "".join(f'  "acme.{mark}"() : () -> ()\n' for mark in self.marks)
        return function(self.sketch, self.name).replace("  return", marks + "  return")

    def functions(self):
        return [self]


class Container:
    def __init__(self, head, *members):
        self.head, self.members = head, members

    def text(self):
        return f"{self.head} {{\n{textwrap.indent(''.join(it.text() for it in self.members), '  ')}}}\n"

    def functions(self):
        return [function for member in self.members for function in member.functions()]


def executables(inner, names, sizes):
    functions = map(Function, names, sizes)
    return Container(
        "module",
        *(Container(f"acme.executable @e{n}", Container(inner, it)) for n, it in enumerate(functions)),
    )


PROGRAMS = {
    "modules without names": lambda: executables("builtin.module", "fgh", (0, 0, 0)),
    "modules of one name": lambda: executables("acme.variant @cpu", "fgh", (0, 0, 0)),
    "functions of one name": lambda: executables("module @kernels", "fff", (0, 2, 4)),
    "twins": lambda: executables("module @kernels", "fff", (0, 0, 0)),
}


def run_passes(op, pipeline, change, shuffle):
    """Each dump as (when, flag, text, whether the pass changed it)."""
    for step in pipeline:
        if isinstance(step, tuple):
            threads = [run_passes(member, step, change, shuffle) for member in op.members]
            while threads:
                thread = shuffle.choice(threads) if shuffle else threads[0]
                if printed := next(thread, None):
                    yield printed
                else:
                    threads.remove(thread)
        else:
            yield "Before", step, (before := op.text()), True
            for each in op.functions():
                change(step, each)
            yield "After", step, op.text(), op.text() != before


@pytest.mark.parametrize("seed", [0, 1, 2])
@pytest.mark.parametrize("only_after", [False, True], ids=["before and changes", "after"])
@pytest.mark.parametrize("kind", PROGRAMS)
def test_one_bug_is_one_error_of_its_own_pass(report, kind, only_after, seed):
    if kind == "twins" and seed:
        pytest.skip("nothing tells apart the dumps of equal functions on two threads")
    for guilty in FLAGS:
        program = PROGRAMS[kind]()
        victim = program.functions()[1]

        def change(flag, function, guilty=guilty, victim=victim):
            function.marks += [flag] * (flag != "cse")
            if flag == guilty and function is victim:
                function.sketch = function.sketch.replace(CLEAN, BROKEN)

        printed = run_passes(program, PIPELINE, change, seed and random.Random(seed))
        log = "".join(
            dump(flag, text, when)
            for when, flag, text, is_printed in printed
            if (when == "After" if only_after else is_printed)
        )
        findings = report("blame", "log", log=log)["findings"]
        assert [(it["rule"], it["pass"]) for it in findings] == [("double-free", guilty)]
        assert findings[0]["message"].endswith("twice")


@pytest.mark.parametrize("head", ["module", "module @m{}", "gpu.module @m{}"])
def test_a_pipeline_may_begin_with_its_inner_modules(report, head):
    def inner(number, sketch):
        return module(function(sketch, f"f{number}")).replace("module", head.format(number), 1)

    log = "".join(
        dump("cse", inner(number, CLEAN)) + dump("hoist", inner(number, sketch))
        for number, sketch in enumerate((BROKEN, CLEAN))
    )
    log += dump("finish", module(inner(0, BROKEN), inner(1, CLEAN), function("alloc a", "host")))
    findings = report("blame", "log", log=log)["findings"]
    assert [(it["rule"], it["pass"]) for it in findings] == [("double-free", "hoist"), ("leak", "")]
    assert "gone" not in findings[0]["message"]


def test_a_function_is_judged_within_its_module(report):
    """Memory space 3 needs no free in a module with GPU ops."""
    launcher = 'func.func @host() {\n  "gpu.barrier"() : () -> ()\n  return\n}\n'
    kernel = "func.func @k() {\n  %a = memref.alloc() : memref<4xf32, 3>\n  return\n}\n"
    log = dump("cse", module(launcher, kernel)) + dump("pad", kernel.replace("4x", "8x"))
    assert report("blame", "log", log=log)["findings"] == []
    assert report("blame", "log", log=log.replace("gpu.barrier", "acme.barrier"))["findings"]


def test_an_op_that_names_a_function_does_not_take_its_place(report):
    exported = [module(function(sketch), "acme.export @f\n") for sketch in (CLEAN, BROKEN)]
    [finding] = report("blame", "log", log=dump("cse", exported[0]) + dump("hoist", exported[1]))["findings"]
    assert finding["pass"] == "hoist"


def test_a_long_table_counts_the_passes_that_do_not_matter(run):
    sketches = [f"{CLEAN if number < 30 else BROKEN}; sum s{number // 10}" for number in range(40)]
    log = "".join(dump(f"p{number}", module(function(it))) for number, it in enumerate(sketches))
    assert run("blame", "log", log=log)[1].startswith(
        "pass  findings\n"
        "p0           0\n"
        "... 29 passes: 2 changed the IR, 27 no change\n"
        "p30          1  introduces: double-free (1)\n"
        "... 9 passes: 9 no change\n"
    )


def test_ops_with_different_pipelines_share_the_rows_that_they_can(run):
    pipelines = {"f": "cse tile hoist fold", "g": "cse hoist sink fold", "h": "pad cse tile sink fold"}
    log = "".join(dump(flag, function(CLEAN, name)) for name, it in pipelines.items() for flag in it.split())
    rows = [line.split()[0] for line in run("blame", "log", log=log)[1].split("\n\n")[0].splitlines()]
    assert rows == ["pass", "pad", "cse", "tile", "hoist", "sink", "fold"]


def test_a_dump_may_come_after_those_of_other_threads(report):
    log = dump("start", module(function(CLEAN), function(CLEAN, "g"), function("alloc a", "h")))
    log += dump("hoist", "")[:-1] + dump("cse", function(CLEAN, "g")) + function(BROKEN) + "\n"
    findings = report("blame", "log", log=log)["findings"]
    assert [(it["rule"], it["pass"]) for it in findings] == [("leak", ""), ("double-free", "hoist")]


def test_a_pass_may_run_a_pipeline_on_its_own_op_and_add_declarations(report):
    def variant(name, sketch, *declared):
        declarations = (f"func.func private @{it}()\nacme.global @{it}_table\n" for it in declared)
        return module(*declarations, function(sketch, name)).replace("module", "acme.variant @cpu")

    homes = (module(variant(it, CLEAN)).replace("module", f"acme.executable @for_{it}") for it in "fg")
    log = dump("start", module(*homes))
    log += dump("translate", variant("f", CLEAN, "exp", "log"), "Before")
    log += "".join(dump(flag, variant("g", CLEAN), "Before") for flag in ("translate", "inner"))
    log += dump("translate", variant("g", BROKEN, "exp", "log")) + dump("cse", function(BROKEN, "g"))
    log += dump("translate", variant("f", "alloc a", "exp", "log"))
    findings = report("blame", "log", log=log)["findings"]
    assert sorted((it["function"], it["pass"]) for it in findings) == [
        ("@f", "translate"),
        ("@g", "translate"),
    ]


def test_a_log_that_was_pieced_together(report):
    inner = module(function(BROKEN)).replace("module", "module @in")
    log = dump("start", module(function(CLEAN, "g")))
    log += dump("cse", module(inner), scope=" ('func.func' operation: @f)") + dump("fold", function(BROKEN))
    assert [
        it["rule"] for it in report("blame", "log", log=log + dump("end", module(inner)))["findings"]
    ] == ["double-free"]


def test_a_pass_has_one_row_though_it_changes_only_some_functions(run):
    before, after, other = function(CLEAN), function(CLEAN + "; sum s"), function("", "g")
    log = dump("cse", before, "Before") + dump("cse", after) + dump("fold", after, "Before")
    log += dump("cse", other, "Before") + dump("fold", other, "Before")
    log += dump("finish", module(after, other), "Before") + dump("finish", module(after))
    rows = [line.split()[0] for line in run("blame", "log", log=log)[1].split("\n\n")[0].splitlines()]
    assert rows == ["pass", "(input)", "cse", "fold", "finish"]
