/* Products of real length, judged as whole tensors. The results are C's own arithmetic on the module's operands. */
#include <math.h>

#include "judge/support.h"
#include "oracle/judge/format.h"
#include "oracle/judge/verdict.h"

enum { ROWS = 48, TERMS = 1024, COLUMNS = 40, COUNT = ROWS * COLUMNS, TILE = 16 };

#define PRODUCT(type, attrs)                                                                              \
    "a = " type "[48,1024] parameter(0); b = " type "[1024,40] parameter(1); " type "[48,40] dot(a, b), " \
    "lhs_contracting_dims={1}, rhs_contracting_dims={0}" attrs

typedef enum { NO_FAULT, ZEROS, NARROW_SUMS, SHORT_TILE, SLIGHTLY_LARGE, SLIGHT_IN_ROWS, ONE_ELEMENT, TWO_PARTS } fault;

typedef struct {
    hlo_module *module;
    hlo_tensor tensors[3]; /* the operands and the result */
    double a[ROWS * TERMS], b[TERMS * COLUMNS], c[COUNT];
    uint16_t stored[(ROWS + COLUMNS) * TERMS + COUNT];
} product;

static double sum_of(const product *p, const hlo_format *accumulator, size_t i, size_t j, size_t first, size_t end)
{
    double sum = 0;

    for (size_t k = first; k < end; k++)
        sum = hlo_round_to(accumulator, sum + p->a[i * TERMS + k] * p->b[k * COLUMNS + j]);
    return sum;
}

/* A rounding errs by 0.42 units on average, so 1.7 units are four times that, and less than any one element may have.
 */
static double element_of(const product *p, fault f, size_t i, size_t j)
{
    hlo_format narrow = hlo_format_of(p->tensors[2].dtype), f32 = hlo_format_of(HLO_F32);
    double right = sum_of(p, &f32, i, j, 0, TERMS);

    switch (f) {
    case ZEROS: return 0;
    case NARROW_SUMS: return sum_of(p, &narrow, i, j, 0, TERMS);
    case SHORT_TILE: return i / TILE == 1 && j < TILE ? sum_of(p, &f32, i, j, 0, TERMS - TILE) : right;
    case SLIGHTLY_LARGE: return right * (1 + 1.7 * narrow.unit);
    case SLIGHT_IN_ROWS: return i >= 40 ? right * (1 + 4 * narrow.unit) : right;
    case ONE_ELEMENT: return i == 7 && j == 9 ? right + 1 : right;
    case TWO_PARTS:
        return hlo_round_to(&narrow, sum_of(p, &f32, i, j, 0, TERMS / 2)) +
               hlo_round_to(&narrow, sum_of(p, &f32, i, j, TERMS / 2, TERMS));
    default: return right;
    }
}

static const product *make_product(const char *snippet, fault f)
{
    static product p;
    uint16_t *next = p.stored;

    p.module = module_of(snippet, NULL);
    for (size_t k = 0; k < 3; k++) {
        p.tensors[k] = k < 2 ? hlo_module_parameter(p.module, k).tensor : hlo_module_result(p.module, 0).tensor;
        p.tensors[k].data = next;
        next += hlo_tensor_count(&p.tensors[k]);
    }
    ck_assert_int_eq(hlo_random_args(p.module, p.tensors, 2, NULL, NULL), HLO_OK);
    hlo_widen_elements(p.tensors[0].dtype, p.tensors[0].data, HLO_COUNT(p.a), p.a);
    hlo_widen_elements(p.tensors[1].dtype, p.tensors[1].data, HLO_COUNT(p.b), p.b);
    for (size_t i = 0; i < COUNT; i++)
        p.c[i] = element_of(&p, f, i / COLUMNS, i % COLUMNS);
    hlo_narrow_elements(p.tensors[2].dtype, p.c, COUNT, p.tensors[2].data);
    return &p;
}

static hlo_verdict *judge(const product *p, hlo_judge_options options)
{
    hlo_verdict *verdict;

    options.size = sizeof options;
    ck_assert_int_eq(hlo_judge(p->module, p->tensors, 2, &p->tensors[2], 1, &options, &verdict, NULL), HLO_OK);
    return verdict;
}

