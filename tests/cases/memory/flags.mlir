!M = memref<8xf32>

func.func private @release(%m: !M, %state: memref<i32>) {
  %live = arith.constant 1 : i32
  %gone = arith.constant 2 : i32
  %now = memref.load %state[] : memref<i32>
  %is_live = arith.cmpi eq, %now, %live : i32
  scf.if %is_live {
    memref.dealloc %m : !M
    memref.store %gone, %state[] : memref<i32>
  }
  return
}

func.func @releases_twice() {
  %live = arith.constant 1 : i32
  %state = memref.alloca() : memref<i32>
  memref.store %live, %state[] : memref<i32>
  %a = memref.alloc() : !M
  call @release(%a, %state) : (!M, memref<i32>) -> ()
  call @release(%a, %state) : (!M, memref<i32>) -> ()
  return
}

func.func @forgets_to_say_that_it_is_live() {
  %none = arith.constant 0 : i32
  %state = memref.alloca() : memref<i32>
  memref.store %none, %state[] : memref<i32>
  %a = memref.alloc() : !M  // expect: leak
  call @release(%a, %state) : (!M, memref<i32>) -> ()
  return
}

func.func @float_in_a_variable(%x: f32, %limit: f32) {
  %variable = memref.alloca() : memref<f32>
  memref.store %x, %variable[] : memref<f32>
  %a = memref.alloc() : !M
  %b = memref.alloc() : !M  // expect: leak
  %first = memref.load %variable[] : memref<f32>
  %above = arith.cmpf ogt, %first, %limit : f32
  scf.if %above {
    memref.dealloc %a : !M
    memref.dealloc %b : !M
  }
  %second = memref.load %variable[] : memref<f32>
  %rest = arith.cmpf ule, %second, %limit : f32
  scf.if %rest {
    memref.dealloc %a : !M
  }
  return
}

// Floats in other memory are not followed, but two loads may well give one number.
func.func @float_in_an_argument(%data: memref<f32>, %limit: f32) {
  %a = memref.alloc() : !M  // expect: leak warning
  %first = memref.load %data[] : memref<f32>
  %above = arith.cmpf ogt, %first, %limit : f32
  scf.if %above {
    memref.dealloc %a : !M
  }
  %second = memref.load %data[] : memref<f32>
  %rest = arith.cmpf ule, %second, %limit : f32
  scf.if %rest {
    memref.dealloc %a : !M  // expect: double-free warning
  }
  return
}

memref.global "private" constant @ones : memref<4xi32> = dense<[1, 1, 1, 1]>

func.func @constant_table(%i: index, %data: memref<4xi32>) {
  %zero = arith.constant 0 : i32
  %ones = memref.get_global @ones : memref<4xi32>
  %a = memref.alloc() : !M  // expect: leak warning
  %b = memref.alloc() : !M  // expect: leak
  %one = memref.load %ones[%i] : memref<4xi32>
  %is_set = arith.cmpi ne, %one, %zero : i32
  scf.if %is_set {
    memref.dealloc %a : !M
  }
  %any = memref.load %data[%i] : memref<4xi32>
  %may_be_set = arith.cmpi ne, %any, %zero : i32
  scf.if %may_be_set {
    memref.dealloc %b : !M
  }
  return
}
