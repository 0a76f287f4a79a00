util.func public @in_order(%d: !hal.device, %q: i64, %wait: !hal.fence, %signal: !hal.fence, %n: index, %v: i32) {
  %made = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %filled = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %b = hal.device.queue.alloca<%d : !hal.device> affinity(%q) wait(%wait) signal(%made) pool(%q) type(%v) usage(%v) flags("None") : !hal.buffer{%n}
  %part = hal.buffer.subspan<%b : !hal.buffer>[%n, %n] : !hal.buffer
  hal.device.queue.fill<%d : !hal.device> affinity(%q) wait(%made) signal(%filled) target(%part : !hal.buffer)[%n] length(%n) pattern(%v : i32) flags("None")
  hal.device.queue.dealloca<%d : !hal.device> affinity(%q) wait(%filled) signal(%signal) buffer(%b : !hal.buffer) flags("None")
  util.return
}

util.func public @past_the_fill(%d: !hal.device, %q: i64, %wait: !hal.fence, %signal: !hal.fence, %n: index, %v: i32) {
  %made = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %filled = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %b = hal.device.queue.alloca<%d : !hal.device> affinity(%q) wait(%wait) signal(%made) pool(%q) type(%v) usage(%v) flags("None") : !hal.buffer{%n}
  %part = hal.buffer.subspan<%b : !hal.buffer>[%n, %n] : !hal.buffer
  hal.device.queue.fill<%d : !hal.device> affinity(%q) wait(%made) signal(%filled) target(%part : !hal.buffer)[%n] length(%n) pattern(%v : i32) flags("None")  // expect: use-after-free
  hal.device.queue.dealloca<%d : !hal.device> affinity(%q) wait(%made) signal(%signal) buffer(%b : !hal.buffer) flags("None")
  util.return
}

util.func public @the_host_waits(%d: !hal.device, %q: i64, %signal: !hal.fence, %n: index, %v: i32) {
  %now = util.null : !hal.fence
  %filled = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %made = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %b = hal.device.queue.alloca<%d : !hal.device> affinity(%q) wait(%now) signal(%made) pool(%q) type(%v) usage(%v) flags("None") : !hal.buffer{%n}
  hal.device.queue.fill<%d : !hal.device> affinity(%q) wait(%made) signal(%filled) target(%b : !hal.buffer)[%n] length(%n) pattern(%v : i32) flags("None")
  %status = hal.fence.await until([%filled]) timeout_millis(%v) flags("None") : i32
  hal.device.queue.dealloca<%d : !hal.device> affinity(%q) wait(%now) signal(%signal) buffer(%b : !hal.buffer) flags("None")
  util.return
}

// The fences give the order, and the text does not.
util.func public @queued_backwards(%d: !hal.device, %q: i64, %wait: !hal.fence, %signal: !hal.fence, %n: index, %v: i32) {
  %made = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %filled = hal.fence.create device(%d : !hal.device) flags("None") : !hal.fence
  %b = hal.device.queue.alloca<%d : !hal.device> affinity(%q) wait(%wait) signal(%made) pool(%q) type(%v) usage(%v) flags("None") : !hal.buffer{%n}
  hal.device.queue.dealloca<%d : !hal.device> affinity(%q) wait(%filled) signal(%signal) buffer(%b : !hal.buffer) flags("None")
  hal.device.queue.fill<%d : !hal.device> affinity(%q) wait(%made) signal(%filled) target(%b : !hal.buffer)[%n] length(%n) pattern(%v : i32) flags("None")
  util.return
}
