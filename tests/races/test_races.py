from pathlib import Path
from random import Random

import pytest
from checking import check
from parallel_programs import Generator, Printer, racing_writes

from memlint.checking.catalog import built_in_rules
from memlint.checking.checker import Checker
from memlint.dialects.tables import load_tables
from memlint.syntax.source import Source

CASES = Path(__file__).parent.parent / "cases" / "races"


def outcome_of(text):
    return Checker((built_in_rules()["data-race"],), load_tables(())).check(Source("test.mlir", text))


@pytest.mark.parametrize("style", ["loops", "kernel", "openmp"])
def test_races_are_those_that_running_each_thread_shows(style, seeds=range(100, 160)):
    racy = 0
    for seed in seeds:
        program = Generator(Random(seed), style).program()
        printer = Printer(style, program)
        outcome, text = outcome_of("\n".join(printer.lines)), "\n".join(printer.lines)
        races = [{printer.line_of[id(it)] for it in writes} for writes in racing_writes(style, program)]
        reported = {finding.place.line for finding in outcome.findings}
        assert reported <= set().union(*races), text
        assert all(lines & reported for lines in races), text
        assert not outcome.regions.gaps, text
        assert bool(outcome.regions.faulty) == bool(races), text
        racy += bool(races)
    assert 0.15 < racy / len(seeds) < 0.85


@pytest.mark.parametrize(
    ("name", "proved", "faulty", "reasons"),
    [
        ("loops", 4, 10, ["unknown-index", "unknown-index"]),
        ("kernels", 1, 6, ["unknown-grid", "unknown-order"]),
        ("openmp", 2, 6, ["unknown-order"]),
        ("pending", 4, 7, []),
        ("locality", 1, 2, ["unknown-order"]),
        ("clauses", 4, 3, ["unknown-threads", "unknown-memory", "unknown-threads", "unknown-elements"]),
    ],
)
def test_each_region_is_counted(name, proved, faulty, reasons):
    regions = outcome_of((CASES / f"{name}.mlir").read_text()).regions
    assert (regions.proved, regions.faulty, [gap.reason for gap in regions.gaps]) == (proved, faulty, reasons)


def test_a_remembered_nest_is_counted_each_time():
    loop = "affine.parallel (%i) = (0) to (8) {\naffine.store %i, %a[%i] : memref<8xindex>\n}\n"
    assert outcome_of(f"func.func @f(%a: memref<8xindex>) {{\n{loop * 3}return\n}}").regions.proved == 3


def test_a_finding_names_the_threads_and_the_element_as_the_source_does():
    first, *_ = outcome_of((CASES / "fortran.mlir").read_text()).findings
    assert first.message == "trip 1 of the loop at line 19 writes a(2) while trip 0 reads it"


def test_an_axis_of_one_thread_keeps_its_place():
    [finding] = check("""
        func.func @f(%a: memref<4xindex>) {
          %c1 = arith.constant 1 : index
          %c2 = arith.constant 2 : index
          gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
                     threads(%x, %y, %z) in (%nx = %c2, %ny = %c1, %nz = %c2) {
            memref.store %z, %a[%x] : memref<4xindex>
            gpu.terminator
          }
          return
        }""")
    assert finding.message.startswith("threads (0, 0, 0) and (0, 0, 1) of the launch")
