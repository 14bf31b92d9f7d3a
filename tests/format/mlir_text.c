/* Modules in MLIR text, and what they must become. */
#include "format/mlir_cases.h"

static const struct {
    const char *text, *lines;
} cases[] = {
    /* Constants */
    {CONSTANT("dense<[[1.5, -2], [1e2, 0x7F800000]]> : tensor<2x2xf32>"), "constant 1.5 -2 100 inf -> f32[2,2]"},
    {CONSTANT("dense< [ -inf , // why\n nan ] > : tensor<2 x f64>"), "constant -inf nan -> f64[2]"},
    {CONSTANT("dense<1.003> : tensor<1000000xbf16>"), "constant 1 -> bf16[1000000]"},
    {CONSTANT("dense<[-128, 255, 0x10]> : tensor<3xsi8>"), "constant -128 -1 16 -> s8[3]"},
    {CONSTANT("dense<18446744073709551615> : tensor<ui64>"), "constant 18446744073709551615 -> u64[]"},
    {CONSTANT("dense<[true, false, 1]> : tensor<3xi1>"), "constant 1 0 1 -> pred[3]"},
    {CONSTANT("dense<[(1.0, -2.0), (0x40400000,4.0)]> : tensor<2xcomplex<f32>>"), "constant 1 -2 3 4 -> c64[2]"},
    {CONSTANT("dense<> : tensor<0x3xf32>"), "constant -> f32[0,3]"},
    {CONSTANT("dense<\"0x0100feFF\"> : tensor<2xi16>"), "constant 1 -2 -> s16[2]"},
    {CONSTANT("dense<\"0x0000803F\"> : tensor<5xf32>"), "constant 1 -> f32[5]"},
    {CONSTANT("dense<\"0x0501\"> : tensor<9xi1>"), "constant 1 0 1 0 0 0 0 0 1 -> pred[9]"},
    {CONSTANT("dense<\"0xFF\"> : tensor<99xi1>"), "constant 1 -> pred[99]"},
    {CONSTANT("dense<\"0xF807\"> : tensor<2xi4>"), "constant -8 7 -> s4[2]"},
    {CONSTANT("dense_resource<w> : tensor<2xui8>") "{-# dialect_resources: {builtin: {w: \"0x010000000709\"}}, other: "
                                                   "{on: true} #-}",
     "constant 7 9 -> u8[2]"},
    {CONSTANT("() {value = dense<[3, 4]> : tensor<2xi8>} : () -> tensor<2x!quant.uniform<i8:f32, 0.5:-1>>"),
     "constant 3 4 -> s8[2] quantized [-128, 127, -1] 0.5:-1"},
    /* The forms in which ops print themselves */
    {MAIN("%p: tensor<i1>, %v: !V", "%r = stablehlo.select %p, %v, %v : tensor<i1>, !V"), "select(1,2,2) -> f32[3]"},
    {MAIN("%v: !V", "%r = stablehlo.complex %v, %v : tensor<3xcomplex<f32>>"), "complex(1,1) -> c64[3]"},
    {MAIN(
         "%v: !V, %s: !S",
         "%t = stablehlo.tuple %v, %s : tuple<!V, !S>\n%r = stablehlo.get_tuple_element %t[1] : (tuple<!V, !S>) -> !S"),
     "tuple(1,2) -> (f32[3], f32[])\nget_tuple_element(3) index=1"},
    {MAIN("%v: !V, %s: !S", "%r:2 = stablehlo.optimization_barrier {a} %v, %s : !V, "
                            "!S\nstablehlo.optimization_barrier()\n%n = stablehlo.negate %r#1 : !S"),
     "optimization_barrier(1,2) -> f32[3] f32[]\noptimization_barrier() ->\nnegate(4)"},
    {MAIN("%m: !M", "%r = stablehlo.slice %m [1:2, 0:3:2] : (!M) -> tensor<1x2xf32>"),
     "slice(1) start_indices=[1, 0] limit_indices=[2, 3] strides=[1, 2]"},
    {MAIN("%v: !V, %s: !S",
          "%r = stablehlo.pad %v, %s, low = [-1], high = [2], interior = [1] : (!V, !S) -> tensor<6xf32>"),
     "edge_padding_low=[-1] edge_padding_high=[2] interior_padding=[1]"},
    {MAIN("%v: !V", "%r = stablehlo.reduce_precision %v, format = e5m10 : !V"), "exponent_bits=5 mantissa_bits=10"},
    {MAIN("", "%r = stablehlo.iota dim = 1 : !M"), "iota() iota_dimension=1 -> f32[2,3]"},
    {MAIN("%v: !V", "%r = stablehlo.fft %v, type = RFFT, length = [3] : (!V) -> tensor<2xcomplex<f32>>"),
     "fft_type=RFFT fft_length=[3]"},
    {MAIN("%m: !M", "%r = stablehlo.dot_general %m, %m, batching_dims = [0] x [0], contracting_dims = [1] x [1] : (!M, "
                    "!M) -> tensor<2xf32>"),
     "lhs_batching_dimensions=[0] rhs_batching_dimensions=[0] lhs_contracting_dimensions=[1]"},
    {MAIN("%v: !V, %w: !V, %s: !S, %t: !S",
          "%a, %b = stablehlo.reduce(%v init: %s), (%w init: %t) across dimensions = [0] : (!V, !V, !S, !S) -> (!S, "
          "!S) reducer(%a0: !S, %b0: !S) (%a1: !S, %b1: !S) { stablehlo.return %b0, %a1 : !S, !S }"),
     "reduce(1,2,3,4) dimensions=[0] {2}\nfunction 2: f32[] f32[] f32[] f32[] returns 7,6"},
    {MAIN("%v: !V", "%r = chlo.zeta %v, %v : !V, !V -> !V\n%t = chlo.tan %v : !V -> !V"), "zeta(1,1)\ntan(1)"},
    {MAIN("%m: !M, %v: !V", "%r:2 = chlo.scan(%m) inits(%v) dimension = 0 attributes {is_reverse = true} { ^bb0(%x: "
                            "!V, %v: !V): stablehlo.return %x, %v : !V, !V } : (!M, !V) -> (!M, !V)"),
     "scan(1,2) dimension=0 num_carries=1 is_reverse=1 {2}\nfunction 2: f32[3] f32[3] returns 3,4"},
    {MAIN("%v: !V",
          "%r = stablehlo.composite \"my.op\" %v {composite_attributes = {n = 2}, decomposition = @\"the body\", "
          "version = 3 : i32} : (!V) -> !V") "func.func private @\"the body\"(%x: !V) -> !V { return %x : !V }",
     "composite(2) name=my.op composite_attributes={n = 2 : i64} version=3 {1}"},
    /* Generic and older spellings */
    {MAIN("%m: !M",
          "%r = \"mhlo.transpose\"(%m) {permutation = dense<[1, 0]> : tensor<2xi64>, x = #a.b<(d) -> (d >= 0), \">\">, "
          "y = affine_map<(d) -> (d)>, z = distinct[0]<unit>, w = 1.0 : f80} : (!M) -> tensor<3x2xf32>"),
     "transpose(1) permutation=[1, 0]"},
    {MAIN("%v: !V", "%r = \"mhlo.compare\"(%v, %v) {comparison_direction = \"GE\", compare_type = "
                    "#mhlo<\"comparison_type FLOAT\">} : (!V, !V) -> tensor<3xi1>"),
     "comparison_direction=GE compare_type=FLOAT"},
    {MAIN("%v: !V", "%r = \"stablehlo.dot_general\"(%v, %v) <{dot_dimension_numbers = {lhs_contracting_dimensions = "
                    "dense<0> : tensor<1xi64>, rhs_contracting_dimensions = [0 : i64]}}> : (!V, !V) -> !S"),
     "lhs_contracting_dimensions=[0] rhs_contracting_dimensions=[0]"},
    {MAIN("%m: !M",
          "%r = \"stablehlo.convolution\"(%m, %m) {dimension_numbers = #stablehlo.conv<raw input_batch_dimension = 0, "
          "input_feature_dimension = 1, kernel_input_feature_dimension = 1, kernel_output_feature_dimension = 0, "
          "output_batch_dimension = 1, output_feature_dimension = 0,>} : (!M, !M) -> tensor<2x2xf32>"),
     "kernel_input_feature_dimension=1 kernel_output_feature_dimension=0 output_batch_dimension=1"},
    {MAIN("%b: tensor<?xf32, #mhlo.type_extensions<bounds = [4]>>", ""), "function 1: f32[<=4]"},
    {MAIN("%v: !V", "%e = mhlo.erf %v : !V\n%t:2 = mhlo.topk(%v, k = 3, largest = false) : !V -> (!V, tensor<3xi32>)"),
     "erf(1)\ntop_k(1) k=3 largest=0"},
    {MAIN("%v: !V, %k: !mhlo.token", "%d = mhlo.add_dependency %v, %k : (!V, !mhlo.token) -> !V\n%n = mhlo.copy %d : "
                                     "!V\n%t = stablehlo.create_token : !stablehlo.token"),
     "copy(1)\nafter_all()"},
    {TYPES "module { module @inner { \"func.func\"() <{sym_name = \"f\", function_type = (!V) -> ()}> ({ ^bb0(%v: !V): "
           "\"func.return\"() : () -> () }) : () -> () } }",
     "function 1: f32[3]"},
    {MAIN("%d: tensor<1x?x1xf32>, %k: tensor<1x1x1xf32>, %p: tensor<1x2xi32>",
          "%r = \"stablehlo.dynamic_conv\"(%d, %k, %p) {window_strides = array<i64: 2, 2>, dimension_numbers = "
          "#stablehlo.conv<[b, 0, f]x[0, i, o]->[b, 0, f]>} : (tensor<1x?x1xf32>, tensor<1x1x1xf32>, tensor<1x2xi32>) "
          "-> tensor<1x?x1xf32>"),
     "dynamic_conv(1,2,3) window_strides=[2] "},
    /* Ops that become others */
    {MAIN("%v: !V", "%r = tensor.cast %v : !V to tensor<?xf32>"), "convert(1) -> f32[?]"},
    {MAIN("%m: !M, %v: !V", "%r = stablehlo.dot %m, %v, precision = [HIGH, DEFAULT] : (!M, !V) -> tensor<2xf32>"),
     "dot_general(1,2) lhs_contracting_dimensions=[1] rhs_contracting_dimensions=[0] precision_config=[1, 0]"},
    {MAIN("%v: !V", "%r = stablehlo.broadcast %v, sizes = [2] : (!V) -> !M"),
     "broadcast_in_dim(1) broadcast_dimensions=[1] -> f32[2,3]"},
    {MAIN("%a: tensor<5x2x3xf32>, %b: tensor<3x4x5xf32>",
          "%r = stablehlo.einsum %a, %b, config = \"bij,jkb->kbi\" : (tensor<5x2x3xf32>, tensor<3x4x5xf32>) -> "
          "tensor<4x5x2xf32>"),
     "lhs_batching_dimensions=[0] rhs_batching_dimensions=[2] lhs_contracting_dimensions=[2] "
     "rhs_contracting_dimensions=[0]\ntranspose(3) permutation=[2, 0, 1]"},
    {MAIN("%m: !M", "%r = stablehlo.unary_einsum %m, config = \"ij->j\" : (!M) -> !V"),
     "constant 0 -> f32[]\nadd(3,4)\nreduce(1,2) dimensions=[0] {2} -> f32[3]"},
    {MAIN("%a: tensor<2x3x4x5xf32>, %i: tensor<2x7xi32>",
          "%r = \"stablehlo.torch_index_select\"(%a, %i) {dim = 2, batch_dims = 1} : (tensor<2x3x4x5xf32>, "
          "tensor<2x7xi32>) -> tensor<2x3x7x5xf32>"),
     "offset_dims=[1, 3] collapsed_slice_dims=[2] operand_batching_dims=[0] "
     "start_indices_batching_dims=[0]\nstart_index_map=[2] index_vector_dim=2 slice_sizes=[1, 3, 1, 5]"},
    {MAIN("%v: !V", "%r = \"stablehlo.cross-replica-sum\"(%v) {replica_groups = dense<[[0], [1]]> : tensor<2x1xi64>} : "
                    "(!V) -> !V"),
     "all_reduce(1) replica_groups=[0, 1] group_size=1 {2}"},
    {MAIN("%m: !M, %v: !V", "%r = chlo.broadcast_subtract %m, %v : (!M, !V) -> !M"),
     "broadcast_in_dim(2) broadcast_dimensions=[1] -> f32[2,3]\nsubtract(1,3)"},
    {MAIN("%v: !V", "%r = \"chlo.constant_like\"(%v) {value = 2.5 : f32} : (!V) -> !V"), "constant 2.5 -> f32[3]"},
    {MAIN("%d: tensor<?xi32>", "%r = \"chlo.constant_like\"(%d) {value = 7 : i32} : (tensor<?xi32>) -> tensor<?xi32>"),
     "constant 7 -> s32[]\nget_dimension_size(1) dimension=0\ndynamic_broadcast_in_dim(2,5) -> s32[?]"},
    {MAIN("%v: !V", "sdy.sharding_group %v group_id=0 : !V\n%r = sdy.named_computation<\"f\">(%v) (%x: !V) { "
                    "sdy.return %x : !V } : (!V) -> !V"),
     "call(1) {2} -> f32[3]"},
    {MAIN("%m: !M", "%r = \"sdy.manual_computation\"(%m) <{in_shardings = #sdy.sharding_per_value<[<mesh<[\"x\"=2]>, "
                    "[{\"x\"}, {}]>]>, out_shardings = #sdy.sharding_per_value<[<mesh<[\"x\"=2]>, [{}, {}]>]>, "
                    "manual_axes = #sdy<manual_axes{\"x\"}>}> ({ ^bb0(%x: tensor<1x3xf32>): sdy.return %x : "
                    "tensor<1x3xf32> }) : (!M) -> tensor<1x3xf32>"),
     "mesh=[2] manual_axes=[0] in_shardings=[0, -1, -1] out_shardings=[-1, -1]"},
    {MESH GROUPS("@m", "#stablehlo.axis_ref<name = \"y\">, #stablehlo.axis_ref<name = \"x\">"),
     "replica_groups=[0, 4, 1, 5, 2, 6, 3, 7] group_size=8"},
    {GROUPS("#stablehlo.mesh<axes = [#stablehlo.mesh_axis<name = \"y\", size = 6>]>",
            "#stablehlo.axis_ref<name = \"y\", sub_axis_info = (1)2>"),
     "replica_groups=[0, 3, 1, 4, 2, 5] group_size=2"},
    {MAIN("",
          "\"interpreter.run_parallel\"() {programs = [[@f, @f]], infeed = [@g]} : () -> ()") "func.func @f() { return "
                                                                                              "} func.func @g() -> !S "
                                                                                              "{ %c = arith.constant "
                                                                                              "dense<1.0> : !S return "
                                                                                              "%c : !S }",
     "run_parallel() num_replicas=1 num_partitions=2 infeed_count=1"},
    /* Custom calls and checks */
    {CONFIG(
         "b = \"x\\\"\\0A\\n\", a = 1 : ui8, \"c d\" = [1, 2], e = {g, f = 0x7F800000 : f32}, h = [true, 0.5 : f32]"),
     "backend_config={a = 1 : ui8, b = \"x\\22\\0a\\0a\", \"c d\" = [1, 2], e = {f = 0x7f800000 : f32, g}, h = [true, "
     "0.5 : f32]}"},
    {CONFIG("a = array<i1: true>, b = dense<[1]> : tensor<1xi8>, c = tensor<?xf32>, d = #stablehlo<precision HIGH>"),
     "{a = array<i1: true>, b = dense<[1]> : tensor<1xi8>, c = tensor<?xf32>, d = #stablehlo<precision HIGH>}"},
    {MAIN("",
          "stablehlo.custom_call @f() {backend_config = \"raw\", error_message = \"no\", mhlo.sharding = \"{manual}\", "
          "mhlo.frontend_attributes = {b = \"\\\"\\n\", a = \"1\"}, has_side_effect = true} : () -> ()"),
     "backend_config=raw has_side_effect=1 error_message=no sharding={manual} "
     "frontend_attributes={a=\"1\",b=\"\\\"\\012\"}"},
    {MAIN("%v: !V", "check.expect_eq_const %v, dense<2.0> : !V"),
     "constant 2 -> f32[3]\ncustom_call(1,2) call_target_name=check.expect_eq has_side_effect=1 ->"},
    {MAIN("%v: !V",
          "check.expect_almost_eq %v, %v : !V\ncheck.expect_almost_eq_const %v, dense<2.0> : !V, tolerance = 0.5"),
     "check.expect_almost_eq backend_config={tolerance = 0.0001}\ncheck.expect_almost_eq backend_config={tolerance = "
     "0.5}"},
    {MAIN("%v: !V", "check.expect_close %v, %v, max_ulp_difference = 3 : !V, !V"),
     "backend_config={min_ulp_difference = 0, max_ulp_difference = 3}"},
    /* The entry, and what it reaches */
    {TYPES "func.func @a(%v: !V) { return } func.func private @b() { return } func.func private @c(!V) -> !V",
     "function 1: f32[3] returns"},
    {TYPES "func.func @a() { return } func.func @b(%s: !S) { call @a() : () -> () return }",
     "function 2: f32[] returns"},
    {MAIN("", "") "func.func @unused(%x: tensor<2xf80>) { \"other.op\"() : () -> () return }", "function 1: returns"},
};

START_TEST(reads)
{
    expect_module(text_sample(cases[_i].text), cases[_i].lines);
    expect_survives_lack_of_memory(text_sample(cases[_i].text));
    expect_survives_damage(text_sample(cases[_i].text), NULL);
}
END_TEST

TESTS(mlir_text)
{
    tcase_set_timeout(tc, 60);
    ADD_TABLE_TEST(tc, reads, cases);
}
