// Make scores = q @ k.T: each row of q with each row of k.
func.func @main() {
  %q = stablehlo.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32> // Given.
  %k = stablehlo.constant dense<[[10, 1], [0, 100]]> : tensor<2x2xi32> // Given.
  %scores = stablehlo.dot_general %q, %k, contracting_dims = [1] x [1]
      : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  check.expect_eq_const %scores, dense<[[12, 200], [34, 400]]> : tensor<2x2xi32>
  return
}
