"""Programs that repeat one shape, for measuring how time grows. All but "findings" are correct.

python scripts/shapes.py SHAPE COUNT
"""

import sys
from collections.abc import Callable
from random import Random

M = "memref<8xf32>"
DESCRIPTOR = "!llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>"
HEAP = "!fir.heap<!fir.array<?xf32>>"
BOX = f"!fir.box<{HEAP}>"
# Flang spells out a derived type wherever it is used.
PARTS = ",".join(f"part{n}:!fir.array<{n}xf64>" for n in range(1, 80))
DERIVED = f"!fir.type<_QMmTstate{{values:{BOX},{PARTS}}}>"

Shape = Callable[[int], str]
SHAPES: dict[str, Shape] = {}


def shape(make: Shape) -> Shape:
    SHAPES[make.__name__.replace("_", "-")] = make
    return make


def function(count: int, step: str, first: str = "", last: str = "") -> str:
    """`$` in the step stands for the number of the repetition."""
    body = "".join(step.replace("$", str(number)) for number in range(count))
    return f"func.func @f(%n: index, %in: {M}, %x: f32) {{\n{first}{body}{last}\nreturn\n}}\n"


@shape
def buffers(count: int) -> str:
    return function(count, f"%a$ = memref.alloc() : {M}\nmemref.dealloc %a$ : {M}\n")


@shape
def branches(count: int) -> str:
    step = f"""\
%p$ = func.call @coin() : () -> i1
%m$ = scf.if %p$ -> {M} {{
  %a = memref.alloc() : {M}
  scf.yield %a : {M}
}} else {{
  scf.yield %in : {M}
}}
bufferization.dealloc (%m$ : {M}) if (%p$)
"""
    return "func.func private @coin() -> i1\n" + function(count, step)


@shape
def loops(count: int) -> str:
    step = f"""\
%a$ = memref.alloc() : {M}
%r$ = affine.for %i = 0 to %n iter_args(%old = %a$) -> {M} {{
  %new = memref.alloc() : {M}
  memref.dealloc %old : {M}
  affine.yield %new : {M}
}}
memref.dealloc %r$ : {M}
"""
    return function(count, step)


@shape
def replacements(count: int) -> str:
    """Quadratic up to a limit, and refused past it."""
    step = """\
%p{1} = func.call @coin() : () -> i1
%m{1} = scf.if %p{1} -> {M} {{
  %new = memref.alloc() : {M}
  memref.dealloc %m{0} : {M}
  scf.yield %new : {M}
}} else {{
  scf.yield %m{0} : {M}
}}
"""
    steps = "".join(step.format(number, number + 1, M=M) for number in range(count))
    body = f"%m0 = memref.alloc() : {M}\n{steps}memref.dealloc %m{count} : {M}"
    return "func.func private @coin() -> i1\n" + function(1, body)


@shape
def shuffled_cases(count: int) -> str:
    numbers = Random(0).sample(range(10 * count), count)
    case = f"{{\n%a = memref.alloc() : {M}\nscf.yield %a : {M}\n}}\n"
    cases = "".join(f"case {number} {case}" for number in numbers)
    return function(1, f"%m = scf.index_switch %n -> {M}\n{cases}default {case}memref.dealloc %m : {M}")


@shape
def findings(count: int) -> str:
    step = f"""\
%p$ = func.call @coin() : () -> i1
%a$ = memref.alloc() : {M}
bufferization.dealloc (%a$ : {M}) if (%p$)
memref.copy %in, %a$ : {M} to {M}
"""
    return "func.func private @coin() -> i1\n" + function(count, step)


@shape
def memrefs_in_memrefs(count: int) -> str:
    step = f"""\
%box$ = memref.alloc() : memref<{M}>
%a$ = memref.alloc() : {M}
memref.store %a$, %box$[] : memref<{M}>
%b$ = memref.load %box$[] : memref<{M}>
memref.dealloc %b$ : {M}
memref.dealloc %box$ : memref<{M}>
"""
    return function(count, step)


@shape
def out_parameters(count: int) -> str:
    callee = f"""\
func.func private @make(%out: memref<{M}>) {{
  %a = memref.alloc() : {M}
  memref.store %a, %out[] : memref<{M}>
  return
}}
"""
    step = f"""\
func.call @make(%slot) : (memref<{M}>) -> ()
%a$ = memref.load %slot[] : memref<{M}>
memref.dealloc %a$ : {M}
"""
    return callee + function(count, step, first=f"%slot = memref.alloca() : memref<{M}>\n")


