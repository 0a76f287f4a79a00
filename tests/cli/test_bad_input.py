"""Files that cannot be checked, and files that only look odd."""

import codecs
import json
import os
from pathlib import Path

import pytest

from memlint.report import FORMATS
from memlint.run import reading


def assert_refused(memlint, cause, *flags):
    status, out, err = memlint("check", "--format", "concise", "bad.mlir", "leak.mlir", *flags)
    assert status == 2
    assert err.startswith("memlint: error: bad.mlir: ")
    assert cause in err
    assert "leak.mlir:2:" in out


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"ML\xefR\x0dMLIR22\0", "pass `--opt-tool mlir-opt"),
        ("module {}".encode("utf-16"), "iconv -f UTF-16 "),
        ("module {}".encode("utf-16-le"), "iconv -f UTF-16LE "),
        ("module {}".encode("utf-16-be"), "iconv -f UTF-16BE "),
        ("module {}".encode("utf-32"), "iconv -f UTF-32 "),
        (bytes(range(256)), "binary data"),
    ],
)
def test_a_file_that_is_not_text(memlint, write, content, cause):
    write("bad.mlir", content)
    assert_refused(memlint, cause)


def test_a_missing_file(memlint):
    assert_refused(memlint, "No such file")


def test_a_broken_link(memlint):
    Path("bad.mlir").symlink_to("gone.mlir")
    assert_refused(memlint, "broken symbolic link to gone.mlir")
    assert memlint("check").status == 2


def test_an_unreadable_file(memlint, write, monkeypatch):
    # File modes do not stop root, which is who runs the tests in many containers.
    def guarded(path, *arguments, real=Path.open, **options):
        if path.name == "bad.mlir":
            raise PermissionError(13, os.strerror(13))
        return real(path, *arguments, **options)

    write("bad.mlir")
    monkeypatch.setattr(Path, "open", guarded)
    assert_refused(memlint, "cannot read: Permission denied")


def test_a_file_past_the_size_limit(memlint, write, monkeypatch):
    monkeypatch.setattr(reading, "SIZE_LIMIT", 1000)
    write("bad.mlir", " " * 1001)
    assert_refused(memlint, "larger than the limit")
    assert "larger than the limit" in memlint("check", "-", stdin=" " * 1001).err


def test_an_internal_error(memlint, write, rule_file):
    write("bad.mlir")
    rule = rule_file(statement="assert path != 'bad.mlir', 'a bug'")
    assert_refused(memlint, "internal error: AssertionError: a bug", "--rule-file", rule)


def test_an_empty_file_is_valid_but_mentioned(memlint, write):
    status, _, err = memlint("check", write("empty.mlir", ""), write("comment.mlir", "// nothing\n"))
    assert (status, err) == (0, "memlint: warning: empty.mlir: the file is empty\n")


def test_empty_standard_input_fails(memlint):
    status, _, err = memlint("check", "-")
    assert status == 2
    assert "<stdin>: the input is empty" in err


def test_a_folder_without_files_is_mentioned(memlint):
    Path("none").mkdir()
    status, _, err = memlint("check", "none")
    assert (status, err) == (0, "memlint: warning: no MLIR files to check in none\n")


def test_a_truncated_file(found, write, leak):
    assert "syntax-error" in found(write("bad.mlir", leak[:40]), shape="{rule}")


@pytest.mark.parametrize(
    "change",
    [
        lambda data: codecs.BOM_UTF8 + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: data.replace(b"  ", b"\t "),
        lambda data: data.rstrip(),
        lambda data: data.replace(b"return", b"return // \0"),
        lambda data: data.replace(b"xf32>\n", b"xf32> // caf\xe9\n"),
        lambda data: data.replace(b"alloc()", b'alloc() {note = "caf\xe9"}'),
    ],
)
def test_odd_text_gives_the_same_findings(memlint, write, change):
    plain = memlint("check", "--format", "concise", "twice.mlir")
    write("twice.mlir", change(Path("twice.mlir").read_bytes()))
    assert memlint("check", "--format", "concise", "twice.mlir") == plain
    assert memlint("check", "twice.mlir", "-o", "report.txt").status == 1


def test_escapes_in_names_and_code_are_shown_as_text(memlint, write, leak):
    name = write("[red]\x1b[2J\n::error ::é.mlir", leak.replace("xf32>", "xf32> // \x1b[2J[/red] ##[error]"))
    _, out, err = memlint("check", name, name + "\x1b")
    assert r"[red]\x1b[2J\x0a::error ::é.mlir" in out
    assert r"// \x1b[2J[/red] \x23#[error]" in out
    assert "\x1b" not in out + err
    assert json.loads(memlint("check", "--format", "json", name).out)["findings"][0]["path"] == name


@pytest.mark.parametrize("command", ["graph", *(f"check --format {name}" for name in FORMATS)])
def test_no_output_holds_a_command_to_a_runner(memlint, write, leak, command):
    name = write("a.mlir", leak.replace("xf32>", 'xf32> loc("##[error]##vso[task.complete]":1:1)'))
    out = memlint(*command.split(), name).out
    assert "[error]" in out
    assert "##[" not in out and "##vso[" not in out


def test_an_output_file_that_cannot_be_written(memlint):
    status, _, err = memlint("check", "-o", "leak.mlir/report.txt")
    assert status == 2
    assert "leak.mlir/report.txt: cannot write" in err
