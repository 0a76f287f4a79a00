// Tensors have bounds as memrefs do, and no unwritten elements.

func.func @generated(%x: tensor<6xf32>) -> (tensor<5xf32>, tensor<6xf32>) {
  %c1 = arith.constant 1 : index
  %shorter = tensor.generate {
  ^bb0(%i: index):
    %j = arith.addi %i, %c1 : index
    %v = tensor.extract %x[%j] : tensor<6xf32>
    tensor.yield %v : f32
  } : tensor<5xf32>
  %as_long = tensor.generate {
  ^bb0(%i: index):
    %j = arith.addi %i, %c1 : index
    %v = tensor.extract %x[%j] : tensor<6xf32>  // expect: out-of-bounds "on the last trip of the loop at line 11"
    tensor.yield %v : f32
  } : tensor<6xf32>
  return %shorter, %as_long : tensor<5xf32>, tensor<6xf32>
}

func.func @sizes_pass_through_results_and_loops(%n: index, %v: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %empty = tensor.empty(%n) : tensor<?xf32>
  %filled = linalg.fill ins(%v : f32) outs(%empty : tensor<?xf32>) -> tensor<?xf32>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%t = %filled) -> tensor<?xf32> {
    %next = arith.addi %i, %c1 : index
    %u = tensor.insert %v into %t[%i] : tensor<?xf32>
    %w = tensor.insert %v into %u[%next] : tensor<?xf32>  // expect: out-of-bounds
    scf.yield %w : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

func.func @a_loop_may_change_the_size(%n: index, %v: f32) -> (tensor<?xf32>, tensor<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c9 = arith.constant 9 : index
  %short = tensor.empty(%c1) : tensor<?xf32>
  %long = tensor.empty(%c9) : tensor<?xf32>
  %r:2 = scf.for %i = %c0 to %c9 step %c1 iter_args(%a = %short, %b = %long) -> (tensor<?xf32>, tensor<?xf32>) {
    scf.yield %b, %a : tensor<?xf32>, tensor<?xf32>
  }
  %u = tensor.insert %v into %r#0[%c1] : tensor<?xf32>
  return %u, %r#1 : tensor<?xf32>, tensor<?xf32>
}

func.func @tiles(%x: tensor<10xf32>, %y: tensor<12xf32>, %z: tensor<10xf32>) -> (tensor<12xf32>, tensor<10xf32>) {
  %r:2 = scf.forall (%i) = (0) to (12) step (4) shared_outs(%long = %y, %short = %z) -> (tensor<12xf32>, tensor<10xf32>) {
    %whole = tensor.extract_slice %x[%i] [4] [1] : tensor<10xf32> to tensor<4xf32>  // expect: out-of-bounds
    %size = affine.min affine_map<(i) -> (4, 10 - i)>(%i)
    %rest = tensor.extract_slice %x[%i] [%size] [1] : tensor<10xf32> to tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %whole into %long[%i] [4] [1] : tensor<4xf32> into tensor<12xf32>
      tensor.parallel_insert_slice %rest into %short[%i] [%size] [1] : tensor<?xf32> into tensor<10xf32>
      tensor.parallel_insert_slice %whole into %short[%i] [4] [1] : tensor<4xf32> into tensor<10xf32>  // expect: out-of-bounds
    }
  }
  return %r#0, %r#1 : tensor<12xf32>, tensor<10xf32>
}

func.func @static_types(%x: tensor<8xf32>, %k: tensor<3xf32>, %six: tensor<6xf32>, %seven: tensor<7xf32>)
    -> (tensor<6xf32>, tensor<7xf32>, tensor<4xf32>, tensor<4xf32>) {
  %a = linalg.conv_1d ins(%x, %k : tensor<8xf32>, tensor<3xf32>) outs(%six : tensor<6xf32>) -> tensor<6xf32>
  %b = linalg.conv_1d ins(%x, %k : tensor<8xf32>, tensor<3xf32>) outs(%seven : tensor<7xf32>) -> tensor<7xf32>  // expect: out-of-bounds
  %c = tensor.extract_slice %x[1] [4] [2] : tensor<8xf32> to tensor<4xf32>
  %d = tensor.extract_slice %x[2] [4] [2] : tensor<8xf32> to tensor<4xf32>  // expect: out-of-bounds
  return %a, %b, %c, %d : tensor<6xf32>, tensor<7xf32>, tensor<4xf32>, tensor<4xf32>
}

func.func private @sum(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %r = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>  // expect: out-of-bounds
  return %r : tensor<?xf32>
}

func.func @operands_disagree(%x: tensor<4xf32>, %y: tensor<5xf32>) -> tensor<?xf32> {
  %a = tensor.cast %x : tensor<4xf32> to tensor<?xf32>
  %b = tensor.cast %y : tensor<5xf32> to tensor<?xf32>
  %r = call @sum(%a, %b) : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %r : tensor<?xf32>
}

func.func @transfers(%pad: f32) -> (vector<8xf32>, vector<8xf32>) {
  %c4 = arith.constant 4 : index
  %x = tensor.empty() : tensor<10xf32>
  %padded = vector.transfer_read %x[%c4], %pad : tensor<10xf32>, vector<8xf32>
  %promised = vector.transfer_read %x[%c4], %pad {in_bounds = [true]} : tensor<10xf32>, vector<8xf32>  // expect: out-of-bounds
  return %padded, %promised : vector<8xf32>, vector<8xf32>
}
