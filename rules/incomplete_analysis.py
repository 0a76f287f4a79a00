"""
A function needs more effort than memlint allows, and was not checked.

Silence means safe, so giving up is an error: a gate must not pass such a function unseen. Other functions are
still checked, and take a call of this one for an op of unknown effects. The limits are far above what
compilers emit: the example counts in binary with twelve flags, so its loop has 4,096 states to go through.

## Bad

```mlir
func.func @f(%go: i1) {
  %t = arith.constant true
  %a = memref.alloc() : memref<f32>
  cf.br ^count(%t, %t, %t, %t, %t, %t, %t, %t, %t, %t, %t, %t
               : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1)
^count(%0: i1, %1: i1, %2: i1, %3: i1, %4: i1, %5: i1,
       %6: i1, %7: i1, %8: i1, %9: i1, %10: i1, %11: i1):
  %n0 = arith.xori %0, %t : i1
  %n1 = arith.xori %1, %0 : i1  %c1 = arith.andi %1, %0 : i1
  %n2 = arith.xori %2, %c1 : i1  %c2 = arith.andi %2, %c1 : i1
  %n3 = arith.xori %3, %c2 : i1  %c3 = arith.andi %3, %c2 : i1
  %n4 = arith.xori %4, %c3 : i1  %c4 = arith.andi %4, %c3 : i1
  %n5 = arith.xori %5, %c4 : i1  %c5 = arith.andi %5, %c4 : i1
  %n6 = arith.xori %6, %c5 : i1  %c6 = arith.andi %6, %c5 : i1
  %n7 = arith.xori %7, %c6 : i1  %c7 = arith.andi %7, %c6 : i1
  %n8 = arith.xori %8, %c7 : i1  %c8 = arith.andi %8, %c7 : i1
  %n9 = arith.xori %9, %c8 : i1  %c9 = arith.andi %9, %c8 : i1
  %n10 = arith.xori %10, %c9 : i1  %c10 = arith.andi %10, %c9 : i1
  %n11 = arith.xori %11, %c10 : i1  %c11 = arith.andi %11, %c10 : i1
  %scratch = memref.alloc() : memref<f32>
  memref.dealloc %scratch : memref<f32>
  %stop = arith.andi %c11, %go : i1
  cf.cond_br %stop, ^done, ^count(%n0, %n1, %n2, %n3, %n4, %n5, %n6, %n7, %n8, %n9, %n10, %n11
                                 : i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1, i1)
^done:
  memref.dealloc %a : memref<f32>
  return
}
```

## Good

```mlir
func.func @f() {
  %a = memref.alloc() : memref<f32>
  affine.for %i = 0 to 4096 {
  }
  memref.dealloc %a : memref<f32>
  return
}
```
"""

from collections.abc import Iterator

from memlint.findings import Finding, Level
from memlint.rule import Rule
from memlint.unit import Unit


def check(unit: Unit) -> Iterator[Finding]:
    for function, reason in unit.analysis.incomplete:
        place = unit.place(function.op or function.body.blocks[0].operations[0])
        message = f"{function.name or 'this module'} was not checked: {reason}"
        advice = "Split the function, or simplify it with -canonicalize."
        yield Finding(
            RULE.id, RULE.level, message, place, advice=advice, function=function.name, is_unchecked=True
        )


RULE = Rule("incomplete-analysis", Level.ERROR, __doc__, check)
