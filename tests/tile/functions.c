/* The accuracy of the vector functions, over a sweep of all bit patterns. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "math/math.h"
#include "plan/tile/lanes.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { BATCH = 4096 };

/* The bounds of docs/performance.md, in ulps. lib/math is tested against mpmath, and is nearly always correctly
 * rounded. Near a zero that comes from cancelling, the units are those of `least_size`. */
static const struct {
    hlo_opcode op;
    double (*exact)(double x);
    double f32_bound, f64_bound, least_size;
} functions[] = {
    {HLO_OP_EXPONENTIAL, hlo_exp, 1.1, 1, 0},
    {HLO_OP_EXPONENTIAL_MINUS_ONE, hlo_expm1, 2, 2, 0},
    {HLO_OP_LOG, hlo_log, 1, 1, 0},
    {HLO_OP_LOG_PLUS_ONE, hlo_log1p, 1, 1, 0},
    {HLO_OP_LOGISTIC, hlo_logistic, 2.5, 3, 0},
    {HLO_OP_RSQRT, hlo_rsqrt, 1.5, 2, 0},
    {HLO_OP_CBRT, hlo_cbrt, 1, 1, 0},
    {HLO_OP_SINE, hlo_sin, 1.6, 2, 0},
    {HLO_OP_COSINE, hlo_cos, 1.6, 2, 0},
    {HLO_OP_TAN, hlo_tan, 4, 4, 0},
    {HLO_OP_ASIN, hlo_asin, 3, 3, 0},
    {HLO_OP_ACOS, hlo_acos, 3, 2, 0},
    {HLO_OP_ATAN, hlo_atan, 3, 3, 0},
    {HLO_OP_SINH, hlo_sinh, 3, 3, 0},
    {HLO_OP_COSH, hlo_cosh, 2, 2, 0},
    {HLO_OP_TANH, hlo_tanh, 1.7, 3, 0},
    {HLO_OP_ASINH, hlo_asinh, 2, 2, 0},
    {HLO_OP_ACOSH, hlo_acosh, 3, 3, 0},
    {HLO_OP_ATANH, hlo_atanh, 2, 2, 0},
    {HLO_OP_ERF, hlo_erf, 1.6, 2, 0},
    {HLO_OP_ERFC, hlo_erfc, 5, 7, 0},
    {HLO_OP_ERF_INV, hlo_erf_inv, 5, 3, 0},
    {HLO_OP_LGAMMA, hlo_lgamma, 6, 6, 4},
    {HLO_OP_DIGAMMA, hlo_digamma, 1, 32, 4},
    {HLO_OP_BESSEL_I1E, hlo_bessel_i1e, 1, 6, 0},
};

static double error_in_ulps(hlo_dtype dtype, double got, double exact, double least_size)
{
    double rounded = dtype == HLO_F32 ? (double)(float)exact : exact;
    int exponent, least_exponent = dtype == HLO_F32 ? -149 : -1074;

    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got) ? 0 : INFINITY;
    if (isinf(rounded) || (exact == 0 && least_size == 0))
        return got == rounded && !signbit(got) == !signbit(rounded) ? 0 : INFINITY;
    frexp(fmax(fabs(exact), least_size), &exponent);
    return fabs(got - exact) / ldexp(1, (int)hlo_max(exponent - 1 - hlo_dtypes[dtype].mantissa_bits, least_exponent));
}

/* The f32 with these bits. An f64 gets more digits, and every eighth also the wider range. */
static double argument_for(hlo_dtype dtype, uint32_t bits)
{
    const uint64_t scrambled = bits * UINT64_C(0x9e3779b97f4a7c15);
    float narrow;

    memcpy(&narrow, &bits, sizeof narrow);
    if (dtype == HLO_F32)
        return narrow;
    return hlo_double_of_bits(scrambled >> 61 == 0 ? scrambled << 3 : hlo_bits_of_double(narrow) ^ scrambled >> 35);
}

/* HLO_SWEEP_STRIDE=1 takes every f32. */
static void sweep(size_t row, hlo_dtype dtype, const hlo_isa *const *sets, size_t set_count)
{
    static const double edges[] = {0.0, -0.0, INFINITY, -INFINITY, NAN, 1, -1, 0x1p-149, 0x1.fffffep127};
    const char *setting = getenv("HLO_SWEEP_STRIDE"), *name = hlo_op_short_name(functions[row].op);
    uint64_t stride = setting ? strtoul(setting, NULL, 10) : 32771;
    double x[BATCH], y[BATCH], exact[BATCH], worst = 0, where = 0;

    for (uint64_t next = 0; next <= UINT32_MAX;) {
        for (size_t i = 0; i < BATCH; i++, next += stride) {
            double argument = next < HLO_COUNT(edges) * stride ? edges[i] : argument_for(dtype, (uint32_t)next);
            hlo_set_element(dtype, x, i, (hlo_number){.r = argument});
            exact[i] = functions[row].exact(argument);
        }
        for (size_t s = 0; s < set_count; s++) {
            sets[s]->steps[hlo_step_for_op(functions[row].op, dtype)](BATCH, y, x, NULL, NULL, 0);
            for (size_t i = 0; i < BATCH; i++) {
                double error =
                    error_in_ulps(dtype, hlo_get_element(dtype, y, i).r, exact[i], functions[row].least_size);
                where = error > worst ? hlo_get_element(dtype, x, i).r : where;
                worst = fmax(worst, error);
            }
        }
    }
    printf("%s of %s: %.2f ulps at %a\n", name, hlo_dtype_name(dtype), worst, where);
    ck_assert_msg(worst <= (dtype == HLO_F32 ? functions[row].f32_bound : functions[row].f64_bound),
                  "%s(%a) in %s is off by %g ulps", name, where, hlo_dtype_name(dtype), worst);
}

START_TEST(functions_keep_their_bounds)
{
    const hlo_isa *sets[8];
    size_t count = 0;

    for (size_t s = 0; hlo_instruction_set(s); s++) {
        hlo_run_options options = {.instruction_set = hlo_instruction_set(s)};
        hlo_frame frame = {.options = &options};
        ck_assert_int_eq(hlo_choose_isa(&frame), HLO_OK);
        if (count == 0 || frame.isa->steps != sets[count - 1]->steps)
            sets[count++] = frame.isa;
    }
    sweep((size_t)_i / 2, _i % 2 ? HLO_F64 : HLO_F32, sets, count);
}
END_TEST

TESTS(functions)
{
    tcase_add_loop_test(tc, functions_keep_their_bounds, 0, 2 * (int)HLO_COUNT(functions));
}
