// Imported from this C at -O2, without its attributes.
//
//   void free(void *); void *malloc(unsigned long), *realloc(void *, unsigned long); int puts(const char *);
//   int keeps(char *p) { char *q = realloc(p, 64); if (!q) { free(p); return 1; } puts(q); free(q); return 0; }
//   int loses(void) { char *p = malloc(8); puts(p); p = realloc(p, 64); if (!p) return 1; puts(p); free(p); return 0; }

llvm.func local_unnamed_addr @keeps(%arg0: !llvm.ptr) -> (i32) {
  %0 = llvm.mlir.constant(64 : i64) : i64
  %1 = llvm.mlir.zero : !llvm.ptr
  %2 = llvm.mlir.constant(1 : i32) : i32
  %3 = llvm.mlir.constant(0 : i32) : i32
  %4 = llvm.call tail @realloc(%arg0, %0) : (!llvm.ptr, i64) -> (!llvm.ptr)
  %5 = llvm.icmp "eq" %4, %1 : !llvm.ptr
  llvm.cond_br %5, ^bb2(%arg0, %2 : !llvm.ptr, i32), ^bb1
^bb1:
  %6 = llvm.call tail @puts(%4) : (!llvm.ptr) -> i32
  llvm.br ^bb2(%4, %3 : !llvm.ptr, i32)
^bb2(%7: !llvm.ptr, %8: i32):
  llvm.call tail @free(%7) : (!llvm.ptr) -> ()
  llvm.return %8 : i32
}
llvm.func local_unnamed_addr @realloc(!llvm.ptr, i64) -> (!llvm.ptr)
llvm.func local_unnamed_addr @free(!llvm.ptr)
llvm.func local_unnamed_addr @puts(!llvm.ptr) -> (i32)
llvm.func local_unnamed_addr @loses() -> (i32) {
  %0 = llvm.mlir.constant(8 : i64) : i64
  %1 = llvm.mlir.constant(64 : i64) : i64
  %2 = llvm.mlir.zero : !llvm.ptr
  %3 = llvm.mlir.constant(1 : i32) : i32
  %4 = llvm.mlir.constant(0 : i32) : i32
  %5 = llvm.call tail @malloc(%0) : (i64) -> (!llvm.ptr)  // expect: leak
  %6 = llvm.call tail @puts(%5) : (!llvm.ptr) -> i32
  %7 = llvm.call tail @realloc(%5, %1) : (!llvm.ptr, i64) -> (!llvm.ptr)
  %8 = llvm.icmp "eq" %7, %2 : !llvm.ptr
  llvm.cond_br %8, ^bb2(%3 : i32), ^bb1
^bb1:
  %9 = llvm.call tail @puts(%7) : (!llvm.ptr) -> i32
  llvm.call tail @free(%7) : (!llvm.ptr) -> ()
  llvm.br ^bb2(%4 : i32)
^bb2(%10: i32):
  llvm.return %10 : i32
}
llvm.func local_unnamed_addr @malloc(i64) -> (!llvm.ptr)

// A size of 0 frees the buffer, and gives null.
llvm.func @to_nothing(%n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %once = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %0 = llvm.call @realloc(%once, %zero) : (!llvm.ptr, i64) -> !llvm.ptr
  %twice = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %moved = llvm.call @realloc(%twice, %zero) : (!llvm.ptr, i64) -> !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %failed = llvm.icmp "eq" %moved, %null : !llvm.ptr
  %left = llvm.select %failed, %twice, %moved : i1, !llvm.ptr
  llvm.call @free(%left) : (!llvm.ptr) -> ()  // expect: double-free
  llvm.return
}
