module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=4]>
  func.func public @main(%arg: tensor<1xi8>, %arg.1: tensor<1x1xf32>) -> (tensor<1x1x8xf32> {mhlo.layout_mode = "{0,2,1}", sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"axis0"}]>}) {
    %constant = stablehlo.constant dense<[[[1.302996, -1.3271687, 0.10563015, 1.2627753, -1.2463629, 1.6151537, 1.9513042, 0.42080623]]]> : tensor<1x1x8xf32>
    %scatter = "stablehlo.scatter"(%constant, %arg, %arg.1) ({
    ^bb0(%arg.2: tensor<f32>, %arg.3: tensor<f32>):
      stablehlo.return %arg.3 : tensor<f32>
    }) {scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [0], inserted_window_dims = [2], input_batching_dims = [1], scatter_indices_batching_dims = [0], scatter_dims_to_operand_dims = [2], index_vector_dim = 1>} : (tensor<1x1x8xf32>, tensor<1xi8>, tensor<1x1xf32>) -> tensor<1x1x8xf32>
    return %scatter : tensor<1x1x8xf32>
  }
}
