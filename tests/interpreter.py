"""Runs @entry on concrete inputs. It shares the parser with memlint, and nothing of the analysis."""

import operator
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

from memlint.dialects import spelling
from memlint.syntax.parser import parse
from memlint.syntax.source import Source

MAX_COUNT = 5
ARITHMETIC = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.muli": operator.mul,
    "arith.remui": lambda number, divisor: number % 2**64 % divisor,
    "arith.index_cast": lambda number: number,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.select": lambda condition, first, second: first if condition else second,
    "llvm.select": lambda condition, first, second: first if condition else second,
    "memref.cast": lambda buffer: buffer,
    "memref.extract_aligned_pointer_as_index": lambda buffer: buffer,
}
# A pointer and a flag each take a cell of this many bytes, and the one struct has one of each.
WORD = 8


@dataclass(eq=False)
class Buffer:
    # Of the allocation, and of each call that handed it up. A leak is reported at the last.
    lines: tuple = ()
    # It is a global, or on the stack.
    is_static: bool = False
    is_freed: bool = False
    is_harmed: bool = False
    # What has been stored, by its indices.
    cells: dict = field(default_factory=dict)


class Slice(NamedTuple):
    """A view or a pointer."""

    buffer: Buffer
    start: int
    length: int = 2

    def read(self, count):
        return [self.buffer.cells.get((self.start + at,), 0) for at in range(count)]

    def write(self, values):
        self.buffer.cells.update({(at,): value for at, value in enumerate(values, self.start)})


def sliced(value):
    return value if isinstance(value, Slice) else Slice(value, 0)


def width_of(op):
    return getattr(spelling.written_types(op)[-1], "width", None) or 64


def wrapped(value, width):
    half = 1 << width - 1
    return (value + half) % (2 * half) - half if type(value) is int and width > 1 else value


def reachable(values):
    """The buffers among the values, and those that they hold at any depth."""
    found = [value for value in values if isinstance(value, Buffer)]
    for buffer in found:
        held = () if buffer.is_freed else buffer.cells.values()
        found += [value for value in held if isinstance(value, Buffer) and value not in found]
    return found


def execute(text):
    """The (rule, line) of each fault, over all flags and all counts from 0 to MAX_COUNT."""
    return {(rule, lines[-1]) for rule, lines in histories(text)}


def histories(text, harmed=None):
    """The same with a tuple of lines, which for a leak are the buffer's. `harmed` gets their first."""
    [module] = parse(text)
    functions = {op.head.symbols[0]: op for op in module.functions}
    choices = {"i1": (False, True), "index": range(MAX_COUNT + 1)}
    faults = set()
    parameters = spelling.function_type(functions["entry"]).inputs
    for inputs in product(*(choices.get(type_.text, [None]) for type_ in parameters)):
        machine = Machine(Source("", text), functions, faults)
        machine.frees_anything = harmed is not None
        machine.run_entry([Buffer() if value is None else value for value in inputs])
        if harmed is not None:
            harmed.update(buffer.lines[0] for buffer in machine.heap if buffer.is_harmed)
    return faults


