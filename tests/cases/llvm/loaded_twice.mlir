// Memory that is not followed still holds the same number, until something may write it.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)
llvm.func @anything()

llvm.func @unchanged(%left: !P, %right: !P, %c: i1, %n: i64) {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %text = llvm.select %c, %left, %right : i1, !P
  %at = llvm.getelementptr %text[%n] : (!P, i64) -> !P, i8
  %old = llvm.call @malloc(%n) : (i64) -> !P
  %first = llvm.load %at : !P -> i8
  %is_early = llvm.icmp "eq" %first, %zero : i8
  llvm.cond_br %is_early, ^early, ^middle
^early:
  llvm.call @free(%old) : (!P) -> ()
  llvm.br ^middle
^middle:
  %second = llvm.load %at : !P -> i8
  %was_early = llvm.icmp "eq" %second, %zero : i8
  llvm.cond_br %was_early, ^end, ^late
^late:
  llvm.call @free(%old) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @changed(%left: !P, %right: !P, %c: i1, %n: i64) {
  %zero = llvm.mlir.constant(0 : i8) : i8
  %text = llvm.select %c, %left, %right : i1, !P
  %at = llvm.getelementptr %text[%n] : (!P, i64) -> !P, i8
  %old = llvm.call @malloc(%n) : (i64) -> !P  // expect: leak warning
  %first = llvm.load %at : !P -> i8
  %is_early = llvm.icmp "eq" %first, %zero : i8
  llvm.cond_br %is_early, ^early, ^middle
^early:
  llvm.call @free(%old) : (!P) -> ()
  llvm.call @anything() : () -> ()
  llvm.br ^middle
^middle:
  %second = llvm.load %at : !P -> i8
  %was_early = llvm.icmp "eq" %second, %zero : i8
  llvm.cond_br %was_early, ^end, ^late
^late:
  llvm.call @free(%old) : (!P) -> ()  // expect: double-free warning
  llvm.br ^end
^end:
  llvm.return
}
