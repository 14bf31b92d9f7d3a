// The mean of a and b is 40960, but this gives infinity. Stay in f16.
func.func @main() {
  %a = stablehlo.constant dense<32768.0> : tensor<f16> // Given.
  %b = stablehlo.constant dense<49152.0> : tensor<f16> // Given.
  %half = stablehlo.constant dense<0.5> : tensor<f16>
  %sum = stablehlo.add %a, %b : tensor<f16>
  %mean = stablehlo.multiply %sum, %half : tensor<f16>
  check.expect_eq_const %mean, dense<40960.0> : tensor<f16>
  return
}