static const struct {
    const char *snippet;
    fault fault;
    hlo_device device;
    hlo_ruling ruling;
    const char *says; /* in the evidence, the pattern or the reason */
    uint64_t fewest_wrong, most_wrong;
} products[] = {
    {PRODUCT("bf16", ""), NO_FAULT, HLO_DEVICE_CPU, HLO_RIGHT, "", 0, 0},
    {PRODUCT("f16", ""), NO_FAULT, HLO_DEVICE_GPU, HLO_RIGHT, "", 0, 0},
    {PRODUCT("bf16", ""), TWO_PARTS, HLO_DEVICE_CPU, HLO_RIGHT, "", 0, 0},
    {PRODUCT("bf16", ""), ZEROS, HLO_DEVICE_TPU, HLO_WRONG, "each is zero", COUNT * 9 / 10, COUNT},
    {PRODUCT("bf16", ""), NARROW_SUMS, HLO_DEVICE_CPU, HLO_WRONG, "as a whole", COUNT / 2, COUNT},
    {PRODUCT("f16", ""), NARROW_SUMS, HLO_DEVICE_CPU, HLO_WRONG, "as a whole", COUNT / 2, COUNT},
    {PRODUCT("bf16", ""), SHORT_TILE, HLO_DEVICE_CPU, HLO_WRONG, "[16:32, 0:16]", 200, TILE *TILE},
    {PRODUCT("bf16", ""), SLIGHTLY_LARGE, HLO_DEVICE_CPU, HLO_WRONG, "as a whole", COUNT / 8, COUNT},
    {PRODUCT("bf16", ""), SLIGHT_IN_ROWS, HLO_DEVICE_CPU, HLO_WRONG, "[40:48, :]", 100, 8 * COLUMNS},
    {PRODUCT("bf16", ""), ONE_ELEMENT, HLO_DEVICE_CPU, HLO_WRONG, "only [7, 9]", 1, 1},
    /* A sum in the result's own type explains almost anything, so nothing is right for certain. */
    {PRODUCT("bf16", ""), NARROW_SUMS, HLO_DEVICE_ANY, HLO_INCONCLUSIVE, "Name the device", 0, 0},
    {PRODUCT("bf16", ""), SHORT_TILE, HLO_DEVICE_ANY, HLO_INCONCLUSIVE, "almost any values", 0, 0},
    {PRODUCT("bf16", ", algorithm=dot_bf16_bf16_bf16"), NARROW_SUMS, HLO_DEVICE_CPU, HLO_INCONCLUSIVE, "16 bits", 0, 0},
};

START_TEST(judges_the_whole)
{
    const product *p = make_product(products[_i].snippet, products[_i].fault);
    hlo_verdict *verdict = judge(p, (hlo_judge_options){.device = products[_i].device});
    const hlo_result_verdict *result = hlo_verdict_result(verdict, 0);
    char text[MAX_TEXT] = "";

    hlo_append(text, sizeof text, "%s; %s; %s", result->evidence, result->pattern, hlo_verdict_reason(verdict));
    ck_assert_msg(hlo_verdict_ruling(verdict) == products[_i].ruling && strstr(text, products[_i].says), "%d: %s",
                  (int)hlo_verdict_ruling(verdict), text);
    ck_assert_int_eq(result->ruling, products[_i].ruling);
    ck_assert_uint_ge(result->wrong, products[_i].fewest_wrong);
    ck_assert_uint_le(result->wrong, products[_i].most_wrong);
    hlo_verdict_free(verdict);
    hlo_module_free(p->module);
}
END_TEST

/* What a right verdict says it would have caught, it does catch. */
START_TEST(keeps_its_word)
{
    product *p = (product *)make_product(PRODUCT("bf16", ""), NO_FAULT);
    hlo_verdict *verdict = judge(p, (hlo_judge_options){0});
    hlo_result_verdict claimed = *hlo_verdict_result(verdict, 0);

    hlo_verdict_free(verdict);
    ck_assert(claimed.error > 0.001 && claimed.error < 0.002); /* one rounding to bf16 */
    ck_assert(claimed.catches < 4 * claimed.error && claimed.catches < claimed.catches_alone);
    for (size_t i = 0; i < COUNT; i++) {
        double size = fmax(fabs(p->c[i]), claimed.scale);
        if (_i == 0)
            p->c[i] += (i % 3 ? 1 : -1) * claimed.catches * size;
        else if (i == COUNT / 2)
            p->c[i] += claimed.catches_alone * size;
    }
    hlo_narrow_elements(HLO_BF16, p->c, COUNT, p->tensors[2].data);
    verdict = judge(p, (hlo_judge_options){0});
    ck_assert_int_eq(hlo_verdict_ruling(verdict), HLO_WRONG);
    hlo_verdict_free(verdict);
    hlo_module_free(p->module);
}
END_TEST

