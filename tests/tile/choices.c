/* Which kernels the planner chooses, as the printed plan shows them; and what is promised of long sums. */
#include <math.h>
#include <stdlib.h>

#include <hlo/hlo.h>
#include <hlo/print.h>

#include "support/evaluate.h"

#define X(type) "x = " type " parameter(0); "
#define Y(type) "y = " type " parameter(1); "
#define Z(type) "z = " type " parameter(2); "
#define ZERO "zero = f32[] constant(0); "
#define MATRIX_PRODUCT " dot(x, y), lhs_contracting_dims={1}, rhs_contracting_dims={0}"
#define SAME_3X3 ", window={size=3x3 pad=1_1x1_1}, dim_labels=b01f_01io->b01f"

/* It never ends for numbers that are not positive. */
#define DOUBLING_LOOP                                                                                       \
    "body { x = f32[] parameter(0) ROOT y = f32[] add(x, x) }\n"                                            \
    "test { x = f32[] parameter(0) n = f32[] constant(500) ROOT c = pred[] compare(x, n), direction=LT }\n" \
    "ENTRY e { x = f32[] parameter(0) ROOT w = f32[] while(x), condition=test, body=body }"

/* `kernels` lists those of the instructions in their order, and the plan must hold `detail`. */
static const struct {
    const char *snippet, *kernels, *detail;
} choices[] = {
    {X("f32[64,300]") Y("f32[300,200]") "d = f32[64,200]" MATRIX_PRODUCT "; f32[64,200] tanh(d)", "product",
     "TANH_F32"},
    {X("f32[1,300]") Y("f32[300,200]") "f32[1,200]" MATRIX_PRODUCT, "product", "ROW_BY_ROWS_F32"},
    {X("f64[200,300]") Y("f64[300]") "f64[200]" MATRIX_PRODUCT, "product", "ROW_BY_COLUMNS_F64"},
    {X("s8[64,300]") Y("s8[300,200]") "d = s32[64,200]" MATRIX_PRODUCT "; s8[64,200] convert(d)", "product",
     "in scratch"},
    {X("f32[64,300]") Y("f32[300,200]") "d = f32[64,200]" MATRIX_PRODUCT "; f32[200,64] transpose(d), dimensions={1,0}",
     "product", "m 200, n 64"},
    {X("f32[1,2000]") Y("f32[2000]") "f32[1]" MATRIX_PRODUCT, "loop", "FOLD s"},
    {X("f32[20,100000]") Y("f32[100000,20]") "f32[20,20]" MATRIX_PRODUCT, "product loop product", "for each of 24"},
    {X("f32[1,16,16,8]") Y("f32[3,3,8,32]") "f32[1,16,16,32] convolution(x, y)" SAME_3X3, "loop product", "k 72"},
    {X("f32[1,16,16,8]") Y("f32[3,3,1,8]") "f32[1,16,16,8] convolution(x, y)" SAME_3X3 ", feature_group_count=8",
     "layer", "DEPTHWISE_F32"},
    {X("f32[1,50,8]")
         Y("f32[4,8,32]") "f32[1,96,32] convolution(x, y), window={size=4 lhs_dilate=2}, dim_labels=b0f_0io->b0f",
     "loop loop product loop product loop", "k 16"},
    {X("f32[5000]") "a = f32[5000] erf(x); b = f32[5000] multiply(a, x); c = f32[5000] add(a, x); (f32[5000], "
                    "f32[5000]) tuple(b, c)",
     "loop", "into result1"},
    {X("f32[100,300]") ZERO
     "e = f32[100,300] exponential(x); s = f32[100] reduce(e, zero), dimensions={1}, to_apply=add; "
     "b = f32[100,300] broadcast(s), dimensions={0}; f32[100,300] divide(e, b)",
     "loop loop", "FOLD s1 by ADD_F32"},
    {X("f32[100,300]") ZERO
     "s = f32[100] reduce(x, zero), dimensions={1}, to_apply=add; q = f32[100,300] multiply(x, x); "
     "t = f32[100] reduce(q, zero), dimensions={1}, to_apply=add; (f32[100], f32[100]) tuple(s, t)",
     "loop", "into result1[y]"},
    {X("f32[100,300]") ZERO "f32[300] reduce(x, zero), dimensions={0}, to_apply=max", "loop", "FOLD_VIEW"},
    {X("f32[9000,3]") ZERO "f32[9000] reduce(x, zero), dimensions={1}, to_apply=add", "loop", "LOAD operand0[2 + 3z]"},
    {X("f32[9000,1]") Y("f32[9000,2]") "f32[9000,3] concatenate(x, y), dimensions={1}", "join", ""},
    {X("f32[9000,1]") Y("f32[9000,2]") "n = f32[9000,2] negate(y); f32[9000,3] concatenate(x, n), dimensions={1}",
     "loop", "ZIP"},
    {X("f32[9000]") Y("s32[]") "s = f32[4000] dynamic-slice(x, y), dynamic_slice_sizes={4000}; f32[4000] negate(s)",
     "loop", "with i = operand"},
    {X("f32[9000]")
         Y("s32[5000]") "g = f32[5000] gather(x, y), offset_dims={}, collapsed_slice_dims={0}, start_index_map={0}, "
                        "index_vector_dim=1, slice_sizes={1}; f32[5000] negate(g)",
     "loop", "GATHER"},
    {X("f32[100,64]") Y("s32[500]")
         Z("f32[500,64]") "f32[100,64] scatter(x, y, z), update_window_dims={1}, inserted_window_dims={0}, "
                          "scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=add",
     "loop", "MERGE s0 by ADD_F32"},
    {X("f32[1]") Y("f32[500]") "z = s32[] constant(0); i = s32[500] broadcast(z), dimensions={}; "
                               "f32[1] scatter(x, i, y), update_window_dims={}, inserted_window_dims={0}, "
                               "scatter_dims_to_operand_dims={0}, index_vector_dim=1, to_apply=add",
     "loop", "into result0"},
    {X("f32[5000]") "f32[5000] sort(x), dimensions={0}, to_apply=less", "loop sort", ""},
    {X("f32[4,5000]") "(f32[4,5], s32[4,5]) topk(x), k=5, largest=true", "loop sort", ""},
    {X("f32[5000]") ZERO "f32[5000] reduce-window(x, zero), window={size=5000 pad=4999_0}, to_apply=add", "running",
     ""},
    {X("c64[64,100]") "c64[64,100] fft(x), fft_type=FFT, fft_length={100}", "fft", ""},
    {X("f64[100,100]") "f64[100,100] cholesky(x), lower=true", "cholesky", ""},
    {"body { s = (s32[], f32[8]) parameter(0) i = s32[] get-tuple-element(s), index=0 x = f32[8] get-tuple-element(s), "
     "index=1\n"
     "  one = s32[] constant(1) j = s32[] add(i, one) y = f32[8] sine(x) ROOT t = (s32[], f32[8]) tuple(j, y) }\n"
     "test { s = (s32[], f32[8]) parameter(0) i = s32[] get-tuple-element(s), index=0 n = s32[] constant(500)\n"
     "  ROOT c = pred[] compare(i, n), direction=LT }\n"
     "ENTRY e { x = f32[8] parameter(0) i = s32[] constant(0) s = (s32[], f32[8]) tuple(i, x)\n"
     "  w = (s32[], f32[8]) while(s), condition=test, body=body ROOT y = f32[8] get-tuple-element(w), index=1 }",
     "loop", "500 turns"},
    {"up { x = f32[8] parameter(0) ROOT y = f32[8] exponential(x) }\n"
     "down { x = f32[8] parameter(0) ROOT y = f32[8] log(x) }\n"
     "ENTRY e { p = pred[] parameter(0) x = f32[8] parameter(1)\n"
     "  ROOT y = f32[8] conditional(p, x, x), true_computation=up, false_computation=down }",
     "loop", "SELECT_32"},
    {X("s32[5000]") "n = s32[] constant(7); d = s32[5000] broadcast(n), dimensions={}; s32[5000] remainder(x, d)",
     "loop", "DIV_BY_S32"},
};

