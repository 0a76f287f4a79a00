"""Turns values into terms, on demand, so that arithmetic which decides no branch costs nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

from memlint.core.accesses import Declare, Gives, Operand, Question
from memlint.core.arithmetic import FORWARDING
from memlint.core.flow import Flow
from memlint.core.graph import WRAPPERS, Combination, Doubt, Kind, Node, Term, unknown
from memlint.core.steps import Allocate, Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, ViewKind
from memlint.findings import Assumes
from memlint.graphs.functions import Program
from memlint.ir import Block, Operation, Value, layout
from memlint.ir.statement import Statement
from memlint.ir.types import Integer, MemRef, is_scalar
from memlint.lower.memory.aggregates import Aggregates
from memlint.lower.memory.pointers import Pointers
from memlint.lower.projection import Projections

_MAY_BE_BUFFER = {
    Kind.INPUT,
    Kind.UNKNOWN,
    Kind.PURE,
    Kind.PARAMETER,
    Kind.PHI,
    Kind.DEFINED,
    Kind.SELECT,
    *WRAPPERS,
}


class Terms:
    def __init__(
        self,
        program: Program,
        flow: Flow,
        compute: Callable[[Terms, Operation, Value, Node], Term | None],
        has_any_arguments: bool,
    ) -> None:
        # Code that is not seen calls the function, so that the data behind its arguments is an input.
        self.has_any_arguments = has_any_arguments
        # Reads the op that defines a value.
        self.compute = compute
        self.program = program
        self.type_of = program.type_of
        self.target = program.target
        self.flow = flow
        self.projections = Projections(flow)
        self.pointers = Pointers(self.projections)
        self.aggregates = Aggregates(self.projections, self.pointers, self.target)
        # Of the function whose ops are being lowered, which may be an inlined one.
        self.known = flow.terms
        self.homes: dict[Block, Node] = {}
        # The dynamic sizes of buffers and views, and the lower bounds of arrays that have them, by dimension.
        self.sizes: dict[tuple[Term, int], Term] = {}
        self.lowers: dict[tuple[Term, int], Term] = {}
        # What the loops around give to the ops that ask.
        self.answers: Mapping[Gives, Sequence[Term]] = {}
        # For each pointer that the function compares with null, the flag that it is.
        self.tested: dict[Term, Term] = {}
        self.globals: dict[str, Term] = {}
        # The pointers that the function compares.
        self.compared: list[Term] = []
        # What each statement has given for operands that are constants.
        self._constants: dict[Statement, dict[tuple[Term | None, ...], Term]] = {}
        self._begun: set[Value] = set()

    def of(self, value: Value) -> Term:
        if term := self.known.get(value):
            return term
        op = value.owner
        # A graph region may define a value by itself.
        if type(op) is not Operation or value in self._begun:
            block = op.block if isinstance(op, Operation) else op
            home = self.homes.get(block, self.flow.entry) if block else self.flow.entry
            return self.known.setdefault(value, self.untracked(value, home))
        self._begun.add(value)
        folded = self._constants.get(op.head)
        term = folded.get(tuple(map(self.of, op.operands))) if folded else None
        if not term:
            home = self.homes.get(op.block, self.flow.entry)
            term = self.compute(self, op, value, home) or self.decided_by(op, home, value)
            if term.kind is Kind.CONSTANT:
                self._remember(op, term)
        self._begun.remove(value)
        return self.define(value, term)

    def _remember(self, op: Operation, constant: Term) -> None:
        effects, args = self.program.effects(op), tuple(map(self.known.get, op.operands))
        is_folded = (effects.computes or effects.aliases) and len(op.results) == 1
        if is_folded and all(arg and arg.kind is Kind.CONSTANT for arg in args):
            self._constants.setdefault(op.head, {})[args] = constant

    def number(self, number: int | Value) -> Term:
        return self.constant(number) if isinstance(number, int) else self.of(number)

    def forget(self, values: Iterable[Value]) -> None:
        """Their ops are about to be lowered again."""
        for value in values:
            self.known.pop(value, None)

    def untracked(self, value: Value, home: Node) -> Term:
        owner = value.owner
        if isinstance(owner, Block):
            # Only damaged text has an argument outside any op, and its block may be empty.
            return unknown(home, owner.region.owner or (owner.operations or value.users)[0], value)
        return self.decided_by(owner, home, value) if owner else Term(Kind.INPUT, home, value=value)

    def decided_by(self, op: Operation, home: Node, value: Value | None = None) -> Term:
        """What an op gives or chooses is an input if the op is code that is not seen, or asks the world."""
        effects = self.program.effects(op)
        is_unseen = effects.unknown or (effects.control is Control.CALL and not self.program.callee(op))
        asks_world = "effects" in effects.traits and not (op.operands or effects.computes)
        entry = self.program.external_effects(op) if effects.control is Control.CALL else effects
        if (is_unseen or asks_world) and not (op.regions or entry.deterministic):
            return Term(Kind.INPUT, home, value=value)
        return unknown(home, op, value)

    def define(self, value: Value, term: Term) -> Term:
        self.known[value] = term
        if not term.value and term.kind not in (Kind.CONSTANT, Kind.NOTHING):
            term.value = value
        return term

    def buffer(self, value: Value) -> Term | None:
        """The value's term, unless it plainly is no buffer."""
        if not (term := self.known.get(value)):
            owner = value.owner
            if is_scalar(type_ := self.type_of(value)):
                if not (isinstance(type_, Integer) and isinstance(owner, Operation)):
                    return None
                effects = self.program.effects(owner)
                if not (
                    effects.aliases or effects.computes in FORWARDING or self.program.features.has_addresses
                ):
                    return None
            term = self.of(value)
        if term.kind in (Kind.INPUT, Kind.UNKNOWN, Kind.PURE, Kind.PARAMETER) and is_scalar(
            self.type_of(value)
        ):
            return None
        return term if term.kind in _MAY_BE_BUFFER else None

    def buffers(self, value: Value) -> list[Term]:
        """The buffer that it may be, or those that its members may be."""
        if not layout.is_aggregate(type_ := self.type_of(value)):
            term = self.buffer(value)
            return [term] if term and not (is_scalar(type_) and term.kind in (Kind.PHI, Kind.SELECT)) else []
        pointers = ((at, leaf) for at, leaf in self.target.leaves(type_) if not is_scalar(leaf))
        members = (self.aggregates.member(self.of(value), *pointer) for pointer in pointers)
        return [term for term in members if term.kind in _MAY_BE_BUFFER]

    def base(self, pointer: Value) -> Value:
        """A pointer into the same buffer, whose term costs no arithmetic."""
        owner = pointer.owner
        if pointer not in self.known and isinstance(owner, Operation) and owner.operands:
            return owner.operands[0] if self.program.effects(owner).view is ViewKind.ELEMENT else pointer
        return pointer

    def constant(self, number: int) -> Term:
        return Term(Kind.CONSTANT, self.flow.entry, data=number)

    def negation(self, flag: Term) -> Term:
        return (
            self.constant(not flag.data) if flag.kind is Kind.CONSTANT else Term(Kind.NOT, flag.home, (flag,))
        )

    def address(self, pointer: Term, home: Node) -> Term:
        is_number = pointer.kind in (Kind.CONSTANT, Kind.ADDRESS) or isinstance(pointer.data, Combination)
        return pointer if is_number else Term(Kind.ADDRESS, home, (pointer,))

    def global_(self, op: Operation, name: str = "", storage: Storage = Storage.GLOBAL) -> Term:
        """The global or the function that the op names."""
        if (name := name or spelling.symbol(op) or str(op.start)) not in self.globals:
            term = self.globals[name] = Term(Kind.DEFINED, self.flow.entry, value=op.results[0])
            self.flow.allocations[term] = Allocate(op, term, storage)
            self.flow.entry.steps[:0] = self.flow.allocations[term], *self._declared(op, term)
        return self.globals[name]

    def _declared(self, op: Operation, term: Term) -> list[Declare]:
        if not (global_ := self.program.global_(op)):
            return []
        type_ = self.type_of(op.results[0])
        buffer = Operand(term, op.results[0], type_ if isinstance(type_, MemRef) else None)
        size = None if buffer.type else self.target.size_of(spelling.global_type(global_))
        return [
            Declare(
                op,
                buffer,
                [self.constant(size)] if size else [],
                False,
                global_,
                spelling.is_constant(global_),
            )
        ]

    def given(self, op: Operation, gives: Gives, axis: int | None = None) -> Term:
        """What the loops around give to an op that asks. A caller's loops are only known to a walk."""
        answers = self.answers.get(gives, ())
        if axis is not None and axis < len(answers):
            return answers[axis]
        doubt = Doubt(Assumes.CONDITIONS, op, op.name)
        return Term(Kind.GIVEN, self.flow.entry, data=Question(gives, axis), doubt=doubt)
