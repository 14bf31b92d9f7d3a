module {
  func.func public @main(%arg: tensor<1x2x1x1x1x1x1xf32>, %arg.1: tensor<1x2x1x1x1x1x1xf32>) -> (tensor<1x1x1x1x1x1x2xf32>) {
    %convolution = "stablehlo.convolution"(%arg.1, %arg) {dimension_numbers = #stablehlo.conv<[4, 3, 1, 0, 2, f, b]x[4, 0, 2, 3, 1, o, i]->[b, 4, 3, 0, 1, f, 2]>, window_strides = array<i64: 2, 1, 2, 1, 2>, padding = dense<[[2, 0], [0, 0], [1, 2], [-1, -1], [0, 1]]> : tensor<5x2xi64>, lhs_dilation = array<i64: 2, 1, 1, 2, 1>, rhs_dilation = array<i64: 2, 1, 1, 2, 1>, window_reversal = array<i1: false, true, false, false, false>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x2x1x1x1x1x1xf32>, tensor<1x2x1x1x1x1x1xf32>) -> tensor<1x1x1x1x1x1x2xf32>
    return %convolution : tensor<1x1x1x1x1x1x2xf32>
  }
}
