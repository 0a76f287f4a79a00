"""The analysis against the interpreter, on seeded random programs."""

import random
import re

import pytest
from checking import FAULTS, check, checker, faults
from hard_programs import hard_program
from interpreter import execute, histories
from programs import random_program

from memlint.syntax.source import Source


@pytest.mark.parametrize("seed", range(150))
def test_the_faults_are_those_that_some_input_runs_into(seed):
    program = random_program(seed)
    assert faults(program) == execute(program)


@pytest.mark.parametrize("seed", range(60))
def test_buffers_and_flags_are_followed_through_memory(seed):
    """A buffer that a callee may lose or leave behind can be reported there, or at the call."""
    program = random_program(seed, memory=True)
    found = faults(program)
    real = [{(rule, line) for line in lines} for rule, lines in histories(program)]
    assert found <= set().union(*real)
    assert all(found & places for places in real)
    assert not any(finding.assumptions for finding in check(program) if finding.rule in FAULTS)


def wrong_verdicts(program):
    """The errors that no input runs into, and the lines of proved buffers that some input harms."""
    harmed = set()
    real = {(rule, line) for rule, lines in histories(program, harmed) for line in lines}
    source = Source("case.mlir", program)
    [unit] = checker().units(source)
    found = checker().run_rules([unit]).findings
    errors = {(it.rule, it.place.line) for it in found if it.rule in FAULTS and it.level == "error"}
    return errors - real, harmed & {source.line_of(op.start) for op in unit.analysis.coverage.proved}


@pytest.mark.parametrize("pointers", [False, True], ids=["memrefs", "pointers"])
@pytest.mark.parametrize("seed", [*range(60), 509, 1104])
def test_no_error_is_false_and_no_proof_is(seed, pointers):
    assert wrong_verdicts(hard_program(seed, pointers)) == (set(), set())


@pytest.mark.parametrize("seed", range(20))
def test_names_and_line_breaks_do_not_matter(seed):
    program = random_program(seed)
    renamed = re.sub(r"([%^])(\w+)", lambda name: f"{name[1]}x{name[2][::-1]}", program)
    expected = sorted(finding.rule for finding in check(program))
    for text in (
        renamed,
        f"// comment\n{program}".replace("\n", "\r"),
        " ".join(program.split()),
        program.replace(" : ", "\n: ").replace(", ", ",\r\n"),
    ):
        assert sorted(finding.rule for finding in check(text)) == expected


@pytest.mark.parametrize("seed", range(100))
def test_damage_gives_findings_that_lie_within_the_text(seed):
    chance = random.Random(seed)
    pieces = re.findall(r"[%^@]?\w+|\W", random_program(seed))
    for _ in range(3):
        pieces[chance.randrange(len(pieces))] = chance.choice(["", *pieces, *'{}()<>"%^:='])
    lines = "".join(pieces).split("\n")
    for place in (finding.place for finding in check("\n".join(lines))):
        assert 1 <= place.column < place.end_column <= len(lines[place.line - 1]) + 2
