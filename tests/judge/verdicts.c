/* Each liberty that a right backend has, beside a result just beyond it. The values are worked out by hand. */
#include "judge/support.h"

typedef enum { RIGHT = HLO_RIGHT, WRONG = HLO_WRONG, UNSURE = HLO_INCONCLUSIVE } ruling;

typedef struct {
    const char *snippet, *got; /* the second is a literal */
    ruling ruling;
    hlo_judge_options options;
    const char *pattern;
} row;

#define SUM(n, terms) "f32[] reduce(f32[" #n "] {" terms "}, f32[] 0), dimensions={0}, to_apply=add"
/* (1 + 2^-12)^2 is 1 + 2^-11 + 2^-24, of which f32 loses the last part unless the product is fused. */
#define SQUARE "p = f32[] multiply(f32[] 1.000244140625, f32[] 1.000244140625); "
#define FMA SQUARE "f32[] subtract(p, f32[] 1.00048828125)"
#define ABSORB "s = bf16[] add(bf16[] 256, bf16[] 1); bf16[] subtract(s, bf16[] 256)"
#define OVERFLOW "p = f16[] multiply(f16[] 300, f16[] 300); f16[] divide(p, f16[] 300)"
#define AT_OVERFLOW "s = f32[4] add(f32[4] {88, 1, 1, 1}, f32[4] {0.722835, 0, 0, 0}); f32[4] exponential(s)"
/* erfc(8.5) is 2.7623241e-33, and its exponent, -72.25, may be off by a rounding. */
#define ERFC "f32[] custom-call(f32[] 8.5), custom_call_target=\"chlo.erfc\""
#define NARROW_ERF "bf16[] erf(bf16[] 1)"
#define TINY "f32[] multiply(f32[] 1e-20, f32[] 1e-20)"
/* 1 + 2^-9 + 2^-12 is 1 + 2^-9 in TF32, and 1 in bf16. */
#define DOT(attrs) \
    "f32[] dot(f32[1] {1.002197265625}, f32[1] {1}), lhs_contracting_dims={0}, rhs_contracting_dims={0}" attrs
#define HIGHEST ", operand_precision={highest,highest}"
#define ON(name) .options = {.device = HLO_DEVICE_##name}
#define NEAR_TIE                                                                              \
    SQUARE "c = pred[] compare(p, f32[] 1.00048828125), direction=GT; s32[] select(c, s32[] " \
           "2, s32[] 9)"
#define SORT(attrs)                                                                                              \
    "HloModule m less { a = f32[] parameter(0) b = f32[] parameter(1) i = s32[] parameter(2) j = s32[] "         \
    "parameter(3) ROOT c = pred[] compare(a, b), direction=LT } ENTRY e { k = f32[3] constant({5, 5, 1}) "       \
    "v = s32[3] constant({10, 30, 20}) s = (f32[3], s32[3]) sort(k, v), dimensions={0}, to_apply=less" attrs " " \
    "ROOT r = s32[3] get-tuple-element(s), index=1 }"
#define SCATTER(size, indices, updates)                                                                       \
    "f32[3] scatter(f32[3] {0, 0, 0}, s32[2,1] " indices ", f32[2," #size "] " updates "), "                  \
    "update_window_dims={1}, inserted_window_dims={}, scatter_dims_to_operand_dims={0}, index_vector_dim=1, " \
    "to_apply=second"
#define DUPLICATES SCATTER(1, "{{1}, {1}}", "{{4}, {8}}")
#define HANGS_OVER SCATTER(2, "{{0}, {2}}", "{{1, 2}, {3, 4}}")
#define EIGENVECTORS                                                                         \
    "e = (f32[2,2], f32[2]) custom-call(f32[2,2] {{34, 12}, {12, 41}}), custom_call_target=" \
    "\"Eigh\", backend_config=\"1,1,15,1e-6\"; f32[2,2] get-tuple-element(e), index=0"
