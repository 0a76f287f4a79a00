"""`--opt-tool`, with a script whose bytecode is the magic number before the text."""

import sys
from pathlib import Path

import pytest

import memlint as api

MAGIC = b"ML\xefR"


@pytest.fixture
def tool(write):
    def tool(body="sys.stdout.buffer.write(sys.stdin.buffer.read()[4:])"):
        Path(write("my tools/$opt", f"#!{sys.executable}\nimport sys\n{body}\n")).chmod(0o755)
        return "my tools/$opt"

    return tool


@pytest.fixture(autouse=True)
def bytecode(write, leak):
    write("models/a.mlirbc", MAGIC + leak.encode())


def test_bytecode_is_read_under_any_name(memlint, found, write, leak, tool):
    assert found("models", "--opt-tool", tool()) == ["models/a.mlirbc:2 leak"]
    assert found(write("a.bin", MAGIC + leak.encode()), "--opt-tool", tool()) == ["a.bin:2 leak"]
    assert memlint("diff", "clean.mlir", "a.bin", "--opt-tool", tool()).status == 1
    assert [finding.rule for finding in api.check_paths("models", opt_tool=tool())] == ["leak"]


def test_text_does_not_go_through_the_tool(found, tool):
    assert found("leak.mlir", "--opt-tool", tool("sys.exit(1)")) == ["leak.mlir:2 leak"]


def test_bytecode_is_neither_fixed_nor_cached(memlint, leak, tool):
    status, _, err = memlint("check", "models", "--fix", "--opt-tool", tool())
    assert status == 1 and "bytecode is not fixed" in err
    assert Path("models/a.mlirbc").read_bytes() == MAGIC + leak.encode()
    assert memlint("check", "models", "--opt-tool", tool()).status == 1
    assert memlint("check", "models", "--opt-tool", tool("print('module {}')")).status == 0


@pytest.mark.parametrize(
    ("body", "complaint"),
    [("sys.exit('unknown dialect')", "failed with status 1: unknown dialect"), ("pass", "printed nothing")],
)
def test_a_tool_that_fails(memlint, tool, body, complaint):
    status, _, err = memlint("check", "models", "--opt-tool", tool(body))
    assert status == 2 and f"models/a.mlirbc: my tools/$opt {complaint}" in err


def test_a_missing_tool(memlint):
    status, _, err = memlint("check", "models", "--opt-tool", "no-such-opt")
    assert status == 2 and "cannot run no-such-opt" in err


def test_settings_cannot_name_the_tool(memlint, write, tool):
    write("memlint.toml", f'opt-tool = "{tool()}"')
    status, _, err = memlint("check", "models")
    assert status == 2 and "unknown key" in err


def test_a_folder_whose_files_were_all_skipped_is_no_success(memlint, write):
    status, _, err = memlint("check", "models", "clean.mlir")
    assert status == 2 and "--opt-tool" in err and "models: nothing in it was checked" in err
    write("models/b.mlir", "module {}")
    status, _, err = memlint("check", "models")
    assert status == 0 and "a.mlirbc: bytecode is read only with --opt-tool" in err
