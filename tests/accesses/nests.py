"""Random loop nests over memrefs, and a machine that runs them element by element."""

import operator
import random
from dataclasses import dataclass, field
from itertools import count, product

from interpreter import Machine, width_of, wrapped

from memlint.dialects import spelling, subscripts
from memlint.syntax.parser import parse
from memlint.syntax.source import Source

VIEW = "memref<?xf32, strided<[?], offset: ?>>"
PLAIN = "memref<?xf32>"
LANES = 3


class Writer:
    """Writes @entry(%n, %flag). If it is closed, nothing depends on those."""

    def __init__(self, seed, is_closed):
        self.random = random.Random(seed)
        self.is_closed = is_closed
        self.names = count()
        self.lines = []
        self.functions = ["func.func private @sink(f32)", f"func.func private @drain(vector<{LANES}xf32>)"]

    def text(self):
        self.emit("%x = arith.constant 1.0 : f32")
        views = []
        for _ in range(2):
            size = self.constant(self.random.randint(5, 9))
            if not self.is_closed and self.random.random() < 0.7:
                size = self.binary("addi", "%n", self.constant(self.random.randint(0, 2)))
            views.append(
                self.value(
                    f"memref.cast {self.value(f'memref.alloca({size}) : {PLAIN}')} : {PLAIN} to {VIEW}"
                )
            )
        for _ in range(self.random.randint(3, 5)):
            self.statement(views, [], 3)
        body = ["func.func @entry(%n: index, %flag: i1) {", *self.lines, "return", "}"]
        return "\n".join([*self.functions, *body])

    def emit(self, line):
        self.lines.append(line)

    def name(self):
        return f"%v{next(self.names)}"

    def value(self, definition):
        self.emit(f"{(name := self.name())} = {definition}")
        return name

    def constant(self, number):
        return self.value(f"arith.constant {number} : index")

    def binary(self, name, left, right):
        return self.value(f"arith.{name} {left}, {right} : index")

    def size(self, view):
        return self.value(f"memref.dim {view}, {self.constant(0)} : {VIEW}")

    def index(self, counters):
        if not counters:
            return self.constant(self.random.randint(0, 4))
        index, roll = self.random.choice(counters[-2:]), self.random.random()
        if roll < 0.3:
            name = self.random.choice(
                ["addi", "subi", "muli", "divsi", "remsi", "ceildivsi", "minsi", "maxsi"]
            )
            return self.binary(name, index, self.constant(self.random.randint(1, 3)))
        if roll < 0.37:
            return self.wrapping(index)
        return self.binary(self.random.choice(["addi", "subi"]), index, counters[0]) if roll < 0.45 else index

    def wrapping(self, index):
        """By way of a narrow integer."""
        type_ = self.random.choice(["i3", "i4"])
        narrow = self.value(f"arith.index_cast {index} : index to {type_}")
        number = self.value(f"arith.constant {self.random.randint(-3, 3)} : {type_}")
        narrow = self.value(f"arith.{self.random.choice(['addi', 'muli'])} {narrow}, {number} : {type_}")
        return self.value(f"arith.index_cast{self.random.choice(['', 'ui'])} {narrow} : {type_} to index")

    def statement(self, views, counters, depth):
        kinds = [self.store] * 4 + [self.use] * 2 + [self.move, self.copy, self.vector, self.fill]
        nested = [self.counted] * 4 + [self.branch, self.tile, self.repeated, self.blocks, self.carried]
        nested += [self.parallel, self.unsigned]
        if depth and self.random.random() < (0.35 if counters else 0.85):
            self.random.choice(nested)(views, counters, depth - 1)
        else:
            self.random.choice(kinds)(views, counters)

    def body(self, views, counters, depth):
        for _ in range(self.random.randint(1, 2)):
            self.statement(views, counters, depth)

    def load(self, views, counters):
        return self.value(f"memref.load {self.random.choice(views)}[{self.index(counters)}] : {VIEW}")

    def store(self, views, counters, value="%x"):
        self.emit(f"memref.store {value}, {self.random.choice(views)}[{self.index(counters)}] : {VIEW}")

    def use(self, views, counters):
        self.emit(f"func.call @sink({self.load(views, counters)}) : (f32) -> ()")

    def move(self, views, counters):
        self.store(views, counters, self.load(views, counters))

    def slice(self, view, offset, size):
        stride = self.random.choice([1, 1, 2])
        return self.value(f"memref.subview {view}[{offset}] [{size}] [{stride}] : {VIEW} to {VIEW}")

    def copy(self, views, counters):
        size = self.constant(self.random.randint(1, 3))
        source, target = (
            self.slice(it, self.index(counters), size) for it in self.random.sample(views[:2], 2)
        )
        self.emit(f"memref.copy {source}, {target} : {VIEW} to {VIEW}")

    def fill(self, views, counters):
        length = self.constant(self.random.randint(1, 4))
        part = self.slice(self.random.choice(views), self.index(counters), length)
        self.emit(f"linalg.fill ins(%x : f32) outs({part} : {VIEW})")

    def vector(self, views, counters):
        view, index, type_ = self.random.choice(views), self.index(counters), f"vector<{LANES}xf32>"
        mask = self.value(f"vector.create_mask {self.index(counters)} : vector<{LANES}xi1>")
        index = self.binary("maxsi", index, self.constant(0))
        if self.random.random() < 0.5:
            value = self.value(f"vector.broadcast %x : f32 to {type_}")
            self.emit(f"vector.transfer_write {value}, {view}[{index}], {mask} : {type_}, {VIEW}")
        else:
            value = self.value(f"vector.transfer_read {view}[{index}], %x, {mask} : {VIEW}, {type_}")
            self.emit(f"func.call @drain({value}) : ({type_}) -> ()")

    def bounds(self, views, counters):
        lower = self.random.choice([self.constant(0)] * 3 + [self.constant(1), *counters[-1:]])
        upper = self.size(self.random.choice(views)) if self.random.random() < 0.8 else self.index(counters)
        return lower, upper, self.constant(self.random.choice([1, 1, 1, 2, 3]))

    def compare(self, left, right, predicates):
        return self.value(f"arith.cmpi {self.random.choice(predicates)}, {left}, {right} : index")

    def counted(self, views, counters, depth):
        lower, upper, step = self.bounds(views, counters)
        self.emit(f"scf.for {(counter := self.name())} = {lower} to {upper} step {step} {{")
        self.body(views, [*counters, counter], depth)
        self.emit("}")

    def parallel(self, views, counters, _):
        lower, upper, step = self.bounds(views, counters)
        self.emit(f"scf.parallel ({(counter := self.name())}) = ({lower}) to ({upper}) step ({step}) {{")
        self.random.choice([self.store, self.use])(views, [*counters, counter])
        self.emit("}")

    def unsigned(self, views, counters, depth):
        """Its upper bound would be negative if it had a sign."""
        numbers = self.random.randint(0, 5), self.random.randint(-8, -5), 1
        lower, upper, step = (self.value(f"arith.constant {it} : i4") for it in numbers)
        self.emit(f"scf.for unsigned {(counter := self.name())} = {lower} to {upper} step {step} : i4 {{")
        self.body(views, [*counters, self.value(f"arith.index_castui {counter} : i4 to index")], depth)
        self.emit("}")

    def carried(self, views, counters, depth):
        lower, upper, step = self.bounds(views, counters)
        counter, argument, first = self.name(), self.name(), self.index(counters)
        head = f"scf.for {counter} = {lower} to {upper} step {step}"
        last = self.value(f"{head} iter_args({argument} = {first}) -> (index) {{")
        self.body(views, [*counters, argument], depth)
        following = self.binary("addi", self.random.choice([counter, argument]), self.constant(1))
        self.lines += [f"scf.yield {following} : index", "}"]
        self.store(views, [last])

    def tile(self, views, counters, depth):
        view, counter, step = self.random.choice(views), self.name(), self.constant(self.random.randint(2, 4))
        zero, size = self.constant(0), self.size(view)
        self.emit(f"scf.for {counter} = {zero} to {size} step {step} {{")
        length = self.binary("minsi", step, self.binary("subi", size, counter))
        tile = self.slice(view, counter, length if self.random.random() < 0.8 else step)
        self.counted([*views, tile, tile], [], depth)
        self.emit("}")

    def branch(self, views, counters, depth):
        flag = self.compare(self.index(counters), self.size(views[0]), ["slt", "ult", "sgt", "eq", "ne"])
        self.emit(f"scf.if {'%flag' if not self.is_closed and self.random.random() < 0.3 else flag} {{")
        self.body(views, counters, depth)
        self.emit("} else {")
        self.statement(views, counters, 0)
        self.emit("}")

    def repeated(self, views, counters, depth):
        lower, upper, step = self.bounds(views, counters)
        goes_up = self.random.random() < 0.6
        first = lower if goes_up else self.binary("subi", upper, step)
        tested, counter = self.name(), self.name()
        last = self.value(f"scf.while ({tested} = {first}) : (index) -> index {{")
        if self.random.random() < 0.3:
            self.store(views, [tested])
        flag = (
            self.compare(tested, upper, ["slt"]) if goes_up else self.compare(tested, lower, ["sge", "sgt"])
        )
        self.lines += [f"scf.condition({flag}) {tested} : index", "} do {", f"^bb0({counter}: index):"]
        self.body(views, [*counters, counter], depth)
        following = self.binary("addi" if goes_up else "subi", counter, step)
        self.lines += [f"scf.yield {following} : index", "}"]
        if self.random.random() < 0.3:
            self.store(views, [last])

    def blocks(self, views, counters, depth):
        """A call of a function that is a loop of blocks, with its test at the top or at the bottom."""
        bounds, name = self.bounds(views, counters), f"@f{next(self.names)}"
        operands = [*dict.fromkeys([*bounds, *views]), "%x", "%flag"]
        types = [VIEW if it in views else {"%x": "f32", "%flag": "i1"}.get(it, "index") for it in operands]
        self.emit(f"func.call {name}({', '.join(operands)}) : ({', '.join(types)}) -> ()")
        caller, counter, (lower, upper, step) = self.lines, self.name(), bounds
        parameters = ", ".join(map(": ".join, zip(operands, types, strict=True)))
        self.lines = [
            f"func.func private {name}({parameters}) {{",
            f"cf.br ^head({lower} : index)",
            f"^head({counter}: index):",
        ]
        if at_top := self.random.random() < 0.6:
            self.lines += [f"cf.cond_br {self.compare(counter, upper, ['slt'])}, ^body, ^done", "^body:"]
        self.body(views, [counter], depth)
        following = self.binary("addi", counter, step)
        if at_top:
            self.emit(f"cf.br ^head({following} : index)")
        else:
            self.emit(
                f"cf.cond_br {self.compare(following, upper, ['sge'])}, ^done, ^head({following} : index)"
            )
        self.functions += [*self.lines, "^done:", "return", "}"]
        self.lines = caller