class Machine:
    # What follows an invalid free is undefined, and may be told as if the free had worked.
    frees_anything = False

    def __init__(self, source, functions, faults):
        self.source = source
        self.functions = functions
        self.faults = faults
        self.heap = []
        self.globals = {}

    def run_entry(self, inputs):
        terminator, results = self.region(self.functions["entry"].regions[0], inputs, {})
        self.use(terminator, results)
        kept = self.outliving(inputs, results)
        for buffer in self.heap:
            if not buffer.is_freed and buffer not in kept:
                self.fault("leak", buffer, buffer.lines)

    def fault(self, rule, buffer, lines):
        self.faults.add((rule, lines))
        buffer.is_harmed = True

    def outliving(self, arguments, results):
        """The buffers that a caller can still get at."""
        return reachable([*results, *arguments, *self.globals.values()])

    def line(self, op):
        return self.source.line_of(op.start)

    def use(self, op, values):
        for value in values:
            if isinstance(value, Buffer) and value.is_freed:
                self.fault("use-after-free", value, (self.line(op),))

    def free(self, op, buffer):
        if buffer.is_static or buffer.is_freed:
            self.fault("invalid-free" if buffer.is_static else "double-free", buffer, (self.line(op),))
        buffer.is_freed = self.frees_anything or not buffer.is_static

    def region(self, region, arguments, env):
        """The terminator that leaves the region, and its operands."""
        block = region.blocks[0]
        while True:
            env.update(zip(block.arguments, arguments, strict=True))
            for op in block.operations:
                operands = [env[operand] for operand in op.operands]
                if op.name in (
                    "return",
                    "func.return",
                    "llvm.return",
                    "scf.yield",
                    "scf.reduce",
                    "scf.condition",
                ):
                    return op, operands
                if op.name == "cf.br":
                    block, arguments = op.successors[0], operands
                elif op.name == "cf.cond_br":
                    split = 1 + len(op.successors[0].arguments)
                    block = op.successors[not operands[0]]
                    arguments = operands[1:split] if operands[0] else operands[split:]
                else:
                    env.update(zip(op.results, self.operation(op, operands, env), strict=False))
            if not (block.operations and op.successors):
                return None, []

    def operation(self, op, operands, env):
        match op.name:
            case name if name in ARITHMETIC:
                return [wrapped(ARITHMETIC[name](*operands), width_of(op))]
            case "arith.constant" | "llvm.mlir.constant":
                number = spelling.constant(op)
                return [bool(number) if {"true", "false"} & {*op.head.tokens} else number]
            case "arith.cmpi":
                predicate = spelling.predicate(op)
                sides = [it % 2 ** width_of(op) for it in operands] if predicate[0] == "u" else operands
                return [getattr(operator, predicate[-2:])(*sides)]
            case "cf.assert":
                assert operands[0]
                return []
            case "ub.poison":
                return [self.globals.setdefault(op, Buffer(is_static=True))]
            case "memref.subview":
                start, length = (int(it[1:-1]) for it in op.head.tokens[4:6])
                return [Slice(operands[0], start, length)]
            case "linalg.fill":
                sliced(operands[1]).write([operands[0]] * 2)
                return []
            case "memref.copy" if isinstance(operands[0], Slice):
                operands[1].write(operands[0].read(operands[0].length))
                return []
            case "scf.parallel":
                for counters in product(*map(range, operands[2:4])):
                    self.region(op.regions[0], counters, env)
                return []
            case name if name.startswith("llvm."):
                return self.llvm_operation(op, operands)
            case "func.constant":
                return [self.functions[spelling.symbol(op)]]
            case "memref.alloca":
                return [Buffer(is_static=True)]
            case "memref.load":
                self.use(op, operands[:1])
                return [operands[0].cells[tuple(operands[1:])]]
            case "memref.store":
                self.use(op, operands[1:2])
                operands[1].cells[tuple(operands[2:])] = operands[0]
                return []
            case "memref.copy":
                self.use(op, operands)
                operands[1].cells = dict(operands[0].cells)
                return []
            case "memref.get_global":
                return [self.globals.setdefault(op.head.symbols[0], Buffer(is_static=True))]
            case "memref.alloc" | "bufferization.clone":
                self.use(op, operands)
                self.heap.append(
                    Buffer((self.line(op),), cells=dict(operands[0].cells) if "clone" in op.name else {})
                )
                return self.heap[-1:]
            case "memref.dealloc":
                self.free(op, operands[0])
                return []
            case "bufferization.dealloc":
                return self.dealloc(op, operands)
            case "call" | "func.call":
                return self.call(op, self.functions[spelling.symbol(op)], operands)
            case "call_indirect" | "func.call_indirect":
                return self.call(op, operands[0], operands[1:])
            case "scf.if":
                taken = op.regions[:1] if operands[0] else op.regions[1:]
                return self.region(taken[0], [], env)[1] if taken else []
            case "scf.for":
                carried = operands[3:]
                width = width_of(op) if "unsigned" in op.head.tokens else 0
                for counter in range(*(it % 2**width if width else it for it in operands[:3])):
                    _, carried = self.region(op.regions[0], [wrapped(counter, width or 64), *carried], env)
                return carried
            case "scf.while":
                while (passed := self.region(op.regions[0], operands, env)[1])[0]:
                    _, operands = self.region(op.regions[1], passed[1:], env)
                return passed[1:]
        raise NotImplementedError(op.name)

    def llvm_operation(self, op, operands):
        is_pair = any("struct" in token for token in op.head.tokens)
        match op.name.removeprefix("llvm."), operands:
            case "mlir.zero" | "mlir.undef", _:
                return [[0, 0] if is_pair else 0]
            case "mlir.addressof", _:
                return [self.globals.setdefault(op.head.symbols[0], Buffer(is_static=True))]
            case "alloca", _:
                return [Buffer(is_static=True)]
            case "getelementptr", [pointer, *index]:
                buffer, start, _ = sliced(pointer)
                return [Slice(buffer, start + (2 * index[0] if index else 1))]
            case "insertvalue", [member, pair]:
                return [[pair[0], member] if spelling.positions(op)[0] else [member, pair[1]]]
            case "extractvalue", [pair]:
                return [bool(pair[1]) if spelling.positions(op)[0] else pair[0]]
            case "load", [pointer]:
                self.use(op, [pointer])
                pair = sliced(pointer).read(2) if pointer else [0, 0]
                return [pair if is_pair else pair[0]]
            case "store", [value, pointer]:
                sliced(pointer).write(value if is_pair else [value])
            case "intr.memset", [target, _, length]:
                sliced(target).write([0] * (length // WORD))
            case "intr.memcpy", [target, source, length]:
                target.write(source.read(length // WORD))
            case "call", [_, _] if spelling.symbol(op) == "calloc":
                self.heap.append(Buffer((self.line(op),)))
                return self.heap[-1:]
            case "call", [pointer]:
                if pointer:
                    self.free(op, pointer)
            case "call", [by_value, flag]:
                sliced(copy := Buffer(is_static=True)).write(by_value.read(2))
                return self.call(op, self.functions[spelling.symbol(op)], [copy, flag])
            case _:
                raise NotImplementedError(op.name)
        return []

    def dealloc(self, op, operands):
        count = sum(isinstance(operand, bool) for operand in operands)
        listed, conditions, retained = operands[:count], operands[count : 2 * count], operands[2 * count :]
        for index, buffer in enumerate(listed):
            if conditions[index] and buffer not in retained + listed[:index]:
                self.free(op, buffer)
        return [
            any(c and m is buffer for m, c in zip(listed, conditions, strict=True)) for buffer in retained
        ]

    def call(self, op, callee, operands):
        if not callee.regions:
            self.use(op, operands)
            return []
        older = len(self.heap)
        _, results = self.region(callee.regions[0], operands, {})
        kept = self.outliving(operands, results)
        for buffer in self.heap[older:]:
            if buffer in kept:
                buffer.lines += (self.line(op),)
        return results
