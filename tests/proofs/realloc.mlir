llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

// For a size of 0, realloc may free the block and give null.
llvm.func @any_size(%n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %old = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: nonzero-size
  %new = llvm.call @realloc(%old, %n) : (!llvm.ptr, i64) -> !llvm.ptr
  %failed = llvm.icmp "eq" %new, %null : !llvm.ptr
  %left = llvm.select %failed, %old, %new : i1, !llvm.ptr
  llvm.call @free(%left) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @one_more(%n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %one = llvm.mlir.constant(1 : i64) : i64
  %more = llvm.add %n, %one : i64
  %old = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %new = llvm.call @realloc(%old, %more) : (!llvm.ptr, i64) -> !llvm.ptr
  %failed = llvm.icmp "eq" %new, %null : !llvm.ptr
  %left = llvm.select %failed, %old, %new : i1, !llvm.ptr
  llvm.call @free(%left) : (!llvm.ptr) -> ()
  llvm.return
}

// It leaks if the block stays where it was.
llvm.func @not_moved() {
  %size = llvm.mlir.constant(8 : i64) : i64
  %old = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // open: unconfirmed-conditions
  %new = llvm.call @realloc(%old, %size) : (!llvm.ptr, i64) -> !llvm.ptr  // open: unconfirmed-conditions
  %stays = llvm.icmp "eq" %new, %old : !llvm.ptr
  llvm.cond_br %stays, ^end, ^moved
^moved:
  llvm.call @free(%new) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

// And this if the address is given out again.
llvm.func @freed_before(%n: i64) {
  %old = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unconfirmed-conditions
  llvm.call @free(%old) : (!llvm.ptr) -> ()
  %new = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // open: unconfirmed-conditions
  %same = llvm.icmp "eq" %new, %old : !llvm.ptr
  llvm.cond_br %same, ^end, ^other
^other:
  llvm.call @free(%new) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @alive_together(%n: i64) {
  %old = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %new = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.call @free(%old) : (!llvm.ptr) -> ()
  %same = llvm.icmp "eq" %new, %old : !llvm.ptr
  llvm.cond_br %same, ^end, ^other
^other:
  llvm.call @free(%new) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}
