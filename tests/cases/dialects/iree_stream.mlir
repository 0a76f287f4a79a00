!R = !stream.resource<transient>
!T = !stream.timepoint

util.func public @waits_for_both(%n: index, %v: i32) -> !T {
  %c0 = arith.constant 0 : index
  %r, %ready = stream.resource.alloca uninitialized on(#hal.device.affinity<@d>) : !R{%n} => !T
  %a = stream.cmd.execute await(%ready) => with(%r as %x: !R{%n}) {
    stream.cmd.fill %v, %x[%c0 for %n] : i32 -> !R{%n}
  } => !T
  %b = stream.cmd.execute await(%ready) => with(%r as %y: !R{%n}) {
    stream.cmd.fill %v, %y[%c0 for %n] : i32 -> !R{%n}  // expect: data-race
  } => !T
  %both = stream.timepoint.join max(%a, %b) => !T
  %done = stream.resource.dealloca origin await(%both) => %r : !R{%n} => !T
  util.return %done : !T
}

util.func public @waits_for_one(%n: index, %v: i32) -> !T {
  %r, %ready = stream.resource.alloca uninitialized : !R{%n} => !T
  %a = stream.cmd.execute await(%ready) => with(%r as %x: !R{%n}) {  // expect: use-after-free
    stream.cmd.concurrent {
    }
  } => !T
  %done = stream.resource.dealloca await(%ready) => %r : !R{%n} => !T
  util.return %done : !T
}

util.func public @waits_on_the_host(%n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %r, %ready = stream.resource.alloca uninitialized : !R{%n} => !T
  %a = stream.cmd.execute await(%ready) => with(%r as %x: !R{%n}) {
    stream.cmd.fill %v, %x[%c0 for %n] : i32 -> !R{%n}
  } => !T
  %same = stream.timepoint.await %a => %r : !R{%n}
  %done = stream.resource.dealloca %same : !R{%n} => !T
  %again = stream.resource.dealloca await(%done) => %r : !R{%n} => !T  // expect: double-free
  util.return
}

util.func public @no_faults(%argument: !R, %n: index, %v: i32) {
  %c0 = arith.constant 0 : index
  %never, %ready = stream.resource.alloca uninitialized : !R{%n} => !T
  %gone = stream.resource.dealloca %argument : !R{%n} => !T
  %counted = stream.resource.alloc uninitialized : !R{%n}
  %barrier = stream.resource.dealloca %counted : !R{%n} => !T
  %a = stream.cmd.execute await(%barrier) => with(%counted as %x: !R{%n}) {
    stream.cmd.fill %v, %x[%c0 for %n] : i32 -> !R{%n}
  } => !T
  util.return
}

util.func private @let_go(%r: !R, %n: index, %after: !T) {
  %is_last = stream.resource.release %r : !R{%n}
  scf.if %is_last {
    %done = stream.resource.dealloca await(%after) => %r : !R{%n} => !T  // expect: double-free
  }
  util.return
}

util.func public @two_owners(%n: index) {
  %r, %ready = stream.resource.alloca uninitialized : !R{%n} => !T
  stream.resource.retain %r : !R{%n}
  %first = stream.resource.release %r : !R{%n}
  scf.if %first {
    %early = stream.resource.dealloca await(%ready) => %r : !R{%n} => !T
  }
  %alone = stream.resource.is_terminal %r : !R{%n}
  scf.if %alone {
    %done = stream.resource.dealloca await(%ready) => %r : !R{%n} => !T
  }
  util.return
}

util.func public @one_owner(%n: index) {
  %r, %ready = stream.resource.alloca uninitialized : !R{%n} => !T
  %alone = stream.resource.is_terminal %r : !R{%n}
  scf.if %alone {
    %done = stream.resource.dealloca await(%ready) => %r : !R{%n} => !T
  }
  util.call @let_go(%r, %n, %ready) : (!R, index, !T) -> ()
  util.return
}
