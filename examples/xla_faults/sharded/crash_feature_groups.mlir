module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=2, "axis1"=2]>
  func.func public @main(%arg: tensor<1x1x1x1x2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}, {}, {"axis0"}]>}, %arg.1: tensor<1x1x1x1x2xf32>) -> (tensor<1x1x1x1x2xf32>) {
    %convolution = "stablehlo.convolution"(%arg.1, %arg) {dimension_numbers = #stablehlo.conv<[b, 0, 1, 2, f]x[0, 1, 2, i, o]->[b, 0, 1, 2, f]>, window_strides = array<i64: 1, 1, 1>, padding = dense<[[0, 0], [0, 0], [0, 0]]> : tensor<3x2xi64>, lhs_dilation = array<i64: 1, 1, 1>, rhs_dilation = array<i64: 1, 1, 1>, window_reversal = array<i1: false, false, false>, feature_group_count = 2 : i64, batch_group_count = 1 : i64} : (tensor<1x1x1x1x2xf32>, tensor<1x1x1x1x2xf32>) -> tensor<1x1x1x1x2xf32>
    return %convolution : tensor<1x1x1x1x2xf32>
  }
}
