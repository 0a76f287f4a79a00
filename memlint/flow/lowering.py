"""Builds a function's flow graph by turning the effects of each op into steps."""

from collections.abc import Iterable

from memlint.dialects import spelling
from memlint.dialects.effects import UNKNOWN, Control, Effects, Storage, View
from memlint.dialects.keys import ALL, select
from memlint.dialects.tables import current_name
from memlint.flow import deallocation
from memlint.flow.builder import Builder
from memlint.flow.control import ControlFlow
from memlint.flow.memory import Memory
from memlint.flow.schedule import schedule
from memlint.flow.steps import (
    Allocate,
    AsyncUse,
    Call,
    Cell,
    Flow,
    Free,
    Holds,
    Keep,
    Kind,
    Return,
    Term,
    Use,
)
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, Value
from memlint.syntax.statement import Statement

_BORROWS = Effects(reads=ALL)


def build_flow(program: Program, function: Function) -> Flow:
    flow = _Lowering(Builder(program, function)).run()
    schedule(flow)
    return flow


def _needs_no_step(effects: Effects) -> bool:
    acts = (
        effects.reads
        or effects.writes
        or effects.allocates
        or effects.frees
        or effects.keeps
        or effects.may_keep
    )
    is_plain = not (
        effects.control or effects.token or effects.frees_unless_retained or effects.aliases is ALL
    )
    return is_plain and not (acts or effects.loads or effects.stores or effects.view is View.TENSOR)


