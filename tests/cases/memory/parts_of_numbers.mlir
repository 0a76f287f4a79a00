// No buffer here leaks. A number that is read otherwise than it was written is not known, and is no input either.
!M = memref<f32>

func.func @read_across_two_elements() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %one = arith.constant 1 : i32
  %bytes = memref.alloca() : memref<12xi8>
  %filled = memref.view %bytes[%c0][] : memref<12xi8> to memref<3xi32>
  %between = memref.view %bytes[%c2][] : memref<12xi8> to memref<i32>
  linalg.fill ins(%one : i32) outs(%filled : memref<3xi32>)
  %x = memref.load %between[] : memref<i32>
  %differs = arith.cmpi ne, %x, %one : i32
  %a = memref.alloc() : !M  // expect: leak warning
  bufferization.dealloc (%a : !M) if (%differs)
  return
}

func.func @filled_from_an_odd_place() {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i32
  %bytes = memref.alloca() : memref<12xi8>
  %filled = memref.view %bytes[%c1][] : memref<12xi8> to memref<2xi32>
  linalg.fill ins(%one : i32) outs(%filled : memref<2xi32>)
  %x = memref.load %filled[%c1] : memref<2xi32>
  %is_one = arith.cmpi eq, %x, %one : i32
  %a = memref.alloc() : !M
  bufferization.dealloc (%a : !M) if (%is_one)
  return
}

func.func @half_is_cleared() {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c2 = llvm.mlir.constant(2 : i64) : i64
  %byte = llvm.mlir.constant(0 : i8) : i8
  %zero = llvm.mlir.constant(0 : i32) : i32
  %both_halves = llvm.mlir.constant(65537 : i32) : i32
  %slot = llvm.alloca %c1 x i32 : (i64) -> !llvm.ptr
  llvm.store %both_halves, %slot : i32, !llvm.ptr
  "llvm.intr.memset"(%slot, %byte, %c2) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %x = llvm.load %slot : !llvm.ptr -> i32
  %is_set = llvm.icmp "ne" %x, %zero : i32
  %a = memref.alloc() : !M  // expect: leak warning
  bufferization.dealloc (%a : !M) if (%is_set)
  return
}

func.func @middle_is_cleared() {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %byte = llvm.mlir.constant(0 : i8) : i8
  %zero = llvm.mlir.constant(0 : i32) : i32
  %second_byte = llvm.mlir.constant(256 : i32) : i32
  %slot = llvm.alloca %c1 x i32 : (i64) -> !llvm.ptr
  llvm.store %second_byte, %slot : i32, !llvm.ptr
  %inside = llvm.getelementptr %slot[1] : (!llvm.ptr) -> !llvm.ptr, i8
  "llvm.intr.memset"(%inside, %byte, %c1) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  %x = llvm.load %slot : !llvm.ptr -> i32
  %is_clear = llvm.icmp "eq" %x, %zero : i32
  %a = memref.alloc() : !M  // expect: leak warning
  bufferization.dealloc (%a : !M) if (%is_clear)
  return
}

func.func @read_as_a_lane() {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %filled = memref.alloca() : memref<2xi32>
  linalg.fill ins(%one : i32) outs(%filled : memref<2xi32>)
  %both = vector.load %filled[%c0] : memref<2xi32>, vector<2xi32>
  %x = vector.extract %both[1] : i32 from vector<2xi32>
  %is_one = arith.cmpi eq, %x, %one : i32
  %a = memref.alloc() : !M  // expect: leak warning
  bufferization.dealloc (%a : !M) if (%is_one)
  return
}
