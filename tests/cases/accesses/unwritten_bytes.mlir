// Unwritten bytes that a correct program may load, and memory that is not as written as it seems.

llvm.func @take(i64)
llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @realloc(!llvm.ptr, i64) -> !llvm.ptr

llvm.func @padding_by_value(%tag: i8) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %pair = llvm.alloca %one x !llvm.struct<(i8, i32)> : (i64) -> !llvm.ptr
  %nothing = llvm.load %pair : !llvm.ptr -> i64  // expect: uninitialized-read
  llvm.call @take(%nothing) : (i64) -> ()
  llvm.store %tag, %pair : i8, !llvm.ptr
  %some = llvm.load %pair : !llvm.ptr -> i64  // open: read
  llvm.call @take(%some) : (i64) -> ()
  llvm.return
}

llvm.func @bit_field(%bits: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %word = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %old = llvm.load %word : !llvm.ptr -> i64  // open: read
  %new = llvm.or %old, %bits : i64
  llvm.store %new, %word : i64, !llvm.ptr
  %others = llvm.load %word : !llvm.ptr -> i64  // open: read
  llvm.call @take(%others) : (i64) -> ()
  llvm.return
}

llvm.func @speculated(%is_set: i1, %x: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.cond_br %is_set, ^set, ^load
^set:
  llvm.store %x, %slot : i64, !llvm.ptr
  llvm.br ^load
^load:
  %early = llvm.load %slot : !llvm.ptr -> i64
  %guarded = llvm.add %early, %one : i64
  %late = llvm.load %slot : !llvm.ptr -> i64  // expect: uninitialized-read
  %unguarded = llvm.add %late, %one : i64
  llvm.call @take(%unguarded) : (i64) -> ()
  llvm.cond_br %is_set, ^use, ^done
^use:
  llvm.call @take(%guarded) : (i64) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @grown() -> !llvm.ptr {
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %sixteen = llvm.mlir.constant(16 : i64) : i64
  %old = llvm.call @calloc(%one, %eight) : (i64, i64) -> !llvm.ptr
  %zero = llvm.load %old : !llvm.ptr -> i64
  llvm.call @take(%zero) : (i64) -> ()
  %new = llvm.call @realloc(%old, %sixteen) : (!llvm.ptr, i64) -> !llvm.ptr
  %tail = llvm.getelementptr %new[1] : (!llvm.ptr) -> !llvm.ptr, i64
  %any = llvm.load %tail : !llvm.ptr -> i64  // open: read
  llvm.call @take(%any) : (i64) -> ()
  llvm.return %new : !llvm.ptr
}

llvm.func @second_life(%x: i64) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %x, %slot : i64, !llvm.ptr
  %first = llvm.load %slot : !llvm.ptr -> i64
  llvm.call @take(%first) : (i64) -> ()
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.intr.lifetime.start %slot : !llvm.ptr
  %second = llvm.load %slot : !llvm.ptr -> i64  // open: read
  llvm.call @take(%second) : (i64) -> ()
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.return
}

func.func @copied_from_trip_to_trip(%x: i32) -> i32 {
  %a = memref.alloca() : memref<8xi32>
  affine.for %i = 1 to 8 {
    affine.store %x, %a[%i] : memref<8xi32>
  }
  affine.for %i = 1 to 8 {
    %y = affine.load %a[%i - 1] : memref<8xi32>  // open: read
    affine.store %y, %a[%i] : memref<8xi32>
  }
  %last = affine.load %a[7] : memref<8xi32>  // open: read
  return %last : i32
}

func.func @as_one_vector(%x: i32) -> (vector<2xi32>, vector<2xi32>) {
  %a = memref.alloca() : memref<2xi32>
  %cast = vector.type_cast %a : memref<2xi32> to memref<vector<2xi32>>
  affine.store %x, %a[0] : memref<2xi32>
  %half = memref.load %cast[] : memref<vector<2xi32>>  // expect: uninitialized-read
  affine.store %x, %a[1] : memref<2xi32>
  %full = memref.load %cast[] : memref<vector<2xi32>>
  return %half, %full : vector<2xi32>, vector<2xi32>
}

llvm.func @mgpuMemcpy(!llvm.ptr, !llvm.ptr, i64, !llvm.ptr)

llvm.func @copied_on_a_stream(%stream: !llvm.ptr) {
  %c8 = llvm.mlir.constant(8 : i64) : i64
  %c9 = llvm.mlir.constant(9 : i64) : i64
  %from = llvm.alloca %c9 x i8 : (i64) -> !llvm.ptr
  %to = llvm.alloca %c8 x i8 : (i64) -> !llvm.ptr
  llvm.call @mgpuMemcpy(%to, %from, %c8, %stream) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()
  llvm.call @mgpuMemcpy(%to, %from, %c9, %stream) : (!llvm.ptr, !llvm.ptr, i64, !llvm.ptr) -> ()  // expect: out-of-bounds
  llvm.return
}
