!Raw = !emitc.ptr<!emitc.opaque<"void">>

emitc.func @freed_through_a_cast(%n: !emitc.size_t, %i: index) -> i32 {
  %raw = call_opaque "malloc"(%n) : (!emitc.size_t) -> !Raw
  %ints = cast %raw : !Raw to !emitc.ptr<i32>
  %place = subscript %ints[%i] : (!emitc.ptr<i32>, index) -> !emitc.lvalue<i32>
  call_opaque "free"(%ints) : (!emitc.ptr<i32>) -> ()
  %x = load %place : <i32>  // expect: use-after-free
  return %x : i32
}

func.func @freed_on_one_path(%n: !emitc.size_t, %c: i1) {
  %raw = emitc.call_opaque "aligned_alloc"(%n, %n) : (!emitc.size_t, !emitc.size_t) -> !Raw  // expect: leak "when %c is false"
  emitc.if %c {
    emitc.call_opaque "free"(%raw) : (!Raw) -> ()
  }
  return
}

func.func @written_late(%n: !emitc.size_t, %i: index, %x: i32) {
  %raw = "emitc.call_opaque"(%n) <{callee = "malloc"}> : (!emitc.size_t) -> !Raw
  %ints = emitc.cast %raw : !Raw to !emitc.ptr<i32>
  %place = emitc.subscript %ints[%i] : (!emitc.ptr<i32>, index) -> !emitc.lvalue<i32>
  emitc.assign %x : i32 to %place : <i32>
  "emitc.call_opaque"(%raw) <{callee = "free"}> : (!Raw) -> ()
  emitc.assign %x : i32 to %place : <i32>  // expect: use-after-free
  return
}

// A pointer is not followed through a variable.
func.func @through_a_variable(%n: !emitc.size_t) {
  %raw = emitc.call_opaque "malloc"(%n) : (!emitc.size_t) -> !Raw  // expect: leak warning
  %variable = "emitc.variable"() <{value = #emitc.opaque<"">}> : () -> !emitc.lvalue<!Raw>
  emitc.assign %raw : !Raw to %variable : <!Raw>
  %again = emitc.load %variable : <!Raw>
  emitc.call_opaque "free"(%again) : (!Raw) -> ()
  return
}

emitc.func @without_the_prefix(%n: !emitc.size_t, %c: i1) {
  %raw = call_opaque "malloc"(%n) : (!emitc.size_t) -> !Raw
  if %c {
    call_opaque "free"(%raw) : (!Raw) -> ()
  }
  for %i = %n to %n step %n : !emitc.size_t {
  }
  call_opaque "free"(%raw) : (!Raw) -> ()  // expect: double-free "when %c is true"
  return
}
