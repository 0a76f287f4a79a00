"""Runs @entry on concrete inputs. It shares the parser with memlint, and nothing of the analysis."""

import operator
from dataclasses import dataclass, field
from itertools import product

from memlint.dialects import spelling
from memlint.syntax.parser import parse
from memlint.syntax.source import Source

MAX_COUNT = 5
ARITHMETIC = {
    "arith.addi": operator.add,
    "arith.subi": operator.sub,
    "arith.andi": operator.and_,
    "arith.ori": operator.or_,
    "arith.xori": operator.xor,
    "arith.select": lambda condition, first, second: first if condition else second,
    "memref.cast": lambda buffer: buffer,
    "memref.extract_aligned_pointer_as_index": lambda buffer: buffer,
}
PREDICATES = {"eq": operator.eq, "ne": operator.ne, "slt": operator.lt, "sgt": operator.gt}


@dataclass(eq=False)
class Buffer:
    # Of the allocation, and of each call that handed it up. A leak is reported at the last.
    lines: tuple = ()
    # It is a global, or on the stack.
    is_static: bool = False
    is_freed: bool = False
    # What has been stored, by its indices.
    cells: dict = field(default_factory=dict)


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


def histories(text):
    """The same with a tuple of lines, which for a leak are the buffer's."""
    [module] = parse(text)
    functions = {op.head.symbols[0]: op for op in module.functions}
    choices = {"i1": (False, True), "index": range(MAX_COUNT + 1)}
    faults = set()
    parameters = spelling.function_type(functions["entry"]).inputs
    for inputs in product(*(choices.get(type_.text, [None]) for type_ in parameters)):
        machine = Machine(Source("", text), functions, faults)
        machine.run_entry([Buffer() if value is None else value for value in inputs])
    return faults


class Machine:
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
        self.faults |= {("leak", b.lines) for b in self.heap if not b.is_freed and b not in kept}

    def outliving(self, arguments, results):
        """The buffers that a caller can still get at."""
        return reachable([*results, *arguments, *self.globals.values()])

    def line(self, op):
        return self.source.line_of(op.start)

    def use(self, op, values):
        if any(isinstance(value, Buffer) and value.is_freed for value in values):
            self.faults.add(("use-after-free", (self.line(op),)))

    def free(self, op, buffer):
        if buffer.is_static or buffer.is_freed:
            self.faults.add(("invalid-free" if buffer.is_static else "double-free", (self.line(op),)))
        buffer.is_freed = not buffer.is_static

    def region(self, region, arguments, env):
        """The terminator that leaves the region, and its operands."""
        block = region.blocks[0]
        while True:
            env.update(zip(block.arguments, arguments, strict=True))
            for op in block.operations:
                operands = [env[operand] for operand in op.operands]
                if op.name in ("return", "func.return", "scf.yield", "scf.condition"):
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
                return [ARITHMETIC[name](*operands)]
            case "arith.constant":
                number = spelling.constant(op)
                return [bool(number) if {"true", "false"} & {*op.head.tokens} else number]
            case "arith.cmpi":
                return [PREDICATES[spelling.predicate(op)](*operands)]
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
                for counter in range(*operands[:3]):
                    _, carried = self.region(op.regions[0], [counter, *carried], env)
                return carried
            case "scf.while":
                while (passed := self.region(op.regions[0], operands, env)[1])[0]:
                    _, operands = self.region(op.regions[1], passed[1:], env)
                return passed[1:]
        raise NotImplementedError(op.name)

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
