/* The shape rules of the tile path's plain functions: what is no loop nest. */
#include "op/functions.h"
#include "op/matrices.h"
#include "op/rules/plan.h"

/* Gives the length of the lines that the op works along. */
static hlo_status check_lines(const hlo_rule *rule, int64_t *length)
{
    REQUIRE_SOUND(rule, hlo_operand_count(rule->op) > 0, "it has no operand");

    hlo_shape input = hlo_operand_shape(rule->op, 0);
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, input.rank, THE_DIMENSION));
    *length = input.dims[hlo_attr_int(rule->op, THE_DIMENSION)];
    REQUIRE_SOUND(rule, is_within(*length, 1, INT32_MAX), "its lines are empty or too long");
    return HLO_OK;
}

hlo_status hlo_infer_tile_argmax(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_dims dims = {0};
    int64_t length;

    HLO_TRY(check_lines(rule, &length));
    REQUIRE_SOUND(rule, input.dtype == HLO_F32 || input.dtype == HLO_S32, "it takes f32 or s32");
    for (int d = 0; d < input.rank; d++)
        if (d != hlo_attr_int(op, THE_DIMENSION))
            hlo_dims_add(&dims, input.dims[d]);
    need_micro(rule, HLO_MICRO_ARGMAX);
    HLO_TRY(hlo_yield_dims(rule, input.dtype, &dims));
    return hlo_yield_dims(rule, HLO_S32, &dims);
}

hlo_status hlo_infer_tile_join(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_infer_concatenate(rule, op));
    REQUIRE_SOUND(rule, is_within(hlo_attr_int(op, TILE_JOIN_THREADS), 1, MOST_THREADS),
                  "it has no possible number of threads");
    for (int i = 0; i < hlo_operand_count(op); i++)
        REQUIRE_SOUND(rule, hlo_operand_shape(op, i).count > 0, "a piece is empty");
    need_micro(rule, HLO_MICRO_JOIN);
    /* The address and the length of each piece. */
    rule->scratch = (int64_t)hlo_operand_count(op) * 2 * HLO_POINTER_BYTES + HLO_TILE_BYTES;
    return HLO_OK;
}

hlo_status hlo_infer_tile_sort(hlo_rule *rule, const hlo_node *op)
{
    int64_t keys = hlo_attr_int(op, TILE_SORT_KEYS), kept = hlo_attr_int(op, TILE_SORT_KEPT), length;
    hlo_dims dims;

    HLO_TRY(check_lines(rule, &length));
    REQUIRE_SOUND(rule, is_within(keys, 1, hlo_operand_count(op)) && is_within(kept, 1, length),
                  "it has no keys, or keeps too much");
    hlo_dims_of(&dims, hlo_operand_shape(op, 0));
    dims.at[hlo_attr_int(op, THE_DIMENSION)] = kept;
    HLO_TRY(hlo_yield_dims(rule, HLO_S32, &dims));
    for (int i = 0; i < hlo_operand_count(op); i++) {
        hlo_dtype dtype = hlo_operand_shape(op, i).dtype;
        HLO_TRY(hlo_check_same_shape(rule, 0, i));
        if (i < keys)
            REQUIRE_SOUND(rule, dtype == HLO_S32 || dtype == HLO_S64, "its keys are s32 or s64");
        else
            HLO_TRY(hlo_yield_dims(rule, dtype, &dims));
    }
    rule->scratch =
        length * HLO_SORT_ENTRY_BYTES + hlo_min(2 * length, 1 << HLO_SORT_DIGIT_BITS) * (int64_t)sizeof(uint32_t);
    return HLO_OK;
}

