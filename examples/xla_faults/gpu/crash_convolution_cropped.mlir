module {
  func.func public @main(%arg: tensor<2x1x1x1xui32>, %arg.1: tensor<1x2x2x1xui32>) -> (tensor<1x1x1x1xui32>) {
    %convolution = "stablehlo.convolution"(%arg.1, %arg) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, window_strides = array<i64: 1, 2>, padding = dense<[[-1, 1], [-1, 0]]> : tensor<2x2xi64>, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 1, 1>, window_reversal = array<i1: false, true>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x2x2x1xui32>, tensor<2x1x1x1xui32>) -> tensor<1x1x1x1xui32>
    return %convolution : tensor<1x1x1x1xui32>
  }
}
