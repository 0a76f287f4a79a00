// Nests that only read and write are passed over while nothing is freed, and need no branch if they surely run.
!M = memref<4x4xf32>

func.func @nest_before_the_free(%x: f32) {
  %a = memref.alloc() : !M
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %a[%i, %j] : !M
    }
  }
  memref.dealloc %a : !M
  return
}

func.func @nest_after_the_free(%x: f32) {
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  affine.for %i = 0 to 4 {
    affine.for %j = 0 to 4 {
      affine.store %x, %a[%i, %j] : !M  // expect: use-after-free
    }
  }
  return
}

func.func @nest_before_the_free_of_the_last_trip(%x: f32) {
  %a = memref.alloc() : !M
  affine.for %trip = 0 to 2 {
    affine.for %i = 0 to 4 {
      affine.store %x, %a[%i, %i] : !M  // expect: use-after-free
    }
    affine.if affine_set<(d0) : (d0 == 0)>(%trip) {
      memref.dealloc %a : !M
    }
  }
  return
}

func.func @blocks_that_run(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  cf.br ^rows(%c0 : index)
^rows(%i: index):
  %done = arith.cmpi sge, %i, %c4 : index
  cf.cond_br %done, ^end, ^columns(%c0 : index)
^columns(%j: index):
  %more = arith.cmpi slt, %j, %c4 : index
  cf.cond_br %more, ^body, ^next
^body:
  memref.store %x, %a[%i, %j] : !M  // expect: use-after-free
  %j1 = arith.addi %j, %c1 : index
  cf.br ^columns(%j1 : index)
^next:
  %i1 = arith.addi %i, %c1 : index
  cf.br ^rows(%i1 : index)
^end:
  return
}

func.func @inner_blocks_that_never_run(%x: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  cf.br ^rows(%c0 : index)
^rows(%i: index):
  %done = arith.cmpi sge, %i, %c4 : index
  cf.cond_br %done, ^end, ^columns(%c4 : index)
^columns(%j: index):
  %more = arith.cmpi slt, %j, %c4 : index
  cf.cond_br %more, ^body, ^next
^body:
  memref.store %x, %a[%i, %j] : !M
  %j1 = arith.addi %j, %c1 : index
  cf.br ^columns(%j1 : index)
^next:
  %i1 = arith.addi %i, %c1 : index
  cf.br ^rows(%i1 : index)
^end:
  return
}

llvm.func @scratch_stays_inside(%x: f32, %out: !llvm.ptr) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %top = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  llvm.store %x, %scratch : f32, !llvm.ptr
  llvm.intr.stackrestore %top : !llvm.ptr
  llvm.store %x, %out : f32, !llvm.ptr
  llvm.return
}

llvm.func @scratch_outlives_its_scope_in_a_value(%x: f32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %top = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  %first = llvm.getelementptr %scratch[0] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.intr.stackrestore %top : !llvm.ptr
  llvm.store %x, %first : f32, !llvm.ptr  // expect: stack-escape
  llvm.return
}

llvm.func @scratch_outlives_its_scope_in_memory(%x: f32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %top = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  llvm.store %scratch, %slot : !llvm.ptr, !llvm.ptr
  llvm.intr.stackrestore %top : !llvm.ptr
  %held = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %held : f32, !llvm.ptr  // expect: stack-escape
  llvm.return
}

llvm.func @scratch_outlives_its_scope_in_a_copy(%x: f32) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %eight = llvm.mlir.constant(8 : i64) : i64
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %top = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %one x f32 : (i64) -> !llvm.ptr
  %holder = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %scratch, %holder : !llvm.ptr, !llvm.ptr
  "llvm.intr.memcpy"(%slot, %holder, %eight) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.intr.stackrestore %top : !llvm.ptr
  %held = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.store %x, %held : f32, !llvm.ptr  // expect: stack-escape
  llvm.return
}
