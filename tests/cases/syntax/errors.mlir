func.func @goes_on_after_an_error() {
  %a = memref.alloc( : memref<f32>  // expect: syntax-error
  %b = memref.alloc() : memref<f32>
  memref.dealloc %b  // expect: syntax-error
  %c = memref.alloc() : memref<f32>
  this is not MLIR  // expect: syntax-error
  %d = = arith.constant 1 : index  // expect: syntax-error
  %e = memref.alloc() : memref<f32  // expect: syntax-error
  memref.dealloc %c : memref<f32>
  memref.dealloc %c : memref<f32>  // expect: double-free
  return
}

// -----

func.func @never_closed() {  // expect: syntax-error
  %a = memref.alloc() : memref<f32>

// -----

func.func @undefined_names() {
  %a = memref.alloc() : memref<f32>
  memref.dealloc %b : memref<f32>  // expect: invalid-ir
  %a = memref.alloc() : memref<f32>  // expect: invalid-ir
  cf.br ^nowhere  // expect: invalid-ir
}

func.func @too_few_arguments() {
  cf.br ^next  // expect: invalid-ir
^next(%x: i1):
  return
}

func.func @checked_all_the_same() {
  %a = memref.alloc() : memref<f32>  // expect: leak
  return
}

// -----

func.func @invalid_on_purpose() {
  // expected-error @+1 {{use of undeclared SSA value name}}
  memref.dealloc %b : memref<f32>
  return
}
