"""`bufferization.dealloc`, and the helper function that it is lowered to, as plain guarded frees."""

from collections import Counter
from enum import Enum, auto
from functools import lru_cache

from memlint.dialects import spelling
from memlint.dialects.arithmetic import Computes
from memlint.dialects.effects import Control
from memlint.flow.builder import Builder
from memlint.flow.steps import Cell, Free, Kind, Term
from memlint.graphs.functions import Function, Program
from memlint.ir import Operation, walk

# Comparing pointers in pairs is exact for every buffer, but its cost grows steeply.
_MAX_RETAINED_IN_PAIRS = 3
_MAX_COMPARED_IN_PAIRS = 16

# The helper reads its first arrays, and fills in the others.
HELPER_INPUTS = 3

Array = dict[tuple[int, ...], Cell]


class Helper(Enum):
    TODAYS = auto()  # fills in whether to free each listed memref, and who owns each retained one
    FIRST = auto()  # LLVM 17's: says of one listed memref whether it may be freed, and whether it is retained


_INDICES, _FLAGS = "memref<?xindex>", "memref<?xi1>"
_SIGNATURES = {
    (_INDICES, _INDICES, _FLAGS, _FLAGS, _FLAGS): Helper.TODAYS,
    (_INDICES, _INDICES, "index"): Helper.FIRST,
}


def helper_kind(program: Program, call: Operation) -> Helper | None:
    callee = program.callee(call)
    if callee and (kind := _SIGNATURES.get(tuple(callee.parameter_types))):
        return (
            kind
            if len(call.operands) == len(callee.parameter_types) and _has_body_of(program, callee, kind)
            else None
        )
    return None


@lru_cache(maxsize=4)
def _has_body_of(program: Program, function: Function, kind: Helper) -> bool:
    """No attribute marks the helper, and its loops may have become blocks, so count what it does."""
    counts: Counter[str | None] = Counter()
    for op in walk([function.body]):
        effects = program.effects(op)
        if effects.allocates or effects.frees or effects.unknown or effects.control is Control.CALL:
            return False
        counts["loads"] += effects.loads
        counts["stores"] += effects.stores
        counts[spelling.predicate(op) if effects.computes is Computes.COMPARE else None] += 1
    if kind is Helper.FIRST:
        return function.result_types == ["i1", "i1"] and (counts["loads"], counts["stores"]) == (3, 0)
    return (counts["loads"], counts["stores"], counts["eq"]) == (5, 3, 1) and counts["ne"] > 0


def _may_free(build: Builder, listed: list[Term], retained: list[Term]) -> list[Term]:
    """A memref is spared by a retained alias, and by an earlier listed one even if that is not freed."""
    spared = build.term(Kind.UNION, *retained) if retained else None
    verdicts = []
    for memref in listed:
        verdicts.append(
            build.term(Kind.NOT, build.term(Kind.AMONG, memref, spared)) if spared else build.flow.true
        )
        spared = build.term(Kind.UNION, spared, memref) if spared else memref
    return verdicts


def _may_free_any_buffer(build: Builder, listed: list[Term], retained: list[Term]) -> list[Term]:
    """The same, for verdicts that the program holds as flags and so could apply to another buffer."""
    if len(listed) + len(retained) > _MAX_COMPARED_IN_PAIRS:
        return _may_free(build, listed, retained)
    spared = [
        [build.term(Kind.SAME, memref, other) for other in retained + listed[:at]]
        for at, memref in enumerate(listed)
    ]
    return [build.term(Kind.NOT, build.term(Kind.OR, *tests)) for tests in spared]


def _any_alias(build: Builder, memrefs: list[Term], others: list[Term], conditions: list[Term]) -> list[Term]:
    """For each of `memrefs`, whether it aliases one of `others` whose condition holds."""
    pairs = list(zip(others, conditions, strict=False))
    if min(len(memrefs), len(others)) > _MAX_RETAINED_IN_PAIRS:
        # Exact for the followed buffer, which is the one that the answer is about.
        owned = build.term(Kind.UNION, *(build.term(Kind.SELECT, c, m, build.flow.nothing) for m, c in pairs))
        return [
            build.term(
                Kind.SELECT,
                build.term(Kind.AMONG, memref, memref),
                build.term(Kind.AMONG, memref, owned),
                build.term(Kind.OPAQUE),
            )
            for memref in memrefs
        ]
    return [
        build.term(
            Kind.OR,
            *(build.term(Kind.AND, flag, build.term(Kind.SAME, other, memref)) for other, flag in pairs),
        )
        for memref in memrefs
    ]


def add_dealloc(build: Builder, op: Operation, deallocator: str) -> None:
    lists = spelling.dealloc_lists(op)
    if len(lists.memrefs) != len(lists.conditions):
        message = (
            f"{len(lists.memrefs)} memrefs are listed with {len(lists.conditions)} conditions; each needs one"
        )
        build.invalid(op, message)
        return
    listed, conditions, retained = ([build.terms.of(value) for value in values] for values in lists)
    verdicts = _may_free(build, listed, retained)
    for operand, memref, condition, verdict in zip(lists.memrefs, listed, conditions, verdicts, strict=True):
        guard = build.term(Kind.AND, condition, verdict)
        build.emit(Free(op, memref, guard, deallocator, build.thread, operand))
    if not op.results:
        return
    if len(op.results) == len(retained) and not (
        len(listed) == len(retained) and build.program.has_first_dealloc_form
    ):
        results = _any_alias(build, retained, listed, conditions)
    else:
        is_retained = _any_alias(build, listed, retained, [build.flow.true] * len(retained))
        results = [build.term(Kind.AND, *pair) for pair in zip(conditions, is_retained, strict=True)]
    for value, term in zip(op.results, results, strict=False):
        build.terms.known[value], term.value = term, value


def add_helper_call(build: Builder, op: Operation, kind: Helper, arrays: list[Array]) -> None:
    listed, retained, *flags = (
        [build.load(op, array[index]) for index in sorted(array)] for array in arrays[:HELPER_INPUTS]
    )
    verdicts = _may_free_any_buffer(build, listed, retained)
    if kind is Helper.TODAYS:
        frees = [build.term(Kind.AND, *pair) for pair in zip(flags[0], verdicts, strict=False)]
        for array, terms in zip(
            arrays[HELPER_INPUTS:], (frees, _any_alias(build, retained, listed, flags[0])), strict=True
        ):
            for index, term in enumerate(terms):
                if cell := array.get((index,)):
                    build.store(op, term, cell)
    elif (index_term := build.terms.of(op.operands[2])).kind is Kind.CONSTANT and 0 <= index_term.data < len(
        listed
    ):
        is_retained = _any_alias(
            build, [listed[index_term.data]], retained, [build.flow.true] * len(retained)
        )
        build.terms.known.update(zip(op.results, [verdicts[index_term.data], *is_retained], strict=False))
