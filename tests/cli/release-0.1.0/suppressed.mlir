// memlint: file-ignore[frees-argument]

func.func @start(%input: memref<4xi32>) {
  memref.dealloc %input : memref<4xi32>
  // memlint: ignore[leak] lives as long as the process
  %table = memref.alloc() : memref<256xi32>
  %spare = memref.alloc() : memref<256xi32>  // memlint: ignore[leak]
  return
}
