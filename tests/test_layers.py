"""Folding the layers of a model changes no finding and no count, whatever is wrong with them."""

import os
import random
import re
from itertools import pairwise

import pytest
from checking import checker

from memlint.lower import layers
from memlint.syntax.source import Source

SEEDS = range(int(os.environ.get("SEEDS", 15)))
LAYERS = 6

WHOLE, PAIR = "memref<8xf32>", "!llvm.struct<(ptr, ptr, i64)>"


def half(offset):
    return f"memref<4xf32, strided<[1], offset: {offset}>>"


class Memrefs:
    """Each method writes the lines that fill the buffer `new` from `old`."""

    head = (
        'memref.global "private" constant @order : memref<8xi64> = dense<[7, 6, 5, 4, 3, 2, 1, 0]>\n'
        'memref.global "private" constant @astray : memref<8xi64> = dense<[7, 6, 5, 4, 3, 2, 1, 8]>\n'
        f"func.func @model(%in: {WHOLE}) -> {WHOLE} {{\n"
        + "".join(f"%{it} = memref.get_global @{it} : memref<8xi64>\n" for it in ("order", "astray"))
        + "".join(f"%c{it} = arith.constant {it} : index\n" for it in (0, 1, 4, 8, 9))
    )
    tail = f"return %{{}} : {WHOLE}\n}}}}\nfunc.func private @show({WHOLE})\n"

    def allocate(self, new):
        return [f"%{new} = memref.alloc() : {WHOLE}"]

    def free(self, name, tag=""):
        return [f"memref.dealloc %{name} : {WHOLE}"]

    def show(self, name):
        return [f"func.call @show(%{name}) : ({WHOLE}) -> ()"]

    def copy(self, new, old):
        return [f"memref.copy %{old}, %{new} : {WHOLE} to {WHOLE}"]

    def loop(self, new, old, first=0, end=8):
        return [
            f"scf.for %i = %c{first} to %c{end} step %c1 {{ %x = memref.load %{old}[%i] : {WHOLE}\n"
            f"%y = arith.negf %x : f32\nmemref.store %y, %{new}[%i] : {WHOLE} }}"
        ]

    def gather(self, new, old, table="order"):
        return [
            f"scf.for %i = %c0 to %c8 step %c1 {{ %a = memref.load %{table}[%i] : memref<8xi64>\n"
            f"%b = arith.index_cast %a : i64 to index\n%x = memref.load %{old}[%b] : {WHOLE}\n"
            f"memref.store %x, %{new}[%i] : {WHOLE} }}",
        ]

    def halves(self, new, old):
        return [
            f"%{new}_{to}{name} = memref.subview %{name}[{at}] [4] [1] : {WHOLE} to {half(at)}"
            for to in (0, 4)
            for name, at in ((old, 4 - to), (new, to))
        ] + [
            f"memref.copy %{new}_{to}{old}, %{new}_{to}{new} : {half(4 - to)} to {half(to)}" for to in (0, 4)
        ]


class Pointers:
    head = (
        "llvm.func @malloc(i64) -> !llvm.ptr\nllvm.func @free(!llvm.ptr)\nllvm.func @show(!llvm.ptr)\n"
        "llvm.func @model() -> !llvm.ptr {\n"
        + "".join(f"%c{it} = llvm.mlir.constant({it} : i64) : i64\n" for it in (0, 1, 4, 8, 9, 32))
        + "%in = llvm.call @calloc(%c8, %c4) : (i64, i64) -> !llvm.ptr\n"
        + f"%none = llvm.mlir.poison : {PAIR}\n%in_d = llvm.insertvalue %in, %none[1] : {PAIR}\n"
    )
    tail = "llvm.return %{} : !llvm.ptr\n}}\nllvm.func @calloc(i64, i64) -> !llvm.ptr\n"

    def allocate(self, new):
        return [
            f"%{new} = llvm.call @malloc(%c32) : (i64) -> !llvm.ptr\n"
            f"%{new}_e = llvm.mlir.poison : {PAIR}\n"
            f"%{new}_f = llvm.insertvalue %{new}, %{new}_e[0] : {PAIR}\n"
            f"%{new}_d = llvm.insertvalue %{new}, %{new}_f[1] : {PAIR}"
        ]

    def free(self, name, tag=""):
        return [
            f"%{name}_a{tag} = llvm.extractvalue %{name}_d[0] : {PAIR}\n"
            f"llvm.call @free(%{name}_a{tag}) : (!llvm.ptr) -> ()"
        ]

    def show(self, name):
        return [f"llvm.call @show(%{name}) : (!llvm.ptr) -> ()"]

    def copy(self, new, old):
        return [
            f'"llvm.intr.memcpy"(%{new}, %{old}, %c32) <{{isVolatile = false}}> '
            ": (!llvm.ptr, !llvm.ptr, i64) -> ()"
        ]

    def loop(self, new, old, first=0, end=8):
        elements = "".join(
            f"%L_{it}p = llvm.extractvalue %{name}_d[1] : {PAIR}\n"
            f"%L_{it} = llvm.getelementptr %L_{it}p[%L_i] : (!llvm.ptr, i64) -> !llvm.ptr, f32\n"
            for it, name in (("from", old), ("to", new))
        )
        text = (
            f"llvm.br ^L_test(%c{first} : i64)\n^L_test(%L_i: i64):\n"
            f'%L_on = llvm.icmp "slt" %L_i, %c{end} : i64\nllvm.cond_br %L_on, ^L_body, ^L_end\n'
            f"^L_body:\n{elements}%L_x = llvm.load %L_from : !llvm.ptr -> f32\n%L_y = llvm.fneg %L_x : f32\n"
            "llvm.store %L_y, %L_to : f32, !llvm.ptr\n%L_next = llvm.add %L_i, %c1 : i64\n"
            "llvm.br ^L_test(%L_next : i64)\n^L_end:"
        )
        return [text.replace("L_", f"{new}_{first}")]

    def gather(self, new, old, table="order"):
        return self.loop(new, old, 0, 8 if table == "order" else 9)

    def halves(self, new, old):
        return self.loop(new, old, 0, 4) + self.loop(new, old, 4, 8)


