// because: %address may refer to it for longer than it can be named
func.func @f(%c: i1) -> index {
  %a = memref.alloc() : memref<4xf32>
  cf.cond_br %c, ^give, ^drop
^give:
  %address = memref.extract_aligned_pointer_as_index %a : memref<4xf32> -> index
  return %address : index
^drop:
  %zero = arith.constant 0 : index
  return %zero : index
}
