"""Seeded random programs. They are valid MLIR, and most of them are faulty."""

import random
from itertools import count, product
from typing import NamedTuple

M = "memref<8xf32>"
PARAMETERS = f"%p: i1, %q: i1, %n: index, %in: {M}"
# The places that a buffer and a flag pass through: in a function's own arrays, its caller's, and globals.
SLOTS, BITS = f"memref<2x{M}>", "memref<2xi1>"
MEMORY_PRELUDE = f"""\
memref.global "private" @slots : {SLOTS}
memref.global "private" @bits : {BITS}
func.func private @read(%m: {M}) {{
  func.call @use(%m) : ({M}) -> ()
  return
}}
func.func private @drop(%m: {M}) {{
  memref.dealloc %m : {M}
  return
}}
"""
CONSTANTS = [
    *(f"%c{number} = arith.constant {number} : index" for number in range(4)),
    *(f"%{truth} = arith.constant {truth}" for truth in ("true", "false")),
]


class Scope(NamedTuple):
    buffers: list
    flags: list
    integers: list
    depth: int

    def inner(self, buffers=(), flags=(), integers=()):
        return Scope(
            [*self.buffers, *buffers], [*self.flags, *flags], [*self.integers, *integers], self.depth + 1
        )


def random_program(seed, frees=True, memory=False):
    """@entry and up to two private functions that it calls. Without `frees`, its only faults are leaks.

    With `memory`, buffers, flags and functions also pass through local arrays, out-parameters and globals.
    """
    return Writer(random.Random(seed), frees, memory).program()


