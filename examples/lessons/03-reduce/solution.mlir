// Make the product of each column. The init value and the region are both wrong.
func.func @main() {
  %x = stablehlo.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32> // Given.
  %init = stablehlo.constant dense<1> : tensor<i32>
  %products = stablehlo.reduce(%x init: %init) applies stablehlo.multiply across dimensions = [0]
      : (tensor<2x3xi32>, tensor<i32>) -> tensor<3xi32>
  check.expect_eq_const %products, dense<[4, 10, 18]> : tensor<3xi32>
  return
}
