func.func @layer(%input: memref<64xf32>) {
  %out = "acme.alloc"() : () -> memref<64xf32>
  "acme.relu"(%input, %out) : (memref<64xf32>, memref<64xf32>) -> ()
  "acme.free"(%out) : (memref<64xf32>) -> ()
  "acme.relu"(%out, %input) : (memref<64xf32>, memref<64xf32>) -> ()
  return
}
