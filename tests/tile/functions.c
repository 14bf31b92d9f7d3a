/* The vector functions, over a sweep of all f32 bit patterns; and what is promised about threads and instruction sets.
 */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <hlo/hlo.h>

#include "math/math.h"
#include "support/suite.h"
#include "tile/compare.h"

enum { BATCH = 4096 };

/* The bounds of docs/performance.md, in ulps. lib/math is exact to a far finer grain, and tested against mpmath. */
static const struct {
    const char *name;
    hlo_step_code step;
    double (*exact)(double x);
    double bound;
} functions[] = {
    {"exp", HLO_STEP_EXP_F32, hlo_exp, 1.1},    {"log", HLO_STEP_LOG_F32, hlo_log, 1.0},
    {"tanh", HLO_STEP_TANH_F32, hlo_tanh, 1.7}, {"logistic", HLO_STEP_LOGISTIC_F32, hlo_logistic, 2.5},
    {"erf", HLO_STEP_ERF_F32, hlo_erf, 1.6},    {"sin", HLO_STEP_SIN_F32, hlo_sin, 1.6},
    {"cos", HLO_STEP_COS_F32, hlo_cos, 1.6},    {"rsqrt", HLO_STEP_RSQRT_F32, hlo_rsqrt, 1.5},
};

static double error_in_ulps(float got, double exact)
{
    float rounded = (float)exact;
    int exponent;

    if (isnan(exact) || isnan(got))
        return isnan(exact) && isnan(got) ? 0 : INFINITY;
    if (isinf(rounded) || exact == 0)
        return got == rounded && !signbit(got) == !signbit(rounded) ? 0 : INFINITY;
    frexp(exact, &exponent);
    return fabs(got - exact) / ldexp(1, (int)hlo_max(exponent - 24, -149));
}

/* HLO_SWEEP_STRIDE=1 takes every float. */
static double worst_error(hlo_step_kernel *kernel, double (*exact)(double), float *where)
{
    const char *setting = getenv("HLO_SWEEP_STRIDE");
    uint64_t stride = setting ? strtoul(setting, NULL, 10) : 4099;
    float x[BATCH] = {0.0F, -0.0F, INFINITY, -INFINITY, NAN, 1.0F, 0x1p-149F, 0x1.fffffep127F}, y[BATCH];
    double worst = 0;

    for (uint64_t next = 0; next <= UINT32_MAX;) {
        for (int i = next ? 0 : 8; i < BATCH; i++, next += stride)
            memcpy(&x[i], &(uint32_t){(uint32_t)next}, sizeof x[i]);
        kernel(BATCH, y, x, NULL, NULL);
        for (int i = 0; i < BATCH; i++) {
            double error = error_in_ulps(y[i], exact(x[i]));
            *where = error > worst ? x[i] : *where;
            worst = fmax(worst, error);
        }
    }
    return worst;
}

START_TEST(functions_keep_their_bounds)
{
    for (size_t s = 0; hlo_instruction_set(s); s++) {
        hlo_run_options options = {.instruction_set = hlo_instruction_set(s)};
        hlo_frame frame = {.options = &options};
        float where = 0;

        ck_assert_int_eq(hlo_choose_isa(&frame), HLO_OK);
        double worst = worst_error(frame.isa->kernels->steps[functions[_i].step], functions[_i].exact, &where);
        printf("%s on %s: %.3f ulps\n", functions[_i].name, frame.isa->name, worst);
        ck_assert_msg(worst <= functions[_i].bound, "%s(%a) on %s is off by %g ulps", functions[_i].name, where,
                      frame.isa->name, worst);
    }
}
END_TEST

static const char layer[] = "func.func @main(%x: tensor<70x700xf32>, %w: tensor<700x333xf32>) -> tensor<333xf32> {\n"
                            "  %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0]\n"
                            "      : (tensor<70x700xf32>, tensor<700x333xf32>) -> tensor<70x333xf32>\n"
                            "  %1 = stablehlo.sine %0 : tensor<70x333xf32>\n"
                            "  %2 = stablehlo.exponential %1 : tensor<70x333xf32>\n"
                            "  %zero = stablehlo.constant dense<0.0> : tensor<f32>\n"
                            "  %3 = stablehlo.reduce(%2 init: %zero) applies stablehlo.add across dimensions = [0]\n"
                            "      : (tensor<70x333xf32>, tensor<f32>) -> tensor<333xf32>\n"
                            "  return %3 : tensor<333xf32>\n"
                            "}\n";

static void count_tasks(void *user, void (*task)(void *job, int index), void *job, int count)
{
    for (int i = count - 1; i >= 0; i--, ++*(int *)user)
        task(job, i);
}

static hlo_status run_layer(int threads, hlo_run_options *options, float *result, hlo_diag *diag)
{
    static float x[70 * 700], w[700 * 333];
    hlo_prepare_options how = {.size = sizeof how, .kernels = HLO_KERNELS_TILE, .threads = threads};
    hlo_tensor args[] = {HLO_TENSOR(HLO_F32, x, 70, 700), HLO_TENSOR(HLO_F32, w, 700, 333)};
    hlo_module *module;
    hlo_program *program;

    for (size_t i = 0; i < HLO_COUNT(w); i++)
        w[i] = x[i % HLO_COUNT(x)] = (float)hlo_sin((double)i);
    ck_assert_int_eq(hlo_module_read(NULL, layer, sizeof layer - 1, NULL, &module, NULL), HLO_OK);
    ck_assert_int_eq(hlo_prepare(module, &how, &program, NULL), HLO_OK);

    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);
    hlo_status status = hlo_run(program, arena, size, args, 2, &HLO_TENSOR(HLO_F32, result, 333), 1, options, diag);
    free(arena);
    hlo_program_free(program);
    hlo_module_free(module);
    return status;
}

START_TEST(threads_change_no_bit)
{
    float alone[333], shared[333];
    int tasks = 0;
    hlo_run_options options = {.size = sizeof options, .user = &tasks, .parallel = count_tasks};

    ck_assert_int_eq(run_layer(1, NULL, alone, NULL), HLO_OK);
    ck_assert_int_eq(run_layer(_i, &options, shared, NULL), HLO_OK);
    ck_assert_int_ge(tasks, _i);
    ck_assert_mem_eq(alone, shared, sizeof alone);
}
END_TEST

START_TEST(an_unknown_instruction_set_is_refused)
{
    hlo_run_options options = {.size = sizeof options, .instruction_set = "mmx"};
    float result[333];
    hlo_diag diag;

    ck_assert_int_eq(run_layer(1, &options, result, &diag), HLO_UNSUPPORTED);
    ck_assert_msg(strstr(diag.message, "'mmx'") && strstr(diag.message, hlo_instruction_set(0)), "%s", diag.message);
}
END_TEST

TESTS(functions)
{
    ADD_TABLE_TEST(tc, functions_keep_their_bounds, functions);
    tcase_add_loop_test(tc, threads_change_no_bit, 2, 8);
    tcase_add_test(tc, an_unknown_instruction_set_is_refused);
}
