!M = memref<8xf32>

func.func @may_take_over() {
  %a = memref.alloc() : !M  // expect: leak warning
  acme.consume %a
      with_flags [fast, wide]
      : !M
  return
}

func.func @reads() {
  %a = memref.alloc() : !M
  memref.dealloc %a : !M
  "acme.inspect"(%a) : (!M) -> ()  // expect: use-after-free
  return
}

func.func @lends() {
  %unfreed = acme.get : !M
  %freed = acme.get : !M
  memref.dealloc %freed : !M
  memref.dealloc %freed : !M  // expect: double-free
  return
}

func.func @frees_in_regions() {
  %a = memref.alloc() : !M
  acme.either {
    memref.dealloc %a : !M
  } otherwise (%reason: i32) {
    %inner = memref.alloc() : !M
    memref.dealloc %inner : !M
    memref.dealloc %inner : !M  // expect: double-free
    memref.dealloc %a : !M
  }
  return
}

func.func @branches(%k: i32) {
  %a = memref.alloc() : !M  // expect: leak
  acme.goto %k, ^free(%a : !M), ^done
^free(%m: !M):
  memref.dealloc %m : !M
  cf.br ^done
^done:
  return
}

acme.program @p {
  acme.func @kernel(%n: index) attributes {acme.entry} {
    %a = memref.alloc() : !M  // expect: leak
    acme.return
  }
}
