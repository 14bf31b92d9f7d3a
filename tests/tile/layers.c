/* Seeded random layers of integer and float networks, planned for both targets and run with each instruction set. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <hlo/hlo.h>

#include "support/suite.h"

enum { TEXT_BYTES = 1 << 17, GROUPS = 4, SEEDS_IN_A_GROUP = 100 };

typedef struct {
    uint32_t state;
    char text[TEXT_BYTES];
    size_t length;
} writer;

static int pick(writer *w, int low, int high)
{
    w->state = w->state * 1664525 + 1013904223;
    return low + (int)((w->state >> 8) % (uint32_t)(high - low + 1));
}

#define PUT(w, ...) ((w)->length += (size_t)snprintf((w)->text + (w)->length, TEXT_BYTES - (w)->length, __VA_ARGS__))

static void put_constant(writer *w, const char *name, const char *type, int count, int most, double unit)
{
    PUT(w, "%s = %s[%d] constant({", name, type, count);
    for (int i = 0; i < count; i++)
        PUT(w, "%s%.9g", i > 0 ? "," : "", pick(w, -most, most) * unit);
    PUT(w, "})\n");
}

typedef struct {
    int input, output, size, stride, dilation, low, high;
} side;

static side pick_side(writer *w, bool keeps_length)
{
    side s = {.input = pick(w, 1, 9)};

    s.size = pick(w, 0, 1) ? 3 : pick(w, 1, 5);
    s.stride = keeps_length ? 1 : pick(w, 1, 3);
    s.dilation = pick(w, 0, 3) ? 1 : 2;

    int reach = (s.size - 1) * s.dilation;
    s.low = pick(w, 0, keeps_length ? reach : reach + 1);
    s.high = keeps_length ? reach - s.low : pick(w, 0, 2);
    if (s.low + s.input + s.high <= reach)
        s.high = reach;
    s.output = (s.low + s.input + s.high - reach - 1) / s.stride + 1;
    return s;
}

/* A pooling window also has the images and the channels. */
static void put_window(writer *w, side down, side across, bool is_pooling)
{
    const char *before = is_pooling ? "1x" : "", *after = is_pooling ? "x1" : "";

    PUT(w, "window={size=%s%dx%d%s ", before, down.size, across.size, after);
    PUT(w, "stride=%s%dx%d%s ", before, down.stride, across.stride, after);
    PUT(w, "rhs_dilate=%s%dx%d%s ", before, down.dilation, across.dilation, after);
    PUT(w, "pad=%s%d_%dx%d_%d%s}\n", is_pooling ? "0_0x" : "", down.low, down.high, across.low, across.high,
        is_pooling ? "x0_0" : "");
}

/* Takes `sums` to s8 as `bytes`, with or without a bias, a scale for each channel, and a zero point. */
static void put_requantization(writer *w, const char *shape, int channels)
{
    bool has_bias = pick(w, 0, 3), has_zero_point = pick(w, 0, 1), has_one_scale = pick(w, 0, 3) == 0;

    put_constant(w, "bias", "s32", channels, 3000, 1);
    put_constant(w, "scale", "f32", channels, 16, 0x1p-11);
    PUT(w, "one_scale = f32[] constant(0.00390625) zero_point = f32[] constant(%d)\n", pick(w, -128, 127));
    PUT(w, "biases = s32%s broadcast(bias), dimensions={3} biased = s32%s add(sums, biases)\n", shape, shape);
    PUT(w, "scales = f32%s broadcast(%s\n", shape,
        has_one_scale ? "one_scale), dimensions={}" : "scale), dimensions={3}");
    PUT(w, "floats = f32%s convert(%s) scaled = f32%s multiply(floats, scales)\n", shape, has_bias ? "biased" : "sums",
        shape);
    PUT(w, "zeros = f32%s broadcast(zero_point), dimensions={} shifted = f32%s add(scaled, zeros)\n", shape, shape);
    PUT(w, "rounded = f32%s round-nearest-even(%s)\n", shape, has_zero_point ? "shifted" : "scaled");
    PUT(w, "least = f32[] constant(%d) most = f32[] constant(%d)\n", -64 * pick(w, 0, 2), pick(w, 0, 1) ? 127 : 50);
    PUT(w, "clamped = f32%s clamp(least, rounded, most) bytes = s8%s convert(clamped)\n", shape, shape);
}

static void put_pooling(writer *w, const char *input, const char *shape)
{
    bool is_sum = pick(w, 0, 1);

    PUT(w, "wide = s32%s convert(x) start = %s[] constant(%d)\n", input, is_sum ? "s32" : "s8",
        is_sum ? 0 : -64 * pick(w, 0, 2));
    PUT(w, "ROOT y = %s%s reduce-window(%s, start), to_apply=%s, ", is_sum ? "s32" : "s8", shape, is_sum ? "wide" : "x",
        is_sum ? "add" : "larger");
}

