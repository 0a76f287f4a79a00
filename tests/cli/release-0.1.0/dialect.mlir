func.func private @pool_put(memref<4xf32>)

func.func @registers() {
  %lost = "quantum.alloc"() : () -> !quantum.reg
  %freed = "quantum.alloc"() : () -> !quantum.reg
  "quantum.dealloc"(%freed) : (!quantum.reg) -> ()
  return
}

func.func @pooled(%in: memref<4xf32>) {
  %scratch = memref.alloc() : memref<4xf32, #acme.scratchpad>
  %a = memref.alloc() : memref<4xf32>
  func.call @pool_put(%a) : (memref<4xf32>) -> ()
  "acme.conv"(%in, %a) : (memref<4xf32>, memref<4xf32>) -> ()
  return
}
