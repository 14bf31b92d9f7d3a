/* The tile path's ops on matrices: against the reference where mathematics fixes the result, and by residuals where it
 * leaves signs and bases open. */
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <hlo/hlo.h>

#include "graph/builder.h"
#include "support/suite.h"

enum { BATCH = 2, MOST_RESULTS = 5, GUARD = 64, GUARD_BYTE = 0xa5 };

/* Around the edges of vectors, leaves, blocks of reflectors and packed panels. */
static const struct {
    int64_t m, n;
} sizes[] = {{1, 1},   {2, 2},   {3, 3},  {1, 9},   {9, 1},   {5, 7},   {7, 5},    {8, 8},     {13, 13},
             {16, 17}, {25, 24}, {2, 70}, {70, 3},  {33, 33}, {50, 26}, {27, 61},  {75, 74},   {53, 110},
             {49, 49}, {6, 12},  {12, 6}, {24, 48}, {97, 9},  {9, 200}, {200, 30}, {131, 131}, {210, 135}};

typedef enum { RANDOM, LOW_RANK, GRADED, HUGE_ELEMENTS, TINY_ELEMENTS, DIAGONAL, ZEROS, WITH_NAN, KIND_COUNT } kind;

/* A batch of matrices or vectors, as doubles whatever its type. */
typedef struct {
    int rank;
    int64_t dims[3], count;
    double *at;
} array;

typedef struct {
    hlo_opcode op;
    hlo_dtype dtype;
    array operands[2];
    hlo_attr attrs[4];
    size_t attr_count;
    int only_result; /* plus 1; 0 for all */
} problem;

typedef struct {
    array results[MOST_RESULTS];
    size_t count;
} answer;

static double *element(const array *a, int64_t member, int64_t row, int64_t column)
{
    return a->at + (member * a->dims[1] + row) * a->dims[2] + column;
}

static double next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (double)(*state >> 40) / (1 << 23) - 1;
}

/* Only the last member is of the given kind, so the rooms hold another's remains when its turn comes. */
static array make_matrices(hlo_dtype dtype, int64_t m, int64_t n, kind last_kind, double diagonal)
{
    array a = {3, {BATCH, m, n}, BATCH * m * n, calloc((size_t)(BATCH * m * n), sizeof(double))};
    uint64_t state = (uint64_t)(m * 1000 + n);
    int extreme = dtype == HLO_F32 ? 100 : 900;

    for (int64_t i = 0; i < a.count; i++) {
        int64_t row = i / n % m, column = i % n;
        double x = next_random(&state) + (row == column ? diagonal : 0);
        switch (i / (m * n) == BATCH - 1 ? last_kind : RANDOM) {
        case LOW_RANK: x = (double)((row % 3 + 1) * (column % 3 + 1)); break;
        case GRADED: x = ldexp(x, -(int)((row + column) * 40 / (m + n))); break;
        case HUGE_ELEMENTS: x = ldexp(x, extreme); break;
        case TINY_ELEMENTS: x = ldexp(x, -extreme); break;
        case DIAGONAL: x = row == column ? (double)(row % 4) - 1 : 0; break;
        case ZEROS: x = 0; break;
        case WITH_NAN: x = row == column && row == hlo_min(m, n) / 2 ? (double)NAN : x; break;
        default: break;
        }
        a.at[i] = dtype == HLO_F32 ? (double)(float)x : x;
    }
    return a;
}

static hlo_program *prepare(const problem *p, hlo_kernels kernels)
{
    hlo_builder *builder = hlo_builder_new(NULL);
    hlo_value operands[2], results[MOST_RESULTS];
    size_t operand_count = (size_t)hlo_ops[p->op].operand_count, count = 0;
    hlo_module *module;
    hlo_program *program;
    hlo_diag diag;

    hlo_begin_function(builder, "main");
    for (size_t i = 0; i < operand_count; i++)
        operands[i] =
            hlo_parameter(builder, hlo_tensor_type(builder, p->dtype, p->operands[i].rank, p->operands[i].dims), NULL);

    hlo_value first = hlo_build(builder, p->op, operands, operand_count, p->attrs, p->attr_count);
    ck_assert_msg(first, "%s", builder->diag.message);
    hlo_node made = hlo_definition(builder->module, first);
    for (int i = 0; i < hlo_result_count(&made); i++)
        if (p->only_result == 0 || p->only_result == i + 1)
            results[count++] = first + (hlo_value)i;
    ck_assert_msg(!hlo_builder_finish(builder, hlo_end_function(builder, results, count), &module, &diag), "%s",
                  diag.message);
    ck_assert_msg(!hlo_prepare(module, &(hlo_prepare_options){.size = sizeof(hlo_prepare_options), .kernels = kernels},
                               &program, &diag),
                  "%s", diag.message);
    hlo_module_free(module);
    return program;
}

