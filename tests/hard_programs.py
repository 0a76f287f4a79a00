"""Random programs aimed at what the analysis abstracts, on memrefs and on LLVM's pointers.

They add computed indices, fills, partial copies, parallel and unsigned loops, integers that wrap, poison,
structs and arguments by value. An assertion keeps %n to the counts that the interpreter tries.
"""

import random

from interpreter import MAX_COUNT
from programs import BITS, SLOTS, M, Writer

P, PAIR = "!llvm.ptr", "!llvm.struct<(ptr, i1)>"
NUMBERS = "memref<2xindex>"


def hard_program(seed, pointers=False):
    chance = random.Random(seed)
    return (PointerWriter if pointers else HardWriter)(chance, True, True).program()


class HardWriter(Writer):
    def name_arrays(self, scope, is_entry):
        self.bound_count(scope)
        super().name_arrays(scope, is_entry)
        self.write(scope, f"%numbers = memref.alloca() : {NUMBERS}")
        self.write(scope, f"linalg.fill ins(%c1 : index) outs(%numbers : {NUMBERS})")

    def bound_count(self, scope):
        most = self.constant(scope, MAX_COUNT)
        self.write(scope, f'cf.assert {self.value(scope, f"arith.cmpi ule, %n, {most} : index")}, "small"')

    def kinds(self, scope):
        """A few for each program, so that one abstraction does not hide what the others do."""
        if not hasattr(self, "favourites"):
            rare = [self.fill, self.copy, self.poison, self.number, self.wrapping, self.indexed, self.record]
            self.favourites = self.chance.sample(
                [*rare, self.parallel, self.unsigned_loop, self.short_loop], 3
            )
            self.computes_indices = self.indexed in self.favourites
        loops = (self.parallel, self.unsigned_loop, self.short_loop)
        favourites = [kind for kind in self.favourites if scope.depth < 2 or kind not in loops]
        return [*super().kinds(scope), *favourites * 3, self.guarded, self.guarded]

    def value(self, scope, text):
        self.define(scope, names := [], text)
        return names[0]

    def constant(self, scope, number, type_="index"):
        return self.value(scope, f"arith.constant {number} : {type_}")

    def index(self, scope):
        if not (self.computes_indices and self.chance.randrange(2)):
            return f"%c{self.chance.choice([0, 0, 1])}"
        return self.value(scope, f"arith.remui {self.recent(scope.integers)}, %c2 : index")

    def places(self, scope):
        array, index = self.chance.choice(self.arrays), self.index(scope)
        return f"%{array}_slots[{index}] : {SLOTS}", f"%{array}_bits[{index}] : {BITS}"

    def indexed(self, scope):
        self.store(scope)
        self.load(scope)

    def guarded(self, scope):
        """A new buffer whose fate hangs on the latest flag alone."""
        buffer, flag = self.new(scope), self.recent(scope.flags)
        if self.chance.randrange(2):
            flag = self.value(scope, f"arith.xori {flag}, %true : i1")
        self.free_if(scope, buffer, flag)

    def new(self, scope):
        return self.value(scope, f"memref.alloc() : {M}")

    def free_if(self, scope, buffer, flag):
        self.write(scope, f"bufferization.dealloc ({buffer} : {M}) if ({flag})")

    def compare(self, scope, number, type_="index"):
        predicate = self.chance.choice(["eq", "ne", "slt", "sgt", "ult", "ugt"])
        limit = self.constant(scope, self.chance.choice([-1, 0, 1, 2, 100]), type_)
        self.define(scope, scope.flags, f"arith.cmpi {predicate}, {number}, {limit} : {type_}")

    def fill(self, scope):
        array = self.chance.choice(self.arrays)
        self.write(scope, f"linalg.fill ins({self.recent(scope.flags)} : i1) outs(%{array}_bits : {BITS})")
        self.load(scope)

    def copy(self, scope):
        stem, whole = self.chance.choice([("slots", SLOTS), ("bits", BITS)])
        length, views, types = self.chance.choice([1, 1, 2]), [], []
        for array in self.chance.sample(self.arrays, 2):
            start = self.chance.randint(0, 2 - length)
            layout = ", strided<[1], offset: 1>" * start
            types.append(f"memref<{length}{whole[len('memref<2') : -1]}{layout}>")
            view = f"memref.subview %{array}_{stem}[{start}] [{length}] [1] : {whole} to {types[-1]}"
            views.append(self.value(scope, view))
        self.write(scope, f"memref.copy {', '.join(views)} : {' to '.join(types)}")
        self.load(scope)

    def poison(self, scope):
        first, second = self.recent(scope.buffers), self.value(scope, f"ub.poison : {M}")
        self.define(scope, scope.buffers, f"arith.select {self.recent(scope.flags)}, {first}, {second} : {M}")

    def number(self, scope):
        self.write(
            scope, f"memref.store {self.recent(scope.integers)}, %numbers[{self.index(scope)}] : {NUMBERS}"
        )
        self.define(scope, scope.integers, f"memref.load %numbers[{self.index(scope)}] : {NUMBERS}")
        self.compare(scope, scope.integers[-1])

    def record(self, scope):
        """A table on the heap, which is freed before or after its element is taken out."""
        table = self.value(scope, f"memref.alloc() : {SLOTS}")
        for index in ("%c0", "%c1", self.index(scope)):
            self.write(scope, f"memref.store {self.recent(scope.buffers)}, {table}[{index}] : {SLOTS}")
        self.define(scope, scope.buffers, f"memref.load {table}[{self.index(scope)}] : {SLOTS}")
        self.write(scope, f"memref.dealloc {table} : {SLOTS}")

    def wrapping(self, scope):
        width = self.chance.choice([8, 8, 32])
        type_, half = f"i{width}", 1 << width - 1
        number = self.value(scope, f"arith.index_cast {self.recent(scope.integers)} : index to {type_}")
        for _ in range(self.chance.randint(1, 2)):
            op, amount = (
                self.chance.choice(["addi", "subi", "muli"]),
                self.chance.choice([1, 3, half - 2, half // 2 + 1]),
            )
            number = self.value(
                scope, f"arith.{op} {number}, {self.constant(scope, amount, type_)} : {type_}"
            )
        self.compare(scope, number, type_)

    def parallel(self, scope):
        """At most one trip frees, so that their order does not matter."""
        counters, buffer = [self.fresh("%i"), self.fresh("%j")], self.new(scope)
        ends = ", ".join(self.chance.choice(["%c2", "%c3", "%n"]) for _ in counters)
        self.write(scope, f"scf.parallel ({', '.join(counters)}) = (%c0, %c0) to ({ends}) step (%c1, %c1) {{")
        inner = scope.inner()
        tests = [
            self.value(inner, f"arith.cmpi eq, {it}, %c{self.chance.randrange(3)} : index") for it in counters
        ]
        self.free_if(inner, buffer, self.value(inner, f"arith.andi {', '.join(tests)} : i1"))
        self.write(inner, "scf.reduce")
        self.write(scope, "}")

    def unsigned_loop(self, scope):
        lower, upper, step = (
            self.constant(scope, self.chance.choice(it), "i8") for it in ([0, 100], [90, -106], [50])
        )
        (buffer, flag, counter), initial = self.carried(scope)
        header = f"scf.for unsigned {counter} = {lower} to {upper} step {step} iter_args({initial})"
        results = self.define_pair(scope, f"{header} -> ({M}, i1) : i8 {{")
        self.compare(inner := scope.inner([buffer], [flag]), counter, "i8")
        self.body(inner)
        self.write(scope, "}")
        self.adopt(scope, results)

    def short_loop(self, scope):
        """Its bound may be negative."""
        bound = self.value(
            scope, f"arith.subi {self.recent(scope.integers)}, %c{self.chance.randrange(3)} : index"
        )
        self.counted_loop(scope, bound)
        self.compare(scope, bound)


class PointerWriter(HardWriter):
    """Each of its arrays has two structs of a pointer and a flag."""

    ARRAY = f"!llvm.array<2 x {PAIR}>"
    PRELUDE = f"""\
llvm.func @calloc(i64, i64) -> {P}
llvm.func @free({P})
llvm.mlir.global internal @pairs() : {ARRAY}
llvm.func internal @take(%copy: {P} {{llvm.byval = {PAIR}}}, %frees: i1) {{
  %held = llvm.load %copy : {P} -> {P}
  %null = llvm.mlir.zero : {P}
  %freed = llvm.select %frees, %held, %null : i1, {P}
  llvm.call @free(%freed) : ({P}) -> ()
  llvm.store %null, %copy : {P}, {P}
  llvm.return
}}"""

    def program(self):
        self.lines = self.PRELUDE.splitlines()
        lines = (line for line in super().program().splitlines() if not line.startswith("memref.global"))
        return "\n".join(lines).replace(SLOTS, P).replace(BITS, P).replace(M, P)

    def name_arrays(self, scope, is_entry):
        self.bound_count(scope)
        self.arrays = ["own", "global"] + ["out"] * (not is_entry)
        self.write(scope, f"%one = llvm.mlir.constant(1 : i64) : i64\n  %null = llvm.mlir.zero : {P}")
        self.write(scope, f"%own_slots = llvm.alloca %one x {self.ARRAY} : (i64) -> {P}")
        self.write(scope, f"%own_bits = llvm.mlir.zero : {P}")
        self.write(scope, f"%global_slots = llvm.mlir.addressof @pairs : {P}")
        for array in self.arrays[: 1 + is_entry]:
            self.memset(scope, f"%{array}_slots", self.constant(scope, 32, "i64"))

    def wide(self, scope, index):
        return self.value(scope, f"arith.index_cast {index} : index to i64")

    def length(self, scope):
        """Of no pair or of one."""
        return self.wide(
            scope, self.value(scope, f"arith.muli {self.index(scope)}, {self.constant(scope, 16)} : index")
        )

    def pair_in(self, scope, array):
        index = self.wide(scope, self.index(scope))
        return self.value(scope, f"llvm.getelementptr %{array}_slots[{index}] : ({P}, i64) -> {P}, {PAIR}")

    def fields(self, scope):
        pair = self.pair_in(scope, self.chance.choice(self.arrays))
        return pair, self.value(scope, f"llvm.getelementptr {pair}[0, 1] : ({P}) -> {P}, {PAIR}")

    def new(self, scope):
        return self.value(
            scope, f"llvm.call @calloc(%one, {self.constant(scope, 16, 'i64')}) : (i64, i64) -> {P}"
        )

    def allocate(self, scope):
        scope.buffers.append(self.new(scope))

    def use(self, scope):
        self.value(scope, f"llvm.load {self.recent(scope.buffers)} : {P} -> f32")

    def alias(self, scope):
        first, second = self.recent(scope.buffers), self.recent(scope.buffers)
        self.define(
            scope, scope.buffers, f"llvm.select {self.recent(scope.flags)}, {first}, {second} : i1, {P}"
        )

    def free_if(self, scope, buffer, flag):
        self.write(scope, f"scf.if {flag} {{ llvm.call @free({buffer}) : ({P}) -> () }}")

    def free(self, scope):
        self.free_if(
            scope, self.recent(scope.buffers), self.chance.choice(["%true", self.recent(scope.flags)])
        )

    def store(self, scope):
        values, fields = self.pair(scope).split(", "), self.fields(scope)
        if self.chance.randrange(2):
            whole = self.value(scope, f"llvm.mlir.undef : {PAIR}")
            for position, value in enumerate(values):
                whole = self.value(scope, f"llvm.insertvalue {value}, {whole}[{position}] : {PAIR}")
            self.write(scope, f"llvm.store {whole}, {fields[0]} : {PAIR}, {P}")
            return
        for value, field, type_ in zip(values, fields, (P, "i1"), strict=True):
            self.write(scope, f"llvm.store {value}, {field} : {type_}, {P}")

    def load(self, scope):
        whole = self.value(scope, f"llvm.load {self.fields(scope)[0]} : {P} -> {PAIR}")
        for position, names in enumerate((scope.buffers, scope.flags)):
            self.define(scope, names, f"llvm.extractvalue {whole}[{position}] : {PAIR}")

    def memset(self, scope, target, length):
        operands = f"{target}, {self.constant(scope, 0, 'i8')}, {length}"
        self.write(scope, f'"llvm.intr.memset"({operands}) <{{isVolatile = false}}> : ({P}, i8, i64) -> ()')

    def fill(self, scope):
        self.memset(scope, self.fields(scope)[0], self.length(scope))
        self.load(scope)

    def copy(self, scope):
        target, source = (self.pair_in(scope, array) for array in self.chance.sample(self.arrays, 2))
        operands = f"{target}, {source}, {self.length(scope)}"
        self.write(scope, f'"llvm.intr.memcpy"({operands}) <{{isVolatile = false}}> : ({P}, {P}, i64) -> ()')
        self.load(scope)

    def indirect_call(self, scope):
        self.write(
            scope, f"llvm.call @take({self.fields(scope)[0]}, {self.recent(scope.flags)}) : ({P}, i1) -> ()"
        )

    def record(self, scope):
        """A block that holds another, and is passed on like any."""
        record = self.new(scope)
        self.write(scope, f"llvm.store {self.recent(scope.buffers)}, {record} : {P}, {P}")
        scope.buffers.append(record)

    number = HardWriter.wrapping
