"""Edits existing ops and labels so that they carry more flags, after the values that they already do."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from memlint.dialects import spelling
from memlint.dialects.tables import current_name
from memlint.fixes.phrases import Typed, typed_list
from memlint.fixes.text import Change, insertion
from memlint.fixes.wiring import NoFixError, Point, Target, Wiring, successor_operands
from memlint.ir import Block, Operation
from memlint.syntax.grammar import Role
from memlint.syntax.scanner import STATEMENT
from memlint.syntax.tokens import token_spans

# The ops that take any number of values through their regions, each with its terminator.
YIELDS = {
    **dict.fromkeys(
        ("scf.if", "scf.for", "scf.while", "scf.index_switch", "scf.execute_region"), "scf.yield"
    ),
    **dict.fromkeys(("affine.if", "affine.for"), "affine.yield"),
    "memref.alloca_scope": "memref.alloca_scope.return",
    "shape.assuming": "shape.assuming_yield",
}
_BRANCHES = ("cf.br", "cf.cond_br", "cf.switch")
SEGMENTS = "operandSegmentSizes|operand_segment_sizes"


def check_can_carry(target: Target, wiring: Wiring) -> None:
    if isinstance(target, Block) and target is not target.region.blocks[0]:
        for handover in wiring.incoming(target):
            check_can_split(handover.source)
        return
    op = target if isinstance(target, Operation) else target.region.owner
    if op and op.name not in YIELDS:
        raise NoFixError(f"{op.name} cannot be given an ownership flag")


def check_can_split(point: Point) -> None:
    if point.way is not None and (op := point.op) and current_name(op.name) not in (*_BRANCHES, *YIELDS):
        raise NoFixError(f"nothing can be added on the ways out of {op.name}")


class Successor(NamedTuple):
    label: str
    values: list[Typed]


class Words:
    """The tokens of a stretch of text, with their places."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.spans = token_spans(text, start, end)
        self.tokens = [text[first:last] for first, last in self.spans]

    def after(self, index: int, text: str) -> Change:
        return insertion(self.spans[index][1], text)

    def replace(self, first: int, last: int, text: str) -> Change:
        return Change(self.spans[first][0], self.spans[last][1], text)

    def closer(self, opener: int) -> int:
        depth = 0
        for index in range(opener, len(self.tokens)):
            depth += (self.tokens[index] == "(") - (self.tokens[index] == ")")
            if not depth:
                break
        return index

    def extend(self, opener: int, items: Sequence[str]) -> Change:
        """Adds to a list in parentheses."""
        last = self.closer(opener) - 1
        return self.after(last, (", " if last > opener else "") + ", ".join(items))

    def extend_results(self, arrow: int, count: int) -> Change:
        if self.tokens[arrow + 1] == "(":
            return self.extend(arrow + 1, ["i1"] * count)
        return self.replace(arrow + 1, arrow + 1, f"({self.tokens[arrow + 1]}{', i1' * count})")

    def last(self, token: str) -> int:
        return len(self.tokens) - 1 - self.tokens[::-1].index(token)

    @property
    def last_before_location(self) -> int:
        return len(self.tokens) - 1 - self.tokens[-1].startswith("loc")

    def list_operands(self, opener: int, operands: Sequence[Typed]) -> Iterator[Change]:
        """Gives a generic op without regions these operands, in place of its own."""
        for side, at in enumerate((opener, self.last(":") + 1)):
            yield self.replace(at, self.closer(at), f"({', '.join(operand[side] for operand in operands)})")

    def renumber(self, key: str, sizes: Sequence[int]) -> Iterator[Change]:
        """Sets the sizes of operand groups, in whichever way the attribute spells them."""
        for index, token in enumerate(self.tokens):
            if found := re.search(rf"\b(?:{key}) *= *(?:array<i32: *([^>]*)|dense<([^>]*))", token):
                listed = ", ".join(map(str, sizes))
                first, last = (self.spans[index][0] + at for at in found.span(found.lastindex or 0))
                yield Change(first, last, listed if found.lastindex == 1 else f"[{listed}]")


def head_of(text: str, op: Operation) -> Words:
    return Words(text, op.start, op.head_end)


def tail_of(text: str, op: Operation) -> Words:
    return Words(text, op.regions[-1].end if op.regions else op.start, op.end)


def label_end(text: str, block: Block) -> int:
    """Where the block's ops may begin."""
    label = STATEMENT.match(text, block.start) if block.label else None
    return label.end(1) if label else block.region.start


def add_results(text: str, op: Operation, names: Sequence[str]) -> Iterator[Change]:
    """Also writes out the names that its results were given, if they had none."""
    head, count = head_of(text, op), len(names)
    if op.head.result_counts:
        yield head.after(op.head.layout[Role.NAME][0] - 2, "".join(f", {name}" for name in names))
    else:
        listed = ", ".join([*(result.name for result in op.results), *names])
        yield head.replace(0, 0, f"{listed} = {head.tokens[0]}")
    if not names:
        return
    types = ", ".join(["i1"] * count)
    if op.head.generic:
        tail = tail_of(text, op)
        yield tail.extend_results(tail.last("->"), count)
    elif "->" not in head.tokens:
        # A loop that carried nothing gets its types together with its `iter_args`.
        if op.name not in ("scf.for", "affine.for"):
            index = next(
                at for at, word in enumerate(head.tokens) if word in ("{", "case", "default", "no_inline")
            )
            yield head.after(index - 1, f" -> {types}" if op.name == "scf.index_switch" else f" -> ({types})")
    elif op.name == "scf.index_switch":
        yield head.after(op.head.layout[Role.RESULT_TYPE][-1], f", {types}")
    else:
        yield head.extend_results(head.last("->"), count)


