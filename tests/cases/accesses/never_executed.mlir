// RUN: mlir-opt %s -canonicalize | FileCheck %s

func.func @f(%x: f32) -> f32 {
  %a = memref.alloca() : memref<4xf32>
  affine.store %x, %a[4] : memref<4xf32>  // expect: out-of-bounds
  %y = affine.load %a[0] : memref<4xf32>  // expect: uninitialized-read note
  return %y : f32
}