static array widened(const hlo_tensor *tensor)
{
    array a = {tensor->rank, {1, 1, 1}, hlo_tensor_count(tensor), NULL};

    memcpy(a.dims, tensor->dims, (size_t)a.rank * sizeof(int64_t));
    a.at = calloc((size_t)a.count + 1, sizeof(double));
    for (int64_t i = 0; i < a.count; i++) {
        if (tensor->dtype == HLO_F64)
            a.at[i] = ((double *)tensor->data)[i];
        else if (tensor->dtype == HLO_F32)
            a.at[i] = ((float *)tensor->data)[i];
        else
            a.at[i] = ((int32_t *)tensor->data)[i];
    }
    return a;
}

static hlo_status count_twins(void *user, const hlo_step *step, hlo_diag *diag)
{
    hlo_step_info info;

    (void)diag;
    hlo_step_describe(step, &info, sizeof info);
    *(int *)user += strstr(info.kernel, "tile") != NULL;
    return HLO_OK;
}

/* With the reference if `instruction_set` is NULL. The arena starts as NaNs, and has guard bytes after it. */
static answer solve(const problem *p, const char *instruction_set)
{
    hlo_program *program = prepare(p, instruction_set ? HLO_KERNELS_TILE : HLO_KERNELS_REFERENCE);
    size_t arg_count = hlo_program_parameter_count(program), arena_size = (size_t)hlo_program_arena_size(program);
    answer a = {.count = hlo_program_result_count(program)};
    hlo_tensor args[2], results[MOST_RESULTS];
    unsigned char *arena = malloc(arena_size + GUARD);
    int twins = 0;
    hlo_run_options options = {
        .size = sizeof options, .user = &twins, .after = count_twins, .instruction_set = instruction_set};
    hlo_diag diag;

    memset(arena, 0xff, arena_size);
    memset(arena + arena_size, GUARD_BYTE, GUARD);
    for (size_t i = 0; i < arg_count; i++) {
        args[i] = hlo_program_parameter(program, i).tensor;
        args[i].data = malloc(((size_t)p->operands[i].count + 1) * sizeof(double));
        for (int64_t k = 0; k < p->operands[i].count; k++) {
            if (p->dtype == HLO_F32)
                ((float *)args[i].data)[k] = (float)p->operands[i].at[k];
            else
                ((double *)args[i].data)[k] = p->operands[i].at[k];
        }
    }
    for (size_t i = 0; i < a.count; i++) {
        results[i] = hlo_program_result(program, i).tensor;
        results[i].data = malloc(((size_t)hlo_tensor_count(&results[i]) + 1) * sizeof(double));
    }
    ck_assert_msg(!hlo_run(program, arena, arena_size, args, arg_count, results, a.count, &options, &diag), "%s",
                  diag.message);
    ck_assert_int_eq(twins > 0, instruction_set != NULL);
    for (size_t i = 0; i < GUARD; i++)
        if (arena[arena_size + i] != GUARD_BYTE)
            ck_abort_msg("it wrote past the arena");
    for (size_t i = 0; i < a.count; i++) {
        a.results[i] = widened(&results[i]);
        free(results[i].data);
    }
    for (size_t i = 0; i < arg_count; i++)
        free(args[i].data);
    free(arena);
    hlo_program_free(program);
    return a;
}

static void free_answer(answer *a)
{
    for (size_t i = 0; i < a->count; i++)
        free(a->results[i].at);
}

