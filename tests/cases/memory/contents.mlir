// What a copy, a fill or a callee leaves in memory is known, or else is no input.
!M = memref<4xf32>
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @calloc(i64, i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
llvm.func @memset(!llvm.ptr, i32, i64) -> !llvm.ptr

func.func @copy_stops_at_its_length() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %yes = arith.constant true
  %no = arith.constant false
  %source = memref.alloca() : memref<2xi1>
  %owns = memref.alloca() : memref<3xi1>
  memref.store %no, %source[%c0] : memref<2xi1>
  memref.store %yes, %owns[%c0] : memref<3xi1>
  memref.store %yes, %owns[%c2] : memref<3xi1>
  %front = memref.subview %owns[0] [2] [1] : memref<3xi1> to memref<2xi1>
  memref.copy %source, %front : memref<2xi1> to memref<2xi1>
  %a = memref.alloc() : !M  // expect: leak
  %b = memref.alloc() : !M
  %copied = memref.load %owns[%c0] : memref<3xi1>
  %untouched = memref.load %owns[%c2] : memref<3xi1>
  bufferization.dealloc (%a, %b : !M, !M) if (%copied, %untouched)
  return
}

func.func @zeroed_byte(%i: i64, %outside: !llvm.ptr) {
  %n = llvm.mlir.constant(8 : i64) : i64
  %zero = llvm.mlir.constant(0 : i8) : i8
  %bytes = llvm.call @calloc(%n, %n) : (i64, i64) -> !llvm.ptr
  %a = memref.alloc() : !M  // expect: leak warning
  %b = memref.alloc() : !M  // expect: leak
  %own = llvm.getelementptr %bytes[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %given = llvm.getelementptr %outside[%i] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  %x = llvm.load %own : !llvm.ptr -> i8
  %y = llvm.load %given : !llvm.ptr -> i8
  %always = llvm.icmp "eq" %x, %zero : i8
  %sometimes = llvm.icmp "eq" %y, %zero : i8
  bufferization.dealloc (%a, %b : !M, !M) if (%always, %sometimes)
  llvm.call @free(%bytes) : (!llvm.ptr) -> ()
  return
}

func.func @pointers_cleared_up_to_any_length(%n: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %slot = llvm.alloca %one x !llvm.ptr : (i32) -> !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  llvm.store %block, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  %same = llvm.call @memset(%slot, %zero, %n) : (!llvm.ptr, i32, i64) -> !llvm.ptr
  %cleared = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%cleared) : (!llvm.ptr) -> ()
  return
}

func.func private @fill_with_ones(%numbers: memref<4xi32>) {
  %one = arith.constant 1 : i32
  linalg.fill ins(%one : i32) outs(%numbers : memref<4xi32>)
  return
}

func.func private @free_if_one(%numbers: memref<4xi32>, %i: index) {
  %one = arith.constant 1 : i32
  %a = memref.alloc() : !M  // expect: leak warning
  %number = memref.load %numbers[%i] : memref<4xi32>
  %always = arith.cmpi eq, %number, %one : i32
  bufferization.dealloc (%a : !M) if (%always)
  return
}

func.func @filled_by_a_callee(%i: index) {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %numbers = memref.alloca() : memref<4xi32>
  func.call @fill_with_ones(%numbers) : (memref<4xi32>) -> ()
  func.call @free_if_one(%numbers, %i) : (memref<4xi32>, index) -> ()
  %a = memref.alloc() : !M  // expect: leak warning
  %number = memref.load %numbers[%c0] : memref<4xi32>
  %always = arith.cmpi eq, %number, %one : i32
  bufferization.dealloc (%a : !M) if (%always)
  return
}

func.func @stored_anywhere_and_freed_from_one_cell(%i: index, %old: !M) {
  %c0 = arith.constant 0 : index
  %table = memref.alloca() : memref<1xmemref<4xf32>>
  memref.store %old, %table[%c0] : memref<1xmemref<4xf32>>
  %a = memref.alloc() : !M
  memref.store %a, %table[%i] : memref<1xmemref<4xf32>>
  %back = memref.load %table[%c0] : memref<1xmemref<4xf32>>
  memref.dealloc %back : !M
  return
}

func.func @what_is_loaded_from_anywhere_may_be_null(%i: i64) {
  %n = llvm.mlir.constant(8 : i64) : i64
  %table = llvm.call @calloc(%n, %n) : (i64, i64) -> !llvm.ptr
  %cell = llvm.getelementptr %table[%i] : (!llvm.ptr, i64) -> !llvm.ptr, !llvm.ptr
  %any = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%any) : (!llvm.ptr) -> ()
  llvm.call @free(%any) : (!llvm.ptr) -> ()  // expect: double-free warning
  llvm.call @free(%table) : (!llvm.ptr) -> ()
  return
}

func.func @or_the_buffer_that_is_retained(%table: memref<?xmemref<4xf32>>, %i: index) {
  %yes = arith.constant true
  %a = memref.alloc() : !M
  memref.store %a, %table[%i] : memref<?xmemref<4xf32>>
  %same = memref.load %table[%i] : memref<?xmemref<4xf32>>
  %owned = bufferization.dealloc (%a : !M) if (%yes) retain (%same : !M)
  memref.dealloc %a : !M  // expect: double-free warning
  return
}

func.func @vector_stored_over_a_flag(%one: i32) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %ones = llvm.mlir.constant(dense<1> : vector<2xi32>) : vector<2xi32>
  %flags = llvm.alloca %one x !llvm.array<2 x i32> : (i32) -> !llvm.ptr
  llvm.store %zero, %flags : i32, !llvm.ptr
  llvm.store %ones, %flags : vector<2xi32>, !llvm.ptr
  %a = memref.alloc() : !M  // expect: leak warning
  %flag = llvm.load %flags : !llvm.ptr -> i32
  %always = llvm.icmp "ne" %flag, %zero : i32
  bufferization.dealloc (%a : !M) if (%always)
  return
}
