module attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x4x3xui8>, %arg.1: tensor<1x6x1xui8> {mhlo.sharding = "{devices=[1,3,1]2,1,0}"}, %arg.2: tensor<1x2x1xui32>) -> (tensor<1x5x1xui32>) {
    %convolution = "stablehlo.convolution"(%arg, %arg.1) {dimension_numbers = #stablehlo.conv<[b, 0, f]x[0, o, i]->[f, b, 0]>, window_strides = array<i64: 2>, padding = dense<[[-2, -1]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: false>, feature_group_count = 3 : i64, batch_group_count = 1 : i64} : (tensor<1x4x3xui8>, tensor<1x6x1xui8>) -> tensor<6x1x1xui32>
    %convolution.1 = "stablehlo.convolution"(%convolution, %arg.2) {dimension_numbers = #stablehlo.conv<[0, b, f]x[i, 0, o]->[f, 0, b]>, window_strides = array<i64: 1>, padding = dense<[[0, 0]]> : tensor<1x2xi64>, lhs_dilation = array<i64: 1>, rhs_dilation = array<i64: 1>, window_reversal = array<i1: true>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<6x1x1xui32>, tensor<1x2x1xui32>) -> tensor<1x5x1xui32>
    return %convolution.1 : tensor<1x5x1xui32>
  }
}
