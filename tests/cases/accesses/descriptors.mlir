// What the calling convention of lowered memrefs states about the objects of callers.

llvm.func @fill(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  llvm.br ^head(%c0 : i64)
^head(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %size : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %moved = llvm.mul %i, %stride : i64
  %index = llvm.add %offset, %moved : i64
  %at = llvm.getelementptr %aligned[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}

llvm.func @one_too_many(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  llvm.br ^head(%c0 : i64)
^head(%i: i64):
  %goes_on = llvm.icmp "sle" %i, %size : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %moved = llvm.mul %i, %stride : i64
  %index = llvm.add %offset, %moved : i64
  %at = llvm.getelementptr %aligned[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}

llvm.func @floats_in_bytes(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  llvm.br ^head(%c0 : i64)
^head(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %size : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %moved = llvm.mul %i, %stride : i64
  %index = llvm.add %offset, %moved : i64
  %at = llvm.getelementptr %aligned[%index] : (!llvm.ptr, i64) -> !llvm.ptr, i8
  llvm.store %x, %at : f32, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}

// These two take no descriptor.
llvm.func @two_arrays(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  llvm.store %x, %allocated : f32, !llvm.ptr  // open: access
  llvm.br ^head(%c0 : i64)
^head(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %size : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %moved = llvm.mul %i, %stride : i64
  %index = llvm.add %offset, %moved : i64
  %at = llvm.getelementptr %aligned[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}

llvm.func @from_c(%allocated: !llvm.ptr {llvm.noundef}, %aligned: !llvm.ptr {llvm.noundef}, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  llvm.br ^head(%c0 : i64)
^head(%i: i64):
  %goes_on = llvm.icmp "slt" %i, %size : i64
  llvm.cond_br %goes_on, ^body, ^done
^body:
  %moved = llvm.mul %i, %stride : i64
  %index = llvm.add %offset, %moved : i64
  %at = llvm.getelementptr %aligned[%index] : (!llvm.ptr, i64) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr  // open: access
  %next = llvm.add %i, %c1 : i64
  llvm.br ^head(%next : i64)
^done:
  llvm.return
}

llvm.func @_mlir_ciface_fill(%descriptor: !llvm.ptr, %x: f32) {
  %all = llvm.load %descriptor : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %allocated = llvm.extractvalue %all[0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %aligned = llvm.extractvalue %all[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %offset = llvm.extractvalue %all[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %size = llvm.extractvalue %all[3, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %stride = llvm.extractvalue %all[4, 0] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  llvm.call @fill(%allocated, %aligned, %offset, %size, %stride, %x) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> ()
  %past = llvm.getelementptr %descriptor[5] : (!llvm.ptr) -> !llvm.ptr, i64
  llvm.store %x, %past : f32, !llvm.ptr  // open: access
  llvm.return
}

// Its shape may have been static, but a caller outside may also pass less than the one here.
llvm.func @static(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %at = llvm.getelementptr %aligned[5] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr  // open: access
  llvm.return
}

// The C interface of a private function has no caller outside either.
llvm.func @own(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) attributes {sym_visibility = "private"} {
  %at = llvm.getelementptr %aligned[5] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr
  llvm.return
}

llvm.func @_mlir_ciface_own(%descriptor: !llvm.ptr, %x: f32) attributes {sym_visibility = "private"} {
  %all = llvm.load %descriptor : !llvm.ptr -> !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %aligned = llvm.extractvalue %all[1] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  %n = llvm.extractvalue %all[2] : !llvm.struct<(ptr, ptr, i64, array<1 x i64>, array<1 x i64>)>
  llvm.call @own(%aligned, %aligned, %n, %n, %n, %x) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> ()
  llvm.return
}

llvm.func @too_short(%allocated: !llvm.ptr, %aligned: !llvm.ptr, %offset: i64, %size: i64, %stride: i64, %x: f32) {
  %at = llvm.getelementptr %aligned[5] : (!llvm.ptr) -> !llvm.ptr, f32
  llvm.store %x, %at : f32, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

llvm.func @caller(%x: f32) {
  %c0 = llvm.mlir.constant(0 : index) : i64
  %c1 = llvm.mlir.constant(1 : index) : i64
  %c5 = llvm.mlir.constant(5 : index) : i64
  %c6 = llvm.mlir.constant(6 : index) : i64
  %six = llvm.alloca %c6 x f32 : (i64) -> !llvm.ptr
  %five = llvm.alloca %c5 x f32 : (i64) -> !llvm.ptr
  llvm.call @static(%six, %six, %c0, %c6, %c1, %x) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> ()
  llvm.call @own(%six, %six, %c0, %c6, %c1, %x) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> ()
  llvm.call @too_short(%five, %five, %c0, %c5, %c1, %x) : (!llvm.ptr, !llvm.ptr, i64, i64, i64, f32) -> ()
  llvm.return
}
