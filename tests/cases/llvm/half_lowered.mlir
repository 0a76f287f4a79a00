llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
!D = !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
func.func private @use(memref<8xf32>)

func.func @allocated_above_and_freed_below() {
  %a = memref.alloc() : memref<8xf32>
  %lowered = builtin.unrealized_conversion_cast %a : memref<8xf32> to !D
  %allocated = llvm.extractvalue %lowered[0] : !D
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  call @use(%a) : (memref<8xf32>) -> ()  // expect: use-after-free
  return
}

func.func @allocated_below_and_freed_above(%size: i64, %c: i1) {
  %p = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak "when %c is false"
  %0 = llvm.mlir.poison : !D
  %1 = llvm.insertvalue %p, %0[0] : !D
  %2 = llvm.insertvalue %p, %1[1] : !D
  %a = builtin.unrealized_conversion_cast %2 : !D to memref<8xf32>
  call @use(%a) : (memref<8xf32>) -> ()
  scf.if %c {
    memref.dealloc %a : memref<8xf32>
  }
  return
}
