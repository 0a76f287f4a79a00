// RUN: my-opt %s -split-input-file | my-runner -e start

func.func @loops(%n: index, %c: i1) {
  %first = memref.alloc() : memref<2xi1>  // costs: 2 bytes a call
  affine.for %i = 0 to %n {
    %row = memref.alloc() : memref<1024x1024xf32>  // costs: 4 MiB on each trip of the loop at line 5
    affine.for %j = 0 to %n {
      scf.if %c {
        %cell = memref.alloc(%n) : memref<?xf32>  // costs: on each trip of the loop at line 7
      }
    }
  }
  cf.br ^again
^again:
  %block = memref.alloc() : memref<complex<f64>>  // costs: 16 bytes on each trip of the loop at line 15
  %more = func.call @more() : () -> i1
  cf.cond_br %more, ^again, ^done
^done:
  return
}

func.func private @more() -> i1

func.func @only_the_last(%n: index) {
  %a = memref.alloc() : memref<8xf16>  // costs: 16 bytes a call
  %r = affine.for %i = 0 to %n iter_args(%old = %a) -> memref<8xf16> {
    %new = memref.alloc() : memref<8xf16>  // costs: 16 bytes a call
    memref.dealloc %old : memref<8xf16>
    affine.yield %new : memref<8xf16>
  }
  return
}

func.func @all_but_the_last(%n: index, %a: memref<8xf16>) -> memref<8xf16> {
  %r = affine.for %i = 0 to %n iter_args(%old = %a) -> memref<8xf16> {
    %new = memref.alloc() : memref<8xf16>  // costs: 16 bytes on each trip of the loop at line 35
    affine.yield %new : memref<8xf16>
  }
  return %r : memref<8xf16>
}

// -----

func.func private @make() -> memref<?x4xindex> {
  %two = arith.constant 2 : index
  %four = arith.muli %two, %two : index
  %a = memref.alloc(%four) : memref<?x4xindex>
  return %a : memref<?x4xindex>
}

func.func private @called_once() {
  %a = memref.alloc() : memref<2xvector<4xi8>>  // costs: 8 bytes once, at exit
  return
}

func.func private @called_in_a_loop() {
  %a = memref.alloc() : memref<i64>  // costs: 8 bytes a call
  return
}

func.func @start(%n: index) {
  %a = func.call @make() : () -> memref<?x4xindex>  // costs: 128 bytes once, at exit
  %b = memref.alloc(%n) : memref<?xf32>  // costs: once, at exit
  func.call @called_once() : () -> ()
  affine.for %i = 0 to 8 {
    func.call @called_in_a_loop() : () -> ()
  }
  return
}

// -----

func.func @main() {
  %a = memref.alloc() : memref<i8>  // costs: 1 byte a call
  return
}

func.func @driver() {
  func.call @main() : () -> ()
  return
}

// -----

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @calloc(i64, i64) -> !llvm.ptr

llvm.func @descriptor() -> !llvm.struct<(ptr, ptr, i64)>

llvm.func @lowered(%n: i64) {
  %count = llvm.mlir.constant(1024 : index) : i64
  %alignment = llvm.mlir.constant(64 : index) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %end = llvm.getelementptr %null[%count] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  %bytes = llvm.ptrtoint %end : !llvm.ptr to i64
  %padded = llvm.add %bytes, %alignment : i64
  %a = llvm.call @malloc(%padded) : (i64) -> !llvm.ptr  // costs: 4.1 KiB a call
  %second = llvm.getelementptr %null[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.struct<(i8, ptr)>
  %one = llvm.ptrtoint %second : !llvm.ptr to i64
  %b = llvm.call @calloc(%alignment, %one) : (i64, i64) -> !llvm.ptr  // costs: 1 KiB a call
  %c = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // costs: on each call
  %d = llvm.call @descriptor() : () -> !llvm.struct<(ptr, ptr, i64)>  // costs: on each call
  llvm.return
}

// -----

func.func private @with_scratch(%use: (memref<4xf32>) -> ()) {
  %a = memref.alloc() : memref<4xf32>  // costs: 16 bytes on each trip of the loop at line 120
  func.call_indirect %use(%a) : (memref<4xf32>) -> ()
  return
}

func.func private @ignore(%a: memref<4xf32>) {
  return
}

func.func @main(%n: index) {
  %use = func.constant @ignore : (memref<4xf32>) -> ()
  affine.for %trip = 0 to %n {
    func.call @with_scratch(%use) : ((memref<4xf32>) -> ()) -> ()
  }
  return
}
