"""Each test runs in a scratch repository that holds leak.mlir, twice.mlir and clean.mlir."""

import io
import json
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

from memlint.cli.main import main

PROGRAMS = {
    "leak.mlir": """\
func.func @leak() {
  %0 = memref.alloc() : memref<4xf32>
  return
}
""",
    "twice.mlir": """\
func.func @twice(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  scf.if %c {
    memref.dealloc %a : memref<4xf32>
  }
  memref.dealloc %a : memref<4xf32>
  return
}
""",
    "clean.mlir": """\
func.func @clean() {
  %0 = memref.alloc() : memref<4xf32>
  memref.dealloc %0 : memref<4xf32>
  return
}
""",
}


class Run(NamedTuple):
    status: int
    out: str
    err: str


@pytest.fixture(autouse=True)
def write(tmp_path, monkeypatch):
    """Writes a file, with the text of leak.mlir unless another is given."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("MEMLINT_CACHE_DIR", raising=False)
    monkeypatch.setenv("COLUMNS", "100")

    def write(name, content=PROGRAMS["leak.mlir"]):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    Path(".git").mkdir()
    for name, text in PROGRAMS.items():
        write(name, text)
    return write


@pytest.fixture
def leak():
    return PROGRAMS["leak.mlir"]


@pytest.fixture
def memlint(capsys, monkeypatch):
    """Runs the command in this process."""

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        try:
            status = main(arguments)
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def process():
    """Runs the command in a process of its own, for tests of workers, imports and signals."""

    def run(*arguments, python=()):
        done = subprocess.run(
            [sys.executable, *python, "-m", "memlint", *arguments],
            capture_output=True,
            text=True,
            timeout=120,
        )
        return Run(done.returncode, done.stdout, done.stderr)

    return run


@pytest.fixture
def found(memlint):
    """Runs `memlint check`, and gives each finding as "path:line rule" or in another shape."""

    def run(*arguments, shape="{path}:{line} {rule}", **options):
        done = memlint("check", "--format", "json", *arguments, **options)
        assert done.status in (0, 1), done.err
        return [shape.format(**finding) for finding in json.loads(done.out)["findings"]]

    return run


@pytest.fixture
def rule_file(write):
    """Writes a team's rule that runs one statement on each file, and then reports its first character."""

    def make(name="team_rule.py", statement="pass"):
        return write(
            name,
            f"""\
import os, signal, time
from memlint.findings import Finding, Level
from memlint.rule import Rule

def check(unit):
    path = unit.source.path
    {statement}
    yield Finding("team-rule", Level.WARNING, "seen", unit.source.place(0, 1))

RULE = Rule("team-rule", Level.WARNING, "Reports every file.", check)
""",
        )

    return make
