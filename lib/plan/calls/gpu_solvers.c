/* The GPUs' routines on dense matrices that differ from LAPACK's in more than their names. */
#include "base/little_endian.h"
#include "plan/calls/config.h"
#include "plan/calls/formulas.h"

void hlo_rewrite_triangular_solve(known_call *call)
{
    call_fields config = hlo_call_config(call, "left_side lower unit_diagonal transpose_a");
    /* XLA's enumeration starts with a value that means none. */
    int transpose = hlo_field_word(config, "transpose_a", "TRANSPOSE_INVALID NO_TRANSPOSE TRANSPOSE ADJOINT");
    hlo_value a = hlo_take(call), b = hlo_take(call);

    hlo_answer(call, hlo_build(call->builder, HLO_OP_TRIANGULAR_SOLVE, HLO_VALUES(a, b),
                               HLO_ATTRS(HLO_INTS("left_side", hlo_field_int(config, "left_side")),
                                         HLO_INTS("lower", hlo_field_int(config, "lower")),
                                         HLO_INTS("unit_diagonal", hlo_field_int(config, "unit_diagonal")),
                                         HLO_INTS("transpose_a", hlo_max(transpose, 1) - 1))));
}

/* Until 2025, XLA called cuSOLVER itself. The results are the factor, scratch and a status. */
void hlo_rewrite_cholesky(known_call *call)
{
    int64_t is_lower = hlo_field_int(hlo_call_config(call, "lower"), "lower");
    hlo_value a = hlo_take_as_stored(call, HLO_BY_COLUMNS);
    hlo_value factor = hlo_build(call->builder, HLO_OP_TRY_CHOLESKY, &a, 1, &HLO_INTS("lower", is_lower), 1);

    if (!factor)
        return;
    hlo_answer_as_stored(call, factor, HLO_BY_COLUMNS);
    hlo_answer_unspecified(call);
    hlo_answer_as_stored(call, factor + 1, HLO_BY_ROWS);
}

static int64_t required_flag(call_fields config, const char *name)
{
    hlo_require_field(config, name);
    return hlo_field_int(config, name);
}

/* Without vectors, the op still needs shapes for them. Any will do. */
static hlo_value emit_svd(hlo_builder *builder, hlo_value a, int vectors)
{
    hlo_shape shape = hlo_shape_of_value(builder, a);
    int batch_rank = (int)hlo_max(shape.rank - 2, 0);
    int64_t dims[HLO_MAX_RANK];

    if (vectors != HLO_SVD_NO_VECTORS)
        return hlo_build(builder, HLO_OP_SVD, &a, 1, &HLO_INTS("vectors", vectors), 1);
    for (int d = 0; d < batch_rank; d++)
        dims[d] = shape.dims[d];
    dims[batch_rank] = hlo_min(hlo_dim_of_shape(shape, -2), hlo_dim_of_shape(shape, -1));

    hlo_type same = hlo_type_of(builder, a), infos = hlo_tensor_type(builder, HLO_S32, batch_rank, dims);
    hlo_type values = hlo_tensor_type(builder, hlo_real_dtype(shape.dtype), batch_rank + 1, dims);
    return hlo_build(builder, HLO_OP_SVD, &a, 1, &HLO_RESULTS(same, values, same, same, infos), 1);
}

/* A = U S V^H. gesvd and gesdd give V^H, and the others V. For a wide matrix, gesvd is `transposed`: it factors the
 * transpose, which is the same memory read by rows, and so U and V^H change places. */
void hlo_rewrite_gpu_svd(known_call *call)
{
    enum { VALUES = 1, U, V_ADJOINT, INFO };
    bool gives_v = hlo_target_has(call, "gesvdj") || hlo_target_has(call, "gesvdp");
    call_fields config =
        hlo_call_config(call, gives_v ? "full_matrices compute_uv" : "full_matrices compute_uv transposed");
    bool is_transposed = hlo_field_int(config, "transposed"), has_vectors = required_flag(config, "compute_uv");
    int kept = required_flag(config, "full_matrices") ? HLO_SVD_FULL : HLO_SVD_THIN;
    hlo_assumed_order order = is_transposed ? HLO_BY_ROWS : HLO_BY_COLUMNS;
    hlo_value svd = emit_svd(call->builder, hlo_take_as_stored(call, order), has_vectors ? kept : HLO_SVD_NO_VECTORS);

    if (!svd)
        return;
    hlo_answer_unspecified(call);
    hlo_answer_as_stored(call, svd + VALUES, HLO_BY_ROWS);
    if (has_vectors) {
        hlo_value second = is_transposed ? svd + U : svd + V_ADJOINT;
        hlo_answer_as_stored(call, is_transposed ? svd + V_ADJOINT : svd + U, order);
        hlo_answer_as_stored(call, gives_v ? hlo_emit_adjoint(call->builder, second) : second, order);
    } else {
        hlo_answer_unspecified(call);
        hlo_answer_unspecified(call);
    }
    hlo_answer_as_stored(call, svd + INFO, HLO_BY_ROWS);
}

/* A real matrix's complex eigenvectors come in conjugate pairs, the one with the upper eigenvalue first. Their two
 * columns hold the real and the imaginary part of that one. */
