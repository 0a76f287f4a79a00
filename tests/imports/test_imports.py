"""Imports go one way, as the contracts beside this file lay down."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
LINT = "from importlinter.cli import lint_imports_command; lint_imports_command()"


@pytest.mark.parametrize("contract", ["layers.ini"])
def test_imports_go_one_way(tmp_path, contract):
    # Laid out as it is installed, with the rules inside the package.
    no_data = shutil.ignore_patterns("__pycache__", "*.toml")
    shutil.copytree(ROOT / "memlint", tmp_path / "memlint", ignore=no_data)
    shutil.copytree(ROOT / "rules", tmp_path / "memlint" / "rules", ignore=no_data)
    command = [sys.executable, "-c", LINT, "--no-logo", Path(__file__).with_name(contract)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
