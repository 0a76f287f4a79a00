"""Workers, the cache, imports, signals and the progress bar."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from memlint.cli import progress
from memlint.report import FORMATS
from memlint.run import tasks

COMMAND = [sys.executable, "-m", "memlint", "check"]
HEAVY = ("networkx", "islpy", "sarif_om", "pygls", "multiprocessing", "importlib.metadata")


@pytest.fixture
def analysed(monkeypatch):
    """The paths that reach the analysis."""
    paths = []

    def decode(path, *rest, real=tasks.decode):
        paths.append(path)
        return real(path, *rest)

    monkeypatch.setattr(tasks, "decode", decode)
    return paths


def test_workers_give_the_output_of_one_job(memlint, process, write):
    for number in range(40):
        write(f"more/{number}.mlir")
    assert process("check", "--no-cache", "--jobs", "3") == memlint("check", "--no-cache", "--jobs", "1")


def test_a_killed_worker_costs_one_file(process, write, rule_file):
    for number in range(40):
        write(f"more/{number}.mlir")
    rule = rule_file(
        statement="if path.endswith(('/17.mlir', '/3.mlir')): os.kill(os.getpid(), signal.SIGKILL)"
    )
    status, out, err = process("check", "more", "--jobs", "2", "--rule-file", rule, "--format", "concise")
    assert status == 2
    assert re.findall(r"error: (\S+): its worker was killed", err) == ["more/17.mlir", "more/3.mlir"]
    assert out.count("[leak]") == 38


@pytest.mark.parametrize("format", FORMATS)
def test_a_second_run_is_the_same_without_analysis(memlint, analysed, format):
    assert memlint("check", "--format", format) == memlint("check", "--format", format)
    assert analysed == ["clean.mlir", "leak.mlir", "twice.mlir"]


def test_the_cache_follows_content_and_settings(found, write, leak):
    assert found("clean.mlir") == []
    assert found(write("clean.mlir", leak)) == ["clean.mlir:2 leak"]
    write("memlint.toml", 'ignore = ["leak"]')
    assert found("clean.mlir") == []


def test_the_cache_follows_op_tables(process, write, leak):
    write("a.mlir", leak.replace("  return", '  "my.op"(%0) : (memref<4xf32>) -> ()\n  return'))
    assert (
        "no findings"
        in process("check", "a.mlir", "--op-table", write("t.toml", '[[op]]\nname = "my.op"\nfrees = 0')).out
    )
    assert "[leak]" in process("check", "a.mlir", "--op-table", write("t.toml", "")).out


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-9], lambda data: data.replace(b"error", b"note"), bytes.upper]
)
def test_a_damaged_cache_changes_nothing(memlint, damage):
    first = memlint("check")
    for entry in Path(".memlint_cache").iterdir():
        entry.write_bytes(damage(entry.read_bytes()))
    assert memlint("check") == first


def test_a_cache_that_cannot_be_written_changes_nothing(memlint):
    assert memlint("check", "--cache-dir", "leak.mlir/cache") == memlint("check", "--no-cache")
    assert not Path(".memlint_cache").exists()


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--version"], {"pyparsing", "rich", "memlint.findings"}),
        (["check", "--help"], {"pyparsing", "rich", "oxidd"}),
        (["check", "--format", "concise", "clean.mlir"], {"rich"}),
        (["check", "clean.mlir", "leak.mlir", "twice.mlir"], set()),
    ],
)
def test_what_is_not_needed_is_not_imported(process, arguments, unwanted):
    log = process(*arguments, python=["-v"]).err
    imported = {
        name for full in re.findall(r"(?m)^import '(\S+)'", log) for name in (full, full.split(".")[0])
    }
    assert "argparse" in imported
    assert not imported & {*HEAVY, *unwanted}


def test_a_rule_can_use_the_parts_of_libraries_that_were_left_out(process, rule_file):
    statement = (
        "import oxidd, pyparsing; print(pyparsing.common.integer.parse_string('7'), oxidd.__version__[0])"
    )
    assert process("check", "clean.mlir", "--rule-file", rule_file(statement=statement)).out.startswith(
        "[7] 0"
    )


def test_a_closed_pipe_ends_quietly():
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run(COMMAND, stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_ctrl_c_ends_quietly(rule_file, jobs):
    rule = rule_file(statement="print('busy', flush=True); time.sleep(60)")
    command = [*COMMAND, "--jobs", jobs, "--rule-file", rule]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    ) as run:
        for _ in range(int(jobs)):
            run.stdout.readline()
        os.killpg(run.pid, signal.SIGINT)
        assert run.communicate(timeout=30)[1] == b""
    assert run.returncode == 130


def test_the_progress_bar_needs_a_terminal(memlint, monkeypatch):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    plain = memlint("check")
    assert plain.err == ""
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    _, out, err = memlint("check")
    assert out == plain.out
    assert "3/3" in err
