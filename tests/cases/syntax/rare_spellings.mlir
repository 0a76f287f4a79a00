// Valid text that printers seldom write. Each function must be read to its end, where its fault is.

!scratch-pad = memref<2xi8>
!sink = (memref<2xi8>) -> ()
#ordered = affine_set<(a, b) : (a<=b, b> =1)>
#callee = @drop

unrealized_conversion_cast to i1

func.func private @drop(%m: !scratch-pad) attributes {acme.no_return} {
  "memref.\64ealloc"(%m) : !sink  // expect: double-free
  return
}

func.func @bodies_of_dialect_types_are_any_text() attributes{} {
  %m = memref.alloc() {acme.terminator} : !scratch-pad
  %0 = "acme.new"() {at = #acme.path<s3://a/b>} : () -> !acme.odd<2 x acme.cell, 9%, n^2>
  func.call @"dr\6Fp"(%m) : !sink
  "func.call"(%m) <{callee = #callee}> : !sink
  return
}

func.func @forms_that_leave_things_out(%1: index) {
  %m = memref.alloc() : memref // of bytes
    <2xi8>
  %none = acme.tuple :
  %a, // the first
  %b = acme.query key("x" :: "y") : i1, i1
  acme.rewrite %a : i1 with "rule"(%b : i1)
  %x = affine.load %m[%1-1] : !scratch-pad
  affine.if #ordered(%1, %1) { acme.trap } else { acme.wait }
  memref.dealloc %m : !scratch-pad
  cf.br
    ^next(%m : !scratch-pad) ^next(%again: !scratch-pad loc("a.py":1:2)):
  %t = arith.constant false "acme.note"(%t) : (i1) -> ()
  memref.dealloc %again : !scratch-pad  // expect: double-free
  return
}

acme.bundle (first = {
  func.func @in_a_region_in_brackets() {
    %m = memref.alloc() : !scratch-pad  // expect: leak
    return
  }
}, count = 2) : i1

func.func private @"quoted \" \n \41"(%m: memref<f32>) {
  memref.dealloc %m : memref<f32>
  return
}

func.func @escapes_and_unnamed_results() {
  constant @escapes_and_unnamed_results : () -> ()
  %a = memref.alloc() : memref<f32>
  call @"quoted \22 \0a A"(%a) : (memref<f32>) -> ()
  %needs_no_free = memref.alloc() : memref<f32, #gpu<address_space<private>>>
  return
}
