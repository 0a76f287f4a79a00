"""Layers that are alike but for one thing, which folding must not overlook."""

import pytest
from checking import faults, outcome_of

from memlint.lower import layers

ROW, FLAGS, CELL = "memref<8xf32>", "memref<2xi1>", "memref<1xindex>"
STRIDED = "memref<4xf32, strided<[?]>>"


@pytest.fixture(autouse=True)
def _fold_all(monkeypatch):
    monkeypatch.setattr(layers, "MIN_ALLOCATIONS", 0)
    monkeypatch.setattr(layers, "MIN_PIECES", 0)
    monkeypatch.setattr(layers, "_periods", periods)


def periods(lineup):
    """Each begins where its `%a` is allocated."""
    found = [[]]
    for piece in lineup.pieces:
        found += [[]] * any(it.name.startswith("%a") for it in getattr(piece, "results", ()))
        found[-1].append(piece)
    return found


def once(body):
    return f"scf.for %i = %c0 to %c1 step %c1 {{\n{body}\n}}"


# For each layer: what comes ahead of all layers, in it, and after all; `#` is its number. `?!` is the first
# choice, or in the last layer of the faulty twin the second. Then the rule that reports it.
CASES = {
    "block argument": (
        "",
        f"cf.br ^b#(?! : index)\n^b#(%n#: index):\nmemref.store %f, %a#[%n#] : {ROW}",
        "",
        ("%c4", "%c8", "out-of-bounds"),
    ),
    "mask": (
        "%m# = vector.create_mask ?! : vector<8xi1>",
        f"vector.maskedstore %a#[%c4], %m#, %lanes : {ROW}, vector<8xi1>, vector<8xf32>",
        "",
        ("%c4", "%c8", "out-of-bounds"),
    ),
    "buffer behind a view": (
        "%q# = memref.alloca(?!) : memref<?xf32>\nlinalg.fill ins(%f : f32) outs(%q# : memref<?xf32>)\n"
        "%w# = memref.subview %q#[0] [1] [1] : memref<?xf32> to memref<1xf32>",
        "%r# = memref.reinterpret_cast %w# to offset: [0], sizes: [8], strides: [1] "
        f": memref<1xf32> to {ROW}\nlinalg.fill ins(%f : f32) outs(%r# : {ROW})",
        "",
        ("%c8", "%c4", "out-of-bounds"),
    ),
    "stride": (
        f"%w# = memref.reinterpret_cast %row to offset: [0], sizes: [4], strides: [?!] : {ROW} to {STRIDED}",
        "scf.parallel (%i) = (%c0) to (%c4) step (%c1) {\n%j = arith.index_cast %i : index to i32\n"
        f"%x = arith.sitofp %j : i32 to f32\nmemref.store %x, %w#[%i] : {STRIDED}\n}}",
        "",
        ("%c1", "%c0", "data-race"),
    ),
    "chosen address": (
        f"%e# = memref.alloc() : {ROW}\n%p# = memref.extract_aligned_pointer_as_index %e# : {ROW} -> index\n"
        f"%o# = memref.extract_aligned_pointer_as_index %row : {ROW} -> index\n"
        "%s# = arith.select %either, ?!, %o# : index\n%n# = arith.index_cast %s# : index to i64\n"
        f"memref.dealloc %e# : {ROW}",
        "%r# = llvm.inttoptr %n# : i64 to !llvm.ptr\nllvm.store %f, %r# : f32, !llvm.ptr",
        "",
        ("%o#", "%p#", "use-after-free"),
    ),
    "flags in memory": (
        f"%e# = memref.alloc() : {ROW}\n%u# = arith.cmpi eq, %c0, ?! : index",
        f"%x# = memref.alloc() : {FLAGS}\n"
        f"scf.for %i = %c0 to %c2 step %c1 {{ memref.store %u#, %x#[%i] : {FLAGS} }}",
        f"%g# = memref.load %x#[%c1] : {FLAGS}\nscf.if %g# {{ memref.dealloc %e# : {ROW} }}\n"
        f"memref.dealloc %x# : {FLAGS}",
        ("%c0", "%c1", "leak"),
    ),
    "index in memory": (
        "%n# = arith.addi %c0, ?! : index",
        f"%x# = memref.alloc() : {CELL}\n" + once(f"memref.store %n#, %x#[%c0] : {CELL}"),
        f"%again# = memref.alloc() : {ROW}\n"
        + once(f"%j = memref.load %x#[%c0] : {CELL}\nmemref.store %f, %again#[%j] : {ROW}")
        + f"\nmemref.dealloc %x# : {CELL}\nmemref.dealloc %again# : {ROW}",
        ("%c4", "%c8", "out-of-bounds"),
    ),
}
HEAD = (
    "".join(f"%c{it} = arith.constant {it} : index\n" for it in (0, 1, 2, 4, 8))
    + "%f = arith.constant 1.0 : f32\n%lanes = arith.constant dense<1.0> : vector<8xf32>\n"
    + f"%row = memref.alloca() : {ROW}\nlinalg.fill ins(%f : f32) outs(%row : {ROW})\n"
)


