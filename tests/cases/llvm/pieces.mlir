// Pointers that are moved or cleared byte by byte, and one object that a callee knows by two names.

llvm.func @malloc(i64) -> !llvm.ptr
llvm.func @free(!llvm.ptr)

llvm.func internal @copy(%to: !llvm.ptr, %from: !llvm.ptr, %count: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %count step %c1 {
    %at = arith.index_cast %i : index to i64
    %source = llvm.getelementptr %from[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %target = llvm.getelementptr %to[%at] : (!llvm.ptr, i64) -> !llvm.ptr, i8
    %byte = llvm.load %source : !llvm.ptr -> i8
    llvm.store %byte, %target : i8, !llvm.ptr
  }
  llvm.return
}

llvm.func @freed_through_its_copy(%n: i64, %count: index) {
  %one = llvm.mlir.constant(1 : i64) : i64
  %null = llvm.mlir.zero : !llvm.ptr
  %first = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %second = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %apart = llvm.alloca %one x !llvm.ptr : (i64) -> !llvm.ptr
  %block = llvm.call @malloc(%n) : (i64) -> !llvm.ptr
  %other = llvm.call @malloc(%n) : (i64) -> !llvm.ptr  // expect: leak
  llvm.store %block, %first : !llvm.ptr, !llvm.ptr
  llvm.store %other, %apart : !llvm.ptr, !llvm.ptr
  llvm.store %null, %second : !llvm.ptr, !llvm.ptr
  llvm.call @copy(%second, %first, %count) : (!llvm.ptr, !llvm.ptr, index) -> ()
  %copied = llvm.load %second : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %copied : i64, !llvm.ptr
  llvm.call @free(%copied) : (!llvm.ptr) -> ()
  llvm.return
}

llvm.func internal @set_both(%first: !llvm.ptr, %second: !llvm.ptr, %a: i64, %b: i64) -> i64 {
  llvm.store %a, %first : i64, !llvm.ptr
  llvm.store %b, %second : i64, !llvm.ptr
  %held = llvm.load %first : !llvm.ptr -> i64
  llvm.return %held : i64
}

llvm.func @the_later_store_counts() {
  %one = llvm.mlir.constant(1 : i64) : i64
  %five = llvm.mlir.constant(5 : i64) : i64
  %number = llvm.alloca %one x i64 : (i64) -> !llvm.ptr
  %array = llvm.alloca %five x i64 : (i64) -> !llvm.ptr
  %0 = llvm.call @set_both(%number, %number, %five, %one) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
  %inside = llvm.getelementptr %array[%0] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %one, %inside : i64, !llvm.ptr
  %1 = llvm.call @set_both(%number, %number, %one, %five) : (!llvm.ptr, !llvm.ptr, i64, i64) -> i64
  %outside = llvm.getelementptr %array[%1] : (!llvm.ptr, i64) -> !llvm.ptr, i64
  llvm.store %one, %outside : i64, !llvm.ptr  // expect: out-of-bounds
  llvm.return
}

// Only the last way leaves the second member null.
llvm.func @written_in_other_ways(%n: i64, %other: !llvm.ptr, %pair: vector<2x!llvm.ptr>, %way: i32) {
  %null = llvm.mlir.zero : !llvm.ptr
  %record = llvm.alloca %n x !llvm.ptr : (i64) -> !llvm.ptr
  %second = llvm.getelementptr %record[1] : (!llvm.ptr) -> !llvm.ptr, !llvm.ptr
  llvm.store %null, %second : !llvm.ptr, !llvm.ptr
  llvm.switch %way : i32, ^untouched [0: ^shuffled, 1: ^exchanged]
^shuffled:
  %swapped = llvm.shufflevector %pair, %pair [1, 0] : vector<2x!llvm.ptr>
  llvm.store %swapped, %record : vector<2x!llvm.ptr>, !llvm.ptr
  %0 = llvm.load %second : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %0 : i64, !llvm.ptr
  llvm.return
^exchanged:
  %old = llvm.atomicrmw xchg %second, %other seq_cst : !llvm.ptr, !llvm.ptr
  %1 = llvm.load %second : !llvm.ptr -> !llvm.ptr
  llvm.store %n, %1 : i64, !llvm.ptr
  llvm.return
^untouched:
  %2 = llvm.load %second : !llvm.ptr -> !llvm.ptr
  llvm.call %2() : !llvm.ptr, () -> ()  // expect: null-dereference
  llvm.return
}