static hlo_program *prepared(const char *snippet)
{
    char text[MAX_TEXT] = "";
    hlo_prepare_options options = {.size = sizeof options, .kernels = HLO_KERNELS_TILE};
    hlo_module *module = NULL;
    hlo_program *program = NULL;
    hlo_diag diag;

    expand_snippet(text, snippet);
    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK &&
                      hlo_prepare(module, &options, &program, &diag) == HLO_OK,
                  "%s", diag.message);
    hlo_module_free(module);
    return program;
}

static hlo_status append(void *user, const void *bytes, size_t size)
{
    char *end = strchr(user, '\0');

    ck_assert_uint_le(strlen(user) + size, MAX_TEXT - 1);
    memcpy(end, bytes, size);
    end[size] = '\0';
    return HLO_OK;
}

START_TEST(the_plan_has_the_right_kernels)
{
    static const char prefix[] = "tile_run_";
    hlo_program *program = prepared(choices[_i].snippet);
    char plan[MAX_TEXT] = "", kernels[MAX_TEXT] = "";

    ck_assert_int_eq(hlo_program_print(program, append, plan, NULL), HLO_OK);
    for (const char *at = plan; (at = strstr(at, prefix));) {
        at += strlen(prefix);
        append(kernels, " ", 1);
        append(kernels, at, strcspn(at, "("));
    }
    ck_assert_msg(strcmp(kernels + 1, choices[_i].kernels) == 0 && strstr(plan, choices[_i].detail) &&
                      !strstr(plan, "ref_"),
                  "%.2000s", plan);
    hlo_program_free(program);
}
END_TEST

