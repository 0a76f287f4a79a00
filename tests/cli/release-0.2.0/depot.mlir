func.func @imported(%out: memref<4xf32>) {
  %a = depot.make : memref<4xf32>
  depot.drop %a : memref<4xf32>
  "depot.move"(%a, %out) : (memref<4xf32>, memref<4xf32>) -> ()
  return
}
