"""Settings files, the search for inputs, and a team's own rules."""

from pathlib import Path

import pytest

LEAK, TWICE = "leak.mlir:2 leak", "twice.mlir:6 double-free"


def test_the_nearest_settings_apply_unmerged(found, write):
    write("pyproject.toml", '[tool.memlint]\nignore = ["leak"]')
    write("own/memlint.toml", "")
    write("other/pyproject.toml", "[tool.ruff]")
    write("own/deep/a.mlir")
    write("other/a.mlir")
    assert found() == ["own/deep/a.mlir:2 leak", TWICE]


def test_flags_win(found, write):
    write("memlint.toml", 'ignore = ["leak"]')
    assert found("--select", "leak") == [LEAK]
    assert found("--extend-select", "leak") == found("--isolated") == [LEAK, TWICE]
    assert found("--config", write("ci/strict.toml", 'exclude = ["/twice.mlir"]')) == [LEAK]


def test_overrides_apply_in_order(found, write):
    write(
        "memlint.toml",
        """
        select = ["leak"]
        levels.leak = "warning"
        [[overrides]]
        paths = ["old/"]
        levels.leak = "note"
        [[overrides]]
        paths = ["*.raw.mlir"]
        ignore = ["leak"]
        """,
    )
    write("old/a.mlir")
    write("old/a.raw.mlir")
    assert found(shape="{path} {level}") == ["leak.mlir warning", "old/a.mlir note"]


def test_before_deallocation_reaches_the_rules(found, write, rule_file):
    only_before = [
        "--rule-file",
        rule_file(statement="if not unit.before_deallocation: return"),
        "--select=team-rule",
    ]
    write("memlint.toml", '[[overrides]]\npaths = ["/leak.*"]\nbefore-deallocation = true')
    assert found(*only_before) == ["leak.mlir:1 team-rule"]
    assert len(found(*only_before, "--before-deallocation")) == 3


def test_op_tables_are_relative_to_the_settings(found, write, leak):
    write("sub/a.mlir", leak.replace("  return", '  "my.release"(%0) : (memref<4xf32>) -> ()\n  return'))
    assert found("sub") == ["sub/a.mlir:2 leak"]
    write("sub/memlint.toml", 'op-tables = ["ops.toml"]')
    write("sub/ops.toml", '[[op]]\nname = "my.release"\nfrees = 0')
    assert found("sub") == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('selct = ["leak"]', "did you mean 'select'?"),
        ('ignore = ["leek"]', "did you mean 'leak'?"),
        ('levels.leak = "warn"', "did you mean 'warning'?"),
        ('select = "leak"', "`select` must be a list of strings"),
        ('before-deallocation = "yes"', "must be true or false"),
        ('[[overrides]]\npaths = ["x"]\nignore = ["dubble-free"]', "did you mean 'double-free'?"),
        ('[[overrides]]\nignore = ["leak"]', "`overrides[0].paths` is missing"),
        ("[overrides]", "[[overrides]]"),
        ('exclude = ["!"]', "'!'"),
        ('op-tables = ["missing.toml"]', "missing.toml"),
        ("select = [\n\n,", "line 3"),
    ],
)
def test_bad_settings(memlint, write, text, complaint):
    write("memlint.toml", text)
    status, out, err = memlint("check")
    assert (status, out) == (2, "")
    assert "memlint.toml: " in err
    assert complaint in err


@pytest.mark.parametrize("name", ["leek", ""])
def test_an_unknown_rule_flag(memlint, name):
    status, _, err = memlint("check", "--select", name)
    assert status == 2
    assert f"unknown rule '{name}'" in err


def test_exclude_spares_what_is_named_unless_forced(memlint, found, write):
    write("memlint.toml", 'exclude = ["gen/"]')
    path = write("gen/deep/a.mlir")
    assert found() == [LEAK, TWICE]
    assert found(path) == found("gen") == [f"{path}:2 leak"]
    assert found("--force-exclude", path, "gen", "leak.mlir") == [LEAK]
    assert memlint("check", "--force-exclude", path).status == 0


def test_gitignore(found, write):
    write(".gitignore", "build/\n*.tmp.mlir\n!\n/*.mlir\n")
    write("sub/.gitignore", "!kept.tmp.mlir\n")
    for name in (
        "build/a.mlir",
        "sub/a.mlir",
        "sub/a.tmp.mlir",
        "sub/kept.tmp.mlir",
        ".venv/a.mlir",
        "sub/a.txt",
    ):
        write(name)
    assert found(shape="{path}") == found("sub", shape="{path}") == ["sub/a.mlir", "sub/kept.tmp.mlir"]
    assert found("build", shape="{path}") == ["build/a.mlir"]


def test_a_file_is_checked_once_and_links_to_folders_are_not_followed(found):
    Path("loop").symlink_to(".")
    assert found("leak.mlir", "./leak.mlir", ".") == [LEAK, TWICE]


def test_settings_cannot_run_code_without_the_flag(memlint, found, write, rule_file):
    path = Path(rule_file())
    path.write_text(path.read_text() + "open('ran', 'w').close()\n")
    write("memlint.toml", 'rule-files = ["team_rule.py"]\nlevels.team-rule = "note"')
    status, _, err = memlint("check")
    assert status == 2
    assert "--allow-rule-files" in err
    assert not Path("ran").exists()
    assert found("--allow-rule-files", "clean.mlir", shape="{rule} {level}") == ["team-rule note"]
    assert "Reports every file." in memlint("explain", "--allow-rule-files", "team-rule").out


@pytest.mark.parametrize(("code", "complaint"), [("1 / 0", "ZeroDivisionError"), ("", "must define RULE")])
def test_a_broken_rule_file(memlint, write, code, complaint):
    status, _, err = memlint("check", "--rule-file", write("broken.py", code))
    assert status == 2
    assert "broken.py: " in err
    assert complaint in err


def test_an_installed_rule_runs_where_it_is_named(process, write, rule_file, monkeypatch):
    rule_file("site/team_rule.py")
    write("site/team-1.dist-info/METADATA", "Name: team\nVersion: 1\n")
    write("site/team-1.dist-info/entry_points.txt", "[memlint.rules]\nteam-rule = team_rule:RULE\n")
    monkeypatch.setenv("PYTHONPATH", "site")
    assert ["team-rule", "off"] in [line.split()[:2] for line in process("rules").out.splitlines()]
    write("memlint.toml", 'extend-select = ["team-rule"]')
    assert "warning[team-rule]" in process("check", "clean.mlir").out