static hlo_value as_real_pairs(hlo_builder *builder, hlo_value vectors, hlo_value values)
{
    hlo_shape shape = hlo_shape_of_value(builder, vectors);
    int64_t dims[HLO_MAX_RANK];

    for (int d = 0; d < shape.rank; d++)
        dims[d] = d == shape.rank - 2 ? 1 : shape.dims[d];

    hlo_value is_lower = hlo_emit_compare_number(builder, HLO_LT, hlo_emit_unary(builder, HLO_OP_IMAG, values), 0);
    hlo_value upper_part = hlo_emit_unary(builder, HLO_OP_NEGATE, hlo_emit_unary(builder, HLO_OP_IMAG, vectors));
    is_lower = hlo_emit_stretched(builder, hlo_emit_reshape(builder, is_lower, shape.rank, dims), shape);
    return hlo_emit_select(builder, is_lower, upper_part, hlo_emit_unary(builder, HLO_OP_REAL, vectors));
}

void hlo_rewrite_gpu_eig(known_call *call)
{
    enum { VALUES, FIRST_VECTORS, INFO = 3 };
    hlo_builder *builder = call->builder;
    call_fields config = hlo_call_config(call, "left right");
    const int64_t is_wanted[] = {required_flag(config, "left"), required_flag(config, "right")};
    hlo_value a = hlo_take_as_stored(call, HLO_BY_COLUMNS);
    hlo_value eig = hlo_build(builder, HLO_OP_EIG, &a, 1,
                              HLO_ATTRS(HLO_INTS("left", is_wanted[0]), HLO_INTS("right", is_wanted[1])));

    if (!eig)
        return;
    hlo_answer_unspecified(call);
    hlo_answer_as_stored(call, eig + VALUES, HLO_BY_ROWS);
    for (hlo_value side = 0; side < 2; side++) {
        hlo_value vectors = eig + FIRST_VECTORS + side;
        if (!is_wanted[side])
            hlo_answer_unspecified(call);
        else if (hlo_dtype_is(hlo_dtype_of(builder, a), HLO_KIND_FLOAT))
            hlo_answer_as_stored(call, as_real_pairs(builder, vectors, eig + VALUES), HLO_BY_COLUMNS);
        else
            hlo_answer_as_stored(call, vectors, HLO_BY_COLUMNS);
    }
    hlo_answer_as_stored(call, eig + INFO, HLO_BY_ROWS);
}

/* Until 2024, the config was the bytes of a struct of five 32-bit integers: the type, the triangle that is read, and
 * three sizes. The last result is scratch. */
void hlo_rewrite_opaque_eigh(known_call *call)
{
    enum { STRUCT_SIZE = 20, TRIANGLE_OFFSET = 4, CUDA_LOWER = 0, CUDA_UPPER = 1, ROCM_UPPER = 121, ROCM_LOWER = 122 };
    const uint8_t *bytes = (const uint8_t *)hlo_attr_text(call->op, CALL_CONFIG);
    bool fits = hlo_attr_text_length(call->op, CALL_CONFIG) == STRUCT_SIZE;
    uint64_t triangle = fits ? hlo_get_little(bytes + TRIANGLE_OFFSET, sizeof(int32_t)) : UINT64_MAX;
    bool is_lower = triangle == CUDA_LOWER || triangle == ROCM_LOWER;

    if (!is_lower && triangle != CUDA_UPPER && triangle != ROCM_UPPER)
        hlo_call_fail(call, HLO_UNSUPPORTED, "has a backend_config that libhlo does not know");

    hlo_value a = hlo_take_as_stored(call, HLO_BY_COLUMNS);
    hlo_value vectors =
        hlo_build(call->builder, HLO_OP_EIGH, &a, 1, HLO_ATTRS(HLO_INTS("lower", is_lower), HLO_INTS("vectors", 1)));
    if (!vectors)
        return;
    hlo_answer_as_stored(call, vectors, HLO_BY_COLUMNS);
    hlo_answer_as_stored(call, vectors + 1, HLO_BY_ROWS);
    hlo_answer_as_stored(call, vectors + 2, HLO_BY_ROWS);
    hlo_answer_unspecified(call);
}

/* Whether each element of a batch of matrices lies on the diagonal or below it. */
static hlo_value is_in_lower_triangle(hlo_builder *builder, hlo_shape shape)
{
    hlo_value rows = hlo_emit_iota(builder, HLO_S32, shape, shape.rank - 2);

    return hlo_emit_compare(builder, HLO_GE, rows, hlo_emit_iota(builder, HLO_S32, shape, shape.rank - 1));
}

