#include "tile/compare.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <hlo/print.h>

#include "support/suite.h"
#include "tensor/convert.h"

enum { GUARD = 128, GUARD_BYTE = 0xa5, MOST_PORTS = 128 };

trial begin_trial(int seed)
{
    trial t = {hlo_builder_new(NULL), (uint64_t)seed * 1000003 + 17, .seed = seed};

    hlo_begin_function(t.builder, "main");
    return t;
}

int64_t pick(trial *t, int64_t low, int64_t high)
{
    t->state = t->state * 6364136223846793005U + 1442695040888963407U;
    return low + (int64_t)((t->state >> 33) % (uint64_t)(high - low + 1));
}

void pick_permutation(trial *t, int count, int64_t *permutation)
{
    for (int i = 0; i < count; i++) {
        int64_t other = pick(t, 0, i);
        permutation[i] = i;
        permutation[i] = permutation[other];
        permutation[other] = i;
    }
}

void pick_sizes(trial *t, int count, int64_t budget, int64_t *sizes)
{
    int64_t order[HLO_MAX_RANK];

    pick_permutation(t, count, order);
    for (int i = 0; i < count; i++) {
        int64_t size;
        do
            size = PICK_ONE(t, 1, 1, 2, 2, 3, 4, 6, 8, 12, 16, 16, 32, 48, 64, 128, 256, 512, 1024, 2048, 4096) +
                   PICK_ONE(t, -1, 0, 0, 1);
        while (size > budget || (size == 0 && pick(t, 0, 7) > 0));
        sizes[order[i]] = size;
        budget /= hlo_max(size, 1);
    }
}

static uint64_t pick_bits(trial *t)
{
    return (uint64_t)pick(t, 0, INT32_MAX) << 33 ^ (uint64_t)pick(t, 0, INT32_MAX) << 16 ^
           (uint64_t)pick(t, 0, INT32_MAX);
}

static double pick_real(trial *t, hlo_dtype dtype)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY, -0.0};
    double fraction = ldexp((double)(int64_t)pick_bits(t), -62);

    if (t->with_specials && pick(t, 0, 99) == 0)
        return specials[pick(t, 0, 3)];
    if (t->elements == FRACTIONS)
        return fraction;
    if (t->elements == SMALL_INTEGERS || pick(t, 0, 9) == 0)
        return (double)pick(t, -3, 3);
    if (pick(t, 0, 1))
        return ldexp(fraction, (int)pick(t, -2, 5));

    uint64_t bits = pick_bits(t) >> (64 - hlo_dtypes[dtype].bits);
    return dtype == HLO_F64 ? hlo_double_of_bits(bits) : hlo_float_decode(dtype, bits);
}

static int64_t pick_integer(trial *t, hlo_dtype dtype)
{
    if (dtype == HLO_PRED)
        return pick(t, 0, 1);
    if (t->elements == ANY_BITS && pick(t, 0, 1))
        return PICK_ONE(t, hlo_int_min(dtype), hlo_int_max(dtype), pick(t, -70, 70), (int64_t)pick_bits(t),
                        (int64_t)pick_bits(t) >> pick(t, 0, 63));
    return pick(t, 0, 9) ? pick(t, -3, 3) : pick(t, INT32_MIN / 2, INT32_MAX / 2) * 2;
}

static void fill(trial *t, const hlo_tensor *tensor)
{
    hlo_dtype part = hlo_real_dtype(tensor->dtype);
    size_t count = (size_t)hlo_tensor_count(tensor) * (part == tensor->dtype ? 1 : 2);

    for (size_t i = 0; i < count; i++) {
        if (hlo_class_of(part) == HLO_CLASS_INT)
            hlo_set_element(part, tensor->data, i, (hlo_number){.i = pick_integer(t, part)});
        else
            hlo_set_element(part, tensor->data, i, (hlo_number){.r = pick_real(t, part)});
    }
}

static hlo_value pick_leaf(trial *t, hlo_dtype dtype, int rank, const int64_t *dims)
{
    hlo_type type = hlo_tensor_type(t->builder, dtype, rank, dims);
    size_t size = (size_t)hlo_shape_bytes(hlo_shape_of(dtype, rank, dims));

    if (pick(t, 0, 3) > 0)
        return hlo_parameter(t->builder, type, NULL);

    hlo_tensor constant = {dtype, rank, dims, hlo_builder_room(t->builder, size)};
    fill(t, &constant);
    return hlo_constant_in_place(t->builder, type, constant.data, size);
}

