"""Changes the operands, results and successors of existing ops. New flags go after their values."""

import re
from collections.abc import Iterator, Sequence

from memlint.dialects import spelling
from memlint.fixes.editing.printer import Typed, columns, successor
from memlint.fixes.editing.text import Change, insertion
from memlint.fixes.editing.tokens import OpTokens, head_of, label_end, statements_of, tail_of
from memlint.ir import Block, Operation
from memlint.ir.statement import Role, closer_of
from memlint.syntax.tokens import token_spans

# A label, and the values that a branch passes to it.
Successor = tuple[str, list[Typed]]


def _name_at(op: Operation) -> int:
    return op.head.layout[Role.NAME][0]


def _operands(op: Operation) -> list[Typed]:
    """Of an op in the generic form."""
    return [(value.name, type_) for value, type_ in zip(op.operands, op.head.texts(Role.TYPE), strict=False)]


def _set_operands(
    op: Operation, head: OpTokens, operands: Sequence[Typed], sizes: Sequence[int]
) -> Iterator[Change]:
    """Of an op in the generic form that has no regions."""
    for at, text in zip((_name_at(op) + 1, head.last(":") + 1), columns(operands), strict=True):
        yield head.replace(at, closer_of(head, at), f"({text})")
    yield from head.set_sizes(sizes)


def name_results(text: str, op: Operation, names: Sequence[str]) -> Change:
    head = head_of(text, op)
    if op.head.result_counts:
        return head.after(_name_at(op) - 2, "".join(f", {name}" for name in names))
    return head.replace(0, 0, f"{', '.join(names)} = {head[0]}")


def add_result_types(text: str, op: Operation, count: int) -> Iterator[Change]:
    head, types = (tail_of if op.head.generic else head_of)(text, op), ", ".join(["i1"] * count)
    is_bare = op.name == "scf.index_switch" and not op.head.generic
    if "->" in head:
        last = head.after(op.head.layout[Role.RESULT_TYPE][-1], f", {types}") if is_bare else None
        yield last or head.add_results(head.last("->"), count)
    # A loop that carried nothing gets its types together with its `iter_args`.
    elif op.name not in ("scf.for", "affine.for"):
        index = next(at for at, word in enumerate(head) if word in ("{", "case", "default", "no_inline"))
        yield head.after(index - 1, f" -> {types}" if is_bare else f" -> ({types})")


def add_operands(text: str, op: Operation, flags: Sequence[str], bound: Sequence[str]) -> Iterator[Change]:
    """To a terminator, or to a loop, whose first region knows them by the `bound` names."""
    head, types = head_of(text, op), ["i1"] * len(flags)
    assignments = [f"{name} = {flag}" for name, flag in zip(bound, flags, strict=False)]
    if op.head.generic:
        tail = tail_of(text, op)
        yield from (head.add(_name_at(op), flags), tail.add(tail.last(":"), types))
        if sizes := spelling.segments(op):
            sizes[-1] += len(flags)
            yield from (change for tokens in statements_of(text, op) for change in tokens.set_sizes(sizes))
    elif op.name == "scf.while":
        yield from (head.add(_name_at(op), assignments, " "), head.add(head.last(":"), types))
    elif "iter_args" in head:
        yield head.add(head.last("iter_args"), assignments)
    elif op.regions:
        end = head.last(":") if ":" in head else len(head) - 1
        yield head.after(end - 1, f" iter_args({', '.join(assignments)}) -> ({', '.join(types)})")
    elif ":" in head:
        yield head.after(op.head.layout.value_positions[-1], f", {', '.join(flags)}")
        yield head.after(head.last_before_location, f", {', '.join(types)}")
    else:
        yield head.after(head.last_before_location, f" {', '.join(flags)} : {', '.join(types)}")


def add_arguments(text: str, block: Block, names: Sequence[str]) -> Change:
    """To a block that has a label."""
    return OpTokens(text, block.start, label_end(text, block)).add(0, [f"{name}: i1" for name in names])


def add_function_results(text: str, function: Operation, count: int) -> Iterator[Change]:
    if not function.head.generic:
        head = head_of(text, function)
        closer = closer_of(head, head.index("("))
        has_some = head[closer + 1] == "->"
        yield head.add_results(closer + 1, count) if has_some else head.add(closer, ["i1"] * count, " -> ")
        return
    for tokens in statements_of(text, function):
        for (start, end), token in zip(tokens.spans, tokens, strict=True):
            if found := re.search(r"\b(?:function_)?type *= *", token):
                signature = OpTokens(text, start + found.end(), end)
                yield signature.add_results(closer_of(signature, 0) + 1, count)
            if found := re.search(r"\bres_attrs *= *", token):
                _, closer = token_spans(text, start + found.end(), end)[0]
                yield insertion(closer - 1, ", {}" * count)


def redirect(text: str, branch: Operation, old: list[Successor], new: list[Successor]) -> Iterator[Change]:
    head, is_generic = head_of(text, branch), branch.head.generic
    labels = [at for at, token in enumerate(head) if token[0] == "^"]
    for at, before, (label, values) in zip(labels, old, new, strict=True):
        if before != (label, values):
            last = closer_of(head, at + 1) if head[at + 1 : at + 2] == ["("] and not is_generic else at
            yield head.replace(at, last, label if is_generic else successor(label, values))
    if is_generic:
        own = _operands(branch)[: len(branch.operands) - sum(len(values) for _, values in old)]
        first, *cases = (len(values) for _, values in new)
        passed = (value for _, values in new for value in values)
        yield from _set_operands(branch, head, [*own, *passed], [len(own), first, sum(cases)])
        yield from head.set_sizes(cases, "case_operand_segments")


def keep_entries(text: str, op: Operation, kept: list[int]) -> Iterator[Change]:
    """Of a `bufferization.dealloc`."""
    head, (memrefs, conditions, retained) = head_of(text, op), spelling.dealloc_lists(op)
    if op.head.generic:
        operands, count = _operands(op), len(memrefs)
        left = [*(operands[offset + at] for offset in (0, count) for at in kept), *operands[2 * count :]]
        yield from _set_operands(op, head, left, [len(kept), len(kept), len(retained)])
        return
    lists = ([it.name for it in memrefs], op.head.texts(Role.TYPE), [it.name for it in conditions])
    names, types, flags = (", ".join(items[at] for at in kept) for items in lists)
    last = closer_of(head, closer_of(head, _name_at(op) + 1) + 2)
    new = f" ({names} : {types}) if ({flags})" if kept else ""
    yield Change(head.spans[_name_at(op)][1], head.spans[last][1], new)


def move_to_heap(text: str, op: Operation) -> Change:
    head, at = head_of(text, op), _name_at(op)
    return head.replace(at, at, head[at].replace("alloca", "alloc"))


def replace(text: str, op: Operation, new: str) -> Change:
    """All but its results and its location."""
    head = head_of(text, op)
    return head.replace(_name_at(op), head.last_before_location, new)


def rename_operand(text: str, op: Operation, old: str, new: str) -> Iterator[Change]:
    for tokens in statements_of(text, op):
        yield from (
            tokens.replace(at, at, new) for at, it in enumerate(tokens) if it.removesuffix("#0") == old
        )
