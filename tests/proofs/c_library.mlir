llvm.mlir.global internal @shared() : !llvm.ptr
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @strdup(!llvm.ptr) -> !llvm.ptr
llvm.func @strtok(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @run(!llvm.ptr)

llvm.func internal @release() {
  %slot = llvm.mlir.addressof @shared : !llvm.ptr
  %block = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @start() {
  %callback = llvm.mlir.addressof @release : !llvm.ptr
  llvm.call @run(%callback) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @a_callback_may_free_it(%n: i64) {
  %slot = llvm.mlir.addressof @shared : !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unfollowed-memory
  %own = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %block, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @start() : () -> ()
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.call @free(%own) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @the_next_token_lies_in_it(%text: !llvm.ptr, %separators: !llvm.ptr) {
  %null = llvm.mlir.zero : !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr  // open: raw-pointer
  %first = llvm.call @strtok(%copy, %separators) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %second = llvm.call @strtok(%null, %separators) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  llvm.return
}

llvm.func @copied_by_the_byte(%n: i64, %out: !llvm.ptr) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unfollowed-memory
  llvm.store %block, %slot : !llvm.ptr, !llvm.ptr
  %byte = llvm.load %slot : !llvm.ptr -> i8
  llvm.store %byte, %out : i8, !llvm.ptr
  llvm.return
}

llvm.func @a_callback_may_run_later(%n: i64) {
  %slot = llvm.mlir.addressof @shared : !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unfollowed-memory
  llvm.store %block, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}
