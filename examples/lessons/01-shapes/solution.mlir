// Make table[i, j] = a[i] * b[j]. One attribute is wrong.
func.func @main() {
  %a = stablehlo.constant dense<[1, 2, 3]> : tensor<3xi32> // Given.
  %b = stablehlo.constant dense<[1, 10, 100]> : tensor<3xi32> // Given.
  %of_a = stablehlo.broadcast_in_dim %a, dims = [0] : (tensor<3xi32>) -> tensor<3x3xi32>
  %of_b = stablehlo.broadcast_in_dim %b, dims = [1] : (tensor<3xi32>) -> tensor<3x3xi32>
  %table = stablehlo.multiply %of_a, %of_b : tensor<3x3xi32>
  check.expect_eq_const %table, dense<[[1, 10, 100], [2, 20, 200], [3, 30, 300]]> : tensor<3x3xi32>
  return
}
