// A pointer is either a new block or the small buffer inside the caller's object.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)

llvm.func @f(%object: !P, %is_large: i1, %n: i64) {
  %inside = llvm.getelementptr %object[4] : (!P) -> !P, i8
  llvm.cond_br %is_large, ^large, ^use(%inside, %inside : !P, !P)
^large:
  %a = llvm.call @malloc(%n) : (i64) -> !P
  %b = llvm.call @malloc(%n) : (i64) -> !P  // expect: leak "when %is_large is true"
  llvm.br ^use(%a, %b : !P, !P)
^use(%p: !P, %q: !P):
  %null = llvm.mlir.zero : !P
  %again = llvm.getelementptr %object[4] : (!P) -> !P, i8
  %p_is_new = llvm.icmp "ne" %p, %again : !P
  %q_is_old = llvm.icmp "eq" %q, %again : !P
  %first = llvm.select %p_is_new, %p, %null : i1, !P
  %second = llvm.select %q_is_old, %q, %null : i1, !P
  llvm.call @free(%first) : (!P) -> ()
  llvm.call @free(%second) : (!P) -> ()
  llvm.return
}
