module attributes {mhlo.num_partitions = 2 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x2x2x3xf32>) -> (tensor<1x1x2x1xf32> {mhlo.layout_mode = "{3,1,2,0}", mhlo.sharding = "{devices=[1,1,2,1]0,1}"}) {
    %constant = stablehlo.constant dense<0.0> : tensor<f32>
    %reduce_window = "stablehlo.reduce_window"(%arg, %constant) ({
    ^bb0(%arg.1: tensor<f32>, %arg.2: tensor<f32>):
      %add = "stablehlo.add"(%arg.1, %arg.2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      stablehlo.return %add : tensor<f32>
    }) {window_strides = array<i64: 1, 1, 1, 2>, padding = dense<[[0, 0], [-2, 1], [0, 0], [-1, -1]]> : tensor<4x2xi64>, base_dilations = array<i64: 1, 1, 1, 1>, window_dilations = array<i64: 1, 1, 1, 2>, window_dimensions = array<i64: 1, 1, 1, 1>, mhlo.sharding = "{devices=[1,2,1,1]0,1}"} : (tensor<1x2x2x3xf32>, tensor<f32>) -> tensor<1x1x2x1xf32>
    return %reduce_window : tensor<1x1x2x1xf32>
  }
}
