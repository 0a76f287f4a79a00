import pickle
from collections import UserString
from pathlib import Path
from types import SimpleNamespace

import pytest

import memlint


def test_check_text(leak):
    (finding,) = memlint.check_text(leak, path="model.mlir")
    assert isinstance(finding, memlint.Finding)
    assert (finding.rule, finding.level, finding.place[:2]) == (
        "leak",
        memlint.Level.ERROR,
        ("model.mlir", 2),
    )
    assert memlint.check_text(leak, ignore=["leak"]) == []
    assert memlint.check_text(leak + "// memlint: file-ignore[leak]") == []


def test_check_paths_reads_settings_and_leaves_no_cache(write):
    assert [finding.rule for finding in memlint.check_paths([Path()])] == ["leak", "double-free"]
    write("memlint.toml", 'ignore = ["leak"]')
    assert memlint.check_paths("leak.mlir") == []
    assert not Path(".memlint_cache").exists()


def test_failures_are_raised():
    with pytest.raises(memlint.MemlintError, match=r"missing\.mlir"):
        memlint.check_paths(["missing.mlir", "leak.mlir"])
    with pytest.raises(memlint.MemlintError, match="did you mean 'leak'"):
        memlint.check_text("", select=["leek"])


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_a_suppression_applies_to_the_next_line_whatever_ends_it(line_end):
    lines = [
        "func.func @f() {",
        "  // memlint: ignore[leak]",
        "  %kept = memref.alloc() : memref<f32>",
        "  %lost = memref.alloc() : memref<f32>",
        "  return",
        "}",
    ]
    findings = memlint.check_text(line_end.join(lines))
    assert [(finding.rule, finding.place.line) for finding in findings] == [("leak", 4)]


def test_a_changed_op_table_or_rule_file_is_read_again(write, leak, rule_file):
    text = leak.replace("  return", '  "my.op"(%0) : (memref<4xf32>) -> ()\n  return')
    for keys, rules in (("frees = 0", []), ("reads = 0", ["leak"])):
        table = write("ops.toml", f'[[op]]\nname = "my.op"\n{keys}')
        assert [finding.rule for finding in memlint.check_text(text, op_tables=[table])] == rules
    write("memlint.toml", 'rule-files = ["team_rule.py"]')
    for statement, count in (("pass", 1), ("return", 0)):
        rule_file(statement=statement)
        assert len(memlint.check_paths("clean.mlir", allow_rule_files=True)) == count


def test_assert_clean_raises_the_full_report(leak):
    with pytest.raises(AssertionError, match=r"(?s)error\[leak\].*after-fusion:2:3.*memref\.alloc") as raised:
        memlint.assert_clean(leak, path="after-fusion")
    assert isinstance(raised.value, memlint.FindingsError)
    assert pickle.loads(pickle.dumps(raised.value)).findings == memlint.check_text(leak, path="after-fusion")
    memlint.assert_clean(leak, before_deallocation=True)
    doubtful = leak.replace("  return", '  "my.op"(%0) : (memref<4xf32>) -> ()\n  return')
    memlint.assert_clean(doubtful)
    with pytest.raises(memlint.FindingsError):
        memlint.assert_clean(doubtful, fail_on="warning")


def test_a_module_of_the_bindings_is_printed_with_its_locations(leak):
    def get_asm(enable_debug_info=False, large_elements_limit=None):
        text = leak.replace("xf32>", 'xf32> loc("model.py":7:1)') if enable_debug_info else leak
        return text if large_elements_limit else text + "// weights"

    module = SimpleNamespace(operation=SimpleNamespace(get_asm=get_asm))
    assert [finding.origin for finding in memlint.check_text(module)] == ["model.py:7:1"]
    fixed = memlint.fix_text(module)
    assert "memref.dealloc" in fixed
    assert "weights" in fixed


def test_anything_else_must_print_as_mlir(leak):
    assert [finding.rule for finding in memlint.check_text(UserString(leak))] == ["leak"]
    for wrong in (None, leak.encode(), Path("leak.mlir"), [leak]):
        with pytest.raises(TypeError, match="expected MLIR text"):
            memlint.check_text(wrong)


def test_a_module_of_xdsl(leak):
    pytest.importorskip("xdsl")
    from xdsl.context import Context
    from xdsl.dialects import builtin, func, memref
    from xdsl.parser import Parser

    context = Context()
    for dialect in (builtin.Builtin, func.Func, memref.MemRef):
        context.load_dialect(dialect)
    module = Parser(context, leak.replace("xf32>", 'xf32> loc("model.py":7:1)')).parse_module()
    (finding,) = memlint.check_text(module)
    assert finding.origin == "model.py:7:1"
    assert "memref.alloc" in str(module).splitlines()[finding.place.line - 1]
