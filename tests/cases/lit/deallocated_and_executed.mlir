// RUN: mlir-opt %s -buffer-deallocation-pipeline | mlir-runner -e frees_nothing

func.func @frees_nothing() {
  %a = memref.alloc() : memref<f32>  // expect: leak note
  return
}
