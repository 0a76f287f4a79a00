// The last slice takes 32 elements where 4 are left.
func.func @negate(%values: tensor<100xf32>) -> tensor<100xf32> {
  %result = scf.forall (%i) = (0) to (100) step (32) shared_outs(%out = %values) -> tensor<100xf32> {
    %tile = tensor.extract_slice %out[%i] [32] [1] : tensor<100xf32> to tensor<32xf32>
    %negated = linalg.negf ins(%tile : tensor<32xf32>) outs(%tile : tensor<32xf32>) -> tensor<32xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %negated into %out[%i] [32] [1] : tensor<32xf32> into tensor<100xf32>
    }
  }
  return %result : tensor<100xf32>
}
