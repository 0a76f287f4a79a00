#layout = #hal.pipeline.layout<bindings = [#hal.pipeline.binding<storage_buffer, ReadOnly>, #hal.pipeline.binding<storage_buffer>]>
!checked = memref<6xf32, #amdgpu.address_space<fat_raw_buffer>>
!rows = !iree_tensor_ext.dispatch.tensor<readonly:tensor<?x8xf32>>

func.func @bindings(%x: f32) {
  %c0 = arith.constant 0 : index
  %c11 = arith.constant 11 : index
  %c12 = arith.constant 12 : index
  %in = hal.interface.binding.subspan layout(#layout) binding(0) offset(%c0) flags(ReadOnly) : memref<4xf32>
  %out = hal.interface.binding.subspan layout(#layout) binding(1) offset(%c0) : memref<2x?xf32>{%c12}
  memref.store %x, %in[%c0] : memref<4xf32>  // expect: write-to-constant
  memref.store %x, %out[%c0, %c11] : memref<2x?xf32>
  memref.store %x, %out[%c0, %c12] : memref<2x?xf32>  // expect: out-of-bounds
  return
}

func.func @promises(%x: f32) {
  %out = hal.interface.binding.subspan layout(#layout) binding(1) : memref<8xf32>
  %a = hal.interface.constant.load layout(#layout) ordinal(0) : index
  %b = hal.interface.constant.load layout(#layout) ordinal(1) : index
  %known:2 = util.assume.int
      %a[<umin = 0, umax = 0>, <umin = 4, umax = 7, udiv = 2>],
      %b<umin = 8, umax = 20>
    : index, index
  memref.store %x, %out[%known#0] : memref<8xf32>
  memref.store %x, %out[%known#1] : memref<8xf32>  // expect: out-of-bounds
  return
}

func.func @checked_buffers(%m: memref<6xf32>) -> (f32, f32) {
  %c6 = arith.constant 6 : index
  %on = amdgpu.fat_raw_buffer_cast %m resetOffset : memref<6xf32> to !checked
  %off = amdgpu.fat_raw_buffer_cast %m boundsCheck(false) : memref<6xf32> to !checked
  %zero = memref.load %on[%c6] : !checked
  memref.store %zero, %on[%c6] : !checked  // expect: out-of-bounds warning
  %wild = memref.load %off[%c6] : !checked  // expect: out-of-bounds
  return %zero, %wild : f32, f32
}

func.func @tiles(%binding: !stream.binding) -> (tensor<?x8xf32>, tensor<?x8xf32>) {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %rows = stream.binding.subspan %binding[%c0] : !stream.binding -> !rows{%c5}
  %a = iree_tensor_ext.dispatch.tensor.load %rows, offsets = [3, 0], sizes = [%c2, 8], strides = [1, 1] : !rows{%c5} -> tensor<?x8xf32>
  %b = iree_tensor_ext.dispatch.tensor.load %rows, offsets = [3, 0], sizes = [%c2, 8], strides = [2, 1] : !rows{%c5} -> tensor<?x8xf32>  // expect: out-of-bounds
  return %a, %b : tensor<?x8xf32>, tensor<?x8xf32>
}
