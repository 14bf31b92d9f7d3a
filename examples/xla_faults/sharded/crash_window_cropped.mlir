module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<18x4xf32>) -> (tensor<9x7xf32>) {
    %constant = stablehlo.constant dense<0.0> : tensor<f32>
    %reduce_window = "stablehlo.reduce_window"(%arg, %constant) ({
    ^bb0(%arg.1: tensor<f32>, %arg.2: tensor<f32>):
      %add = "stablehlo.add"(%arg.1, %arg.2) : (tensor<f32>, tensor<f32>) -> tensor<f32>
      stablehlo.return %add : tensor<f32>
    }) {window_strides = array<i64: 2, 1>, padding = dense<[[-3, 2], [2, 4]]> : tensor<2x2xi64>, base_dilations = array<i64: 1, 2>, window_dilations = array<i64: 1, 2>, window_dimensions = array<i64: 1, 4>} : (tensor<18x4xf32>, tensor<f32>) -> tensor<9x7xf32>
    %manual_computation = "sdy.manual_computation"(%arg) ({
    ^bb0(%arg.3: tensor<9x1xf32>):
      %collective_permute = "stablehlo.collective_permute"(%arg.3) {source_target_pairs = dense<[[0, 2], [2, 4], [4, 6], [6, 0], [1, 3], [3, 5], [5, 7], [7, 1]]> : tensor<8x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>} : (tensor<9x1xf32>) -> tensor<9x1xf32>
      sdy.return %collective_permute : tensor<9x1xf32>
    }) {in_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=4, "axis1"=2]>, [{"axis1"}, {"axis0"}]>]>, manual_axes = #sdy<manual_axes{"axis0", "axis1"}>, out_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=4, "axis1"=2]>, [{}, {"axis1", "axis0"}]>]>} : (tensor<18x4xf32>) -> tensor<9x8xf32>
    return %reduce_window : tensor<9x7xf32>
  }
}
