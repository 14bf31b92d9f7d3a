// Its parameters have names that C cannot take as they are.
func.func @main(%a: tensor<3xi32> loc("int"), %b: tensor<3xi32> loc("params['W']")) -> tensor<3xi32> {
  %c = stablehlo.constant dense<[3, 4, 3]> : tensor<3xi32>
  %0 = stablehlo.add %a, %b : tensor<3xi32>
  %1 = stablehlo.reverse %c, dims = [0] : tensor<3xi32>
  %2 = stablehlo.multiply %0, %1 : tensor<3xi32>
  return %2 : tensor<3xi32>
}
