"""Turns rewrites into changes to the text."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import filterfalse

from memlint.core.arithmetic import Computes
from memlint.dialects import spelling
from memlint.dialects.tables import current_name
from memlint.fixes.conventions import JUMPS, YIELDS, Conventions
from memlint.fixes.editing import operations
from memlint.fixes.editing.names import Names, about
from memlint.fixes.editing.printer import Printer, Typed
from memlint.fixes.editing.text import Change, indentation, line_end, lines_after, removal
from memlint.fixes.editing.tokens import label_end
from memlint.fixes.rewrites import (
    Bypass,
    Computed,
    Erase,
    Flag,
    FlagOperator,
    InsertFree,
    KeepEntries,
    MoveToHeap,
    Phi,
    Point,
    Received,
    Rewrite,
    Target,
    definitions,
    values_of,
)
from memlint.ir import Block, Operation, Value
from memlint.ir.statement import Role
from memlint.ir.types import is_flag, is_same
from memlint.predict.inventory import cast_types
from memlint.unit import Unit

_STEMS = {FlagOperator.ADDRESS: "address", FlagOperator.SAME: "is", FlagOperator.DIFFERENT: "unshared"}


class Editor:
    """For one chunk. The changes of each call stand alone, and no two calls choose the same name."""

    def __init__(self, unit: Unit) -> None:
        self.source = unit.source
        self.text = unit.source.text
        self.program = unit.program
        self.conventions = Conventions(unit.program)
        self.printer = Printer(self.conventions)
        self.names = Names(unit.program)

    def changes(self, rewrites: Sequence[Rewrite]) -> list[Change]:
        changes: list[Change] = []
        insertions = _Insertions(self)
        for rewrite in rewrites:
            match rewrite:
                case InsertFree():
                    insertions.add(rewrite)
                case Erase(op):
                    changes.append(removal(self.source, op))
                case MoveToHeap(op):
                    changes.append(operations.move_to_heap(self.text, op))
                case KeepEntries(op, positions):
                    changes += operations.keep_entries(self.text, op, positions)
        if bypassed := [it.op for it in rewrites if isinstance(it, Bypass)]:
            changes += self._bypass(bypassed, {it.op for it in rewrites if not isinstance(it, InsertFree)})
        return [*changes, *insertions.changes()]

    def _bypass(self, ops: list[Operation], rewritten: set[Operation]) -> Iterator[Change]:
        alike = (op for op in ops if is_same(*cast_types(self.program, op)))
        sources = {op.results[0]: op.operands[0] for op in alike}
        for op in ops:
            result, source = op.results[0], op.operands[0]
            while source in sources:
                source = sources[source]
            if result in sources:
                yield removal(self.source, op)
                for user in filterfalse(rewritten.__contains__, result.users):
                    yield from operations.rename_operand(self.text, user, result.name, source.name)
            else:
                typed = source.name, op.head.texts(Role.TYPE)[0]
                yield operations.replace(
                    self.text, op, self.printer.cast(typed, self.printer.type_of(result))
                )


class _Insertions:
    """New frees, with the flags that they need."""

    def __init__(self, editor: Editor) -> None:
        self.editor = editor
        self.source, self.text = editor.source, editor.text
        self.printer, self.names = editor.printer, editor.names
        self.seen: set[Computed | Phi] = set()
        self.named: dict[Computed | Received | tuple[Block, bool], str] = {}
        self.lines: dict[Point, list[str]] = {}
        self.phis: list[Phi] = []
        # The names of the flags that each op or block gains.
        self.received: dict[Target, list[str]] = {}
        self.declarations: dict[tuple[Block, str], Change] = {}

    # New lines

    def add(self, free: InsertFree) -> None:
        point, value, deallocator, guard = free
        for item in definitions([guard], self.seen):
            if isinstance(item, Phi):
                self.add_phi(item)
            else:
                self.compute(item)
        buffer = self.name(value, point), self.printer.type_of(value)
        is_call = deallocator[0] == "@"
        lines = [self.call(deallocator, buffer, value) if is_call else self.printer.free(deallocator, buffer)]
        if guard is not True:
            lines = self.printer.guarded(self.name(guard, point), lines[0], self.step(point.block))
        self.lines.setdefault(point, []).extend(lines)

    def call(self, symbol: str, buffer: Typed, value: Value) -> str:
        conventions, user = self.editor.conventions, value.owner
        user = user.operations[0] if isinstance(user, Block) else user
        assert user
        if not (function := conventions.program.declaration(user, symbol[1:])):
            # After the function, since the first line of a model can be too long to show with each fix.
            first, line = conventions.outermost(user), self.printer.declaration(symbol, buffer[1])
            declaration = lines_after(self.source, first.end, indentation(self.source, first.end - 1), [line])
            self.declarations.setdefault((first.block, symbol), declaration)
        is_llvm = not function or function.name == "llvm.func"
        return self.printer.call("llvm.call" if is_llvm else "func.call", symbol, buffer)

    def add_phi(self, phi: Phi) -> None:
        """At each target it is named after the value that stands where its subject does."""
        self.phis.append(phi)
        owner = phi.subject.owner
        from_end = values_of(owner).index(phi.subject) - len(values_of(owner)) if owner in phi.targets else 0
        for target in phi.targets:
            stem = about("owns", self.names.of(values_of(target)[from_end] if from_end else phi.subject))
            name = self.names.fresh(stem, target if isinstance(target, Block) else target.block)
            self.named[Received(phi, target)] = name
            self.received.setdefault(target, []).append(name)

    def compute(self, op: Computed) -> None:
        operands = [self.name(operand, op.point) for operand in op.operands]
        stem, type_ = about(_STEMS.get(op.operator, "owns"), self.names.of(op.subject)), "i1"
        if op.operator is FlagOperator.NOT:
            stem = about("not", operands[0])
            operands.append(self.name(True, op.point))
        elif op.operator in _STEMS:
            type_ = self.printer.type_of(op.subject) if op.operator is FlagOperator.ADDRESS else "index"
        self.named[op] = self.names.fresh(stem, op.point.block)
        line = f"{self.named[op]} = {self.printer.computation(op.operator, operands, type_)}"
        self.lines.setdefault(op.point, []).append(line)

    def name(self, flag: Flag, point: Point) -> str:
        if isinstance(flag, bool):
            return self.constant(flag, point.block)
        if not isinstance(flag, Value):
            return self.named[flag]
        if not flag.name and flag.owner:
            self.received.setdefault(flag.owner, [])
        return self.names.of(flag)

    def constant(self, truth: bool, block: Block) -> str:
        """One at the top of the function, or of the nearest region that may not see beyond itself."""
        while (owner := block.region.owner) and owner.name in YIELDS:
            block = owner.block
        entry, program = block.region.blocks[0], self.editor.program
        for op in entry.operations:
            if program.effects(op).computes is not Computes.CONSTANT:
                break
            if op.results and is_flag(program.type_of(op.results[0])) and spelling.constant(op) == truth:
                return op.results[0].name
        if (entry, truth) not in self.named:
            name = self.named[entry, truth] = self.names.fresh(f"%{str(truth).lower()}", entry)
            self.lines.setdefault(Point(entry, 0), []).insert(0, f"{name} = {self.printer.constant(truth)}")
        return self.named[entry, truth]

    # Changes

    def changes(self) -> Iterator[Change]:
        yield from self.declarations.values()
        passed: dict[Point, list[str]] = defaultdict(list)
        if self.phis:
            for point, flag in (item for phi in self.phis for item in phi.inputs.items()):
                passed[point].append(self.name(flag, point))
            for function, count in Counter(phi.function and phi.function.op for phi in self.phis).items():
                yield from operations.add_function_results(self.text, function, count) if function else ()
        for target, names in self.received.items():
            yield from self.receive(target, names)
        branches: dict[Operation, Point] = {}
        for point in self.lines | passed:
            if point.way is not None and (op := point.op) and op.successors:
                branches[op] = point
            else:
                yield from self.fill(point, passed[point])
        for branch, point in branches.items():
            yield from self.branch(branch, point, passed)

    def receive(self, target: Target, names: list[str]) -> Iterator[Change]:
        if isinstance(target, Operation):
            unnamed = [self.names.of(result) for result in target.results if not result.name]
            yield operations.name_results(self.text, target, unnamed + names)
            yield from operations.add_result_types(self.text, target, len(names)) if names else ()
        elif target.label:
            yield operations.add_arguments(self.text, target, names)
        elif (op := target.region.owner) and (op.head.generic or target.region is not op.regions[0]):
            label = self.names.fresh("^bb0", target) if len(target.region.blocks) > 1 else "^bb0"
            line = f"{label}({', '.join(f'{name}: i1' for name in names)}):"
            yield lines_after(self.source, target.region.start, indentation(self.source, op.start), [line])

    def fill(self, point: Point, flags: list[str]) -> Iterator[Change]:
        """Adds a point's lines, and passes its flags on."""
        (block, position, way), op, lines = point, point.op, self.lines.get(point, [])
        if op and way is not None:
            yield self.missing_region(op, way, lines, flags)
            return
        if flags and op:
            bound = self.received[op.regions[0].blocks[0]] if op.regions else []
            yield from operations.add_operands(self.text, op, flags, bound)
        elif flags and (owner := block.region.owner):
            lines = [*lines, self.printer.exit(YIELDS[owner.name], flags)]
        if lines:
            anchor = block.operations[position - 1].end if position else label_end(self.text, block)
            yield lines_after(self.source, anchor, self.indent(point), lines)

    def missing_region(self, op: Operation, index: int, lines: list[str], flags: list[str]) -> Change:
        outer = indentation(self.source, op.start)
        inner = outer + self.step(op.block)
        lines = [*lines, self.printer.exit(YIELDS[op.name], flags)] if flags or op.head.generic else lines
        if index < len(op.regions):
            return lines_after(self.source, label_end(self.text, op.regions[index].blocks[0]), inner, lines)
        brace = op.regions[-1].end
        pieces = ["} else {", *(inner + line for line in lines), outer + "}"]
        return Change(brace, brace + 1, line_end(self.source, brace).join(pieces))

    def branch(self, op: Operation, point: Point, passed: dict[Point, list[str]]) -> Iterator[Change]:
        """A way that has lines of its own gets a block for them."""
        indent, label_indent = self.indent(point), indentation(self.source, op.block.region.blocks[-1].start)
        old, new, blocks = [], [], []
        ways = zip(op.successors, spelling.successor_operands(op), strict=True)
        for way, (block, operands) in enumerate(ways):
            edge, label = point._replace(way=way), block.label
            types = map(self.printer.type_of, block.arguments)
            values = list(zip((it.name for it in operands), types, strict=True))
            old.append((label, values))
            values = [*values, *((flag, "i1") for flag in passed[edge])]
            if lines := self.lines.get(edge):
                lines = [*lines, self.printer.jump(JUMPS[current_name(op.name)], label, values)]
                label, values = self.names.fresh(f"^free_before_{label[1:]}", op.block), []
                blocks += [f"{label_indent}{label}:", *(indent + line for line in lines)]
            new.append((label, values))
        yield from operations.redirect(self.text, op, old, new)
        if blocks:
            yield lines_after(self.source, op.end, "", blocks)

    # Layout

    def indent(self, point: Point) -> str:
        block = point.block
        if block.operations:
            return indentation(self.source, block.operations[max(point.position - 1, 0)].start)
        return indentation(self.source, block.region.start) + self.step(block)

    def step(self, block: Block) -> str:
        """How much deeper than its owner the block's ops are indented."""
        if block.operations and (owner := block.region.owner):
            outer, inner = (indentation(self.source, op.start) for op in (owner, block.operations[0]))
            if inner.startswith(outer) and inner != outer:
                return inner[len(outer) :]
        return "  "
