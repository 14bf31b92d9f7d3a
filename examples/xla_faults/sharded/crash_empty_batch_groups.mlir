module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x4x0xf32>, %arg.1: tensor<2x1x0xf32>) -> (tensor<2x1x2xf32>) {
    %convolution = "stablehlo.convolution"(%arg, %arg.1) {dimension_numbers = #stablehlo.conv<[0, b, f]x[o, 0, i]->[b, 0, f]>, window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: false>, feature_group_count = 1 : i64, batch_group_count = 2 : i64, mhlo.sharding = "{devices=[2,1,2]0,1,2,3}"} : (tensor<1x4x0xf32>, tensor<2x1x0xf32>) -> tensor<2x1x2xf32>
    return %convolution : tensor<2x1x2xf32>
  }
}
