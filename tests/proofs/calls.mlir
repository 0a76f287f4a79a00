llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @siglongjmp(!llvm.ptr, i32)

llvm.func internal @bail_out(%context: !llvm.ptr, %fails: i1, %code: i32) {
  llvm.cond_br %fails, ^jump, ^done
^jump:
  llvm.call @siglongjmp(%context, %code) : (!llvm.ptr, i32) -> ()
  llvm.unreachable
^done:
  llvm.return
}

llvm.func @may_be_left(%context: !llvm.ptr, %fails: i1, %code: i32, %n: i64) {
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: nonlocal-jump
  llvm.call @bail_out(%context, %fails, %code) : (!llvm.ptr, i1, i32) -> ()
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @always_returns(%n: i64) {
  %allocator = llvm.mlir.addressof @malloc : !llvm.ptr
  %block = llvm.call %allocator(%n) : !llvm.ptr, (i64) -> !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @hooked(%allocator: !llvm.ptr, %n: i64) {
  %block = llvm.call %allocator(%n) : !llvm.ptr, (i64) -> !llvm.ptr  // open: indirect-call
  llvm.return
}

llvm.func @result_without_a_name(%n: i64) {
  llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unanalysed-callee
  llvm.return
}
