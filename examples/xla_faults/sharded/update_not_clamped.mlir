module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<32xbf16>, %arg.1: tensor<1xbf16>) -> (tensor<32xbf16>) {
    %manual_computation = "sdy.manual_computation"(%arg) ({
    ^bb0(%arg.2: tensor<8xbf16>):
      sdy.return %arg.2 : tensor<8xbf16>
    }) {in_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=2, "axis1"=2], device_ids=[3, 2, 1, 0]>, [{"axis0", "axis1"}]>]>, manual_axes = #sdy<manual_axes{"axis0", "axis1"}>, out_shardings = #sdy.sharding_per_value<[<mesh<["axis0"=2, "axis1"=2], device_ids=[3, 2, 1, 0]>, [{"axis0", "axis1"}]>]>} : (tensor<32xbf16>) -> tensor<32xbf16>
    %constant = stablehlo.constant dense<-1> : tensor<i32>
    %dynamic_update_slice = "stablehlo.dynamic_update_slice"(%manual_computation, %arg.1, %constant) : (tensor<32xbf16>, tensor<1xbf16>, tensor<i32>) -> tensor<32xbf16>
    return %dynamic_update_slice : tensor<32xbf16>
  }
}
