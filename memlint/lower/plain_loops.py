"""Finds the loops of blocks that only count, as lowering leaves the loops of a kernel."""

from collections.abc import Sequence

from memlint.core.arithmetic import evaluate
from memlint.core.graph import Kind, Term
from memlint.dialects import spelling
from memlint.dialects.effects import Control
from memlint.graphs.blocks import BlockLoop, successors
from memlint.ir import Block, Operation, Value, layout
from memlint.ir.types import Integer, is_flag
from memlint.lower import arithmetic
from memlint.lower.builder import Builder
from memlint.lower.counters import Entering
from memlint.lower.relevance import IDLE, USES, Relevance
from memlint.lower.repetition import Repetition


class PlainLoops:
    def __init__(self, build: Builder, repetition: Repetition, relevance: Relevance) -> None:
        self.relevance = relevance
        self.build = build
        self.program = build.program
        self.repetition = repetition
        self._is_plain: dict[BlockLoop, bool] = {}
        self._tests: dict[object, int | None] = {}

    def is_plain(self, loop: BlockLoop) -> bool:
        """It counts, is left from its header alone, and changes nothing that is followed."""
        if loop not in self._is_plain:
            self._is_plain[loop] = self._counts(loop) and self._has_plain_body(loop)
        return self._is_plain[loop]

    def is_negligible(self, loop: BlockLoop) -> bool:
        """It is left from its header alone, and nothing in it needs a step."""
        blocks, build = loop.blocks, self.build
        if build.program.is_inspected or not self._counts(loop):
            return False
        if self.relevance.of_blocks(blocks) > (IDLE if build.watches_uses else USES):
            return False
        return all(blocks.issuperset(successors(block)) for block in blocks if block is not loop.header)

    def _counts(self, loop: BlockLoop) -> bool:
        header, program = loop.header, self.program
        if program.probes or loop.has_side_entries or header in self.build.facts.unrolled:
            return False
        for type_ in map(program.type_of, header.arguments):
            if is_flag(type_) or not (type(type_) is Integer or layout.is_data(type_)):
                return False
        *ops, test = header.operations
        for op in ops:
            if op.regions or not program.effects(op).pure:
                return False
        return (
            program.effects(test).control is Control.IF
            and len(loop.blocks.intersection(test.successors)) == 1
        )

    def _has_plain_body(self, loop: BlockLoop) -> bool:
        own = [loop.header]
        for item in loop.body[1:]:
            if isinstance(item, Block):
                own.append(item)
            elif not self.is_plain(item):
                return False
            if not loop.blocks.issuperset(successors(item if isinstance(item, Block) else item.header)):
                return False
        return not self.repetition.has_stateful_op(own)

    def first_trip(self, loop: BlockLoop, entering: Sequence[Term | None]) -> list[Block | BlockLoop] | None:
        """The blocks of a plain nest, each loop after its own, if constants say that they all run in turn."""
        header = loop.header
        for argument, first in zip(header.arguments, entering, strict=False):
            self.build.terms.counters[argument] = Entering(loop, first)
        last = header.operations[-1]
        way = int(last.successors[0] not in loop.blocks)
        if self._first_test(header, entering) != 1 - way:
            return None
        path: list[Block | BlockLoop] = [header]
        for item in loop.body[1:]:
            target = last.successors[way]
            if item is target and not target.arguments and len(successors(target)) == 1:
                path.append(target)
                last, way = target.operations[-1], 0
            elif isinstance(item, BlockLoop) and item.header is target:
                passed = spelling.successor_operands(last)[way]
                if not (inner := self.first_trip(item, [*map(self._known, passed)])):
                    return None
                path += inner
                last = target.operations[-1]
                way = int(last.successors[0] in item.blocks)
            else:
                return None
            if not self.program.effects(last).pure:
                return None
        return [*path, loop]

    def _first_test(self, header: Block, entering: Sequence[Term | None]) -> int | None:
        operands = header.operations[-1].operands
        test = operands[0].owner if operands else None
        if not isinstance(test, Operation) or len(entering) != len(header.arguments):
            return None
        args = [
            entering[header.arguments.index(it)] if it.owner is header else self._known(it)
            for it in test.operands
        ]
        if (key := (test.head, *args)) not in self._tests:
            numbers = [arg.data for arg in args if arg and arg.kind is Kind.CONSTANT]
            how = arithmetic.calculation(self.program, test) if len(numbers) == len(args) else None
            self._tests[key] = evaluate(how, numbers) if how else None
        return self._tests[key]

    def _known(self, value: Value) -> Term | None:
        """Nothing that a trip computes gets a term before that trip is added."""
        terms, owner = self.build.terms, value.owner
        if isinstance(owner, Operation) and arithmetic.constant(self.program, owner) is not None:
            return terms.of(value)
        return terms.known.get(value)