static double tolerance(const problem *p)
{
    const array *a = &p->operands[0];

    return p->dtype == HLO_F32 ? 4 * (double)FLT_EPSILON : 100 * (double)(a->dims[1] + a->dims[2]) * DBL_EPSILON;
}

static double largest_of(const array *a, int64_t member)
{
    int64_t count = a->count / BATCH;
    double largest = 0;

    for (int64_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(a->at[member * count + i]));
    return largest;
}

static void check_close(const problem *p, const array *got, const array *expected)
{
    for (int64_t member = 0, count = expected->count / BATCH; member < BATCH; member++) {
        double allowed = tolerance(p) * largest_of(expected, member);
        for (int64_t i = member * count; i < (member + 1) * count; i++)
            if (isnan(expected->at[i]) ? !isnan(got->at[i]) : !(fabs(got->at[i] - expected->at[i]) <= allowed))
                ck_abort_msg("%s of %s[%d,%d]: element %d is %g, not %g", hlo_ops[p->op].name, hlo_dtype_name(p->dtype),
                             (int)p->operands[0].dims[1], (int)p->operands[0].dims[2], (int)i, got->at[i],
                             expected->at[i]);
    }
}

/* Compares the results whose bits are set in `compared`, for each instruction set, and lets `check` see them all. */
static void check_problem(problem *p, unsigned compared, void (*check)(const problem *p, const answer *got))
{
    answer expected = solve(p, NULL);

    for (size_t set = 0; hlo_instruction_set(set); set++) {
        answer got = solve(p, hlo_instruction_set(set));
        for (size_t i = 0; i < got.count; i++)
            if (compared >> i & 1)
                check_close(p, &got.results[i], &expected.results[i]);
        if (check)
            check(p, &got);
        free_answer(&got);
    }
    free_answer(&expected);
    free(p->operands[0].at);
    free(p->operands[1].at);
}

#define ALL_RESULTS (~0U)

/* Each size gets both types and every kind, but a large one not in every pairing. */
static bool is_tried(int size, int variant)
{
    return sizes[size].m * sizes[size].n < 1000 || variant % 7 == size % 7;
}

static hlo_dtype dtype_of(int variant)
{
    return variant % 2 ? HLO_F32 : HLO_F64;
}

START_TEST(lu_is_the_references)
{
    static const kind kinds[] = {RANDOM, GRADED, DIAGONAL, ZEROS};

    for (int v = 0; v < 2 * (int)HLO_COUNT(kinds); v++)
        if (is_tried(_i, v))
            check_problem(
                &(problem){.op = HLO_OP_LU,
                           .dtype = dtype_of(v),
                           .operands = {make_matrices(dtype_of(v), sizes[_i].m, sizes[_i].n, kinds[v / 2], 0)}},
                ALL_RESULTS, NULL);
}
END_TEST

/* The two triangles differ, so reading the wrong one shows. */
START_TEST(cholesky_is_the_references)
{
    static const kind kinds[] = {RANDOM, WITH_NAN, DIAGONAL};
    int64_t n = sizes[_i].m;

    for (int v = 0; v < 8 * (int)HLO_COUNT(kinds); v++)
        if (is_tried(_i, v))
            check_problem(&(problem){.op = v & 2 ? HLO_OP_CHOLESKY : HLO_OP_TRY_CHOLESKY,
                                     .dtype = dtype_of(v),
                                     .operands = {make_matrices(dtype_of(v), n, n, kinds[v / 8], (double)n + 1)},
                                     .attrs = {HLO_INTS("lower", v >> 2 & 1)},
                                     .attr_count = 1},
                          ALL_RESULTS, NULL);
}
END_TEST

