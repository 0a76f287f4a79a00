import io
import json
import sys
from pathlib import Path

import pytest

from memlint.cli.main import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Runs a command in a scratch folder, on files given as `name=text`; gives status, out and err."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin="", **files):
        for name, text in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(text.encode())
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        return main(arguments), *capsys.readouterr()

    return run


@pytest.fixture
def report(run):
    def report(*arguments, **files):
        status, out, err = run(*arguments, "--format", "json", **files)
        assert status in (0, 1), err
        return json.loads(out)

    return report