#define CHOLESKY "f32[2,2] cholesky(f32[2,2] {{4, 7}, {2, 10}}), lower=true"
#define TRIDIAGONAL                                                                                                  \
    "t = (c64[2,2]{0,1}, f32[2], f32[1], c64[1], s32[]) custom-call(c64[2,2]{0,1} {{(2, 0), (3, -4)}, {(3, 4), (7, " \
    "0)}}), "                                                                                                        \
    "custom_call_target=\"lapack_chetrd_ffi\", backend_config={uplo = 76 : ui8}; c64[2,2] get-tuple-element(t), "    \
    "index=0"
#define NEXT_BITS "s = f32[] add(f32[] 1, f32[] 1); u32[] bitcast-convert(s)"
#define IOTA "s32[3,6] iota(), iota_dimension=1"
#define STAGNATES                                                                                              \
    "HloModule m add { a = bf16[] parameter(0) b = bf16[] parameter(1) ROOT c = bf16[] add(a, b) } ENTRY e { " \
    "z = bf16[] constant(0) o = bf16[] constant(1) x = bf16[400] broadcast(o), dimensions={} ROOT r = bf16[] " \
    "reduce(x, z), dimensions={0}, to_apply=add }"
#define LOG_OF_FFT                                                                                                 \
    "t = f32[2] fft(c64[2] {(1, 0), (0.99999994, 0)}), fft_type=IRFFT, fft_length={2}; a = f32[2] abs(t); f32[2] " \
    "log(a)"
#define PICKED                                                                                                     \
    "p = f32[2] multiply(f32[2] {1.1, 0.3}, f32[2] {1.3, 0.7}); m = f32[] reduce(p, f32[] -inf), dimensions={0}, " \
    "to_apply=max; b = f32[2] broadcast(m), dimensions={}; pred[2] compare(p, b), direction=EQ"
#define PRODUCT                                                                                                    \
    "HloModule m times { a = f32[] parameter(0) b = f32[] parameter(1) ROOT c = f32[] multiply(a, b) } ENTRY e { " \
    "x = f32[2] constant({3, 5}) i = f32[] constant(2) ROOT r = f32[] reduce(x, i), dimensions={0}, to_apply=times }"
#define SUM_OF_SUMS                                                                                            \
    "x = f32[6,10] broadcast(f32[] 0.2564891), dimensions={}; r = f32[6] reduce(x, f32[] 0), dimensions={1}, " \
    "to_apply=add; f32[] reduce(r, f32[] 0), dimensions={0}, to_apply=add"
#define NORMALIZED                                                                                           \
    "f32[1] batch-norm-inference(f32[1] {1000.5}, f32[1] {1.1}, f32[1] {0}, f32[1] {1000.25}, f32[1] {1}), " \
    "epsilon=0, feature_index=0"
#define VARIANCE                                                                                                 \
    "n = (f32[2,1], f32[1], f32[1]) batch-norm-training(f32[2,1] {{999.3}, {1001.3}}, f32[1] {1}, f32[1] {0}), " \
    "epsilon=0.001, feature_index=1; f32[1] get-tuple-element(n), index=2"

