module {
  func.func public @main(%arg: tensor<1x1x6x3xf32>) -> (tensor<1x1x1x5xf32>) {
    %constant = stablehlo.constant dense<-0.83075124> : tensor<1x5x3x5xf32>
    %convolution = "stablehlo.convolution"(%arg, %constant) {dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, window_strides = array<i64: 2, 2>, padding = dense<[[0, 1], [3, 0]]> : tensor<2x2xi64>, lhs_dilation = array<i64: 1, 1>, rhs_dilation = array<i64: 2, 2>, window_reversal = array<i1: false, false>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x1x6x3xf32>, tensor<1x5x3x5xf32>) -> tensor<1x1x1x5xf32>
    return %convolution : tensor<1x1x1x5xf32>
  }
}