static void run_backwards(void *user, void (*task)(void *job, int index), void *job, int count)
{
    int *most = user;

    *most = count > *most ? count : *most;
    while (count-- > 0)
        task(job, count);
}

START_TEST(threads_change_nothing)
{
    const product *p = make_product(PRODUCT("bf16", ""), _i == 0 ? NO_FAULT : ONE_ELEMENT);
    int most = 0;
    hlo_run_options run = {.size = sizeof run, .user = &most, .parallel = run_backwards};
    hlo_verdict *alone = judge(p, (hlo_judge_options){0}),
                *shared = judge(p, (hlo_judge_options){.run = &run, .threads = 4});
    const hlo_result_verdict *a = hlo_verdict_result(alone, 0), *b = hlo_verdict_result(shared, 0);

    ck_assert_int_eq(most, 4);
    ck_assert_uint_eq(hlo_verdict_runs(alone), hlo_verdict_runs(shared));
    ck_assert(a->ruling == b->ruling && a->catches == b->catches && a->low == b->low && a->high == b->high);
    hlo_verdict_free(alone);
    hlo_verdict_free(shared);
    hlo_module_free(p->module);
}
END_TEST

static int end_after(void *runs, const hlo_judge_progress *progress)
{
    return progress->runs >= *(const size_t *)runs;
}

/* Neither right nor wrong results are called so before the trials that it takes. */
START_TEST(is_inconclusive_when_time_is_up)
{
    const product *p = make_product(PRODUCT("bf16", ""), _i % 2 ? ZEROS : NO_FAULT);
    size_t runs = (size_t)_i;
    hlo_verdict *verdict = judge(p, (hlo_judge_options){.progress = end_after, .progress_user = &runs});

    ck_assert_int_eq(hlo_verdict_ruling(verdict), HLO_INCONCLUSIVE);
    ck_assert_ptr_nonnull(strstr(hlo_verdict_reason(verdict), "time ran out"));
    ck_assert_uint_eq(hlo_verdict_runs(verdict), runs);
    hlo_verdict_free(verdict);
    hlo_module_free(p->module);
}
END_TEST

#define CONVOLUTION(input, kernel, output, attrs) \
    "x = f32" input " parameter(0); k = f32" kernel " parameter(1); f32" output " convolution(x, k), " attrs

