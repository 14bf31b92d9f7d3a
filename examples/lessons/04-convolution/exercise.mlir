// Make y[t] = x[t - 2] + x[t - 1] + x[t].
func.func @main() {
  %x = stablehlo.constant dense<[[[1, 10, 100, 1000]]]> : tensor<1x1x4xi32> // Given.
  %kernel = stablehlo.constant dense<1> : tensor<1x1x3xi32>
  %y = stablehlo.convolution(%x, %kernel)
      dim_numbers = [b, f, 0]x[o, i, 0]->[b, f, 0],
      window = {pad = [[1, 1]]}
      {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
      : (tensor<1x1x4xi32>, tensor<1x1x3xi32>) -> tensor<1x1x4xi32>
  check.expect_eq_const %y, dense<[[[1, 11, 111, 1110]]]> : tensor<1x1x4xi32>
  return
}
