module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=2, "axis1"=2]>
  func.func public @main(%arg: tensor<1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"axis1", "axis0"}]>}) -> (tensor<1xf32>) {
    %constant = stablehlo.constant dense<0.0> : tensor<f32>
    %pad = "stablehlo.pad"(%arg, %constant) {edge_padding_low = array<i64: -1>, edge_padding_high = array<i64: 1>, interior_padding = array<i64: 1>} : (tensor<1xf32>, tensor<f32>) -> tensor<1xf32>
    return %pad : tensor<1xf32>
  }
}
