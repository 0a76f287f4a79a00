// Two allocations are equal if both fail, which only counts where the program tests for it.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)
llvm.func @abort()

llvm.func @one_may_fail(%n: i64) {
  %null = llvm.mlir.zero : !P
  %other = llvm.call @malloc(%n) : (i64) -> !P
  %p = llvm.call @malloc(%n) : (i64) -> !P
  %q = llvm.call @malloc(%n) : (i64) -> !P
  %same = llvm.icmp "eq" %p, %q : !P
  llvm.cond_br %same, ^end, ^more
^more:
  llvm.call @free(%other) : (!P) -> ()
  llvm.call @free(%p) : (!P) -> ()
  llvm.call @free(%q) : (!P) -> ()
  %no_p = llvm.icmp "eq" %p, %null : !P
  %no_q = llvm.icmp "eq" %p, %null : !P
  %failed = llvm.or %no_p, %no_q : i1
  llvm.cond_br %failed, ^report, ^end
^report:
  llvm.call @abort() : () -> ()
  llvm.unreachable
^end:
  llvm.return
}

llvm.func @both_may_fail(%n: i64) {
  %null = llvm.mlir.zero : !P
  %other = llvm.call @malloc(%n) : (i64) -> !P  // expect: leak
  %p = llvm.call @malloc(%n) : (i64) -> !P
  %q = llvm.call @malloc(%n) : (i64) -> !P
  %same = llvm.icmp "eq" %p, %q : !P
  llvm.cond_br %same, ^end, ^more
^more:
  llvm.call @free(%other) : (!P) -> ()
  llvm.call @free(%p) : (!P) -> ()
  llvm.call @free(%q) : (!P) -> ()
  %no_p = llvm.icmp "eq" %p, %null : !P
  %no_q = llvm.icmp "eq" %q, %null : !P
  %failed = llvm.or %no_p, %no_q : i1
  llvm.cond_br %failed, ^report, ^end
^report:
  llvm.call @abort() : () -> ()
  llvm.unreachable
^end:
  llvm.return
}
