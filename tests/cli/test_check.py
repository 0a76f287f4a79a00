"""Formats, output files and exit statuses."""

import json
import re
from pathlib import Path

import pytest

from memlint import __version__
from memlint.report import FORMATS


def test_version_and_help(memlint):
    assert memlint("--version") == (0, f"memlint {__version__}\n", "")
    assert "--write-baseline" in memlint("check", "--help").out
    assert memlint().status == memlint("chekc").status == memlint("check", "--jobs", "0").status == 2


def test_a_clean_file(memlint):
    assert memlint("check", "clean.mlir") == (
        0,
        "Checked 1 function in 1 file: no findings.\n1 buffer: 1 proved.\n",
        "",
    )
    assert memlint("check", "-q", "clean.mlir") == (0, "", "")


def test_the_terminal_report(memlint):
    status, out, _ = memlint("check", "twice.mlir")
    assert status == 1
    assert out.startswith("error[double-free]: ")
    assert "allocated here" in out
    assert "when %c is true" in out
    assert "\x1b" not in out
    assert (
        re.sub("\x1b\\[[0-9;]*m", "", colored := memlint("check", "--color=always", "twice.mlir").out) == out
    )
    assert colored != out


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_with_rule_choice_and_output_file(memlint, format):
    status, out, _ = memlint(
        "check", "--format", format, "--select", "leak,double-free", "--ignore", "leak", "-q"
    )
    assert status == 1
    assert "twice.mlir" in out
    assert "leak.mlir" not in out
    assert memlint("check", "--format", format, "--select", "double-free", "-qo", "out/report") == (1, "", "")
    assert Path("out/report").read_text() == out


def test_sarif_to_a_file_leaves_the_terminal_report(memlint):
    assert memlint("check", "--format", "sarif", "-o", "out.sarif") == memlint("check")
    assert len(json.loads(Path("out.sarif").read_text())["runs"][0]["results"]) == 2


@pytest.mark.parametrize("flag", ["-o", "--write-baseline"])
def test_an_input_is_never_overwritten(memlint, leak, flag):
    assert memlint("check", flag, "leak.mlir", "clean.mlir").status == 2
    assert Path("leak.mlir").read_text() == leak


def test_options_may_come_between_files(found, write):
    assert found("twice.mlir", "--no-cache", "leak.mlir") == ["twice.mlir:6 double-free", "leak.mlir:2 leak"]
    assert found("--", write("-odd.mlir")) == ["-odd.mlir:2 leak"]


def test_standard_input(found, write, leak):
    assert found("-", stdin=leak) == ["<stdin>:2 leak"]
    assert found("--stdin-filename", "new.mlir", stdin=leak) == ["new.mlir:2 leak"]
    write("sub/memlint.toml", 'ignore = ["leak"]')
    assert found("-", "--stdin-filename", "sub/new.mlir", stdin=leak) == []


def test_exit_status(memlint, write):
    assert memlint("check", "--exit-zero").status == 0
    assert memlint("check", "--exit-zero", "missing.mlir").status == 2
    write("memlint.toml", 'levels.leak = "warning"')
    statuses = [
        memlint("check", "leak.mlir", "--fail-on", level).status for level in ("error", "warning", "note")
    ]
    assert statuses == [0, 1, 1]


def test_statistics(memlint, write):
    write("more.mlir")
    assert memlint("check", "--statistics").out == "2  error    leak\n1  error    double-free\n"


def test_sarif_for_code_scanning(memlint, write, leak, monkeypatch):
    write("sub/é x.mlir", 'func.func @"é😀"() { ' + leak.partition("\n")[2])
    monkeypatch.chdir("sub")
    (run,) = json.loads(memlint("check", "--format", "sarif").out)["runs"]
    (result,) = run["results"]
    location = result["locations"][0]["physicalLocation"]
    assert location["artifactLocation"]["uri"] == "sub/%C3%A9%20x.mlir"
    assert run["columnKind"] == "unicodeCodePoints"
    line = Path("é x.mlir").read_text("utf-8").splitlines()[0]
    assert line[location["region"]["startColumn"] - 1 :].startswith(("%0 = memref.alloc", "memref.alloc"))
    rule = run["tool"]["driver"]["rules"][result["ruleIndex"]]
    assert rule["id"] == "leak"
    assert "external/cwe/cwe-401" in rule["properties"]["tags"]
    assert "## Bad" in rule["help"]["markdown"]


def test_sarif_without_findings_says_what_failed(memlint):
    (run,) = json.loads(memlint("check", "--format", "sarif", "missing.mlir").out)["runs"]
    assert run["results"] == []
    assert run["invocations"][0]["executionSuccessful"] is False


def test_fingerprints_are_distinct_and_survive_moves_and_renumbering(memlint, write, leak):
    def prints(text):
        issues = json.loads(memlint("check", "--format", "gitlab", write("a.mlir", text)).out)
        return {issue["fingerprint"] for issue in issues}

    two = leak.replace("  return", "  %1 = memref.alloc() : memref<4xf32>\n  return")
    assert len(prints(two)) == 2
    assert prints(two) == prints("// moved\n\n" + two.replace("%0", "%alloc").replace("%1", "%alloc_7"))
