module {
  func.func public @main(%arg: tensor<1x2xf32>, %arg.1: tensor<2x2x2xf32>, %arg.2: tensor<2xi32>) -> (tensor<1x2xf32>) {
    %ragged_dot = "chlo.ragged_dot"(%arg, %arg.1, %arg.2) {ragged_dot_dimension_numbers = #chlo.ragged_dot<lhs_batching_dimensions = [], rhs_batching_dimensions = [], lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]>} : (tensor<1x2xf32>, tensor<2x2x2xf32>, tensor<2xi32>) -> tensor<1x2xf32>
    return %ragged_dot : tensor<1x2xf32>
  }
}
