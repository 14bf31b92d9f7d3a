module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x3xf32>, %arg.1: tensor<1x3xf32>) -> (tensor<1x3xf32> {mhlo.layout_mode = "{0,1}", mhlo.sharding = "{devices=[4,2]0,4,1,5,2,6,3,7}"}) {
    %constant = stablehlo.constant dense<0.0> : tensor<f32>
    %select_and_scatter = "stablehlo.select_and_scatter"(%arg, %arg.1, %constant) ({
    ^bb0(%arg.2: tensor<f32>, %arg.3: tensor<f32>):
      %compare = "stablehlo.compare"(%arg.2, %arg.3) {comparison_direction = #stablehlo<comparison_direction LE>} : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %compare : tensor<i1>
    }, {
    ^bb0(%arg.4: tensor<f32>, %arg.5: tensor<f32>):
      %add = "stablehlo.add"(%arg.4, %arg.5) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      stablehlo.return %add : tensor<f32>
    }) {window_strides = array<i64: 1, 1>, padding = dense<[[0, 0], [1, 1]]> : tensor<2x2xi64>, window_dimensions = array<i64: 1, 3>} : (tensor<1x3xf32>, tensor<1x3xf32>, tensor<f32>) -> tensor<1x3xf32>
    return %select_and_scatter : tensor<1x3xf32>
  }
}
