"""The functions of a module, and the call graph between them."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.effects import Control, Effects, Storage
from memlint.dialects.tables import Tables
from memlint.dialects.value_types import type_of
from memlint.graphs.blocks import BlockGraph
from memlint.graphs.calls import CallGraph
from memlint.ir import Block, Module, Operation, Problem, Region, Value, walk
from memlint.ir.types import Type
from memlint.syntax.statement import Statement


class Function:
    """A function with a body or, with no `op`, the ops that stand directly in a module."""

    def __init__(self, body: Region, op: Operation | None, module: Module) -> None:
        self.body = body
        self.op = op
        self.name = "@" + spelling.symbol(op) if op else ""
        self.is_public = not (op and spelling.is_private(op))
        self.parameter_types = [module.expand(argument.type) for argument in body.blocks[0].arguments]
        self.result_types = [module.expand(type_) for type_ in spelling.function_results(op)] if op else []
        # Part of it is missing or invalid, so that nothing can be said of what it fails to do.
        self.is_damaged = body.end < 0 or bool(
            module.invalid and op and any(op.start <= problem.start < op.end for problem in module.invalid)
        )
        self.callees: dict[Function, None] = {}
        self.is_recursive = False
        # Filled in by `slots`, when first asked for.
        self.slots: dict[int, tuple[int, ...]] | None = None

    def __repr__(self) -> str:
        return self.name

    def returned_flags(self, count: int) -> list[bool]:
        """Which of the last `count` results are flags."""
        return ([False] * count + [type_ == "i1" for type_ in self.result_types])[len(self.result_types) :]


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
        self.known_effects: dict[Statement, Effects] = {}
        self._blocks: dict[Region, BlockGraph] = {}
        self.functions = [Function(module.body, None, module)]
        declared = dict.fromkeys(module.functions)
        for op in self._outside_functions(module.body):
            if self.effects(op).control is Control.FUNCTION:
                declared[op] = None
            elif self.effects(op).control is Control.MODULE and op.regions:
                self.functions.append(Function(op.regions[0], None, module))
        defined = [op for op in declared if op.regions and not op.regions[0].is_empty]
        self.functions += [Function(op.regions[0], op, module) for op in defined]
        self._all = self.functions
        self._ops: dict[Function, dict[Statement, list[Operation]]] = {}
        # Stays whole when `functions` is narrowed to those worth analysing again.
        self._symbols = {(f.op.block.region, f.name): f for f in self.functions if f.op}

    def _outside_functions(self, region: Region) -> Iterator[Operation]:
        pending = [region]
        while pending:
            for block in pending.pop().blocks:
                for op in block.operations:
                    yield op
                    if op.regions and self.effects(op).control is not Control.FUNCTION:
                        pending += op.regions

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
                    if op.regions and self.effects(op).control not in (Control.FUNCTION, Control.MODULE):
                        for region in op.regions:
                            blocks += region.blocks
        return self._ops[function]

    @cached_property
    def calls(self) -> CallGraph[Function]:
        callees: dict[Function, dict[Function, None]] = {}
        for function in sorted(self._all, key=lambda function: function.body.start):
            named = (
                self.callee(op)
                for op, *_ in self.ops_of(function).values()
                if (effects := self.effects(op)).control is Control.CALL or effects.storage is Storage.GLOBAL
            )
            callees[function] = dict.fromkeys(filter(None, named))
        return CallGraph(callees)

    def type_of(self, value: Value) -> Type | None:
        return type_of(value, self.module, self.effects)

    def effects(self, op: Operation) -> Effects:
        head = op.head
        effects = self.known_effects.get(head)
        if effects is None:
            effects = self.known_effects[head] = self.tables.effects(head.name, head.generic)
            # A call such as `llvm.call` follows no convention, but a table may describe its callee.
            is_bare_call = effects.unknown and "call" in effects.traits
            if is_bare_call and not self.external_effects(op).unknown:
                effects = self.known_effects[head] = Effects(control=Control.CALL, traits=effects.traits)
        return effects

    @cached_property
    def referenced(self) -> set[str]:
        """The symbols that something other than a call refers to, among the ops that have been looked at."""
        heads = (
            h for h, e in self.known_effects.items() if e.control not in (Control.CALL, Control.FUNCTION)
        )
        return {name for head in heads for name in head.mentioned_symbols}

    @cached_property
    def has_tokens(self) -> bool:
        """Some op among those that have been looked at may be asynchronous."""
        return any(effects.token for effects in self.known_effects.values())

    def external_effects(self, call: Operation) -> Effects:
        """What a table says that the callee does. It applies if the callee has no body."""
        return self.tables.effects("@" + spelling.symbol(call), call.head.generic)

    def behaviour(self, op: Operation) -> Effects:
        """The op's effects or, if it calls a declaration that a table describes, the declaration's."""
        effects = self.effects(op)
        if effects.control is Control.CALL and not self.callee(op):
            declared = self.external_effects(op)
            return effects if declared.unknown else declared
        return effects

    def callee(self, call: Operation) -> Function | None:
        """The nearest function of the name that the call gives, if it has a body."""
        name = "@" + spelling.symbol(call)
        op: Operation | None = call
        while op and name != "@":
            if function := self._symbols.get((op.block.region, name)):
                return function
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
        return {function.body: function for function in self.functions}

    @cached_property
    def has_first_dealloc_form(self) -> bool:
        """Some `bufferization.dealloc` has one result for each listed memref, as in LLVM 17, and only so."""
        for op in walk([self.module.body]):
            if self.effects(op).frees_unless_retained:
                memrefs, _, retained = spelling.dealloc_lists(op)
                if op.results and len(op.results) == len(memrefs) != len(retained):
                    return True
        return False


def callees_first(functions: list[Function]) -> list[list[Function]]:
    """The groups of mutually recursive functions, each after the groups that it calls."""
    position = {function: index for index, function in enumerate(functions)}
    if all(position[callee] < position[caller] for caller in functions for callee in caller.callees):
        return [[function] for function in functions]
    import networkx as nx

    graph: nx.DiGraph[Function] = nx.DiGraph()
    graph.add_nodes_from(functions)
    graph.add_edges_from((caller, callee) for caller in functions for callee in caller.callees)
    finished = {function: index for index, function in enumerate(nx.dfs_postorder_nodes(graph))}
    groups = [sorted(group, key=finished.__getitem__) for group in nx.strongly_connected_components(graph)]
    return sorted(groups, key=lambda group: finished[group[-1]])


def uncalled(groups: list[list[Function]]) -> set[Function]:
    """The functions of the groups that no other group calls."""
    called: set[Function] = set()
    for group in groups:
        called |= {callee for caller in group for callee in caller.callees}.difference(group)
    return {function for group in groups if called.isdisjoint(group) for function in group}
