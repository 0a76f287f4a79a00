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

func.func @bounded_ids(%x: f32) {
  %out = hal.interface.binding.subspan layout(#layout) binding(1) : memref<4x4xf32>
  %i = hal.interface.workgroup.id[0] upper_bound 4 : index
  %j = hal.interface.workgroup.id[1] upper_bound 5 : index
  memref.store %x, %out[%i, %j] : memref<4x4xf32>  // expect: out-of-bounds "when the block id y is 4"
  return
}

hal.executable.variant public @cpu {
  hal.executable.export public @counted_ids ordinal(0) layout(#layout) count(%device: !hal.device) -> (index, index, index) {
    %c1 = arith.constant 1 : index
    %c5 = arith.constant 5 : index
    hal.return %c5, %c1, %c1 : index, index, index
  }
  builtin.module {
    func.func @counted_ids(%x: f32) {
      %five = hal.interface.binding.subspan layout(#layout) binding(1) : memref<5xf32>
      %four = hal.interface.binding.subspan layout(#layout) binding(2) : memref<4xf32>
      %i = hal.interface.workgroup.id[0] : index
      memref.store %x, %five[%i] : memref<5xf32>
      memref.store %x, %four[%i] : memref<4xf32>  // expect: out-of-bounds "when the block id x is 4"
      return
    }
  }
}

// The mask and the offsets are put together lane by lane, and the view reaches past the end on purpose.
func.func @scattered(%m: memref<6xf32>, %v: vector<2xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %on = amdgpu.fat_raw_buffer_cast %m resetOffset : memref<6xf32> to !checked
  %tail = memref.reinterpret_cast %on to offset: [5], sizes: [4], strides: [1] : !checked to memref<4xf32, strided<[1], offset: 5>>
  %step = vector.step : vector<2xindex>
  %at:2 = vector.to_elements %step : vector<2xindex>
  %first = arith.cmpi ult, %at#0, %c1 : index
  %second = arith.cmpi ult, %at#1, %c1 : index
  %mask = vector.from_elements %first, %second : vector<2xi1>
  %right = vector.from_elements %at#0, %at#1 : vector<2xindex>
  %wrong = vector.from_elements %at#1, %at#0 : vector<2xindex>
  vector.scatter %tail[%c0] [%right], %mask, %v : memref<4xf32, strided<[1], offset: 5>>, vector<2xindex>, vector<2xi1>, vector<2xf32>
  vector.scatter %tail[%c0] [%wrong], %mask, %v : memref<4xf32, strided<[1], offset: 5>>, vector<2xindex>, vector<2xi1>, vector<2xf32>  // expect: out-of-bounds warning
  return
}
