"""
An op reads or writes through a null pointer.

It is reported where the program makes the null, or tests for it and uses the pointer anyway. Allocators and
callers are not suspected. In Fortran, it is an absent optional argument, an unallocated allocatable or a
disassociated pointer.

```diff
-llvm.func @read(%p: !llvm.ptr, %wanted: i1) -> i32 {
-  %null = llvm.mlir.zero : !llvm.ptr
-  %q = llvm.select %wanted, %p, %null : i1, !llvm.ptr
+llvm.func @read(%p: !llvm.ptr, %fallback: !llvm.ptr, %wanted: i1) -> i32 {
+  %q = llvm.select %wanted, %p, %fallback : i1, !llvm.ptr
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
