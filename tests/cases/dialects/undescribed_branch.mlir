// A branch whose condition no table describes is valid: that operand is no block's argument.
func.func @both_ways(%c: i1) {
  %a = memref.alloc() : memref<4xf32>
  spirv.BranchConditional %c, ^left(%a : memref<4xf32>), ^right
^left(%b: memref<4xf32>):
  memref.dealloc %b : memref<4xf32>
  return
^right:
  memref.dealloc %a : memref<4xf32>
  return
}
