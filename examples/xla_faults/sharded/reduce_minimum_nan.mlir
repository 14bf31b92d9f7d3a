module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=2, "axis1"=2]>
  func.func public @main(%arg: tensor<1x2xf64>) -> (tensor<2x1xf64> {sdy.sharding = #sdy.sharding<@mesh, [{"axis0"}, {}]>}, tensor<1xf64>) {
    %transpose = "stablehlo.transpose"(%arg) {permutation = array<i64: 1, 0>} : (tensor<1x2xf64>) -> tensor<2x1xf64>
    %constant = stablehlo.constant dense<0x7ff0000000000000> : tensor<f64>
    %reduce = "stablehlo.reduce"(%transpose, %constant) ({
    ^bb0(%arg.1: tensor<f64>, %arg.2: tensor<f64>):
      %minimum = "stablehlo.minimum"(%arg.1, %arg.2) : (tensor<f64>, tensor<f64>) -> tensor<f64>
      stablehlo.return %minimum : tensor<f64>
    }) {dimensions = array<i64: 0>} : (tensor<2x1xf64>, tensor<f64>) -> tensor<1xf64>
    return %transpose, %reduce : tensor<2x1xf64>, tensor<1xf64>
  }
}
