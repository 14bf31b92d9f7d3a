module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=2, "axis1"=2], device_ids=[3, 2, 1, 0]>
  func.func public @main(%arg: tensor<1x1x38xbf16>, %arg.1: tensor<1x1x76xbf16> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"axis1", "axis0"}]>}) -> (tensor<1x1x76xf32>) {
    %convolution = "stablehlo.convolution"(%arg, %arg.1) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: false>, feature_group_count = 38 : i64, batch_group_count = 1 : i64} : (tensor<1x1x38xbf16>, tensor<1x1x76xbf16>) -> tensor<1x1x76xf32>
    return %convolution : tensor<1x1x76xf32>
  }
}