hlo_status hlo_infer_tile_running(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    int64_t step = hlo_attr_int(op, TILE_RUNNING_STEP), length;

    HLO_TRY(check_lines(rule, &length));
    HLO_TRY(hlo_check_scalar(rule, 1));
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));
    REQUIRE_SOUND(rule,
                  is_within(step, 0, HLO_STEP_LIMIT - 1) && hlo_fold_kernels[step] != HLO_NO_MICRO &&
                      hlo_step_widths[step][0] == hlo_dtypes[input.dtype].bytes &&
                      !hlo_dtype_is(input.dtype, HLO_KIND_COMPLEX),
                  "it has no step that can combine its elements");
    need_micro(rule, hlo_fold_kernels[step]);
    return hlo_yield_like(rule, input.dtype, input);
}

hlo_status hlo_infer_tile_fft(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape input = hlo_operand_shape(op, 0);
    hlo_list radices = hlo_attr_list(op, TILE_FFT_RADICES);
    int64_t length, product = 1;

    HLO_TRY(check_lines(rule, &length));
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_COMPLEX));
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));
    for (int i = 0; i < radices.count; i++) {
        REQUIRE_SOUND(rule,
                      is_within(radices.at[i], 2, HLO_LARGEST_RADIX) && (radices.at[i] <= 4 || radices.at[i] % 2 == 1),
                      "it has no pass for a radix");
        product = hlo_saturating_mul(product, radices.at[i]);
    }
    REQUIRE_SOUND(rule, product == length && hlo_operand_shape(op, 1).count == length,
                  "its radices or roots are for another length");
    need_micro(rule, HLO_MICRO_COPY);
    need_micro(rule, input.dtype == HLO_C64 ? HLO_MICRO_FFT_PASS_F32 : HLO_MICRO_FFT_PASS_F64);
    rule->scratch = length * HLO_FFT_POINT_BYTES + HLO_TILE_BYTES;
    return hlo_yield_like(rule, input.dtype, input);
}

/* After the rule of the op that it stands for. */
static hlo_status check_real_matrices(hlo_rule *rule, const hlo_node *op)
{
    static const hlo_micro_code kernels[] = {
        HLO_MICRO_PACK_ROWS, HLO_MICRO_DOT_F64, HLO_MICRO_ROW_BY_ROWS_F64, HLO_MICRO_ROW_BY_COLUMNS_F64,
        HLO_MICRO_RANK_ONE,  HLO_MICRO_ROTATE,  HLO_MICRO_SYMMETRIC};
    hlo_dtype dtype = hlo_operand_shape(op, 0).dtype;
    hlo_room_size rooms[HLO_ROOM_COUNT];
    int64_t doubles = 2 * HLO_MATRIX_LANES; /* to align the first room, and for a vector that sticks out of the last */

    REQUIRE_SOUND(rule, dtype == HLO_F32 || dtype == HLO_F64, "it takes f32 or f64");
    for (int i = 0; i < hlo_operand_count(op); i++)
        REQUIRE_SOUND(rule, hlo_operand_shape(op, i).count > 0, "an operand is empty");
    for (size_t i = 0; i < HLO_COUNT(kernels); i++)
        need_micro(rule, kernels[i]);
    hlo_size_rooms(op, rooms);
    for (int i = 0; i < HLO_ROOM_COUNT; i++)
        doubles = hlo_saturating_add(doubles, hlo_saturating_mul(rooms[i].rows, hlo_room_stride(rooms[i])));
    rule->scratch = hlo_saturating_mul(doubles, sizeof(double));
    return HLO_OK;
}

#define MATRIX_RULE(name)                                                \
    hlo_status hlo_infer_tile_##name(hlo_rule *rule, const hlo_node *op) \
    {                                                                    \
        HLO_TRY(hlo_infer_##name(rule, op));                             \
        return check_real_matrices(rule, op);                            \
    }

MATRIX_RULE(lu)
MATRIX_RULE(cholesky)
MATRIX_RULE(try_cholesky)
MATRIX_RULE(triangular_solve)
MATRIX_RULE(qr)
MATRIX_RULE(form_q)
MATRIX_RULE(eigh)
MATRIX_RULE(svd)
