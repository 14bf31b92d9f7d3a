module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<2x4xf32> {mhlo.sharding = "{devices=[2,2]0,1,2,3}"}) -> (tensor<2x1xf32>) {
    %round_nearest_afz = "stablehlo.round_nearest_afz"(%arg) : (tensor<2x4xf32>) -> tensor<2x4xf32>
    %slice = "stablehlo.slice"(%round_nearest_afz) {start_indices = array<i64: 0, 2>, limit_indices = array<i64: 2, 3>, strides = array<i64: 1, 1>} : (tensor<2x4xf32>) -> tensor<2x1xf32>
    return %slice : tensor<2x1xf32>
  }
}
