"""What a run remembers, and what it learns from one file about another."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from pathlib import Path
from typing import NamedTuple

import pytest

import memlint as api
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


CALLER = """\
func.func private @finish(memref<4xf32>)
func.func @caller() {
  %a = memref.alloc() : memref<4xf32>
  func.call @finish(%a) : (memref<4xf32>) -> ()
  return
}
"""
FREES = "memref.dealloc %m : memref<4xf32>"
KEEPS = "%g = memref.get_global @kept : memref<memref<4xf32>>\nmemref.store %m, %g[] : memref<memref<4xf32>>"
COPIES = """%t = memref.alloc() : memref<4xf32>
memref.copy %m, %t : memref<4xf32> to memref<4xf32>
memref.dealloc %t : memref<4xf32>"""


def library(body):
    head = f"func.func {'private' * (body == FREES)} @finish(%m: memref<4xf32>)"
    return f"{head} {{\n{body}\nreturn\n}}\nmemref.global @kept : memref<memref<4xf32>>\n"


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize(("body", "takes"), [(FREES, True), (KEEPS, True), (COPIES, False)])
def test_a_leak_is_fixed_only_if_no_file_defines_its_callee_to_take_it(process, write, body, takes, jobs):
    write("two/a.mlir", CALLER)
    write("two/lib.mlir", library(body))
    status, out, _ = process("check", "two", "--fix", "--jobs", jobs)
    assert status == 0
    assert (Path("two/a.mlir").read_text() == CALLER) == takes
    assert ("warning[leak]" in out and "two/lib.mlir:1" in out) == takes


def test_the_cache_follows_what_other_files_say_of_a_callee(found, write):
    def verdict(*paths):
        return found(write("a.mlir", CALLER), *paths, "--unsafe-fixes", shape="{level} {fix[safe]}")

    assert verdict(write("lib.mlir", library(COPIES))) == ["error True"]
    assert verdict(write("lib.mlir", library(FREES))) == verdict("lib.mlir") == ["warning False"]
    assert verdict() == ["error False"]
    hidden = "%p = memref.extract_aligned_pointer_as_index %m : memref<4xf32> -> index"
    assert verdict(write("other.mlir", library(hidden))) == ["error False"]
    table = write("ops.toml", '[[function]]\nname = "finish"\nreads = "all"')
    assert verdict("lib.mlir", "--op-table", table) == ["error True"]


@pytest.mark.parametrize(("body", "level"), [(FREES, "warning"), (COPIES, "error")])
def test_a_callee_is_followed_through_wrappers_in_other_files(found, write, body, level):
    wrappers = """
    func.func private @last(memref<4xf32>)
    func.func private @inner(%m: memref<4xf32>) {
      func.call @last(%m) : (memref<4xf32>) -> ()
      return
    }
    func.func @finish(%m: memref<4xf32>) {
      func.call @inner(%m) : (memref<4xf32>) -> ()
      return
    }"""
    write("all/a.mlir", CALLER)
    write("all/b.mlir", wrappers)
    write("all/c.mlir", library(body).replace("@finish", "@last"))
    write("all/unrelated.mlir", library(FREES).replace("@finish", "@inner"))
    assert found("all", shape="{path} {level}") == [f"all/a.mlir {level}"]


def test_another_chunk_has_a_say_too():
    text = f"{CALLER}// -----\n{library(FREES)}"
    (finding,) = api.check_text(text)
    assert (finding.level, [each.subject for each in finding.assumptions]) == ("warning", ["@finish"])
    assert api.fix_text(text) == text


def test_one_setting_lowers_the_leaks_at_exit(found, write, leak):
    names = write("main.mlir", leak.replace("@leak", "@main")), "leak.mlir"
    assert found(*names, shape="{level}") == ["error", "error"]
    write("memlint.toml", 'leaks-at-exit = "note"')
    assert found(*names, shape="{level}") == ["note", "error"]
    assert found(*names, "--leaks-at-exit", "warning", shape="{level}") == ["warning", "error"]


def test_what_was_not_followed_is_listed_on_request(memlint, write, leak):
    write("a.mlir", leak.replace("  return", '  "my.op"(%0) : (memref<4xf32>) -> ()\n  return'))
    assert "a.mlir:2:3: not followed" not in memlint("check", "a.mlir").out
    assert "a.mlir:2:3: not followed" in memlint("check", "a.mlir", "--show-unfollowed").out


def test_the_skeleton_of_a_table_loads_as_it_is_and_works_once_filled_in(memlint, found, write, leak):
    ops = "".join(f'  "{name}"(%0) : (memref<4xf32>) -> ()\n' for name in ("my.é😀", "my.drop", "my.drop"))
    write("a.mlir", leak.replace("  return", ops + "  return"))
    assert memlint("ops", "unknown", "-o", "ops.toml").status == 0
    assert found("a.mlir", "--op-table", "ops.toml", shape="{level}") == ["warning"]
    write("ops.toml", Path("ops.toml").read_text().replace("# reads", "reads"))
    assert found("a.mlir", "--op-table", "ops.toml", shape="{level}") == ["error"]
    write("ops.toml", Path("ops.toml").read_text().replace("# frees", "frees", 1))
    assert "double-free" in found("a.mlir", "--op-table", "ops.toml", shape="{rule}")


def test_the_skeleton_lists_only_functions_without_a_body(memlint, write):
    text = """\
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @enqueue(!llvm.ptr)
llvm.func @append(%list: !llvm.ptr, %n: i64) {
  %next = llvm.load %list : !llvm.ptr -> !llvm.ptr
  %node = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %node, %next : !llvm.ptr, !llvm.ptr
  llvm.call @append(%next, %n) : (!llvm.ptr, i64) -> ()
  llvm.return
}
llvm.func @f(%n: i64, %list: !llvm.ptr) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @enqueue(%p) : (!llvm.ptr) -> ()
  %q = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %q, %list : !llvm.ptr, !llvm.ptr
  llvm.call @append(%list, %n) : (!llvm.ptr, i64) -> ()
  llvm.return
}
"""
    table = memlint("ops", "unknown", write("a.mlir", text)).out
    assert [line for line in table.splitlines() if line.startswith("name")] == ['name = "enqueue"']


DESCRIPTOR = "%p: !llvm.ptr, %q: !llvm.ptr, %offset: i64, %size: i64, %stride: i64"


@pytest.mark.parametrize(
    ("head", "level"),
    [
        ("llvm.func @finish(%p: !llvm.ptr)", "warning"),
        (f"llvm.func @finish({DESCRIPTOR})", "warning"),
        ("llvm.func @finish(%p: !llvm.ptr, ...)", "warning"),
        ("llvm.func internal @finish(%p: !llvm.ptr)", "error"),
        (f"llvm.func private @finish({DESCRIPTOR})", "error"),
        ("llvm.func @finish(%code: i32, %p: !llvm.ptr)", "error"),
    ],
)
def test_a_namesake_has_a_say_only_if_it_can_be_linked_to_the_call(found, write, head, level):
    body = "llvm.call @free(%p) : (!llvm.ptr) -> ()\nllvm.return"
    write("lib.mlir", f"llvm.func @free(!llvm.ptr)\n{head} {{\n{body}\n}}")
    assert found(write("a.mlir", CALLER), "lib.mlir", shape="{path} {level}") == [f"a.mlir {level}"]


@pytest.mark.parametrize(("other", "level"), [("?xf32", "warning"), ("4xi8", "error"), ("2x2xf32", "error")])
def test_namesakes_with_memrefs_agree_on_rank_and_element(found, write, other, level):
    write("lib.mlir", library(FREES).replace("4xf32", other))
    assert found(write("a.mlir", CALLER), "lib.mlir", shape="{level}")[0] == level
