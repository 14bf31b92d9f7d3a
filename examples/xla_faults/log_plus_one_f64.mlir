module {
  func.func public @main(%arg: tensor<1x1xf64>) -> (tensor<1x1xf64>) {
    %log_plus_one = "stablehlo.log_plus_one"(%arg) : (tensor<1x1xf64>) -> tensor<1x1xf64>
    return %log_plus_one : tensor<1x1xf64>
  }
}
