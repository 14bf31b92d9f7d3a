module {
  func.func public @main(%arg: tensor<2xi8>, %arg.1: tensor<2xi32>) -> (tensor<2xi8>) {
    %convert = "stablehlo.convert"(%arg.1) : (tensor<2xi32>) -> tensor<2xi8>
    %or = "stablehlo.or"(%convert, %arg) : (tensor<2xi8>, tensor<2xi8>) -> tensor<2xi8>
    return %or : tensor<2xi8>
  }
}
