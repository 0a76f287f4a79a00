// A flag in a global may be cleared through any pointer, once its address has got away.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.mlir.global internal @cell() : !llvm.ptr

llvm.mlir.global internal @stays(0 : i32) : i32

llvm.func @expose_stays(%to: !llvm.ptr) {
  %address = llvm.mlir.addressof @stays : !llvm.ptr
  llvm.return
}

llvm.func @free_if_stays(%size: i64) {
  %no = llvm.mlir.constant(0 : i32) : i32
  %yes = llvm.mlir.constant(1 : i32) : i32
  %flag = llvm.mlir.addressof @stays : !llvm.ptr
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  llvm.store %yes, %flag : i32, !llvm.ptr
  %other = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.store %no, %other : i32, !llvm.ptr
  %now = llvm.load %flag : !llvm.ptr -> i32
  %owns = llvm.icmp "ne" %now, %no : i32
  llvm.cond_br %owns, ^free, ^done
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.mlir.global internal @returned(0 : i32) : i32

llvm.func @expose_returned(%to: !llvm.ptr) -> !llvm.ptr {
  %address = llvm.mlir.addressof @returned : !llvm.ptr
  llvm.return %address : !llvm.ptr
}

llvm.func @free_if_returned(%size: i64) {
  %no = llvm.mlir.constant(0 : i32) : i32
  %yes = llvm.mlir.constant(1 : i32) : i32
  %flag = llvm.mlir.addressof @returned : !llvm.ptr
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak warning
  llvm.store %yes, %flag : i32, !llvm.ptr
  %other = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.store %no, %other : i32, !llvm.ptr
  %now = llvm.load %flag : !llvm.ptr -> i32
  %owns = llvm.icmp "ne" %now, %no : i32
  llvm.cond_br %owns, ^free, ^done
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.mlir.global internal @as_a_number(0 : i32) : i32

llvm.func @expose_as_a_number(%to: !llvm.ptr) {
  %address = llvm.mlir.addressof @as_a_number : !llvm.ptr
  %number = llvm.ptrtoint %address : !llvm.ptr to i64
  llvm.store %number, %to : i64, !llvm.ptr
  llvm.return
}

llvm.func @free_if_as_a_number(%size: i64) {
  %no = llvm.mlir.constant(0 : i32) : i32
  %yes = llvm.mlir.constant(1 : i32) : i32
  %flag = llvm.mlir.addressof @as_a_number : !llvm.ptr
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak warning
  llvm.store %yes, %flag : i32, !llvm.ptr
  %other = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.store %no, %other : i32, !llvm.ptr
  %now = llvm.load %flag : !llvm.ptr -> i32
  %owns = llvm.icmp "ne" %now, %no : i32
  llvm.cond_br %owns, ^free, ^done
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.mlir.global internal @exchanged(0 : i32) : i32

llvm.func @expose_exchanged(%to: !llvm.ptr) {
  %address = llvm.mlir.addressof @exchanged : !llvm.ptr
  %old = llvm.atomicrmw xchg %to, %address seq_cst : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func @free_if_exchanged(%size: i64) {
  %no = llvm.mlir.constant(0 : i32) : i32
  %yes = llvm.mlir.constant(1 : i32) : i32
  %flag = llvm.mlir.addressof @exchanged : !llvm.ptr
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak warning
  llvm.store %yes, %flag : i32, !llvm.ptr
  %other = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.store %no, %other : i32, !llvm.ptr
  %now = llvm.load %flag : !llvm.ptr -> i32
  %owns = llvm.icmp "ne" %now, %no : i32
  llvm.cond_br %owns, ^free, ^done
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}

llvm.mlir.global internal @called_with(0 : i32) : i32

llvm.func @expose_called_with(%to: !llvm.ptr) {
  %address = llvm.mlir.addressof @called_with : !llvm.ptr
  llvm.call %to(%address) : !llvm.ptr, (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @free_if_called_with(%size: i64) {
  %no = llvm.mlir.constant(0 : i32) : i32
  %yes = llvm.mlir.constant(1 : i32) : i32
  %flag = llvm.mlir.addressof @called_with : !llvm.ptr
  %cell = llvm.mlir.addressof @cell : !llvm.ptr
  %block = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak warning
  llvm.store %yes, %flag : i32, !llvm.ptr
  %other = llvm.load %cell : !llvm.ptr -> !llvm.ptr
  llvm.store %no, %other : i32, !llvm.ptr
  %now = llvm.load %flag : !llvm.ptr -> i32
  %owns = llvm.icmp "ne" %now, %no : i32
  llvm.cond_br %owns, ^free, ^done
^free:
  llvm.call @free(%block) : (!llvm.ptr) -> ()
  llvm.br ^done
^done:
  llvm.return
}
