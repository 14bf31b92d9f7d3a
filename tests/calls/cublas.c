/* cuBLAS's calls. The expected values are worked out from the formulas in docs/custom-calls.md. */
#include "calls/calls.h"

/* clang-format off */
#define PLAIN JSON("dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["0"]})
#define GEMM(results, operands, target, ...) \
    CALL(results, operands, "__cublas$" target) GPU_CONFIG("gemm_backend_config", PLAIN "," #__VA_ARGS__)
#define M "f32[2,2]"
#define A_B M " {{1, 2}, {3, 4}}, " M " {{5, 6}, {7, 8}}"
#define ONES "f32[1,1] {{1}}, f32[1,1] {{1}}"
#define F8_A_B "f8e4m3fn[1,1] {{2}}, f8e4m3fn[1,1] {{3}}"

static const example products[] = {
    {GEMM("(" M ", s8[1])", A_B ", " M " {{1, 1}, {1, 0}}", "gemm", "alpha_real":2,"beta":3), "41 47 89 100 | _"},
    {GEMM("c64[1,1]", "c64[1,1] {{(1, 2)}}, c64[1,1] {{(3, 0)}}", "gemm", "alphaReal":0,"alphaImag":1), "-6 3"},
    {GEMM("s32[1,1]", "s8[1,2] {{100, 100}}, s8[2,1] {{100}, {27}}", "gemm", "alpha_real":1), "12700"},
    /* The sum is kept in f32 until the bias is in: in bf16, 256 + 1 would be 256. */
    {GEMM("bf16[1,1]", "bf16[1,2] {{256, 1}}, bf16[2,1] {{1}, {1}}, bf16[1] {-256}", "lt$matmul",
          "alpha_real":1,"epilogue":"BIAS"), "1"},
    {GEMM(M, A_B ", f32[2] {-20, -23}", "lt$matmul", "alpha_real":1,"epilogue":"BIAS_RELU"), "0 0 23 27"},
    {GEMM(M "{0,1}", A_B ", f32[2] {100, 200}", "lt$matmul", "alpha_real":1,"epilogue":"BIAS"), "119 122 243 250"},
    {GEMM(M, A_B ", f32[1] {100}", "lt$matmul", "alpha_real":1,"epilogue":"BIAS"), "119 _ 143 _"},
    {GEMM("(f32[1,1], f32[1,1], s8[1])", ONES, "lt$matmul", "alpha_real":1,"epilogue":"GELU_AUX"), "~ 0.841192 | 1 | _"},
    {GEMM("f32[1,1]", ONES ", f32[1] {1}", "lt$matmul", "alpha_real":1,"epilogue":"BIAS_SILU"), "~ 1.761594"},
    {GEMM("f32[1,1]", F8_A_B ", f32[1,1] {{1}}, f32[] 0.5, f32[] 4", "lt$matmul$f8", "alpha_real":1,"beta":1), "13"},
    {GEMM("(f8e4m3fn[1,1], f32[], s8[1])", F8_A_B ", f32[] 0.5, f32[] 4, f32[] 100", "lt$matmul$f8",
          "alpha_real":1,"damax_output":true), "448 | 12 | _"},
    {GEMM("f32[1,1]", F8_A_B ", f8e8m0fnu[1,1] {{2}}, f8e8m0fnu[1,1] {{4}}", "lt$matmul$mx",
          "alpha_real":1,"scale_mode":2), "48"},
    {CALL("f32[2,1,1]", "f32[2,1,1] {{{2}}, {{3}}}, f32[1,1] {{10}}", "__cublas$gemm") CONFIG(JSON(
         "alpha_real":1,"dot_dimension_numbers":{"lhs_batch_dimensions":["0"],"lhs_contracting_dimensions":["2"],
                                                 "rhs_contracting_dimensions":["0"]})), "20 30"},
    {CALL("f32[2,1]", "f32[2,1] {{1}, {2}}, f32[2,1,1] {{{10}}, {{100}}}, s32[2] {1, 1}", "__cublas$lt$groupedMatmul")
         GPU_CONFIG("grouped_gemm_backend_config", JSON("gemm_backend_config":{"alpha_real":1},
             "ragged_dot_dimension_numbers":{"lhs_ragged_dimensions":["0"],"rhs_group_dimensions":["0"],
                 "dot_dimension_numbers":{"lhs_contracting_dimensions":["1"],"rhs_contracting_dimensions":["1"]}})),
     "10 200"},
    {CALL("(f32[2,1], s8[1])", M " {{2, 9}, {1, 4}}, f32[2,1] {{4}, {8}}", "__cublas$triangularSolve")
         CONFIG(JSON("left_side":true,"lower":true,"transpose_a":"TRANSPOSE")), "1 2 | _"},
    {GEMM(M, A_B, "gemm", "alpha_real":1,"gamma":2), "!has 'gamma' in its backend_config"},
    {GEMM(M, A_B, "gemm", "alpha_real":1,"alpha_real":2), "!'alpha_real' twice"},
    {GEMM(M, A_B, "lt$matmul", "alpha_real":1,"epilogue":"DRELU"), "!has the epilogue"},
    {GEMM(M, A_B, "gemm", "alpha_real":1,"beta":1), "!needs more operands"},
    {GEMM(M, A_B ", f32[] 1", "gemm", "alpha_real":1), "!takes 2 operands here, not 3"},
    {CALL(M, A_B, "__cublas$gemm"), "!needs a value for alpha_real"},
};
EXAMPLE_TESTS(products)
/* clang-format on */
