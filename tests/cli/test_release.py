"""What users of earlier releases have stored goes on working.

Each folder is a project of one release. That release wrote its report.json and baseline.json, with the flags
below, its imported.toml, and any skeleton.toml and api_example.txt. Never regenerate them.
"""

import json
import runpy
import shutil
from pathlib import Path

import pytest

FLAGS = {
    "0.1.0": ("--op-table", "ops.toml", "--rule-file", "no_realloc.py"),
    "0.2.0": ("--allow-rule-files",),
}
IDENTITY = ("path", "line", "column", "function", "rule", "level", "origin", "fingerprint")
# More is counted and decided from release to release.
GROWING = ("buffers", "accesses")


def folder(release):
    return Path(__file__).with_name(f"release-{release}")


@pytest.fixture(params=FLAGS)
def flags(request, write):
    for path in Path().glob("*.mlir"):
        path.unlink()
    shutil.copytree(folder(request.param), ".", dirs_exist_ok=True)
    return FLAGS[request.param]


def test_settings_tables_and_rules_give_the_same_findings_under_the_same_keys(memlint, flags):
    old = json.loads(Path("report.json").read_text())
    new = json.loads(memlint("check", "--format", "json", *flags).out)
    for before, now in zip(old.pop("findings"), new["findings"], strict=True):
        assert now.keys() >= before.keys()
        assert [now[key] for key in IDENTITY] == [before[key] for key in IDENTITY]
    for key, value in old.items():
        assert new[key].keys() >= value.keys() if key in GROWING else new[key] == value


def test_sarif_has_the_same_fingerprints(memlint, flags):
    old = json.loads(Path("report.json").read_text())["findings"]
    results = json.loads(memlint("check", "--format", "sarif", *flags).out)["runs"][0]["results"]
    assert {it["partialFingerprints"]["memlint/v1"] for it in results} == {it["fingerprint"] for it in old}


def test_the_baseline_hides_its_findings_and_is_written_the_same(found, flags):
    assert found(*flags) != []
    assert found(*flags, "--baseline", "baseline.json") == []
    found(*flags, "--write-baseline", "again.json")
    assert Path("again.json").read_text() == Path("baseline.json").read_text()


@pytest.mark.parametrize("release", FLAGS)
def test_every_key_of_a_table_is_read_and_an_imported_one_applies(found, release):
    tables = [f"--op-table={folder(release) / name}" for name in ("every_key.toml", "imported.toml")]
    program = str(folder("0.2.0") / "depot.mlir")
    assert found(program, "--isolated", *tables, shape="{line} {rule}") == ["4 use-after-free"]


def test_the_example_of_the_api(capsys):
    runpy.run_path(str(folder("0.1.0") / "api_example.py"))
    assert capsys.readouterr().out == (folder("0.1.0") / "api_example.txt").read_text()
