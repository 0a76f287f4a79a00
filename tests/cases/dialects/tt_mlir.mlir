#l1 = #ttnn.buffer_type<l1>
#dram = #ttnn.buffer_type<dram>
!Near = tensor<8xbf16, #ttnn.ttnn_layout<(d0) -> (d0), <1x1>, memref<8xbf16, #l1>>>
!Far = tensor<8xbf16, #ttnn.ttnn_layout<(d0) -> (d0), <1x1>, memref<8xbf16, #dram>>>

func.func @arguments_may_go(%x: !Far) -> !Far {
  %unused = "ttnn.relu"(%x) : (!Far) -> !Far
  %y = "ttnn.exp"(%x) : (!Far) -> !Far
  "ttnn.deallocate"(%x) <{force = false}> : (!Far) -> ()
  return %y : !Far
}

func.func @twice(%x: !Far) {
  %y = "ttnn.exp"(%x) : (!Far) -> !Far
  "ttnn.deallocate"(%y) <{force = false}> : (!Far) -> ()
  "ttnn.deallocate"(%y) <{force = true}> : (!Far) -> ()  // expect: double-free
  return
}

func.func @returned(%x: !Far) -> !Far {
  %y = "ttnn.exp"(%x) : (!Far) -> !Far
  "ttnn.deallocate"(%y) <{force = false}> : (!Far) -> ()
  "acme.show"(%y) : (!Far) -> ()  // expect: use-after-free
  return %y : !Far  // expect: use-after-free
}

func.func @gone_in_the_callee(%x: !Far) -> !Far {
  %y = call @arguments_may_go(%x) : (!Far) -> !Far
  %z = "ttnn.add"(%x, %y) : (!Far, !Far) -> !Far  // expect: use-after-free
  return %z : !Far
}

func.func @shards(%x: !Far, %d: !ttnn.device) -> !Far {
  %same = "ttnn.mesh_shard"(%x, %d) <{shard_type = #ttcore.shard_type<identity>}> : (!Far, !ttnn.device) -> !Far
  %new = "ttnn.mesh_shard"(%x, %d) <{shard_type = #ttcore.shard_type<devices>}> : (!Far, !ttnn.device) -> !Far
  "ttnn.deallocate"(%x) <{force = false}> : (!Far) -> ()
  %a = "ttnn.exp"(%new) : (!Far) -> !Far
  %b = "ttnn.exp"(%same) : (!Far) -> !Far  // expect: use-after-free
  return %a : !Far
}

func.func @activations(%near: !Near, %far: !Far, %w: !Near) {
  %a = "ttnn.conv2d"(%near, %w) <{conv2d_config = #ttnn.conv2d_config<deallocate_activation = false>}> : (!Near, !Near) -> !Far
  %b = "ttnn.conv2d"(%far, %w) <{conv2d_config = #ttnn.conv2d_config<deallocate_activation = true>}> : (!Far, !Near) -> !Far
  %c = "ttnn.conv2d"(%near, %w) <{conv2d_config = #ttnn.conv2d_config<deallocate_activation = true>}> : (!Near, !Near) -> !Far
  %d = "ttnn.add"(%far, %w) : (!Far, !Near) -> !Far
  %e = "ttnn.exp"(%near) : (!Near) -> !Far  // expect: use-after-free
  return
}

!Device = memref<8xf32, #ttcore.memory_space<l1>>

func.func @in_queue_order(%in: memref<8xf32>) {
  %never = "ttmetal.create_buffer"() <{address = 0 : i64}> : () -> !Device
  %b = "ttmetal.create_buffer"() <{address = 64 : i64}> : () -> !Device
  "ttmetal.enqueue_write_buffer"(%in, %b) : (memref<8xf32>, !Device) -> ()
  %host = memref.alloc() : memref<8xf32>
  "ttmetal.enqueue_read_buffer"(%b, %host) : (!Device, memref<8xf32>) -> ()
  "ttmetal.deallocate_buffer"(%b) : (!Device) -> ()
  "ttmetal.enqueue_program"(%b) : (!Device) -> ()  // expect: use-after-free
  return
}
