func.func @f() {
  // memlint: ignore[leak]
  %kept_on_purpose = memref.alloc() : memref<4xf32>
  %perhaps_kept = memref.alloc() : memref<4xf32>
  "runtime.register"(%perhaps_kept) : (memref<4xf32>) -> ()
  %lost = memref.alloc() : memref<4xf32>
  memref.dealloc %lost : memref<4xf32>
  return
}

// -----

func.func @whole() {
  %a = memref.alloc() : memref<4xf32>
  return
}

func.func @broken() {
  %a = memref.alloc( : memref<4xf32>
  return
}

// -----

func.func @after() {
  %a = memref.alloc() : memref<4xf32>
  memref.dealloc %a : memref<4xf32>
  return
}
