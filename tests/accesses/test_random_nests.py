"""The analysis of accesses against the execution of random loop nests."""

import os

import pytest
from checking import checker
from nests import Writer, runs

from memlint.checks.accesses.faults import AccessKind
from memlint.syntax.source import Source

SEEDS = range(int(os.environ.get("SEEDS", 20)))
RULES = {AccessKind.OUT_OF_BOUNDS: "out-of-bounds", AccessKind.UNINITIALIZED_READ: "uninitialized-read"}


def analysed(text):
    [unit] = checker().units(Source("nest.mlir", text))
    assert not unit.module.syntax_errors and not unit.module.invalid
    faults = {(RULES[it.kind], unit.source.line_of(it.op.start)): it.witness for it in unit.accesses.faults}
    tallies = {"out-of-bounds": unit.accesses.bounds, "uninitialized-read": unit.accesses.reads}
    left_open = {(rule, unit.source.line_of(op.start)) for rule, it in tallies.items() for op in it.undecided}
    return faults, left_open


def with_copies(faults):
    return {("uninitialized-read" if rule == "copied" else rule, line) for rule, line in faults}


@pytest.mark.parametrize("seed", SEEDS)
def test_with_constant_sizes_it_finds_what_happens(seed):
    text = Writer(seed, is_closed=True).text()
    happened = runs(text, [0])[0, False]
    found, _ = analysed(text)
    # A copy that only a later trip sees may be missed.
    assert {fault for fault in happened if fault[0] != "copied"} <= found.keys() <= with_copies(happened), (
        text
    )
    assert all(witness.is_certain for witness in found.values()), text


@pytest.mark.parametrize("seed", SEEDS)
def test_with_unknown_sizes_its_witnesses_and_proofs_hold(seed):
    text = Writer(seed, is_closed=False).text()
    found, undecided = analysed(text)
    sizes = {*range(8), *(dict(witness.inputs).get("%n", 0) for witness in found.values())}
    assert max(sizes) < 100, f"a witness is not the smallest\n{text}"
    happened = runs(text, sizes)
    for fault, witness in found.items():
        inputs = dict(witness.inputs)
        fitting = [
            it
            for (n, flag), it in happened.items()
            if (inputs.get("%n", n), inputs.get("%flag", flag)) == (n, flag)
        ]
        assert any(fault in with_copies(faults) for faults in fitting), f"{fault} with {inputs}\n{text}"
    lines = text.splitlines()
    for rule, line in set().union(*happened.values()):
        # A view is no access, and is not counted.
        if rule != "copied" and "subview" not in lines[line - 1]:
            assert (rule, line) in {*found, *undecided}, f"line {line} is taken as proved\n{text}"
