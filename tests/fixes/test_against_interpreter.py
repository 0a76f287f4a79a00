"""Random programs are fixed, and then run on all their inputs."""

from collections import Counter

import pytest
from applying import fix_text, suggestions
from interpreter import execute, histories
from programs import random_program

from memlint.ir import walk
from memlint.syntax.parser import parse


def ops(text):
    return Counter(op.name for module in parse(text) for op in walk([module.body]))


def rules(text):
    return Counter(rule for rule, _ in histories(text))


@pytest.mark.parametrize("seed", range(25))
def test_a_program_that_frees_nothing_is_repaired(seed):
    text = random_program(seed, frees=False)
    fixed = fix_text(text, select="leak")
    assert execute(fixed) == set()
    assert not ops(text) - ops(fixed)
    assert not {"memref.alloc", "bufferization.clone"} & (ops(fixed) - ops(text)).keys()
    assert fix_text(fixed, select="leak") == fixed


@pytest.mark.parametrize("memory", [False, True])
def test_safe_fixes_end_leaks_and_add_no_fault(memory):
    leaks = ended = 0
    for seed in range(25, 37):
        text = random_program(seed, memory=memory)
        before, after = rules(text), rules(fix_text(text))
        assert after <= before, seed
        leaks, ended = leaks + before["leak"], ended + (before - after)["leak"]
    assert ended >= (leaks / 2 if memory else leaks) > 10


@pytest.mark.parametrize("memory", [False, True])
def test_each_suggestion_ends_a_leak_and_adds_no_fault(memory):
    """No second analysis stands behind these."""
    count = 0
    for seed in range(65, 72):
        text = random_program(seed, memory=memory)
        before = rules(text)
        for finding, fixed in suggestions(text, unsafe=False):
            assert rules(fixed) < before if finding.rule == "leak" else rules(fixed) <= before, seed
            count += 1
    assert count > 10


@pytest.mark.parametrize("seed", range(45, 65))
def test_unsafe_fixes_leave_no_fault(seed):
    assert execute(fix_text(random_program(seed), unsafe=True)) == set()
