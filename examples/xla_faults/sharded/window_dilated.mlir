module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3, "axis1"=2]>
  func.func public @main(%arg: tensor<3x2xi8> {sdy.sharding = #sdy.sharding<@mesh, [{"axis0"}, {"axis1"}]>}) -> (tensor<1x2xi8>) {
    %constant = stablehlo.constant dense<-128> : tensor<i8>
    %reduce_window = "stablehlo.reduce_window"(%arg, %constant) ({
    ^bb0(%arg.1: tensor<i8>, %arg.2: tensor<i8>):
      %maximum = "stablehlo.maximum"(%arg.1, %arg.2) : (tensor<i8>, tensor<i8>) -> tensor<i8>
      stablehlo.return %maximum : tensor<i8>
    }) {window_strides = array<i64: 2, 1>, padding = dense<[[1, 0], [0, -2]]> : tensor<2x2xi64>, base_dilations = array<i64: 1, 3>, window_dilations = array<i64: 1, 1>, window_dimensions = array<i64: 3, 1>} : (tensor<3x2xi8>, tensor<i8>) -> tensor<1x2xi8>
    return %reduce_window : tensor<1x2xi8>
  }
}
