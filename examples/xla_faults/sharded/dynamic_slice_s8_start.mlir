module attributes {mhlo.num_partitions = 4 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=2, "axis1"=2]>
  func.func public @main(%arg: tensor<i8>, %arg.1: tensor<i8>, %arg.2: tensor<i8>, %arg.3: tensor<2x179x1x1xi32>) -> (tensor<2x134x1x1xi32> {sdy.sharding = #sdy.sharding<@mesh, [{"axis0"}, {"axis1"}, {}, {}]>}) {
    %constant = stablehlo.constant dense<0> : tensor<i8>
    %dynamic_slice = "stablehlo.dynamic_slice"(%arg.3, %arg, %arg.1, %constant, %arg.2) {slice_sizes = array<i64: 2, 134, 1, 1>} : (tensor<2x179x1x1xi32>, tensor<i8>, tensor<i8>, tensor<i8>, tensor<i8>) -> tensor<2x134x1x1xi32>
    return %dynamic_slice : tensor<2x134x1x1xi32>
  }
}
