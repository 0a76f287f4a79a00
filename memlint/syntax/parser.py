"""Assembles statements into operations, regions and blocks, and binds names to their definitions."""

import re
from collections.abc import Iterator, Sequence
from itertools import islice

from memlint.ir import Argument, Block, Module, Operation, Problem, Region, Value
from memlint.ir.statement import Statement
from memlint.syntax.boundaries import BARE_OPS
from memlint.syntax.reader import Names, Read, read_statements
from memlint.syntax.recovery import recover
from memlint.syntax.scanner import chunks
from memlint.syntax.statement import with_aliases
from memlint.syntax.tokens import ALIAS, BLOCK, joined

MAX_REGION_DEPTH = 500
MAX_SYNTAX_ERRORS = 50

_STRAY_BRACE = "this '}' closes nothing"
_UNCLOSED_BRACE = "this '{' is never closed"

# These bind region arguments only in ways that the grammar knows, and have no default dialect of their own.
_PLAIN_DIALECTS = ("scf.", "affine.", "async.", "memref.", "shape.assuming", "func", "module", "builtin.")


def parse(text: str) -> Iterator[Module]:
    """The module of each chunk. A separator inside a region that a later chunk closes is only a comment."""
    held: list[Module] = []
    for start, end in chunks(text):
        module = parse_chunk(text, start, end)
        if held and any(error.message == _STRAY_BRACE for error in module.syntax_errors):
            module, held = parse_chunk(text, held[0].start, end), []
        if held or any(error.message == _UNCLOSED_BRACE for error in module.syntax_errors):
            held.append(module)
        else:
            yield module
    yield from held


def parse_chunk(text: str, start: int, end: int) -> Module:
    return _Parser(Module(text, start, end)).run()


class _GivingUp(Exception):
    """At an offset, for a reason."""


class _Scope:
    """A region that is still open."""

    __slots__ = (
        "block",
        "blocks",
        "early_blocks",
        "early_values",
        "names_outside",
        "region",
        "results",
        "shadowed",
    )

    def __init__(self, region: Region, results: Names, names_outside: int) -> None:
        self.region = region
        self.block = region.blocks[0]
        # The names of the owner's results, which come into scope after its last region.
        self.results = results
        # The names that it defines are the last in the parser's table, but for those that it hides.
        self.names_outside = names_outside
        self.shadowed: dict[str, Value] = {}
        self.blocks: dict[str, Block] = {}
        # Names that were used before any definition, each with its first user.
        self.early_values: dict[str, tuple[Value, Block, int]] = {}
        self.early_blocks: dict[str, Operation] = {}


