"""`memlint blame -- COMMAND`, with a small script in place of the compiler."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from sketches import dump, function, module

CLEAN, BROKEN = module(function("alloc a; free a")), module(function("alloc a; free a; free a"))
LOG = dump("cse", CLEAN, "Before") + dump("hoist", CLEAN, "Before") + dump("hoist", BROKEN)
SCRIPT = """
import json, os, sys
json.dump(sys.argv[1:], open("arguments.json", "w"))
sys.stderr.write(open("prints").read())
sys.stderr.flush()
"""


@pytest.fixture
def compile_(run):
    def compile_(*options, prints=LOG, then="", arguments=()):
        command = (sys.executable, "compiler.py", *arguments)
        return run("blame", *options, "--", *command, prints=prints, **{"compiler.py": SCRIPT + then})

    return compile_


def given():
    return json.loads(Path("arguments.json").read_text())


def test_the_printing_flags_are_added_and_no_shell_reads_the_rest(compile_):
    status, out, _ = compile_(prints=LOG + dump("sccp", BROKEN, "Before"), arguments=("-o", "$HOME; *"))
    assert status == 1 and "introduced by: hoist" in out
    assert "sccp 1 no change" in " ".join(out.split())
    assert given()[:2] == ["-o", "$HOME; *"]
    assert {"--mlir-print-ir-before-all", "--mlir-print-ir-after-all"} <= set(given())


def test_a_command_that_asks_for_dumps_is_left_alone(compile_):
    assert compile_(arguments=("-print-ir-after-all",))[0] == 1
    assert given() == ["-print-ir-after-all"]


def test_the_result_may_be_bytecode(compile_):
    assert compile_(then="sys.stdout.buffer.write(b'ML\\xefR' + bytes(500))")[0] == 1


def test_a_saved_log_has_the_lines_of_the_report(compile_):
    [finding] = json.loads(compile_("--save-log", "kept.log", "--format", "json")[1])["findings"]
    assert finding["path"] == "kept.log"
    assert "memref.dealloc" in Path("kept.log").read_text().splitlines()[finding["line"] - 1]


@pytest.mark.parametrize(
    ("then", "complaint"),
    [
        (
            "sys.exit('a.mlir:1:2: error: no such op')",
            "exited with status 1 in lower: a.mlir:1:2: error: no such op",
        ),
        ("os.abort()", "in lower"),
    ],
)
def test_a_failure_follows_the_verdict_so_far(compile_, then, complaint):
    status, out, err = compile_(prints=LOG + dump("lower", BROKEN, "Before"), then=then)
    assert status == 2 and "introduced by: hoist" in out
    assert complaint in err.splitlines()[-1]


@pytest.mark.parametrize(
    ("prints", "then", "complaint"),
    [
        (
            "Unknown command line argument '-x'\n",
            "sys.exit(1)",
            "status 1: Unknown command line argument '-x'",
        ),
        ("", "sys.exit(3)", "exited with status 3\n"),
        ("", "", "printed no IR dump"),
    ],
)
def test_a_command_without_dumps(compile_, prints, then, complaint):
    status, _, err = compile_(prints=prints, then=then)
    assert status == 2 and complaint in err


def test_a_missing_compiler(run):
    status, _, err = run("blame", "--", "no-such-opt", "model.mlir")
    assert status == 2 and err.startswith("memlint: error: no-such-opt: cannot run: ")


def test_a_log_may_follow_the_dashes_too(run):
    assert run("blame", "--", "-log", **{"-log": LOG})[0] == 1
    status, _, err = run("blame", "mlir-opt", "model.mlir")
    assert status == 2 and "after --" in err


def test_an_old_log_outlives_a_compiler_that_cannot_be_run(run):
    assert run("blame", "--save-log", "kept.log", "--", "no-such-opt", **{"kept.log": LOG})[0] == 2
    assert Path("kept.log").read_text() == LOG


# A driver, whose own child hangs. That one holds the pipe `alive` open until it ends.
HANGS = """
import subprocess
subprocess.run([sys.executable, "-c", "import time; f = open('alive', 'w'); time.sleep(100)"])
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_ends_the_compiler_and_keeps_the_log_and_the_verdict(tmp_path, number):
    prints = LOG + dump("lower", BROKEN, "Before")
    (tmp_path / "prints").write_text(prints)
    os.mkfifo(tmp_path / "alive")
    blame = [sys.executable, "-m", "memlint", "blame", "--save-log", "kept.log"]
    with (
        subprocess.Popen(
            [*blame, "--", sys.executable, "-c", SCRIPT + HANGS],
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(number, signal.SIG_DFL),
        ) as process,
        (tmp_path / "alive").open() as alive,
    ):
        process.send_signal(number)
        out, err = process.communicate(timeout=60)
        assert alive.read() == ""
    assert process.returncode == 128 + number
    assert "introduced by: hoist" in out and "was interrupted in lower" in err
    assert (tmp_path / "kept.log").read_text() == prints


@pytest.mark.parametrize("order", ["f1 f2 f3 g1 g2", "f1 g1 g2 f2 f3"], ids=["one thread", "two threads"])
def test_the_pass_that_failed_is_that_of_the_function_left_behind(compile_, order):
    prints = "".join(dump(f"p{number}", function("", name), "Before") for name, number in order.split())
    assert "in p2" in compile_(prints=prints, then="os.abort()")[2].splitlines()[-1]