/* alpha * A A^T + beta * C in the lower triangle, and C in the rest. */
void hlo_rewrite_rank_k_update(known_call *call)
{
    hlo_builder *builder = call->builder;
    bool transposes = required_flag(hlo_call_config(call, "transpose"), "transpose");
    hlo_value a = hlo_take_as_stored(call, HLO_BY_ROWS), c = hlo_take_as_stored(call, HLO_BY_ROWS);
    hlo_value alpha = hlo_take(call), beta = hlo_take(call);
    hlo_value product = hlo_emit_matmul(builder, transposes ? HLO_AT_B : HLO_A_BT, a, a);
    /* BLAS does not read a C whose factor is zero. */
    hlo_value kept = hlo_emit_masked(builder, hlo_emit_with(builder, HLO_OP_MULTIPLY, c, beta),
                                     hlo_emit_compare_number(builder, HLO_NE, beta, 0), 0);
    hlo_value sum = hlo_emit_binary(builder, HLO_OP_ADD, hlo_emit_with(builder, HLO_OP_MULTIPLY, product, alpha), kept);
    hlo_value is_updated = is_in_lower_triangle(builder, hlo_shape_of_value(builder, c));

    hlo_answer_as_stored(call, hlo_emit_select(builder, is_updated, sum, c), HLO_BY_ROWS);
}

/* The state of the loop that updates a Cholesky factor. */
enum { FACTOR, VECTOR, ROW, STATE_COUNT };

static hlo_value piece_at(hlo_builder *builder, hlo_value x, hlo_value row, hlo_value column, int64_t width)
{
    return hlo_build(builder, HLO_OP_DYNAMIC_SLICE, HLO_VALUES(x, row, column), &HLO_INTS("slice_sizes", 1, width), 1);
}

/* a * x + b * y */
static hlo_value combine(hlo_builder *builder, hlo_value a, hlo_value x, hlo_value b, hlo_value y)
{
    hlo_value first = hlo_emit_with(builder, HLO_OP_MULTIPLY, x, a);

    return hlo_emit_binary(builder, HLO_OP_ADD, first, hlo_emit_with(builder, HLO_OP_MULTIPLY, y, b));
}

/* Rotates one row of the factor with the vector, so that the vector's element under the diagonal becomes zero. */
static void rotate_row(hlo_builder *builder, hlo_value *state, int64_t n)
{
    hlo_value zero = hlo_emit_int(builder, HLO_S64, 0), k = state[ROW], vector = state[VECTOR];
    hlo_value row = piece_at(builder, state[FACTOR], k, zero, n);
    hlo_value a = piece_at(builder, row, zero, k, 1), b = piece_at(builder, vector, zero, k, 1);
    hlo_value length = hlo_emit_unary(builder, HLO_OP_ABS, hlo_emit_binary(builder, HLO_OP_COMPLEX, a, b));
    hlo_value turns = hlo_emit_compare_number(builder, HLO_NE, b, 0);
    hlo_value cosine = hlo_emit_masked(builder, hlo_emit_binary(builder, HLO_OP_DIVIDE, a, length), turns, 1);
    hlo_value sine = hlo_emit_masked(builder, hlo_emit_binary(builder, HLO_OP_DIVIDE, b, length), turns, 0);
    hlo_shape shape = hlo_shape_of_value(builder, row);
    hlo_value columns = hlo_emit_iota(builder, HLO_S64, shape, 1);
    hlo_value is_upper = hlo_emit_compare(builder, HLO_GE, columns, hlo_emit_stretched(builder, k, shape));
    hlo_value new_row = hlo_emit_select(builder, is_upper, combine(builder, cosine, row, sine, vector), row);

    state[FACTOR] =
        hlo_build(builder, HLO_OP_DYNAMIC_UPDATE_SLICE, HLO_VALUES(state[FACTOR], new_row, k, zero), NULL, 0);
    state[VECTOR] = combine(builder, cosine, vector, hlo_emit_unary(builder, HLO_OP_NEGATE, sine), row);
    state[ROW] = hlo_emit_with_number(builder, HLO_OP_ADD, k, 1);
}

/* From an upper triangular R and a vector w, the R' with R'^T R' = R^T R + w w^T. The vector is used up. */
void hlo_rewrite_cholesky_update(known_call *call)
{
    hlo_builder *builder = call->builder;
    hlo_value initial[STATE_COUNT] = {hlo_take_as_stored(call, HLO_BY_ROWS)}, state[STATE_COUNT];
    int64_t n = hlo_dim(builder, initial[FACTOR], 0);
    hlo_value updated = initial[FACTOR];

    hlo_call_config(call, "");
    initial[VECTOR] = hlo_emit_reshaped(builder, hlo_take_ranked(call, 1), HLO_LIST(1, n));
    initial[ROW] = hlo_emit_int(builder, HLO_S64, 0);
    if (n > 0) {
        hlo_begin_function_like(builder, initial, STATE_COUNT, state);
        hlo_value goes_on = hlo_emit_compare_number(builder, HLO_LT, state[ROW], (double)n);
        hlo_function condition = hlo_end_function(builder, &goes_on, 1);

        hlo_begin_function_like(builder, initial, STATE_COUNT, state);
        rotate_row(builder, state, n);
        hlo_function body = hlo_end_function(builder, state, STATE_COUNT);
        updated = hlo_build(builder, HLO_OP_WHILE, initial, STATE_COUNT, &HLO_REGIONS(condition, body), 1);
    }
    hlo_answer_as_stored(call, updated, HLO_BY_ROWS);
    hlo_answer_unspecified(call);
}
