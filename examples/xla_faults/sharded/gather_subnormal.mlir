module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3, "axis1"=2]>
  func.func public @main(%arg: tensor<70xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{"axis1"}]>}, %arg.1: tensor<1x1xui16>) -> (tensor<1x1xbf16>) {
    %gather = "stablehlo.gather"(%arg, %arg.1) {dimension_numbers = #stablehlo.gather<collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 2>, slice_sizes = array<i64: 1>} : (tensor<70xbf16>, tensor<1x1xui16>) -> tensor<1x1xbf16>
    return %gather : tensor<1x1xbf16>
  }
}
