"""What is said of clone removals, against running the program with the removals made in its text."""

import re

import pytest
from checking import check, checker
from cloning import cloning_program
from interpreter import execute

from memlint.predict.canonicalizer import Canonicalizer
from memlint.predict.casts import can_cast
from memlint.predict.inventory import inventories
from memlint.predict.redundancy import redundant_clones
from memlint.syntax.source import Source
from memlint.syntax.types import read_type

SEEDS = range(60)


def unit_of(text):
    [unit] = checker().units(Source("case.mlir", text))
    return unit


def without(text, removals):
    edits = [(r.free, "") for r in removals]
    edits += [
        (r.clone, re.sub(r"\w+\.clone", "memref.cast", text[r.clone.start : r.clone.end])) for r in removals
    ]
    for op, replacement in sorted(edits, key=lambda edit: -edit[0].start):
        text = text[: op.start] + replacement + text[op.end :]
    return text


@pytest.mark.parametrize("seed", SEEDS)
def test_redundant_clones_can_go_together_and_alone(seed):
    text = cloning_program(seed)
    removals = redundant_clones(unit_of(text))
    for chosen in (removals, removals[-1:]):
        assert execute(without(text, chosen)) == set()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_warning_means_that_the_canonicalized_program_fails(seed):
    text = cloning_program(seed)
    removals = [r for inventory in inventories(unit_of(text)) for r in Canonicalizer(inventory).run()]
    is_foreseen = any(finding.rule == "unsafe-clone-removal" for finding in check(text))
    assert is_foreseen == bool(execute(without(text, removals)))


@pytest.mark.parametrize(
    ("source", "target", "casts"),
    [
        ("memref<?x4xf32>", "memref<2x4xf32>", True),
        ("memref<3xf32>", "memref<4xf32>", False),
        ("memref<4xf32, 1>", "memref<4xf32>", False),
        ("memref<4xf32>", "memref<4xf32, strided<[?], offset: ?>>", True),
        ("memref<4xf32, strided<[1], offset: ?>>", "memref<4xf32>", True),
        ("memref<2x4xf32, strided<[8, 1]>>", "memref<2x4xf32>", False),
        ("memref<4xf32, offset: 2, strides: [1]>", "memref<4xf32>", False),
        ("memref<*xf32>", "memref<4xf32>", True),
    ],
)
def test_casts(source, target, casts):
    source, target = read_type(source), read_type(target)
    assert can_cast(source, target) == casts
