// No summary says which global a recursion returns, so a comparison with one is a guess.
memref.global "private" @g : memref<4xf32> = dense<0.0>
func.func private @pick(%n: index, %own: i1) -> (memref<4xf32>, i1) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %f = arith.constant false
  %z = arith.cmpi eq, %n, %c0 : index
  %r:2 = scf.if %z -> (memref<4xf32>, i1) {
    %s = scf.if %own -> memref<4xf32> {
      %a = memref.alloc() : memref<4xf32>
      scf.yield %a : memref<4xf32>
    } else {
      %g = memref.get_global @g : memref<4xf32>
      scf.yield %g : memref<4xf32>
    }
    scf.yield %s, %own : memref<4xf32>, i1
  } else {
    %m = arith.subi %n, %c1 : index
    %x:2 = func.call @pick(%m, %own) : (index, i1) -> (memref<4xf32>, i1)
    scf.yield %x#0, %x#1 : memref<4xf32>, i1
  }
  return %r#0, %r#1 : memref<4xf32>, i1
}
func.func @f(%n: index, %own: i1) {
  %x:2 = func.call @pick(%n, %own) : (index, i1) -> (memref<4xf32>, i1)
  %g = memref.get_global @g : memref<4xf32>
  %p = memref.extract_aligned_pointer_as_index %x#0 : memref<4xf32> -> index
  %q = memref.extract_aligned_pointer_as_index %g : memref<4xf32> -> index
  %ne = arith.cmpi ne, %p, %q : index
  scf.if %ne {
    memref.dealloc %x#0 : memref<4xf32>  // expect: invalid-free warning
  }
  return
}