class Writer:
    def __init__(self, chance, frees, memory):
        self.chance = chance
        self.frees = frees
        self.memory = memory
        # The pairs of arrays that the current function can name.
        self.arrays = []
        self.numbers = count()
        self.callees = []
        self.lines = [f"func.func private @use({M})"]
        self.lines += MEMORY_PRELUDE.splitlines() * memory

    def program(self):
        for number in range(self.chance.randrange(3)):
            self.function(f"private @step{number}")
            self.callees.append(f"@step{number}")
        self.function("@entry")
        return "\n".join(self.lines) + "\n"

    def function(self, name):
        # Each function has a global of its own, since pointers to one global are not compared across calls.
        self.table = self.fresh("@table")
        self.lines.append(f'memref.global "private" {self.table} : {M} = dense<0.0>')
        scope = Scope(["%in"], ["%p", "%q"], ["%n"], 0)
        outputs = f", %out_slots: {SLOTS}, %out_bits: {BITS}" if self.memory and name != "@entry" else ""
        self.lines.append(f"func.func {name}({PARAMETERS}{outputs}) -> ({M}, i1) {{")
        self.lines += [f"  {line}" for line in CONSTANTS]
        if self.memory:
            self.name_arrays(scope, is_entry=not outputs)
        self.statements(scope)
        for callee in self.callees if name == "@entry" else ():
            self.call(scope, callee)
        self.statements(scope)
        self.leave(scope, "return")
        self.lines.append("}")

    def name_arrays(self, scope, is_entry):
        self.arrays = ["own", "global"] + ["out"] * (not is_entry)
        for stem, type_, first in (("slots", SLOTS, "%in"), ("bits", BITS, "%false")):
            self.write(scope, f"%own_{stem} = memref.alloca() : {type_}")
            self.write(scope, f"%global_{stem} = memref.get_global @{stem} : {type_}")
            for array, index in product(self.arrays[: 1 + is_entry], range(2)):
                self.write(scope, f"memref.store {first}, %{array}_{stem}[%c{index}] : {type_}")

    def write(self, scope, line):
        self.lines.append("  " * (scope.depth + 1) + line)

    def fresh(self, stem):
        return f"{stem}{next(self.numbers)}"

    def recent(self, names):
        return names[-1 - min(int(self.chance.expovariate(0.5)), len(names) - 1)]

    def pair(self, scope):
        flag = self.chance.choice(["%true", "%false", self.recent(scope.flags)])
        return f"{self.recent(scope.buffers)}, {flag}"

    def leave(self, scope, terminator):
        self.write(scope, f"{terminator} {self.pair(scope)} : {M}, i1")

    def define(self, scope, names, text):
        names.append(self.fresh("%v"))
        self.write(scope, f"{names[-1]} = {text}")

    def define_pair(self, scope, text):
        buffer, flag = self.fresh("%v"), self.fresh("%f")
        self.write(scope, f"{buffer}, {flag} = {text}")
        return buffer, flag

    def kinds(self, scope):
        kinds = [self.allocate, self.allocate, self.use, self.alias, self.condition]
        kinds += [self.free, self.free] * self.frees
        kinds += [self.store, self.store, self.load, self.load, self.indirect_call] * self.memory
        kinds += [self.branch, self.counted_loop, self.while_loop] * (scope.depth < 2)
        kinds += [self.diamond, self.loop_of_blocks] * (scope.depth == 0)
        return kinds

    def statements(self, scope):
        kinds = self.kinds(scope)
        for _ in range(self.chance.randint(1, 5 - scope.depth)):
            self.chance.choice(kinds)(scope)

    def allocate(self, scope):
        ways = [f"memref.alloc() : {M}"] * 4 + [
            f"bufferization.clone {self.recent(scope.buffers)} : {M} to {M}"
        ]
        self.define(
            scope, scope.buffers, self.chance.choice([*ways, f"memref.get_global {self.table} : {M}"])
        )
        self.write(scope, f"func.call @use({scope.buffers[-1]}) : ({M}) -> ()")

    def use(self, scope):
        self.write(scope, f"func.call @use({self.recent(scope.buffers)}) : ({M}) -> ()")

    def alias(self, scope):
        first, second = self.recent(scope.buffers), self.recent(scope.buffers)
        ways = [
            f"memref.cast {first} : {M} to {M}",
            f"arith.select {self.recent(scope.flags)}, {first}, {second} : {M}",
        ]
        self.define(scope, scope.buffers, self.chance.choice(ways))

    def places(self, scope):
        array, index = self.chance.choice(self.arrays), self.chance.choice([0, 0, 1])
        return f"%{array}_slots[%c{index}] : {SLOTS}", f"%{array}_bits[%c{index}] : {BITS}"

    def store(self, scope):
        for value, place in zip(self.pair(scope).split(", "), self.places(scope), strict=True):
            self.write(scope, f"memref.store {value}, {place}")

    def load(self, scope):
        for names, place in zip((scope.buffers, scope.flags), self.places(scope), strict=True):
            self.define(scope, names, f"memref.load {place}")

    def condition(self, scope):
        first, second = self.recent(scope.flags), self.chance.choice([*scope.flags, "%true"])
        predicate = self.chance.choice(["eq", "ne", "slt", "sgt"])
        ways = [
            f"arith.{self.chance.choice(['andi', 'ori', 'xori'])} {first}, {second} : i1",
            f"arith.cmpi {predicate}, {self.recent(scope.integers)}, %c{self.chance.randrange(1, 3)} : index",
        ]
        self.define(scope, scope.flags, self.chance.choice(ways))

    def free(self, scope):
        first, second, retained = (self.recent(scope.buffers) for _ in range(3))
        flag, other = self.recent(scope.flags), self.chance.choice([*scope.flags, "%true"])
        match self.chance.randrange(3):
            case 0:
                self.write(scope, f"memref.dealloc {first} : {M}")
            case 1:
                self.write(scope, f"bufferization.dealloc ({first} : {M}) if ({flag})")
            case 2:
                listed = f"({first}, {second} : {M}, {M}) if ({flag}, {other})"
                self.write(scope, f"bufferization.dealloc {listed} retain ({retained} : {M})")

    def call(self, scope, callee):
        arguments = [self.recent(scope.flags), self.recent(scope.flags), "%n", self.recent(scope.buffers)]
        types = f"i1, i1, index, {M}" + f", {SLOTS}, {BITS}" * self.memory
        arguments += ["%own_slots", "%own_bits"] * self.memory
        text = f"func.call {callee}({', '.join(arguments)}) : ({types}) -> ({M}, i1)"
        self.adopt(scope, self.define_pair(scope, text))
        if self.memory:
            self.load(scope)

    def indirect_call(self, scope):
        functions, type_ = [], f"({M}) -> ()"
        for name in ("@read", "@drop" if self.frees else "@read"):
            self.define(scope, functions, f"func.constant {name} : {type_}")
        self.define(
            scope, functions, f"arith.select {self.recent(scope.flags)}, {', '.join(functions)} : {type_}"
        )
        callee, buffer = self.chance.choice(functions), self.recent(scope.buffers)
        self.write(scope, f"func.call_indirect {callee}({buffer}) : {type_}")

    def adopt(self, scope, pair):
        scope.buffers.append(pair[0])
        scope.flags.append(pair[1])

    def body(self, inner, terminator="scf.yield"):
        self.statements(inner)
        self.leave(inner, terminator)

    def branch(self, scope):
        results = self.define_pair(scope, f"scf.if {self.recent(scope.flags)} -> ({M}, i1) {{")
        self.body(scope.inner())
        self.write(scope, "} else {")
        self.body(scope.inner())
        self.write(scope, "}")
        self.adopt(scope, results)

    def carried(self, scope):
        names = self.fresh("%it"), self.fresh("%own"), self.fresh("%i")
        first, second = self.pair(scope).split(", ")
        return names, f"{names[0]} = {first}, {names[1]} = {second}"

    def counted_loop(self, scope, bound=None):
        (buffer, flag, counter), initial = self.carried(scope)
        bound = bound or self.chance.choice(["%n", "%n", "%c1", "%c2", "%c3"])
        header = f"scf.for {counter} = %c0 to {bound} step %c1 iter_args({initial}) -> ({M}, i1) {{"
        results = self.define_pair(scope, header)
        self.body(scope.inner([buffer], [flag], [counter]))
        self.write(scope, "}")
        self.adopt(scope, results)

    def while_loop(self, scope):
        (buffer, flag, counter), initial = self.carried(scope)
        results, more, following = (
            (self.fresh("%v"), self.fresh("%f")),
            self.fresh("%more"),
            self.fresh("%next"),
        )
        types, inner = f"{M}, i1, index", scope.inner([buffer], [flag], [counter])
        header = f"scf.while ({initial}, {counter} = %c0) : ({types}) -> ({types}) {{"
        self.write(scope, f"{', '.join(results)}, {self.fresh('%last')} = {header}")
        self.write(inner, f"{more} = arith.cmpi slt, {counter}, %n : index")
        self.write(inner, f"scf.condition({more}) {buffer}, {flag}, {counter} : {types}")
        self.write(scope, "} do {")
        self.write(scope, f"^bb0({buffer}: {M}, {flag}: i1, {counter}: index):")
        self.statements(inner)
        self.write(inner, f"{following} = arith.addi {counter}, %c1 : index")
        self.write(inner, f"scf.yield {self.pair(inner)}, {following} : {types}")
        self.write(scope, "}")
        self.adopt(scope, results)

    def diamond(self, scope):
        side, join, results = self.fresh("^side"), self.fresh("^join"), (self.fresh("%v"), self.fresh("%f"))
        self.write(
            scope, f"cf.cond_br {self.recent(scope.flags)}, {side}, {join}({self.pair(scope)} : {M}, i1)"
        )
        self.lines.append(f"{side}:")
        self.statements(inner := scope.inner())
        self.write(scope, f"cf.br {join}({self.pair(inner)} : {M}, i1)")
        self.lines.append(f"{join}({results[0]}: {M}, {results[1]}: i1):")
        self.adopt(scope, results)

    def loop_of_blocks(self, scope):
        head, body, done, more, following = map(self.fresh, ("^head", "^body", "^done", "%more", "%next"))
        buffer, flag, counter = self.fresh("%it"), self.fresh("%own"), self.fresh("%i")
        self.write(scope, f"cf.br {head}({self.pair(scope)}, %c0 : {M}, i1, index)")
        self.lines.append(f"{head}({buffer}: {M}, {flag}: i1, {counter}: index):")
        self.write(scope, f"{more} = arith.cmpi slt, {counter}, %n : index")
        self.write(scope, f"cf.cond_br {more}, {body}, {done}")
        self.lines.append(f"{body}:")
        self.statements(inner := scope.inner([buffer], [flag], [counter]))
        self.write(scope, f"{following} = arith.addi {counter}, %c1 : index")
        self.write(scope, f"cf.br {head}({self.pair(inner)}, {following} : {M}, i1, index)")
        self.lines.append(f"{done}:")
        self.adopt(scope, (buffer, flag))
