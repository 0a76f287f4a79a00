import json
import re
from pathlib import Path

import pytest
from checking import check, outcome_of

import memlint.dialects
from memlint.cli.main import main
from memlint.core.accesses import Gives, Reshapes
from memlint.core.arithmetic import Computes
from memlint.core.steps import Storage
from memlint.core.threads import Runs
from memlint.dialects.concurrency import Awaits, Orders
from memlint.dialects.effects import Control, Passes, Stack, Team, ViewKind
from memlint.dialects.indexing import Lanes, Maps, Moves, Narrows, Part
from memlint.dialects.schema import CONDITIONS, SECTIONS, parse_table, read_table
from memlint.errors import MemlintError

POOL = """\
func.func @f(%pool: !acme.pool) {
  %a = acme.take %pool : memref<f32>
  %b = acme.take %pool : memref<f32>
  acme.give %a to %pool : memref<f32>
  "acme.give"(%pool, %a) : (!acme.pool, memref<f32>) -> ()
  return
}
"""


def test_every_built_in_table_is_well_formed():
    paths = list(Path(memlint.dialects.__file__).parent.rglob("*.toml"))
    assert "memref.toml" in {path.name for path in paths if read_table(path).ops}


@pytest.mark.parametrize(
    ("table", "complaint"),
    [
        ('[[op]]\nname = "a.b"\nfree = 0', "[[op]] number 1: unknown key 'free'; did you mean 'frees'?"),
        ('[[op]]\nname = "a.b"\nfrees = "first"', "'frees' must be a position"),
        ('[[op]]\nname = "a.b"\nstorage = "pool"', "'storage' must be one of \"heap\""),
        ('[[op]]\nname = "a.b"\nregions = ["0 => op"]', "'regions' must be one of once"),
        ('[[op]]\nname = "a.b"\ncustom = { fres = 1 }', "custom: unknown key 'fres'"),
        ('[[op]]\nname = "a.b"\nfrees = { type = 1 }', "'frees' must be a table such as"),
        ('[[op]]\nname = "a.b"\nwhen = [{ given = { 0 = 1 } }]', "when: unknown key 'given'"),
        ('[[function]]\nname = "f"\nwhen = [{ given = { a = 1 } }]', "'given' must be a table of positions"),
        ("[[op]]\nfrees = 0", "the key 'name' is missing"),
        ('[op]\nname = "a.b"', "'op' must be written [[op]]"),
        ('[[ops]]\nname = "a.b"', "unknown key 'ops'; did you mean 'op'?"),
        ("version = 2", "'version' is 2"),
        ("name = ", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_key(tmp_path, table, complaint):
    path = tmp_path / "acme.toml"
    path.write_text(table)
    with pytest.raises(MemlintError) as error:
        read_table(path)
    assert str(error.value).startswith(str(path))
    assert complaint in str(error.value)


def test_the_advice_for_a_doubtful_leak_settles_it(tmp_path):
    text = "func.func @f() {\n  %a = memref.alloc() : memref<f32>\n  acme.show %a : memref<f32>\n  return\n}"
    table = tmp_path / "acme.toml"
    table.write_text('[[op]]\nname = "acme.show"\nreads = "all"')
    doubtful, settled = outcome_of(text), outcome_of(text, [table])
    assert ([f.level for f in doubtful.findings], doubtful.unknown_ops) == (["warning"], {"acme.show": 1})
    assert ([f.level for f in settled.findings], settled.unknown_ops) == (["error"], {})


def tblgen_dump():
    def op(name, arguments, results, form):
        return {
            "opDialect": {"def": "Acme"},
            "opName": name,
            "arguments": {"args": [[{"def": kind}, value] for kind, value in arguments]},
            "results": {"args": [[{"def": kind}, value] for kind, value in results]},
            "assemblyFormat": form,
            "traits": [],
        }

    return {
        "!instanceof": {"Op": ["Take", "Give"]},
        "Acme": {"name": "acme"},
        "Any": {"!superclasses": ["TypeConstraint"]},
        "Size": {"!superclasses": ["AttrConstraint"]},
        "Allocate": {"effect": "::mlir::MemoryEffects::Allocate"},
        "Free": {"effect": "::mlir::MemoryEffects::Free"},
        "New": {"constraint": {"def": "Any"}, "decorators": [{"def": "Allocate"}]},
        "Old": {"constraint": {"def": "Any"}, "decorators": [{"def": "Free"}]},
        "Take": op("take", [("Any", "pool")], [("New", "result")], "$pool"),
        "Give": op("give", [("Size", "size"), ("Any", "pool"), ("Old", "buffer")], [], "$buffer `to` $pool"),
    }


def test_an_imported_table_follows_the_order_of_each_form(tmp_path):
    dump, table = tmp_path / "acme.json", tmp_path / "acme.toml"
    dump.write_text(json.dumps(tblgen_dump()))
    assert main(["ops", "import", str(dump), "-o", str(table)]) == 0
    assert [(f.place.line, f.rule) for f in check(POOL, tables=[table])] == [(3, "leak"), (5, "double-free")]


def test_importing_something_else_is_a_clear_error(tmp_path, capsys):
    (tmp_path / "other.json").write_text("[1, 2]")
    assert main(["ops", "import", str(tmp_path / "other.json")]) == 2
    assert "other.json: not the output of `llvm-tblgen -dump-json`" in capsys.readouterr().err


SHARED = """\
tt.func @f() {
  %a = ttg.local_alloc : () -> !ttg.memdesc<8xf16>
  tt.return
}
"""
SPARSE = """\
func.func @f() {
  %a = bufferization.alloc_tensor() : tensor<8xf64, #sparse_tensor.encoding<{}>>
  return
}
"""


@pytest.mark.parametrize(
    ("text", "entry", "built_in", "overridden"),
    [
        (SHARED, 'name = "ttg.local_alloc"\nstorage = "heap"', [], ["leak"]),
        (SHARED, 'name = "ttg.local_alloc"\nallocates = 0', [], ["leak"]),
        (SHARED, 'name = "ttg.local_alloc"\nreads = "all"', [], []),
        (SPARSE, 'name = "bufferization.alloc_tensor"\nstorage = "borrowed"', ["leak"], []),
    ],
)
def test_a_users_keys_override_the_built_in_ones(tmp_path, text, entry, built_in, overridden):
    table = tmp_path / "own.toml"
    table.write_text(f"version = 1\n[[op]]\n{entry}")
    assert [finding.rule for finding in check(text)] == built_in
    assert [finding.rule for finding in check(text, tables=[table])] == overridden


def test_findings_name_the_fortran_variable_and_its_line():
    [leak] = check(
        """func.func @_QPstep() {
          %0 = fir.allocmem f32 {uniq_name = "_QFstepEflux.alloc"} loc("step.f90":7:3)
          return
        }"""
    )
    assert leak.message.startswith("'flux' from step.f90:7:3 ")


def manual(*pages):
    return "".join((Path(__file__).parents[1] / "docs" / page).read_text("utf-8") for page in pages)


def test_the_manual_names_every_key_and_choice():
    keys = {"instead", *SECTIONS, *CONDITIONS, *(key for readers in SECTIONS.values() for key in readers)}
    choices = {*Storage, *ViewKind, *Control, *Passes, *Stack, *Team, *Computes}
    choices |= {*Moves, *Part, *Lanes, *Maps, *Narrows, *Gives, *Reshapes, *Runs, *Orders, *Awaits}
    named = re.findall(r"`\[*([\w-]+)", manual("op-table-reference.md"))
    assert (keys | choices) - {*named} == set()


def test_the_examples_in_the_manual_load():
    pages = manual("op-tables.md", "op-table-reference.md")
    examples = re.findall(r"^```toml\n(.*?)^```", pages, re.M | re.S)
    assert len(examples) > 3
    assert all(any(parse_table(example.encode(), "example")) for example in examples)
