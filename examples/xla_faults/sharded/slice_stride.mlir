module attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3]>
  func.func public @main(%arg: tensor<1x3x1x1xi32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {"axis0"}, {}, {}]>}) -> (tensor<1x1x1x1xi32>) {
    %slice = "stablehlo.slice"(%arg) {start_indices = array<i64: 0, 2, 0, 0>, limit_indices = array<i64: 1, 3, 1, 1>, strides = array<i64: 1, 3, 1, 1>} : (tensor<1x3x1x1xi32>) -> tensor<1x1x1x1xi32>
    return %slice : tensor<1x1x1x1xi32>
  }
}