def repeated(text, choices=("",) * 5):
    return "".join(text.replace("?!", it).replace("#", str(at)) + "\n" for at, it in enumerate(choices))


def layer(text):
    return f"%a# = memref.alloc() : {ROW}\n{text}\nmemref.dealloc %a# : {ROW}"


def found(text):
    return {(it.rule, it.level) for it in outcome_of(text).findings}


@pytest.mark.parametrize("name", CASES)
def test_the_odd_layer_is_told_from_the_others(name):
    ahead, inside, after, (good, bad, rule) = CASES[name]
    for last, expected in ((good, set()), (bad, {(rule, "error")})):
        body = "".join(repeated(it, [good] * 4 + [last]) for it in (ahead, layer(inside), after))
        assert found(f"func.func @f(%either: i1) {{\n{HEAD}{body}return\n}}") == expected


def test_a_block_of_a_layer_may_come_earlier_in_the_text():
    early = f"^early#:\n%v# = arith.select %either, %a#, %a# : {ROW}\ncf.br ^back#"
    inside = f"cf.br ^early#\n^back#:\nmemref.store %f, %v#[%c0] : {ROW}"
    text = (
        f"func.func @f(%either: i1) {{\n{HEAD}cf.br ^start\n{repeated(early)}^start:\n"
        f"{repeated(layer(inside))}memref.store %f, %v2[%c0] : {ROW}\nreturn\n}}"
    )
    assert {rule for rule, _ in faults(text)} == {"use-after-free"}


def test_what_was_harmless_alone_may_race_in_a_thread():
    fill = f"%g# = memref.get_global @shared : {ROW}\nlinalg.fill ins(%x : f32) outs(%g# : {ROW})"
    text = f"""
memref.global "private" @shared : {ROW} = dense<0.0>
func.func private @fill(%x: f32) {{
{repeated(layer(fill), [""] * 40)}return
}}
func.func @f() {{
{HEAD}func.call @fill(%f) : (f32) -> ()
scf.parallel (%i) = (%c0) to (%c4) step (%c1) {{
%j = arith.index_cast %i : index to i32
%x = arith.sitofp %j : i32 to f32
func.call @fill(%x) : (f32) -> ()
}}
return
}}"""
    assert found(text) == {("data-race", "error")}


@pytest.mark.parametrize(("end", "expected"), [("%c4", set()), ("%c8", {("out-of-bounds", "error")})])
def test_a_counter_is_known_after_its_loop(end, expected):
    loop = f"""cf.br ^test#(%c0 : index)
^test#(%i#: index):
%on# = arith.cmpi slt, %i#, {end} : index
cf.cond_br %on#, ^body#, ^end#
^body#:
%next# = arith.addi %i#, %c1 : index
cf.br ^test#(%next# : index)
^end#:
memref.store %f, %a#[%i#] : {ROW}"""
    assert found(f"func.func @f() {{\n{HEAD}{repeated(layer(loop))}return\n}}") == expected
