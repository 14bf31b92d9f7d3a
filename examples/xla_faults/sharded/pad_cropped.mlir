module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3, "axis1"=2]>
  func.func public @main(%arg: tensor<1x3x1x3xf32>) -> (tensor<4x4x1x3xf32> {mhlo.layout_mode = "{3,1,0,2}", sdy.sharding = #sdy.sharding<@mesh, [{}, {"axis1"}, {}, {"axis0"}]>}) {
    %constant = stablehlo.constant dense<0.0> : tensor<f32>
    %pad = "stablehlo.pad"(%arg, %constant) {edge_padding_low = array<i64: 2, 0, 0, 0>, edge_padding_high = array<i64: 1, -1, 0, 0>, interior_padding = array<i64: 2, 1, 0, 0>} : (tensor<1x3x1x3xf32>, tensor<f32>) -> tensor<4x4x1x3xf32>
    return %pad : tensor<4x4x1x3xf32>
  }
}
