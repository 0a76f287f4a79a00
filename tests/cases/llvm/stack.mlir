llvm.func @free(!llvm.ptr)
llvm.mlir.global internal @current() : !llvm.ptr

llvm.func @restored(%n: i64) -> f32 {
  %kept = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  %saved = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  %fresh = llvm.load %scratch : !llvm.ptr -> f32
  llvm.intr.stackrestore %saved : !llvm.ptr
  %alive = llvm.load %kept : !llvm.ptr -> f32
  %dead = llvm.load %scratch : !llvm.ptr -> f32  // expect: stack-escape
  llvm.return %dead : f32
}

llvm.func @grows_unless_restored(%n: i64, %again: i1) {
  llvm.br ^trip
^trip:
  %piled = llvm.alloca %n x f32 : (i64) -> !llvm.ptr  // expect: stack-growth
  %saved = llvm.intr.stacksave : !llvm.ptr
  %scratch = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.intr.stackrestore %saved : !llvm.ptr
  llvm.cond_br %again, ^trip, ^end
^end:
  llvm.return
}

llvm.func @freed(%n: i64) {
  %local = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.call @free(%local) : (!llvm.ptr) -> ()  // expect: invalid-free
  llvm.return
}

llvm.func @leaves_a_local_in_a_global(%n: i64) {
  %current = llvm.mlir.addressof @current : !llvm.ptr
  %local = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.store %local, %current : !llvm.ptr, !llvm.ptr
  llvm.return  // expect: stack-escape warning
}

llvm.func @is_not_blamed_for_its_callee(%n: i64) {
  llvm.call @leaves_a_local_in_a_global(%n) : (i64) -> ()
  llvm.return
}

llvm.func @takes_it_out_again(%n: i64) {
  %null = llvm.mlir.zero : !llvm.ptr
  %current = llvm.mlir.addressof @current : !llvm.ptr
  %local = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.store %local, %current : !llvm.ptr, !llvm.ptr
  llvm.store %null, %current : !llvm.ptr, !llvm.ptr
  llvm.return
}

llvm.func @getline(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64

llvm.func @slot_filled_only_if_null(%file: !llvm.ptr, %room: !llvm.ptr, %one: i64, %c: i1) {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %null, %slot : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @getline(%slot, %room, %file) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64  // expect: leak "when %c is false"
  llvm.cond_br %c, ^release, ^end
^release:
  %line = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%line) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @malloc(i64) -> !llvm.ptr

llvm.func @frame_of_a_coroutine(%id: !llvm.token, %size: i64) {
  %frame = llvm.call @malloc(%size) : (i64) -> !llvm.ptr
  %other = llvm.call @malloc(%size) : (i64) -> !llvm.ptr  // expect: leak
  %handle = llvm.intr.coro.begin %id, %frame : (!llvm.token, !llvm.ptr) -> !llvm.ptr
  llvm.return
}

llvm.func @used_after_its_marker(%n: i64, %late: i1, %again: i1) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x i64 : (i32) -> !llvm.ptr
  llvm.br ^trip
^trip:
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %n, %slot : i64, !llvm.ptr
  llvm.intr.lifetime.end %slot : !llvm.ptr
  llvm.cond_br %again, ^trip, ^after
^after:
  llvm.cond_br %late, ^read, ^done
^read:
  %stale = llvm.load %slot : !llvm.ptr -> i64  // expect: stack-escape
  llvm.br ^done
^done:
  llvm.return
}

llvm.func @reads_what_was_left(%n: i64) -> f32 {
  llvm.call @leaves_a_local_in_a_global(%n) : (i64) -> ()
  %current = llvm.mlir.addressof @current : !llvm.ptr
  %left = llvm.load %current : !llvm.ptr -> !llvm.ptr
  %dead = llvm.load %left : !llvm.ptr -> f32  // expect: stack-escape
  llvm.return %dead : f32
}

llvm.func @before_its_start(%n: i64, %x: f32) {
  %slot = llvm.alloca %n x f32 : (i64) -> !llvm.ptr
  llvm.store %x, %slot : f32, !llvm.ptr  // expect: stack-escape
  llvm.intr.lifetime.start %slot : !llvm.ptr
  llvm.store %x, %slot : f32, !llvm.ptr
  llvm.return
}
