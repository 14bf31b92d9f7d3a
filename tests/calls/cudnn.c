/* cuDNN's calls. The expected values are worked out from the formulas in docs/custom-calls.md. */
#include "calls/calls.h"

/* clang-format off */
#define CONV(results, operands, target, window, ...)                                            \
    CALL(results, operands, "__cudnn$conv" target) ", window={" window "}, dim_labels=b0f_0io->b0f" \
    GPU_CONFIG("cudnn_conv_backend_config", #__VA_ARGS__)
#define X "f32[1,3,1] {{{1}, {2}, {3}}}"
#define W "f32[2,1,1] {{{1}}, {{10}}}"
#define DY "f32[1,2,1] {{{1}, {2}}}"
#define Y "f32[1,2,1]"
#define STRIDED "size=2 stride=2 pad=1_0"
#define FUSED(bias, ...) \
    CONV(Y, X ", " W ", f32[1] {" bias "}", "BiasActivationForward", "size=2", "conv_result_scale":1,__VA_ARGS__)
#define VECTORIZED(labels)                                                                                           \
    CALL("s8[1,1,1,4]", "s8[1,1,1,4] {{{{1, 2, 3, 4}}}}, s8[4,1,1,4] {{{{1, 0, 0, 0}}}, {{{1, 1, 1, 1}}}, "           \
         "{{{50, 50, 50, 50}}}, {{{-50, -50, -50, -50}}}}", "__cudnn$convForward") ", window={size=1}, dim_labels=" labels

static const example convolutions[] = {
    {CONV("(" Y ", u8[1])", X ", " W, "Forward", "size=2", "conv_result_scale":1), "21 32 | _"},
    {CONV(Y, X ", " W, "Forward", "size=2 rhs_reversal=1", "conv_result_scale":1), "12 23"},
    {CONV(Y, X ", " W, "Forward", STRIDED, "conv_result_scale":1), "10 32"},
    {CONV("f32[1,3,1]", DY ", " W, "BackwardInput", "size=2", "conv_result_scale":1), "1 12 20"},
    {CONV("f32[1,3,1]", DY ", " W, "BackwardInput", STRIDED, "conv_result_scale":1), "10 2 20"},
    {CONV("f32[2,1,1]", X ", " DY, "BackwardFilter", "size=2", "conv_result_scale":1), "5 8"},
    {CONV("f32[2,1,1]", X ", " DY, "BackwardFilter", STRIDED, "conv_result_scale":1), "4 7"},
    {CONV("f32[1,1,2]", "f32[1,1,4] {{{1, 2, 3, 4}}}, f32[1,1,4] {{{1, 10, 100, 1000}}}", "BackwardInput", "size=1",
          "conv_result_scale":1) ", feature_group_count=2", "21 4300"},
    {CONV("f32[1,1,2]", "f32[1,1,2] {{{2, 3}}}, f32[1,1,2] {{{10, 100}}}", "BackwardFilter", "size=1",
          "conv_result_scale":1) ", feature_group_count=2", "20 300"},
    {CONV(Y, X ", " W ", f32[1] {1}, " Y " {{{1}, {-100}}}", "BiasActivationForward", "size=2",
          "conv_result_scale":2,"side_input_scale":3,"activation_mode":"kRelu"), "46 0"},
    {FUSED("-22", "activation_mode":"kRelu6"), "0 6"},
    {FUSED("-22", "activation_mode":"kElu"), "~ -0.6321206 10"},
    {FUSED("-22", "activation_mode":"kLeakyRelu","leakyrelu_alpha":0.25), "-0.25 10"},
    {FUSED("-22", "activation_mode":"kBandPass"), "!activation_mode"},
    {VECTORIZED("bf0?_oi0?->bf0?"), "1 10 127 -128"},
    {VECTORIZED("bf0_oi0->bf0"), "1 10 127 -128"},
    {VECTORIZED("bf_oi->bf"), "!does not suit 0 spatial dimensions"},
    {"ENTRY e { x = f8e4m3fn[1,1,1] constant({{{4}}}) s = f32[] constant(100) "
     "ROOT y = " CALL("(f8e4m3fn[1,1,1], f32[], u8[0])", "x, x, s", "__cudnn$convForwardGraph")
     ", window={size=1}, dim_labels=b0f_0io->b0f" GPU_CONFIG("cudnn_conv_backend_config",
         JSON("serialized_graph":"1:[f32]conv();2:[f32]relu(1);3:[f32]amax(2);4:[f8e4m3fn]scale(2);")) " }",
     "448 | 16"},
};
EXAMPLE_TESTS(convolutions)

#define SUMS_OVER(name, lhs, rhs)                                                           \
    "\"" name "_dot_dimension_numbers\":{" JSON("lhs_batch_dimensions":[0,1],"rhs_batch_dimensions":[0,1], \
    "lhs_contracting_dimensions":[lhs],"rhs_contracting_dimensions":[rhs]) "},"
#define ATTENTION(results, operands, target, ...)                                                        \
    CALL(results, operands, "__cudnn$fmha" target) GPU_CONFIG("cudnn_fmha_backend_config",              \
        SUMS_OVER("bmm1", 3, 3) SUMS_OVER("bmm2", 3, 2) SUMS_OVER("bmm1_grad_gemm1", 2, 2)               \
        SUMS_OVER("bmm1_grad_gemm2", 3, 2) SUMS_OVER("bmm2_grad_gemm1", 2, 2) SUMS_OVER("bmm2_grad_gemm2", 3, 3) \
        #__VA_ARGS__)
#define T "f32[1,1,2,1]"
#define TOKENS(type, first, second) type "[1,1,2,1] {{{{" #first "}, {" #second "}}}}"
/* The second key is the logarithm of 3, so each query weighs the values by 1/4 and 3/4. */
#define QKV TOKENS("f32", 1, 1) ", " TOKENS("f32", 0, 1.0986123) ", " TOKENS("f32", 4, 8)

static const example attentions[] = {
    {ATTENTION("(" T ", f32[1,1,2], u8[0])", QKV, "Softmax", "fmha_scale":1), "~ 7 7 | 1.386294 1.386294"},
    {ATTENTION(T, QKV, "Softmax", "fmha_scale":2), "~ 7.6 7.6"},
    {ATTENTION(T, QKV, "Softmax", "fmha_scale":1,"mask_type":"CAUSAL"), "~ 4 7"},
    {ATTENTION(T, QKV, "Softmax", "fmha_scale":1,"mask_type":"CAUSAL","sliding_window_length":1), "~ 4 8"},
    {ATTENTION(T, QKV ", s32[1] {2}, s32[1] {1}", "Softmax", "fmha_scale":1,"mask_type":"PADDING"), "~ 4 4"},
    {ATTENTION(T, QKV ", f32[1,1,2,2] {{{{1.0986123, 0}, {0, -inf}}}}", "ScaleBiasSoftmax", "fmha_scale":1), "~ 6 4"},
    {ATTENTION("(" T ", " T ", " T ", u8[0])",
               QKV ", f32[1,1,2] {{{1.3862944, 1.3862944}}}, " TOKENS("f32", 1, 0) ", " TOKENS("f32", 7, 7),
               "SoftmaxBackward", "fmha_scale":1),
     "~ 0.823959 0 | -0.75 0.75 | 0.25 0.75"},
    {ATTENTION("(f8e4m3fn[1,1,2,1], f32[1,1,1,1], f32[1,1,1,1])",
               TOKENS("f8e4m3fn", 0, 0) ", " TOKENS("f8e4m3fn", 1, 2) ", " TOKENS("f8e4m3fn", 4, 8)
               ", f32[] 1, f32[] 1, f32[] 0.5, f32[] 0.0625, f32[] 16, f32[] 2", "SoftmaxF8", "fmha_scale":1),
     "6 6 | 0.5 | 3"},
    {"negated { s = f32[1,1,2,2] parameter(0) ROOT n = f32[1,1,2,2] negate(s) } ENTRY e { q = " T " constant({{{{1}, {1}}}})"
     " k = " T " constant({{{{0}, {1.0986123}}}}) v = " T " constant({{{{4}, {8}}}}) ROOT o = "
     ATTENTION(T, "q, k, v", "Softmax", "fmha_scale":1) ", called_computations={negated} }", "~ 5 5"},
    {ATTENTION(T, QKV, "SoftmaxDropout", "fmha_scale":1,"dropout_rate":0.5), "!has a dropout_rate"},
};
EXAMPLE_TESTS(attentions)

#define NORM(results, operands, ...) \
    CALL(results, operands, "__cudnn$norm") GPU_CONFIG("cudnn_norm_backend_config", #__VA_ARGS__)
#define ROW "f32[1,1,1,4]"
#define ONE "f32[1,1,1,1]"
#define X_SCALE_BIAS ROW " {{{{1, 5, 1, 5}}}}, " ROW " {{{{2, 3, 1, 1}}}}, " ROW " {{{{10, 20, 0, 0}}}}"

static const example norms[] = {
    {NORM("(" ROW ", u8[0])", X_SCALE_BIAS, "epsilon":12,"kind":"LAYER_FWD_INFER"), "~ 9 21.5 -0.5 0.5"},
    {NORM("(" ROW ", " ONE ", " ONE ")", X_SCALE_BIAS, "kind":"LAYER_FWD_TRAIN"), "~ 8 23 -1 1 | 3 | 0.5"},
    {NORM("(" ROW ", " ROW ", " ROW ")", ROW " {{{{1, 5, 1, 5}}}}, " ROW " {{{{2, 3, 1, 1}}}}, " ROW " {{{{1, 0, 0, 0}}}}, "
          ONE " {{{{3}}}}, " ONE " {{{{0.5}}}}", "kind":"LAYER_BWD"),
     "~ 0.5 0 -0.5 0 | -1 0 0 0 | 1 0 0 0"},
};
EXAMPLE_TESTS(norms)
/* clang-format on */
