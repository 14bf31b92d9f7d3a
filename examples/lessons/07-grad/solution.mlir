// Forward, y[i, j] = x[i, j] + bias[j]. Given the gradient for y, make the one for the bias.
func.func @main() {
  %of_y = stablehlo.constant dense<[[1.0, 2.0], [30.0, 40.0]]> : tensor<2x2xf32> // Given.
  %zero = stablehlo.constant dense<0.0> : tensor<f32>
  %of_bias = stablehlo.reduce(%of_y init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<2x2xf32>, tensor<f32>) -> tensor<2xf32>
  check.expect_eq_const %of_bias, dense<[31.0, 42.0]> : tensor<2xf32>
  return
}
