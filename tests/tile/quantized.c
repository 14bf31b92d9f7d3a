/* Quantized ops on the tile path: each is within one step of the reference, and the usual ones stay in integers. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hlo/hlo.h>

#include "plan/passes.h"
#include "support/suite.h"

#define Q(dims, storage, scales) "tensor<" dims "!quant.uniform<" storage ":f32" scales ">>"
#define FIVE_SCALES "{0.5, 0.25, 0.013, 0.02, 0.125}"
#define FIVE_HALVED "{0.25, 0.125, 0.0065, 0.01, 0.0625}"
#define DOT(batch, left, right)                                                                               \
    "dot_general", "{dot_dimension_numbers = #stablehlo.dot<" batch "lhs_contracting_dimensions = [" left "]" \
                   ", rhs_contracting_dimensions = [" right "]>}"
#define BATCHED "lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], "
#define CONV(groups)                                                                                           \
    "convolution", "{dimension_numbers = #stablehlo.conv<[b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f]>, padding = " \
                   "dense<1> : tensor<2x2xi64>, feature_group_count = " groups " : i64, batch_group_count = 1 : i64}"
#define BYTES(scale) Q("300x", "i8", ", " scale)
#define SUMS Q("300x", "i32", ", 0.5")

static const struct {
    const char *op, *attrs, *left, *right, *result; /* an op of one operand has no `right` */
    bool stays_in_integers;
} cases[] = {
    {DOT("", "1", "0"), Q("7x33x", "i8", ", 0.5"), Q("33x5x", "i8", ":1, " FIVE_SCALES),
     Q("7x5x", "i32", ":1, " FIVE_HALVED), true},
    {DOT("", "1", "1"), Q("7x33x", "i8", ", 0.1:-128"), Q("5x33x", "i8", ":0, " FIVE_SCALES),
     Q("7x5x", "i8", ", 40.0:3"), true},
    {DOT("", "1", "0"), Q("7x33x", "u8", ", 0.1:131"), Q("33x5x", "u8", ", 0.3:120"), Q("7x5x", "i16", ", 0.2"), true},
    {DOT("", "1", "0"), Q("7x33x", "i8", ", 0.1"), Q("33x5x2x", "i8", ":1, " FIVE_SCALES), Q("7x5x2x", "i8", ", 20.0"),
     true},
    {DOT(BATCHED, "2", "1"), Q("5x3x9x", "i8", ", 0.1:5"), Q("5x9x5x", "i8", ":0, " FIVE_SCALES),
     Q("5x3x5x", "i8", ", 9.0"), true},
    /* The scales differ among the terms of a sum. */
    {DOT("", "1", "0"), Q("7x5x", "i8", ", 0.1"), Q("5x4x", "i8", ":0, " FIVE_SCALES), Q("7x4x", "i8", ", 9.0"), false},
    /* The sum could pass 2^31. */
    {DOT("", "0", "0"), Q("40000x", "i8", ", 1.0:-128"), Q("40000x", "i8", ", 1.0:-128"), Q("", "i8", ", 1.0e7"),
     false},
    {CONV("1"), Q("1x6x5x3x", "i8", ", 0.5:-77"), Q("3x3x3x5x", "i8", ":3, " FIVE_SCALES),
     Q("1x6x5x5x", "i32", ":3, " FIVE_HALVED), true},
    {CONV("5"), Q("1x6x5x5x", "i8", ", 0.5:127"), Q("3x3x1x5x", "i8", ":3, " FIVE_SCALES),
     Q("1x6x5x5x", "i8", ", 60.0:-9"), true},
    {"uniform_quantize", "", SUMS, NULL, BYTES("7.0e6:-5"), true},
    {"uniform_quantize", "", Q("60x5x", "i8", ":1, " FIVE_SCALES), NULL, Q("60x5x", "u8<3:200>", ", 0.3:100"), true},
    {"add", "", BYTES("0.3:4"), BYTES("0.07:-128"), BYTES("0.31:-20"), true},
    {"subtract", "", BYTES("0.3:4"), BYTES("0.07:-128"), BYTES("0.31:-20"), true},
    {"add", "", SUMS, SUMS, SUMS, true},
    {"add", "", BYTES("1.0e6"), BYTES("1.0e6"), BYTES("1.0"), false},
    {"maximum", "", BYTES("0.3:4"), BYTES("0.3:4"), BYTES("0.3:4"), true},
    {"minimum", "", BYTES("0.3:4"), BYTES("0.2:4"), BYTES("0.3:4"), false},
};

