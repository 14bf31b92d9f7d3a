module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x4xui8>, %arg.1: tensor<1x1x1xf32>) -> (tensor<1x1x1x1xf32> {mhlo.layout_mode = "{1,2,3,0}", mhlo.sharding = "{devices=[1,1,2,2]3,1,2,0}"}, tensor<1x1xf32>) {
    %broadcast_in_dim = "stablehlo.broadcast_in_dim"(%arg.1) {broadcast_dimensions = array<i64: 3, 2, 0>} : (tensor<1x1x1xf32>) -> tensor<1x1x1x1xf32>
    %gather = "stablehlo.gather"(%broadcast_in_dim, %arg) {dimension_numbers = #stablehlo.gather<offset_dims = [1], collapsed_slice_dims = [1, 2, 3], start_index_map = [0, 1, 2, 3], index_vector_dim = 1>, slice_sizes = array<i64: 1, 1, 1, 1>} : (tensor<1x1x1x1xf32>, tensor<1x4xui8>) -> tensor<1x1xf32>
    return %broadcast_in_dim, %gather : tensor<1x1x1x1xf32>, tensor<1x1xf32>
  }
}
