// DEFINE: %{run} = mlir-runner -e frees_nothing
// RUN: mlir-opt %s -buffer-deallocation-simplification | %{run} | FileCheck %s

func.func @frees_nothing() {
  %a = memref.alloc() : memref<f32>  // expect: leak
  return
}
