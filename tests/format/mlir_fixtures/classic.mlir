// Only what StableHLO 0.9 had, so that every version of the bytecode can hold it.
module @classic attributes {mhlo.num_replicas = 2 : i32} {
  func.func private @twice(%x: tensor<2x3xf32>) -> tensor<2x3xf32> {
    %y = stablehlo.add %x, %x : tensor<2x3xf32>
    return %y : tensor<2x3xf32>
  }
  func.func public @main(%x: tensor<2x3xf32> {tf.aliasing_output = 0 : i32} loc("pixels"), %i: tensor<4x1xi32>,
                         %image: tensor<1x5x2xbf16>, %kernel: tensor<3x2x4xbf16>,
                         %bytes: tensor<2xui8>,
                         %ragged: tensor<?x3xf8E5M2, #stablehlo.bounds<7, ?>>, %token: !stablehlo.token)
      -> tensor<2x3xf32> {
    %a = call @twice(%x) : (tensor<2x3xf32>) -> tensor<2x3xf32>
    %flags = stablehlo.constant dense<[true, false, false, true, true, false, false, false, true]> : tensor<9xi1>
    %narrow = stablehlo.constant dense<[-8, 7]> : tensor<2xi4>
    %pair = stablehlo.constant dense<(1.5, -2.0)> : tensor<3xcomplex<f64>>
    %zero = stablehlo.constant dense<0.0> : tensor<f32>
    %sum = stablehlo.reduce(%a init: %zero) applies stablehlo.add across dimensions = [1]
        : (tensor<2x3xf32>, tensor<f32>) -> tensor<2xf32>
    %less = stablehlo.compare LT, %a, %x, TOTALORDER : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x3xi1>
        loc(callsite(fused["less"("model.py":12:3), "other"] at "caller.py":1:1))
    %gram = stablehlo.dot_general %a, %x, contracting_dims = [1] x [1], precision = [HIGH, HIGHEST]
        : (tensor<2x3xf32>, tensor<2x3xf32>) -> tensor<2x2xf32> loc("model.py":13:3 to 14:1)
    %rows = "stablehlo.gather"(%x, %i) {slice_sizes = array<i64: 1, 3>, dimension_numbers = #stablehlo.gather<
        offset_dims = [1], collapsed_slice_dims = [0], start_index_map = [0], index_vector_dim = 1>}
        : (tensor<2x3xf32>, tensor<4x1xi32>) -> tensor<4x3xf32>
    %features = stablehlo.convolution(%image, %kernel) dim_numbers = [b, 0, f]x[0, i, o]->[b, f, 0],
        window = {stride = [2], pad = [[1, 1]], lhs_dilate = [1], rhs_dilate = [1], reverse = [true]}
        {batch_group_count = 1 : i64, feature_group_count = 1 : i64}
        : (tensor<1x5x2xbf16>, tensor<3x2x4xbf16>) -> tensor<1x4x3xbf16>
    %both = stablehlo.tuple %sum, %token : tuple<tensor<2xf32>, !stablehlo.token>
    %last = stablehlo.while(%state = %zero) : tensor<f32> cond {
      %more = stablehlo.compare GT, %state, %zero : (tensor<f32>, tensor<f32>) -> tensor<i1>
      stablehlo.return %more : tensor<i1>
    } do {
      stablehlo.return %zero : tensor<f32>
    }
    %all = "stablehlo.all_gather"(%sum) {all_gather_dim = 0 : i64, replica_groups = dense<[[1, 0]]> : tensor<1x2xi64>,
        channel_handle = #stablehlo.channel_handle<handle = 5, type = 0>} : (tensor<2xf32>) -> tensor<4xf32>
    %own = stablehlo.custom_call @kernel(%x) {api_version = 2 : i32,
        mhlo.backend_config = {uplo = 76 : ui8, n = -3 : i32, scale = 0.25 : f32, on = true, list = [1, "x"]}}
        : (tensor<2x3xf32>) -> tensor<2x3xf32>
    return %own : tensor<2x3xf32>
  }
}