static const row rows[] = {
    /* Integers and moved elements are exact, to the sign of a zero. */
    {"s64[] add(s64[] 9007199254740992, s64[] 1)", "s64[] 9007199254740993", .ruling = RIGHT},
    {"s64[] add(s64[] 9007199254740992, s64[] 1)", "s64[] 9007199254740992", .ruling = WRONG},
    {"f32[2] reverse(f32[2] {1, -0}), dimensions={0}", "f32[2] {-0, 1}", .ruling = RIGHT},
    {"f32[2] reverse(f32[2] {1, -0}), dimensions={0}", "f32[2] {0, 1}", .ruling = WRONG},
    {"f32[2] reverse(f32[2] {1, 2}), dimensions={0}", "f32[2] {2, 1.0000001}", .ruling = WRONG},
    {"f32[2] reverse(f32[2] {1, 1e-40}), dimensions={0}", "f32[2] {0, 1}", .ruling = WRONG},
    {"f32[] add(f32[] 1, f32[] 2)", "s32[] 3", WRONG, .pattern = "it is s32[], but should be f32[]"},
    {"f32[] add(f32[] 1, f32[] 2)", "f32[1] {3}", .ruling = WRONG},
    /* One rounding by itself is correct, and so is arithmetic that needs none. */
    {"bf16[] convert(f32[] 1.007)", "bf16[] 1.0078125", .ruling = RIGHT},
    {"bf16[] convert(f32[] 1.007)", "bf16[] 1", .ruling = WRONG},
    /* 2^60 + 2^36 + 1 lies just above a tie of f32's, and is that tie as a double. */
    {"f32[] convert(s64[] 1152921573326323713)", "f32[] 1.15292164e18", .ruling = RIGHT},
    {"f32[] convert(s64[] -1152921573326323713)", "f32[] -1.15292164e18", .ruling = RIGHT},
    {"f32[] convert(s64[] 1152921573326323713)", "f32[] 1.15292178e18", .ruling = WRONG},
    {"p = f64[] multiply(f64[] 3, f64[] 5); f64[] add(p, f64[] 1)", "f64[] 16.000000000000004", .ruling = WRONG},
    {SUM(3, "1, 2, 3"), "f32[] 6.0000005", .ruling = WRONG},
    /* Any order of a sum */
    {SUM(3, "1e8, 1, -1e8"), "f32[] 0", .ruling = UNSURE},
    {SUM(3, "1e8, 1, -1e8"), "f32[] 1", .ruling = UNSURE},
    {SUM(3, "1e8, 1, -1e8"), "f32[] 100", .ruling = WRONG},
    {SUM(3, "3e38, 3e38, -3e38"), "f32[] inf", .ruling = UNSURE},
    {STAGNATES, "bf16[] 256", .ruling = UNSURE},
    {STAGNATES, "bf16[] 400", .ruling = UNSURE},
    {STAGNATES, "bf16[] 100", .ruling = WRONG},
    {"s32[] reduce(s32[2] {1, 2}, s32[] 100), dimensions={0}, to_apply=add_s32", "s32[] 203", .ruling = RIGHT},
    {"s32[] reduce(s32[2] {1, 2}, s32[] 100), dimensions={0}, to_apply=add_s32", "s32[] 102", .ruling = WRONG},
    {"s32[] reduce(s32[2] {1, 2}, s32[] 100), dimensions={0}, to_apply=add_s32", "s32[] 4003", RIGHT,
     .pattern = "init value 40 times"},
    {PRODUCT, "f32[] 7680", RIGHT, .pattern = "init value 9 times"},
    {PRODUCT, "f32[] 30", .ruling = RIGHT},
    {PRODUCT, "f32[] 45", .ruling = WRONG},
    {"f32[] reduce(f32[2] {1, 2}, f32[] -inf), dimensions={0}, to_apply=max", "f32[] 1", .ruling = WRONG},
    /* The transform's second element is half of 1 - 0.99999994, which a backend may lose, and the logarithm of 0 is
       -inf. */
    {LOG_OF_FFT, "f32[2] {0, -inf}", .ruling = UNSURE},
    {LOG_OF_FFT, "f32[2] {-inf, -inf}", .ruling = WRONG},
    /* The sum of the first signal overflows before it is halved. */
    {"f32[2] fft(c64[2] {(3e38, 0), (2e38, 0)}), fft_type=IRFFT, fft_length={2}", "f32[2] {inf, 5e37}",
     .ruling = UNSURE},
    {"f32[2] fft(c64[2] {(3e37, 0), (2e37, 0)}), fft_type=IRFFT, fft_length={2}", "f32[2] {inf, 5e36}",
     .ruling = WRONG},
    /* Fused multiply-add and excess precision */
    {FMA, "f32[] 0", .ruling = UNSURE},
    {FMA, "f32[] 5.9604645e-8", .ruling = UNSURE},
    {FMA, "f32[] 1e-6", .ruling = WRONG},
    {SQUARE "f32[] subtract(p, p)", "f32[] 5.9604645e-8", .ruling = RIGHT},
    {SQUARE "f32[] subtract(p, p)", "f32[] 1e-5", .ruling = WRONG},
    {ABSORB, "bf16[] 0", .ruling = UNSURE},
    {ABSORB, "bf16[] 1", .ruling = UNSURE},
    {ABSORB, "bf16[] 16", .ruling = WRONG},
    {OVERFLOW, "f16[] inf", .ruling = UNSURE},
    {OVERFLOW, "f16[] 300", .ruling = UNSURE},
    {"f16[] multiply(f16[] 300, f16[] 300)", "f16[] 65504", .ruling = WRONG},
    /* exp(88.722835) is within a rounding of the largest f32. */
    {AT_OVERFLOW, "f32[4] {3.40281e38, 2.7182817, 2.7182817, 2.7182817}", .ruling = RIGHT},
    {AT_OVERFLOW, "f32[4] {inf, 2.7182817, 2.7182817, 2.7182817}", .ruling = RIGHT},
    {AT_OVERFLOW, "f32[4] {5, 2.7182817, 2.7182817, 2.7182817}", .ruling = WRONG},
    {AT_OVERFLOW, "f32[4] {-3.40281e38, 2.7182817, 2.7182817, 2.7182817}", .ruling = WRONG},
    /* Subnormals may be flushed, but for f16's. */
    {TINY, "f32[] 0", .ruling = UNSURE},
    {TINY, "f32[] 1e-40", .ruling = UNSURE},
    {"f32[] multiply(f32[] 1e-40, f32[] 1e30)", "f32[] 0", .ruling = UNSURE},
    {"pred[] compare(f32[] 1e-40, f32[] 0), direction=GT", "pred[] false", .ruling = UNSURE},
    {"f16[] multiply(f16[] 0.001, f16[] 0.001)", "f16[] 0", .ruling = WRONG},
    /* Functions are approximate; e is 2.71828183, and f32's last place there is 2.4e-7. */
    {"f32[] exponential(f32[] 1)", "f32[] 2.7182822", .ruling = RIGHT},
    {"f32[] exponential(f32[] 1)", "f32[] 2.718285", .ruling = WRONG},
    /* With the padding skipped, and the product that would overflow fused, the infinity is all that is left. */
    {"f32[1,1,1] convolution(f32[1,2,1] {{{3e38}, {-inf}}}, f32[3,1,1] {{{nan}}, {{2}}, {{1}}}), window={size=3 "
     "pad=1_0}, "
     "dim_labels=b0f_0io->b0f",
     "f32[1,1,1] {{{-inf}}}", .ruling = RIGHT},
    /* XLA skips the hole and multiplies the padding, so just one of the two sums is a NaN. */
    {"c = f32[1,4,1] convolution(f32[1,2,1] {{{1}, {2}}}, f32[1,1,1] {{{nan}}}), window={size=1 pad=1_0 lhs_dilate=2}, "
     "dim_labels=b0f_0io->b0f; n = pred[1,4,1] compare(c, c), direction=NE; "
     "p = pred[1,1,1] slice(n), slice={[0:1], [0:1], [0:1]}; h = pred[1,1,1] slice(n), slice={[0:1], [2:3], [0:1]}; "
     "pred[1,1,1] xor(p, h)",
     "pred[1,1,1] {{{true}}}", .ruling = UNSURE},
    /* As one sum, term by term, the 60 add up to 15.389339 in place of 15.389346. */
    {SUM_OF_SUMS, "f32[] 15.389339", .ruling = RIGHT},
    {SUM_OF_SUMS, "f32[] 15.3894", .ruling = WRONG},
    /* cosh(85) is 4.1115064e36, and the last place of 85 - log 2 is 7.6e-6. */
    {"f32[] cosh(f32[] 85)", "f32[] 4.111518e36", .ruling = RIGHT},
    {"f32[] cosh(f32[] 85)", "f32[] 4.1117e36", .ruling = WRONG},
    /* log(1.5) is 0.405465108108164382, and f64's last place there is 5.6e-17. */
    {"f64[] log-plus-one(f64[] 0.5)", "f64[] 0.4054651081081645", .ruling = RIGHT},
    {"f64[] log-plus-one(f64[] 0.5)", "f64[] 0.405465108108166", .ruling = WRONG},
    /* erf(1) is 0.8427, which lies between 0.83984375 and 0.84375 in bf16. Only a CPU must round it correctly. */
    {NARROW_ERF, "bf16[] 0.84375", .ruling = RIGHT},
    {NARROW_ERF, "bf16[] 0.83984375", .ruling = WRONG},
    {NARROW_ERF, "bf16[] 0.83984375", RIGHT, ON(GPU)},
    /* exp(12) overflows in f16, and exp(10) does not. */
    {"f16[] logistic(f16[] -12)", "f16[] 0", .ruling = UNSURE},
    {"f16[] logistic(f16[] -10)", "f16[] 0", .ruling = WRONG},
    /* The variance is 1, and in one pass it is the difference of two numbers whose last place is 1/16. */
    {VARIANCE, "f32[1] {1.0625}", .ruling = UNSURE},
    {VARIANCE, "f32[1] {4}", .ruling = WRONG},
    {ERFC, "f32[] 2.762314e-33", .ruling = RIGHT},
    {ERFC, "f32[] 2.7624e-33", .ruling = WRONG},
    {"f32[] log(f32[] -1)", "f32[] -nan", .ruling = RIGHT},
    {"f32[] log(f32[] -1)", "f32[] 0", .ruling = WRONG},
    {"c64[] multiply(c64[] (1, 2), c64[] (3, 4))", "c64[] (-5.0000005, 10)", .ruling = RIGHT},
    {"c64[] multiply(c64[] (1, 2), c64[] (3, 4))", "c64[] (-5, 10.0001)", .ruling = WRONG},
    /* Devices, precisions and algorithms */
    {DOT(""), "f32[] 1.001953125", .ruling = WRONG},
    {DOT(""), "f32[] 1.001953125", RIGHT, ON(GPU)},
    {DOT(""), "f32[] 0.99", WRONG, ON(GPU)},
    {DOT(""), "f32[] 1", RIGHT, ON(TPU)},
    {DOT(", operand_precision={high,high}"), "f32[] 1", WRONG, ON(TPU)},
    {DOT(HIGHEST), "f32[] 1.001953125", WRONG, ON(GPU)},
    {DOT(HIGHEST), "f32[] 1", WRONG, ON(TPU)},
    {DOT(", algorithm=dot_bf16_bf16_f32"), "f32[] 1", .ruling = RIGHT},
    {DOT(", algorithm=dot_bf16_bf16_f32_x3"), "f32[] 1", .ruling = WRONG},
    {DOT(", algorithm=dot_tf32_tf32_f32"), "f32[] 1.001953125", .ruling = RIGHT},
    {DOT(", algorithm=dot_f32_f32_f32"), "f32[] 1.001953125", WRONG, ON(GPU)},
    /* An index that may be 2 or 9 may not be 5. */
    {NEAR_TIE, "s32[] 2", .ruling = RIGHT},
    {NEAR_TIE, "s32[] 9", .ruling = RIGHT},
    {NEAR_TIE, "s32[] 5", .ruling = WRONG},
    /* Open results */
    {SORT(""), "s32[3] {20, 30, 10}", .ruling = RIGHT},
    {SORT(""), "s32[3] {20, 20, 10}", .ruling = WRONG},
    {SORT(", is_stable=true"), "s32[3] {20, 30, 10}", .ruling = WRONG},
    {DUPLICATES, "f32[3] {0, 4, 0}", .ruling = RIGHT},
    {DUPLICATES, "f32[3] {0, 8, 0}", .ruling = RIGHT},
    {DUPLICATES, "f32[3] {0, 6, 0}", .ruling = WRONG},
    {HANGS_OVER, "f32[3] {1, 2, 0}", .ruling = RIGHT},
    {HANGS_OVER, "f32[3] {1, 2, 3}", RIGHT, .pattern = "partly out of bounds"},
    {HANGS_OVER, "f32[3] {1, 2, 4}", .ruling = WRONG},
    {"s32[2] divide(s32[2] {7, 7}, s32[2] {0, 2})", "s32[2] {12345, 3}", .ruling = UNSURE},
    {"s32[2] divide(s32[2] {7, 7}, s32[2] {0, 2})", "s32[2] {-1, 4}", .ruling = WRONG},
    {"s32[2] power(s32[2] {0, 2}, s32[2] {-1, -1})", "s32[2] {-1, 0}", .ruling = UNSURE},
    {"s32[2] power(s32[2] {0, 2}, s32[2] {-1, -1})", "s32[2] {0, 1}", .ruling = WRONG},
    /* With the mean folded into the offset, 1000.5 * 1.1 and 1000.25 * 1.1 each round to a multiple of 2^-13. */
    {NORMALIZED, "f32[1] {0.2750244140625}", .ruling = RIGHT},
    {NORMALIZED, "f32[1] {0.28}", .ruling = WRONG},
    {"s8[2] convert(f32[2] {300, 3.9})", "s8[2] {44, 3}", .ruling = UNSURE},
    {"s8[2] convert(f32[2] {300, 3.9})", "s8[2] {127, 4}", .ruling = WRONG},
    {"s32[] shift-left(s32[] 1, s32[] 33)", "s32[] 0", .ruling = RIGHT},
    {"s32[] shift-left(s32[] 1, s32[] 33)", "s32[] 2", RIGHT, .pattern = "modulo the width"},
    {"s32[2] shift-left(s32[2] {1, 1}, s32[2] {33, 33})", "s32[2] {0, 2}", .ruling = RIGHT},
    /* A value that is only picked equals its source, as the gradient of a maximum takes for granted. */
    {PICKED, "pred[2] {true, false}", .ruling = RIGHT},
    {PICKED, "pred[2] {false, false}", .ruling = WRONG},
    {"s32[] shift-left(s32[] 1, s32[] 33)", "s32[] 1", .ruling = WRONG},
    {"f32[] rng(f32[] 10, f32[] 11), distribution=rng_uniform", "f32[] 10.99", .ruling = UNSURE},
    {"f32[] rng(f32[] 10, f32[] 11), distribution=rng_uniform", "f32[] 0.5", .ruling = WRONG},
    /* Factorizations: the eigenvectors are (0.8, -0.6) and (0.6, 0.8). */
    {EIGENVECTORS, "f32[2,2] {{0.8, 0.6}, {-0.6, 0.8}}", .ruling = RIGHT},
    {EIGENVECTORS, "f32[2,2] {{-0.8, -0.6}, {0.6, -0.8}}", .ruling = RIGHT},
    {EIGENVECTORS, "f32[2,2] {{0.6, 0.8}, {0.8, -0.6}}", .ruling = WRONG},
    {CHOLESKY, "f32[2,2] {{2, 7}, {1, 3}}", .ruling = RIGHT},
    {CHOLESKY, "f32[2,2] {{2, 0}, {1, 3.001}}", .ruling = WRONG},
    {TRIDIAGONAL, "c64[2,2] {{(2, 0), (3, -4)}, {(-5, 0), (7, 1e-7)}}", .ruling = RIGHT},
    {TRIDIAGONAL, "c64[2,2] {{(2, 0), (3, -4)}, {(-5, 0), (7, 1e-3)}}", .ruling = WRONG},
    /* Bits */
    {NEXT_BITS, "u32[] 1073741824", .ruling = RIGHT},
    {NEXT_BITS, "u32[] 1073741825", .ruling = WRONG},
    {"f = f32[] bitcast-convert(u32[] 2139095041); u32[] bitcast-convert(f)", "u32[] 2139095041", .ruling = RIGHT},
    /* Patterns */
    {IOTA, "s32[3,6] {{0, 1, 2, 3, 0, 0}, {0, 1, 2, 3, 0, 0}, {0, 1, 2, 3, 0, 0}}", WRONG,
     .pattern = "all of [:, 4:6]; each is zero"},
    {IOTA, "s32[3,6] {{0, 1, 2, 3, 4, 5}, {0, -1, 2, -3, 4, -5}, {0, 1, 2, 3, 4, 5}}", WRONG,
     .pattern = "all of [1, 1:6:2]; each is of the wrong sign"},
    {IOTA, "s32[3,6] {{0, 0, 1, 2, 3, 4}, {0, 0, 1, 2, 3, 4}, {0, 0, 1, 2, 3, 4}}", WRONG,
     .pattern = "one index earlier along dimension 1"},
    {IOTA, "s32[3,6] {{0, 1, 2, 3, 4, 5}, {0, 1, 2, 3, 4, 9}, {9, 9, 9, 9, 9, 9}}", WRONG,
     .pattern = "the last 7 in row-major order; each is the same value"},
    /* Tolerances */
    {"f32[] negate(f32[] 8)", "f32[] -8.5", RIGHT, .options = {.has_tolerance = 1, .atol = 0.25, .rtol = 0.03125}},
    {"f32[] negate(f32[] 8)", "f32[] -8.51", WRONG, .options = {.has_tolerance = 1, .atol = 0.25, .rtol = 0.03125}},
    {"f32[] negate(f32[] 8)", "f32[] -8.000002", RIGHT, .options = {.has_tolerance = 1, .ulps = 2}},
    {"f32[] negate(f32[] 8)", "f32[] -7.9999986", WRONG, .options = {.has_tolerance = 1, .ulps = 2}},
    {"f32[] negate(f32[] 8)", "f32[] nan", WRONG, .options = {.has_tolerance = 1, .atol = 1e30}},
    {"s32[] negate(s32[] 8)", "s32[] -7", WRONG, .options = {.has_tolerance = 1, .atol = 2}},
    {"f32[] exponential(f32[] 1)", "f32[] 2.7182822", WRONG, .options = {.has_tolerance = 1}},
};

