// Imported from this C at -O0, without its attributes.
//
//   void free(void *); char *strdup(const char *);
//   struct text { char *data; unsigned owned : 1; void (*const *ops)(void *); };
//   static void release(void *p) { free(p); }
//   static void (*const ops[1])(void *) = {release};
//   void maybe(int own) { struct text t = {0}; t.ops = ops; t.data = strdup("a"); t.owned = own > 0; if (t.owned) t.ops[0](t.data); }
//   void surely(void) { struct text t = {0}; t.ops = ops; t.data = strdup("a"); t.owned = 1; if (t.owned) t.ops[0](t.data); }

llvm.mlir.global internal constant @ops() : !llvm.array<1 x ptr> {
  %0 = llvm.mlir.addressof @release : !llvm.ptr
  %1 = llvm.mlir.undef : !llvm.array<1 x ptr>
  %2 = llvm.insertvalue %0, %1[0] : !llvm.array<1 x ptr>
  llvm.return %2 : !llvm.array<1 x ptr>
}
llvm.mlir.global private unnamed_addr constant @".str"("a\00")
llvm.func @maybe(%arg0: i32) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(0 : i8) : i8
  %2 = llvm.mlir.constant(24 : i64) : i64
  %3 = llvm.mlir.constant(0 : i32) : i32
  %4 = llvm.mlir.constant(2 : i32) : i32
  %5 = llvm.mlir.addressof @ops : !llvm.ptr
  %6 = llvm.mlir.addressof @".str" : !llvm.ptr
  %7 = llvm.mlir.constant(1 : i8) : i8
  %8 = llvm.mlir.constant(-2 : i8) : i8
  %9 = llvm.mlir.constant(0 : i64) : i64
  %10 = llvm.alloca %0 x i32 : (i32) -> !llvm.ptr
  %11 = llvm.alloca %0 x !llvm.struct<"struct.text", (ptr, i8, ptr)> : (i32) -> !llvm.ptr
  llvm.store %arg0, %10 : i32, !llvm.ptr
  "llvm.intr.memset"(%11, %1, %2) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %12 = llvm.getelementptr inbounds|nuw %11[%3, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  llvm.store %5, %12 : !llvm.ptr, !llvm.ptr
  %13 = llvm.call @strdup(%6) : (!llvm.ptr) -> !llvm.ptr  // expect: leak
  %14 = llvm.getelementptr inbounds|nuw %11[%3, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  llvm.store %13, %14 : !llvm.ptr, !llvm.ptr
  %15 = llvm.load %10 : !llvm.ptr -> i32
  %16 = llvm.icmp "sgt" %15, %3 : i32
  %17 = llvm.zext %16 : i1 to i32
  %18 = llvm.getelementptr inbounds|nuw %11[%3, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %19 = llvm.trunc %17 : i32 to i8
  %20 = llvm.load %18 : !llvm.ptr -> i8
  %21 = llvm.and %19, %7 : i8
  %22 = llvm.and %20, %8 : i8
  %23 = llvm.or %22, %21 : i8
  llvm.store %23, %18 : i8, !llvm.ptr
  %24 = llvm.zext %21 : i8 to i32
  %25 = llvm.getelementptr inbounds|nuw %11[%3, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %26 = llvm.load %25 : !llvm.ptr -> i8
  %27 = llvm.and %26, %7 : i8
  %28 = llvm.zext %27 : i8 to i32
  %29 = llvm.icmp "ne" %28, %3 : i32
  llvm.cond_br %29, ^bb1, ^bb2
^bb1:
  %30 = llvm.getelementptr inbounds|nuw %11[%3, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %31 = llvm.load %30 : !llvm.ptr -> !llvm.ptr
  %32 = llvm.getelementptr inbounds %31[%9] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  %33 = llvm.load %32 : !llvm.ptr -> !llvm.ptr
  %34 = llvm.getelementptr inbounds|nuw %11[%3, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %35 = llvm.load %34 : !llvm.ptr -> !llvm.ptr
  llvm.call %33(%35) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.br ^bb2
^bb2:
  llvm.return
}
llvm.func @strdup(!llvm.ptr) -> !llvm.ptr
llvm.func @surely() {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.mlir.constant(0 : i8) : i8
  %2 = llvm.mlir.constant(24 : i64) : i64
  %3 = llvm.mlir.constant(0 : i32) : i32
  %4 = llvm.mlir.constant(2 : i32) : i32
  %5 = llvm.mlir.addressof @ops : !llvm.ptr
  %6 = llvm.mlir.addressof @".str" : !llvm.ptr
  %7 = llvm.mlir.constant(-2 : i8) : i8
  %8 = llvm.mlir.constant(1 : i8) : i8
  %9 = llvm.mlir.constant(0 : i64) : i64
  %10 = llvm.alloca %0 x !llvm.struct<"struct.text", (ptr, i8, ptr)> : (i32) -> !llvm.ptr
  "llvm.intr.memset"(%10, %1, %2) <{arg_attrs = [{llvm.align = 8 : i64}, {}, {}], isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %11 = llvm.getelementptr inbounds|nuw %10[%3, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  llvm.store %5, %11 : !llvm.ptr, !llvm.ptr
  %12 = llvm.call @strdup(%6) : (!llvm.ptr) -> !llvm.ptr
  %13 = llvm.getelementptr inbounds|nuw %10[%3, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  llvm.store %12, %13 : !llvm.ptr, !llvm.ptr
  %14 = llvm.getelementptr inbounds|nuw %10[%3, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %15 = llvm.load %14 : !llvm.ptr -> i8
  %16 = llvm.and %15, %7 : i8
  %17 = llvm.or %16, %8 : i8
  llvm.store %17, %14 : i8, !llvm.ptr
  %18 = llvm.getelementptr inbounds|nuw %10[%3, 1] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %19 = llvm.load %18 : !llvm.ptr -> i8
  %20 = llvm.and %19, %8 : i8
  %21 = llvm.zext %20 : i8 to i32
  %22 = llvm.icmp "ne" %21, %3 : i32
  llvm.cond_br %22, ^bb1, ^bb2
^bb1:
  %23 = llvm.getelementptr inbounds|nuw %10[%3, 2] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %24 = llvm.load %23 : !llvm.ptr -> !llvm.ptr
  %25 = llvm.getelementptr inbounds %24[%9] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  %26 = llvm.load %25 : !llvm.ptr -> !llvm.ptr
  %27 = llvm.getelementptr inbounds|nuw %10[%3, 0] : (!llvm.ptr, i32) -> !llvm.ptr, !llvm.struct<"struct.text", (ptr, i8, ptr)>
  %28 = llvm.load %27 : !llvm.ptr -> !llvm.ptr
  llvm.call %26(%28) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.br ^bb2
^bb2:
  llvm.return
}
llvm.func internal @release(%arg0: !llvm.ptr) {
  %0 = llvm.mlir.constant(1 : i32) : i32
  %1 = llvm.alloca %0 x !llvm.ptr : (i32) -> !llvm.ptr
  llvm.store %arg0, %1 : !llvm.ptr, !llvm.ptr
  %2 = llvm.load %1 : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%2) : (!llvm.ptr) -> ()
  llvm.return
}
llvm.func @free(!llvm.ptr)
