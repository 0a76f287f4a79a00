"""The formats on findings that are made here, so that what is expected does not depend on the analysis."""

import json
import re
from collections import Counter
from dataclasses import replace

import pytest

from memlint.findings import (
    Assumes,
    Assumption,
    ChangedLine,
    Cost,
    Coverage,
    Edit,
    Finding,
    Fix,
    Gap,
    Label,
    Level,
    Outcome,
    Place,
    Recurrence,
)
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
    finding = replace(finding, assumptions=(Assumption(Assumes.RESULT, odd, place, odd, odd),))
    text = shown(finding, format=format)
    assert all(line.isprintable() for line in text.split("\n"))
    assert "[bold]" in text
    assert sum(line.lstrip().startswith("::") for line in text.splitlines()) == (format == "github")


def test_summary():
    unknown = Counter({"my.op": 1, "my.use": 2})
    outcome = Outcome([FINDING, replace(FINDING, level=Level.NOTE)], 1, 1200, unknown, 3)
    assert summary(outcome).splitlines() == [
        "Checked 1,200 functions in 1 file: 1 error, 1 note (3 suppressed).",
        "Assumed that 3 unknown ops neither free nor keep the buffers given: my.use and my.op.",
    ]


def test_colour_changes_no_text():
    finding = replace(FINDING, message="[bold]" + "long " * 50)
    painted = shown(finding, color=True)
    assert painted.startswith("\x1b[1;31merror[use-after-free]\x1b[0m")
    assert re.sub(r"\x1b\[[\d;]*m", "", painted) == shown(finding)


def test_an_assumption_is_named_and_placed_in_each_format():
    place = at(5, "  my.op %a", "my.op")
    assumed = Assumption(Assumes.UNKNOWN_OP, "my.op", place, "my.op is tame", '[[op]]\nname = "my.op"')
    finding = replace(FINDING, level=Level.WARNING, assumptions=(assumed,))
    assert all("my.op is tame" in shown(finding, format=format) for format in FORMATS)
    assert " 5 |   my.op %a\n" in shown(finding)
    assert '[[op]]\n       name = "my.op"\n' in shown(finding)
    (data,) = json.loads(shown(finding, format="json"))["findings"][0]["assumptions"]
    assert (data["kind"], data["line"], data["setting"]) == ("unknown-op", 5, assumed.setting)
    assert sarif_run(finding)["results"][0]["properties"]["assumptions"] == [data]


def leak(line, recurrence, size):
    place = ALLOC._replace(path=f"{line}.mlir", line=line)
    return Finding("leak", Level.ERROR, f"%{line} leaks", place, cost=Cost(recurrence, size))


def test_a_cost_is_data():
    finding = leak(1, Recurrence.CALL, 256)
    expected = {"bytes": 256, "recurrence": "call", "loop_line": None}
    assert json.loads(shown(finding, format="json"))["findings"][0]["cost"] == expected
    assert sarif_run(finding)["results"][0]["properties"]["cost"] == expected


def test_folded_leaks_add_up():
    leaks = [replace(leak(1, Recurrence.ONCE, size), cause="x", folded="x") for size in (512, 512, None)]
    assert "cost: 1 KiB once, at exit" in shown(*leaks[:2])
    assert "cost: at least 1 KiB once, at exit" in shown(*leaks)


def test_many_findings_end_with_those_to_read_first():
    costs = [(Recurrence.ONCE, 1 << 30), (Recurrence.CALL, 8), (Recurrence.CALL, 16), (Recurrence.TRIP, 1)]
    findings = [*(leak(line, *cost) for line, cost in enumerate(costs, 1)), replace(FINDING, corrupts=True)]
    assert "Read first" not in summary(Outcome(findings))
    copies = [replace(findings[-1], place=USE._replace(path=path)) for path in ("b.mlir", "c.mlir")]
    lines = summary(Outcome(findings + copies)).partition("Read first:\n")[2].splitlines()
    assert [line.split(".")[0].strip() for line in lines] == ["a", "4", "3", "2", "1"]
    assert lines[0].endswith("(and 2 like it)")


def test_coverage():
    gap = Gap(ALLOC, "unknown-op", "given to an unknown op", Label(USE, "my.op"))
    outcome = Outcome(files=1, functions=1, buffers=Coverage(2), accesses=Coverage(5688))
    assert summary(outcome).splitlines() == [
        "Checked 1 function in 1 file: no findings.",
        "2 buffers: 2 proved.",
        "5,688 accesses: 5,688 proved in bounds.",
    ]
    outcome = Outcome(files=1, functions=1, buffers=Coverage(2, 0, [gap]))
    assert summary(outcome, lists_gaps=True).splitlines() == [
        "a.mlir:2:8: not followed: given to an unknown op (my.op at line 10)",
        "Checked 1 function in 1 file: no findings in what could be decided.",
        "3 buffers: 2 proved, 1 not followed (1 given to an unknown op).",
    ]
    buffers = json.loads(render("json", Report(outcome, lists_gaps=True)))["buffers"]
    assert (buffers["unfollowed"], buffers["reasons"]) == (1, {"unknown-op": 1})
    assert [(place["line"], place["obstacle"]["line"]) for place in buffers["places"]] == [(2, 10)]