static hlo_value pick_slice(trial *t, hlo_dtype dtype, int rank, const int64_t *dims)
{
    int64_t start[HLO_MAX_RANK], limit[HLO_MAX_RANK], strides[HLO_MAX_RANK], whole[HLO_MAX_RANK],
        strided = pick(t, -rank, rank);

    for (int d = 0; d < rank; d++) {
        start[d] = pick(t, 0, 3) == 0;
        strides[d] = 1 + (d == strided);
        limit[d] = start[d] + dims[d] * strides[d];
        whole[d] = limit[d] + (pick(t, 0, 3) == 0);
    }

    hlo_value x = pick_leaf(t, dtype, rank, whole);
    return hlo_build(t->builder, HLO_OP_SLICE, &x, 1,
                     HLO_ATTRS(hlo_list_attr("start_indices", (hlo_list){start, rank}),
                               hlo_list_attr("limit_indices", (hlo_list){limit, rank}),
                               hlo_list_attr("strides", (hlo_list){strides, rank})));
}

hlo_value pick_operand(trial *t, hlo_dtype dtype, int rank, const int64_t *dims)
{
    hlo_shape shape = hlo_shape_of(dtype, rank, dims);
    int64_t map[HLO_MAX_RANK], inner[HLO_MAX_RANK];
    int kept = 0;
    hlo_value x;

    switch (rank == 0 ? 0 : pick(t, -5, 5)) {
    case 1:
        pick_permutation(t, rank, map);
        for (int d = 0; d < rank; d++)
            inner[map[d]] = dims[d];
        return hlo_emit_transpose(t->builder, pick_operand(t, dtype, rank, inner), map);
    case 2: return pick_slice(t, dtype, rank, dims);
    case 3:
        for (int d = 0; d < rank; d++) {
            map[kept] = d;
            inner[kept] = dims[d];
            kept += (int)pick(t, 0, 1);
        }
        return hlo_emit_broadcast(t->builder, pick_operand(t, dtype, kept, inner), shape, (hlo_list){map, kept});
    case 4:
        x = pick_operand(t, dtype, rank, dims);
        map[0] = pick(t, 0, rank - 1);
        return hlo_build(t->builder, HLO_OP_REVERSE, &x, 1, &HLO_INTS("dimensions", map[0]), 1);
    case 5:
        for (int d = 0; d < rank; d++)
            inner[d] = dims[rank - 1 - d];
        return hlo_emit_reshape(t->builder, pick_operand(t, dtype, rank, inner), rank, dims);
    default: return pick_leaf(t, dtype, rank, dims);
    }
}

hlo_function binary_region(trial *t, hlo_opcode op, hlo_dtype dtype)
{
    hlo_type scalar = hlo_tensor_type(t->builder, dtype, 0, NULL);

    hlo_begin_function(t->builder, NULL);
    hlo_value a = hlo_parameter(t->builder, scalar, NULL), b = hlo_parameter(t->builder, scalar, NULL);
    hlo_value result = hlo_emit_binary(t->builder, op, a, b);
    return hlo_end_function(t->builder, &result, 1);
}

static size_t bytes_of(const hlo_tensor *tensor)
{
    return (size_t)hlo_tensor_count(tensor) * hlo_dtype_size(tensor->dtype);
}

static void *guarded(size_t size)
{
    unsigned char *block = malloc(size + 2 * GUARD);

    ck_assert(block);
    return (char *)memset(block, GUARD_BYTE, size + 2 * GUARD) + GUARD;
}

static void check_guards_and_free(const trial *t, void *data, size_t size)
{
    unsigned char *block = (unsigned char *)data - GUARD;

    for (size_t i = 0; i < GUARD; i++)
        if (block[i] != GUARD_BYTE || block[GUARD + size + i] != GUARD_BYTE)
            ck_abort_msg("seed %d: a kernel wrote outside a buffer of %zu bytes", t->seed, size);
    free(block);
}

typedef struct {
    hlo_tensor args[MOST_PORTS], wanted[MOST_PORTS];
    size_t arg_count, result_count;
    const hlo_isa *forced;
    bool has_fallen_back;
} bench;

