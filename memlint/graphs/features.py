"""What a module holds anywhere in it. Each of these makes its flow graphs costlier, and most have none."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from itertools import zip_longest
from typing import Protocol

from memlint.core.accesses import IDS
from memlint.core.arithmetic import SHIFTS, Computes
from memlint.core.steps import Storage
from memlint.core.threads import Runs
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects, ViewKind
from memlint.dialects.keys import select
from memlint.ir import Operation, Value
from memlint.ir.functions import Function
from memlint.ir.layout import is_descriptor
from memlint.ir.statement import Statement
from memlint.ir.types import Float, Type, is_scalar


class _Module(Protocol):
    """What is needed of a `Program`."""

    text: str
    all_functions: list[Function]
    outer_ops: list[Operation]

    @property
    def samples(self) -> list[Operation]: ...
    def ops_of(self, function: Function) -> dict[Statement, list[Operation]]: ...
    def notable_ops(self, function: Function) -> list[list[Operation]]: ...
    def global_(self, op: Operation) -> Operation | None: ...
    def callee(self, op: Operation) -> Function | None: ...
    def effects(self, op: Operation) -> Effects: ...
    def behaviour(self, op: Operation) -> Effects: ...
    def external_effects(self, op: Operation) -> Effects: ...
    def type_of(self, value: Value) -> Type | None: ...


class Features:
    def __init__(self, program: _Module) -> None:
        self.program = program
        self.effects = program.effects

    @cached_property
    def has_tokens(self) -> bool:
        return any(
            it.token or it.signals or it.queued for it in map(self.program.behaviour, self.program.samples)
        )

    @cached_property
    def most_pending(self) -> int:
        """How many groups of copies a wait leaves pending."""
        waits = (op for op in self.program.samples if self.effects(op).joins)
        return max(map(spelling.pending_groups, waits), default=0)

    @cached_property
    def has_threads(self) -> bool:
        """Two of its ops may run at once."""
        return self.has_tokens or any(
            it.control is Control.PARALLEL or it.concurrency.runs or it.indexing.gives in IDS
            for it in map(self.effects, self.program.samples)
        )

    @cached_property
    def tells_threads_apart(self) -> bool:
        """Some op asks for the number of a thread or the size of its team, or names one but the first."""
        program = self.program
        calls = (op for op in program.samples if self.effects(op).control is Control.CALL)
        return any(program.external_effects(op).indexing.gives for op in calls) or any(
            (op.operands and Runs.FIRST in self.effects(op).concurrency.runs)
            or self.effects(op).indexing.gives in IDS
            for op in program.samples
        )

    @cached_property
    def has_shifting_threads(self) -> bool:
        return self.has_threads and any(self.effects(op).computes in SHIFTS for op in self.program.samples)

    @cached_property
    def marks_defined(self) -> bool:
        return "llvm.noundef" in self.program.text

    @cached_property
    def has_lifetime_markers(self) -> bool:
        return any(self.effects(op).begins for op in self.program.samples)

    @cached_property
    def has_targets(self) -> bool:
        return "fortran_attrs" in self.program.text

    @cached_property
    def has_tensor_views(self) -> bool:
        return any(self.effects(op).view is ViewKind.TENSOR for op in self.program.samples)

    @cached_property
    def has_addresses(self) -> bool:
        """Some integer may stand for a buffer."""
        return any(self.effects(op).view is ViewKind.ADDRESS for op in self.program.samples)

    @cached_property
    def compares_buffers(self) -> bool:
        return self.has_addresses or any(
            self.effects(op).frees_unless_retained for op in self.program.samples
        )

    @cached_property
    def float_variables(self) -> set[Value]:
        """The memory that is only loaded and stored whole, and holds a float that may come to be compared."""
        alike = [ops for it in self.program.all_functions for ops in self.program.ops_of(it).values()]
        users = [ops for ops in alike if self.effects(ops[0]).computes is Computes.COMPARE_FLOATS]
        # A callee may compare what it is passed.
        users += [ops for ops in alike if self.effects(ops[0]).control is Control.CALL] if users else []
        operands = (it for ops in users for op in ops for it in op.operands)
        pending = [it for it in operands if isinstance(self.program.type_of(it), Float)]
        seen, variables = set(pending), set[Value]()
        for value in pending:
            if not isinstance(op := value.owner, Operation):
                continue
            sources: list[Value] = [*op.operands] if self.effects(op).pure else []
            memory = op.operands[0] if self.effects(op).loads and op.operands else None
            if memory and memory not in variables and self._is_variable(memory):
                variables.add(memory)
                sources = [user.operands[0] for user in memory.users if self.effects(user).stores]
            pending += [source for source in dict.fromkeys(sources) if source not in seen]
            seen.update(sources)
        return variables

    def _is_variable(self, memory: Value) -> bool:
        def is_whole(user: Operation) -> bool:
            effects = self.effects(user)
            if effects.loads or effects.stores:
                return [*user.operands[effects.stores :]] == [memory]
            acts = effects.reads or effects.writes or effects.is_indirect or effects.control
            return not (user.results or user.successors or acts)

        is_local = isinstance(memory.owner, Operation) and self.effects(memory.owner).storage is Storage.STACK
        if not (is_local and all(map(is_whole, memory.users))):
            return False
        moves = (it for it in memory.users if self.effects(it).loads or self.effects(it).stores)
        return len({self.program.type_of(it) for op in moves for it in (op.results or op.operands)[:1]}) < 2

    @cached_property
    def aliased_globals(self) -> set[str]:
        """Those whose address may lie in memory, and those that are initialised with such an address."""
        program, found = self.program, set[str]()
        for op in program.outer_ops:
            global_ = program.global_(op) if self.effects(op).storage is Storage.GLOBAL else None
            if global_ and op.parent and op.parent.head.symbols and not spelling.is_constant(global_):
                found |= {spelling.symbol(op), spelling.symbol(op.parent)}
        alike = (ops for it in program.all_functions for ops in program.notable_ops(it))
        for ops in (it for it in alike if self.effects(it[0]).storage is Storage.GLOBAL):
            if self._may_be_kept([it for op in ops for it in op.results]):
                found.add(spelling.symbol(ops[0]))
        return found

    def _may_be_kept(self, pointers: list[Value]) -> bool:
        """One of them, or a pointer into its object, may stay in memory once its function has returned."""
        seen = set(pointers)
        for pointer in pointers:
            for user in pointer.users:
                if (copies := self._copies(pointer, user)) is None:
                    return True
                pointers += (
                    it for it in copies if it not in seen and not is_scalar(self.program.type_of(it))
                )
                seen.update(copies)
        return False

    def _copies(self, pointer: Value, user: Operation) -> Sequence[Value] | None:
        """Where the op takes the pointer. None if that is out of sight."""
        effects, operands = self.effects(user), user.operands
        if effects.stores and operands[1:] and operands[0] is pointer:
            loads = (it for op in operands[1].users for it in op.results)
            return [*loads] if self._is_variable(operands[1]) else None
        if effects.control is Control.CALL and (callee := self.program.callee(user)):
            pairs = zip_longest(operands, callee.body.blocks[0].arguments)
            parameters = [parameter for it, parameter in pairs if it is pointer]
            return [*parameters, *user.results] if all(parameters) else None
        is_indirect = effects.control is Control.CALL and not spelling.symbol(user)
        is_kept = pointer in select(operands, effects.may_keep) and not (effects.unknown or effects.control)
        if is_indirect or is_kept or effects.view is ViewKind.ADDRESS:
            return None
        if effects.control is Control.YIELD and user.parent:
            return None if self.effects(user.parent).control is Control.FUNCTION else user.parent.results
        if user.successors:
            return [it for block in user.successors for it in block.arguments]
        return () if effects.loads else user.results

    @cached_property
    def is_lowered(self) -> bool:
        """It has what only lowering leaves: descriptors of memrefs, or LLVM's constants of indices."""
        return any(
            any(map(is_descriptor, spelling.written_types(op))) or self._is_lowered_index(op)
            for op in self.program.samples
        )

    def _is_lowered_index(self, op: Operation) -> bool:
        if self.effects(op).computes is not Computes.CONSTANT or not op.results:
            return False
        widths = [
            getattr(it, "width", 0) for it in (spelling.literal_type(op), self.program.type_of(op.results[0]))
        ]
        return widths[0] is None and widths[1] is not None

    @cached_property
    def has_first_dealloc_form(self) -> bool:
        """Some `bufferization.dealloc` has one result for each listed memref, as in LLVM 17, and only so."""
        for op in self.program.samples:
            if self.effects(op).frees_unless_retained:
                memrefs, _, retained = spelling.dealloc_lists(op)
                if op.results and len(op.results) == len(memrefs) != len(retained):
                    return True
        return False
