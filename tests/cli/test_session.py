"""What a run remembers, and what it learns from one file about another."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from memlint.analysis import module
from memlint.analysis.guard import Stalled
from memlint.findings import Level
from memlint.run import records


class Colour(Enum):
    RED = 1


class Leaf(NamedTuple):
    level: Level
    size: int | None


@dataclass
class Tree:
    leaves: tuple[Leaf, ...]
    pair: tuple[str, Colour]
    by_level: dict[Level, list[Leaf]]
    counts: Counter[str]
    names: frozenset[str]
    first: Leaf | None


def test_a_record_comes_back_with_its_types():
    leaf = Leaf(Level.NOTE, None)
    tree = Tree((leaf,), ("\udcff", Colour.RED), {Level.ERROR: [leaf]}, Counter("aab"), frozenset("x"), leaf)
    assert repr(records.load(Tree, records.dump(tree))) == repr(tree)


def test_a_time_out_is_not_remembered(found, monkeypatch):
    stalls = [Stalled]

    def guarded(work, *limits, real=module.guarded):
        real(work, *limits)
        if stalls:
            raise stalls.pop()

    monkeypatch.setattr(module, "guarded", guarded)
    assert found("leak.mlir", shape="{rule}") == ["incomplete-analysis"]
    assert found("leak.mlir", shape="{rule}") == ["leak"]


def test_the_skeleton_of_a_table_loads_as_it_is_and_works_once_filled_in(memlint, found, write, leak):
    ops = "".join(f'  "{name}"(%0) : (memref<4xf32>) -> ()\n' for name in ("my.é😀", "my.drop", "my.drop"))
    write("a.mlir", leak.replace("  return", ops + "  return"))
    assert memlint("ops", "unknown", "-o", "ops.toml").status == 0
    assert found("a.mlir", "--op-table", "ops.toml", shape="{level}") == ["warning"]
    write("ops.toml", Path("ops.toml").read_text().replace("# reads", "reads"))
    assert found("a.mlir", "--op-table", "ops.toml", shape="{level}") == ["error"]
    write("ops.toml", Path("ops.toml").read_text().replace("# frees", "frees", 1))
    assert "double-free" in found("a.mlir", "--op-table", "ops.toml", shape="{rule}")
