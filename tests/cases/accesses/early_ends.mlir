// Loops that end before their bound, and library calls that read as far as the data says.

llvm.func @exit(i32)
llvm.func @strlen(!llvm.ptr) -> i64
llvm.mlir.global internal constant @word("ab\00")

// The second exit always comes first.
func.func @breaks(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c9 = arith.constant 9 : index
  %a = memref.alloca() : memref<5xf32>
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %c9 : index
  cf.cond_br %more, ^body, ^never
^body:
  %found = arith.cmpi eq, %i, %c5 : index
  cf.cond_br %found, ^broken, ^next
^next:
  memref.store %x, %a[%i] : memref<5xf32>
  %j = arith.addi %i, %c1 : index
  cf.br ^test(%j : index)
^never:
  memref.store %x, %a[%c9] : memref<5xf32>
  return
^broken:
  memref.store %x, %a[%i] : memref<5xf32>  // expect: out-of-bounds
  return
}

func.func @may_stop_in_time(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %a = memref.alloca() : memref<5xi32>
  linalg.fill ins(%x : i32) outs(%a : memref<5xi32>)
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %c9 : index
  cf.cond_br %more, ^body, ^end
^body:
  %held = memref.load %a[%i] : memref<5xi32>  // expect: out-of-bounds warning
  %found = arith.cmpi eq, %held, %x : i32
  %j = arith.addi %i, %c1 : index
  cf.cond_br %found, ^stop, ^test(%j : index)
^stop:
  llvm.call @exit(%x) : (i32) -> ()
  llvm.unreachable
^end:
  return
}

llvm.func @lengths(%text: !llvm.ptr) {
  %word = llvm.mlir.addressof @word : !llvm.ptr
  %null = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @strlen(%word) : (!llvm.ptr) -> i64
  %1 = llvm.call @strlen(%text) : (!llvm.ptr) -> i64  // open: access
  %2 = llvm.call @strlen(%null) : (!llvm.ptr) -> i64  // open: read  // expect: null-dereference
  llvm.return
}

llvm.func @memcmp(!llvm.ptr, !llvm.ptr, i64) -> i32
llvm.func @may_compare_nothing(%n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %0 = llvm.call @memcmp(%null, %null, %n) : (!llvm.ptr, !llvm.ptr, i64) -> i32  // open: access, read
  llvm.return
}

// Code that is not seen may set a global that it can name.
llvm.mlir.global external @argument() : !llvm.ptr
llvm.func @parse()
llvm.func @set_elsewhere(%n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.mlir.addressof @argument : !llvm.ptr
  llvm.store %null, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @parse() : () -> ()
  %text = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %text : i64, !llvm.ptr  // open: access
  llvm.return
}

func.func @unwritten_if_negative(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %slot = memref.alloca() : memref<i32>
  %is_natural = arith.cmpi sge, %n, %c0 : i32
  scf.if %is_natural {
    memref.store %n, %slot[] : memref<i32>
  }
  %held = memref.load %slot[] : memref<i32>  // open: read
  return %held : i32
}

// The program ends in the last trip that fits the first array.
func.func @stops(%x: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c9 = arith.constant 9 : index
  %fits = memref.alloca() : memref<5xi32>
  %short = memref.alloca() : memref<4xi32>
  cf.br ^test(%c0 : index)
^test(%i: index):
  %more = arith.cmpi slt, %i, %c9 : index
  cf.cond_br %more, ^body, ^never
^body:
  memref.store %x, %fits[%i] : memref<5xi32>
  memref.store %x, %short[%i] : memref<4xi32>  // expect: out-of-bounds
  %is_last = arith.cmpi eq, %i, %c4 : index
  %j = arith.addi %i, %c1 : index
  cf.cond_br %is_last, ^stop, ^test(%j : index)
^stop:
  llvm.call @exit(%x) : (i32) -> ()
  llvm.unreachable
^never:
  memref.store %x, %fits[%c9] : memref<5xi32>
  return
}

// The caller's floats may be any, but the function's own are not.
func.func @behind_floats(%given: memref<f32>, %x: f32) {
  %c9 = arith.constant 9 : index
  %zero = arith.constant 0.0 : f32
  %a = memref.alloca() : memref<5xf32>
  %own = memref.alloca() : memref<f32>
  memref.store %zero, %own[] : memref<f32>
  %0 = memref.load %own[] : memref<f32>
  %never = arith.cmpf olt, %0, %zero : f32
  scf.if %never {
    memref.store %x, %a[%c9] : memref<5xf32>  // expect: out-of-bounds warning
  }
  %1 = memref.load %given[] : memref<f32>
  %maybe = arith.cmpf olt, %1, %zero : f32
  scf.if %maybe {
    memref.store %x, %a[%c9] : memref<5xf32>  // expect: out-of-bounds
  }
  return
}
