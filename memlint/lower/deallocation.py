"""`bufferization.dealloc` as plain guarded frees."""

from memlint.core.graph import Kind, Term
from memlint.core.steps import Free
from memlint.dialects import spelling
from memlint.ir import Operation
from memlint.lower.builder import Builder

# Comparing pointers in pairs is exact for every buffer, but its cost grows steeply.
_MAX_RETAINED_IN_PAIRS = 3


def may_free(build: Builder, listed: list[Term], retained: list[Term]) -> list[Term]:
    """A memref is spared by a retained alias, and by an earlier listed one even if that is not freed."""
    spared = build.term(Kind.UNION, *retained) if retained else None
    verdicts = []
    for memref in listed:
        verdicts.append(
            build.term(Kind.NOT, build.term(Kind.AMONG, memref, spared)) if spared else build.flow.true
        )
        spared = build.term(Kind.UNION, spared, memref) if spared else memref
    return verdicts


def any_alias(build: Builder, memrefs: list[Term], others: list[Term], conditions: list[Term]) -> list[Term]:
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
                build.term(Kind.INPUT),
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
    verdicts = may_free(build, listed, retained)
    build.terms.compared += listed + retained
    for operand, memref, condition, verdict in zip(lists.memrefs, listed, conditions, verdicts, strict=True):
        guard = build.term(Kind.AND, condition, verdict)
        build.emit(Free(op, memref, guard, deallocator, build.waited, operand))
    if not op.results:
        return
    if len(op.results) == len(retained) and not (
        len(listed) == len(retained) and build.program.features.has_first_dealloc_form
    ):
        results = any_alias(build, retained, listed, conditions)
    else:
        is_retained = any_alias(build, listed, retained, [build.flow.true] * len(retained))
        results = [build.term(Kind.AND, *pair) for pair in zip(conditions, is_retained, strict=True)]
    for value, term in zip(op.results, results, strict=False):
        build.terms.known[value], term.value = term, value