static hlo_module *module_of_case(int i)
{
    const char *right = cases[i].right ? cases[i].right : "";
    bool is_binary = cases[i].right != NULL;
    char text[2048];
    hlo_module *module;
    hlo_diag diag;

    snprintf(text, sizeof text,
             "func.func @main(%%a: %s%s%s) -> %s { %%r = \"stablehlo.%s\"(%%a%s) %s : (%s%s%s) -> %s return %%r : %s }",
             cases[i].left, is_binary ? ", %b: " : "", right, cases[i].result, cases[i].op, is_binary ? ", %b" : "",
             cases[i].attrs, cases[i].left, is_binary ? ", " : "", right, cases[i].result, cases[i].result);
    ck_assert_msg(hlo_module_read(NULL, text, strlen(text), NULL, &module, &diag) == HLO_OK, "%s", diag.message);
    return module;
}

/* Gives the result's elements as s64, for arguments of random bits. The caller frees them. */
static int64_t *run_case(const hlo_module *module, hlo_kernels kernels, hlo_target target)
{
    hlo_prepare_options options = {.size = sizeof options, .kernels = kernels, .target = target};
    size_t count = hlo_module_parameter_count(module);
    hlo_tensor args[2], result = hlo_module_result(module, 0).tensor, wide = result;
    hlo_program *program;
    uint32_t state = 1;

    ck_assert_int_eq(hlo_prepare(module, &options, &program, NULL), HLO_OK);
    for (size_t i = 0; i < count; i++) {
        args[i] = hlo_module_parameter(module, i).tensor;

        size_t size = (size_t)hlo_tensor_count(&args[i]) * hlo_dtype_size(args[i].dtype);
        uint8_t *bytes = args[i].data = malloc(size);
        for (size_t k = 0; k < size; k++) {
            state = state * 1664525 + 1013904223;
            bytes[k] = (uint8_t)(state >> 24);
        }
    }

    size_t arena_size = (size_t)hlo_program_arena_size(program);
    void *arena = malloc(arena_size);
    result.data = calloc((size_t)hlo_tensor_count(&result), sizeof(int64_t));
    wide.data = calloc((size_t)hlo_tensor_count(&result), sizeof(int64_t));
    wide.dtype = HLO_S64;
    ck_assert_int_eq(hlo_run(program, arena, arena_size, args, count, &result, 1, NULL, NULL), HLO_OK);
    ck_assert_int_eq(hlo_tensor_convert(&result, &wide, NULL), HLO_OK);
    while (count > 0)
        free(args[--count].data);
    free(result.data);
    free(arena);
    hlo_program_free(program);
    return wide.data;
}

START_TEST(is_within_a_step_of_the_reference)
{
    hlo_module *module = module_of_case(_i);
    hlo_tensor result = hlo_module_result(module, 0).tensor;
    int64_t *expected = run_case(module, HLO_KERNELS_REFERENCE, HLO_TARGET_HOST);
    /* The reference rounds each of two large s32 and their sum to 24 bits. */
    int64_t allowed = result.dtype == HLO_S32 && strcmp(cases[_i].op, "add") == 0 ? 256 : 1;

    for (hlo_target target = HLO_TARGET_HOST; target <= HLO_TARGET_MICROCONTROLLER; target++) {
        int64_t *got = run_case(module, HLO_KERNELS_TILE, target);
        for (int64_t i = 0; i < hlo_tensor_count(&result); i++)
            if (llabs(got[i] - expected[i]) > allowed)
                ck_abort_msg("element %d is %lld, not %lld", (int)i, (long long)got[i], (long long)expected[i]);
        free(got);
    }
    free(expected);
    hlo_module_free(module);
}
END_TEST

/* Quantizing floats takes a division, which the integers' way never has. */
START_TEST(stays_in_integers_where_that_is_safe)
{
    hlo_module *module = module_of_case(_i), *copy;
    bool divides = false;

    ck_assert_int_eq(hlo_unquantize(module, &(hlo_prepare_options){.kernels = HLO_KERNELS_TILE}, &copy, NULL), HLO_OK);
    for (size_t i = 1; i < copy->store.instrs.count; i++)
        divides |= copy->store.instrs.at[i].op == HLO_OP_DIVIDE;
    ck_assert(divides != cases[_i].stays_in_integers);
    hlo_module_free(copy);
    hlo_module_free(module);
}
END_TEST

TESTS(quantized)
{
    ADD_TABLE_TEST(tc, is_within_a_step_of_the_reference, cases);
    ADD_TABLE_TEST(tc, stays_in_integers_where_that_is_safe, cases);
}
