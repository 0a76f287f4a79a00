"""The examples in the manual, and the pre-commit hook, do what is said of them."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def example(page, language):
    text = (ROOT / "docs" / page).read_text("utf-8")
    return re.search(rf"^```{language}\n(.*?)^```", text, re.MULTILINE | re.DOTALL)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/accesses.md", "docs/op-tables.md", "docs/races.md"])
def test_a_transcript_is_what_memlint_prints(memlint, write, page):
    for folder in ("docs", "samples"):
        shutil.copytree(ROOT / folder, folder)
    text = (ROOT / page).read_text("utf-8")
    write("acme.toml", "".join(re.findall(r"^```toml\n(.*?)^```", text, re.MULTILINE | re.DOTALL)))
    transcripts = re.findall(r"^\$ memlint (check .*?)\n(.*?)^(?=```|\n\$)", text, re.MULTILINE | re.DOTALL)
    assert transcripts
    for command, printed in transcripts:
        assert memlint(*shlex.split(command)).out == printed


def test_the_settings(found, write):
    write("memlint.toml", example("commands.md", "toml"))
    write("examples/a.mlir")
    write("third_party/a.mlir")
    assert found("--select=leak", shape="{path} {level}") == ["examples/a.mlir warning", "leak.mlir error"]


def test_the_suppressions(memlint):
    assert "no findings (3 suppressed)" in memlint("check", "-", stdin=example("commands.md", "mlir")).out


def test_the_rule(found, write, leak):
    grow = "  %1 = memref.realloc %0 : memref<4xf32> to memref<8xf32>\n  return"
    flags = ["--rule-file", write("no_realloc.py", example("commands.md", "python")), "--ignore=leak"]
    assert found("-", *flags, stdin=leak.replace("  return", grow)) == ["<stdin>:3 no-realloc"]


def test_the_python_api(capsys):
    exec(example("integrations.md", "python"))
    assert capsys.readouterr().out.startswith("3 error leak ")


def test_the_hook(memlint, write):
    entry = re.search("entry: memlint (.*)", (ROOT / ".pre-commit-hooks.yaml").read_text())[1]
    write("memlint.toml", 'exclude = ["twice.mlir"]')
    statuses = [memlint(*shlex.split(entry), f"{name}.mlir").status for name in ("leak", "clean", "twice")]
    assert statuses == [1, 0, 0]