class _Lowering:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.program = build.program
        self.terms = build.terms
        self.memory = Memory(build)
        self.control = ControlFlow(build, self.memory, self.add_steps)
        self.globals: dict[str, Term] = {}
        self.idle: dict[Statement, bool] = {}
        self.has_tensor_views = False

    def run(self) -> Flow:
        flow, body = self.build.flow, self.build.function.body
        for position, argument in enumerate(body.blocks[0].arguments):
            term = self.terms.known[argument] = Term(Kind.PARAMETER, flow.entry, (), position, argument)
            flow.parameters.append(term)
        self.memory.bind_slots()
        for argument, type_ in zip(
            body.blocks[0].arguments, self.build.function.parameter_types, strict=True
        ):
            self.memory.shared(argument, type_)
        self.control.region(body, self.leave)
        self.memory.check_was_followed()
        return flow

    def leave(self, terminator: Operation | None) -> None:
        body = self.build.function.body
        if op := terminator or body.owner or next(reversed(body.blocks[-1].operations), None):
            self.build.emit(
                Return(op, [self.terms.of(value) for value in terminator.operands] if terminator else [])
            )

    def add_steps(self, ops: list[Operation]) -> None:
        idle = self.idle
        for op in ops:
            if (idle.get(op.head) or self.is_idle(op)) and not (self.has_tensor_views or self.build.thread):
                continue
            effects = self.program.effects(op)
            if effects.control in (Control.FUNCTION, Control.MODULE):
                continue
            if self.build.thread:
                self.add_in_order(op, effects, self.build.thread)
            else:
                self.add(op, effects)

    def add_in_order(self, op: Operation, effects: Effects, thread: Cell) -> None:
        """An op waits for the tokens that it is given: on its own thread, if it is asynchronous."""
        build = self.build
        spawns = effects.token and (
            effects.token is ALL or "async" in op.head.words or "token" in "".join(op.types[1])
        )
        tokens = [
            term
            for term in map(self.terms.known.get, op.operands)
            if term and term.kind in (Kind.FUTURE, Kind.PHI, Kind.SELECT)
        ]
        if spawns or (tokens and not effects.passes):
            build.thread = Cell(Holds.TOKEN, build.node) if spawns else thread
            build.store(op, build.term(Kind.UNION, build.load(op, thread), *tokens), build.thread)
        self.add(op, effects)
        if spawns and build.thread:
            build.flow.has_threads = True
            done, build.thread = build.load(op, build.thread), thread
            for result in select(op.results, effects.token):
                self.terms.known[result] = Term(
                    Kind.FUTURE, build.node, (self.terms.of(result), done), value=result
                )

    def add(self, op: Operation, effects: Effects) -> None:
        if effects.control is Control.CALL:
            self.add_call(op)
            return
        self.add_effects(op, effects, current_name(op.name))
        if effects.loads:
            self.memory.load(op)
        elif effects.stores:
            self.memory.store(op)
        elif effects.frees_unless_retained:
            deallocation.add_dealloc(self.build, op, effects.frees_like or op.name)
        elif op.regions and (effects.yields or not self.only_computes(op)):
            self.control.regions(op, effects)

    def only_computes(self, op: Operation) -> bool:
        """Its one region is arithmetic on scalars, as most bodies of linalg ops are."""
        blocks = op.regions[0].blocks
        if len(op.regions) > 1 or len(blocks) > 1 or self.has_tensor_views or not blocks[0].operations:
            return False
        *body, last = blocks[0].operations
        is_yield = self.program.effects(last).control is Control.YIELD and not last.regions
        return is_yield and all(map(self.is_idle, body)) and all(map(spelling.is_scalar, last.head.types[0]))

    def is_idle(self, op: Operation) -> bool:
        if (is_idle := self.idle.get(op.head)) is None:
            is_idle = self.idle[op.head] = _needs_no_step(self.program.effects(op)) and not op.regions
        return is_idle

    def add_effects(self, op: Operation, effects: Effects, name: str) -> None:
        build, operands = self.build, op.operands
        if effects.reads is ALL or effects.writes is ALL:
            self.use(op, operands)
        elif effects.reads or effects.writes:
            self.use(op, (*select(operands, effects.reads), *select(operands, effects.writes)))
        if effects.view is View.TENSOR:
            self.has_tensor_views = True
        elif self.has_tensor_views:
            self.use_tensors(op, effects)
        if effects.keeps or effects.may_keep:
            self.keep(op, select(operands, effects.keeps), surely=True)
            self.keep(op, select(operands, effects.may_keep), surely=False)
        if effects.aliases is ALL and len(operands) != len(op.results):
            self.keep(op, operands, surely=False)
        for operand in select(operands, effects.frees) if effects.frees else ():
            deallocator = effects.frees_like or name
            build.emit(Free(op, self.terms.of(operand), build.flow.true, deallocator, build.thread, operand))
        for result in select(op.results, effects.allocates) if effects.allocates else ():
            self.allocate(op, result, effects)

    def use(self, op: Operation, operands: Iterable[Value]) -> None:
        build = self.build
        for operand in operands:
            if (term := self.terms.buffer(operand)) and term.kind is not Kind.ADDRESS:
                build.node.steps.append(Use(op, term, operand))
                if build.thread is not build.main_thread and build.thread:
                    build.emit(AsyncUse(op, term, build.thread))

    def use_tensors(self, op: Operation, effects: Effects) -> None:
        """Ops on tensors declare no effects, yet read a viewed buffer and may leave their results in it."""
        views = [
            operand
            for operand in op.operands
            if (term := self.terms.buffer(operand)) and term.kind is Kind.TENSOR
        ]
        if (
            not views
            or effects.aliases
            or effects.passes
            or effects.computes
            or op.name.endswith((".dim", ".rank"))
        ):
            return
        if effects.reads is not ALL:
            self.use(op, views)
        expand = self.program.module.expand
        if (
            op.results
            and any(expand(type_).startswith("tensor") for type_ in op.types[1] or ["tensor"])
            and op.name != "tensor.extract"
        ):
            self.keep(op, views, surely=False)

    def keep(self, op: Operation, operands: Iterable[Value], surely: bool) -> None:
        for operand in operands:
            if term := self.terms.buffer(operand):
                self.build.emit(Keep(op, term, surely))

    def allocate(self, op: Operation, result: Value, effects: Effects) -> None:
        build, storage = self.build, effects.storage
        if storage is Storage.GLOBAL:
            if (name := spelling.symbol(op) or str(op.start)) not in self.globals:
                self.globals[name] = Term(Kind.DEFINED, build.flow.entry, value=result)
                build.flow.entry.steps.append(Allocate(op, self.globals[name], storage))
            self.terms.known[result] = self.globals[name]
            return
        type_ = self.program.module.expand(op.result_type(op.results.index(result)))
        if storage is Storage.HEAP and not self.program.tables.needs_free(type_):
            storage = Storage.BORROWED
        term = self.terms.known[result] = Term(Kind.DEFINED, build.node, value=result)
        build.emit(Allocate(op, term, storage, effects.freed_by, build.stack_released_with))
        if storage is Storage.STACK:
            build.stack.append(term)
        # Only fresh memory holds nothing yet.
        if not (effects.reads or effects.storage is Storage.BORROWED):
            self.memory.allocated(op, result, term, type_)

    def add_call(self, op: Operation) -> None:
        build, callee = self.build, self.program.callee(op)
        if not callee:
            self.add_external_call(op)
        elif callee.is_damaged:
            self.add_effects(op, UNKNOWN, callee.name)
        elif not self.add_helper_call(op):
            args = [self.terms.of(operand) for operand in op.operands]
            self.use(op, self.memory.pass_slots(op, callee, args))
            results = [Term(Kind.DEFINED, build.node, value=result) for result in op.results]
            self.terms.known.update(zip(op.results, results, strict=True))
            build.function.callees[callee] = None
            build.emit(Call(op, callee, args, results, build.thread))
            if build.thread is not build.main_thread and build.thread:
                for term in filter(None, map(self.terms.buffer, op.operands)):
                    build.emit(AsyncUse(op, term, build.thread))

    def add_helper_call(self, op: Operation) -> bool:
        if not (kind := deallocation.helper_kind(self.program, op)):
            return False
        operands = op.operands if kind is deallocation.Helper.TODAYS else op.operands[:2]
        arrays = [
            self.memory.arrays[term] for term in map(self.terms.of, operands) if term in self.memory.arrays
        ]
        if len(arrays) == len(operands):
            self.use(op, operands)
            deallocation.add_helper_call(self.build, op, kind, arrays)
        return len(arrays) == len(operands)

    def add_external_call(self, op: Operation) -> None:
        name = "@" + spelling.symbol(op)
        effects = self.program.external_effects(op)
        if not effects.unknown:
            self.add_effects(op, effects, name)
            for result, source in zip(op.results, select(op.operands, effects.aliases), strict=False):
                self.terms.known[result] = self.terms.of(source)
            return
        # MLIR's convention: the callee borrows its arguments, and the caller owns the results.
        self.use(op, op.operands)
        addresses = [
            value for value in op.operands if (term := self.terms.buffer(value)) and term.kind is Kind.ADDRESS
        ]
        self.keep(op, addresses, surely=False)
        for result, type_ in zip(op.results, op.types[1], strict=False):
            if spelling.is_memref(self.program.module.expand(type_)):
                self.allocate(op, result, _BORROWS)
