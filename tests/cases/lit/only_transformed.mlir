// RUN: mlir-opt %s -split-input-file -canonicalize \
// RUN:   | FileCheck %s

func.func @frees_nothing() {
  %a = memref.alloc() : memref<f32>  // expect: leak note
  return
}

// -----

func.func @frees_something() {
  %a = memref.alloc() : memref<f32>  // expect: leak note
  %b = memref.alloc() : memref<f32>
  memref.dealloc %b : memref<f32>
  return
}
