"""The `[[entry]]` of an op table, and the Python call that writes one."""

import re
from pathlib import Path
from types import SimpleNamespace

import pytest

import memlint

SAMPLES = Path(__file__).parents[1] / "samples"
FUNCTION = """
func.func @f(%m: memref<2x?xf32>, %n: i8, %k: index, %p: !llvm.ptr, %v: f32) {
  memref.store %v, %m[%k, %k] : memref<2x?xf32>
  return
}
"""


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("grid = []", "'grid' must be a list of one to three sizes"),
        ("grid = [1.5]", "'grid' must be made of whole numbers"),
        ('grid = ["k +"]', "'grid' must be made of whole numbers"),
        ('grid = ["k, k"]', "'grid' must be made of whole numbers"),
        ('grid = ["k / 2"]', "'grid' must be made of whole numbers"),
        ("arguments = [1]", "'arguments' must be a table of arguments"),
        ("element = {}", "unknown key 'element'; did you mean 'elements'?"),
        ("arguments = { nn = 1 }", "for @f: unknown argument 'nn'; did you mean 'n'?"),
        ("arguments = { 5 = 1 }", "unknown argument '5'"),
        ("arguments = { v = 1 }", "%v is no integer, but f32"),
        ("arguments = { n = 256 }", "256 does not fit %n, which is i8"),
        ('arguments = { n = "k", k = "n + 1" }', "%n is defined by itself"),
        ('grid = ["k floordiv 0"]', "an expression divides by 0"),
        ('grid = ["n - 2"]\narguments = { n = 1 }', "grid cannot have the size -1"),
        ("elements = { n = 1 }", "%n is neither a pointer nor a memref"),
        ("elements = { p = 1 }", "belongs under 'bytes'"),
        ("bytes = { m = 1 }", "belongs under 'elements'"),
        ("elements = { m = 8 }", "takes 2 sizes and not 1"),
        ("elements = { m = [3, 4] }", "its size 2 cannot be 3"),
    ],
)
def test_a_bad_entry_is_told_with_its_place(tmp_path, keys, cause):
    table = tmp_path / "launch.toml"
    table.write_text(f'[[entry]]\nname = "f"\n{keys}\n')
    with pytest.raises(memlint.MemlintError, match=rf"launch.toml: \[\[entry]] number 1.*{re.escape(cause)}"):
        memlint.check_text(FUNCTION, op_tables=table)


def compiled(sample):
    source = SimpleNamespace(signature={"BLOCK": "constexpr", "numbers": "*fp32", "n": "i32"})
    return SimpleNamespace(name="increment", asm={"ttir": (SAMPLES / sample).read_text()}, src=source)


@pytest.mark.parametrize(
    ("array", "span"),
    [
        (SimpleNamespace(shape=(10, 100)), 1000),
        (SimpleNamespace(shape=(10, 90), stride=lambda: (100, 1)), 990),
        (SimpleNamespace(shape=(500,), strides=(8,), itemsize=4), 999),
        (SimpleNamespace(shape=(0, 8), stride=lambda: (8, 1)), 0),
    ],
)
def test_an_array_reaches_from_its_first_element_to_its_last(array, span):
    def launch(n):
        return memlint.check_launch(compiled("launch.good.ttir"), (8,), 128, array, n)

    assert launch(span) == [] and not launch(span).left_open
    assert f"element {span} of {span} in %numbers" in launch(span + 1)[0].message


def test_a_launch_takes_keywords_and_a_grid_that_is_a_function():
    def launch(n):
        named = {"n": n, "numbers": SimpleNamespace(shape=(n,)), "BLOCK": 128, "num_warps": 4}
        return memlint.check_launch(compiled("launch.bad.ttir"), lambda it: [-(-n // it["BLOCK"])], **named)

    assert launch(1024) == []
    assert [it.condition for it in launch(1000)] == ["when the block id x is 7"]


def test_a_launch_that_cannot_be_is_refused():
    kernel = compiled("launch.good.ttir")
    with pytest.raises(memlint.MemlintError, match="increment lacks the argument 'n'"):
        memlint.check_launch(kernel, (1,), 128, SimpleNamespace(shape=(4,)))
    with pytest.raises(memlint.MemlintError, match="negative stride"):
        memlint.check_launch(kernel, (1,), 128, SimpleNamespace(shape=(4,), stride=lambda: (-1,)), 4)
    with pytest.raises(TypeError, match="expected a compiled kernel"):
        memlint.check_launch("module {}", (1,))
