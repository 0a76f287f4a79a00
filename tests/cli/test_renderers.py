"""The formats on findings that are made here, so that what is expected does not depend on the analysis."""

import json
from dataclasses import replace

import pytest

from memlint.findings import ChangedLine, Edit, Finding, Fix, Label, Level, Outcome, Place
from memlint.report import FORMATS, Report, render, sarif
from memlint.report.summary import summary


def at(line, text, span, path="a.mlir"):
    column = text.index(span) + 1
    return Place(path, line, column, column + len(span), text)


ALLOC = at(2, "  %a = memref.alloc() : memref<4xf32>", "memref.alloc")
FREE = at(9, "  memref.dealloc %a : memref<4xf32>", "memref.dealloc")
USE = at(10, "  %x = memref.load %a[%i] : memref<4xf32>", "memref.load")
FINDING = Finding(
    "use-after-free",
    Level.ERROR,
    "%a is used after it is freed",
    USE,
    (Label(ALLOC, "allocated here"), Label(FREE, "freed here"), Label(USE, "used here")),
    condition="when %c is true",
    advice="free it later",
    function="@f",
)


def shown(*findings, format="full", **options):
    return render(format, Report(Outcome(list(findings)), **options))


def sarif_run(*findings):
    return json.loads(shown(*findings, format="sarif"))["runs"][0]


def test_full_report():
    assert shown(replace(FINDING, origin="model.py:7:1", blamed_pass="--cse")) == (
        """\
error[use-after-free]: %a is used after it is freed
  --> a.mlir:10:8 in @f
   |
 2 |   %a = memref.alloc() : memref<4xf32>
   |        ------------ allocated here
...
 9 |   memref.dealloc %a : memref<4xf32>
   |   -------------- freed here
10 |   %x = memref.load %a[%i] : memref<4xf32>
   |        ^^^^^^^^^^^ used here
   |
   = happens: when %c is true
   = source: model.py:7:1
   = introduced by: --cse
   = help: free it later

"""
    )


def test_steps_are_numbered_when_they_jump_back_or_to_another_file():
    trace = (Label(FREE._replace(path="before.mlir"), "freed here"), Label(USE, "used here"))
    text = shown(replace(FINDING, trace=trace))
    assert "::: before.mlir:9:3" in text
    assert text.index("(2) used here") < text.index("(1) freed here")


def test_findings_with_one_cause_are_one_diagnostic():
    later = USE._replace(line=12)
    other = replace(FINDING, place=later, trace=(*FINDING.trace[:2], Label(later, "used here")), cause="x")
    text = shown(replace(FINDING, cause="x"), other)
    assert (text.count("error["), text.count("freed here"), text.count("used here")) == (1, 1, 2)
    assert "also: at line 12, %a is used after it is freed when %c is true" in text


def test_one_cause_in_two_files_is_two_diagnostics():
    elsewhere = replace(FINDING, place=USE._replace(path="b.mlir"), cause="x")
    assert shown(replace(FINDING, cause="x"), elsewhere).count("error[") == 2


def test_folded_findings():
    many = [
        replace(FINDING, place=USE._replace(line=n), cause="x", folded="@f is odd") for n in range(1, 2001)
    ]
    text = shown(*many)
    assert text.startswith("error[use-after-free]: @f is odd (2,000 findings)\n")
    assert "and 1,996 more" in text
    assert text.count("\n") < 15
    notes = shown(*(replace(finding, level=Level.NOTE) for finding in many))
    assert notes.strip() == "note[use-after-free]: a.mlir:1:8: @f is odd (2,000 findings)"
    assert shown(*many, format="concise").count("\n") == len(sarif_run(*many)["results"]) == 2000


def test_a_long_line_is_trimmed_around_the_span():
    place = at(1, "x" * 300 + " memref.load " + "y" * 300, "memref.load")
    code, carets = shown(replace(FINDING, place=place, trace=()), width=80).splitlines()[3:5]
    assert len(code) <= 80
    assert code.count("...") == 2
    assert code.index("memref.load") == carets.index("^" * 11)


