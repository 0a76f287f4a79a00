"""`--fix`, `--unsafe-fixes` and `--diff` from the command line."""

import errno
import json
import os
import re
import shlex
from pathlib import Path

import pytest

from memlint.fixes import fixer, suggestions
from memlint.fixes.editing.editor import Editor
from memlint.fixes.editing.text import insertion

FREE = "  memref.dealloc %0 : memref<4xf32>\n"


@pytest.fixture
def fixed(leak):
    return leak.replace("  return", FREE + "  return")


def test_fix_writes_and_reports_what_is_left(memlint, fixed):
    twice = Path("twice.mlir").read_text()
    done = memlint("check", "--fix")
    assert (done.status, Path("leak.mlir").read_text(), Path("twice.mlir").read_text()) == (1, fixed, twice)
    assert "Fixed 1 finding.\nChecked 3 functions in 3 files: 1 error left." in done.out
    assert memlint("check", "--fix", "--unsafe-fixes").status == 0
    assert "Fixed" not in memlint("check", "--fix", "--unsafe-fixes").out


def test_a_cached_finding_is_still_fixed(memlint, fixed):
    for format in ("full", "concise"):
        memlint("check", "--format", format)
    memlint("check", "--fix")
    assert Path("leak.mlir").read_text() == fixed


def test_diff_prints_a_patch_and_writes_nothing(memlint, write, leak):
    write("a b.mlir", leak.rstrip())
    done = memlint("check", "--diff", "a b.mlir", "clean.mlir")
    assert done.out == (
        '--- "a b.mlir"\n+++ "a b.mlir"\n@@ -1,4 +1,5 @@\n'
        f" func.func @leak() {{\n   %0 = memref.alloc() : memref<4xf32>\n+{FREE}   return\n }}\n"
        "\\ No newline at end of file\n"
    )
    assert (done.status, Path("a b.mlir").read_text()) == (1, leak.rstrip())
    assert "Would fix 1 finding." in done.err
    assert memlint("check", "--diff", "clean.mlir")[:2] == (0, "")


@pytest.mark.parametrize("flags", [("--diff", "--format=sarif"), ("--fix", "--write-baseline=old.json")])
def test_options_that_do_not_go_together(memlint, leak, flags):
    assert memlint("check", *flags).status == 2
    assert Path("leak.mlir").read_text() == leak


def test_standard_input_comes_back_fixed_or_as_it_was(memlint, write, leak, fixed):
    assert memlint("check", "--fix", "-", stdin=leak)[:2] == (0, fixed)
    twice = Path("twice.mlir").read_text()
    done = memlint("check", "--fix", "-", stdin=twice)
    assert (done.status, done.out, "double-free" in done.err) == (1, twice, True)
    write("memlint.toml", 'exclude = ["leak.mlir"]')
    assert memlint("check", "--fix", "--force-exclude", "--stdin-filename=leak.mlir", stdin=leak).out == leak


def test_other_bytes_links_and_permissions_stay(memlint, write, leak, fixed):
    def encoded(text):
        return b"\xef\xbb\xbf// caf\xe9\r\n" + text.replace("\n", "\r\n").encode()

    file = Path(write("real/file.txt", encoded(leak)))
    file.chmod(0o750)
    Path("link.mlir").symlink_to(file)
    assert memlint("check", "--fix", "link.mlir").status == 0
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (encoded(fixed), 0o750)
    assert Path("link.mlir").is_symlink()


def test_the_baseline_and_the_settings_say_what_is_fixed(memlint, write, leak, fixed):
    memlint("check", "--write-baseline", "old.json")
    write("memlint.toml", '[[overrides]]\npaths = ["lenient.mlir"]\nlevels = { leak = "warning" }')
    names = [
        "leak.mlir",
        write("lenient.mlir"),
        write("lit.mlir", f"{leak}// RUN: opt %s"),
        write("new.mlir"),
    ]
    assert memlint("check", "--fix", "--baseline", "old.json").status == 0
    assert [FREE in Path(name).read_text() for name in names] == [False, False, False, True]


def full_disk(descriptor):
    raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))


