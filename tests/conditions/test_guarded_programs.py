"""Frees that hang on arithmetic, against a model that runs each program on all of its inputs."""

import pytest
from checking import check
from guarded_programs import Program

KINDS = {
    "affine": ({}, 25),
    "narrow": ({"type_": "i8"}, 15),
    "calls": ({"has_calls": True}, 15),
    "loops": ({"has_loops": True}, 3),
}


def rules(program):
    """Those of the errors, and those of all findings."""
    found = check(program.text)
    return {it.rule for it in found if it.level == "error"}, {it.rule for it in found}


@pytest.mark.parametrize(
    ("kind", "seed"), [(kind, seed) for kind, (_, seeds) in KINDS.items() for seed in range(seeds)]
)
def test_the_faults_are_errors_and_nothing_else_is_reported(kind, seed):
    program = Program(seed, **KINDS[kind][0])
    assert rules(program) == (program.faults(), program.faults())


@pytest.mark.parametrize("seed", range(30, 45))
def test_products_of_unknowns_give_no_false_error_and_hide_no_fault(seed):
    program = Program(seed, is_affine=False)
    errors, findings = rules(program)
    assert errors <= program.faults() <= findings