/* Each sums terms from 0 to 1 into every element of its result, or their squares. One after another in f32, the error
 * would be above 1e-3. */
static const struct {
    const char *snippet;
    size_t terms, columns;
    int power;
} long_sums[] = {
    {X("f32[4000000,1]") ZERO "f32[1] reduce(x, zero), dimensions={0}, to_apply=add", 4000000, 1, 1},
    {X("f32[1000003,4]") ZERO "f32[4] reduce(x, zero), dimensions={0}, to_apply=add", 1000003, 4, 1},
    {X("f32[100000,40]") ZERO "f32[40] reduce(x, zero), dimensions={0}, to_apply=add", 100000, 40, 1},
    {X("f32[4000000,1]") ZERO
     "c = f32[4000000,1] reduce-window(x, zero), window={size=4000000x1 pad=3999999_0x0_0}, to_apply=add; "
     "f32[1,1] slice(c), slice={[3999999:4000000], [0:1]}",
     4000000, 1, 1},
    {X("f32[4000000,1]") "f32[1,1] dot(x, x), lhs_contracting_dims={0}, rhs_contracting_dims={0}", 4000000, 1, 2},
    {X("f32[1000003,4]") "f32[4,4] dot(x, x), lhs_contracting_dims={0}, rhs_contracting_dims={0}", 1000003, 4, 2},
    {X("f32[250000,16]") "c = f32[250000,1] slice(x), slice={[0:250000], [0:1]}; f32[1,16] dot(c, x), "
                         "lhs_contracting_dims={0}, rhs_contracting_dims={0}",
     250000, 16, 2},
};

static hlo_status run_once(const hlo_program *program, float *x, float *sums, const hlo_run_options *options,
                           hlo_diag *diag)
{
    hlo_tensor arg = hlo_program_parameter(program, 0).tensor, result = hlo_program_result(program, 0).tensor;
    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(size);

    arg.data = x;
    result.data = sums;

    hlo_status status = hlo_run(program, arena, size, &arg, 1, &result, 1, options, diag);
    free(arena);
    return status;
}

START_TEST(long_sums_keep_their_digits)
{
    size_t terms = long_sums[_i].terms, columns = long_sums[_i].columns;
    hlo_program *program = prepared(long_sums[_i].snippet);
    float *x = malloc(terms * columns * sizeof *x), sums[40];
    double exact = 0;
    uint32_t random = 1;

    ck_assert(x);
    for (size_t i = 0; i < terms * columns; i++) {
        random = random * 1664525 + 1013904223;
        x[i] = (float)random * 0x1p-32F;
        exact += i % columns == 0 ? pow(x[i], long_sums[_i].power) : 0;
    }
    ck_assert_int_eq(run_once(program, x, sums, NULL, NULL), HLO_OK);
    ck_assert_msg(fabs(sums[0] / exact - 1) < 2e-7, "it is %.9g, not %.9g", sums[0], exact);
    free(x);
    hlo_program_free(program);
}
END_TEST

START_TEST(a_small_loop_that_tests_its_values_is_one_op_and_can_be_paused)
{
    hlo_program *program = prepared(DOUBLING_LOOP);
    hlo_run_options options = {.size = sizeof options, .max_steps = 20};
    char plan[MAX_TEXT] = "";
    float tiny = 0x1p-100F, negative = -1, result;

    ck_assert_int_eq(hlo_program_print(program, append, plan, NULL), HLO_OK);
    ck_assert_msg(strstr(plan, "turns, while result1 is true"), "%s", plan);
    ck_assert_int_eq(run_once(program, &tiny, &result, &options, NULL), HLO_OK);
    ck_assert(result == 512);
    ck_assert_int_eq(run_once(program, &negative, &result, &options, NULL), HLO_PAUSED);
    hlo_program_free(program);
}
END_TEST

START_TEST(an_unknown_instruction_set_is_refused)
{
    hlo_program *program = prepared(X("f32[2]") "f32[2] negate(x)");
    hlo_run_options options = {.size = sizeof options, .instruction_set = "mmx"};
    float x[2] = {0}, y[2];
    hlo_diag diag;

    ck_assert_int_eq(run_once(program, x, y, &options, &diag), HLO_UNSUPPORTED);
    ck_assert_msg(strstr(diag.message, "'mmx'") && strstr(diag.message, hlo_instruction_set(0)), "%s", diag.message);
    hlo_program_free(program);
}
END_TEST

TESTS(choices)
{
    ADD_TABLE_TEST(tc, the_plan_has_the_right_kernels, choices);
    ADD_TABLE_TEST(tc, long_sums_keep_their_digits, long_sums);
    tcase_add_test(tc, a_small_loop_that_tests_its_values_is_one_op_and_can_be_paused);
    tcase_add_test(tc, an_unknown_instruction_set_is_refused);
}
