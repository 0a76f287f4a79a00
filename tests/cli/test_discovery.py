"""Which files a search finds, and inputs that are not plain files."""

import ntpath
import os
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import pytest

from memlint.config import paths
from memlint.config.project import Project
from memlint.run.discovery import Discovery

needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")
needs_posix = pytest.mark.skipif(os.name != "posix", reason="needs named pipes and limits")


def git(*arguments):
    return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout


def searched(*named):
    return Discovery(Project()).files(named or ["."])


@pytest.fixture
def repository(monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    for path in Path().glob("*.mlir"):
        path.unlink()
    git("init")


@pytest.fixture
def piped():
    """Gives a path that reads as the text once, like the shell's <(...)."""
    readers = []

    def make(text):
        reader, writer = os.pipe()
        os.write(writer, text.encode())
        os.close(writer)
        readers.append(reader)
        return f"/dev/fd/{reader}"

    yield make
    for reader in readers:
        os.close(reader)


@needs_git
@pytest.mark.parametrize("seed", range(40))
def test_the_search_agrees_with_git_and_so_do_the_patterns_without_it(repository, write, seed):
    chance = random.Random(seed)
    folders = ["", "a/", "b/", "a/b/", "a/c d/", "b/a/a/"]
    globs = [
        "*",
        "**",
        "a",
        "b",
        "*.mlir",
        "x.*",
        "[xy].mlir",
        "[^x].mlir",
        "[q-p]",
        r"c\ d",
        r"\x.mlir",
        "?",
    ]
    for folder in folders:
        for name in ("x.mlir", "y.mlir", "z.fir"):
            write(folder + name)
    for folder in ["", *chance.sample(folders[1:], 2)]:
        lines = (
            chance.choice(["", "", "!", "!", "/", "!/", "#"])
            + "/".join(chance.choices(globs, k=chance.choice([1, 1, 2, 3])))
            + chance.choice(["", "", "/", " "])
            for _ in range(5)
        )
        write(folder + ".gitignore", "\n".join(lines))
    listed = git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
    expected = sorted(name for name in listed if name.endswith("ir"))
    assert sorted(searched()) == expected
    shutil.rmtree(".git")
    assert sorted(searched()) == expected


@needs_git
def test_tracked_files_are_checked_whatever_matches_them(repository, write):
    write(".gitignore", "build/\n*.gen.mlir\n")
    write(".git/info/exclude", "mine.mlir\n")
    for name in ("build/kept.mlir", "build/lost.mlir", "a.gen.mlir", "b.gen.mlir", "mine.mlir", "new.mlir"):
        write(name)
    git("add", "--force", "build/kept.mlir", "a.gen.mlir")
    assert searched() == ["a.gen.mlir", "build/kept.mlir", "new.mlir"]


@needs_git
def test_a_repository_inside_another_has_its_own_say(repository, write):
    write(".gitignore", "*.gen.mlir\n")
    write("inner/.gitignore", "own.mlir\n")
    write("inner/own.mlir"), write("inner/a.gen.mlir")
    git("init", "inner")
    assert searched() == ["inner/a.gen.mlir"]


@needs_git
def test_an_ignored_folder_is_searched_if_named(repository, write):
    write(".gitignore", "build/\n")
    write("build/deep/a.mlir")
    assert searched() == []
    assert searched("build") == searched("build/deep") == ["build/deep/a.mlir"]


@needs_git
@needs_posix
def test_a_repository_does_not_get_to_run_its_monitor(repository, write):
    git("add", write("a.mlir"))
    git("config", "core.fsmonitor", "touch ran #")
    assert searched() == ["a.mlir"]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    ("patterns", "left"),
    [('"*", "!*/", "!*.fir"', ["sub/a.fir"]), ('"[z-a]", "/*.mlir"', ["sub/a.fir", "sub/a.mlir"])],
)
def test_exclude_reads_as_gitignore_does(write, patterns, left):
    write("memlint.toml", f"exclude = [{patterns}]")
    write("sub/a.fir"), write("sub/a.mlir")
    assert searched() == left


@needs_posix
def test_a_search_does_not_wait_on_a_named_pipe(process):
    os.mkfifo("pipe.mlir")
    Path("link.fir").symlink_to("pipe.mlir")
    status, out, err = process("check")
    assert status == 1
    assert "in 3 files" in out
    assert "pipe.mlir: not a regular file" in err
    assert "link.fir: not a regular file" in err
    os.mkfifo("memlint.toml")
    status, _, err = process("check")
    assert status == 2
    assert "memlint.toml: cannot read: not a regular file" in err


@needs_posix
def test_every_file_on_the_command_line_may_be_a_pipe(found, piped, write, rule_file, leak):
    released = leak.replace("  return", '  "my.release"(%0) : (memref<4xf32>) -> ()\n  return')
    table = '[[op]]\nname = "my.release"\nfrees = 0'
    assert found(piped(released), shape="{rule}") == ["leak"]
    assert found(write("a.mlir", released), piped(released), "--op-table", piped(table)) == []
    assert found("leak.mlir", "--config", piped('ignore = ["leak"]')) == []
    rule = Path(rule_file()).read_text()
    assert found("clean.mlir", "--rule-file", piped(rule), shape="{rule}") == ["team-rule"]
    found("--write-baseline", "known.json")
    assert found("--baseline", piped(Path("known.json").read_text())) == []


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces this limit")
@pytest.mark.parametrize(
    ("kilobytes", "said"), [(1_500_000, "[double-free]"), (200_000, "raise `ulimit -v`")]
)
def test_a_limit_on_address_space(kilobytes, said):
    script = f'ulimit -v {kilobytes}; exec "$0" -m memlint check twice.mlir'
    done = subprocess.run(["sh", "-c", script, sys.executable], capture_output=True, text=True, timeout=120)
    assert said in done.stdout + done.stderr
    assert "panicked" not in done.stderr


def test_a_file_on_another_drive_keeps_its_whole_name(monkeypatch):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    root = PureWindowsPath(r"C:\project")
    assert paths.relative_name(r"c:\project\sub\a.mlir", root) == "sub/a.mlir"
    assert paths.relative_name(r"D:\models\a.mlir", root) == "D:/models/a.mlir"


def test_a_search_and_the_hooks_take_the_same_kinds_of_file(found, write):
    names = [write(f"kinds/a.{suffix}") for suffix in ("fir", "mlir", "ttgir", "ttir")]
    write("kinds/a.llir")
    assert found("kinds", shape="{path}") == names
    hooks = (Path(__file__).parents[2] / ".pre-commit-hooks.yaml").read_text()
    patterns = re.findall(r"files: (.*)", hooks)
    assert len(patterns) == 2 and all(re.search(pattern, name) for pattern in patterns for name in names)


@needs_posix
def test_a_file_and_a_link_to_it_are_one():
    Path("file.mlir").touch()
    Path("link.mlir").symlink_to("file.mlir")
    assert searched("file.mlir", "link.mlir") == ["file.mlir"]
