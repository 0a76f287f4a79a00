llvm.mlir.global internal constant @address("100%% %*d at %p\00")
llvm.mlir.global internal constant @content("100%% %*d is %s\00")
llvm.func @strdup(!llvm.ptr) -> !llvm.ptr
llvm.func @strchr(!llvm.ptr, i32) -> !llvm.ptr
llvm.func @strtol(!llvm.ptr, !llvm.ptr, i32) -> i64
llvm.func @realpath(!llvm.ptr, !llvm.ptr) -> !llvm.ptr
llvm.func @reallocarray(!llvm.ptr, i64, i64) -> !llvm.ptr
llvm.func @getline(!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
llvm.func @asprintf(!llvm.ptr, !llvm.ptr, ...) -> i32
llvm.func @printf(!llvm.ptr, ...) -> i32
llvm.func @submit(!llvm.ptr) -> i1
llvm.func @pick(!llvm.ptr) -> !llvm.ptr
llvm.func @advance(!llvm.ptr)
llvm.func @free(!llvm.ptr)
llvm.func @_Znam(i64) -> !llvm.ptr
llvm.func @_ZdlPv(!llvm.ptr)
llvm.func @_ZdaPv(!llvm.ptr)

llvm.func @prints_a_freed_pointer(%text: !llvm.ptr, %n: i64, %k: i32) {
  %format = llvm.mlir.addressof @address : !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %0 = llvm.call @printf(%format, %k, %k, %copy) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, !llvm.ptr) -> i32
  llvm.return
}

llvm.func @prints_a_freed_string(%text: !llvm.ptr, %n: i64, %k: i32) {
  %format = llvm.mlir.addressof @content : !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %0 = llvm.call @printf(%format, %k, %k, %copy) vararg(!llvm.func<i32 (ptr, ...)>) : (!llvm.ptr, i32, i32, !llvm.ptr) -> i32  // expect: use-after-free
  llvm.return
}

llvm.func @the_search_may_miss(%text: !llvm.ptr, %n: i64, %k: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr  // expect: leak warning
  %at = llvm.call @strchr(%copy, %k) : (!llvm.ptr, i32) -> !llvm.ptr
  %missed = llvm.icmp "eq" %at, %null : !llvm.ptr
  llvm.cond_br %missed, ^end, ^more
^more:
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @what_was_found_is_freed(%text: !llvm.ptr, %n: i64, %k: i32) {
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  %at = llvm.call @strchr(%copy, %k) : (!llvm.ptr, i32) -> !llvm.ptr
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %c = llvm.load %at : !llvm.ptr -> i8  // expect: use-after-free
  llvm.return
}

llvm.func @the_end_pointer_is_freed(%text: !llvm.ptr, %n: i64, %k: i32) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %copy, %slot : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @strtol(%copy, %slot, %k) : (!llvm.ptr, !llvm.ptr, i32) -> i64
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %end = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %c = llvm.load %end : !llvm.ptr -> i8  // expect: use-after-free
  llvm.return
}

llvm.func @the_end_pointer_is_replaced(%text: !llvm.ptr, %n: i64, %k: i32) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %copy, %slot : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @strtol(%text, %slot, %k) : (!llvm.ptr, !llvm.ptr, i32) -> i64
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  %end = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %c = llvm.load %end : !llvm.ptr -> i8
  llvm.return
}

llvm.func @a_path_is_allocated_only_without_a_buffer(%text: !llvm.ptr, %n: i64, %k: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %room = llvm.alloca %n x i8 : (i64) -> !llvm.ptr
  %0 = llvm.call @realpath(%text, %room) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr
  %1 = llvm.call @realpath(%text, %null) : (!llvm.ptr, !llvm.ptr) -> !llvm.ptr  // expect: leak
  llvm.return
}

