"""`memlint graph`, read as DOT so that no test needs Graphviz."""

import re
from pathlib import Path

import pytest

BLOCKS = """\
func.func @blocks(%c: i1, %d: i1) {
  %a = memref.alloc() : memref<4xf32>
  cf.cond_br %d, ^left, ^right
^left:
  cf.br ^choose
^right:
  cf.br ^choose
^choose:
  cf.cond_br %c, ^free, ^end
^free:
  memref.dealloc %a : memref<4xf32>
  cf.br ^end
^end:
  return
}
"""


def red_edges(dot):
    titles = dict(re.findall(r'(n\d+) \[label=<<table.*?<font color="black">(.*?)<', dot))
    return {(titles[a], titles[b]) for a, b in re.findall(r"(n\d+) -> (n\d+) .*penwidth", dot)}


def test_regions_steps_and_the_path(memlint):
    status, dot, _ = memlint("graph", "twice.mlir")
    assert status == 0
    assert re.search(r"subgraph cluster.*scf.if, line 3.*memref.dealloc %a.*\(2\)", dot, re.DOTALL)
    assert "(1) allocated here" in dot
    assert red_edges(dot) == {("entry", "body"), ("body", "after scf.if")}
    assert memlint("graph", "twice.mlir", "--function", "@twice", "-o", "out.dot") == (0, "", "")
    assert Path("out.dot").read_text() == dot


def test_only_the_edges_that_the_fault_needs_are_red(memlint):
    assert red_edges(memlint("graph", "-", stdin=BLOCKS).out) == {("^choose", "^end")}


def test_the_way_back_is_red_if_the_fault_needs_a_second_trip(memlint):
    text = Path("twice.mlir").read_text().replace("%c: i1", "%n: index, %s: index")
    loop = text.replace("scf.if %c", "scf.for %i = %s to %n step %s")
    loop = loop.replace("}\n  memref.dealloc %a : memref<4xf32>", "}")
    assert ("body", "body") in red_edges(memlint("graph", "-", "--select=double-free", stdin=loop).out)


def test_the_choice_of_function(memlint, write):
    text = "// -----\n".join(Path(name).read_text() for name in ("clean.mlir", "leak.mlir", "twice.mlir"))
    write("all.mlir", text)
    assert "<b>@twice</b>" in memlint("graph", "all.mlir").out
    assert "<b>@leak</b>" in memlint("graph", "all.mlir", "--line", "8").out
    clean = memlint("graph", "all.mlir", "--function", "clean").out
    assert "<b>@clean</b>" in clean
    assert "error[" not in clean


def test_names_stay_text(memlint, leak):
    dot = memlint("graph", "-", stdin=leak.replace("@leak", r'@"<img/>\\N&"')).out
    assert r"&lt;img/&gt;\\\\N&amp;" in dot


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["--function", "leek"], "did you mean '@leak'?"),
        (["--line", "1"], "leak.mlir:1: there is no finding"),
        (["-o", "out.gif"], "unknown kind of picture 'gif'"),
        (["-o", "out.svg"], "needs Graphviz"),
    ],
)
def test_refusals(memlint, monkeypatch, arguments, complaint):
    monkeypatch.setenv("PATH", "nowhere")
    status, _, err = memlint("graph", "leak.mlir", *arguments)
    assert status == 2
    assert complaint in err


def test_a_function_that_cannot_be_read(memlint, leak):
    assert "no function" in memlint("graph", "-", stdin="// nothing").err
    assert "not valid MLIR" in memlint("graph", "-", stdin=leak.replace("alloc()", "alloc(%gone)")).err


def test_a_function_that_nests_too_deeply(memlint):
    text = "func.func @f(%c: i1) {\n" + "scf.if %c {\n" * 400 + "}\n" * 400 + "return\n}"
    assert "@f nests too deeply to draw" in memlint("graph", "-", stdin=text).err


def test_an_inlined_call_is_a_frame(memlint):
    text = """
    llvm.func internal @apply(%f: !llvm.ptr, %p: !llvm.ptr) {
      llvm.call %f(%p) : !llvm.ptr, (!llvm.ptr) -> ()
      llvm.return
    }
    llvm.func @f(%n: i64) {
      %free = llvm.mlir.addressof @free : !llvm.ptr
      %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
      llvm.call @apply(%free, %a) : (!llvm.ptr, !llvm.ptr) -> ()
      llvm.return
    }"""
    dot = memlint("graph", "-", "--function=f", stdin=text).out
    assert re.search(r"subgraph cluster.*llvm.call @apply, line 9.*llvm.call %f", dot, re.DOTALL)