def divide(left, right):
    return int(left / right)


ARITHMETIC = {
    "arith.divsi": divide,
    "arith.remsi": lambda left, right: left - right * divide(left, right),
    "arith.ceildivsi": lambda left, right: -(-left // right),
    "arith.minsi": min,
    "arith.maxsi": max,
}
PREDICATES = {"sge": operator.ge, "ult": lambda left, right: left % 2**64 < right % 2**64}


@dataclass
class Element:
    """A float, which may have been unwritten where it was loaded."""

    line: int = 0
    is_blank: bool = False
    is_copy: bool = False


@dataclass(eq=False)
class Window:
    size: int
    capacity: int
    cells: dict = field(default_factory=dict)
    offset: int = 0
    stride: int = 1


class ElementMachine(Machine):
    """It goes on after an access out of bounds, as if the buffer had no ends."""

    def check(self, op, window, index):
        if not 0 <= index < window.size:
            self.faults.add(("out-of-bounds", self.line(op)))
        return window.offset + index * window.stride

    def load(self, op, window, index):
        cell = self.check(op, window, index)
        stored = window.cells.get(cell)
        is_blank = stored.is_blank if stored else 0 <= cell < window.capacity
        return Element(self.line(op), is_blank, is_copy=bool(stored))

    def store(self, op, window, index, element):
        window.cells[self.check(op, window, index)] = element

    def operation(self, op, operands, env):
        match op.name, operands:
            case name, _ if name in ARITHMETIC:
                return [ARITHMETIC[name](*operands)]
            case "arith.cmpi", _ if spelling.predicate(op) in PREDICATES:
                return [PREDICATES[spelling.predicate(op)](*operands)]
            case "arith.constant", _ if spelling.constant(op) is None:
                return [Element()]
            case "memref.alloca", [size]:
                return [Window(size, size)]
            case "memref.dim", [window, _]:
                return [window.size]
            case "memref.load", [window, index]:
                return [self.load(op, window, index)]
            case "memref.store", [element, window, index]:
                self.store(op, window, index, element)
            case "memref.subview", [window, offset, size]:
                [[stride]] = subscripts.mixed_lists(op, "static_strides")
                for index in range(size):
                    self.check(op, window, offset + index * stride)
                start = window.offset + offset * window.stride
                return [Window(size, window.capacity, window.cells, start, stride * window.stride)]
            case "arith.muli", [left, right]:
                return [wrapped(left * right, width_of(op))]
            case "arith.index_cast", [number]:
                return [wrapped(number, spelling.written_types(op)[-1].width or 64)]
            case "arith.index_castui", [number]:
                return [number % 2 ** spelling.written_types(op)[0].width]
            case "linalg.fill", [element, window]:
                for index in range(window.size):
                    self.store(op, window, index, element)
            case "scf.parallel", bounds:
                for counter in range(*bounds):
                    self.region(op.regions[0], [counter], env)
            case "memref.copy", [source, target]:
                for index in range(source.size):
                    self.store(op, target, index, self.load(op, source, index))
            case "vector.create_mask" | "vector.broadcast", [operand]:
                return [operand]
            case "vector.transfer_read", [window, index, _, mask]:
                return [[self.load(op, window, it) for it in self.lanes(window, index, mask)]]
            case "vector.transfer_write", [element, window, index, mask]:
                for it in self.lanes(window, index, mask):
                    self.store(op, window, it, element)
            case "func.call", [used]:
                for element in used if isinstance(used, list) else [used]:
                    if element.is_blank:
                        self.faults.add(("copied" if element.is_copy else "uninitialized-read", element.line))
            case _:
                return super().operation(op, operands, env)
        return []

    def lanes(self, window, index, mask):
        return range(index, min(index + min(mask, LANES), window.size))


def runs(text, sizes):
    """The faults of each run, by its inputs. A read of a copy of an unwritten element counts as "copied"."""
    [module] = parse(text)
    functions = {spelling.symbol(op): op for op in module.functions}
    found = {}
    for inputs in product(sizes, (False, True)):
        found[inputs] = set()
        machine = ElementMachine(Source("", text), functions, found[inputs])
        machine.region(functions["entry"].regions[0], inputs, {})
    return found
