// Imported from this C at -O2, without its attributes.
//
//   void free(void *); void *calloc(unsigned long, unsigned long); int puts(const char *);
//   struct link { struct link *next, *back; };
//   void ring(int n, int skip) {
//     struct link head = {&head, &head};
//     for (int i = 0; i < n; i++) {
//       struct link *l = calloc(1, sizeof *l);
//       if (skip) { puts((char *)l); continue; }
//       l->next = head.next; l->back = &head; head.next->back = l; head.next = l;
//     }
//     while (head.next != &head) { struct link *l = head.next; head.next = l->next; l->next->back = &head; free(l); }
//   }

llvm.func local_unnamed_addr @ring(%arg0: i32, %arg1: i32) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(8 : i64) : i64
  %2 = llvm.mlir.constant(0 : i32) : i32
  %3 = llvm.mlir.constant(1 : i64) : i64
  %4 = llvm.mlir.constant(16 : i64) : i64
  %5 = llvm.alloca %0 x !llvm.struct<"struct.link", (ptr, ptr)> : (i32) -> !llvm.ptr
  llvm.intr.lifetime.start %5 : !llvm.ptr
  llvm.store %5, %5 : !llvm.ptr, !llvm.ptr
  %6 = llvm.getelementptr inbounds|nuw %5[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %5, %6 : !llvm.ptr, !llvm.ptr
  %7 = llvm.icmp "sgt" %arg0, %2 : i32
  llvm.cond_br %7, ^bb1, ^bb8
^bb1:
  %8 = llvm.icmp "eq" %arg1, %2 : i32
  llvm.br ^bb3(%2 : i32)
^bb2:
  %9 = llvm.load %5 : !llvm.ptr -> !llvm.ptr
  %10 = llvm.icmp "eq" %9, %5 : !llvm.ptr
  llvm.cond_br %10, ^bb8, ^bb7(%9 : !llvm.ptr)
^bb3(%11: i32):
  %12 = llvm.call @calloc(%3, %4) : (i64, i64) -> (!llvm.ptr)  // expect: leak
  llvm.cond_br %8, ^bb5, ^bb4
^bb4:
  %13 = llvm.call @puts(%12) : (!llvm.ptr) -> i32
  llvm.br ^bb6
^bb5:
  %14 = llvm.load %5 : !llvm.ptr -> !llvm.ptr
  llvm.store %14, %12 : !llvm.ptr, !llvm.ptr
  %15 = llvm.getelementptr inbounds|nuw %12[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %5, %15 : !llvm.ptr, !llvm.ptr
  %16 = llvm.getelementptr inbounds|nuw %14[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %12, %16 : !llvm.ptr, !llvm.ptr
  llvm.store %12, %5 : !llvm.ptr, !llvm.ptr
  llvm.br ^bb6
^bb6:
  %17 = llvm.add %11, %0 overflow<nsw, nuw> : i32
  %18 = llvm.icmp "eq" %17, %arg0 : i32
  llvm.cond_br %18, ^bb2, ^bb3(%17 : i32)
^bb7(%19: !llvm.ptr):
  %20 = llvm.load %19 : !llvm.ptr -> !llvm.ptr
  llvm.store %20, %5 : !llvm.ptr, !llvm.ptr
  %21 = llvm.getelementptr inbounds|nuw %20[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %5, %21 : !llvm.ptr, !llvm.ptr
  llvm.call @free(%19) : (!llvm.ptr) -> ()
  %22 = llvm.load %5 : !llvm.ptr -> !llvm.ptr
  %23 = llvm.icmp "eq" %22, %5 : !llvm.ptr
  llvm.cond_br %23, ^bb8, ^bb7(%22 : !llvm.ptr)
^bb8:
  llvm.intr.lifetime.end %5 : !llvm.ptr
  llvm.return
}
llvm.func local_unnamed_addr @calloc(i64, i64) -> (!llvm.ptr)
llvm.func local_unnamed_addr @puts(!llvm.ptr) -> (i32)
llvm.func local_unnamed_addr @free(!llvm.ptr)
