!R = !stream.resource<transient>
!T = !stream.timepoint
!in = !iree_tensor_ext.dispatch.tensor<readonly:tensor<4x4xf32>>
!out = !iree_tensor_ext.dispatch.tensor<writeonly:tensor<4x4xf32>>

// Reads 64 bytes at one offset, and writes 64 at another.
stream.executable private @math {
  builtin.module {
    func.func @exp(%source: !stream.binding, %target: !stream.binding, %from: index, %to: index) {
      %in = stream.binding.subspan %source[%from] : !stream.binding -> !in
      %out = stream.binding.subspan %target[%to] : !stream.binding -> !out
      %x = iree_tensor_ext.dispatch.tensor.load %in, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : !in -> tensor<4x4xf32>
      %e = tensor.empty() : tensor<4x4xf32>
      %y = linalg.exp ins(%x : tensor<4x4xf32>) outs(%e : tensor<4x4xf32>) -> tensor<4x4xf32>
      iree_tensor_ext.dispatch.tensor.store %y, %out, offsets = [0, 0], sizes = [4, 4], strides = [1, 1] : tensor<4x4xf32> -> !out
      return
    }
  }
}

util.func public @ranges(%given: !R, %v: i32) -> !T {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c96 = arith.constant 96 : index
  %c128 = arith.constant 128 : index
  %slab, %ready = stream.resource.alloca uninitialized : !R{%c128} => !T
  %done = stream.cmd.execute await(%ready) => with(%slab as %s: !R{%c128}, %given as %g: !R{%c96}) {
    stream.cmd.fill %v, %s[%c64 for %c64] : i32 -> !R{%c128}
    stream.cmd.fill %v, %s[%c96 for %c64] : i32 -> !R{%c128}  // expect: out-of-bounds
    stream.cmd.copy %g[%c0], %s[%c0], %c96 : !R{%c96} -> !R{%c128}
    stream.cmd.copy %g[%c64], %s[%c0], %c64 : !R{%c96} -> !R{%c128}  // expect: out-of-bounds
    stream.cmd.dispatch @math::@exp(%c0, %c64 : index, index) {  // expect: out-of-bounds
      ro %s[%c0 for %c128] : !R{%c128},
      wo %g[%c0 for %c96] : !R{%c96}
    }
  } => !T
  util.return %done : !T
}

util.func public @whole_slabs(%v: i32) -> !T {
  %c0 = arith.constant 0 : index
  %c64 = arith.constant 64 : index
  %c128 = arith.constant 128 : index
  %c192 = arith.constant 192 : index
  %c256 = arith.constant 256 : index
  %slab, %ready = stream.resource.alloca uninitialized : !R{%c256} => !T
  %done = stream.cmd.execute await(%ready) => with(%slab as %s: !R{%c256}) {
    stream.cmd.fill %v, %s[%c0 for %c64] : i32 -> !R{%c256}
    stream.cmd.concurrent {
      stream.cmd.dispatch @math::@exp(%c0, %c64 : index, index) {
        ro %s[%c0 for %c256] : !R{%c256},
        wo %s[%c0 for %c256] : !R{%c256}
      }
      stream.cmd.dispatch @math::@exp(%c0, %c128 : index, index) {
        ro %s[%c0 for %c256] : !R{%c256},
        wo %s[%c0 for %c256] : !R{%c256}
      }
    }
    stream.cmd.concurrent {
      stream.cmd.fill %v, %s[%c64 for %c64] : i32 -> !R{%c256}  // expect: data-race
      stream.cmd.dispatch @math::@exp(%c0, %c64 : index, index) {
        ro %s[%c0 for %c256] : !R{%c256},
        wo %s[%c0 for %c256] : !R{%c256}
      }
    }
    stream.cmd.dispatch @math::@exp(%c128, %c0 : index, index) {
      ro %s[%c0 for %c256] : !R{%c256},
      wo %s[%c0 for %c256] : !R{%c256}
    }
    stream.cmd.dispatch @math::@exp(%c192, %c0 : index, index) {  // expect: uninitialized-read
      ro %s[%c0 for %c256] : !R{%c256},
      wo %s[%c0 for %c256] : !R{%c256}
    }
    // Without its kernel, nothing says which of the bytes it reads.
    stream.cmd.dispatch @elsewhere::@exp {
      ro %s[%c0 for %c256] : !R{%c256}
    }
  } => !T
  util.return %done : !T
}

util.func public @joined(%d: !hal.device, %go: !hal.fence, %end: !hal.fence, %any: i64, %n: index, %p: i32) {
  %made = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %filled = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %a = hal.device.queue.alloca<%d : !hal.device> affinity(%any) wait(%go) signal(%made) pool(%any) flags("None") : !hal.buffer{%n}
  %b = hal.device.queue.alloca<%d : !hal.device> affinity(%any) wait(%go) signal(%made) pool(%any) flags("None") : !hal.buffer{%n}
  hal.device.queue.fill<%d : !hal.device> affinity(%any) wait(%made) signal(%filled) target(%a : !hal.buffer)[%n] pattern(%p : i32)
  hal.device.queue.fill<%d : !hal.device> affinity(%any) wait(%made) signal(%filled) target(%b : !hal.buffer)[%n] pattern(%p : i32)  // expect: use-after-free
  %early = hal.fence.join at([%go, %made]) flags("None") -> !hal.fence
  %late = hal.fence.join at([%early, %filled]) flags("None") -> !hal.fence
  hal.device.queue.dealloca<%d : !hal.device> affinity(%any) wait(%late) signal(%end) buffer(%a : !hal.buffer) flags("None")
  hal.device.queue.dealloca<%d : !hal.device> affinity(%any) wait(%early) signal(%end) buffer(%b : !hal.buffer) flags("None")
  util.return
}