START_TEST(solve_is_the_references)
{
    for (int v = 0; v < 32; v++) {
        bool is_left = v >> 1 & 1, is_lower = v >> 2 & 1, has_unit_diagonal = v >> 3 & 1;
        int64_t n = is_left ? sizes[_i].m : sizes[_i].n;
        if (!is_tried(_i, v))
            continue;

        /* What must not be read is a NaN. Small elements beside the diagonal keep the system well conditioned. */
        array a = make_matrices(dtype_of(v), n, n, RANDOM, 2);
        for (int64_t i = 0; i < a.count; i++) {
            int64_t row = i / n % n, column = i % n;
            if (row == column ? has_unit_diagonal : (row < column) == is_lower)
                a.at[i] = (double)NAN;
            else if (row != column)
                a.at[i] /= 16;
        }
        check_problem(
            &(problem){.op = HLO_OP_TRIANGULAR_SOLVE,
                       .dtype = dtype_of(v),
                       .operands = {a, make_matrices(dtype_of(v), sizes[_i].m, sizes[_i].n, RANDOM, 0)},
                       .attrs = {HLO_INTS("left_side", is_left), HLO_INTS("lower", is_lower),
                                 HLO_INTS("unit_diagonal", has_unit_diagonal), HLO_INTS("transpose_a", v >> 4)},
                       .attr_count = 4},
            ALL_RESULTS, NULL);
    }
}
END_TEST

/* Q is formed from the factors that the tile path gave, from all reflectors or from half of them. */
static void check_q(const problem *p, const answer *got)
{
    const array *factors = &got->results[0], *taus = &got->results[1];
    int64_t n = factors->dims[2], count = n % 2 ? n : n / 2;
    problem q = {
        .op = HLO_OP_FORM_Q, .dtype = p->dtype, .operands = {*factors, {2, {BATCH, count}, BATCH * count, NULL}}};

    if (factors->dims[1] < n)
        return;
    q.operands[0].at = malloc((size_t)factors->count * sizeof(double));
    q.operands[1].at = malloc((size_t)(BATCH * count) * sizeof(double));
    memcpy(q.operands[0].at, factors->at, (size_t)factors->count * sizeof(double));
    for (int64_t i = 0; i < BATCH * count; i++)
        q.operands[1].at[i] = taus->at[i / count * n + i % count];
    check_problem(&q, ALL_RESULTS, NULL);
}

START_TEST(qr_is_the_references)
{
    static const kind kinds[] = {RANDOM, HUGE_ELEMENTS, TINY_ELEMENTS, DIAGONAL, ZEROS};

    for (int v = 0; v < 2 * (int)HLO_COUNT(kinds); v++)
        if (is_tried(_i, v))
            check_problem(
                &(problem){.op = HLO_OP_QR,
                           .dtype = dtype_of(v),
                           .operands = {make_matrices(dtype_of(v), sizes[_i].m, sizes[_i].n, kinds[v / 2], 0)}},
                ALL_RESULTS, check_q);
}
END_TEST

static double vector_element(const array *vectors, bool are_rows, int64_t member, int64_t vector, int64_t index)
{
    return are_rows ? *element(vectors, member, vector, index) : *element(vectors, member, index, vector);
}

static void check_orthonormal(const problem *p, const array *vectors, bool are_rows, int64_t member)
{
    int64_t count = vectors->dims[are_rows ? 1 : 2], length = vectors->dims[are_rows ? 2 : 1];

    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = 0; j <= i; j++) {
            double sum = 0;
            for (int64_t k = 0; k < length; k++)
                sum +=
                    vector_element(vectors, are_rows, member, i, k) * vector_element(vectors, are_rows, member, j, k);
            if (!(fabs(sum - (i == j)) <= tolerance(p)))
                ck_abort_msg("vectors %d and %d have the product %g", (int)i, (int)j, sum);
        }
    }
}

/* That U diag(values) V^T is the operand, wherever that was read; or that all is NaN after a failure. */
static void check_decomposition(const problem *p, const array *u, const array *values, const array *v,
                                const array *infos)
{
    const array *a = &p->operands[0];
    bool is_eigh = p->op == HLO_OP_EIGH, is_lower = is_eigh && *(const int64_t *)p->attrs[0].data;

    for (int64_t member = 0, count = values->dims[1]; member < BATCH; member++) {
        if (infos->at[member] != 0) {
            ck_assert(isnan(*element(u, member, 0, 0)) && isnan(*element(v, member, v->dims[1] - 1, v->dims[2] - 1)));
            continue;
        }
        check_orthonormal(p, u, false, member);
        check_orthonormal(p, v, !is_eigh, member);

        double allowed = tolerance(p) * largest_of(values, member);
        for (int64_t i = 0; i < a->dims[1] * a->dims[2]; i++) {
            int64_t row = i / a->dims[2], column = i % a->dims[2];
            double sum = 0;
            if (is_eigh && row != column && (row < column) == is_lower)
                continue;
            for (int64_t k = 0; k < count; k++)
                sum += *element(u, member, row, k) * values->at[member * count + k] *
                       vector_element(v, !is_eigh, member, k, column);
            if (!(fabs(sum - *element(a, member, row, column)) <= allowed))
                ck_abort_msg("element %d comes out as %g, not %g", (int)i, sum, *element(a, member, row, column));
        }
    }
}