@pytest.mark.parametrize(
    ("function", "stand_in", "cause"),
    [("fsync", full_disk, "No space left"), ("access", lambda path, mode: False, "read-only")],
)
def test_a_failed_write_loses_nothing(memlint, monkeypatch, leak, function, stand_in, cause):
    before = set(Path().iterdir())
    monkeypatch.setattr(os, function, stand_in)
    done = memlint("check", "--fix", "--no-cache", "leak.mlir")
    assert (done.status, Path("leak.mlir").read_text(), set(Path().iterdir())) == (2, leak, before)
    assert "leak.mlir: cannot write the fixes: " in done.err and cause in done.err
    assert "error[leak]" in done.out and "Fixed" not in done.out


def test_a_file_that_changes_meanwhile_is_left_alone(memlint, monkeypatch, write):
    def fix(*arguments, real=fixer.fix):
        write("leak.mlir", "// the user's edit")
        return real(*arguments)

    monkeypatch.setattr(fixer, "fix", fix)
    done = memlint("check", "--fix", "leak.mlir")
    assert (done.status, Path("leak.mlir").read_text()) == (2, "// the user's edit")
    assert "changed while" in done.err


@pytest.mark.parametrize(
    ("extra", "cause"), [(FREE, "a new double free of %0"), ("  memref.dealloc\n", "not be valid MLIR")]
)
def test_a_harmful_fix_is_withdrawn(memlint, monkeypatch, leak, extra, cause):
    def changes(*arguments, real=Editor.changes):
        made = real(*arguments)
        return [*made, insertion(made[0].start, extra)]

    monkeypatch.setattr(Editor, "changes", changes)
    done = memlint("check", "--fix", "leak.mlir")
    assert (done.status, Path("leak.mlir").read_text()) == (1, leak)
    assert "the fix in @leak was withdrawn" in done.err and cause in done.err


def test_only_the_function_that_is_harmed_loses_its_fix(memlint, monkeypatch, write, leak, fixed):
    def changes(*arguments, real=Editor.changes):
        return [it._replace(text=it.text * (1 + ("%bad" in it.text))) for it in real(*arguments)]

    monkeypatch.setattr(Editor, "changes", changes)
    other = leak.replace("@leak", "@other").replace("%0", "%bad")
    memlint("check", "--fix", write("two.mlir", leak + other))
    assert Path("two.mlir").read_text() == fixed + other


def test_reports_carry_the_edit(memlint):
    full = memlint("check").out
    assert full.count(" [*]\n") == 1 and f"3 + {FREE}" in full and "[*] 1 fixable with --fix." in full
    assert "= unsafe fix:" in memlint("check", "--unsafe-fixes").out
    assert memlint("check").out == full
    [result] = json.loads(memlint("check", "leak.mlir", "--format=sarif").out)["runs"][0]["results"]
    assert result["fixes"][0]["artifactChanges"][0]["replacements"] == [
        {
            "deletedRegion": {"startLine": 3, "startColumn": 1, "endLine": 3, "endColumn": 1},
            "insertedContent": {"text": FREE},
        }
    ]


def test_it_is_said_if_not_all_fixes_are_shown(memlint, monkeypatch, write):
    monkeypatch.setattr(suggestions, "_MOST_BASES", 0)
    write("some.mlir", Path("twice.mlir").read_text().replace("}\n  memref.dealloc %a : memref<4xf32>", "}"))
    assert "not all fixes are shown" in memlint("check", "some.mlir").err


@pytest.mark.parametrize("arguments", [("clean.mlir",), ("leak.mlir", "--format=concise")])
def test_a_run_that_shows_no_fix_loads_no_planner(process, arguments):
    done = process("check", "--no-cache", *arguments, python=("-X", "importtime"))
    assert "memlint.run.tasks" in done.err and "memlint.fixes.planning" not in done.err


def test_the_hook(memlint, fixed):
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    entry = re.search("id: memlint-fix.*?entry: memlint ([^\n]*)", hooks, re.DOTALL)[1]
    assert (memlint(*shlex.split(entry), "leak.mlir").status, Path("leak.mlir").read_text()) == (0, fixed)


def test_a_folded_diagnostic_counts_the_fixes_that_it_does_not_show(memlint):
    allocations = "".join(f"  %{n} = memref.alloc() : memref<f32>\n" for n in range(3))
    out = memlint("check", "-", stdin=f"func.func @main() {{\n{allocations}  return\n}}\n").out
    assert out.count("+   memref.dealloc") == 1
    assert "and 2 more fixes; --diff shows all" in out
