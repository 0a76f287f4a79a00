"""Each file here has functions, and in comments that begin with `// |` the core that they give."""

from pathlib import Path

import pytest

from memlint.core.printer import printed
from memlint.core.verifier import violations
from memlint.dialects.tables import load_tables
from memlint.graphs.functions import Program
from memlint.lower.groups import build_flows
from memlint.syntax.parser import parse

HERE = Path(__file__).parent
CASES = HERE.parent / "cases"


def flows(text):
    for module in parse(text):
        program = Program(module, text, load_tables(()))
        functions = [it for it in program.functions if it.op and not it.is_damaged]
        yield from build_flows(program, functions).items()


@pytest.mark.parametrize("path", sorted(HERE.glob("*.mlir")), ids=lambda path: path.name)
def test_ops_give_the_core_below_them(path):
    for chunk in path.read_text().split("// -----\n"):
        expected = [line[5:] for line in chunk.splitlines() if line.startswith("// | ")]
        assert "\n".join(printed(it.name, flow) for it, flow in flows(chunk)).splitlines() == expected


@pytest.mark.parametrize(
    "folder", sorted(it for it in CASES.iterdir() if it.is_dir()), ids=lambda it: it.name
)
def test_every_case_gives_a_sound_core(folder):
    for path in folder.rglob("*.mlir"):
        for function, flow in flows(path.read_text(encoding="utf-8")):
            assert not [*violations(flow.schedule)], f"{function.name} of {path.name}"


def test_the_verifier_sees_nodes_out_of_order():
    [(_, flow)] = flows("func.func @f(%c: i1) { cf.cond_br %c, ^a, ^b\n^a: return\n^b: return }")
    assert "comes before a node that leads to it" in next(violations(flow.schedule[::-1]))
