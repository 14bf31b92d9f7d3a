module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1024xf64>) -> (tensor<512xf64>) {
    %manual_computation = "sdy.manual_computation"(%arg) ({
    ^bb0(%arg.1: tensor<128xf64>):
      %reduce_precision = "stablehlo.reduce_precision"(%arg.1) {exponent_bits = 5 : i32, mantissa_bits = 10 : i32} : (tensor<128xf64>) -> tensor<128xf64>
      %reduce_scatter = "stablehlo.reduce_scatter"(%reduce_precision) ({
      ^bb0(%arg.2: tensor<f64>, %arg.3: tensor<f64>):
        %add = "stablehlo.add"(%arg.2, %arg.3) : (tensor<f64>, tensor<f64>) -> tensor<f64>
        stablehlo.return %add : tensor<f64>
      }) {replica_groups = dense<[[0, 1], [2, 3], [4, 5], [6, 7]]> : tensor<4x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids = unit, scatter_dimension = 0 : i64} : (tensor<128xf64>) -> tensor<64xf64>
      sdy.return %reduce_scatter : tensor<64xf64>
    }) {in_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=2, "axis1"=2, "axis2"=2]>, [{"axis2", "axis1", "axis0"}]>]>, manual_axes = #sdy<manual_axes{"axis0", "axis1", "axis2"}>, out_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=2, "axis1"=2, "axis2"=2]>, [{"axis2", "axis0", "axis1"}]>]>} : (tensor<1024xf64>) -> tensor<512xf64>
    return %manual_computation : tensor<512xf64>
  }
}
