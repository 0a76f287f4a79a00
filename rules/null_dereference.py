"""
An op reads or writes through a null pointer.

It is reported where the program itself makes the null, or has tested the pointer for null and uses it all the
same. An allocator or a caller is not suspected of giving one.

In Fortran, that is an optional argument that is absent, an allocatable that is not allocated, or a pointer
that is not associated.

## Bad

```mlir
llvm.func @read(%p: !llvm.ptr, %wanted: i1) -> i32 {
  %null = llvm.mlir.zero : !llvm.ptr
  %q = llvm.select %wanted, %p, %null : i1, !llvm.ptr
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.return %x : i32
}
```

## Good

```mlir
llvm.func @read(%p: !llvm.ptr, %fallback: !llvm.ptr, %wanted: i1) -> i32 {
  %q = llvm.select %wanted, %p, %fallback : i1, !llvm.ptr
  %x = llvm.load %q : !llvm.ptr -> i32
  llvm.return %x : i32
}
```
"""

from collections.abc import Iterator

from memlint.checks.accesses.faults import AccessKind
from memlint.core.accesses import Act
from memlint.findings import Finding, Level
from memlint.graphs.names import operand_name
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for fault in unit.accesses.of_kind(AccessKind.NULL_DEREFERENCE):
        name = operand_name(unit.program, fault.op, fault.name)
        label = f"{'writes' if fault.act is Act.WRITES else 'reads'} through {name}, which is null"
        advice = "Test the pointer first, and leave the access out where it is null."
        yield unit.access_finding(RULE, fault, f"{unit.op_name(fault.op)} {label}", label, advice)


RULE = Rule("null-dereference", Level.ERROR, __doc__, check, cwe=476)
