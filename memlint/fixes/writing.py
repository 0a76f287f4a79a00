"""Turns planned frees, with the flags that they need, into changes to the text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.fixes import widening
from memlint.fixes.names import Names, about
from memlint.fixes.phrases import Phrases, Typed
from memlint.fixes.plans import Carried, Computed, Flag, Formula, Release, Slot, additions
from memlint.fixes.text import Change, indentation, line_end, lines_after
from memlint.fixes.value_types import type_of
from memlint.fixes.widening import YIELDS, Successor
from memlint.fixes.wiring import Point, Target, values_of
from memlint.ir import Block, Operation, Region, Value

_STEMS = {Formula.ADDRESS: "address", Formula.SAME: "is", Formula.DIFFERENT: "unshared"}


def write_frees(releases: Iterable[Release], phrases: Phrases, names: Names) -> list[Change]:
    writer = _Writer(phrases, names)
    for release in releases:
        writer.add(release)
    return list(writer.changes())


class _Writer:
    def __init__(self, phrases: Phrases, names: Names) -> None:
        self.phrases = phrases
        self.program = phrases.program
        self.text = phrases.program.text
        self.names = names
        self.seen: set[Computed | Slot] = set()
        self.named: dict[Computed | Carried, str] = {}
        self.constants: dict[Block, dict[bool, str]] = defaultdict(dict)
        self.lines: dict[Point, list[str]] = defaultdict(list)
        self.slots: list[Slot] = []
        # The names of the flags that each op or block gains.
        self.received: dict[Target, list[str]] = defaultdict(list)

    # New lines

    def add(self, release: Release) -> None:
        point, value, deallocator, guard, retained = release
        for item in additions([guard], self.seen) if guard is not True else ():
            if isinstance(item, Slot):
                self.add_slot(item)
            else:
                self.compute(item)
        free = self.phrases.free(deallocator, self.typed(value))
        if retained:
            kept = [self.typed(other) for other in retained]
            lines = [self.phrases.free_unless_retained(self.typed(value), self.name(guard, point), kept)]
        elif guard is True:
            lines = [free]
        else:
            lines = self.phrases.guarded(self.name(guard, point), free, self.step(point.block))
        self.lines[point] += lines

    def typed(self, value: Value) -> Typed:
        return self.mention(value), type_of(value, self.program)

    def mention(self, value: Value) -> str:
        if isinstance(op := value.owner, Operation) and not op.head.result_counts:
            self.received.setdefault(op, [])
        return value.name

    def add_slot(self, slot: Slot) -> None:
        self.slots.append(slot)
        owner = slot.subject.owner
        from_end = (
            values_of(owner).index(slot.subject) - len(values_of(owner)) if owner in slot.targets else 0
        )
        for target in slot.targets:
            beside = values_of(target)[from_end] if from_end else slot.subject
            block = target if isinstance(target, Block) else target.block
            name = self.named[Carried(slot, target)] = self.names.fresh(about("owns", beside), block)
            self.received[target].append(name)

    def compute(self, op: Computed) -> None:
        phrases, operands = self.phrases, [self.name(operand, op.point) for operand in op.operands]
        stem = about(_STEMS.get(op.formula, "owns"), op.subject)
        if op.formula is Formula.ADDRESS:
            text = phrases.address(self.typed(op.subject))
        elif op.formula in (Formula.SAME, Formula.DIFFERENT):
            text = phrases.comparison(op.formula is Formula.SAME, operands)
        elif op.formula is Formula.NOT:
            text = phrases.logic(op.formula, [*operands, self.name(True, op.point)])
            stem = about("not", operands[0])
        else:
            text = phrases.logic(op.formula, operands)
        self.named[op] = self.names.fresh(stem, op.point.block)
        self.lines[op.point].append(f"{self.named[op]} = {text}")

    def name(self, flag: Flag, point: Point) -> str:
        if isinstance(flag, bool):
            return self.constant(flag, point.block)
        return self.mention(flag) if isinstance(flag, Value) else self.named[flag]

    def constant(self, truth: bool, block: Block) -> str:
        """One at the top of the function, or of the nearest region that may not see beyond itself."""
        while (op := block.region.owner) and op.name in YIELDS:
            block = op.block
        entry = block.region.blocks[0]
        known = self.constants[entry]
        if truth not in known:
            if existing := self.leading_constant(truth, entry):
                known[truth] = existing.name
            else:
                known[truth] = self.names.fresh(f"%{str(truth).lower()}", entry)
                self.lines[Point(entry, 0)].insert(0, f"{known[truth]} = {self.phrases.constant(truth)}")
        return known[truth]

    def leading_constant(self, truth: bool, entry: Block) -> Value | None:
        for op in entry.operations:
            if self.program.effects(op).computes is not Computes.CONSTANT:
                break
            is_flag = op.result_type(0) in ("", "i1") and op.results
            if is_flag and spelling.constant(op) == truth:
                return op.results[0]
        return None

    # Changes

    def changes(self) -> Iterator[Change]:
        handed: dict[Point, list[str]] = defaultdict(list)
        returned: dict[Operation, int] = defaultdict(int)
        for slot in self.slots:
            for point, flag in slot.inputs.items():
                handed[point].append(self.name(flag, point))
            if slot.function and slot.function.op:
                returned[slot.function.op] += 1
        for function, count in returned.items():
            yield from widening.add_function_results(self.text, function, count)
        for target, names in self.received.items():
            yield from self.receive(target, names)
        branches: dict[Operation, Point] = {}
        for point in dict.fromkeys([*self.lines, *handed]):
            op = point.op
            if point.way is not None and op and op.successors:
                branches[op] = point
            else:
                yield from self.fill(point, handed.get(point, []))
        for branch, point in branches.items():
            yield from self.branch(branch, point, handed)

    def receive(self, target: Target, names: list[str]) -> Iterator[Change]:
        if isinstance(target, Operation):
            yield from widening.add_results(self.text, target, names)
        elif target.label:
            yield widening.add_arguments(self.text, target, names)
        elif (op := target.region.owner) and (op.head.generic or target.region is not op.regions[0]):
            label = self.names.fresh("^bb0", target) if len(target.region.blocks) > 1 else "^bb0"
            line = f"{label}({', '.join(f'{name}: i1' for name in names)}):"
            yield lines_after(self.text, target.region.start, indentation(self.text, op.start), [line])

    def fill(self, point: Point, flags: list[str]) -> Iterator[Change]:
        """Adds a point's lines, and hands its flags on."""
        block, op, lines = point.block, point.op, self.lines.get(point, [])
        if op and point.way is not None:
            yield self.missing_region(op, point.way, lines, flags)
            return
        if flags and op and op.regions:
            names = self.received[op.regions[0].blocks[0]]
            yield from widening.add_initial_values(self.text, op, list(zip(names, flags, strict=True)))
        elif flags and op:
            yield from widening.add_operands(self.text, op, flags)
        elif flags and (owner := block.region.owner):
            lines = [*lines, self.leave(owner, flags)]
        if lines:
            anchor = (
                block.operations[point.position - 1].end
                if point.position
                else widening.label_end(self.text, block)
            )
            yield lines_after(self.text, anchor, self.indent(point), lines)

    def leave(self, owner: Operation, flags: list[str]) -> str:
        return self.phrases.leave(YIELDS[owner.name], [(flag, "i1") for flag in flags])

    def missing_region(self, op: Operation, index: int, lines: list[str], flags: list[str]) -> Change:
        outer = indentation(self.text, op.start)
        inner = outer + self.step(op.block)
        lines = [*lines, self.leave(op, flags)] if flags or op.head.generic else lines
        if index < len(op.regions):
            return lines_after(
                self.text, widening.label_end(self.text, op.regions[index].blocks[0]), inner, lines
            )
        brace = op.regions[-1].end
        pieces = ["} else {", *(inner + line for line in lines), outer + "}"]
        return Change(brace, brace + 1, line_end(self.text, brace).join(pieces))

    def branch(self, op: Operation, point: Point, handed: dict[Point, list[str]]) -> Iterator[Change]:
        """A way that has lines of its own gets a block for them."""
        indent, label_indent = self.indent(point), self.label_indent(op.block.region)
        successors, blocks = [], []
        for way, (label, values) in enumerate(widening.successors(op)):
            edge = point._replace(way=way)
            values = [*values, *((flag, "i1") for flag in handed.get(edge, ()))]
            if lines := self.lines.get(edge):
                lines = [*lines, self.phrases.branch(label, values)]
                label, values = self.names.fresh(f"^free_before_{label[1:]}", op.block), []
                blocks += [f"{label_indent}{label}:", *(indent + line for line in lines)]
            successors.append(Successor(label, values))
        yield from widening.redirect(self.text, op, successors)
        if blocks:
            yield lines_after(self.text, op.end, "", blocks)

    # Layout

    def indent(self, point: Point) -> str:
        block = point.block
        if block.operations:
            return indentation(self.text, block.operations[max(point.position - 1, 0)].start)
        return indentation(self.text, block.region.start) + self.step(block)

    def label_indent(self, region: Region) -> str:
        return indentation(self.text, region.blocks[-1].start)

    def step(self, block: Block) -> str:
        """How much deeper than its owner the block's ops are indented."""
        if block.operations and (owner := block.region.owner):
            outer, inner = (indentation(self.text, op.start) for op in (owner, block.operations[0]))
            if inner.startswith(outer) and inner != outer:
                return inner[len(outer) :]
        return "  "
