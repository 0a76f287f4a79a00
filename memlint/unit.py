"""What a rule is given: one module of one file, its analysis, and the means to word a finding."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from enum import Enum
from functools import cached_property
from itertools import chain
from typing import Protocol

from memlint.checks.accesses.faults import OPEN_BECAUSE, Accesses, AccessFault, Tally
from memlint.checks.ownership.faults import Analysis, Fault, Referent
from memlint.core.graph import Doubt
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.tables import Tables
from memlint.driver.accesses import check_accesses
from memlint.driver.assumptions import assumption, gap_text
from memlint.driver.module import analyse
from memlint.findings import (
    EXHAUSTION_CWES,
    Coverage,
    Finding,
    Gap,
    Label,
    Level,
    Outcome,
    Place,
    Subject,
    listed,
    short_origin,
)
from memlint.graphs.functions import Program
from memlint.ir import Module, Operation, Problem
from memlint.ir.types import Box, MemRef, Pointer, Struct
from memlint.syntax.lit import LitFile
from memlint.syntax.locations import origin
from memlint.syntax.source import Source

_MADE = {
    Storage.HEAP: "allocated here",
    Storage.STACK: "allocated on the stack here",
    Storage.GLOBAL: "refers to a global",
    Storage.BORROWED: "obtained here",
    Storage.LASTING: "allocated here",
    Storage.POISON: "is poison",
}
_DECORATION = re.compile(r"(?=[({l])(\(?\{|\bloc\(.*)$")


class _Rule(Protocol):
    """What a finding takes from its rule."""

    @property
    def id(self) -> str: ...
    @property
    def level(self) -> Level: ...
    @property
    def cwe(self) -> int | None: ...


class Unit:
    def __init__(
        self, source: Source, module: Module, tables: Tables, lit: LitFile, before_deallocation: bool
    ) -> None:
        self.source = source
        self.module = module
        self.tables = tables
        self.lit = lit
        self.before_deallocation = before_deallocation

    @cached_property
    def program(self) -> Program:
        return Program(self.module, self.source.text, self.tables)

    @cached_property
    def analysis(self) -> Analysis:
        return analyse(self.program, self.source.line_of)

    @cached_property
    def accesses(self) -> Accesses:
        return check_accesses(self.program, self.analysis.flows)

    @cached_property
    def effects_in_use(self) -> list[Effects]:
        """What the module's ops do, as the analysis found on its way. Asking this takes no walk."""
        return list(self.program.known_effects.values()) if self.analysis.functions else []

    @cached_property
    def is_invalid_on_purpose(self) -> bool:
        return self.source.text.find("expected-error", self.module.start, self.module.end) >= 0

    def place(self, op: Operation) -> Place:
        """The op's first line, without its location or opening brace."""
        head = self.source.text[op.start : min(op.head_end, op.start + 1000)]
        decoration = _DECORATION.search(head) if head[-1:] in "{)" else None
        return self.source.place(op.start, op.start + (decoration.start() if decoration else len(head)))

    def label(self, op: Operation, text: str) -> Label:
        source = origin(op, self.module)
        return Label(self.place(op), f"{text} ({short_origin(source)})" if source else text)

    def name(self, buffer: Referent) -> str:
        """By its allocation, and by where that came from."""
        source = origin(buffer.op, self.module) if buffer.op else ""
        # A variable of the source language has no sigil, and `a` would read as a word.
        is_variable = buffer.op and not buffer.name.startswith(("%", "@")) and " " not in buffer.name
        name = f"'{buffer.name}'" if is_variable else buffer.name
        return f"{name} from {short_origin(source)}" if source else name

    def subject(self, fault: Fault) -> str:
        """The buffer's name, after the op's own for it unless that is only a pointer or a descriptor."""
        name = self.name(fault.buffer)
        alias = next((value for value in fault.op.operands if value.name == fault.name), None)
        if not alias or fault.name == fault.buffer.name or not fault.buffer.name.startswith("%"):
            return name
        return (
            name
            if isinstance(self.program.type_of(alias), Pointer | Struct | Box)
            else f"{alias.name}, an alias of {name},"
        )

    def history(self, fault: Fault, freed: str = "freed here") -> list[Label]:
        """How the buffer came to be, was freed if it was, and reached the faulty function."""
        buffer = fault.buffer
        labels = []
        for op in buffer.origins:
            labels.append(
                self.label(op, ("may be " if len(buffer.origins) > 1 else "") + _MADE[buffer.storage])
            )
        if buffer.op:
            is_call = self.program.behaviour(buffer.op).control is Control.CALL
            labels.append(
                self.label(buffer.op, "returned by this call" if is_call else _MADE[buffer.storage])
            )
        elif fault.function.op and not fault.calls:
            labels.append(self.label(fault.function.op, f"{buffer.name} belongs to the caller"))
        labels += [
            self.label(call, "passed to this call") for call in fault.freed_at[:-1] if call is not buffer.op
        ]
        labels += [self.label(op, freed) for op in fault.freed_at[-1:]]
        # Where equal blocks were merged, only the branch still says which line of the source is meant.
        labels += [self.label(op, "passed on here") for op in fault.passed_at if origin(op, self.module)]
        return labels + [self.label(call, "reached through this call") for call in fault.calls]

    def finding_at(
        self,
        rule: _Rule,
        op: Operation,
        message: str,
        trace: Iterable[Label] = (),
        advice: str = "",
        witness: Sequence[str] = (),
        doubts: Iterable[Doubt] = (),
    ) -> Finding:
        """With any doubt it is a warning at most, which names what it assumes."""
        assumptions = {
            (doubt.kind, doubt.subject): assumption(self.program, doubt, self.place(doubt.op))
            for doubt in doubts
        }
        return Finding(
            rule.id,
            Level.WARNING if assumptions and rule.level is Level.ERROR else rule.level,
            message,
            self.place(op),
            trace=tuple(trace),
            condition=f"when {listed(witness)}" if witness else "",
            advice=advice,
            function=self.program.function_of(op).name,
            origin=origin(op, self.module),
            assumptions=tuple(assumptions.values()),
            offset=op.start,
            is_never_executed=self.lit.is_never_executed,
            corrupts=rule.level is Level.ERROR and rule.cwe not in (None, *EXHAUSTION_CWES),
        )

    def finding(
        self, rule: _Rule, fault: Fault, message: str, trace: Iterable[Label], advice: str
    ) -> Finding:
        """Faults that follow from one free share a cause."""
        return replace(
            self.finding_at(rule, fault.op, message, trace, advice, fault.witness, fault.doubts),
            cause=f"free at {fault.freed_at[-1].start}" if fault.freed_at else "",
            subject=self._identify(fault.kind, fault.buffer.name, fault.buffer.op),
        )

    def access_finding(
        self, rule: _Rule, fault: AccessFault, message: str, label: str, advice: str
    ) -> Finding:
        """A warning if only some sizes cause it."""
        from memlint.checks.accesses.story import circumstances, steps

        trace = [self.label(op, text) for op, text in (*steps(fault), (fault.op, label))]
        trace += [self.label(fault.used_at, "the view is used here")] if fault.used_at else []
        finding = self.finding_at(rule, fault.op, message, trace, advice)
        return replace(
            finding,
            level=rule.level if fault.witness.is_certain else Level.WARNING,
            condition=circumstances(fault.witness, self.source.line_of),
            subject=self._identify(fault.kind, fault.buffer, fault.allocation),
        )

    def excused(self, finding: Finding, what: str, by_deallocation: bool = True) -> Finding:
        """A note, folded with those like it, if this is a lit test that never runs as it is written."""
        if self.lit.is_never_executed:
            excuse = "its RUN lines never execute it"
        elif by_deallocation and self.lit.is_deallocated_first:
            excuse = "its RUN lines add the deallocations"
        else:
            return finding
        folded = f"this lit test {what}, but {excuse}"
        return replace(
            finding, level=Level.NOTE, cause=folded, folded=folded, advice=f"Nothing to do: {excuse}."
        )

    def op_name(self, op: Operation) -> str:
        """With its callee, if it is a call: "llvm.call @free"."""
        callee = self.callee(op)
        return f"{op.name} {callee}" if callee else op.name

    def callee(self, op: Operation) -> str:
        """As "@name"; empty unless the op calls a function by its name."""
        effects = self.program.effects(op)
        name = spelling.symbol(op) if effects.control is Control.CALL or "call" in effects.traits else ""
        return name and f"@{name}"

    def deallocators(self, buffer: Referent) -> list[str]:
        """What may free it. A function is called as the allocator was."""
        call = f"{buffer.op.name} " if buffer.op and self.callee(buffer.op) else ""
        return [call + name if name.startswith("@") else name for name in buffer.freed_by]

    def is_memref(self, buffer: Referent) -> bool:
        """So that advice may speak of ops on memrefs."""
        results = buffer.op.results if buffer.op else ()
        return not results or any(isinstance(self.program.type_of(result), MemRef) for result in results)

    def fault_of(self, finding: Finding) -> Fault | None:
        """The fault of this chunk's analysis that the finding words, if there is one."""
        return self._faults.get((finding.offset, finding.subject))

    @cached_property
    def _faults(self) -> dict[tuple[int, Subject | None], Fault]:
        return {
            (fault.op.start, self._identify(fault.kind, fault.buffer.name, fault.buffer.op)): fault
            for fault in reversed(self.analysis.faults)
        }

    def _identify(self, kind: Enum, name: str, made: Operation | None) -> Subject:
        return Subject(kind.name, name, made.start if made else -1, origin(made, self.module) if made else "")

    def add_counts(self, outcome: Outcome) -> None:
        """Of what was checked to get the findings. Accesses count only if a rule has asked about them."""
        analysis = self.analysis
        outcome.functions += len(analysis.functions)
        outcome.coarse += len(analysis.coarse)
        outcome.unknown_ops.update(analysis.unknown_ops)
        outcome.look_alikes.update([self.callee(op) or op.name for op in analysis.look_alikes])
        for it in (*self.module.syntax_errors, *self.module.invalid, *analysis.invalid):
            outcome.unchecked.append(Gap(self.source.place(it.start, it.end), "invalid", it.message))
        for function, reason in analysis.incomplete:
            place = self.place(function.op or function.body.blocks[0].operations[0])
            outcome.unchecked.append(Gap(place, "incomplete", reason))
        self._count_buffers(outcome)
        if "accesses" in vars(self):
            self._count_accesses(self.accesses.bounds, outcome.accesses)
            self._count_accesses(self.accesses.reads, outcome.reads)
            self._count_accesses(self.accesses.regions, outcome.regions)

    def _count_buffers(self, outcome: Outcome) -> None:
        def counts_of(op: Operation) -> tuple[Coverage, Coverage]:
            is_on_stack = self.program.behaviour(op).storage is Storage.STACK
            return outcome.buffers, outcome.stack if is_on_stack else outcome.heap

        proved, faulty, unfollowed = self.analysis.coverage
        for count in chain.from_iterable(map(counts_of, proved)):
            count.proved += 1
        for count in chain.from_iterable(map(counts_of, faulty)):
            count.faulty += 1
        for op, doubt in unfollowed.items():
            obstacle = Label(self.place(doubt.op), doubt.subject)
            gap = Gap(self.place(op), doubt.kind, gap_text(self.program, doubt), obstacle)
            for count in counts_of(op):
                count.gaps.append(gap)

    def _count_accesses(self, tally: Tally, count: Coverage) -> None:
        count.proved += tally.proved
        count.faulty += tally.faulty
        for op, (kind, value) in sorted(tally.undecided.items(), key=lambda it: it[0].start):
            source = value and value.defining_op
            obstacle = (
                Label(self.place(source), f"{value.name} comes from {self.op_name(source)}")
                if value and source
                else None
            )
            count.gaps.append(Gap(self.place(op), kind, OPEN_BECAUSE[kind], obstacle))

    def problem(self, rule: _Rule, problem: Problem) -> Finding:
        place = self.source.place(problem.start, problem.end)
        return Finding(rule.id, rule.level, problem.message, place, is_unchecked=True)
