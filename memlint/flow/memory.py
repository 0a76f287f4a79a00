"""Follows buffers, pointers and flags through memrefs that hold them.

A container that is an argument is followed at constant indices. One that the function allocates is followed
as long as it stays in sight:

- If all its indices are constants, or counters of short loops that can be unrolled, each element
  is a cell. A callee that only loads one is passed it.
- If loops with the same bounds each visit every element, one arbitrary element is a cell.
- Otherwise a buffer stored in it counts as kept, unless nothing that is loaded from it could be a free.
"""

import re
from collections import defaultdict
from functools import cached_property, partial
from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.effects import Control, View
from memlint.errors import BudgetError
from memlint.flow import choices
from memlint.flow.builder import Builder
from memlint.flow.deallocation import HELPER_INPUTS, helper_kind
from memlint.flow.slots import slots
from memlint.flow.steps import Cell, Holds, Keep, Kind, Store, Term
from memlint.flow.unrolling import loops_to_unroll
from memlint.graphs.functions import Function
from memlint.ir import Block, Operation, Value, walk

_ELEMENT = re.compile(r"memref\s*<(?:[\d?*]+\s*x\s*)*(i1\b|index\b|memref)")
_ELEMENT_IS_FLAG = re.compile(r"[<x]i1[,>]")
_HOLDS = {"i1": Holds.FLAG, "index": Holds.BUFFER, "memref": Holds.BUFFER}


class Access(NamedTuple):
    # None if no buffer that is stored here can be freed through the container.
    cell: Cell | None
    # The loop whose counter is the index.
    sweep: Operation | None = None
    # In place of `cell`, where the index is only a constant once its loop is unrolled.
    array: dict[tuple[int, ...], Cell] | None = None
    # Others can see the container too.
    is_shared: bool = False


