"""Seeded random programs that are free of faults, and in which buffers are cloned and freed in many ways."""

import random
from itertools import count

M = "memref<8xf32>"
PRELUDE = f"""\
func.func private @use({M})
func.func private @drop(%m: {M}) {{
  memref.dealloc %m : {M}
  return
}}
func.func private @hand_over(%m: {M}) -> {M} {{
  %copy = bufferization.clone %m : {M} to {M}
  memref.dealloc %m : {M}
  return %copy : {M}
}}
func.func @entry(%p: i1, %q: i1, %n: index, %in: {M}) {{
%c0 = arith.constant 0 : index
%c1 = arith.constant 1 : index
%true = arith.constant true
"""


def cloning_program(seed):
    writer = Writer(random.Random(seed))
    writer.block(["%in"], depth=0)
    return PRELUDE + "\n".join(writer.lines) + "\nreturn\n}\n"


class Writer:
    def __init__(self, chance):
        self.chance = chance
        self.names = (f"%v{number}" for number in count())
        self.lines = []

    def define(self, text):
        self.lines.append(f"{(name := next(self.names))} = {text}")
        return name

    def block(self, borrowed, depth):
        owned = []
        for _ in range(self.chance.randint(3, 12 - 4 * depth)):
            kinds = [self.allocate, self.clone, self.clone, self.use]
            kinds += [self.free, self.free, self.hand_over] * bool(owned) + [self.swap] * (len(owned) > 1)
            if depth < 2 and self.chance.random() < 0.1:
                loop = f"scf.for {next(self.names)} = %c0 to %n step %c1 {{"
                self.lines.append(self.chance.choice(["scf.if %q {", loop]))
                self.block(borrowed + owned, depth + 1)
                self.lines.append("}")
            elif not depth and self.chance.random() < 0.1:
                self.jump(owned)
            else:
                self.chance.choice(kinds)(borrowed + owned, owned)
        while owned:
            self.use(owned, owned)
            self.free(owned, owned)

    def jump(self, owned):
        label, passed = next(self.names).replace("%", "^"), owned[-1:]
        owned[-1:] = [next(self.names) for _ in passed]
        self.lines.append(f"cf.br {label}" + "".join(f"({buffer} : {M})" for buffer in passed))
        self.lines.append(label + "".join(f"({buffer}: {M})" for buffer in owned[-1:]) + ":")

    def take(self, owned):
        return owned.pop(self.chance.randrange(len(owned)))

    def maybe_cast(self, buffer):
        if self.chance.random() < 0.8:
            return buffer, M
        return self.define(f"memref.cast {buffer} : {M} to memref<?xf32>"), "memref<?xf32>"

    def allocate(self, live, owned):
        owned.append(self.define(f"memref.alloc() : {M}"))
        self.use(owned[-1:], owned)

    def clone(self, live, owned):
        source, type_ = self.maybe_cast(self.chance.choice(live[-3:]))
        owned.append(self.define(f"bufferization.clone {source} : {type_} to {M}"))

    def use(self, live, owned):
        self.lines.append(f"func.call @use({self.chance.choice(live)}) : ({M}) -> ()")

    def hand_over(self, live, owned):
        owned.append(self.define(f"func.call @hand_over({self.take(owned)}) : ({M}) -> {M}"))

    def swap(self, live, owned):
        pair = self.take(owned), self.take(owned)
        owned += [self.define(f"arith.select %p, {a}, {b} : {M}") for a, b in (pair, pair[::-1])]

    def free(self, live, owned):
        buffer = self.take(owned)
        call = f"func.call @drop({buffer}) : ({M}) -> ()"
        direct = "memref.dealloc {} : {}".format(*self.maybe_cast(buffer))
        ways = [
            *[direct] * 5,
            call,
            f"scf.if %p {{\n{direct}\n}} else {{\n{call}\n}}",
            f"bufferization.dealloc ({buffer} : {M}) if (%true)",
        ]
        self.lines.append(self.chance.choice(ways))
