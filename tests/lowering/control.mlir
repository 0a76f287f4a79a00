// A counted loop tests its first trip, and each trip tests the next.
func.func @fill(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %a = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %a : memref<?xf32>
  }
  return
}
// | @fill(%n, %x):
// |   goto ^1(0) if slt(0, %n)
// |   goto ^2 if not(slt(0, %n))
// |   loop %i from 0 to %n step 1:
// |     ^1(%i):
// |     allocate %a storage=heap
// |     declare %a sizes=[%i] is_blank
// |     free %a guard=1
// |     goto ^1(add(%i, 1)) if slt(add(%i, 1), %n)
// |     goto ^2 if not(slt(add(%i, 1), %n))
// |   ^2:
// |   return

// -----
// The bounds of an unsigned loop are widened, so that they compare without a sign.
func.func @unsigned(%n: i8) {
  %c1 = arith.constant 1 : i8
  scf.for unsigned %i = %c1 to %n step %c1 : i8 {
    %a = memref.alloca() : memref<f32>
  }
  return
}
// | @unsigned(%n):
// |   goto ^1(1) if slt(1, zero-extend(%n))
// |   goto ^2 if not(slt(1, zero-extend(%n)))
// |   loop %i from 1 to zero-extend(%n) step 1:
// |     ^1(%i):
// |     allocate %a storage=stack
// |     declare %a is_blank
// |     leavescope [%a]
// |     goto ^1(add(%i, 1)) if slt(add(%i, 1), zero-extend(%n))
// |     goto ^2 if not(slt(add(%i, 1), zero-extend(%n)))
// |   ^2:
// |   return

// -----
// A choice that only yields what the loop's test asks leaves the loop itself.
func.func @lifted(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %yes = arith.constant true
  %no = arith.constant false
  %last = scf.while (%i = %c0) : (index) -> index {
    %below = arith.cmpi slt, %i, %n : index
    %r:2 = scf.if %below -> (index, i1) {
      %next = arith.addi %i, %c1 : index
      scf.yield %next, %yes : index, i1
    } else {
      scf.yield %i, %no : index, i1
    }
    scf.condition(%r#1) %r#0 : index
  } do {
  ^bb0(%j: index):
    scf.yield %j : index
  }
  return
}
// | @lifted(%n):
// |   goto ^1(0)
// |   loop:
// |     ^1(%i):
// |     goto ^2 if slt(%i, %n)
// |     goto ^3 if not(slt(%i, %n))
// |     ^2:
// |     goto ^4
// |     ^3:
// |     goto ^5
// |     ^4:
// |     goto ^1(add(%i, 1))
// |   ^5:
// |   return
