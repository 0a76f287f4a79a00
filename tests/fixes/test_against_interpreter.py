"""Random programs are fixed, and then run on all their inputs."""

from collections import Counter

import pytest
from interpreter import execute
from programs import random_program

from memlint import fix_text
from memlint.ir import walk
from memlint.syntax.parser import parse


def ops(text):
    return Counter(op.name for module in parse(text) for op in walk([module.body]))


def rules(text):
    return {rule for rule, _ in execute(text)}


@pytest.mark.parametrize("seed", range(25))
def test_a_program_that_frees_nothing_is_repaired(seed):
    text = random_program(seed, frees=False)
    fixed = fix_text(text, select="leak")
    assert execute(fixed) == set()
    assert not ops(text) - ops(fixed)
    assert not {"memref.alloc", "bufferization.clone"} & (ops(fixed) - ops(text)).keys()
    assert fix_text(fixed, select="leak") == fixed


@pytest.mark.parametrize("seed", range(25, 45))
def test_safe_fixes_add_no_fault_to_a_faulty_program(seed):
    text = random_program(seed)
    assert rules(fix_text(text)) <= rules(text)


@pytest.mark.parametrize("seed", range(45, 65))
def test_unsafe_fixes_leave_no_fault(seed):
    assert execute(fix_text(random_program(seed), unsafe=True)) == set()