/* The layer's input is a negation, so that it lies in the arena, where a result could take its place. */
static void write_layer(writer *w)
{
    enum { DENSE, DEPTHWISE, POOLING };
    int kind = pick(w, DENSE, POOLING), images = pick(w, 1, 2);
    bool keeps_sides = pick(w, 0, 2) == 0;
    side down = pick_side(w, keeps_sides), across = pick_side(w, keeps_sides);
    int channels = kind != DENSE && pick(w, 0, 9) == 0 ? pick(w, 257, 262) : pick(w, 1, 19);
    int features = kind == DENSE && pick(w, 0, 2) ? pick(w, 1, 21) : channels, inputs = kind == DENSE ? channels : 1;
    bool is_float = kind != POOLING && pick(w, 0, 3) == 0, has_offset = !is_float && pick(w, 0, 1);
    const char *type = is_float ? "f32" : "s8";
    char input[64], shape[64], filter[64];

    snprintf(input, sizeof input, "[%d,%d,%d,%d]", images, down.input, across.input, channels);
    snprintf(shape, sizeof shape, "[%d,%d,%d,%d]", images, down.output, across.output, features);
    snprintf(filter, sizeof filter, "[%d,%d,%d,%d]", down.size, across.size, inputs, features);
    PUT(w, "add { a = s32[] parameter(0) b = s32[] parameter(1) ROOT c = s32[] add(a, b) }\n"
           "larger { a = s8[] parameter(0) b = s8[] parameter(1) ROOT c = s8[] maximum(a, b) }\n");
    PUT(w, "ENTRY e { p = s8%s parameter(0) n = s8%s negate(p) x = %s%s convert(n)\n", input, input, type, input);
    if (kind == POOLING) {
        put_pooling(w, input, shape);
        put_window(w, down, across, true);
        PUT(w, "}");
        return;
    }
    put_constant(w, "flat", type, down.size * across.size * inputs * features, 127, 1);
    PUT(w, "w = %s%s reshape(flat) wide_w = s32%s convert(w)\n", type, filter, filter);
    PUT(w, "z = s32[] constant(%d) zs = s32%s broadcast(z), dimensions={}\n", pick(w, -128, 127), input);
    PUT(w, "wide = s32%s convert(x) centred = s32%s subtract(wide, zs)\n", input, input);
    PUT(w, "sums = %s%s convolution(%s), dim_labels=b01f_01io->b01f, feature_group_count=%d, ",
        is_float ? "f32" : "s32", shape, has_offset ? "centred, wide_w" : "x, w", channels / inputs);
    put_window(w, down, across, false);
    if (!is_float)
        put_requantization(w, shape, features);
    if (strcmp(input, shape) == 0)
        PUT(w, "residual = %s%s add(x, %s) ROOT y = %s%s reverse(residual), dimensions={1,2}", type, shape,
            is_float ? "sums" : "bytes", type, shape);
    PUT(w, "}");
}

/* Each buffer is a block of its own, so that a sanitizer sees any step outside. The caller frees the result. */
static hlo_tensor run(const hlo_program *program, const hlo_tensor *arg, const char *instruction_set)
{
    hlo_run_options options = {.size = sizeof options, .instruction_set = instruction_set};
    hlo_tensor result = hlo_program_result(program, 0).tensor;
    size_t size = (size_t)hlo_program_arena_size(program);
    void *arena = memset(malloc(size), 0x5a, size);

    result.data = calloc((size_t)hlo_tensor_count(&result), hlo_dtype_size(result.dtype));
    ck_assert_int_eq(hlo_run(program, arena, size, arg, 1, &result, 1, &options, NULL), HLO_OK);
    free(arena);
    return result;
}

/* Zeros of either sign are equal. */
static bool are_equal(hlo_tensor a, hlo_tensor b)
{
    if (a.dtype != HLO_F32)
        return memcmp(a.data, b.data, (size_t)hlo_tensor_count(&a) * hlo_dtype_size(a.dtype)) == 0;
    for (int64_t i = 0; i < hlo_tensor_count(&a); i++)
        if (((float *)a.data)[i] != ((float *)b.data)[i])
            return false;
    return true;
}

static void check_seed(int seed)
{
    static writer w;
    hlo_module *module;
    hlo_program *reference, *tiled;
    hlo_diag diag;

    w.state = (uint32_t)seed * 2654435761U;
    w.length = 0;
    write_layer(&w);
    ck_assert_msg(hlo_module_read(NULL, w.text, w.length, NULL, &module, &diag) == HLO_OK, "seed %d: %s", seed,
                  diag.message);
    ck_assert_int_eq(hlo_prepare(module, NULL, &reference, NULL), HLO_OK);

    hlo_tensor arg = hlo_module_parameter(module, 0).tensor;
    int8_t *bytes = arg.data = malloc((size_t)hlo_tensor_count(&arg));
    for (int64_t i = 0; i < hlo_tensor_count(&arg); i++)
        bytes[i] = (int8_t)pick(&w, INT8_MIN, INT8_MAX);

    hlo_tensor expected = run(reference, &arg, NULL);
    for (hlo_target target = HLO_TARGET_HOST; target <= HLO_TARGET_MICROCONTROLLER; target++) {
        hlo_prepare_options options = {.size = sizeof options, .kernels = HLO_KERNELS_TILE, .target = target};
        ck_assert_msg(hlo_prepare(module, &options, &tiled, &diag) == HLO_OK, "seed %d: %s", seed, diag.message);
        for (size_t set = 0; hlo_instruction_set(set); set++) {
            hlo_tensor got = run(tiled, &arg, hlo_instruction_set(set));
            ck_assert_msg(are_equal(got, expected), "seed %d differs for target %d with %s", seed, (int)target,
                          hlo_instruction_set(set));
            free(got.data);
        }
        hlo_program_free(tiled);
    }
    free(expected.data);
    free(arg.data);
    hlo_program_free(reference);
    hlo_module_free(module);
}

START_TEST(gives_the_results_of_the_reference)
{
    for (int seed = 0; seed < SEEDS_IN_A_GROUP; seed++)
        check_seed(_i * SEEDS_IN_A_GROUP + seed);
}
END_TEST

TESTS(layers)
{
    tcase_add_loop_test(tc, gives_the_results_of_the_reference, 0, GROUPS);
}