def test_carets_allow_for_tabs_and_wide_characters():
    place = at(1, '\t"名前" op', "op")
    assert "  | " + " " * 11 + "^^\n" in shown(replace(FINDING, place=place, trace=()))


def test_a_fix_is_shown_as_changed_lines():
    lines = (ChangedLine(9, "-", "\told"), *(ChangedLine(at, "+", "new \x1b") for at in range(9, 26)))
    text = shown(replace(FINDING, fix=Fix("change it", (), lines=lines)))
    assert text.splitlines()[0].endswith(" [*]")
    old, new, *_, more = text.partition("= fix: change it\n")[2].rstrip().splitlines()
    assert (old, new) == (" 9 -     old", r" 9 + new \x1b")
    assert "2 more lines" in more


def test_concise_line():
    expected = "a.mlir:10:8: error: %a is used after it is freed when %c is true [use-after-free]\n"
    assert shown(FINDING, format="concise") == expected


def test_sarif_result():
    fix = Fix("move it", (Edit(9, 1, 10, 1, ""),))
    finding = replace(FINDING, level=Level.WARNING, message="{0} [a](1)", fix=fix, blamed_pass="--cse")
    (result,) = sarif_run(finding)["results"]
    assert result["level"] == "warning"
    assert result["message"]["text"].startswith(r"{{0}} \[a\](1) when %c is true")
    assert result["properties"]["pass"] == "--cse"
    steps = [step["location"] for step in result["codeFlows"][0]["threadFlows"][0]["locations"]]
    assert [step["physicalLocation"]["region"]["startLine"] for step in steps] == [2, 9, 10]
    assert [place["message"]["text"] for place in result["relatedLocations"]] == [
        "allocated here",
        "freed here",
    ]
    (replacement,) = result["fixes"][0]["artifactChanges"][0]["replacements"]
    assert replacement["deletedRegion"] == {"startLine": 9, "startColumn": 1, "endLine": 10, "endColumn": 1}


def test_sarif_keeps_the_worst_results_and_states_the_cut(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 2)
    monkeypatch.setattr(sarif, "MOST_STEPS", 2)
    run = sarif_run(replace(FINDING, level=Level.NOTE), FINDING, FINDING)
    assert [result["level"] for result in run["results"]] == ["error", "error"]
    assert len(run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]) == 2
    results, steps = (note["message"]["text"] for note in run["invocations"][0]["toolExecutionNotifications"])
    assert "2 of 3 findings" in results
    assert "3 traces" in steps


def test_sarif_stays_below_the_upload_size(monkeypatch):
    monkeypatch.setattr(sarif, "MOST_GZIPPED_BYTES", 3000)
    assert 0 < len(sarif_run(*[FINDING] * 200)["results"]) < 200


def test_github_command():
    finding = replace(FINDING, place=USE._replace(path="a,b:c.mlir"), trace=(), level=Level.NOTE)
    assert shown(finding, format="github") == (
        "::notice title=memlint (use-after-free),file=a%2Cb%3Ac.mlir,line=10,endLine=10,col=8,endColumn=19::"
        "a,b:c.mlir:10:8: %25a is used after it is freed when %25c is true%0Ahelp: free it later\n"
    )


@pytest.mark.parametrize("format", FORMATS)
def test_users_text_stays_text(format):
    odd = "::error ::[bold]\x1b[2J\n::warning ::\u202e\udce9"
    place = at(1, f"op {odd}", "op", path=odd)
    finding = Finding("leak", Level.ERROR, odd, place, (Label(place, odd),), odd, odd, odd, odd)
    text = shown(finding, format=format)
    assert all(line.isprintable() for line in text.split("\n"))
    assert "[bold]" in text
    assert sum(line.lstrip().startswith("::") for line in text.splitlines()) == (format == "github")


def test_summary():
    outcome = Outcome([FINDING, replace(FINDING, level=Level.NOTE)], 1, 1200, {"my.op": 1, "my.use": 2}, 3)
    assert summary(outcome).splitlines() == [
        "Checked 1,200 functions in 1 file: 1 error, 1 note (3 suppressed).",
        "Assumed that 3 unknown ops only read the buffers given: my.use, my.op.",
    ]
