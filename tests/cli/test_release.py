"""What users of 0.1.0 have stored goes on working.

release-0.1.0/ holds the examples of that release's manual. Its report.json, baseline.json and api_example.txt
were written by that release, with the flags below. Never regenerate them.
"""

import json
import runpy
import shutil
from pathlib import Path

import pytest

FLAGS = ("--op-table", "ops.toml", "--rule-file", "no_realloc.py")
IDENTITY = ("path", "line", "column", "function", "rule", "level", "origin", "fingerprint")


@pytest.fixture(autouse=True)
def project(write):
    for path in Path().glob("*.mlir"):
        path.unlink()
    shutil.copytree(Path(__file__).with_name("release-0.1.0"), ".", dirs_exist_ok=True)


def test_settings_tables_and_rules_give_the_same_findings_under_the_same_keys(memlint):
    old = json.loads(Path("report.json").read_text())
    new = json.loads(memlint("check", "--format", "json", *FLAGS).out)
    for before, now in zip(old.pop("findings"), new["findings"], strict=True):
        assert now.keys() >= before.keys()
        assert [now[key] for key in IDENTITY] == [before[key] for key in IDENTITY]
    assert {key: new[key] for key in old} == old


def test_the_baseline_hides_its_findings_and_is_written_the_same(found):
    assert found(*FLAGS) != []
    assert found(*FLAGS, "--baseline", "baseline.json") == []
    found(*FLAGS, "--write-baseline", "again.json")
    assert Path("again.json").read_text() == Path("baseline.json").read_text()


def test_the_example_of_the_api(capsys):
    runpy.run_path("api_example.py")
    assert capsys.readouterr().out == Path("api_example.txt").read_text()
