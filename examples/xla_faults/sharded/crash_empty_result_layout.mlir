module attributes {mhlo.num_partitions = 6 : i32, mhlo.num_replicas = 1 : i32} {
  sdy.mesh @mesh = <["axis0"=3, "axis1"=2], device_ids=[5, 4, 3, 2, 1, 0]>
  func.func public @main(%arg: tensor<1x0x2x1xf32>) -> (tensor<1x0x2x1xf32>, tensor<1x0x2x1xf32> {mhlo.layout_mode = "{2,1,3,0}", sdy.sharding = #sdy.sharding<@mesh, [{}, {}, {}, {}]>}) {
    return %arg, %arg : tensor<1x0x2x1xf32>, tensor<1x0x2x1xf32>
  }
}