def add_initial_values(text: str, op: Operation, bound: Sequence[tuple[str, str]]) -> Iterator[Change]:
    """Each pair is a new argument of a loop's first region, and its value on the first trip."""
    head, types = head_of(text, op), ["i1"] * len(bound)
    assignments = [f"{name} = {value}" for name, value in bound]
    named = op.head.layout[Role.NAME][0]
    if op.head.generic:
        tail = tail_of(text, op)
        yield head.extend(named + 1, [value for _, value in bound])
        yield tail.extend(tail.last(":") + 1, types)
        if sizes := spelling.segments(op):
            sizes[-1] += len(bound)
            yield from (*head.renumber(SEGMENTS, sizes), *tail.renumber(SEGMENTS, sizes))
    elif op.name == "scf.while":
        is_first = head.tokens[named + 1] != "("
        yield (
            head.after(named, f" ({', '.join(assignments)})")
            if is_first
            else head.extend(named + 1, assignments)
        )
        yield head.extend(head.last(":") + 1, types)
    elif "iter_args" in head.tokens:
        yield head.extend(head.last("iter_args") + 1, assignments)
    else:
        end = head.last(":") if ":" in head.tokens else len(head.tokens) - 1
        yield head.after(end - 1, f" iter_args({', '.join(assignments)}) -> ({', '.join(types)})")


def add_arguments(text: str, block: Block, names: Sequence[str]) -> Change:
    """To a block that has a label."""
    label, arguments = Words(text, block.start, label_end(text, block)), [f"{name}: i1" for name in names]
    return (
        label.extend(1, arguments) if label.tokens[1] == "(" else label.after(0, f"({', '.join(arguments)})")
    )


def add_operands(text: str, terminator: Operation, names: Sequence[str]) -> Iterator[Change]:
    words, listed, types = head_of(text, terminator), ", ".join(names), ["i1"] * len(names)
    last = words.last_before_location
    if terminator.head.generic:
        yield words.extend(1, names)
        yield words.extend(words.last(":") + 1, types)
    elif ":" in words.tokens:
        operand = max(at for at, token in enumerate(words.tokens) if token[0] == "%")
        yield words.after(operand, f", {listed}")
        yield words.after(last, f", {', '.join(types)}")
    else:
        yield words.after(last, f" {listed} : {', '.join(types)}")


def add_function_results(text: str, function: Operation, count: int) -> Iterator[Change]:
    if not function.head.generic:
        head = head_of(text, function)
        closer = head.closer(head.tokens.index("("))
        if head.tokens[closer + 1] == "->":
            yield head.extend_results(closer + 1, count)
        else:
            yield head.after(closer, f" -> ({', '.join(['i1'] * count)})")
        return
    for words in (head_of(text, function), tail_of(text, function)):
        for (start, end), token in zip(words.spans, words.tokens, strict=True):
            if found := re.search(r"\b(?:function_)?type *= *", token):
                signature = Words(text, start + found.end(), end)
                yield signature.extend_results(signature.closer(0) + 1, count)
            if found := re.search(r"\bres_attrs *= *", token):
                _, closer = token_spans(text, start + found.end(), end)[0]
                yield insertion(closer - 1, ", {}" * count)


def successors(branch: Operation) -> list[Successor]:
    return [
        Successor(
            block.label, [(value.name, it.type) for value, it in zip(values, block.arguments, strict=True)]
        )
        for block, values in successor_operands(branch)
    ]


def redirect(text: str, branch: Operation, new: list[Successor]) -> Iterator[Change]:
    words, old = head_of(text, branch), successors(branch)
    labels = [at for at, token in enumerate(words.tokens) if token[0] == "^"]
    changed = [(at, after) for at, before, after in zip(labels, old, new, strict=True) if before != after]
    if not branch.head.generic:
        for at, (label, values) in changed:
            last = words.closer(at + 1) if words.tokens[at + 1 : at + 2] == ["("] else at
            yield words.replace(at, last, f"{label}({typed_list(values)})" if values else label)
        return
    yield from (words.replace(at, at, label) for at, (label, _) in changed)
    own = len(branch.operands) - sum(len(successor.values) for successor in old)
    operands = [
        (value.name, type_) for value, type_ in zip(branch.operands[:own], branch.types[0], strict=False)
    ]
    operands += [value for successor in new for value in successor.values]
    yield from words.list_operands(1, operands)
    first, *cases = (len(successor.values) for successor in new)
    yield from words.renumber(SEGMENTS, [own, first, sum(cases)])
    yield from words.renumber("case_operand_segments", cases)
