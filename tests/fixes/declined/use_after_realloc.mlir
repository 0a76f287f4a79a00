// because: no free can be dropped
func.func @f(%i: index) -> i8 {
  %small = memref.alloc() : memref<2xi8>
  %large = memref.realloc %small : memref<2xi8> to memref<8xi8>
  %x = memref.load %small[%i] : memref<2xi8>
  memref.dealloc %large : memref<8xi8>
  return %x : i8
}
