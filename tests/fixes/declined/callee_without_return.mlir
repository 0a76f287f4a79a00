// because: nothing in the program tells when it is still to be freed
func.func private @consume(%n: index, %input: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %is_empty = arith.cmpi eq, %n, %c0 : index
  cf.cond_br %is_empty, ^give_up, ^work
^give_up:
  return
^work:
  memref.dealloc %input : memref<4xf32>
}
func.func @f(%n: index) {
  %a = memref.alloc() : memref<4xf32>
  call @consume(%n, %a) : (index, memref<4xf32>) -> ()
  return
}
