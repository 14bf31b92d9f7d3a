module attributes {mhlo.num_partitions = 8 : i32, mhlo.num_replicas = 1 : i32} {
  func.func public @main(%arg: tensor<1x2xi8>, %arg.1: tensor<4x2xi32> {mhlo.sharding = "{devices=[4,2]0,1,4,5,2,3,6,7}"}, %arg.2: tensor<4xi8>) -> (tensor<1x2xi8>) {
    %scatter = "stablehlo.scatter"(%arg, %arg.1, %arg.2) ({
    ^bb0(%arg.3: tensor<i8>, %arg.4: tensor<i8>):
      %multiply = "stablehlo.multiply"(%arg.3, %arg.4) : (tensor<i8>, tensor<i8>) -> tensor<i8>
      stablehlo.return %multiply : tensor<i8>
    }) {scatter_dimension_numbers = #stablehlo.scatter<inserted_window_dims = [0, 1], scatter_dims_to_operand_dims = [0, 1], index_vector_dim = 1>} : (tensor<1x2xi8>, tensor<4x2xi32>, tensor<4xi8>) -> tensor<1x2xi8>
    return %scatter : tensor<1x2xi8>
  }
}
