"""Suppression comments and baselines."""

import json
from pathlib import Path

import pytest

ALLOC = "  %0 = memref.alloc() : memref<4xf32>"


@pytest.mark.parametrize(
    "line",
    [
        f"{ALLOC} // memlint: ignore[leak]",
        f"{ALLOC} // the runtime frees it // memlint: ignore[leak]",
        f"  // memlint: ignore[leak] the runtime frees it\r\n\n  // another comment\n{ALLOC}",
        f"{ALLOC}\n// memlint: file-ignore[leak]",
    ],
)
def test_a_comment_hides_a_finding(memlint, write, leak, line):
    write("a.mlir", leak.replace(ALLOC, line))
    assert "1 file: no findings (1 suppressed).\n" in memlint("check", "a.mlir").out
    assert json.loads(memlint("check", "a.mlir", "--format", "sarif").out)["runs"][0]["results"] == []


def test_a_comment_covers_one_line(found, write, leak):
    write("a.mlir", leak.replace(ALLOC, f"{ALLOC} // memlint: ignore[leak]\n{ALLOC.replace('%0', '%1')}"))
    assert found("a.mlir") == ["a.mlir:3 leak"]


def test_a_string_is_no_comment(found, write, leak):
    write("a.mlir", leak.replace("alloc()", 'alloc() {note = "// memlint: file-ignore[leak]"}'))
    assert found("a.mlir") == ["a.mlir:2 leak"]


@pytest.mark.parametrize(
    ("comment", "message"),
    [
        ("ignore[double-free]", "there is no double-free finding to suppress"),
        ("file-ignore[leek]", "unknown rule 'leek'; did you mean 'leak'?"),
        ("ignore", "this comment suppresses nothing"),
    ],
)
def test_an_unused_suppression_is_reported(found, write, leak, comment, message):
    write("a.mlir", leak.replace(ALLOC, f"{ALLOC} // memlint: ignore[leak] // memlint: {comment}"))
    assert found("a.mlir", shape="{rule}: {message}") == [f"unused-suppression: {message}"]
    assert found("a.mlir", "--ignore", "unused-suppression") == []


def test_a_suppression_is_not_unused_if_its_rule_could_not_run(found, write, leak):
    text = "// memlint: file-ignore[leak]\n" + leak
    assert found(write("a.mlir", text), "--ignore", "leak") == []
    assert set(found(write("a.mlir", text.removesuffix("}\n")), shape="{rule}")) == {"syntax-error"}


def test_a_baseline_hides_what_it_recorded(memlint, found, write, leak, monkeypatch):
    assert memlint("check", "--write-baseline", "known.json").status == 0
    write("leak.mlir", "// moved\n\n" + leak.replace("%0", "%buffer"))
    assert "no findings (2 in the baseline)" in memlint("check", "--baseline", "known.json").out
    write("sub/new.mlir")
    monkeypatch.chdir("sub")
    assert found("..", "--baseline", "../known.json") == ["../sub/new.mlir:2 leak"]


def test_a_new_finding_is_told_from_a_known_one_like_it(memlint, found, write, leak):
    memlint("check", "--write-baseline", "known.json")
    write("leak.mlir", leak.replace(ALLOC, f"{ALLOC.replace('%0', '%new')}\n{ALLOC.replace('%0', '%7')}"))
    assert found("--baseline", "known.json") == ["leak.mlir:2 leak"]


def test_format_one_is_written_and_read(memlint, found, write, leak):
    text = """\
{
  "version": 1,
  "findings": [
    {"path": "leak.mlir", "function": "@leak", "rule": "leak", "code": "% = memref.alloc() : memref<4xf32>", "count": 1}
  ]
}
"""  # noqa: E501
    assert found("leak.mlir", "--baseline", write("old.json", text)) == []
    write("leak.mlir", "\n\n" + leak.replace("%0", "%12"))
    memlint("check", "leak.mlir", "--write-baseline", "new.json")
    assert Path("new.json").read_text() == text


@pytest.mark.parametrize(
    ("text", "complaint"),
    [('{"version": 2}', "needs a newer memlint"), ("[]", "not a baseline"), ("{", "not a baseline")],
)
def test_a_bad_baseline(memlint, write, text, complaint):
    status, _, err = memlint("check", "--baseline", write("known.json", text))
    assert status == 2
    assert "known.json: " in err
    assert complaint in err


def test_a_name_with_many_digits_is_recorded(memlint, found, write, leak):
    write("leak.mlir", leak.replace("%0", "%a" + "1" * 60 + "b"))
    memlint("check", "--write-baseline", "known.json")
    assert found("--baseline", "known.json") == []
