// A failed allocation that the program has gone through ends the process, and so causes no leak.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)

llvm.func @used_before_the_test(%n: i64) -> !P {
  %null = llvm.mlir.zero : !P
  %size = llvm.mlir.constant(8 : i64) : i64
  %first = llvm.call @malloc(%size) : (i64) -> !P
  %second = llvm.call @malloc(%size) : (i64) -> !P
  llvm.store %n, %second : i64, !P
  %failed = llvm.icmp "eq" %second, %null : !P
  llvm.cond_br %failed, ^end, ^more
^more:
  llvm.call @free(%first) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.return %second : !P
}

llvm.func @used_after_the_test(%n: i64) -> !P {
  %null = llvm.mlir.zero : !P
  %size = llvm.mlir.constant(8 : i64) : i64
  %first = llvm.call @malloc(%size) : (i64) -> !P  // expect: leak
  %second = llvm.call @malloc(%size) : (i64) -> !P
  %failed = llvm.icmp "eq" %second, %null : !P
  llvm.cond_br %failed, ^end, ^more
^more:
  llvm.store %n, %second : i64, !P
  llvm.call @free(%first) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.return %second : !P
}
