// because: its pointer is not owned on every path to its last use
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @f(%n: i64, %c: i1, %out: !llvm.ptr) {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.cond_br %c, ^release, ^go_on
^release:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^go_on
^go_on:
  %is_same = llvm.icmp "eq" %p, %out : !llvm.ptr
  llvm.return
}