class Memory:
    def __init__(self, build: Builder) -> None:
        self.build = build
        self.effects = build.program.effects
        self.accesses: dict[Operation, Access] = {}
        # The cells of containers with constant indices, by the container's term.
        self.arrays: dict[Term, dict[tuple[int, ...], Cell]] = {}
        # What the caller has put in each parameter that stands for one of its elements.
        self._passed: dict[Value, Term] = {}
        self.unrolled: set[Operation] = set()
        self._loses_addresses = self._loses_flags = False
        self._visited_slot: dict[Operation, Cell] = {}
        self._at_slot: dict[Operation, Term] = {}

    @cached_property
    def users(self) -> dict[Value, list[Operation]]:
        users = defaultdict(list)
        for op in walk([self.build.function.body]):
            for operand in op.operands:
                users[operand].append(op)
        return users

    def bind_slots(self) -> None:
        build = self.build
        for position in slots(build.program, build.function):
            container = build.function.body.blocks[0].arguments[position]
            self._passed[container] = build.terms.known.pop(container)

    def shared(self, container: Value, type_: str) -> None:
        """What is stored in an argument is handed over, yet the next load gives it back."""
        element, build = _ELEMENT.match(type_), self.build
        if not element or element[1] != "memref" or container in self._passed:
            return
        accesses = self._accesses_of(container) or []
        if any(self.effects(access).control is Control.CALL for access in accesses):
            return
        indices = {access: self._constant_indices(access) for access in accesses}
        if None not in indices.values():
            cells = {index: Cell(Holds.BUFFER, build.node) for index in indices.values()}
            self.accesses |= {
                access: Access(cells[index], is_shared=True) for access, index in indices.items()
            }
            for cell in cells.values():
                build.emit(Store(accesses[0], Term(Kind.OPAQUE, build.node, value=container), cell))

    def pass_slots(self, call: Operation, callee: Function, args: list[Term]) -> list[Value]:
        """Replaces containers among `args` by the elements that the callee loads; gives those containers."""
        containers = []
        for position, element in slots(self.build.program, callee).items():
            if position < len(args):
                cell = self.arrays.get(args[position], {}).get(element)
                args[position] = self.build.load(call, cell) if cell else self.build.term(Kind.OPAQUE)
                containers.append(call.operands[position])
        return containers

    def allocated(self, op: Operation, container: Value, term: Term, type_: str) -> None:
        if not (element := _ELEMENT.match(type_)) or (accesses := self._accesses_of(container)) is None:
            return
        holds, home = _HOLDS[element[1]], self.build.node
        calls = [access for access in accesses if self.effects(access).control is Control.CALL]
        accesses = [access for access in accesses if self.effects(access).control is not Control.CALL]
        indices = {access: self._constant_indices(access) for access in accesses}
        if None not in indices.values():
            cells = self.arrays[term] = {}
            for access, index in indices.items():
                assert index is not None
                self.accesses[access] = Access(cells.setdefault(index, Cell(holds, home)))
                cells[index].writers += self.effects(access).stores
            for cell in cells.values() if holds is Holds.FLAG else ():
                cell.writers += len(calls)
                self.build.emit(Store(op, self.build.term(Kind.OPAQUE), cell))
        elif loops := loops_to_unroll(
            self.build, [access for access, index in indices.items() if index is None]
        ):
            self.unrolled |= loops
            cells = self.arrays[term] = defaultdict(partial(Cell, holds, home))
            self.accesses |= dict.fromkeys(accesses, Access(None, array=cells))
        elif calls:
            return
        elif element[1] == "memref" and (sweeps := self._sweeps(accesses)):
            cell = Cell(holds, home)
            self.accesses |= {access: Access(cell, loop) for access, loop in sweeps.items()}
            for loop in sweeps.values():
                self._visited_slot.setdefault(loop, Cell(Holds.FLAG, home))
        elif element[1] == "memref" and all(
            self._only_accessed(value) for a in accesses for value in a.results
        ):
            self.accesses |= dict.fromkeys(accesses, Access(None))

    def _accesses_of(self, container: Value) -> list[Operation] | None:
        """The loads, the stores and the calls that do either; None if anything else sees the elements."""
        accesses = []
        for user in self.users[container]:
            effects = self.effects(user)
            if effects.loads or (effects.stores and user.operands[0] is not container):
                accesses.append(user)
            elif effects.view is View.CAST and user.results:
                if (through_cast := self._accesses_of(user.results[0])) is None:
                    return None
                accesses += through_cast
            elif effects.control is Control.CALL:
                if not helper_kind(self.build.program, user):
                    if not self._only_loads(user, container):
                        return None
                    accesses.append(user)
                elif container in user.operands[HELPER_INPUTS:]:
                    accesses.append(user)
            elif not self._ignores_content(user, container, set()):
                return None
        return accesses

    def _only_loads(self, call: Operation, container: Value) -> bool:
        callee = self.build.program.callee(call)
        loaded = slots(self.build.program, callee) if callee and not callee.is_damaged else {}
        return all(at in loaded for at, operand in enumerate(call.operands) if operand is container)

    def _ignores_content(self, op: Operation, container: Value, seen: set[Value]) -> bool:
        """The op frees the container, or asks for its size, or passes it on to ops that do no more."""
        effects = self.effects(op)
        if op.successors:
            arguments = [argument for block in op.successors for argument in block.arguments]
            passed = zip(reversed(op.operands), reversed(arguments), strict=False)
            aliases = [argument for operand, argument in passed if operand is container]
        elif effects.aliases or effects.computes:
            aliases = list(op.results[:1])
        else:
            frees = bool(effects.frees and not effects.reads) or effects.frees_unless_retained
            return frees or (effects.pure and not (effects.may_keep or effects.control or op.regions))
        new = [alias for alias in aliases if alias not in seen]
        seen.update(new)
        return all(self._ignores_content(user, alias, seen) for alias in new for user in self.users[alias])

    def _constant_indices(self, access: Operation) -> tuple[int, ...] | None:
        indices = [self.build.terms.of(index) for index in access.operands[1 + self.effects(access).stores :]]
        if any(index.kind is not Kind.CONSTANT for index in indices):
            return None
        if not access.name.startswith("affine."):
            return tuple(index.data for index in indices)
        written = (access.attribute("map") or [token for token in access.head.words if token[0] == "["])[:1]
        results = self.build.program.module.expand("".join(written)).rpartition("->")[2]
        return (
            tuple(spelling.integers([results]))
            if not indices and re.fullmatch(r"[][()>,\d\s]*", results)
            else None
        )

    def _sweeps(self, accesses: list[Operation]) -> dict[Operation, Operation] | None:
        """The loop of each access, if each is made once on every trip and all loops have one range."""
        sweeps, ranges = {}, set()
        for access in accesses:
            loop, body = access.parent, access.block
            indices = access.operands[1 + self.effects(access).stores :]
            if not (loop and self.effects(loop).control is Control.FOR and indices == body.arguments[:1]):
                return None
            if access.name.startswith("affine.") or len(body.region.blocks) > 1:
                return None
            if not all(self._stays_in(body, loaded) for loaded in access.results):
                return None
            bounds = (self.build.terms.of(bound) for bound in loop.operands[:3])
            ranges.add(tuple(bound.data if bound.kind is Kind.CONSTANT else bound for bound in bounds))
            sweeps[access] = loop
        return sweeps if len(ranges) == 1 else None

    def _stays_in(self, block: Block, value: Value) -> bool:
        """What becomes of the value does not depend on which element it is."""
        return all(
            user.block is block
            and not (self.effects(user).frees_unless_retained or self.effects(user).computes or user.regions)
            and (
                not self.effects(user).aliases
                or all(self._stays_in(block, view) for view in user.results[:1])
            )
            for user in self.users[value]
        )

    def _only_accessed(self, value: Value) -> bool:
        return all(self._only_accesses(user, value) for user in self.users[value])

    def _only_accesses(self, op: Operation, value: Value) -> bool:
        effects, program = self.effects(op), self.build.program
        if effects.control is Control.CALL:
            return not program.callee(op) and program.external_effects(op).unknown
        if effects.aliases:
            return all(map(self._only_accessed, op.results[:1]))
        takes = effects.frees or effects.frees_unless_retained or effects.keeps or effects.may_keep
        forwards = effects.control or effects.computes or effects.passes or op.successors
        return not (takes or forwards or (effects.stores and op.operands[0] is value))

    def begin_trip(self, loop: Operation, ranges: list[choices.Dimension], counter: Term | None) -> None:
        """Decide whether this is the one trip of a sweep that visits the followed element."""
        if visited := self._visited_slot.get(loop):
            build = self.build
            first = (
                build.term(Kind.COMPARE, counter, ranges[0].lower, data="eq") if counter else build.flow.true
            )
            earlier = build.term(Kind.AND, build.terms.negation(first), build.load(loop, visited))
            last = build.terms.negation(choices.next_trip(build, ranges, counter)[0])
            chosen = build.term(Kind.OR, build.term(Kind.OPAQUE), last)
            self._at_slot[loop] = build.term(Kind.AND, build.terms.negation(earlier), chosen)
            build.store(loop, build.term(Kind.OR, earlier, chosen), visited)

    def check_was_followed(self) -> None:
        """Guessing the verdicts of a lowered deallocation would give false alarms on all its buffers."""
        if self._loses_addresses and self._loses_flags:
            raise BudgetError("it compares pointers through arrays that cannot be followed")

    def _cell_of(self, op: Operation) -> tuple[Cell | None, Operation | None]:
        cell, sweep, array, _ = self.accesses.get(op) or Access(None)
        if array is not None and (index := self._constant_indices(op)) is not None:
            cell = array[index]
        return cell, sweep

    def load(self, op: Operation) -> None:
        cell, sweep = self._cell_of(op)
        if self._passed and op.results and op.operands and op.operands[0] in self._passed:
            self.build.terms.known[op.results[0]] = self._passed[op.operands[0]]
        elif not cell and op.results and _ELEMENT_IS_FLAG.search("".join(op.types[0][:1])):
            self._loses_flags = True
        elif cell and op.results:
            build = self.build
            term = build.load(op, cell)
            if sweep in self._at_slot:
                term = build.term(Kind.SELECT, self._at_slot[sweep], term, build.terms.of(op.results[0]))
            term.value = term.value or op.results[0]
            build.terms.known[op.results[0]] = term

    def store(self, op: Operation) -> None:
        build = self.build
        if not op.operands:
            return
        access = self.accesses.get(op)
        if (not access or access.is_shared) and (term := build.terms.buffer(op.operands[0])):
            self._loses_addresses |= term.kind is Kind.ADDRESS
            build.emit(Keep(op, term, surely=term.kind is not Kind.ADDRESS))
        if not access:
            return
        cell, sweep = self._cell_of(op)
        term = build.terms.of(op.operands[0])
        if cell and sweep in self._at_slot:
            at_slot = self._at_slot[sweep]
            build.emit(Keep(op, build.term(Kind.SELECT, at_slot, build.flow.nothing, term), surely=True))
            term = build.term(Kind.SELECT, at_slot, term, build.load(op, cell))
        if cell:
            build.store(op, term, cell)
