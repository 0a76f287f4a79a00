"""A buffer is reallocated, which our runtime does not support."""

from memlint.findings import Finding, Level
from memlint.ir import walk
from memlint.rule import Rule


def check(unit):
    for op in walk([unit.module.body]):
        if op.name == "memref.realloc":
            yield Finding(RULE.id, RULE.level, "the runtime has no realloc", unit.place(op))


RULE = Rule("no-realloc", Level.ERROR, __doc__, check)