START_TEST(rules_as_worked_out)
{
    static const char *const words[] = {"right", "wrong", "inconclusive"};
    const row *r = &rows[_i];
    char constant[256] = "";
    hlo_judge_options options = r->options;
    hlo_verdict *verdict;
    hlo_diag diag = {0};

    hlo_append(constant, sizeof constant, "HloModule got ENTRY e { ROOT c = %.*s constant(%s) }",
               (int)strcspn(r->got, " "), r->got, strchr(r->got, ' '));
    options.size = sizeof options;

    hlo_module *module = module_of(r->snippet, NULL), *got = module_of(constant, NULL);
    ck_assert_msg(hlo_judge_rewrite(module, got, NULL, 0, &options, &verdict, &diag) == HLO_OK, "%s", diag.message);

    const hlo_result_verdict *result = hlo_verdict_result(verdict, 0);
    ruling found = (ruling)hlo_verdict_ruling(verdict);
    ck_assert_msg(found == r->ruling && strstr(result->pattern, r->pattern ? r->pattern : ""),
                  "%s\n%s is taken for %s (%.9g to %.9g): %s", r->snippet, r->got, words[found], result->low,
                  result->high, result->pattern);
    hlo_verdict_free(verdict);
    hlo_module_free(module);
    hlo_module_free(got);
}
END_TEST

