llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)
!D = !llvm.struct<(ptr, ptr, i64)>

llvm.func @make(%size: i64) -> !D {
  %zero = llvm.mlir.constant(0 : index) : i64
  %mask = llvm.mlir.constant(63 : index) : i64
  %line = llvm.mlir.constant(64 : index) : i64
  %allocated = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %address = llvm.ptrtoint %allocated : !llvm.ptr to i64
  %bumped = llvm.add %address, %mask : i64
  %excess = llvm.urem %bumped, %line : i64
  %rounded = llvm.sub %bumped, %excess : i64
  %aligned = llvm.inttoptr %rounded : i64 to !llvm.ptr
  %0 = llvm.mlir.poison : !D
  %1 = llvm.insertvalue %allocated, %0[0] : !D
  %2 = llvm.insertvalue %aligned, %1[1] : !D
  %3 = llvm.insertvalue %zero, %2[2] : !D
  llvm.return %3 : !D
}

llvm.func @_mlir_ciface_make(%out: !llvm.ptr, %size: i64) {
  %made = llvm.call @make(%size) : (i64) -> !D
  llvm.store %made, %out : !D, !llvm.ptr
  llvm.return
}

llvm.func @frees_the_allocated_pointer(%size: i64) {
  %made = llvm.call @make(%size) : (i64) -> !D
  %allocated = llvm.extractvalue %made[0] : !D
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @frees_the_aligned_pointer(%size: i64) {
  %made = llvm.call @make(%size) : (i64) -> !D
  %aligned = llvm.extractvalue %made[1] : !D
  llvm.call @free(%aligned) : (!llvm.ptr) -> ()  // expect: invalid-free
  llvm.return
}

llvm.func @reads_through_the_other_pointer(%size: i64) -> f32 {
  %made = llvm.call @make(%size) : (i64) -> !D
  %allocated = llvm.extractvalue %made[0] : !D
  %aligned = llvm.extractvalue %made[1] : !D
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  %stale = llvm.load %aligned : !llvm.ptr -> f32  // expect: use-after-free
  llvm.return %stale : f32
}

llvm.func @through_the_wrapper(%size: i64, %c: i1) {
  %one = llvm.mlir.constant(1 : index) : i64
  %bytes = llvm.mlir.constant(24 : index) : i64
  %slot = llvm.alloca %one x !D : (i64) -> !llvm.ptr
  %copy = llvm.alloca %one x !D : (i64) -> !llvm.ptr
  llvm.call @_mlir_ciface_make(%slot, %size) : (!llvm.ptr, i64) -> ()  // expect: leak "when %c is false"
  "llvm.intr.memcpy"(%copy, %slot, %bytes) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.cond_br %c, ^release, ^end
^release:
  %made = llvm.load %copy : !llvm.ptr -> !D
  %allocated = llvm.extractvalue %made[0] : !D
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @frees_a_global() {
  %marker = llvm.mlir.constant(3735928559 : index) : i64
  %allocated = llvm.inttoptr %marker : i64 to !llvm.ptr
  llvm.call @free(%allocated) : (!llvm.ptr) -> ()  // expect: invalid-free
  llvm.return
}
