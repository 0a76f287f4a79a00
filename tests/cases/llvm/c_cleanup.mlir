// Imported from this C at -O0, without its attributes.
//
//   void free(void *); char *strdup(const char *);
//   static void drop(char **p) { free(*p); }
//   void clears(int early) { __attribute__((cleanup(drop))) char *p = strdup("a"); if (early) { free(p); p = 0; } }
//   static void drop_again(char **p) { free(*p); }
//   void forgets(int early) { __attribute__((cleanup(drop_again))) char *p = strdup("a"); if (early) free(p); }

llvm.mlir.global private unnamed_addr constant @".str"("a\00")
llvm.func @clears(%arg0: i32) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.addressof @".str" : !llvm.ptr
  %2 = llvm.mlir.constant(0 : i32) : i32
  %3 = llvm.mlir.zero : !llvm.ptr
  %4 = llvm.alloca %0 x i32 : (i32) -> !llvm.ptr
  %5 = llvm.alloca %0 x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %arg0, %4 : i32, !llvm.ptr
  %6 = llvm.call @strdup(%1) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %6, %5 : !llvm.ptr, !llvm.ptr
  %7 = llvm.load %4 : !llvm.ptr -> i32
  %8 = llvm.icmp "ne" %7, %2 : i32
  llvm.cond_br %8, ^bb1, ^bb2
^bb1:
  %9 = llvm.load %5 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%9) : (!llvm.ptr) -> ()
  llvm.store %3, %5 : !llvm.ptr, !llvm.ptr
  llvm.br ^bb2
^bb2:
  llvm.call @drop(%5) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @strdup(!llvm.ptr) -> !llvm.ptr
llvm.func internal @drop(%arg0: !llvm.ptr) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.alloca %0 x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %arg0, %1 : !llvm.ptr, !llvm.ptr
  %2 = llvm.load %1 : !llvm.ptr -> !llvm.ptr
  %3 = llvm.load %2 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%3) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @free(!llvm.ptr)
llvm.func @forgets(%arg0: i32) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.addressof @".str" : !llvm.ptr
  %2 = llvm.mlir.constant(0 : i32) : i32
  %3 = llvm.alloca %0 x i32 : (i32) -> !llvm.ptr
  %4 = llvm.alloca %0 x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %arg0, %3 : i32, !llvm.ptr
  %5 = llvm.call @strdup(%1) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %5, %4 : !llvm.ptr, !llvm.ptr
  %6 = llvm.load %3 : !llvm.ptr -> i32
  %7 = llvm.icmp "ne" %6, %2 : i32
  llvm.cond_br %7, ^bb1, ^bb2
^bb1:
  %8 = llvm.load %4 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%8) : (!llvm.ptr) -> ()
  llvm.br ^bb2
^bb2:
  llvm.call @drop_again(%4) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func internal @drop_again(%arg0: !llvm.ptr) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.alloca %0 x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %arg0, %1 : !llvm.ptr, !llvm.ptr
  %2 = llvm.load %1 : !llvm.ptr -> !llvm.ptr
  %3 = llvm.load %2 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%3) : (!llvm.ptr) -> ()  // expect: double-free
  llvm.return
}
