!Size = !emitc.size_t
!Raw = !emitc.ptr<!emitc.opaque<"void">>

emitc.func @rows(%x: f32) -> f32 {
  %c0 = "emitc.constant"() <{value = 0 : index}> : () -> !Size
  %c1 = "emitc.constant"() <{value = 1 : index}> : () -> !Size
  %c4 = "emitc.constant"() <{value = 4 : index}> : () -> !Size
  %a = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.array<8x4xf32>
  %b = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.array<8x4xf32>
  for %i = %c0 to %c4 step %c1 : !Size {
    %next = add %i, %c1 : (!Size, !Size) -> !Size
    %inside = subscript %a[%next, %i] : (!emitc.array<8x4xf32>, !Size, !Size) -> !emitc.lvalue<f32>
    assign %x : f32 to %inside : <f32>
    %past = subscript %b[%i, %next] : (!emitc.array<8x4xf32>, !Size, !Size) -> !emitc.lvalue<f32>  // expect: out-of-bounds
    "emitc.assign"(%past, %x) : (!emitc.lvalue<f32>, f32) -> ()  // open: access
  }
  %written = subscript %a[%c1, %c0] : (!emitc.array<8x4xf32>, !Size, !Size) -> !emitc.lvalue<f32>
  %blank = subscript %a[%c0, %c1] : (!emitc.array<8x4xf32>, !Size, !Size) -> !emitc.lvalue<f32>
  %y = load %written : <f32>
  %z = load %blank : <f32>  // expect: uninitialized-read
  %sum = add %y, %z : (f32, f32) -> f32
  return %sum : f32
}

emitc.func @heap(%x: f32) {
  %c7 = "emitc.constant"() <{value = 7 : index}> : () -> !Size
  %c8 = "emitc.constant"() <{value = 8 : index}> : () -> !Size
  %each = call_opaque "sizeof"() {args = [f32]} : () -> !Size
  %bytes = mul %each, %c8 : (!Size, !Size) -> !Size
  %raw = call_opaque "malloc"(%bytes) : (!Size) -> !Raw
  %p = cast %raw : !Raw to !emitc.ptr<f32>
  %fits = builtin.unrealized_conversion_cast %p : !emitc.ptr<f32> to !emitc.array<8xf32>
  %last = subscript %fits[%c7] : (!emitc.array<8xf32>, !Size) -> !emitc.lvalue<f32>
  assign %x : f32 to %last : <f32>
  %more = builtin.unrealized_conversion_cast %p : !emitc.ptr<f32> to !emitc.array<9xf32>  // expect: out-of-bounds
  %ninth = subscript %more[%c8] : (!emitc.array<9xf32>, !Size) -> !emitc.lvalue<f32>
  assign %x : f32 to %ninth : <f32>  // open: access
  %inside = subscript %p[%c7] : (!emitc.ptr<f32>, !Size) -> !emitc.lvalue<f32>
  assign %x : f32 to %inside : <f32>
  %past = subscript %p[%c8] : (!emitc.ptr<f32>, !Size) -> !emitc.lvalue<f32>  // expect: out-of-bounds
  assign %x : f32 to %past : <f32>  // open: access
  call_opaque "free"(%raw) : (!Raw) -> ()
  return
}

// Only the caller knows how far its pointer reaches. C lets a program take the address past the end.
emitc.func @pointers(%p: !emitc.ptr<f32>, %a: !emitc.array<4xf32>, %x: f32) -> !emitc.ptr<f32> {
  %c4 = "emitc.constant"() <{value = 4 : index}> : () -> !Size
  %place = subscript %p[%c4] : (!emitc.ptr<f32>, !Size) -> !emitc.lvalue<f32>
  assign %x : f32 to %place : <f32>  // open: access
  %end = subscript %a[%c4] : (!emitc.array<4xf32>, !Size) -> !emitc.lvalue<f32>
  %address = apply "&"(%end) : (!emitc.lvalue<f32>) -> !emitc.ptr<f32>
  return %address : !emitc.ptr<f32>
}

emitc.func @guarded(%i: i32, %a: !emitc.array<4xf32>, %x: f32) {
  %c0 = "emitc.constant"() <{value = 0 : i32}> : () -> i32
  %c4 = "emitc.constant"() <{value = 4 : i32}> : () -> i32
  %is_natural = cmp ge, %i, %c0 : (i32, i32) -> i1
  if %is_natural {
    %rest = rem %i, %c4 : (i32, i32) -> i32
    %place = subscript %a[%rest] : (!emitc.array<4xf32>, i32) -> !emitc.lvalue<f32>
    assign %x : f32 to %place : <f32>
  }
  return
}

// What a variable holds is not followed.
emitc.func @variables(%a: !emitc.array<4xf32>, %x: f32) {
  %c1 = "emitc.constant"() <{value = 1 : i32}> : () -> i32
  %v = "emitc.variable"() <{value = 9 : i32}> : () -> !emitc.lvalue<i32>
  %nine = load %v : <i32>  // open: read
  %first = subscript %a[%nine] : (!emitc.array<4xf32>, i32) -> !emitc.lvalue<f32>
  assign %x : f32 to %first : <f32>  // open: access
  assign %c1 : i32 to %v : <i32>
  %one = load %v : <i32>  // open: read
  %second = subscript %a[%one] : (!emitc.array<4xf32>, i32) -> !emitc.lvalue<f32>
  assign %x : f32 to %second : <f32>  // open: access
  return
}
