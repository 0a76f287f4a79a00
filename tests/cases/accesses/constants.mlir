// Writes that reach a constant global.

memref.global "private" constant @fixed : memref<4xf32> = dense<1.0>
memref.global "private" @variable : memref<4xf32> = dense<1.0>

func.func @directly(%x: f32) {
  %fixed = memref.get_global @fixed : memref<4xf32>
  %variable = memref.get_global @variable : memref<4xf32>
  affine.store %x, %variable[0] : memref<4xf32>
  affine.store %x, %fixed[0] : memref<4xf32>  // expect: write-to-constant
  memref.copy %fixed, %variable : memref<4xf32> to memref<4xf32>
  memref.copy %variable, %fixed : memref<4xf32> to memref<4xf32>  // expect: write-to-constant
  return
}

func.func private @clear(%a: memref<2xf32, strided<[1]>>, %x: f32) {
  linalg.fill ins(%x : f32) outs(%a : memref<2xf32, strided<[1]>>)  // expect: write-to-constant
  return
}

func.func @through_a_view_and_a_call(%x: f32) {
  %fixed = memref.get_global @fixed : memref<4xf32>
  %half = memref.subview %fixed[0] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1]>>
  call @clear(%half, %x) : (memref<2xf32, strided<[1]>>, f32) -> ()
  return
}

func.func @on_one_way(%other: memref<4xf32>, %flag: i1, %x: f32) {
  %fixed = memref.get_global @fixed : memref<4xf32>
  %either = arith.select %flag, %other, %fixed : memref<4xf32>
  scf.if %flag {
    affine.store %x, %either[0] : memref<4xf32>
  }
  affine.store %x, %either[0] : memref<4xf32>  // expect: write-to-constant "when %flag is false"
  return
}
