"""Random programs whose frees hang on arithmetic, each with a model that runs it on every input.

The model has its own arithmetic. The inputs are kept small by a test in the program, or by their type.
"""

from itertools import count, product
from random import Random

M = "memref<f32>"
LOW, HIGH = -5, 14


def _signed(number, width):
    number &= (1 << width) - 1
    return number - (number >> width - 1 << width)


def _towards_zero(a, b):
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


# Each is given both operands, and a function that reads one as unsigned.
BY_CONSTANT = {
    "addi": lambda a, b, u: a + b,
    "subi": lambda a, b, u: a - b,
    "muli": lambda a, b, u: a * b,
    "divsi": lambda a, b, u: _towards_zero(a, b),
    "divui": lambda a, b, u: u(a) // u(b),
    "floordivsi": lambda a, b, u: a // b,
    "ceildivsi": lambda a, b, u: -(-a // b),
    "ceildivui": lambda a, b, u: -(-u(a) // u(b)),
    "remsi": lambda a, b, u: a - b * _towards_zero(a, b),
    "remui": lambda a, b, u: u(a) % u(b),
    "minsi": lambda a, b, u: min(a, b),
    "maxsi": lambda a, b, u: max(a, b),
    "minui": lambda a, b, u: min(u(a), u(b)),
    "maxui": lambda a, b, u: max(u(a), u(b)),
    "andi": lambda a, b, u: a & b,
    "ori": lambda a, b, u: a | b,
    "xori": lambda a, b, u: a ^ b,
    "shli": lambda a, b, u: a << b,
    "shrsi": lambda a, b, u: a >> b,
    "shrui": lambda a, b, u: u(a) >> b,
}
# On a negative index these give numbers so large that a sum or a product could overflow.
_HUGE = ("divui", "ceildivui", "shrui")
AFFINE_PAIRS = ("addi", "subi", "minsi", "maxsi", "minui", "maxui")
OTHER_PAIRS = ("muli", "andi", "ori", "xori")
RELATIONS = {
    "eq": int.__eq__,
    "ne": int.__ne__,
    "lt": int.__lt__,
    "le": int.__le__,
    "gt": int.__gt__,
    "ge": int.__ge__,
}


class Program:
    """Writing a statement gives a function that runs it on a state: numbers by name, and the faults."""

    def __init__(self, seed, type_="index", is_affine=True, has_loops=False, has_calls=False):
        self.random = Random(seed)
        self.type, self.width = type_, 64 if type_ == "index" else int(type_[1:])
        self.pairs = AFFINE_PAIRS if is_affine else AFFINE_PAIRS + OTHER_PAIRS * 2
        self.has_loops, self.has_calls = has_loops, has_calls
        self.serials, self.lines, self.callees = count(), [], []
        self.run = self._statements(["%x", "%y"][: self.random.choice((1, 1, 2))], depth=0)

    @property
    def text(self):
        t, guards = self.type, []
        for name in ("x", "y"):
            guards += [
                f"%{name}_low = arith.cmpi sge, %{name}, %low : {t}",
                f"%{name}_high = arith.cmpi sle, %{name}, %high : {t}",
                f"%{name}_fits = arith.andi %{name}_low, %{name}_high : i1",
            ]
        low, high = self._limits()
        return "\n".join(
            [
                *self.callees,
                f"func.func @entry(%x: {t}, %y: {t}) {{",
                f"%low = arith.constant {low} : {t}",
                f"%high = arith.constant {high} : {t}",
                *guards,
                "%fits = arith.andi %x_fits, %y_fits : i1",
                "scf.if %fits {",
                f"%buffer = memref.alloc() : {M}",
                *self.lines,
                "}\nreturn\n}\n",
            ]
        )

    def _limits(self):
        return max(LOW, -(1 << self.width - 1)), min(HIGH, (1 << self.width - 1) - 1)

    def faults(self):
        found, (low, high) = set(), self._limits()
        for x, y in product(range(low, high + 1), repeat=2):
            state = {"%x": x, "%y": y, "is_freed": False, "faults": found}
            self.run(state)
            found.update(() if state["is_freed"] else ["leak"])
        return found

    def _define(self, op):
        self.lines.append(f"{(name := f'%v{next(self.serials)}')} = {op}")
        return name

    def _constant(self, number):
        return self._define(f"arith.constant {number} : {self.type}"), lambda state: number

    def _unsigned(self, number):
        return number % (1 << self.width)

    def _integer(self, names, depth):
        choice = self.random.choice
        if not depth or self.random.random() < 0.35:
            name = choice([*names, names[-1]])
            return name, lambda state: state[name]
        left, left_value = self._integer(names, depth - 1)
        if self.random.random() < 0.75:
            op = choice([it for it in BY_CONSTANT if self.width < 32 or it not in _HUGE])
            right, right_value = self._constant(choice((1, 2, 3) if op[:2] == "sh" else (1, 2, 2, 3, 4, -2)))
        else:
            op, (right, right_value) = choice(self.pairs), self._integer(names, depth - 1)
        name = self._define(f"arith.{op} {left}, {right} : {self.type}")
        compute = BY_CONSTANT[op]
        return name, lambda s: _signed(compute(left_value(s), right_value(s), self._unsigned), self.width)

    def _condition(self, names):
        relation = self.random.choice([*RELATIONS, "eq"])
        sign = "" if relation in ("eq", "ne") else self.random.choice("sssu")
        left, left_value = self._integer(names, 2)
        is_fixed = self.random.random() < 0.7
        right, right_value = (
            self._constant(self.random.randint(0, 5)) if is_fixed else self._integer(names, 1)
        )
        read = self._unsigned if sign == "u" else int
        name = self._define(f"arith.cmpi {sign}{relation}, {left}, {right} : {self.type}")
        return name, lambda state: RELATIONS[relation](read(left_value(state)), read(right_value(state)))

    def _statements(self, names, depth):
        kinds = [self._guarded] * 2 + [self._loop] * self.has_loops * 2 + [self._call] * self.has_calls * 2
        number = self.random.choice((2, 2, 3) if not depth else (1, 1, 2))
        runs = [self.random.choice(kinds if depth < 1 else kinds[:1])(names, depth) for _ in range(number)]
        return lambda state: [run(state) for run in runs]

    def _guarded(self, names, depth):
        flag, holds = self._condition(names)
        frees = self.random.random() < 0.75
        action = "memref.dealloc %buffer" if frees else f"%v{next(self.serials)} = memref.load %buffer[]"
        self.lines.append(f"scf.if {flag} {{ {action} : {M} }}")

        def run(state):
            if holds(state):
                if state["is_freed"]:
                    state["faults"].add("double-free" if frees else "use-after-free")
                state["is_freed"] |= frees

        return run

    def _loop(self, names, depth):
        """It starts below zero, so that its bound is not taken for a size."""
        counter, step = f"%i{next(self.serials)}", self.random.choice((1, 1, 2))
        lower, stride = self._constant(-1)[0], self._constant(step)[0]
        is_fixed = self.random.random() < 0.3
        upper, limit = self._constant(self.random.choice((7, 40))) if is_fixed else self._integer(names, 0)
        self.lines.append(f"scf.for {counter} = {lower} to {upper} step {stride} {{")
        body = self._statements([*names, counter], depth + 1)
        self.lines.append("}")

        def run(state):
            for number in range(-1, limit(state), step):
                state[counter] = number
                body(state)

        return run

    def _call(self, names, depth):
        argument, value = self._integer(names, 1)
        callee, outer, self.lines = f"@f{next(self.serials)}", self.lines, []
        body = self._statements(["%p"], depth if self.has_loops and self.random.random() < 0.3 else depth + 1)
        self.callees += [
            f"func.func private {callee}(%buffer: {M}, %p: {self.type}) {{",
            *self.lines,
            "return }",
        ]
        self.lines = [*outer, f"func.call {callee}(%buffer, {argument}) : ({M}, {self.type}) -> ()"]

        def run(state):
            inner = state | {"%p": value(state)}
            body(inner)
            state["is_freed"] = inner["is_freed"]

        return run
