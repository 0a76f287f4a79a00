// A float in a variable is the same number for each callee that compares it.

llvm.func internal @is_large(%x: f64) -> i1 {
  %limit = llvm.mlir.constant(1.0 : f64) : f64
  %above = llvm.fcmp "ogt" %x, %limit : f64
  llvm.return %above : i1
}

llvm.func @f(%x: f64, %y: f64, %n: i64) {
  %variable = llvm.alloca %n x f64 : (i64) -> !llvm.ptr
  llvm.store %x, %variable : f64, !llvm.ptr
  %first = llvm.load %variable : !llvm.ptr -> f64
  %second = llvm.load %variable : !llvm.ptr -> f64
  %makes = llvm.call @is_large(%first) : (f64) -> i1
  %same = llvm.call @is_large(%second) : (f64) -> i1
  %other = llvm.call @is_large(%y) : (f64) -> i1
  scf.if %makes {
    %a = memref.alloc() : memref<f32>
    %b = memref.alloc() : memref<f32>  // expect: leak
    bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%same, %other)
  }
  llvm.return
}
