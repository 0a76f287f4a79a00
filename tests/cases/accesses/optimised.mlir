// As LLVM's optimiser leaves code: rotated loops that end on equality, with a vector loop and its remainder.

llvm.func @rows(%n: i64, %m: i64, %x: f32, %v: vector<4xf32>) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %mask = llvm.mlir.constant(9223372036854775804 : i64) : i64
  %count = llvm.mul %n, %m : i64
  %a = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  %has_rows = llvm.icmp "sgt" %n, %c0 : i64
  %is_wide = llvm.icmp "sge" %m, %c4 : i64
  %runs = llvm.and %has_rows, %is_wide : i1
  %whole = llvm.and %m, %mask : i64
  llvm.cond_br %runs, ^row(%c0 : i64), ^done
^row(%i: i64):
  %start = llvm.mul %i, %m : i64
  %row = llvm.getelementptr %a[%start] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.br ^vectors(%c0 : i64)
^vectors(%j: i64):
  %p = llvm.getelementptr %row[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %v, %p : vector<4xf32>, !llvm.ptr
  %next_j = llvm.add %j, %c4 : i64
  %vectors_end = llvm.icmp "eq" %next_j, %whole : i64
  llvm.cond_br %vectors_end, ^middle, ^vectors(%next_j : i64)
^middle:
  %is_even = llvm.icmp "eq" %m, %whole : i64
  llvm.cond_br %is_even, ^latch, ^rest(%whole : i64)
^rest(%k: i64):
  %q = llvm.getelementptr %row[%k] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %q : f32, !llvm.ptr
  %next_k = llvm.add %k, %c1 : i64
  %rest_ends = llvm.icmp "eq" %next_k, %m : i64
  llvm.cond_br %rest_ends, ^latch, ^rest(%next_k : i64)
^latch:
  %next_i = llvm.add %i, %c1 : i64
  %rows_end = llvm.icmp "eq" %next_i, %n : i64
  llvm.cond_br %rows_end, ^done, ^row(%next_i : i64)
^done:
  llvm.return
}

llvm.func @rows_that_run_on(%n: i64, %m: i64, %x: f32, %v: vector<8xf32>) {
  %c0 = llvm.mlir.constant(0 : i64) : i64
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %c4 = llvm.mlir.constant(4 : i64) : i64
  %mask = llvm.mlir.constant(9223372036854775804 : i64) : i64
  %count = llvm.mul %n, %m : i64
  %a = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  %has_rows = llvm.icmp "sgt" %n, %c0 : i64
  %is_wide = llvm.icmp "sge" %m, %c4 : i64
  %runs = llvm.and %has_rows, %is_wide : i1
  %whole = llvm.and %m, %mask : i64
  llvm.cond_br %runs, ^row(%c0 : i64), ^done
^row(%i: i64):
  %start = llvm.mul %i, %m : i64
  %row = llvm.getelementptr %a[%start] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.br ^vectors(%c0 : i64)
^vectors(%j: i64):
  %p = llvm.getelementptr %row[%j] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %v, %p : vector<8xf32>, !llvm.ptr  // expect: out-of-bounds warning
  %next_j = llvm.add %j, %c4 : i64
  %vectors_end = llvm.icmp "eq" %next_j, %whole : i64
  llvm.cond_br %vectors_end, ^middle, ^vectors(%next_j : i64)
^middle:
  %is_even = llvm.icmp "eq" %m, %whole : i64
  llvm.cond_br %is_even, ^latch, ^rest(%whole : i64)
^rest(%k: i64):
  %q = llvm.getelementptr %row[%k] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %q : f32, !llvm.ptr  // expect: out-of-bounds warning
  %next_k = llvm.add %k, %c1 : i64
  %rest_ends = llvm.icmp "eq" %k, %m : i64
  llvm.cond_br %rest_ends, ^latch, ^rest(%next_k : i64)
^latch:
  %next_i = llvm.add %i, %c1 : i64
  %rows_end = llvm.icmp "eq" %next_i, %n : i64
  llvm.cond_br %rows_end, ^done, ^row(%next_i : i64)
^done:
  llvm.return
}

llvm.func @all_but_one_byte(%n: i64, %byte: i8) {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %least = llvm.mlir.constant(1 : i64) : i64
  %a = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  %runs = llvm.icmp "sge" %n, %least : i64
  llvm.cond_br %runs, ^fill, ^done
^fill:
  %length = llvm.sub %n, %c1 : i64
  "llvm.intr.memset"(%a, %byte, %length) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @length_of_minus_one(%n: i64, %byte: i8) {
  %c1 = llvm.mlir.constant(1 : i64) : i64
  %least = llvm.mlir.constant(0 : i64) : i64
  %a = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  %runs = llvm.icmp "sge" %n, %least : i64
  llvm.cond_br %runs, ^fill, ^done
^fill:
  %length = llvm.sub %n, %c1 : i64
  "llvm.intr.memset"(%a, %byte, %length) <{isVolatile = false}> : (!llvm.ptr, i8, i64) -> ()  // open: access
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @rounds_up(%x: f32) {
  %c68 = llvm.mlir.constant(68 : i64) : i64
  %padding = llvm.mlir.constant(63 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %a = llvm.alloca %c68 x i8 : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %a : !llvm.ptr to i64
  %bumped = llvm.add %address, %padding : i64
  %rounded = llvm.and %bumped, %mask : i64
  %aligned = llvm.inttoptr %rounded : i64 to !llvm.ptr
  llvm.store %x, %aligned : f32, !llvm.ptr
  llvm.return
}

llvm.func @may_round_down(%x: f32) {
  %c68 = llvm.mlir.constant(68 : i64) : i64
  %padding = llvm.mlir.constant(62 : i64) : i64
  %mask = llvm.mlir.constant(-64 : i64) : i64
  %a = llvm.alloca %c68 x i8 : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %a : !llvm.ptr to i64
  %bumped = llvm.add %address, %padding : i64
  %rounded = llvm.and %bumped, %mask : i64
  %aligned = llvm.inttoptr %rounded : i64 to !llvm.ptr
  llvm.store %x, %aligned : f32, !llvm.ptr  // open: access
  llvm.return
}

llvm.func @shuffled(%v: vector<2xf32>) {
  %count = llvm.mlir.constant(4 : i64) : i64
  %a = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  %wide = llvm.shufflevector %v, %v [0, 2, 1, 3] : vector<2xf32>
  llvm.store %wide, %a : vector<4xf32>, !llvm.ptr
  llvm.return
}

llvm.func @shuffled_too_wide(%v: vector<2xf32>) {
  %count = llvm.mlir.constant(3 : i64) : i64
  %a = llvm.alloca %count x f32 : (i64) -> !llvm.ptr
  %wide = llvm.shufflevector %v, %v [0, 2, 1, 3] : vector<2xf32>
  llvm.store %wide, %a : vector<4xf32>, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}
