"""A module's functions, with the meaning of its ops and symbols."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

from memlint.core.arithmetic import Computes
from memlint.core.graph import Parallel
from memlint.core.launch import Launch
from memlint.core.steps import Storage
from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects
from memlint.dialects.entries import Fitting
from memlint.dialects.keys import ALL
from memlint.dialects.tables import Tables
from memlint.dialects.value_types import is_told_by_text, type_of
from memlint.dialects.variants import fitted
from memlint.graphs.blocks import BlockGraph
from memlint.graphs.calls import CallGraph
from memlint.graphs.features import Features
from memlint.ir import Block, Module, Operation, Problem, Region, Value
from memlint.ir.functions import Function
from memlint.ir.layout import LP64, Target, is_memref
from memlint.ir.statement import Statement
from memlint.ir.types import FunctionType, MemRef, Type

T = TypeVar("T")

# The ops in their regions are no part of the code around them.
OWN_CODE = (Control.FUNCTION, Control.MODULE, Control.GLOBAL)
C_INTERFACE = "_mlir_ciface_"


def _function(body: Region, op: Operation | None, module: Module) -> Function:
    if not op:
        return Function(body, None, "", True, body.end < 0, lambda: FunctionType("", (), ()))
    is_damaged = body.end < 0 or any(op.start <= problem.start < op.end for problem in module.invalid)
    name = "@" + spelling.symbol(op)
    is_public = not (spelling.is_private(op) or _is_dealloc_helper(name, body))
    return Function(body, op, name, is_public, is_damaged, partial(spelling.function_type, op))


def _is_dealloc_helper(name: str, body: Region) -> bool:
    """As it is lowered, with five descriptors. MLIR makes it private, which a trip through LLVM IR loses."""
    return name == "@dealloc_helper" and len(body.blocks[0].arguments) == 25


def offers_memref(function: Function) -> bool:
    """To code that is not seen."""
    return bool(
        function.op and function.is_public and any(map(is_memref, spelling.result_types(function.op)))
    )


def _only_computes(effects: Effects) -> bool:
    return bool(effects.computes and not (effects.allocates or effects.unknown or effects.is_indirect))


class Probe(NamedTuple):
    """Asks the analysis for a sample of these values, before the op at a position in a block."""

    position: int
    buffers: list[Value]
    flags: list[Value]
    asks_ways: bool


class Program:
    """A module, with the meaning of its ops and symbols."""

    def __init__(self, module: Module, text: str, tables: Tables) -> None:
        self.module = module
        self.text = text
        self.tables = tables
        self.invalid: list[Problem] = []
        # Those of each block, in order.
        self.probes: dict[Block, list[Probe]] = {}
        # Its flow graphs are for people, and keep the uses and loops that cannot lead to a fault.
        self.is_shown = False
        self.known_effects: dict[Statement, Effects] = {}
        # Of the one result of a statement that says its type.
        self._plain_types: dict[Statement, Type] = {}
        self._types: dict[Value, Type | None] = {}
        # Whether each function that was tried computes the verdicts of `bufferization.dealloc`.
        self.dealloc_helpers: dict[Function, bool] = {}
        # Of each slot that was tried: its loads and stores by block, if it has no other users.
        self.variables: dict[Value, dict[Block, list[Operation]]] = {}
        self._blocks: dict[Region, BlockGraph] = {}
        self.functions = [_function(module.body, None, module)]
        declared = dict.fromkeys(module.functions)
        self._globals: dict[tuple[Region, str], Operation] = {}
        self.outer_ops = [*self._outside_functions(module.body)]
        for op in self.outer_ops:
            if self.effects(op).control is Control.FUNCTION:
                declared[op] = None
            elif self.effects(op).control is Control.GLOBAL:
                self._globals[op.block.region, spelling.symbol(op)] = op
            elif self.effects(op).control is Control.MODULE and op.regions:
                self.functions.append(_function(op.regions[0], None, module))
        bodies = [op for op in declared if op.regions and not op.regions[0].is_empty]
        # Lowering gives a declaration a body that only passes the call on to its C interface.
        external = set(map(spelling.symbol, declared.keys() - bodies))
        defined = [op for op in bodies if C_INTERFACE + spelling.symbol(op) not in external]
        self.functions += [_function(op.regions[0], op, module) for op in defined]
        # These stay whole when `functions` is narrowed to those worth analysing again.
        self.all_functions = self.functions
        self._ops: dict[Function, dict[Statement, list[Operation]]] = {}
        self._notable: dict[Function, list[list[Operation]]] = {}
        self._symbols = {(f.op.block.region, f.name[1:]): f for f in self.functions if f.op}
        self._declared = {(op.block.region, spelling.symbol(op)): op for op in declared}

    def _outside_functions(self, region: Region) -> Iterator[Operation]:
        pending = [region]
        while pending:
            for block in pending.pop().blocks:
                for op in block.operations:
                    yield op
                    if op.regions and self.effects(op).control is not Control.FUNCTION:
                        pending += op.regions

    @property
    def is_inspected(self) -> bool:
        return self.is_shown or bool(self.probes)

    def wrapped_by(self, function: Function) -> Function | None:
        """The function whose C interface it is."""
        before, _, name = function.name.partition(C_INTERFACE)
        return self._symbols.get((function.op.block.region, name)) if function.op and before == "@" else None

    def is_left_over(self, function: Function) -> bool:
        """Lowering has made it for the module's own use, so it is dead code unless something calls it."""
        wrapped = self.wrapped_by(function)
        if wrapped and not wrapped.is_public and len(self.calls.callers[wrapped]) > 1:
            return True
        return _is_dealloc_helper((wrapped or function).name, (wrapped or function).body)

    def blocks(self, region: Region) -> BlockGraph:
        if region not in self._blocks:
            self._blocks[region] = BlockGraph(region)
        return self._blocks[region]

    def ops_of(self, function: Function) -> dict[Statement, list[Operation]]:
        """Its ops at any depth but inner functions', by their statement, of which there are few."""
        if function not in self._ops:
            ops = self._ops[function] = defaultdict(list)
            blocks = list(function.body.blocks)
            for block in blocks:
                for op in block.operations:
                    ops[op.head].append(op)
                    if op.regions and self.effects(op).control not in OWN_CODE:
                        for region in op.regions:
                            blocks += region.blocks
        return self._ops[function]

    def notable_ops(self, function: Function) -> list[list[Operation]]:
        """As `ops_of`, without the constants and the arithmetic."""
        if function not in self._notable:
            groups = self.ops_of(function).values()
            self._notable[function] = [ops for ops in groups if not _only_computes(self.effects(ops[0]))]
        return self._notable[function]

    def calls_in(self, function: Function) -> list[Operation]:
        """One for each statement."""
        firsts = (ops[0] for ops in self.notable_ops(function))
        return [op for op in firsts if self.effects(op).control is Control.CALL]

    @cached_property
    def calls(self) -> CallGraph[Function]:
        callees: dict[Function, dict[Function, None]] = {}
        for function in sorted(self.all_functions, key=lambda function: function.body.start):
            named = (
                self.callee(op)
                for ops in self.notable_ops(function)
                if (it := self.effects(ops[0])).control is Control.CALL or it.storage is Storage.GLOBAL
                for op in (ops[0], *self._initializer(ops[0]))
            )
            callees[function] = dict.fromkeys(filter(None, named))
        graph = CallGraph(callees)
        for function in graph.recursive:
            function.is_recursive = True
        return graph

    def _initializer(self, op: Operation) -> list[Operation]:
        """The ops in the global that the op names, which may be a table of functions."""
        global_ = self.global_(op)
        return [*global_.walk()] if global_ and global_.regions else []

    def type_of(self, value: Value) -> Type | None:
        op = value.owner
        if type(op) is Operation and (type_ := self._plain_types.get(op.head)):
            return type_
        if value in self._types:
            return self._types[value]
        type_ = type_of(value, self.effects)
        if type_ and type(op) is Operation and op.head.is_plain and is_told_by_text(self.effects(op)):
            self._plain_types[op.head] = type_
        else:
            self._types[value] = type_
        return type_

    def effects(self, op: Operation) -> Effects:
        head = op.head
        effects = self.known_effects.get(head)
        if effects is None:
            effects = self.tables.effects(head.name, head.generic)
            # Any op that ODS declares a call may have a callee that a table describes.
            if effects.unknown and "call" in effects.traits and not self.external_effects(op).unknown:
                effects = Effects(control=Control.CALL, traits=effects.traits)
            if effects.computes is Computes.CONSTANT and head.mentioned_symbols:
                # Without its dialect, `constant @f` has the name of another op.
                effects = self.tables.effects("func.constant", head.generic)
            # Fitting asks for the op's result types, which its plain entry tells.
            self.known_effects[head] = effects
            if effects.variants or effects.by_type:
                effects = self.known_effects[head] = fitted(op, effects, self)
                for result in op.results:
                    self._types.pop(result, None)
        return effects

    @cached_property
    def samples(self) -> list[Operation]:
        """One op for each statement of the module."""
        return list(
            {
                head: ops[0] for function in self.all_functions for head, ops in self.ops_of(function).items()
            }.values()
        )

    @cached_property
    def referenced(self) -> set[str]:
        """The symbols that something other than a call refers to."""
        ops = (*self.samples, *(op for global_ in self._globals.values() for op in global_.walk()))
        others = (op for op in ops if self.effects(op).control not in (Control.CALL, Control.FUNCTION))
        return {name for op in others for name in op.head.mentioned_symbols}

    @cached_property
    def called_back(self) -> set[str]:
        """The symbols that the functions name whose address is taken, or their callees."""
        reached = self.calls.with_callees(it for it in self.all_functions if it.name[1:] in self.referenced)
        return {name for it in reached for head in self.ops_of(it) for name in head.mentioned_symbols}

    @cached_property
    def target(self) -> Target:
        outermost = (op for block in self.module.body.blocks for op in block.operations[:1])
        modules = (op for op in outermost if self.effects(op).control is Control.MODULE)
        return next(map(spelling.target, modules), LP64)

    @cached_property
    def features(self) -> Features:
        return Features(self)

    def needs_free(self, buffer: Value) -> bool:
        type_ = self.type_of(buffer)
        if not (isinstance(type_, MemRef) and type_.space):
            return True
        return self.tables.memory_space(type_.space, self.uses).needs_free

    def private_to(self, buffer: Value) -> Parallel | None:
        """Those that each have their own, by its memory space."""
        type_ = self.type_of(buffer)
        space = (
            type_.space if isinstance(type_, MemRef) else type_.text.partition("<")[2][:-1] if type_ else ""
        )
        return self.tables.memory_space(space, self.uses).private_to if space else None

    def uses(self, names: tuple[str, ...]) -> bool:
        """The module has an op of one of these dialects, or a function whose `@name` begins with one."""
        return not self._dialects.isdisjoint(names) or any(
            it.startswith(names) for it in self._function_names
        )

    @cached_property
    def _dialects(self) -> set[str]:
        return {op.name.partition(".")[0] for op in self.samples}

    @cached_property
    def _function_names(self) -> list[str]:
        return ["@" + name for _, name in self._declared]

    def external_effects(self, call: Operation) -> Effects:
        """What a table says that the callee does. It applies if the callee has no body."""
        return fitted(call, self.tables.effects("@" + spelling.symbol(call), call.head.generic), self)

    def behaviour(self, op: Operation) -> Effects:
        """The op's effects, those that a table gives its callee, or its own with a coroutine's tokens."""
        effects = self.effects(op)
        if effects.control is not Control.CALL:
            return effects
        if callee := self.callee(op):
            return effects._replace(token=ALL, detaches=True) if callee in self._coroutines else effects
        declared = self.external_effects(op)
        return effects if declared.unknown else declared

    @cached_property
    def _coroutines(self) -> set[Function]:
        leaves = (op for op in self.samples if not self.callee(op))
        heads = {op.head for op in leaves if self.behaviour(op).detaches}
        return {it for it in self.all_functions if heads and not heads.isdisjoint(self.ops_of(it))}

    def callee(self, op: Operation) -> Function | None:
        """The function that the op names, if it has a body."""
        return self._nearest(op, self._symbols)

    def launches(self, function: Function) -> list[Launch]:
        """Those that the user's tables state."""
        entries = [it for table in self.tables.user_tables for it in table.entries.get(function.name, ())]
        types = {it: self.type_of(it) for it in function.body.blocks[0].arguments} if entries else {}
        return [Fitting(entry, function.name, types).launch() for entry in entries]

    def dispatched(self, op: Operation) -> Function | None:
        """The one function that `@executable::@name` can mean."""
        paths = [token.split("::") for token in op.head.tokens if token[0] == "@"]
        found = self._nested.get((paths[0][0], paths[0][-1]), ()) if len(paths) == 1 else ()
        return found[0] if len(found) == 1 else None

    @cached_property
    def _nested(self) -> dict[tuple[str, str], list[Function]]:
        """By the name of each op around them, and their own."""
        found = defaultdict(list)
        for function in self.all_functions:
            around = function.op
            while around and (around := around.parent):
                found["@" + spelling.symbol(around), function.name].append(function)
        return found

    def kernel(self, launch: Operation) -> Function | None:
        """The function that the op names as `@module::@kernel`, if it has a body."""
        return self._kernels.get(tuple(launch.head.mentioned_symbols[:2]))

    @cached_property
    def _kernels(self) -> dict[tuple[str, ...], Function]:
        nested = ((it.op.parent, it) for it in self.all_functions if it.op and it.op.parent)
        return {(spelling.symbol(module), it.name[1:]): it for module, it in nested}

    def declaration(self, op: Operation, name: str = "") -> Operation | None:
        """As `global_`, for a function with or without a body."""
        return self._nearest(op, self._declared, name)

    def global_(self, op: Operation, name: str = "") -> Operation | None:
        """The one that the op names or, as seen from the op, the one with this name."""
        return self._nearest(op, self._globals, name)

    def _nearest(self, user: Operation, symbols: dict[tuple[Region, str], T], name: str = "") -> T | None:
        name = name or spelling.symbol(user)
        op: Operation | None = user
        while op and name:
            if found := symbols.get((op.block.region, name)):
                return found
            op = op.parent
            if op and self.effects(op).control is Control.MODULE:
                break
        return None

    def function_of(self, op: Operation) -> Function:
        while op.block.region not in self._by_body and op.parent:
            op = op.parent
        return self._by_body[op.block.region]

    @cached_property
    def _by_body(self) -> dict[Region, Function]:
        return {function.body: function for function in self.all_functions}
