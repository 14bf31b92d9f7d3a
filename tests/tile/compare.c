#include "tile/compare.h"

#include <math.h>
#include <stdlib.h>

#include "support/suite.h"
#include "tensor/convert.h"

enum { GUARD = 128, GUARD_BYTE = 0xa5, MOST_PORTS = 128, SEVERAL_THREADS = 3 };

trial begin_trial(int seed)
{
    trial t = {hlo_builder_new(NULL), (uint64_t)seed * 1000003 + 17, seed, false};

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

static double pick_real(trial *t)
{
    static const double specials[] = {NAN, INFINITY, -INFINITY, -0.0};

    return t->with_specials && pick(t, 0, 99) == 0 ? specials[pick(t, 0, 3)] : (double)pick(t, -3, 3);
}

static void fill(trial *t, const hlo_tensor *tensor)
{
    for (size_t i = 0; i < (size_t)hlo_tensor_count(tensor); i++) {
        hlo_number x = {.c = {pick_real(t), pick_real(t)}};
        if (hlo_class_of(tensor->dtype) == HLO_CLASS_INT)
            x.i = tensor->dtype == HLO_PRED ? pick(t, 0, 1)
                  : pick(t, 0, 9)           ? pick(t, -3, 3)
                                            : pick(t, INT32_MIN / 2, INT32_MAX / 2) * 2;
        hlo_set_element(tensor->dtype, tensor->data, i, x);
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
    int tiled;
} bench;

static hlo_status watch(void *user, const hlo_step *step, hlo_diag *diag)
{
    bench *b = user;

    (void)diag;
    if (b->forced)
        step->frame->isa = b->forced;
    b->tiled += hlo_opcode_of(step->op) >= HLO_OP_TILE_LOOP;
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
    b->tiled = 0;
    if (hlo_run(program, arena, arena_size, b->args, b->arg_count, results, b->result_count, &options, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    check_guards_and_free(t, arena, arena_size);
}

static bool are_same(double a, double b)
{
    return isnan(a) ? isnan(b) : a == b && signbit(a) == signbit(b);
}

static void check_equal(const trial *t, const char *set, const hlo_tensor *got, const hlo_tensor *wanted)
{
    hlo_dtype part = hlo_real_dtype(got->dtype);

    for (size_t i = 0; i < bytes_of(got) / hlo_dtype_size(part); i++) {
        bool open;
        double a = hlo_convert_number(hlo_get_element(part, got->data, i), part, HLO_F64, &open).r;
        double b = hlo_convert_number(hlo_get_element(part, wanted->data, i), part, HLO_F64, &open).r;
        if (!are_same(a, b))
            ck_abort_msg("seed %d, %s: element %zu of %s is %g, not %g", t->seed, set, i, hlo_tensor_text(got).text, a,
                         b);
    }
}

static hlo_program *prepared(const trial *t, const hlo_module *module, hlo_kernels kernels, int threads)
{
    hlo_prepare_options options = {.size = sizeof options, .kernels = kernels, .threads = threads};
    hlo_program *program = NULL;
    hlo_diag diag;

    if (hlo_prepare(module, &options, &program, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    return program;
}

static void check_every_set(const trial *t, bench *b, hlo_program *program)
{
    for (size_t s = 0; !b->forced; s++) {
        const char *set = hlo_instruction_set(s);
        hlo_tensor results[MOST_PORTS];
        b->forced = set ? NULL : &wide_isa;
        run(t, b, program, set, results);
        for (size_t i = 0; i < b->result_count; i++) {
            check_equal(t, set ? set : wide_isa.name, &results[i], &b->wanted[i]);
            check_guards_and_free(t, results[i].data, bytes_of(&results[i]));
        }
    }
    b->forced = NULL;
    hlo_program_free(program);
}

int check_trial(trial *t, const hlo_value *results, size_t count)
{
    hlo_module *module = NULL;
    bench b = {.result_count = count};
    hlo_diag diag;

    if (hlo_builder_finish(t->builder, hlo_end_function(t->builder, results, count), &module, &diag) != HLO_OK)
        ck_abort_msg("seed %d: %s", t->seed, diag.message);
    b.arg_count = hlo_module_parameter_count(module);
    ck_assert_uint_le(b.arg_count, MOST_PORTS);
    for (size_t i = 0; i < b.arg_count; i++) {
        b.args[i] = hlo_module_parameter(module, i).tensor;
        /* With nothing around it, so that a sanitizer sees a read past its end. */
        b.args[i].data = malloc(bytes_of(&b.args[i]) + (bytes_of(&b.args[i]) == 0));
        fill(t, &b.args[i]);
    }

    hlo_program *reference = prepared(t, module, HLO_KERNELS_REFERENCE, 1);
    run(t, &b, reference, NULL, b.wanted);
    check_every_set(t, &b, prepared(t, module, HLO_KERNELS_TILE, t->seed % 2 ? SEVERAL_THREADS : 1));
    for (size_t i = 0; i < b.arg_count; i++)
        free(b.args[i].data);
    for (size_t i = 0; i < count; i++)
        check_guards_and_free(t, b.wanted[i].data, bytes_of(&b.wanted[i]));
    hlo_program_free(reference);
    hlo_module_free(module);
    return b.tiled;
}

void check_seeds(int group, int (*try_seed)(int seed))
{
    const char *setting = getenv("HLO_SEEDS");
    int count = setting ? (int)strtol(setting, NULL, 10) : 40, tiled = 0;

    for (int seed = 0; seed < count; seed++)
        tiled += try_seed(seed * SEED_GROUPS + group) > 0;
    ck_assert_msg(2 * tiled >= count, "only %d of %d modules took the tile path", tiled, count);
}
