// A variable may be written by another name. The buffer then leaks only on a guess.
!P = !llvm.ptr
llvm.func @malloc(i64) -> !P
llvm.func @free(!P)
llvm.func @printf(!P, ...) -> i32
llvm.func @watch(!P) -> !P
llvm.func @run()
llvm.mlir.global internal constant @counted("ab%n\00")
llvm.mlir.global internal @plain(0 : i32) : i32
llvm.mlir.global internal @listed(0 : i32) : i32
llvm.mlir.global internal @entered(0 : i32) : i32
llvm.mlir.global internal @named_twice(0 : i32) : i32
llvm.mlir.global internal @entry() : !P
llvm.mlir.global internal @table() : !P {
  %0 = llvm.mlir.addressof @listed : !P
  llvm.return %0 : !P
}
llvm.mlir.alias internal @second_name : i32 {
  %0 = llvm.mlir.addressof @named_twice : !P
  llvm.return %0 : !P
}

llvm.func internal @make() -> !P {
  %size = llvm.mlir.constant(4 : i64) : i64
  %p = llvm.call @malloc(%size) : (i64) -> !P
  llvm.return %p : !P
}

llvm.func internal @free_if(%p: !P, %wanted: i1) {
  llvm.cond_br %wanted, ^free, ^end
^free:
  llvm.call @free(%p) : (!P) -> ()
  llvm.br ^end
^end:
  llvm.return
}

llvm.func @enter() {
  %holder = llvm.mlir.addressof @entry : !P
  %address = llvm.mlir.addressof @entered : !P
  llvm.store %address, %holder : !P, !P
  llvm.return
}

llvm.func @never_lent() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  llvm.store %zero, %slot : i32, !P
  llvm.call @run() : () -> ()
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @lent_before() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  %0 = llvm.call @watch(%slot) : (!P) -> !P
  llvm.store %zero, %slot : i32, !P
  llvm.call @run() : () -> ()
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @given_back() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  %other = llvm.call @watch(%slot) : (!P) -> !P
  llvm.store %zero, %slot : i32, !P
  llvm.store %one, %other : i32, !P
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @in_no_table() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak
  %slot = llvm.mlir.addressof @plain : !P
  llvm.store %zero, %slot : i32, !P
  %holder = llvm.mlir.addressof @table : !P
  %other = llvm.load %holder : !P -> !P
  llvm.store %one, %other : i32, !P
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @in_a_table() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.mlir.addressof @listed : !P
  llvm.store %zero, %slot : i32, !P
  %holder = llvm.mlir.addressof @table : !P
  %other = llvm.load %holder : !P -> !P
  llvm.store %one, %other : i32, !P
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @entered_elsewhere() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.mlir.addressof @entered : !P
  llvm.store %zero, %slot : i32, !P
  %holder = llvm.mlir.addressof @entry : !P
  %other = llvm.load %holder : !P -> !P
  llvm.store %one, %other : i32, !P
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @through_an_alias() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.mlir.addressof @named_twice : !P
  llvm.store %zero, %slot : i32, !P
  %other = llvm.mlir.addressof @second_name : !P
  llvm.store %one, %other : i32, !P
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @counted_by_printf() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  llvm.store %zero, %slot : i32, !P
  %format = llvm.mlir.addressof @counted : !P
  %0 = llvm.call @printf(%format, %slot) vararg(!llvm.func<i32 (ptr, ...)>) : (!P, !P) -> i32
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @scattered() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  llvm.store %zero, %slot : i32, !P
  %at = llvm.mlir.constant(dense<0> : vector<1xi32>) : vector<1xi32>
  %ones = llvm.mlir.constant(dense<1> : vector<1xi32>) : vector<1xi32>
  %all = llvm.mlir.constant(dense<true> : vector<1xi1>) : vector<1xi1>
  %lanes = llvm.getelementptr %slot[%at] : (!P, vector<1xi32>) -> vector<1x!llvm.ptr>, i32
  llvm.intr.masked.scatter %ones, %lanes, %all {alignment = 4 : i32} : vector<1xi32>, vector<1xi1> into vector<1x!llvm.ptr>
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @read_as_a_float() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  llvm.store %zero, %slot : i32, !P
  %unit = llvm.mlir.constant(1.0 : f32) : f32
  %bits = llvm.mlir.constant(1065353216 : i32) : i32
  llvm.store %bits, %slot : i32, !P
  %x = llvm.load %slot : !P -> f32
  %set = llvm.fcmp "oeq" %x, %unit : f32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}

