// What the file says that a constant holds decides an index or a length.

memref.global "private" constant @order : memref<4xindex> = dense<[2, 0, 4, 1]>
memref.global "private" @variable : memref<4xindex> = dense<[2, 0, 4, 1]>
llvm.mlir.global internal constant @steps(dense<[3, 255]> : tensor<2xi8>) : !llvm.array<2 x i8>
llvm.mlir.global private constant @word("a\\b\0A\00")
llvm.func @strcpy(!llvm.ptr, !llvm.ptr) -> !llvm.ptr

func.func @permute(%short: memref<4xf32>, %long: memref<5xf32>, %x: f32) {
  %order = memref.get_global @order : memref<4xindex>
  %variable = memref.get_global @variable : memref<4xindex>
  affine.for %i = 0 to 4 {
    %j = memref.load %order[%i] : memref<4xindex>
    memref.store %x, %long[%j] : memref<5xf32>
    %k = memref.load %variable[%i] : memref<4xindex>
    memref.store %x, %short[%k] : memref<4xf32>  // open: access
    memref.store %x, %short[%j] : memref<4xf32>  // expect: out-of-bounds
  }
  return
}

llvm.func @entries_have_a_sign() {
  %four = llvm.mlir.constant(4 : i64) : i64
  %bytes = llvm.alloca %four x i8 : (i64) -> !llvm.ptr
  %first = llvm.mlir.addressof @steps : !llvm.ptr
  %three = llvm.load %first : !llvm.ptr -> i8
  %last = llvm.getelementptr %bytes[%three] : (!llvm.ptr, i8) -> !llvm.ptr, i8
  llvm.store %three, %last : i8, !llvm.ptr
  %second = llvm.getelementptr %first[1] : (!llvm.ptr) -> !llvm.ptr, i8
  %back = llvm.load %second : !llvm.ptr -> i8
  %inside = llvm.getelementptr %last[%back] : (!llvm.ptr, i8) -> !llvm.ptr, i8
  llvm.store %three, %inside : i8, !llvm.ptr
  %before = llvm.getelementptr %bytes[%back] : (!llvm.ptr, i8) -> !llvm.ptr, i8
  llvm.store %three, %before : i8, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

llvm.func @room_for_the_zero() {
  %four = llvm.mlir.constant(4 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %long = llvm.alloca %five x i8 : (i64) -> !llvm.ptr
  %0 = llvm.call @strcpy(%long, %word) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %short = llvm.alloca %four x i8 : (i64) -> !llvm.ptr
  %1 = llvm.call @strcpy(%short, %long) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr  // open: access, read
  %2 = llvm.call @strcpy(%short, %word) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr  // expect: out-of-bounds
  llvm.return
}
