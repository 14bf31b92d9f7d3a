module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<3x2x256xf16>) -> (tensor<1x4x384xf16>) {
    %manual_computation = "sdy.manual_computation"(%arg) ({
    ^bb0(%arg.1: tensor<1x2x128xf16>):
      %all_reduce = "stablehlo.all_reduce"(%arg.1) ({
      ^bb0(%arg.2: tensor<f16>, %arg.3: tensor<f16>):
        %maximum = "stablehlo.maximum"(%arg.2, %arg.3) : (tensor<f16>, tensor<f16>) -> tensor<f16>
        stablehlo.return %maximum : tensor<f16>
      }) {replica_groups = dense<[[0, 1], [2, 3], [4, 5]]> : tensor<3x2xi64>, channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>, use_global_device_ids = unit} : (tensor<1x2x128xf16>) -> tensor<1x2x128xf16>
      sdy.return %all_reduce : tensor<1x2x128xf16>
    }) {in_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=3, "axis1"=2]>, [{"axis0"}, {}, {"axis1"}]>]>, manual_axes = #sdy<manual_axes{"axis0", "axis1"}>, out_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=3, "axis1"=2]>, [{}, {"axis1"}, {"axis0"}]>]>} : (tensor<3x2x256xf16>) -> tensor<1x4x384xf16>
    return %manual_computation : tensor<1x4x384xf16>
  }
}
