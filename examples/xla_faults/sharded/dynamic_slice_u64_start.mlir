module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x5xf32>, %arg.1: tensor<ui64>, %arg.2: tensor<ui64>) -> (tensor<1x4xf32> {mhlo.layout_mode = "{0,1}", mhlo.sharding = "{devices=[1,4,2]0,4,1,5,2,6,3,7 last_tile_dim_replicate}"}) {
    %dynamic_slice = "stablehlo.dynamic_slice"(%arg, %arg.1, %arg.2) {slice_sizes = array<i64: 1, 4>} : (tensor<1x5xf32>, tensor<ui64>, tensor<ui64>) -> tensor<1x4xf32>
    return %dynamic_slice : tensor<1x4xf32>
  }
}
