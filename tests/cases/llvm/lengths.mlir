// With a length of zero, a call touches no memory.
!P = !llvm.ptr
llvm.mlir.global internal constant @limited("%.*s\00")
llvm.mlir.global internal constant @empty("%.0s\00")
llvm.mlir.global internal constant @ten("%.10s\00")
llvm.func @calloc(i64, i64) -> !P
llvm.func @free(!P)
llvm.func @memcpy(!P, !P, i64) -> !P
llvm.func @memcmp(!P, !P, i64) -> i32
llvm.func @strlen(!P) -> i64
llvm.func @printf(!P, ...) -> i32
llvm.func @snprintf(!P, i64, !P, ...) -> i32

llvm.func @precisions(%any: i32) {
  %null = llvm.mlir.zero : !P
  %zero = llvm.mlir.constant(0 : i32) : i32
  %limited = llvm.mlir.addressof @limited : !P
  %empty = llvm.mlir.addressof @empty : !P
  %0 = llvm.call @printf(%empty, %null) vararg(!llvm.func<i32 (ptr, ...)>) : (!P, !P) -> i32
  %1 = llvm.call @printf(%limited, %zero, %null) vararg(!llvm.func<i32 (ptr, ...)>) : (!P, i32, !P) -> i32
  %2 = llvm.call @printf(%limited, %any, %null) vararg(!llvm.func<i32 (ptr, ...)>) : (!P, i32, !P) -> i32  // expect: null-dereference
  llvm.return
}

llvm.func @a_precision_that_ends_in_zero() {
  %null = llvm.mlir.zero : !P
  %ten = llvm.mlir.addressof @ten : !P
  %0 = llvm.call @printf(%ten, %null) vararg(!llvm.func<i32 (ptr, ...)>) : (!P, !P) -> i32  // expect: null-dereference
  llvm.return
}

llvm.func @freed_if_empty(%other: !P, %n: i64, %m: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %block = llvm.call @calloc(%n, %m) : (i64, i64) -> !P
  %is_empty = llvm.icmp "eq" %n, %zero : i64
  llvm.cond_br %is_empty, ^early, ^late
^early:
  llvm.call @free(%block) : (!P) -> ()
  %0 = llvm.call @memcpy(%other, %block, %zero) : (!P, !P, i64) -> !P
  %1 = llvm.call @memcmp(%other, %block, %n) : (!P, !P, i64) -> i32
  %2 = llvm.call @memcmp(%other, %block, %m) : (!P, !P, i64) -> i32  // expect: use-after-free
  %guess = llvm.call @strlen(%other) : (!P) -> i64
  %3 = llvm.call @memcpy(%other, %block, %guess) : (!P, !P, i64) -> !P  // expect: use-after-free warning
  llvm.return
^late:
  llvm.call @free(%block) : (!P) -> ()
  llvm.return
}

func.func @memrefs(%other: memref<?xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %empty = memref.alloc(%c0) : memref<?xf32>
  %any = memref.alloc(%n) : memref<?xf32>
  memref.dealloc %empty : memref<?xf32>
  memref.dealloc %any : memref<?xf32>
  memref.copy %other, %empty : memref<?xf32> to memref<?xf32>
  memref.copy %other, %any : memref<?xf32> to memref<?xf32>  // expect: use-after-free
  return
}

// The length bounds what is written, and not the strings that are printed.
llvm.func @only_counts(%text: !P, %n: i64) {
  %zero = llvm.mlir.constant(0 : i64) : i64
  %ten = llvm.mlir.addressof @ten : !P
  %block = llvm.call @calloc(%n, %n) : (i64, i64) -> !P
  llvm.call @free(%block) : (!P) -> ()
  %0 = llvm.call @snprintf(%block, %zero, %ten, %text) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!P, i64, !P, !P) -> i32
  %1 = llvm.call @snprintf(%block, %n, %ten, %text) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!P, i64, !P, !P) -> i32  // expect: use-after-free
  %2 = llvm.call @snprintf(%text, %zero, %ten, %block) vararg(!llvm.func<i32 (ptr, i64, ptr, ...)>) : (!P, i64, !P, !P) -> i32  // expect: use-after-free
  llvm.return
}

func.func @stays_empty(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%none = %c0) -> index {
    %empty = memref.subview %a[0][%none][1] : memref<4xf32> to memref<?xf32, strided<[1]>>
    linalg.fill ins(%x : f32) outs(%empty : memref<?xf32, strided<[1]>>)
    scf.yield %c0 : index
  }
  return
}

func.func @grows(%n: index, %x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%some = %c0) -> index {
    %part = memref.subview %a[0][%some][1] : memref<4xf32> to memref<?xf32, strided<[1]>>
    linalg.fill ins(%x : f32) outs(%part : memref<?xf32, strided<[1]>>)  // expect: use-after-free
    scf.yield %c1 : index
  }
  return
}
