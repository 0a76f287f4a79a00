llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @mgpuMemcpy(!llvm.ptr, !llvm.ptr, i64, !llvm.ptr)
llvm.func @mgpuStreamSynchronize(!llvm.ptr)
llvm.func @use_and_note(!llvm.ptr, !llvm.ptr)

// The copy runs until the stream is waited for.
llvm.func @f(%n: i64, %device: !llvm.ptr, %stream: !llvm.ptr) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @mgpuMemcpy(%device, %p, %n, %stream) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
  llvm.call @mgpuStreamSynchronize(%stream) : (!llvm.ptr) -> ()
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}

// The entry does not say what becomes of the caller's memory.
llvm.func @g(%n: i64, %note: !llvm.ptr) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @use_and_note(%p, %note) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.return
}
