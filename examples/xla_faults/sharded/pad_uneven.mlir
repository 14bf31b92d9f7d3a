module attributes {mhlo.num_partitions = 3 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3]>
  func.func public @main(%arg: tensor<1x1x1x1x1xui8> {sdy.sharding = #sdy.sharding<@mesh, [{"axis0"}, {}, {}, {}, {}]>}) -> (tensor<2x1x2x1x1xui8>) {
    %constant = stablehlo.constant dense<28> : tensor<ui8>
    %pad = "stablehlo.pad"(%arg, %constant) {edge_padding_low = array<i64: 1, 0, 1, 0, 0>, edge_padding_high = array<i64: 0, 0, 0, 0, 0>, interior_padding = array<i64: 1, 0, 0, 0, 0>} : (tensor<1x1x1x1x1xui8>, tensor<ui8>) -> tensor<2x1x2x1x1xui8>
    return %pad : tensor<2x1x2x1x1xui8>
  }
}
