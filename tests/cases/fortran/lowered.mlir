!Heap = !fir.heap<!fir.array<?xf32>>

func.func @just_before_lowering(%n: index) -> f32 {
  %a = fir.allocmem !fir.array<?xf32>, %n
  %box = fircg.ext_embox %a(%n) : (!Heap, index) -> !fir.box<!Heap>
  %last = fircg.ext_array_coor %a(%n) <%n> : (!Heap, index, index) -> !fir.ref<f32>
  %same = fir.box_addr %box : (!fir.box<!Heap>) -> !Heap
  fir.freemem %same : !Heap
  %x = fir.load %last : !fir.ref<f32>  // expect: use-after-free
  return %x : f32
}

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @_FortranAAllocatableDeallocate(!llvm.ptr) -> i32
llvm.func @_FortranAStopStatementText(!llvm.ptr)

llvm.func @the_descriptor_is_not_what_is_freed(%n: i64, %text: !llvm.ptr, %failed: i1) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %descriptor = llvm.alloca %one x !llvm.struct<(ptr, i64)> : (i64) -> !llvm.ptr
  %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.cond_br %failed, ^stop, ^free
^stop:
  llvm.call @_FortranAStopStatementText(%text) : (!llvm.ptr) -> ()
  llvm.return
^free:
  llvm.store %a, %descriptor : !llvm.ptr, !llvm.ptr
  %status = llvm.call @_FortranAAllocatableDeallocate(%descriptor) : (!llvm.ptr) -> i32
  llvm.return
}
