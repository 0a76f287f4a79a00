// Each row of a vector takes a power of two of bytes, which `vector.type_cast` forgets when it is lowered.
llvm.func @rows_of_four(%rows: !llvm.array<4 x vector<4xf32>>) {
  %count = llvm.mlir.constant(16 : i64) : i64
  %p = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  llvm.store %rows, %p : !llvm.array<4 x vector<4xf32>>, !llvm.ptr
  llvm.return
}

llvm.func @rows_of_five(%rows: !llvm.array<4 x vector<5xf32>>) {
  %count = llvm.mlir.constant(20 : i64) : i64
  %p = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  llvm.store %rows, %p : !llvm.array<4 x vector<5xf32>>, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

// One vector alone moves no padding.
llvm.func @one_row(%row: vector<5xf32>) {
  %count = llvm.mlir.constant(5 : i64) : i64
  %p = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  llvm.store %row, %p : vector<5xf32>, !llvm.ptr
  llvm.return
}

llvm.func @steps_over_padding(%row: vector<3xf32>) {
  %count = llvm.mlir.constant(6 : i64) : i64
  %p = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, vector<3xf32>
  llvm.store %row, %second : vector<3xf32>, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

// Strides that spell out the identity, as `-flatten-memref` leaves them.
func.func @flattened(%x: f32) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %a = memref.alloca() : memref<6xf32, strided<[1]>>
  %rows = memref.reinterpret_cast %a to offset: [0], sizes: [2, 3], strides: [3, 1] : memref<6xf32, strided<[1]>> to memref<2x3xf32>
  memref.store %x, %rows[%c0, %c1] : memref<2x3xf32>
  %written = memref.load %a[%c1] : memref<6xf32, strided<[1]>>
  %blank = memref.load %a[%c0] : memref<6xf32, strided<[1]>>  // expect: uninitialized-read
  return %written, %blank : f32, f32
}

llvm.func @uses_only_the_written_member(%x: i64) -> i64 {
  %count = llvm.mlir.constant(1 : i64) : i64
  %p = llvm.alloca %count x !llvm.struct<(i64, i8, i64, i64)> : (i64) -> !llvm.ptr
  llvm.store %x, %p : i64, !llvm.ptr
  %whole = llvm.load %p : !llvm.ptr -> !llvm.struct<(i64, i8, i64, i64)>  // open: read
  %first = llvm.extractvalue %whole[0] : !llvm.struct<(i64, i8, i64, i64)>
  llvm.return %first : i64
}

// The rows of a lowered vector are read without their padding.
llvm.func @reads_rows(%row: vector<3xf32>) {
  %count = llvm.mlir.constant(2 : i64) : i64
  %p = llvm.alloca %count x vector<3xf32> : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %p[1] : (!llvm.ptr) -> !llvm.ptr, vector<3xf32>
  llvm.store %row, %p : vector<3xf32>, !llvm.ptr
  %early = llvm.load %p : !llvm.ptr -> !llvm.array<2 x vector<3xf32>>  // expect: uninitialized-read
  llvm.store %row, %second : vector<3xf32>, !llvm.ptr
  %late = llvm.load %p : !llvm.ptr -> !llvm.array<2 x vector<3xf32>>
  llvm.call @use(%early) : (!llvm.array<2 x vector<3xf32>>) -> ()
  llvm.call @use(%late) : (!llvm.array<2 x vector<3xf32>>) -> ()
  llvm.return
}
llvm.func @use(!llvm.array<2 x vector<3xf32>>)

func.func @before_lowering(%padded: vector<4x5xf32>, %tight: vector<5x4xf32>) {
  %a = memref.alloca() : memref<4x5xf32>
  %b = memref.alloca() : memref<5x4xf32>
  %too_small = vector.type_cast %a : memref<4x5xf32> to memref<vector<4x5xf32>>
  %fitting = vector.type_cast %b : memref<5x4xf32> to memref<vector<5x4xf32>>
  memref.store %padded, %too_small[] : memref<vector<4x5xf32>>  // open: access
  memref.store %tight, %fitting[] : memref<vector<5x4xf32>>
  return
}