llvm.func @a_buffer_in_a_lent_slot() {
  %one = llvm.mlir.constant(1 : i32) : i32
  %slot = llvm.alloca %one x !P : (i32) -> !P
  %0 = llvm.call @watch(%slot) : (!P) -> !P
  %p = llvm.call @make() : () -> !P
  llvm.store %p, %slot : !P, !P
  llvm.call @run() : () -> ()
  llvm.return
}

llvm.func @a_byte_of_a_word(%data: !P) {
  %zero = llvm.mlir.constant(0 : i32) : i32
  %none = llvm.mlir.constant(0 : i8) : i8
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %word = llvm.load %data : !P -> i32
  %byte = llvm.load %data : !P -> i8
  %some = llvm.icmp "ne" %word, %zero : i32
  %clear = llvm.icmp "eq" %byte, %none : i8
  %always = llvm.or %some, %clear : i1
  llvm.call @free_if(%p, %always) : (!P, i1) -> ()
  llvm.return
}

llvm.func @cleared_word_by_word(%at: i64) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i64) : i64
  %slot = llvm.alloca %one x !P : (i32) -> !P
  %p = llvm.call @make() : () -> !P
  llvm.store %p, %slot : !P, !P
  llvm.call @free(%p) : (!P) -> ()
  %first = llvm.xor %at, %at : i64
  %word = llvm.getelementptr %slot[%first] : (!P, i64) -> !P, i64
  llvm.store %zero, %word : i64, !P
  %null = llvm.load %slot : !P -> !P
  llvm.call @free(%null) : (!P) -> ()
  llvm.return
}

llvm.func internal @free_if_last(%p: !P, %count: i16) {
  %one = llvm.mlir.constant(1 : i16) : i16
  %zero = llvm.mlir.constant(0 : i16) : i16
  %left = llvm.sub %count, %one : i16
  %is_last = llvm.icmp "eq" %left, %zero : i16
  llvm.call @free_if(%p, %is_last) : (!P, i1) -> ()
  llvm.return
}

llvm.func @a_short_count_that_is_not_followed() {
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.mlir.addressof @listed : !P
  %count = llvm.load %slot : !P -> i16
  llvm.call @free_if_last(%p, %count) : (!P, i16) -> ()
  llvm.return
}

llvm.func @memrefCopy(i64, !P, !P)

llvm.func @copied_by_descriptor(%source: !P) {
  %one = llvm.mlir.constant(1 : i32) : i32
  %zero = llvm.mlir.constant(0 : i32) : i32
  %p = llvm.call @make() : () -> !P  // expect: leak warning
  %slot = llvm.alloca %one x i32 : (i32) -> !P
  llvm.store %zero, %slot : i32, !P
  %size = llvm.mlir.constant(4 : i64) : i64
  %ranked = llvm.alloca %one x !llvm.array<3 x ptr> : (i32) -> !P
  %aligned = llvm.getelementptr %ranked[1] : (!P) -> !P, !P
  llvm.store %slot, %aligned : !P, !P
  %target = llvm.alloca %one x !llvm.array<2 x ptr> : (i32) -> !P
  %inner = llvm.getelementptr %target[1] : (!P) -> !P, !P
  llvm.store %ranked, %inner : !P, !P
  llvm.call @memrefCopy(%size, %source, %target) : (i64, !P, !P) -> ()
  %n = llvm.load %slot : !P -> i32
  %set = llvm.icmp "ne" %n, %zero : i32
  llvm.call @free_if(%p, %set) : (!P, i1) -> ()
  llvm.return
}