static void check_eigenvectors(const problem *p, const answer *got)
{
    check_decomposition(p, &got->results[0], &got->results[1], &got->results[0], &got->results[2]);
}

static void check_singular_vectors(const problem *p, const answer *got)
{
    check_decomposition(p, &got->results[2], &got->results[1], &got->results[3], &got->results[4]);
}

START_TEST(eigh_has_small_residuals)
{
    enum { VALUES = 1, INFO = 2 };
    int64_t n = hlo_min(sizes[_i].m, 100);

    for (int v = 0; v < 6 * KIND_COUNT; v++) {
        bool wants_vectors = v % 3 != 0;
        problem p = {.op = HLO_OP_EIGH,
                     .dtype = dtype_of(v),
                     .attrs = {HLO_INTS("lower", v % 3 == 1), HLO_INTS("vectors", 1)},
                     .attr_count = 2,
                     .only_result = wants_vectors ? 0 : VALUES + 1};
        if (n > 20 && v % 7 != _i % 7)
            continue;
        p.operands[0] = make_matrices(p.dtype, n, n, (kind)(v / 6), 0);
        check_problem(&p, wants_vectors ? 1 << VALUES | 1 << INFO : 1, wants_vectors ? check_eigenvectors : NULL);
    }
}
END_TEST

START_TEST(svd_has_small_residuals)
{
    enum { VALUES = 1, INFO = 4 };
    int64_t m = hlo_min(sizes[_i].m, 120), n = hlo_min(sizes[_i].n, 110);

    for (int v = 0; v < 6 * KIND_COUNT; v++) {
        bool wants_vectors = v % 3 != 0;
        problem p = {.op = HLO_OP_SVD,
                     .dtype = dtype_of(v),
                     .attrs = {HLO_INTS("vectors", v % 3 == 2 ? HLO_SVD_FULL : HLO_SVD_THIN)},
                     .attr_count = 1,
                     .only_result = wants_vectors ? 0 : VALUES + 1};
        if (!is_tried(_i, v))
            continue;
        p.operands[0] = make_matrices(p.dtype, m, n, (kind)(v / 6), 0);
        check_problem(&p, wants_vectors ? 1 << VALUES | 1 << INFO : 1, wants_vectors ? check_singular_vectors : NULL);
    }
}
END_TEST

START_TEST(unused_vectors_take_no_room)
{
    problem p = {.op = HLO_OP_SVD,
                 .dtype = HLO_F32,
                 .operands = {{3, {1, 1000, 2}, 2000, NULL}},
                 .attrs = {HLO_INTS("vectors", HLO_SVD_FULL)},
                 .attr_count = 1,
                 .only_result = 2};
    hlo_program *program = prepare(&p, HLO_KERNELS_TILE);

    ck_assert_uint_lt(hlo_program_arena_size(program), 1000 * 1000);
    hlo_program_free(program);
}
END_TEST

TESTS(matrices)
{
    ADD_TABLE_TEST(tc, lu_is_the_references, sizes);
    ADD_TABLE_TEST(tc, cholesky_is_the_references, sizes);
    ADD_TABLE_TEST(tc, solve_is_the_references, sizes);
    ADD_TABLE_TEST(tc, qr_is_the_references, sizes);
    ADD_TABLE_TEST(tc, eigh_has_small_residuals, sizes);
    ADD_TABLE_TEST(tc, svd_has_small_residuals, sizes);
    tcase_add_test(tc, unused_vectors_take_no_room);
}
