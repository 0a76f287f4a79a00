llvm.mlir.global internal constant @two("42\00")
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @abs(i32) -> i32
llvm.func @atoi(!llvm.ptr) -> i32
llvm.func @getchar() -> i32
llvm.func @strcpy(!llvm.ptr, !llvm.ptr) -> !llvm.ptr

llvm.func internal @free_unless_zero(%p: !llvm.ptr, %k: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %c = llvm.icmp "ne" %k, %zero : i32
  llvm.cond_br %c, ^free, ^done
^free:
  llvm.call @free(%p) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @f(%n: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %text = llvm.mlir.addressof @two : !llvm.ptr
  %a = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak warning
  %absolute = llvm.call @abs(%one) : (i32) -> i32
  llvm.call @free_unless_zero(%a, %absolute) : (!llvm.ptr, i32) -> ()

  %b = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak warning
  %parsed = llvm.call @atoi(%text) : (!llvm.ptr) -> i32
  llvm.call @free_unless_zero(%b, %parsed) : (!llvm.ptr, i32) -> ()

  %c = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !llvm.ptr
  llvm.store %one, %slot : i32, !llvm.ptr
  %same = llvm.call @strcpy(%slot, %text) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %copied = llvm.load %slot : !llvm.ptr -> i32
  llvm.call @free_unless_zero(%c, %copied) : (!llvm.ptr, i32) -> ()

  %d = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak
  %typed = llvm.call @getchar() : () -> i32
  llvm.call @free_unless_zero(%d, %typed) : (!llvm.ptr, i32) -> ()
  llvm.return
}

func.func private @exp(memref<4xf32>) -> memref<4xf32>

func.func @is_not_the_librarys(%m: memref<4xf32>) {
  %a = call @exp(%m) : (memref<4xf32>) -> memref<4xf32>  // expect: leak warning
  return
}
