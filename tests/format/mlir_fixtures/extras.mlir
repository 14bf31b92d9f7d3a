// What only plain bytecode can hold: resources, CHLO, arrays, and ops that the writer does not know.
func.func @main(%x: tensor<2xf32>) -> tensor<2xf32> {
  %w = stablehlo.constant dense_resource<weights> : tensor<2xf32>
  %top:2 = chlo.top_k(%w, k = 1) : tensor<2xf32> -> (tensor<1xf32>, tensor<1xi32>)
  "check.expect_close"(%x, %w) <{max_ulp_difference = 4 : ui64}> : (tensor<2xf32>, tensor<2xf32>) -> ()
  %y = stablehlo.custom_call @kernel(%x) {mhlo.backend_config = {a = array<f32: 0.5>, b = array<i8: -1>,
      c = dense<[1, 2]> : tensor<2xi8>, d, e = @main, f = #other.thing<1>}} : (tensor<2xf32>) -> tensor<2xf32>
  return %y : tensor<2xf32>
}
{-# dialect_resources: {builtin: {weights: "0x400000000000803F000000C0"}} #-}
