!S = !gpux.StreamType
!M = memref<8xf32>

func.func @round_trip(%host: !M) {
  %s = "gpux.create_stream"() : () -> !S
  %d = "gpux.alloc"(%s) : (!S) -> !M
  "gpux.memcpy"(%s, %d, %host) : (!S, !M, !M) -> ()
  "gpux.dealloc"(%s, %d) : (!S, !M) -> ()
  "gpux.destroy_stream"(%s) : (!S) -> ()
  return
}

func.func @the_stream_frees_no_buffer() {
  %s = "gpux.create_stream"() : () -> !S
  %d = "gpux.alloc"(%s) : (!S) -> !M  // expect: leak
  "gpux.destroy_stream"(%s) : (!S) -> ()
  return
}

func.func @the_stream_goes_first() {
  %s = "gpux.create_stream"() : () -> !S
  %d = "gpux.alloc"(%s) : (!S) -> !M
  %e = "gpux.alloc"(%s) : (!S) -> !M
  "gpux.destroy_stream"(%s) : (!S) -> ()
  "gpux.dealloc"(%s, %d) : (!S, !M) -> ()  // expect: use-after-free
  memref.dealloc %e : !M  // expect: mismatched-free
  return
}

func.func @with_tokens(%s: !S, %host: !M) {
  %d, %made = "gpux.alloc"(%s) : (!S) -> (!M, !gpu.async.token)
  %copied = "gpux.memcpy"(%made, %s, %d, %host) : (!gpu.async.token, !S, !M, !M) -> !gpu.async.token
  "gpux.dealloc"(%copied, %s, %d) : (!gpu.async.token, !S, !M) -> ()
  return
}

llvm.func @gpuCreateStream(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @gpuStreamDestroy(!llvm.ptr)
llvm.func @gpuMemAlloc(!llvm.ptr, i64, i64, i32) -> !llvm.ptr
llvm.func @gpuMemFree(!llvm.ptr, !llvm.ptr)

llvm.func @lowered(%n: i64, %shared: i32, %none: !llvm.ptr) {
  %s = llvm.call @gpuCreateStream(%none, %none) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %a = llvm.call @gpuMemAlloc(%s, %n, %n, %shared) : (!llvm.ptr, i64, i64, i32) -> !llvm.ptr
  %b = llvm.call @gpuMemAlloc(%s, %n, %n, %shared) : (!llvm.ptr, i64, i64, i32) -> !llvm.ptr  // expect: leak
  llvm.call @gpuMemFree(%s, %a) : (!llvm.ptr, !llvm.ptr) -> ()
  llvm.call @gpuStreamDestroy(%s) : (!llvm.ptr) -> ()
  llvm.return
}