def model(level, seed, mistakes):
    chance, lines, names = random.Random(seed), [], ["in"]
    plan = [(chance.choice(["copy", "loop", "halves", "gather"]), chance.randint(1, 3)) for _ in range(5)]
    # A mistake is at one buffer, or at that buffer of each layer.
    wrong = {}
    for mistake in chance.sample(mistakes, min(len(mistakes), chance.randint(1, 2))):
        at = chance.randrange(len(plan) * LAYERS)
        wrong |= dict.fromkeys(
            range(at % len(plan), 99, len(plan)) if chance.random() < 0.5 else [at], mistake
        )
    is_thrifty = chance.random() < 0.5

    def end_of_life(at):
        name, mistake = names[at + 1], wrong.get(at)
        extra = {"twice": level.free(name, "again"), "late": level.show(name)}
        return level.free(name) * (mistake not in ("leak", "moved")) + extra.get(mistake, [])

    for at, (how, back) in enumerate(plan * LAYERS):
        new, old, mistake = f"b{at}x", names[-back:][0], wrong.get(at)
        filling = getattr(level, how)(new, old)
        if mistake == "overrun":
            filling = level.gather(new, old, "astray") if how == "gather" else level.loop(new, old, 0, 9)
        lines += level.allocate(new) + filling[: -1 if mistake == "unwritten" else None]
        lines += level.free(new, "early") * (mistake in ("early", "moved")) + level.show(new) * (
            mistake == "shown"
        )
        names.append(new)
        # Some models free a buffer once the last op that may read it has run.
        if is_thrifty and at >= 3:
            lines += end_of_life(at - 3)
    for at in range(len(names) - 4 if is_thrifty else 0, len(names) - 2):
        lines += end_of_life(at)
    return level.head + "\n".join(lines) + "\n" + level.tail.format(names[-1])


def checked(text, monkeypatch, least):
    monkeypatch.setattr(layers, "MIN_ALLOCATIONS", least)
    monkeypatch.setattr(layers, "MIN_PIECES", 0)
    [unit], outcome = checker().lint(Source("model.mlir", text))
    assert not unit.module.syntax_errors and not unit.module.invalid
    findings = [(it.place.line, it.rule, it.level, it.message) for it in outcome.findings]
    counts = {name: (it.proved, it.faulty, len(it.gaps)) for name, it in outcome.counts.items()}
    return (findings, counts), unit


def temporaries(unit):
    return [op for flow in unit.analysis.flows.values() for op in flow.temporaries]


@pytest.mark.parametrize("level", [Memrefs(), Pointers()], ids=["memrefs", "pointers"])
@pytest.mark.parametrize("seed", SEEDS)
def test_folding_changes_no_verdict(level, seed, monkeypatch):
    text = model(level, seed, ["overrun", "unwritten", "early", "moved", "shown", "leak", "twice", "late"])
    assert checked(text, monkeypatch, 1)[0] == checked(text, monkeypatch, 1000)[0], text


@pytest.mark.parametrize("level", [Memrefs(), Pointers()], ids=["memrefs", "pointers"])
def test_a_temporary_is_folded_and_can_still_be_asked_about(level, monkeypatch):
    _, unit = checked(model(level, 0, []), monkeypatch, 1)
    assert len(temporaries(unit)) >= LAYERS
    for op in temporaries(unit):
        [buffer] = unit.analysis.referents[unit.program.function_of(op)](op.results[0])
        assert buffer.op is op


def test_a_jump_out_of_the_function_leaves_no_temporary_proved(monkeypatch):
    text = model(Pointers(), 0, []) + "llvm.func @longjmp()\n"
    text = re.sub(r"(?=%b28x_a =)", "llvm.call @longjmp() : () -> ()\n", text)
    (_, counts), unit = checked(text, monkeypatch, 1)
    assert temporaries(unit) and counts["buffers"][0] == 0


def test_unwritten_elements_are_not_followed_through_ever_longer_chains_of_gathers():
    level, names = Memrefs(), [f"b{at}" for at in range(20)]
    lines = level.allocate("b0")
    for old, new in pairwise(names):
        lines += level.allocate(new) + level.gather(new, old) + level.free(old)
    text = level.head + "\n".join(lines) + "\n" + level.tail.format(names[-1])
    outcome = checker().check(Source("model.mlir", text))
    assert not outcome.findings and outcome.reads.gaps
