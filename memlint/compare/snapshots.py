"""One version of a program, described so that its buffers and findings can be recognised in another."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from memlint.checking.checker import Checker
from memlint.checking.fingerprints import unnamed, unnumbered
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.dialects.tables import current_name
from memlint.findings import Finding, Outcome
from memlint.graphs.functions import Program
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.types import Named, Pointer, Struct, Tensor, is_scalar
from memlint.predict.inventory import operations
from memlint.syntax.locations import origin
from memlint.unit import Unit

CALL, ARGUMENT = "call", "argument"
# In place of the name of a count, for an op that is in none since its effects are unknown.
UNKNOWN = "unknown"

# How many ops of each shape are left open in each of an outcome's counts.
Gaps = Counter[tuple[str, str]]


@dataclass(eq=False)
class Symptom:
    finding: Finding
    # The shape of the faulty op.
    op: str
    # It comes from the analysis of ownership.
    is_lifetime: bool
    # The counts that it may be in, and so those among whose gaps it may be when it is not seen.
    counts: set[str]
    # What goes through a faulty view is open too, so its gaps do not change when it is lost from sight.
    is_of_view: bool = False
    # The buffers that the faulty operand may be, of which the finding names only one.
    aliases: list["BufferRecord"] = field(default_factory=list)


@dataclass(eq=False)
class BufferRecord:
    """Told by how it is made and used. A finding that is about no buffer gets one as a stand-in."""

    function: str
    # Its storage, CALL or ARGUMENT; empty for a stand-in.
    kind: str
    maker: str
    type: str
    # Where its maker came from by its `loc(...)`.
    origin: str = ""
    # Without the numbers that the printer gives.
    name: str = ""
    # The shapes of the ops that use it. Its frees are only counted, since they are what goes wrong.
    uses: list[str] = field(default_factory=list)
    frees: int = 0
    # Whether its lifetime is decided with nothing assumed; None if it is not the function's own.
    is_followed: bool | None = None
    # The function and the shape of the op that it is not followed past.
    obstacle: tuple[str, str] | None = None
    # Of the ops that use it.
    gaps: Gaps = field(default_factory=Counter)
    symptoms: list[Symptom] = field(default_factory=list)
    # A faulty operand may be this buffer, though the finding names another.
    is_alias: bool = False


@dataclass
class Outline:
    """Of all the functions that have one name."""

    buffers: list[BufferRecord] = field(default_factory=list)
    # How often it calls each function.
    callees: Counter[str] = field(default_factory=Counter)
    # How many ops it has of each shape.
    shapes: Counter[str] = field(default_factory=Counter)
    # How many ops give a pointer, a structure or a dialect's own type, as a lowered buffer is.
    low_level_ops: int = 0
    # Of the ops that use none of its buffers, as far as can be seen.
    gaps: Gaps = field(default_factory=Counter)
    # The buffers on both sides of each clone and copy, if anything is faulty.
    copies: list[list[BufferRecord]] = field(default_factory=list)
    is_unchecked: bool = False
    is_public: bool = False
    # It is private and nothing calls it.
    is_dead: bool = False


Snapshot = dict[str, Outline]


def shape(program: Program, op: Operation) -> str:
    """What stays of an op when it is renamed, moved, or printed in another form or by another release."""
    name = current_name(op.name)
    return f"{name} @{spelling.symbol(op)}" if program.effects(op).control is Control.CALL else name


def symptoms_in(snapshot: Snapshot) -> list[Symptom]:
    return [each for outline in snapshot.values() for buffer in outline.buffers for each in buffer.symptoms]


def take_snapshot(units: Iterable[Unit], checker: Checker) -> tuple[Snapshot, Outcome]:
    snapshot: Snapshot = defaultdict(Outline)
    total = Outcome()
    for unit in units:
        outcome = checker.run_rules([unit])
        _Outliner(unit, outcome, snapshot).run()
        total.add(outcome)
    return dict(snapshot), total


class _Outliner:
    def __init__(self, unit: Unit, outcome: Outcome, snapshot: Snapshot) -> None:
        self.unit, self.program, self.outcome, self.snapshot = unit, unit.program, outcome, snapshot
        self.faulty_counts = {name for name, count in outcome.counts.items() if count.faulty}
        # The counts that leave something open on each line.
        self.open_counts: dict[int, set[str]] = defaultdict(set)
        for name, count in outcome.counts.items():
            for gap in count.gaps:
                self.open_counts[gap.place.line].add(name)
        self.ops: dict[int, Operation] = {}
        # By the offset of the op that makes them, or by the names of the function and its argument.
        self.buffers: dict[int | tuple[str, str], BufferRecord] = {}

    def run(self) -> None:
        for function in self.program.functions:
            outline = self.outline(function)
            outline.is_public |= function.is_public
            outline.is_dead = not (function.is_public or self.program.calls.callers[function])
        for function, _ in self.unit.analysis.incomplete:
            self.snapshot[function.name].is_unchecked = True
        proved, faulty, unfollowed = self.unit.analysis.coverage
        for op in (*proved, *faulty, *unfollowed):
            if buffer := self.buffers.get(op.start):
                buffer.is_followed = op not in unfollowed
                if doubt := unfollowed.get(op):
                    buffer.obstacle = self.program.function_of(doubt.op).name, shape(self.program, doubt.op)
        for finding in self.outcome.findings:
            self.add(finding)
        for op in self.ops.values() if self.outcome.findings else ():
            if (effects := self.program.effects(op)).clones or effects.copies:
                sides = [it for value in (*op.operands, *op.results) for it in self.referents(op, value)]
                self.snapshot[self.program.function_of(op).name].copies.append(sides)

    def referents(self, op: Operation, value: Value) -> list[BufferRecord]:
        function = self.program.function_of(op)
        found = self.unit.analysis.buffers_in(function, value)
        keys = (it.op.start if it.op else (function.name, it.name) for it in found)
        return [self.buffers[key] for key in keys if key in self.buffers]

    def outline(self, function: Function) -> Outline:
        program, outline = self.program, self.snapshot[function.name]
        held = {
            argument: self.new_buffer((function.name, argument.name), function, ARGUMENT, "", [argument])
            for argument in function.body.blocks[0].arguments
            if not is_scalar(program.type_of(argument))
        }
        ops = operations(program, function)
        for op in ops:
            effects = program.behaviour(op)
            if used := [held[operand] for operand in op.operands if operand in held]:
                if effects.aliases or effects.inserts:
                    held.update((it, used[0]) for it in op.results[:1] if not is_scalar(program.type_of(it)))
                else:
                    for buffer in used:
                        if effects.frees or effects.frees_unless_retained:
                            buffer.frees += 1
                        else:
                            buffer.uses.append(shape(program, op))
            is_call = effects.control is Control.CALL
            is_unknown = bool(used) and (effects.unknown or (is_call and not program.callee(op)))
            if is_unknown or (self.open_counts and not effects.allocates):
                self.note_gaps(op, used or [outline], is_unknown)
            if effects.indexing.blank and any(isinstance(program.type_of(it), Tensor) for it in op.results):
                # Nobody looks at what is read from it until it has become a buffer.
                outline.gaps["reads", shape(program, op)] += 1
            if is_call:
                outline.callees[f"@{spelling.symbol(op)}"] += 1
            results = op.results if is_call or effects.allocates else ()
            made = [it for it in results if not is_scalar(program.type_of(it))]
            # A function with a body may also leave a new buffer in memory.
            if made or (is_call and program.callee(op)):
                kind = effects.storage if effects.allocates else CALL
                buffer = self.new_buffer(op.start, function, kind, shape(program, op), made)
                buffer.origin = origin(op, program.module)
                held.update(dict.fromkeys(made, buffer))
        self.ops.update((op.start, op) for op in ops)
        # Ops that are spelled alike give the same types.
        for alike in program.ops_of(function).values():
            outline.shapes[shape(program, alike[0])] += len(alike)
            if any(isinstance(program.type_of(it), Pointer | Struct | Named) for it in alike[0].results[:1]):
                outline.low_level_ops += len(alike)
        return outline

    def new_buffer(
        self, key: int | tuple[str, str], function: Function, kind: str, maker: str, values: list[Value]
    ) -> BufferRecord:
        type_ = self.program.type_of(values[0]) if values else None
        buffer = BufferRecord(function.name, kind, maker, type_.text.replace(" ", "") if type_ else "")
        buffer.name = unnumbered(values[0].name) if values else ""
        self.buffers[key] = buffer
        self.snapshot[function.name].buffers.append(buffer)
        return buffer

    def note_gaps(self, op: Operation, holders: Sequence[BufferRecord | Outline], is_unknown: bool) -> None:
        for count in self.open_counts.get(self.unit.source.line_of(op.start)) or [UNKNOWN] * is_unknown:
            for holder in holders:
                holder.gaps[count, shape(self.program, op)] += 1

    def add(self, finding: Finding) -> None:
        op, subject, outline = self.ops.get(finding.offset), finding.subject, self.snapshot[finding.function]
        outline.is_unchecked |= finding.is_unchecked
        is_lifetime = self.unit.fault_of(finding) is not None
        counts = {UNKNOWN, *self.faulty_counts, *self.open_counts.get(finding.place.line, ())}
        symptom = Symptom(finding, shape(self.program, op) if op else "", is_lifetime, counts)
        if op and self.program.effects(op).indexing.reshapes and not is_lifetime:
            symptom.is_of_view, symptom.counts = True, counts | {"accesses"}
        buffer = subject and (
            self.buffers.get(subject.allocation) or self.buffers.get((finding.function, subject.buffer))
        )
        if not buffer:
            code = unnamed(unnumbered(finding.place.excerpt))
            buffer = BufferRecord(finding.function, "", f"{finding.rule} {symptom.op}", code, uses=[code])
            outline.buffers.append(buffer)
        elif is_lifetime and finding.assumptions:
            buffer.is_followed = False
        operands = [self.referents(op, it) for it in op.operands] if op else []
        symptom.aliases = [it for referents in operands if buffer in referents for it in referents]
        for alias in symptom.aliases:
            alias.is_alias |= alias is not buffer
        buffer.symptoms.append(symptom)
