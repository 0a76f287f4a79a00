"""Imports go one way: between folders as layers.ini lays down, and between any two modules."""

import re
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LAYERS = "from importlinter.cli import lint_imports_command; lint_imports_command()"
# An import that is made only for types counts, and so does one inside a function.
CIRCLES = """
import sys, grimp, networkx as nx
found = grimp.build_graph("memlint")
graph = nx.DiGraph({module: found.find_modules_directly_imported_by(module) for module in found.modules})
graph.remove_node("memlint")
circles = [sorted(group) for group in nx.strongly_connected_components(graph) if len(group) > 1]
sys.exit(circles or 0)
"""


@pytest.mark.parametrize("script", [LAYERS, CIRCLES], ids=["layers", "circles"])
def test_imports_go_one_way(tmp_path, script):
    # Laid out as it is installed, with the rules inside the package.
    no_data = shutil.ignore_patterns("__pycache__", "*.toml")
    shutil.copytree(ROOT / "memlint", tmp_path / "memlint", ignore=no_data)
    shutil.copytree(ROOT / "rules", tmp_path / "memlint" / "rules", ignore=no_data)
    command = [sys.executable, "-c", script, Path(__file__).with_name("layers.ini")]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_no_two_classes_have_one_name():
    sources = (path.read_text(encoding="utf-8") for path in (ROOT / "memlint").rglob("*.py"))
    names = Counter(name for text in sources for name in re.findall(r"(?m)^class ([A-Z]\w*)", text))
    assert [name for name, count in names.items() if count > 1] == []
