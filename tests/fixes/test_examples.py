"""Each file in safe/ and unsafe/ becomes the `.fixed.mlir` beside it. Those in declined/ say why not."""

from collections import Counter
from pathlib import Path

import pytest
from applying import checker, fix_text, suggestions
from checking import check

from memlint.fixes.fixer import fix, suggest
from memlint.syntax.source import Source

HERE = Path(__file__).parent


def examples(*folders):
    paths = [path for folder in folders for path in (HERE / folder).glob("*.mlir") if "." not in path.stem]
    return pytest.mark.parametrize("path", sorted(paths), ids=lambda path: path.stem)


def fixed(path):
    return path.with_suffix(".fixed.mlir").read_text()


@examples("safe", "unsafe")
def test_the_fix_and_that_it_is_final(path):
    unsafe = path.parent.name == "unsafe"
    assert fix_text(path.read_text(), unsafe=unsafe) == fixed(path) != path.read_text()
    assert fix_text(fixed(path), unsafe=unsafe) == fixed(path)


@examples("unsafe")
def test_an_unsafe_fix_is_marked_and_waits_to_be_asked_for(path):
    text = path.read_text()
    assert fix_text(text) == text
    assert not any(finding.fix.safe for unsafe in (False, True) for finding, _ in suggestions(text, unsafe))


@examples("safe", "unsafe")
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
def test_line_ends_and_tabs_are_followed(path, line_end):
    def restyled(text):
        return "\ufeff" + text.replace("\n", line_end).replace("  ", "\t")

    assert fix_text(restyled(path.read_text()), unsafe=path.parent.name == "unsafe") == restyled(fixed(path))


@examples("safe", "unsafe")
def test_each_suggestion_works_alone(path):
    text = path.read_text()
    suggested = list(suggestions(text, unsafe=True))
    assert suggested
    for finding, result in suggested:
        before, after = (Counter(other.rule for other in check(it)) for it in (text, result))
        assert after[finding.rule] < before[finding.rule]
        assert (after - before).keys() <= {"redundant-clone"}
        for number, sign, line in finding.fix.lines:
            assert (result if sign == "+" else text).splitlines()[number - 1] == line


def test_an_allocator_of_an_op_table_gets_its_own_partner(tmp_path):
    table = tmp_path / "ops.toml"
    table.write_text(
        'op = [{ name = "pool.take", allocates = 0, freed-by = "pool.give" }, '
        '{ name = "pool.give", frees = 0 }]\n'
        'function = [{ name = "new", allocates = 0, freed-by = "@delete" }, { name = "delete", frees = 0 }]'
    )
    text = """\
!t = memref<f32>
func.func private @new() -> !t
func.func private @delete(!t)
func.func @f() {
  %a = pool.take : !t
  %b = call @new() : () -> !t
  return
}
"""
    assert fix_text(text, op_tables=[table]).splitlines()[4:8] == [
        "  %a = pool.take : !t",
        '  "pool.give"(%a) : (!t) -> ()',
        "  %b = call @new() : () -> !t",
        "  func.call @delete(%b) : (!t) -> ()",
    ]


@examples("declined")
def test_what_cannot_be_fixed_is_said(path):
    source = Source("case.mlir", path.read_text())
    fixed = fix(source, checker().lint, unsafe=True)
    revision, outcome = fixed.revision, fixed.outcome
    assert revision.text == source.text
    [notice] = outcome.notices
    assert notice.endswith(source.text.splitlines()[0].replace("// because:", "because"))
    assert not any(finding.fix for finding in suggest(source, checker().lint, unsafe=True).findings)


@pytest.mark.parametrize(("way_out", "are_all_shown"), [("^b0", True), ("^give_up", False)])
def test_suggestions_do_not_go_through_the_blocks_that_every_run_passes(way_out, are_all_shown):
    lines = [
        "func.func @f(%c: i1, %x: f32) {",
        *(f"%m{n} = memref.alloc() : memref<f32>" for n in range(60)),
        f"cf.cond_br %c, {way_out}, ^b0",
        *(["^give_up: return"] * (not are_all_shown)),
        *(f"^b{n}: cf.br ^b{n + 1}" for n in range(400)),
        "^b400:",
        *(f"memref.store %x, %m{n}[] : memref<f32>" for n in range(60)),
        "return }",
    ]
    outcome = suggest(Source("case.mlir", "\n".join(lines)), checker().lint, unsafe=False)
    assert len(outcome.findings) == 60
    assert all(finding.fix for finding in outcome.findings) is are_all_shown
    assert bool(outcome.notices) is not are_all_shown


@pytest.mark.parametrize("act", [suggest, lambda *it: fix(*it).outcome])
def test_a_failure_while_planning_costs_no_finding(act, monkeypatch):
    monkeypatch.setattr("memlint.fixes.planning.leaks.EscapeAnalysis", lambda _: 1 / 0)
    outcome = act(Source("case.mlir", (HERE / "safe/poison.mlir").read_text()), checker().lint, False)
    assert [finding.rule for finding in outcome.findings] == ["leak"]
    assert "some fixes could not be planned" in outcome.notices[0]


def test_a_buffer_that_a_deep_nest_carries_is_freed():
    depth, type_ = 24, "memref<f32>"
    lines = [
        f"func.func @f(%from: index, %to: index, %step: index) {{ %in0 = memref.alloc() : {type_}",
        *(
            f"%out{n} = scf.for %i{n} = %from to %to step %step iter_args(%in{n + 1} = %in{n}) -> {type_} {{"
            for n in range(depth)
        ),
        f"%out{depth} = memref.alloc() : {type_}",
        *(f"scf.yield %out{n + 1} : {type_} }}" for n in reversed(range(depth))),
        "return }",
    ]
    assert check(fix_text("\n".join(lines))) == []


def test_a_clone_stays_if_its_user_knows_the_name_of_its_source_as_another_value():
    text = """\
func.func @f(%c: i1, %x: f32) {
  cf.br ^first
^second:
  scf.if %c {
    %source = arith.constant 1.0 : f32
    memref.store %source, %copy[] : memref<f32>
  }
  memref.dealloc %copy : memref<f32>
  return
^first:
  %source = memref.alloc() : memref<f32>
  memref.store %x, %source[] : memref<f32>
  %copy = bufferization.clone %source : memref<f32> to memref<f32>
  memref.dealloc %source : memref<f32>
  cf.br ^second
}
"""
    assert [finding.rule for finding in check(text)] == ["redundant-clone"]
    assert fix_text(text) == text
