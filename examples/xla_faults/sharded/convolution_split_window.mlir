module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3, "axis1"=2]>
  func.func public @main(%arg: tensor<1x1x2x1x1xf32> {sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {"axis1"}, {}, {}]>}, %arg.1: tensor<1x2x1x2x1xf32> {mhlo.layout_mode = "{0,1,2,4,3}", sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}, {"axis1"}, {}]>}, %arg.2: tensor<1x1x1x2x1xf32>) -> (tensor<1x2x1x2x1xf32>) {
    %convolution = "stablehlo.convolution"(%arg.2, %arg) {dimension_numbers = #stablehlo.conv<[b, 0, 1, 2, f]x[0, 1, 2, i, o]->[b, 0, 1, 2, f]>, window_strides = array<i64: 1, 3, 1>, padding = dense<[[1, 0], [0, 2], [0, 1]]> : tensor<3x2xi64>, lhs_dilation = array<i64: 1, 1, 1>, rhs_dilation = array<i64: 1, 2, 1>, window_reversal = array<i1: false, false, false>, feature_group_count = 1 : i64, batch_group_count = 1 : i64} : (tensor<1x1x1x2x1xf32>, tensor<1x1x2x1x1xf32>) -> tensor<1x2x1x2x1xf32>
    %divide = "stablehlo.divide"(%convolution, %arg.1) : (tensor<1x2x1x2x1xf32>, tensor<1x2x1x2x1xf32>) -> tensor<1x2x1x2x1xf32>
    return %divide : tensor<1x2x1x2x1xf32>
  }
}
