#Packed = #sparse_tensor.encoding<{ map = (i) -> (i : compressed) }>
#Narrow = #sparse_tensor.encoding<{ map = (i) -> (i : compressed), crdWidth = 8 }>
!Sparse = tensor<8xf64, #Packed>

func.func @only_sparse_storage_must_go(%dense: tensor<8xf64>) {
  %s = sparse_tensor.convert %dense : tensor<8xf64> to !Sparse
  %t = sparse_tensor.convert %s : !Sparse to tensor<8xf64, #Narrow>  // expect: leak
  %back = sparse_tensor.convert %s : !Sparse to tensor<8xf64>
  %scratch = bufferization.alloc_tensor() : tensor<8xf64>
  sparse_tensor.print %t : tensor<8xf64, #Narrow>
  bufferization.dealloc_tensor %s : !Sparse
  return
}

func.func @the_same_encoding_folds_away(%file: !llvm.ptr) {
  %s = sparse_tensor.new %file : !llvm.ptr to !Sparse
  %same = sparse_tensor.convert %s : !Sparse to !Sparse
  %any_size = sparse_tensor.convert %s : !Sparse to tensor<?xf64, #Packed>
  bufferization.dealloc_tensor %any_size : tensor<?xf64, #Packed>
  return
}

func.func @views(%file: !llvm.ptr, %i: index) -> f64 {
  %s = sparse_tensor.new %file : !llvm.ptr to !Sparse
  %values = sparse_tensor.values %s : !Sparse to memref<?xf64>
  bufferization.dealloc_tensor %s : !Sparse
  %count = sparse_tensor.number_of_entries %s : !Sparse  // expect: use-after-free
  %x = memref.load %values[%i] : memref<?xf64>  // expect: use-after-free
  bufferization.dealloc_tensor %s : !Sparse  // expect: double-free
  return %x : f64
}

func.func @filled_in_place(%x: f64, %i: index, %n: index) -> !Sparse {
  %empty = bufferization.alloc_tensor() : !Sparse
  %full = scf.for %j = %i to %n step %i iter_args(%t = %empty) -> !Sparse {
    %more = tensor.insert %x into %t[%j] : !Sparse
    scf.yield %more : !Sparse
  }
  %done = sparse_tensor.load %full hasInserts : !Sparse
  return %done : !Sparse
}

func.func @computed_in_place(%a: !Sparse, %release: i1) {
  %out = bufferization.alloc_tensor() : !Sparse  // expect: leak "when %release is false"
  %sum = linalg.add ins(%a, %a : !Sparse, !Sparse) outs(%out : !Sparse) -> !Sparse
  scf.if %release {
    bufferization.dealloc_tensor %sum : !Sparse
  }
  return
}

func.func @released_by_the_caller(%x: f64, %i: index) {
  %s = call @filled_in_place(%x, %i, %i) : (f64, index, index) -> !Sparse
  %t = call @filled_in_place(%x, %i, %i) : (f64, index, index) -> !Sparse  // expect: leak
  bufferization.dealloc_tensor %s : !Sparse
  return
}