/* In each the judge finds the terms in its own way: by blocks, along a line, or in weights that it has not widened. */
static const char *const large_sums[] = {
    "a = f32[3,70,5,33] parameter(0); b = f32[33,3,261,5] parameter(1); f32[3,70,261] dot(a, b), lhs_batch_dims={0}, "
    "rhs_batch_dims={1}, lhs_contracting_dims={3,2}, rhs_contracting_dims={0,3}",
    "a = f64[130,70] parameter(0); b = f64[130,71] parameter(1); f64[70,71] dot(a, b), lhs_contracting_dims={0}, "
    "rhs_contracting_dims={0}",
    "a = s8[130,70] parameter(0); b = s8[70,71] parameter(1); s8[130,71] dot(a, b), lhs_contracting_dims={1}, "
    "rhs_contracting_dims={0}",
    "a = f32[70,130] parameter(0); b = f32[71,130] parameter(1); t = f32[130,71] transpose(b), dimensions={1,0}; "
    "f32[70,71] dot(a, t), lhs_contracting_dims={1}, rhs_contracting_dims={0}",
    /* The weights keep their type through the loop, and are read after it too. */
    "!x = tensor<40x64xf32> !w = tensor<3x64x64xf32> !i = tensor<i32> func.func @main(%x: !x, %w: !w) -> !x {\n"
    "%zero = stablehlo.constant dense<0> : !i %end = stablehlo.constant dense<3> : !i\n"
    "%l:3 = stablehlo.while(%i = %zero, %v = %w, %y = %x) : !i, !w, !x cond {\n"
    "%go = stablehlo.compare LT, %i, %end : (!i, !i) -> tensor<i1> stablehlo.return %go : tensor<i1> } do {\n"
    "%s = stablehlo.dynamic_slice %v, %i, %zero, %zero, sizes = [1, 64, 64] : (!w, !i, !i, !i) -> tensor<1x64x64xf32>\n"
    "%m = stablehlo.reshape %s : (tensor<1x64x64xf32>) -> tensor<64x64xf32>\n"
    "%p = stablehlo.dot %y, %m : (!x, tensor<64x64xf32>) -> !x %one = stablehlo.constant dense<1> : !i\n"
    "%n = stablehlo.add %i, %one : !i stablehlo.return %n, %v, %p : !i, !w, !x }\n"
    "%c = stablehlo.slice %l#1 [0:1, 0:40, 0:64] : (!w) -> tensor<1x40x64xf32>\n"
    "%b = stablehlo.reshape %c : (tensor<1x40x64xf32>) -> !x %r = stablehlo.add %l#2, %b : !x return %r : !x }",
    CONVOLUTION("[2,32,13,11]", "[24,16,3,2]", "[2,24,7,21]",
                "window={size=3x2 stride=2x1 pad=1_1x2_0 lhs_dilate=1x2 rhs_dilate=1x2 rhs_reversal=1x0}, "
                "dim_labels=bf01_oi01->bf01, feature_group_count=2"),
    CONVOLUTION("[6,200,16]", "[5,16,24]", "[2,196,24]",
                "window={size=5}, dim_labels=b0f_0io->b0f, batch_group_count=3"),
    "x = f32[700,3] parameter(0); z = f32[1] parameter(1); f32[700,3] reduce-window(x, f32[] 0), "
    "window={size=700x1 pad=699_0x0_0}, to_apply=add",
    "x = f32[3,700] parameter(0); z = f32[1] parameter(1); f32[3,700] reduce-window(x, f32[] 0), "
    "window={size=1x700 pad=0_0x0_699}, to_apply=add",
};

/* The reference's result is right, and is wrong once two of its elements change places. */
START_TEST(agrees_with_the_reference)
{
    hlo_module *module = module_of(large_sums[_i], NULL);
    hlo_config config = hlo_config_resolve(NULL);
    hlo_bump memory = {.config = &config};
    hlo_tensor args[2], *results;
    size_t count;

    for (size_t k = 0; k < 2; k++) {
        hlo_tensor shape = hlo_module_parameter(module, k).tensor;
        ck_assert(hlo_tensor_like(&memory, &shape, &args[k]));
    }
    ck_assert_int_eq(hlo_random_args(module, args, 2, NULL, NULL), HLO_OK);
    ck_assert_int_eq(hlo_run_reference(module, args, 2, NULL, &memory, &results, &count, NULL), HLO_OK);
    for (uint64_t wrong = 0; wrong <= 2; wrong += 2) {
        hlo_verdict *verdict;
        ck_assert_int_eq(hlo_judge(module, args, 2, results, 1, NULL, &verdict, NULL), HLO_OK);
        ck_assert_int_eq(hlo_verdict_ruling(verdict), wrong ? HLO_WRONG : HLO_RIGHT);
        ck_assert_uint_eq(hlo_verdict_result(verdict, 0)->wrong, wrong);
        hlo_verdict_free(verdict);

        hlo_number kept = hlo_get_element(results->dtype, results->data, 2);
        hlo_set_element(results->dtype, results->data, 2, hlo_get_element(results->dtype, results->data, 1000));
        hlo_set_element(results->dtype, results->data, 1000, kept);
    }
    hlo_bump_release(&memory);
    hlo_module_free(module);
}
END_TEST

TESTS(tensors)
{
    tcase_set_timeout(tc, 120);
    ADD_TABLE_TEST(tc, judges_the_whole, products);
    ADD_TABLE_TEST(tc, agrees_with_the_reference, large_sums);
    tcase_add_loop_test(tc, keeps_its_word, 0, 2);
    tcase_add_loop_test(tc, threads_change_nothing, 0, 2);
    tcase_add_loop_test(tc, is_inconclusive_when_time_is_up, 0, 6);
}
