// The state is two Fibonacci numbers in a row. Give the next two.
func.func @main() {
  %one = stablehlo.constant dense<1> : tensor<i32> // Given.
  %limit = stablehlo.constant dense<100> : tensor<i32>
  %last:2 = stablehlo.while(%a = %one, %b = %one) : tensor<i32>, tensor<i32>
  cond {
    %goes_on = stablehlo.compare LE, %b, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
    stablehlo.return %goes_on : tensor<i1>
  } do {
    %sum = stablehlo.add %a, %b : tensor<i32>
    stablehlo.return %b, %sum : tensor<i32>, tensor<i32>
  }
  check.expect_eq_const %last#1, dense<144> : tensor<i32>
  return
}
