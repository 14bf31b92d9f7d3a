// Make table[:, indices]. As it stands, this is table[indices]; four attributes must change.
func.func @main() {
  %table = stablehlo.constant dense<[[0, 1, 2], [10, 11, 12], [20, 21, 22]]> : tensor<3x3xi32> // Given.
  %indices = stablehlo.constant dense<[[2], [0], [2]]> : tensor<3x1xi32> // Given.
  %picked = "stablehlo.gather"(%table, %indices) {
    dimension_numbers = #stablehlo.gather<
      offset_dims = [0], collapsed_slice_dims = [1], start_index_map = [1], index_vector_dim = 1>,
    slice_sizes = array<i64: 3, 1>
  } : (tensor<3x3xi32>, tensor<3x1xi32>) -> tensor<3x3xi32>
  check.expect_eq_const %picked, dense<[[2, 0, 2], [12, 10, 12], [22, 20, 22]]> : tensor<3x3xi32>
  return
}
