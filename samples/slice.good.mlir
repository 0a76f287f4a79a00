// The last slice takes only what is left.
func.func @negate(%values: tensor<100xf32>) -> tensor<100xf32> {
  %result = scf.forall (%i) = (0) to (100) step (32) shared_outs(%out = %values) -> tensor<100xf32> {
    %size = affine.min affine_map<(i) -> (32, 100 - i)>(%i)
    %tile = tensor.extract_slice %out[%i] [%size] [1] : tensor<100xf32> to tensor<?xf32>
    %negated = linalg.negf ins(%tile : tensor<?xf32>) outs(%tile : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %negated into %out[%i] [%size] [1] : tensor<?xf32> into tensor<100xf32>
    }
  }
  return %result : tensor<100xf32>
}
