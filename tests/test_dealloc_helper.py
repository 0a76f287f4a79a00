"""A lowered `bufferization.dealloc` is exact for lists of any length, if its helper does what the op does."""

from pathlib import Path

import pytest
from checking import check

CASE = (Path(__file__).parent / "cases/ownership/dealloc_helper.mlir").read_text(encoding="utf-8")
HELPER = CASE.partition("func.func @lowered")[0]


def lowered(count, unwanted=None):
    """Lists each buffer, and the first one again. It retains and returns the second."""
    listed = [*range(count), 0]
    arrays = {"listed": "index", "retained": "index", "wanted": "i1", "free": "i1", "owned": "i1"}
    types = {name: f"memref<?x{element}>" for name, element in arrays.items()}
    lines = ["%true = arith.constant true", "%false = arith.constant false"]
    lines += [f"%c{at} = arith.constant {at} : index" for at in range(len(listed) + 1)]
    for name, type_ in types.items():
        lines += [
            f"%{name} = memref.alloca(%c{1 if name in ('retained', 'owned') else len(listed)}) : {type_}"
        ]
    for number in range(count):
        lines += [f"%a{number} = memref.alloc() : !M"]
        lines += [f"%p{number} = memref.extract_aligned_pointer_as_index %a{number} : !M -> index"]
    for at, number in enumerate(listed):
        lines += [f"memref.store %p{number}, %listed[%c{at}] : memref<?xindex>"]
        lines += [f"memref.store %{str(at != unwanted).lower()}, %wanted[%c{at}] : memref<?xi1>"]
    lines += ["memref.store %p1, %retained[%c0] : memref<?xindex>"]
    lines += [f"func.call @judge(%{', %'.join(types)}) : ({', '.join(types.values())}) -> ()"]
    for at, number in enumerate(listed):
        lines += [f"%f{at} = memref.load %free[%c{at}] : memref<?xi1>"]
        lines += [f"scf.if %f{at} {{ memref.dealloc %a{number} : !M }}"]
    return "\n".join(["func.func @lowered() -> !M {", *lines, "return %a1 : !M", "}"])


def verdicts(text):
    return [(finding.rule, finding.level, finding.subject.buffer) for finding in check(text)]


@pytest.mark.parametrize("count", [5, 14, 300])
def test_a_list(count):
    assert verdicts(HELPER + lowered(count)) == []
    assert verdicts(HELPER + lowered(count, unwanted=3)) == [("leak", "error", "%a3")]


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ("iter_args(%so_far = %unretained)", "iter_args(%so_far = %true)"),
        ("%c0 to %i step", "%c0 to %c0 step"),
        ("%c0 to %i step", "%c0 to %few step"),
    ],
)
def test_a_function_that_only_resembles_the_helper_is_not_taken_for_it(right, wrong):
    limit = "%c9 = arith.constant 9 : index\n%few = arith.minsi %i, %c9 : index\n" * ("%few" in wrong)
    helper = HELPER.replace(right, wrong).replace("%first = ", limit + "%first = ")
    text = helper + lowered(20)
    if limit:
        # It looks for duplicates among the first few alone.
        text = text.replace("%p0, %listed[%c20]", "%p15, %listed[%c20]")
        text = text.replace("%f20 { memref.dealloc %a0", "%f20 { memref.dealloc %a15")
    assert {rule for rule, _, _ in verdicts(text)} & {"double-free", "use-after-free"}
