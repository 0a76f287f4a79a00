from pathlib import Path

import pytest

import memlint


def test_check_text(leak):
    (finding,) = memlint.check_text(leak, path="model.mlir")
    assert isinstance(finding, memlint.Finding)
    assert (finding.rule, finding.level, finding.place[:2]) == (
        "leak",
        memlint.Level.ERROR,
        ("model.mlir", 2),
    )
    assert memlint.check_text(leak, ignore=["leak"]) == []
    assert memlint.check_text(leak + "// memlint: file-ignore[leak]") == []


def test_check_paths_reads_settings_and_leaves_no_cache(write):
    assert [finding.rule for finding in memlint.check_paths([Path()])] == ["leak", "double-free"]
    write("memlint.toml", 'ignore = ["leak"]')
    assert memlint.check_paths("leak.mlir") == []
    assert not Path(".memlint_cache").exists()


def test_failures_are_raised():
    with pytest.raises(memlint.MemlintError, match=r"missing\.mlir"):
        memlint.check_paths(["missing.mlir", "leak.mlir"])
    with pytest.raises(memlint.MemlintError, match="did you mean 'leak'"):
        memlint.check_text("", select=["leek"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_suppression_applies_to_the_next_line_whatever_ends_it(line_end):
    lines = [
        "func.func @f() {",
        "  // memlint: ignore[leak]",
        "  %kept = memref.alloc() : memref<f32>",
        "  %lost = memref.alloc() : memref<f32>",
        "  return",
        "}",
    ]
    findings = memlint.check_text(line_end.join(lines))
    assert [(finding.rule, finding.place.line) for finding in findings] == [("leak", 4)]
