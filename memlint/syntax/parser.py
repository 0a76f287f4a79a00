"""Assembles statements into operations, regions and blocks, and binds names to their definitions."""

import re
from collections.abc import Iterator

from memlint.ir import Block, Module, Operation, Problem, Region, Value
from memlint.syntax.grammar import Role, ShapeError
from memlint.syntax.recovery import recover
from memlint.syntax.scanner import BARE_OPS, STATEMENT, chunks
from memlint.syntax.statement import Statement, read_statement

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
    return _Parser(text, Module(start, end)).run()


class _Scope:
    """A region that is still open."""

    __slots__ = ("block", "blocks", "early_blocks", "early_values", "region", "results", "shadowed")

    def __init__(self, region: Region, results: list[str]) -> None:
        self.region = region
        self.block = region.blocks[0]
        # The names of the owner's results, which come into scope after its last region.
        self.results = results
        # What each name defined here meant outside.
        self.shadowed: dict[str, Value | None] = {}
        self.blocks: dict[str, Block] = {}
        # Names that were used before any definition, each with its first user.
        self.early_values: dict[str, tuple[Value, Block, int]] = {}
        self.early_blocks: dict[str, Operation] = {}


class _Parser:
    def __init__(self, text: str, module: Module) -> None:
        self.text = text
        self.module = module
        self.values: dict[str, Value] = {}
        self.scope = _Scope(module.body, [])
        self.outer: list[_Scope] = []
        self.own_statements: dict[Statement, Statement] = {}

    def run(self) -> Module:
        text, position, limit = self.text, self.module.start, self.module.end
        while found := STATEMENT.match(text, position, limit):
            start, position = found.span(1)
            if start == limit:
                break
            try:
                statement, names = read_statement(text, start, position)
            except ShapeError as error:
                statement, names, position = self.read_with_care(error, start, position)
                if len(self.module.syntax_errors) >= MAX_SYNTAX_ERRORS:
                    return self.give_up(start, "too many syntax errors")
            if statement.mentions_aliases:
                statement = self.with_aliases(statement)
            if statement.name:
                self.operation(statement, names, start, position)
            elif statement.closes:
                self.after_region(statement, names, start, position)
            elif Role.LABEL in statement.layout:
                self.label(statement, names, start)
            else:
                name, _, *meaning = statement.tokens
                self.module.aliases[name] = " ".join(meaning).removeprefix("type ")
            if len(self.outer) > MAX_REGION_DEPTH:
                return self.give_up(start, f"regions nest more than {MAX_REGION_DEPTH} deep")
        return self.finish()

    def with_aliases(self, statement: Statement) -> Statement:
        if statement not in self.own_statements:
            self.own_statements[statement] = statement.with_aliases(self.module.aliases)
        return self.own_statements[statement]

    def operation(self, statement: Statement, names: list[str], start: int, end: int) -> None:
        block = self.scope.block
        results = len(statement.result_counts)
        op = Operation(statement, block, start, end, [])
        block.operations.append(op)
        if statement.successors:
            op.successors = [self.successor(label, op) for label in statement.successors]
        if not results and "." not in op.name and op.name not in BARE_OPS:
            self.check_bare_name(op)
        if statement.is_function:
            self.module.functions.append(op)
            if not statement.opens and not statement.generic:
                return
        if statement.opens:
            self.open_region(op, statement, names, names[:results], end)
            return
        values = self.values
        try:
            op.operands = [values[name] for name in names[results:]]
        except KeyError:
            op.operands = self.operands_out_of_scope(op, names[results:])
        if results:
            self.define_results(op, names)

    def operands_out_of_scope(self, op: Operation, names: list[str]) -> list[Value]:
        head = op.head
        # A declaration in a form that we don't know may name the arguments of a region that it lacks.
        if not (head.generic or op.name.startswith((*_PLAIN_DIALECTS, "call"))) and (
            head.arguments or head.symbols
        ):
            return [value for name in names if (value := self.lookup(name))]
        return [self.use(name, op.start) for name in names]

    def check_bare_name(self, op: Operation) -> None:
        if not op.head.generic and (op.parent is None or op.parent.name.startswith(_PLAIN_DIALECTS)):
            message = f"expected an operation such as 'dialect.name', found '{op.name[:40]}'"
            self.module.syntax_errors.append(Problem(op.start, op.start + len(op.name), message))

    def open_region(
        self, op: Operation, statement: Statement, names: list[str], results: list[str], start: int
    ) -> None:
        region = Region(op, statement, start)
        entry = region.blocks[0]
        bound = statement.arguments
        # An op that we don't know may bind names in a way of its own, and for all of its regions.
        guessing = not (op.head.generic or op.name.startswith(_PLAIN_DIALECTS))
        used: dict[int, Value] = {}
        arguments: dict[int, str] = {}
        for slot in range(len(statement.result_counts), len(names)):
            if slot in bound or (guessing and not self.lookup(names[slot])):
                arguments[slot] = bound.get(slot, "")
            else:
                used[slot] = self.use(names[slot], op.start)
        op.operands += used.values()
        inherited = op.regions[0].blocks[0] if guessing and op.regions else None
        op.regions = [*op.regions, region]
        self.outer.append(self.scope)
        self.scope = scope = _Scope(region, results)
        for slot, type_ in arguments.items():
            if names[slot] not in scope.shadowed:
                argument = self.define(names[slot], entry, op.start, type_)
                argument.written = statement, slot
                argument.initial = used.get(statement.initial_values.get(slot, -1))
                entry.arguments.append(argument)
        for argument in inherited.arguments if inherited else ():
            if argument.name not in self.values:
                self.outer_name(argument)

    def outer_name(self, argument: Value) -> None:
        """Make a value visible in the open region, which may still define the name anew."""
        self.values[argument.name] = argument
        self.scope.shadowed[argument.name] = None

    def after_region(self, statement: Statement, names: list[str], start: int, end: int) -> None:
        if not self.outer:
            self.module.syntax_errors.append(Problem(start, start + 1, _STRAY_BRACE))
            return
        self.scope.region.end = start
        op, results = self.close_region()
        op.tail, op.end = statement, end
        if statement.opens:
            self.open_region(op, statement, names, results, end)
            return
        if names:
            op.operands += [self.use(name, start) for name in names]
        if statement.successors:
            op.successors = [*op.successors, *(self.successor(label, op) for label in statement.successors)]
        if results:
            self.define_results(op, results)

    def close_region(self) -> tuple[Operation, list[str]]:
        inner, self.scope = self.scope, self.outer.pop()
        for name, outside in inner.shadowed.items():
            if outside:
                self.values[name] = outside
            else:
                del self.values[name]
        op = inner.region.owner
        assert op
        for name, (value, _, start) in inner.early_values.items():
            first, _, _ = self.scope.early_values.setdefault(name, (value, op.block, start))
            if first is not value:
                for user in op.walk():
                    user.operands = [first if operand is value else operand for operand in user.operands]
        for label, user in inner.early_blocks.items():
            self.invalid(label, user.start, f"block {label} is not defined in this region")
            user.successors = ()
        return op, inner.results

    def label(self, statement: Statement, names: list[str], start: int) -> None:
        scope, label = self.scope, statement.tokens[0]
        region = scope.region
        if scope.early_blocks.pop(label, None):
            block = scope.blocks[label]
        elif label in scope.blocks:
            self.invalid(label, start, f"block {label} is defined twice")
            block = Block(region)
        else:
            block = scope.blocks[label] = (
                scope.block if region.is_empty and not scope.blocks else Block(region)
            )
        if block is not region.blocks[0]:
            region.blocks.append(block)
        block.label, block.start, scope.block = label, start, block
        if names:
            types = statement.arguments
            block.arguments = [self.define(name, block, start, types[at]) for at, name in enumerate(names)]
            for slot, argument in enumerate(block.arguments):
                argument.written = statement, slot

    def successor(self, label: str, op: Operation) -> Block:
        scope = self.scope
        if label not in scope.blocks:
            scope.blocks[label] = Block(scope.region, label)
            scope.early_blocks[label] = op
        return scope.blocks[label]

    def define_results(self, op: Operation, names: list[str]) -> None:
        if op.head.result_counts == [1]:
            op.results = (self.define(names[0], op, op.start),)
            return
        op.results = results = []
        for name, count in zip(names, op.head.result_counts, strict=False):
            results.append(self.define(name, op, op.start))
            if count > 1:
                results[-1].name += "#0"
                results += [self.define(f"{name}#{index}", op, op.start) for index in range(1, count)]

    def define(self, name: str, owner: Operation | Block, start: int, type_: str = "") -> Value:
        scope = self.scope
        if name in scope.early_values:
            value, first_user, used_at = scope.early_values.pop(name)
            value.owner, value.type = owner, type_
            parent = scope.region.owner
            if first_user is scope.block and parent and parent.name.startswith(("func", "scf.", "affine.")):
                self.invalid(name, used_at, f"{name} is used before it is defined")
        else:
            value = Value(name, owner, type_)
        if name not in scope.shadowed:
            scope.shadowed[name] = self.values.get(name)
        elif self.is_defined_here(self.values[name]):
            self.invalid(name, start, f"{name} is defined twice")
        self.values[name] = value
        return value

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
        return self.scope.early_values.setdefault(name, (Value(name, None), self.scope.block, start))[0]

    def invalid(self, name: str, after: int, message: str) -> None:
        found = re.compile(re.escape(name) + r"(?![\w$.-])").search(self.text, after, self.module.end)
        self.module.invalid.append(Problem(*(found.span() if found else (after, after + 1)), message))

    def read_with_care(self, error: ShapeError, start: int, end: int) -> tuple[Statement, list[str], int]:
        def is_defined(name: str) -> bool:
            return self.lookup(name) is not None

        recovered = recover(self.text, error, start, end, self.module.end, is_defined)
        if recovered.problem:
            self.module.syntax_errors.append(recovered.problem)
        return recovered.statement, recovered.names, recovered.end

    def give_up(self, position: int, reason: str) -> Module:
        message = f"{reason}; the rest of this module is not checked"
        self.module.syntax_errors.append(Problem(position, position + 1, message))
        return self.module

    def finish(self) -> Module:
        if self.outer:
            if not self.module.syntax_errors:
                brace = self.scope.region.start
                self.module.syntax_errors.append(Problem(brace - 1, brace, _UNCLOSED_BRACE))
            return self.module
        # A statement that did not parse may have been the definition.
        for name, (_, _, start) in self.scope.early_values.items() if not self.module.syntax_errors else ():
            self.invalid(name, start, f"{name} is not defined")
        for label, user in self.scope.early_blocks.items():
            self.invalid(label, user.start, f"block {label} is not defined in this region")
            user.successors = ()
        return self.module
