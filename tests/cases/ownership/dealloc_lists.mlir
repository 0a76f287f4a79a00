!M = memref<8xf32>
func.func private @use(!M)

func.func @frees_an_alias_once(%c: i1) {
  %true = arith.constant true
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  %either = arith.select %c, %a, %b : !M
  bufferization.dealloc (%a, %b, %either : !M, !M, !M) if (%true, %true, %true)
  return
}

func.func @is_silenced_by_an_earlier_alias() {
  %true = arith.constant true
  %false = arith.constant false
  %a = memref.alloc() : !M  // expect: leak
  bufferization.dealloc (%a, %a : !M, !M) if (%false, %true)
  return
}

func.func @passes_ownership_to_the_retained(%c: i1, %in: !M) {
  %true = arith.constant true
  %a = memref.alloc() : !M
  %kept = arith.select %c, %a, %in : !M
  %owned = bufferization.dealloc (%a : !M) if (%true) retain (%kept : !M)
  func.call @use(%kept) : (!M) -> ()
  bufferization.dealloc (%kept : !M) if (%owned)
  return
}

func.func @retains_a_shifted_view(%shift: index) {
  %true = arith.constant true
  %pool = memref.alloc() : memref<64xi8>
  %part = memref.view %pool[%shift][] : memref<64xi8> to !M
  %owned = bufferization.dealloc (%pool : memref<64xi8>) if (%true) retain (%part : !M)
  func.call @use(%part) : (!M) -> ()  // expect: use-after-free "when the view at line 34 has a shift"
  bufferization.dealloc (%pool : memref<64xi8>) if (%owned)
  return
}

func.func @lacks_a_condition(%c: i1) {
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M
  bufferization.dealloc (%a, %b : !M, !M) if (%c)  // expect: invalid-ir
  return
}

// -----

// LLVM 17 has one result for each listed memref.
func.func @first_form(%c: i1) {
  %true = arith.constant true
  %a = memref.alloc() : memref<f32>
  %b = memref.alloc() : memref<f32>
  %kept = arith.select %c, %a, %b : memref<f32>
  %left:2 = bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%true, %true) retain (%kept : memref<f32>)
  bufferization.dealloc (%a, %b : memref<f32>, memref<f32>) if (%left#0, %left#1)
  return
}
