// because: gpux.dealloc takes more than the buffer
func.func @f(%stream: !gpux.StreamType) {
  %a = "gpux.alloc"(%stream) : (!gpux.StreamType) -> memref<4xf32>
  return
}
