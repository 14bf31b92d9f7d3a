module {
  func.func public @main(%arg: tensor<1x1x1xi8>) -> (tensor<1x2x1xi8>) {
    %constant = stablehlo.constant dense<-44> : tensor<2x1x1xi8>
    %convolution = "stablehlo.convolution"(%arg, %constant) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>, window_strides = array<i64: 1>, padding = dense<[[1, 1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: false>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x1x1xi8>, tensor<2x1x1xi8>) -> tensor<1x2x1xi8>
    return %convolution : tensor<1x2x1xi8>
  }
}