llvm.func @an_array_grows(%text: !llvm.ptr, %n: i64, %k: i32) {
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  %0 = llvm.call @reallocarray(%copy, %n, %n) : (!llvm.ptr, i64, i64) -> !llvm.ptr
  llvm.call @free(%0) : (!llvm.ptr) -> ()
  llvm.call @free(%copy) : (!llvm.ptr) -> ()  // expect: double-free
  llvm.return
}

llvm.func @a_string_is_printed_and_freed(%text: !llvm.ptr, %n: i64, %k: i32) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %length = llvm.call @asprintf(%slot, %text) vararg(!llvm.func<i32 (ptr, ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32
  %failed = llvm.icmp "slt" %length, %zero : i32
  llvm.cond_br %failed, ^end, ^more
^more:
  %s = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%s) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @a_string_is_printed_and_lost(%text: !llvm.ptr, %n: i64, %k: i32) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %zero = llvm.mlir.constant(0 : i32) : i32
  %length = llvm.call @asprintf(%slot, %text) vararg(!llvm.func<i32 (ptr, ptr, ...)>) : (!llvm.ptr, !llvm.ptr) -> i32  // expect: leak
  %failed = llvm.icmp "slt" %length, %zero : i32
  llvm.cond_br %failed, ^end, ^more
^more:
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @the_line_may_move(%text: !llvm.ptr, %n: i64, %k: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  llvm.store %null, %slot : !llvm.ptr, !llvm.ptr
  %0 = llvm.call @getline(%slot, %text, %text) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
  %first = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %1 = llvm.call @getline(%slot, %text, %text) : (!llvm.ptr, !llvm.ptr, !llvm.ptr) -> i64
  %c = llvm.load %first : !llvm.ptr -> i8  // expect: use-after-free warning
  %last = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  llvm.call @free(%last) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @new_has_its_own_partner(%text: !llvm.ptr, %n: i64, %k: i32) {
  %0 = llvm.call @_Znam(%n) : (i64) -> !llvm.ptr
  llvm.call @_ZdaPv(%0) : (!llvm.ptr) -> ()
  %1 = llvm.call @_Znam(%n) : (i64) -> !llvm.ptr
  llvm.call @_ZdlPv(%1) : (!llvm.ptr) -> ()  // expect: mismatched-free
  llvm.return
}

llvm.func @the_result_may_say_that_it_was_taken(%text: !llvm.ptr, %n: i64, %k: i32) {
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr  // expect: leak warning
  %taken = llvm.call @submit(%copy) : (!llvm.ptr) -> i1
  llvm.cond_br %taken, ^end, ^more
^more:
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @an_entry_omits_its_result(%text: !llvm.ptr, %n: i64, %k: i32) {
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr  // expect: leak warning
  %0 = llvm.call @pick(%copy) : (!llvm.ptr) -> !llvm.ptr
  llvm.call @free(%0) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func @an_entry_omits_its_slot(%text: !llvm.ptr, %n: i64, %k: i32) {
  %slot = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %copy = llvm.call @strdup(%text) : (!llvm.ptr) -> !llvm.ptr
  llvm.store %copy, %slot : !llvm.ptr, !llvm.ptr
  llvm.call @free(%copy) : (!llvm.ptr) -> ()
  llvm.call @advance(%slot) : (!llvm.ptr) -> ()
  %next = llvm.load %slot : !llvm.ptr -> !llvm.ptr
  %c = llvm.load %next : !llvm.ptr -> i8  // expect: use-after-free warning
  llvm.return
}

func.func @an_address_becomes_an_element(%table: memref<2xindex>) {
  %a = memref.alloc() : memref<f32>  // expect: leak warning
  %address = memref.extract_aligned_pointer_as_index %a : memref<f32> -> index
  linalg.fill ins(%address : index) outs(%table : memref<2xindex>)
  return
}

func.func private @printMemrefF32(memref<*xf32>)

func.func @printing_writes_nothing() -> f32 {
  %a = memref.alloca() : memref<f32>
  %any = memref.cast %a : memref<f32> to memref<*xf32>
  func.call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  %x = memref.load %a[] : memref<f32>  // expect: uninitialized-read
  return %x : f32
}