@shape
def descriptors(count: int) -> str:
    first = "%size = llvm.mlir.constant(96 : i64) : i64\n%align = llvm.mlir.constant(64 : i64) : i64\n"
    step = f"""\
%p$ = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
%i$ = llvm.ptrtoint %p$ : !llvm.ptr to i64
%j$ = llvm.add %i$, %align : i64
%r$ = llvm.urem %j$, %align : i64
%k$ = llvm.sub %j$, %r$ : i64
%q$ = llvm.inttoptr %k$ : i64 to !llvm.ptr
%u$ = llvm.mlir.poison : {DESCRIPTOR}
%v$ = llvm.insertvalue %p$, %u$[0] : {DESCRIPTOR}
%d$ = llvm.insertvalue %q$, %v$[1] : {DESCRIPTOR}
%data$ = llvm.extractvalue %d$[1] : {DESCRIPTOR}
llvm.store %x, %data$ : f32, !llvm.ptr
%start$ = llvm.extractvalue %d$[0] : {DESCRIPTOR}
llvm.call @free(%start$) : (!llvm.ptr) -> ()
"""
    return "llvm.func @malloc(i64) -> !llvm.ptr\nllvm.func @free(!llvm.ptr)\n" + function(count, step, first)


@shape
def loop_nests(count: int) -> str:
    grid = f"memref<{count + 8}x8x8xf32>"
    step = f"""\
affine.for %i = 0 to 8 {{
  affine.for %j = 1 to 7 {{
    affine.for %k = 0 to affine_map<(j) -> (j)>(%j) {{
      %a = affine.load %grid[%i + $, %j - 1, %k] : {grid}
      %b = affine.load %grid[%i + $, %j + 1, %j - %k] : {grid}
      %c = affine.load %in[%k] : {M}
      %sum = math.fma %a, %b, %c : f32
      affine.store %sum, %grid[%i + $, %j, %k] : {grid}
    }}
  }}
}}
"""
    first = f"%grid = memref.alloc() : {grid}\nlinalg.fill ins(%x : f32) outs(%grid : {grid})\n"
    return function(count, step, first, last=f"memref.dealloc %grid : {grid}")


@shape
def partial_writes(count: int) -> str:
    table = f"memref<{count}x8xf32>"
    step = f"""\
affine.for %i = 0 to 8 {{
  affine.store %x, %table[$, %i] : {table}
}}
%v$ = affine.load %table[$, 7] : {table}
%w$ = arith.addf %v$, %x : f32
affine.store %w$, %in[0] : {M}
"""
    last = f"""\
affine.for %i = 0 to {count} {{
  %v = affine.load %table[%i, 3] : {table}
  affine.store %v, %in[1] : {M}
}}
memref.dealloc %table : {table}"""
    return function(count, step, f"%table = memref.alloc() : {table}\n", last)


@shape
def fortran_types(count: int) -> str:
    step = f"""\
%slot$ = fir.alloca {DERIVED} {{bindc_name = "v$", uniq_name = "_QFfEv$"}}
%v$ = fir.declare %slot$ {{uniq_name = "_QFfEv$"}} : (!fir.ref<{DERIVED}>) -> !fir.ref<{DERIVED}>
%field$ = fir.coordinate_of %v$, values : (!fir.ref<{DERIVED}>) -> !fir.ref<{BOX}>
%new$ = fir.allocmem !fir.array<?xf32>, %n {{uniq_name = "_QFfEv$.alloc"}}
%box$ = fir.embox %new$(%shape) : ({HEAP}, !fir.shape<1>) -> {BOX}
fir.store %box$ to %field$ : !fir.ref<{BOX}>
%held$ = fir.load %field$ : !fir.ref<{BOX}>
%old$ = fir.box_addr %held$ : ({BOX}) -> {HEAP}
fir.freemem %old$ : {HEAP}
"""
    return function(count, step, first="%shape = fir.shape %n : (index) -> !fir.shape<1>\n")


if __name__ == "__main__":
    sys.stdout.write(SHAPES[sys.argv[1]](int(sys.argv[2])))