static hlo_status watch(void *user, const hlo_step *step, hlo_diag *diag)
{
    bench *b = user;
    hlo_step_info info;

    (void)diag;
    if (b->forced)
        step->frame->isa = b->forced;
    hlo_step_describe(step, &info, sizeof info);
    b->has_fallen_back |= strncmp(info.kernel, "ref_", 4) == 0 && hlo_opcode_of(step->op) != HLO_OP_COPY;
    return HLO_OK;
}

static void run_backward(void *user, void (*task)(void *job, int index), void *job, int count)
{
    (void)user;
    while (count-- > 0)
        task(job, count);
}

static void run(const trial *t, bench *b, const hlo_program *program, const char *set, hlo_tensor *results)
{
    hlo_run_options options = {
        .size = sizeof options, .user = b, .before = watch, .parallel = run_backward, .instruction_set = set};
    size_t arena_size = (size_t)hlo_program_arena_size(program);
    void *arena = guarded(arena_size);
    hlo_diag diag;

    for (size_t i = 0; i < b->result_count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        results[i].data = guarded(bytes_of(&results[i]));
    }
    b->has_fallen_back = false;
    if (hlo_run(program, arena, arena_size, b->args, b->arg_count, results, b->result_count, &options, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    check_guards_and_free(t, arena, arena_size);
}

static double size_of(const hlo_tensor *tensor, size_t index)
{
    hlo_number x = hlo_get_element(tensor->dtype, tensor->data, index);
    double size = hlo_class_of(tensor->dtype) == HLO_CLASS_REAL ? fabs(x.r) : fmax(fabs(x.c.re), fabs(x.c.im));

    return isfinite(size) ? size : 0;
}

/* A result may overflow a little early or late. */
static bool is_near(const trial *t, hlo_dtype dtype, double got, double wanted, double size)
{
    double largest = dtype == HLO_F64 ? DBL_MAX : FLT_MAX,
           tiniest = dtype == HLO_F64 ? DBL_TRUE_MIN : hlo_float_decode(dtype, 1);

    if (isnan(got) || isnan(wanted))
        return isnan(got) && isnan(wanted);
    if (t->ulps == 0)
        return got == wanted && !signbit(got) == !signbit(wanted);
    got = fmax(fmin(got, largest), -largest);
    wanted = fmax(fmin(wanted, largest), -largest);
    return fabs(got - wanted) <=
           t->ulps * fmax(ldexp(fmax(size, fabs(wanted)), -hlo_dtypes[dtype].mantissa_bits), tiniest);
}

static void check_floats(const trial *t, const char *set, const hlo_tensor *got, const hlo_tensor *wanted)
{
    hlo_dtype part = hlo_real_dtype(got->dtype);
    size_t count = (size_t)hlo_tensor_count(got), parts = part == got->dtype ? 1 : 2;
    double least = t->least_size;

    for (size_t i = 0; t->is_relative_to_largest && i < count; i++)
        least = fmax(least, size_of(wanted, i));
    for (size_t i = 0; i < count * parts; i++) {
        double a = hlo_get_element(part, got->data, i).r, b = hlo_get_element(part, wanted->data, i).r;
        if (!is_near(t, part, a, b, fmax(least, size_of(wanted, i / parts))))
            ck_abort_msg("seed %d, %s: number %zu of %s is %.17g, not %.17g", t->seed, set, i,
                         hlo_tensor_text(got).text, a, b);
    }
}

static void check_equal(const trial *t, const char *set, const hlo_tensor *got, const hlo_tensor *wanted)
{
    if (hlo_class_of(got->dtype) != HLO_CLASS_INT) {
        check_floats(t, set, got, wanted);
        return;
    }
    for (size_t i = 0; i < (size_t)hlo_tensor_count(got); i++) {
        int64_t a = hlo_get_element(got->dtype, got->data, i).i, b = hlo_get_element(got->dtype, wanted->data, i).i;
        if (a != b)
            ck_abort_msg("seed %d, %s: element %zu of %s is %" PRId64 ", not %" PRId64, t->seed, set, i,
                         hlo_tensor_text(got).text, a, b);
    }
}

static hlo_program *prepared(const trial *t, const hlo_module *module, hlo_prepare_options options)
{
    hlo_program *program = NULL;
    hlo_diag diag;

    options.size = sizeof options;
    if (hlo_prepare(module, &options, &program, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    return program;
}

static void free_results(const trial *t, const bench *b, const hlo_tensor *results)
{
    for (size_t i = 0; i < b->result_count; i++)
        check_guards_and_free(t, results[i].data, bytes_of(&results[i]));
}

/* `shared` may be NULL. It is the same program for several threads. */
static void check_set(const trial *t, bench *b, const char *set, const hlo_program *alone, const hlo_program *shared)
{
    hlo_tensor results[MOST_PORTS], on_threads[MOST_PORTS];
    const trial exactly = {.seed = t->seed};

    b->forced = set ? NULL : &wide_isa;
    run(t, b, alone, set, results);
    for (size_t i = 0; i < b->result_count; i++)
        check_equal(t, set ? set : "wide", &results[i], &b->wanted[i]);
    if (shared) {
        run(t, b, shared, set, on_threads);
        for (size_t i = 0; i < b->result_count; i++)
            check_equal(&exactly, "on threads", &on_threads[i], &results[i]);
        free_results(t, b, on_threads);
    }
    free_results(t, b, results);
}

static void check_tile_path(const trial *t, bench *b, const hlo_module *module)
{
    hlo_program *alone = prepared(t, module, (hlo_prepare_options){.kernels = HLO_KERNELS_TILE}), *shared = NULL;

    if (t->seed % 3 == 0) {
        hlo_program *small = prepared(
            t, module, (hlo_prepare_options){.kernels = HLO_KERNELS_TILE, .target = HLO_TARGET_MICROCONTROLLER});
        check_set(t, b, hlo_instruction_set(0), small, NULL);
        hlo_program_free(small);
    }
    if (t->seed % 2 == 1 || t->elements == FRACTIONS)
        shared =
            prepared(t, module, (hlo_prepare_options){.kernels = HLO_KERNELS_TILE, .threads = 2 + t->seed / 2 % 6});
    for (size_t s = 0; hlo_instruction_set(s); s++)
        check_set(t, b, hlo_instruction_set(s), alone, shared);
    check_set(t, b, NULL, alone, NULL);
    hlo_program_free(alone);
    hlo_program_free(shared);
}

static hlo_status write_to_stderr(void *user, const void *bytes, size_t size)
{
    (void)user;
    return fwrite(bytes, 1, size, stderr) == size ? HLO_OK : HLO_FAILED;
}

bool check_trial(trial *t, const hlo_value *results, size_t count)
{
    hlo_module *module = NULL;
    bench b = {.result_count = count};
    hlo_diag diag;

    if (hlo_builder_finish(t->builder, hlo_end_function(t->builder, results, count), &module, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    if (getenv("HLO_SEED"))
        hlo_module_print(module, HLO_PRINT_HLO, write_to_stderr, NULL, NULL);
    b.arg_count = hlo_module_parameter_count(module);
    ck_assert_uint_le(b.arg_count, MOST_PORTS);
    for (size_t i = 0; i < b.arg_count; i++) {
        b.args[i] = hlo_module_parameter(module, i).tensor;
        /* With nothing around it, so that a sanitizer sees a read past its end. */
        b.args[i].data = malloc(bytes_of(&b.args[i]) + (bytes_of(&b.args[i]) == 0));
        fill(t, &b.args[i]);
    }

    hlo_program *reference = prepared(t, module, (hlo_prepare_options){.kernels = HLO_KERNELS_REFERENCE});
    run(t, &b, reference, NULL, b.wanted);
    check_tile_path(t, &b, module);
    for (size_t i = 0; i < b.arg_count; i++)
        free(b.args[i].data);
    free_results(t, &b, b.wanted);
    hlo_program_free(reference);
    hlo_module_free(module);
    return !b.has_fallen_back;
}

void check_seeds(int group, bool (*try_seed)(int seed))
{
    const char *setting = getenv("HLO_SEEDS"), *only = getenv("HLO_SEED");
    int count = setting ? (int)strtol(setting, NULL, 10) : 40, tiled = 0;

    if (only) {
        if (strtol(only, NULL, 10) % SEED_GROUPS == group)
            try_seed((int)strtol(only, NULL, 10));
        return;
    }
    for (int seed = 0; seed < count; seed++)
        tiled += try_seed(seed * SEED_GROUPS + group);
    ck_assert_msg(2 * tiled >= count, "only %d of %d modules took the tile path throughout", tiled, count);
}
