// A vector is a load for each of its lanes, under a mask.
func.func @tail(%a: memref<?xf32>, %i: index, %pad: f32) -> vector<4xf32> {
  %v = vector.transfer_read %a[%i], %pad : memref<?xf32>, vector<4xf32>
  return %v : vector<4xf32>
}
// | @tail(%a, %i, %pad):
// |   load %a indices=[add(%i, (lane below 4))] lanes=[lane] mask=and(slt(add(%i, lane), size0(%a))) runs_on
// |   use %a
// |   return [uninterpreted(%a, input)]

// -----
// A pointer is a buffer and an offset in bytes. A copy always has a length.
llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @copy(%from: !llvm.ptr, %n: i64) -> !llvm.ptr {
  %p = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %q = llvm.getelementptr %p[2] : (!llvm.ptr) -> !llvm.ptr, i32
  "llvm.intr.memcpy"(%q, %from, %n) <{isVolatile = false}> : (!llvm.ptr, !llvm.ptr, i64) -> ()
  llvm.return %p : !llvm.ptr
}
// | @copy(%from, %n):
// |   allocate %p storage=heap succeeds=1
// |   declare %p sizes=[%n] is_blank succeeds=1
// |   load %from indices=[(lane below %n)] lanes=[lane] width=1
// |   store (%p + 8) indices=[lane] lanes=[lane] width=1
// |   use %from guard=ne(%n, 0)
// |   use (%p + 8) guard=ne(%n, 0)
// |   return [%p]

// -----
// What passes through a variable is a term like any other.
func.func @flag(%c: i1) {
  %a = memref.alloc() : memref<f32>
  %slot = memref.alloca() : memref<i1>
  memref.store %c, %slot[] : memref<i1>
  %again = memref.load %slot[] : memref<i1>
  scf.if %again {
    memref.dealloc %a : memref<f32>
  }
  return
}
// | @flag(%c):
// |   allocate %a storage=heap
// |   declare %a is_blank
// |   allocate %slot storage=stack
// |   declare %slot is_blank
// |   store %slot
// |   use %slot
// |   load %slot
// |   use %slot
// |   goto ^1 if %c
// |   goto ^2 if not(%c)
// |   ^1:
// |   free %a guard=1
// |   goto ^2
// |   ^2:
// |   return
