// Flags are followed through fills and copies, and out of constants.
!M = memref<4xf32>
!F = memref<2xi1>
memref.global "private" constant @yes_no : !F = dense<[true, false]>

func.func @filled(%owns: i1) {
  %c1 = arith.constant 1 : index
  %flags = memref.alloca() : !F
  %copy = memref.alloca() : !F
  linalg.fill ins(%owns : i1) outs(%flags : !F)
  linalg.copy ins(%flags : !F) outs(%copy : !F)
  %flag = memref.load %copy[%c1] : !F
  %same = arith.cmpi eq, %flag, %owns : i1
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak "when %owns is false"
  bufferization.dealloc (%a, %b : !M, !M) if (%same, %flag)
  return
}

func.func @copied_from_a_constant() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %constant = memref.get_global @yes_no : !F
  %flags = memref.alloca() : !F
  memref.copy %constant, %flags : !F to !F
  %yes = memref.load %flags[%c0] : !F
  %no = memref.load %flags[%c1] : !F
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  bufferization.dealloc (%a, %b : !M, !M) if (%yes, %no)
  return
}