class _Parser:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.values: dict[str, Value] = {}
        self.scope = _Scope(module.body, [], 0)
        self.outer: list[_Scope] = []
        self.own_statements: dict[Statement, Statement] = {}

    def run(self) -> Module:
        try:
            self.read_all()
        except _GivingUp as reason:
            message = f"{reason.args[1]}; the rest of this module is not checked"
            self.module.syntax_errors.append(Problem(reason.args[0], reason.args[0] + 1, message))
            return self.module
        return self.finish()

    def read_all(self) -> None:
        values = self.values
        block, early = self.scope.block, self.scope.early_values
        for statement, names, labels, start, end in read_statements(self.module, self.recover):
            if statement.aliases is not None:
                statement = self.own_statement(statement)
            if not statement.is_plain:
                self.add(statement, names, labels, start, end)
                block, early = self.scope.block, self.scope.early_values
                continue
            # What `add` would do, for nine in ten statements and in half the time.
            first = 1 if statement.result_counts else 0
            count = len(names) - first
            operands: Sequence[Value]
            try:
                if count == 2:
                    operands = values[names[-2]], values[names[-1]]
                elif count == 1:
                    operands = (values[names[-1]],)
                else:
                    operands = [values[name] for name in names[first:]] if count else ()
            except KeyError:
                operands = self.operands_out_of_scope(statement, names[first:], start)
            op = Operation(statement, block, start, end, operands)
            block.operations.append(op)
            if first:
                name = names[0]
                if name in values or name in early:
                    value = self.define(name, op, start)
                else:
                    value = values[name] = Value(name, op)
                op.results = (value,)
            if labels:
                op.successors = self.successors(labels, op)

    def add(self, statement: Statement, names: Names, labels: Names, start: int, end: int) -> None:
        first = statement.shape[0]
        if first == "}":
            self.after_region(statement, names, labels, start, end)
        elif first == BLOCK:
            self.label(statement, names, labels[0], start)
        elif first == ALIAS:
            name, _, *meaning = statement.tokens
            self.module.aliases[name] = joined(meaning).removeprefix("type ")
        else:
            self.operation(statement, names, labels, start, end)

    def own_statement(self, statement: Statement) -> Statement:
        if statement not in self.own_statements:
            self.own_statements[statement] = with_aliases(statement, self.module.aliases)
        return self.own_statements[statement]

    def operation(self, statement: Statement, names: Names, labels: Names, start: int, end: int) -> None:
        block = self.scope.block
        results = len(statement.result_counts)
        op = Operation(statement, block, start, end, [])
        block.operations.append(op)
        if labels:
            op.successors = self.successors(labels, op)
        if not results and "." not in op.name and op.name not in BARE_OPS:
            self.check_bare_name(op)
        if statement.is_function:
            self.module.functions.append(op)
        if statement.opens:
            self.open_region(op, statement, names, names[:results], end)
        elif statement.generic or not statement.is_function:
            op.operands = self.operands_out_of_scope(statement, names[results:], start)
            self.define_results(op, names)

    def operands_out_of_scope(self, head: Statement, names: Names, start: int) -> list[Value]:
        # A declaration in a form that we don't know may name the arguments of a region that it lacks.
        # Past an entry block it is rather a call, and a later block defines them.
        if not (head.generic or head.name.startswith((*_PLAIN_DIALECTS, "call"))) and (
            head.layout.arguments
            or (head.symbols and all(len(it.region.blocks) == 1 for it in (self.scope, *self.outer)))
        ):
            return [value for name in names if (value := self.lookup(name))]
        return [self.use(name, start) for name in names]

    def check_bare_name(self, op: Operation) -> None:
        # A result needs no name. `constant` is no bare op elsewhere, since it also marks a global.
        is_named = op.head.generic or (op.name == "constant" and op.head.symbols)
        if not is_named and (op.parent is None or op.parent.name.startswith(_PLAIN_DIALECTS)):
            message = f"expected an operation such as 'dialect.name', found '{op.name[:40]}'"
            self.module.syntax_errors.append(Problem(op.start, op.start + len(op.name), message))

    def open_region(
        self, op: Operation, statement: Statement, names: Names, results: Names, start: int
    ) -> None:
        if len(self.outer) == MAX_REGION_DEPTH:
            raise _GivingUp(start - 1, f"regions nest more than {MAX_REGION_DEPTH} deep")
        region = Region(op, statement, start)
        # An op that we don't know may bind names in a way of its own, and for all of its regions.
        guessing = not (op.head.generic or op.name.startswith(_PLAIN_DIALECTS))
        inherited = op.regions[0].blocks[0].arguments if guessing and op.regions else ()
        values, bound = self.values, statement.layout.arguments
        used: dict[int | None, Value] = {}
        slots: dict[str, int] = {}
        for slot in range(len(statement.result_counts), len(names)):
            name = names[slot]
            if slot in bound:
                slots.setdefault(name, slot)
            elif name in values:
                used[slot] = values[name]
            elif guessing and not self.lookup(name):
                slots.setdefault(name, slot)
            else:
                used[slot] = self.use(name, op.start)
        op.operands = [*op.operands, *used.values()]
        op.regions = [*op.regions, region]
        self.outer.append(self.scope)
        self.scope = _Scope(region, results, len(values))
        for name, slot in slots.items():
            argument = self.define_argument(name, self.scope.block, op.start, statement, slot)
            argument.initial = used.get(bound.get(slot))
        for value in inherited:
            values.setdefault(value.name, value)

    def after_region(self, statement: Statement, names: Names, labels: Names, start: int, end: int) -> None:
        if not self.outer:
            self.module.syntax_errors.append(Problem(start, start + 1, _STRAY_BRACE))
            return
        self.scope.region.end = start
        op, results = self.close_region()
        op.tail, op.length = statement, end - op.start
        if statement.opens:
            self.open_region(op, statement, names, results, end)
            return
        if len(statement.tokens) > 1:
            op.head = op.head.ended_by(statement)
        if names:
            op.operands = [*op.operands, *(self.use(name, start) for name in names)]
        if labels:
            op.successors = [*op.successors, *self.successors(labels, op)]
        if results:
            self.define_results(op, results)

    def close_region(self) -> tuple[Operation, Names]:
        inner, self.scope = self.scope, self.outer.pop()
        self.forget_names(inner.names_outside)
        if inner.shadowed:
            self.values.update(inner.shadowed)
        op = inner.region.owner
        assert op
        for name, (value, _, start) in inner.early_values.items():
            first, _, _ = self.scope.early_values.setdefault(name, (value, op.block, start))
            if first is not value:
                for user in op.walk():
                    user.operands = [first if operand is value else operand for operand in user.operands]
        if inner.early_blocks:
            self.check_blocks(inner)
        return op, inner.results

    def forget_names(self, kept: int) -> None:
        values = self.values
        if len(values) > 4 * kept:
            outside = list(islice(values.items(), kept))
            values.clear()
            values.update(outside)
        for _ in range(len(values) - kept):
            values.popitem()

    def check_blocks(self, scope: _Scope) -> None:
        for label, user in scope.early_blocks.items():
            self.invalid(label, user.start, f"block {label} is not defined in this region")
        for op in (op for block in scope.region.blocks for op in block.operations):
            if any(it.label in scope.early_blocks for it in op.successors):
                op.successors = ()

    def label(self, statement: Statement, names: Names, label: str, start: int) -> None:
        scope = self.scope
        region = scope.region
        if scope.early_blocks.pop(label, None):
            block = scope.blocks[label]
        elif label in scope.blocks:
            self.invalid(label, start, f"block {label} is defined twice")
            block = Block(region)
        else:
            block = scope.blocks[label] = (
                scope.block if not scope.blocks and region.is_empty else Block(region)
            )
        if block is not region.blocks[0]:
            region.blocks.append(block)
        block.label, block.start, scope.block = label, start, block
        if names:
            block.arguments = []
            for slot, name in enumerate(names):
                self.define_argument(name, block, start, statement, slot)

    def successors(self, labels: Names, op: Operation) -> list[Block]:
        scope = self.scope
        blocks = []
        for label in labels:
            if not (block := scope.blocks.get(label)):
                block = scope.blocks[label] = Block(scope.region, label)
                scope.early_blocks[label] = op
            blocks.append(block)
        return blocks

    def define_results(self, op: Operation, names: Names) -> None:
        op.results = results = []
        for name, count in zip(names, op.head.result_counts, strict=False):
            results.append(self.define(name, op, op.start))
            if count > 1:
                results[-1].name += "#0"
                results += [self.define(f"{name}#{index}", op, op.start) for index in range(1, count)]

    def define_argument(
        self, name: str, block: Block, start: int, statement: Statement, slot: int
    ) -> Argument:
        if name in self.values or name in self.scope.early_values:
            argument = self.define(name, block, start)
            assert isinstance(argument, Argument)
        else:
            argument = self.values[name] = Argument(name, block)
        argument.written = statement, slot
        block.arguments.append(argument)
        return argument

    def define(self, name: str, owner: Operation | Block, start: int) -> Value:
        scope = self.scope
        if name in scope.early_values:
            value, first_user, used_at = scope.early_values.pop(name)
            value.owner = owner
            parent = scope.region.owner
            if first_user is scope.block and parent and parent.name.startswith(("func", "scf.", "affine.")):
                self.invalid(name, used_at, f"{name} is used before it is defined")
        else:
            value = (Argument if isinstance(owner, Block) else Value)(name, owner)
        if previous := self.values.get(name):
            if self.is_defined_here(previous):
                self.invalid(name, start, f"{name} is defined twice")
            elif not self.is_inherited(previous):
                scope.shadowed[name] = previous
        self.values[name] = value
        return value

    def is_inherited(self, value: Value) -> bool:
        """It is an argument of an earlier region of the same op."""
        return isinstance(value.owner, Block) and value.owner.region.owner is self.scope.region.owner

    def is_defined_here(self, value: Value) -> bool:
        block = value.owner.block if isinstance(value.owner, Operation) else value.owner
        return block is not None and block.region is self.scope.region

    def lookup(self, name: str) -> Value | None:
        return self.values.get(name.removesuffix("#0"))

    def use(self, name: str, start: int) -> Value:
        """The value of a name, which a later block may yet define."""
        if value := self.lookup(name):
            return value
        name = name.removesuffix("#0")
        return self.scope.early_values.setdefault(name, (Argument(name, None), self.scope.block, start))[0]

    def invalid(self, name: str, after: int, message: str) -> None:
        found = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.module.text, after, self.module.end)
        self.module.invalid.append(Problem(*(found.span() if found else (after, after + 1)), message))

    def recover(self, start: int) -> Read:
        read, problem = recover(
            self.module.text, start, self.module.end, lambda name: bool(self.lookup(name))
        )
        if problem:
            self.module.syntax_errors.append(problem)
        if len(self.module.syntax_errors) >= MAX_SYNTAX_ERRORS:
            raise _GivingUp(start, "too many syntax errors")
        return read

    def finish(self) -> Module:
        if self.outer:
            if not self.module.syntax_errors:
                brace = self.scope.region.start
                self.module.syntax_errors.append(Problem(brace - 1, brace, _UNCLOSED_BRACE))
            return self.module
        # A statement that did not parse may have been the definition.
        for name, (_, _, start) in self.scope.early_values.items() if not self.module.syntax_errors else ():
            self.invalid(name, start, f"{name} is not defined")
        self.check_blocks(self.scope)
        return self.module
