"""No run loses a file: not its inputs, its settings, or what an earlier run wrote."""

import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

MEMLINT = (sys.executable, "-m", "memlint")
LOG = "// -----// IR Dump After CSE (cse) //----- //\nmodule {\n}\n"


def tree():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture(autouse=True)
def no_cache(write, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("MEMLINT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.mark.parametrize("paths", [["mistyped"], ["leak.mlir", "mistyped"], ["empty"]])
def test_a_baseline_is_replaced_only_by_a_run_that_read_everything(memlint, paths):
    Path("empty").mkdir()
    memlint("check", "--write-baseline", "known.json")
    before = tree()
    status, _, err = memlint("check", *paths, "--write-baseline", "known.json")
    assert status == 2 and "known.json: the baseline was not written" in err
    assert tree() == before


@pytest.mark.parametrize("command", [("check", "--format", "sarif"), ("ops", "unknown")])
def test_a_run_with_failures_makes_a_file_but_replaces_none(memlint, command):
    assert memlint(*command, "leak.mlir", "mistyped", "-o", "out").status == 2
    before = tree()
    assert before[Path("out")]
    status, _, err = memlint(*command, "mistyped", "-o", "out")
    assert status == 2 and "out: left as it was" in err
    assert tree() == before


@pytest.mark.parametrize("flags", [("--write-baseline", "old"), ("-o", "old"), ("--fix",)])
def test_a_write_that_fails_leaves_the_old_file(write, flags):
    write("old", '{"version": 1, "findings": []}')
    before = tree()
    done = subprocess.run(
        [*MEMLINT, "check", "--no-cache", *flags],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50)),
    )
    assert done.returncode == 2 and "File too large" in done.stderr and "internal" not in done.stderr
    assert tree() == before


@pytest.mark.parametrize(
    "command",
    [
        "blame run.log -o run.log",
        "blame run.log -o ./link.log",
        "blame --save-log p.f90 -- true p.f90",
        "blame --save-log p.f90 -- true --input=p.f90",
        "blame --save-log p.o -- true -op.o",
        "blame --save-log p.f90 -- true @p.f90",
        "blame -o p.f90 -- true p.f90",
        "blame --save-log new -o new -- true",
        "blame --save-log ops.toml -- true",
        "check --write-baseline memlint.toml",
        "check --write-baseline pyproject.toml",
        "check --write-baseline ops.toml",
        "check --fix --write-baseline leak.mlir",
        "check --write-baseline p.f90",
        "check -o .gitignore",
        "check --fix -o leak.mlir",
        "check -o to-leak",
        "check -o text",
        "check --baseline known.json -o known.json",
        "check --config other.toml -o other.toml",
        "diff text clean.mlir -o text",
        "graph text.dot -o text.dot",
        "ops unknown -o ops.toml",
    ],
)
def test_an_output_is_no_input(memlint, write, command):
    write("memlint.toml", 'op-tables = ["ops.toml"]')
    write("known.json", '{"version": 1, "findings": []}')
    write("run.log", LOG)
    for name in ("ops.toml", "other.toml", "p.f90"):
        write(name, "# mine\n")
    os.link("run.log", "link.log")
    Path("to-leak").symlink_to("leak.mlir")
    Path("found.mlir").symlink_to(write("text"))
    write("text.dot")
    before = tree()
    status, _, err = memlint(*command.split())
    assert status == 2 and "will not write over" in err
    assert tree() == before


def test_nor_is_it_what_standard_input_reads(write):
    with Path(write("run.log", LOG)).open() as log:
        done = subprocess.run([*MEMLINT, "blame", "-", "-o", "run.log"], stdin=log, capture_output=True)
    assert done.returncode == 2 and Path("run.log").read_text() == LOG


def test_a_report_goes_through_a_link_and_keeps_the_permissions(memlint, write):
    Path(write("report.txt", "old")).chmod(0o640)
    Path("latest").symlink_to("report.txt")
    memlint("check", "-o", "latest")
    assert "error[leak]" in Path("report.txt").read_text()
    assert Path("report.txt").stat().st_mode & 0o777 == 0o640


def shell(line):
    return subprocess.run(["sh", "-c", f'"$@" {line}', "sh", *MEMLINT], capture_output=True, text=True)


def test_a_report_to_standard_output_by_name_is_added_to_it(write):
    write("all.txt", "earlier\n")
    shell("check leak.mlir --format concise -o /dev/stdout >> all.txt")
    assert Path("all.txt").read_text().startswith("earlier\nleak.mlir:2:")


@pytest.mark.parametrize("redirection", [">/dev/full", ">&-"])
@pytest.mark.parametrize("command", ["check clean.mlir", "check leak.mlir --diff", "rules"])
def test_standard_output_that_cannot_be_written(command, redirection):
    if "full" in redirection and not Path("/dev/full").exists():
        pytest.skip("there is no /dev/full")
    done = shell(f"{command} {redirection}")
    assert done.returncode == 2
    assert done.stderr.startswith("memlint: error: standard output: cannot write: ")
    assert done.stderr.count("\n") == 1


def test_other_streams_that_are_closed():
    assert shell("check clean.mlir -q -o report >&- 2>&-").returncode == 0
    assert "<stdin>: cannot read" in shell("check - <&-").stderr