START_TEST(refuses_what_does_not_fit)
{
    hlo_module *module = module_of("x = f32[2] parameter(0); f32[2] negate(x)", NULL);
    hlo_tensor x = HLO_TENSOR(HLO_F32, ((float[]){1, 2}), 2), y[] = {HLO_TENSOR(HLO_F32, ((float[]){-1, -2}), 2), x};
    hlo_verdict *verdict;
    hlo_diag diag;

    ck_assert_int_eq(hlo_judge(module, NULL, 0, y, 1, NULL, &verdict, &diag), HLO_INVALID);
    ck_assert_int_eq(hlo_judge(module, &HLO_TENSOR(HLO_F32, NULL, 2), 1, y, 1, NULL, &verdict, &diag), HLO_INVALID);
    ck_assert_int_eq(hlo_judge(module, &HLO_TENSOR(HLO_S32, x.data, 2), 1, y, 1, NULL, &verdict, &diag), HLO_INVALID);
    ck_assert_str_eq(diag.message, "argument 0 is s32[2], but the module expects f32[2]");
    for (size_t count = 0; count < 3; count++) {
        ck_assert_int_eq(hlo_judge(module, &x, 1, y, count, NULL, &verdict, &diag), HLO_OK);
        ck_assert_int_eq(hlo_verdict_is_right(verdict), count == 1);
        hlo_verdict_free(verdict);
    }
    hlo_module_free(module);
}
END_TEST

TESTS(verdicts)
{
    ADD_TABLE_TEST(tc, rules_as_worked_out, rows);
    tcase_add_test(tc, refuses_what_does_not_fit);
}
