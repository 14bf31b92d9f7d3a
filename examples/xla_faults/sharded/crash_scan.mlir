module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1xf32> {mhlo.sharding = "{replicated}"}, %arg.1: tensor<1x8xf32> {mhlo.layout_mode = "{1,0}", mhlo.sharding = "{devices=[1,2,4]0,2,4,6,1,3,5,7 last_tile_dim_replicate}"}, %arg.2: tensor<8xf32> {mhlo.sharding = "{devices=[8]0,2,4,6,1,3,5,7}"}) -> (tensor<1xf32>, tensor<1x8xf32>) {
    %scan:2 = "chlo.scan"(%arg.1, %arg.2) ({
    ^bb0(%arg.3: tensor<8xf32>, %arg.4: tensor<8xf32>):
      stablehlo.return %arg.3, %arg.3 : tensor<8xf32>, tensor<8xf32>
    }) {dimension = 0 : i64, is_reverse = true, operandSegmentSizes = array<i32: 1, 1>, resultSegmentSizes = array<i32: 1, 1>} : (tensor<1x8xf32>, tensor<8xf32>) -> (tensor<1x8xf32>, tensor<8xf32>)
    return %arg, %scan#0 : tensor<1xf32>, tensor<1x8xf32>
  }
}
