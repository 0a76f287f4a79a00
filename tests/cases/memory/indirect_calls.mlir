!M = memref<8xf32>
!Action = (!M) -> ()

func.func private @drop(%m: !M) {
  memref.dealloc %m : !M
  return
}

func.func private @look(%m: !M) {
  return
}

func.func private @apply(%action: !Action, %m: !M) {
  call_indirect %action(%m) : (!M) -> ()
  return
}

func.func @chosen_callee(%c: i1) {
  %drop = constant @drop : (!M) -> ()
  %look = constant @look : (!M) -> ()
  %action = arith.select %c, %drop, %look : !Action
  %a = memref.alloc() : !M  // expect: leak "when %c is false"
  call_indirect %action(%a) : (!M) -> ()
  return
}

func.func @passed_callee() {
  %drop = constant @drop : (!M) -> ()
  %a = memref.alloc() : !M
  call @apply(%drop, %a) : (!Action, !M) -> ()
  memref.dealloc %a : !M  // expect: double-free
  return
}

func.func @passed_harmless_callee() {
  %look = constant @look : (!M) -> ()
  %a = memref.alloc() : !M
  call @apply(%look, %a) : (!Action, !M) -> ()
  memref.dealloc %a : !M
  return
}

func.func @unknown_callee(%action: !Action) {
  %a = memref.alloc() : !M  // expect: leak warning
  call_indirect %action(%a) : (!M) -> ()
  return
}
