module {
  func.func public @main(%arg: tensor<1x1x1xcomplex<f32>>) -> (tensor<1x1x1xf32>) {
    %abs = "stablehlo.abs"(%arg) : (tensor<1x1x1xcomplex<f32>>) -> tensor<1x1x1xf32>
    return %abs : tensor<1x1x1xf32>
  }
}
