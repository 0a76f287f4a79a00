// Imported from this C at -O2, without its attributes.
//
//   void free(void *); char *strdup(const char *); unsigned long strlen(const char *); int puts(const char *);
//   __attribute__((noinline)) static long open_(void) { return (long)strdup("a"); }
//   void handle(void) { long h = open_(); puts((char *)h); free((void *)h); }
//   __attribute__((noinline)) static void drop(int n, ...) {
//     __builtin_va_list l; __builtin_va_start(l, n); free(__builtin_va_arg(l, void *)); __builtin_va_end(l); }
//   void variadic(void) { drop(1, strdup("a")); }
//   void twice(char *s) { char *p = strlen(s) > 4 ? strdup(s) : s; puts(p); if (strlen(s) > 4) free(p); }
//   void counted(void) { int *n = (int *)strdup("abcd"); *n = 1; if (__sync_sub_and_fetch(n, 1) == 0) free(n); }

llvm.mlir.global private unnamed_addr constant @".str"("a\00")
llvm.mlir.global private unnamed_addr constant @".str.1"("abcd\00")
llvm.func local_unnamed_addr @handle() {
  %0 = llvm.call fastcc tail @open_() : () -> i64
  %1 = llvm.inttoptr %0 : i64 to !llvm.ptr
  %2 = llvm.call tail @puts(%1) : (!llvm.ptr) -> i32
  llvm.call tail @free(%1) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func internal unnamed_addr fastcc @open_() -> (i64) {
  %0 = llvm.mlir.addressof @".str" : !llvm.ptr
  %1 = llvm.call tail @strdup(%0) : (!llvm.ptr) -> (!llvm.ptr)
  %2 = llvm.ptrtoint %1 : !llvm.ptr to i64
  llvm.return %2 : i64
}
llvm.func local_unnamed_addr @puts(!llvm.ptr) -> (i32)
llvm.func local_unnamed_addr @free(!llvm.ptr)
llvm.func local_unnamed_addr @variadic() {
  %0 = llvm.mlir.addressof @".str" : !llvm.ptr
  %1 = llvm.mlir.poison : i32
  %2 = llvm.call tail @strdup(%0) : (!llvm.ptr) -> (!llvm.ptr)
  llvm.call tail @drop(%1, %2) vararg(!llvm.func<void (i32, ...)>) : (i32, !llvm.ptr) -> ()
  llvm.return
}
llvm.func internal unnamed_addr @drop(%arg0: i32, ...) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(41 : i32) : i32
  %2 = llvm.mlir.constant(8 : i64) : i64
  %3 = llvm.mlir.constant(16 : i64) : i64
  %4 = llvm.mlir.constant(8 : i32) : i32
  %5 = llvm.alloca %0 x !llvm.array<1 x struct<"struct.__va_list_tag", (i32, i32, ptr, ptr)>> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %5 : !llvm.ptr
  llvm.intr.vastart %5 : !llvm.ptr
  %6 = llvm.load %5 : !llvm.ptr -> i32
  %7 = llvm.icmp "ult" %6, %1 : i32
  llvm.cond_br %7, ^bb1, ^bb2
^bb1:
  %8 = llvm.getelementptr inbounds|nuw %5[%3] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %9 = llvm.load %8 : !llvm.ptr -> !llvm.ptr
  %10 = llvm.zext nneg %6 : i32 to i64
  %11 = llvm.getelementptr %9[%10] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %12 = llvm.add %6, %4 overflow<nsw, nuw> : i32
  llvm.store %12, %5 : i32, !llvm.ptr
  llvm.br ^bb3(%11 : !llvm.ptr)
^bb2:
  %13 = llvm.getelementptr inbounds|nuw %5[%2] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %14 = llvm.load %13 : !llvm.ptr -> !llvm.ptr
  %15 = llvm.getelementptr %14[%2] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %15, %13 : !llvm.ptr, !llvm.ptr
  llvm.br ^bb3(%14 : !llvm.ptr)
^bb3(%16: !llvm.ptr):
  %17 = llvm.load %16 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%17) : (!llvm.ptr) -> ()
  llvm.intr.vaend %5 : !llvm.ptr
  llvm.intr.lifetime.end %5 : !llvm.ptr
  llvm.return
}
llvm.func local_unnamed_addr @strdup(!llvm.ptr) -> (!llvm.ptr)
llvm.func local_unnamed_addr @twice(%arg0: !llvm.ptr) {
  %0 = llvm.mlir.constant(4 : i64) : i64
  %1 = llvm.call tail @strlen(%arg0) : (!llvm.ptr) -> i64
  %2 = llvm.icmp "ugt" %1, %0 : i64
  llvm.cond_br %2, ^bb1, ^bb2(%arg0 : !llvm.ptr)
^bb1:
  %3 = llvm.call tail @strdup(%arg0) : (!llvm.ptr) -> !llvm.ptr  // expect: leak warning
  llvm.br ^bb2(%3 : !llvm.ptr)
^bb2(%4: !llvm.ptr):
  %5 = llvm.call tail @puts(%4) : (!llvm.ptr) -> i32
  %6 = llvm.call tail @strlen(%arg0) : (!llvm.ptr) -> i64
  %7 = llvm.icmp "ugt" %6, %0 : i64
  llvm.cond_br %7, ^bb3, ^bb4
^bb3:
  llvm.call tail @free(%4) : (!llvm.ptr) -> ()
  llvm.br ^bb4
^bb4:
  llvm.return
}
llvm.func local_unnamed_addr @strlen(!llvm.ptr) -> i64
llvm.func local_unnamed_addr @counted() {
  %0 = llvm.mlir.addressof @".str.1" : !llvm.ptr
  %1 = llvm.mlir.constant(1 : i32) : i32
  %2 = llvm.call tail @strdup(%0) : (!llvm.ptr) -> (!llvm.ptr)  // expect: leak warning
  llvm.store %1, %2 : i32, !llvm.ptr
  %3 = llvm.atomicrmw sub %2, %1 seq_cst : !llvm.ptr, i32
  %4 = llvm.icmp "eq" %3, %1 : i32
  llvm.cond_br %4, ^bb1, ^bb2
^bb1:
  llvm.call tail @free(%2) : (!llvm.ptr) -> ()
  llvm.br ^bb2
^bb2:
  llvm.return
}
