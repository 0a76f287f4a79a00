// Two callees that compare the same pointers get the same answer.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)

llvm.func internal @copy_if_same(%a: !P, %b: !P, %n: i64) -> !P {
  %same = llvm.icmp "eq" %a, %b : !P
  llvm.cond_br %same, ^copy, ^end(%a : !P)
^copy:
  %new = llvm.call @malloc(%n) : (i64) -> !P
  llvm.br ^end(%new : !P)
^end(%result: !P):
  llvm.return %result : !P
}

llvm.func internal @free_if_same(%a: !P, %b: !P, %copy: !P) {
  %same = llvm.icmp "eq" %a, %b : !P
  llvm.cond_br %same, ^free, ^end
^free:
  llvm.call @free(%copy) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @same_pair(%a: !P, %b: !P, %n: i64) {
  %copy = llvm.call @copy_if_same(%a, %b, %n) : (!P, !P, i64) -> !P
  llvm.call @free_if_same(%a, %b, %copy) : (!P, !P, !P) -> ()
  llvm.return
}

llvm.func @other_pair(%a: !P, %n: i64) {
  %local = llvm.alloca %n x i8 : (i64) -> !P
  %copy = llvm.call @copy_if_same(%a, %a, %n) : (!P, !P, i64) -> !P  // expect: leak
  llvm.call @free_if_same(%a, %local, %copy) : (!P, !P, !P) -> ()
  llvm.return
}
