/* Shape rules of the ops that move elements by fixed patterns, and of their forms with shapes as operands. */
#include "op/layouts.h"

hlo_status hlo_infer_iota(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    (void)op;
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, result.rank, IOTA_DIMENSION)); /* (C1) */
    return hlo_yield_like(rule, result.dtype, result);
}

hlo_status hlo_infer_broadcast(hlo_rule *rule, const hlo_node *op)
{
    hlo_list map = hlo_attr_list(op, BROADCAST_DIMENSIONS);
    hlo_shape in = hlo_operand_shape(op, 0), result;

    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    HLO_TRY(hlo_check_length(rule, BROADCAST_DIMENSIONS, in.rank));         /* (C2) */
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, result.rank, BROADCAST_DIMENSIONS)); /* (C3), (C4) */
    for (int d = 0; d < in.rank; d++)
        HLO_REQUIRE(rule, in.dims[d] == 1 || hlo_dims_agree(in.dims[d], result.dims[map.at[d]]), /* (C5) */
                    "dimension %d of %s cannot become dimension %" PRId64 " of %s", d, hlo_shape_text(in).text,
                    map.at[d], hlo_shape_text(result).text);
    return hlo_yield_like(rule, in.dtype, result);
}

static hlo_status declared_with_same_count(hlo_rule *rule, const hlo_node *op, hlo_shape *result)
{
    hlo_shape in = hlo_operand_shape(op, 0);

    HLO_TRY(hlo_declared_shape(rule, 0, result));
    HLO_REQUIRE(rule, hlo_dims_agree(in.count, result->count),
                "the number of elements differs: %s has %" PRId64 ", and %s has %" PRId64, hlo_shape_text(in).text,
                in.count, hlo_shape_text(*result).text, result->count);
    return HLO_OK;
}

hlo_status hlo_infer_reshape(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    HLO_TRY(declared_with_same_count(rule, op, &result)); /* (C2) */
    return hlo_yield_like(rule, hlo_operand_shape(op, 0).dtype, result);
}

static hlo_status check_permutation(const hlo_rule *rule, int attr, int rank)
{
    HLO_TRY(hlo_check_length(rule, attr, rank));
    return HLO_CHECK_DIMENSIONS(rule, rank, attr);
}

hlo_status hlo_infer_bitcast(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_operand_shape(op, 0), result;

    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_ANY));
    HLO_REQUIRE(rule, in.count != HLO_DYNAMIC && result.count != HLO_DYNAMIC && result.dtype != HLO_TOKEN,
                "%s and %s must be arrays of static shape", hlo_shape_text(in).text, hlo_shape_text(result).text);

    hlo_route route;
    hlo_route_of_bitcast(&route, op, result);
    HLO_REQUIRE(rule, !route.fault, "%s%s cannot be read as %s%s: %s", hlo_shape_text(in).text,
                hlo_layout_text(hlo_attr_list(op, BITCAST_OPERAND_LAYOUT), in.rank).text, hlo_shape_text(result).text,
                hlo_layout_text(hlo_attr_list(op, BITCAST_RESULT_LAYOUT), result.rank).text, route.fault);
    return hlo_yield_like(rule, result.dtype, result);
}

hlo_status hlo_infer_unspecified(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape result;

    (void)op;
    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    return hlo_yield_like(rule, result.dtype, result);
}

hlo_status hlo_infer_assumption(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_INTEGER | HLO_KIND_PRED));
    HLO_REQUIRE(rule, hlo_operand_shape(op, 0).count == hlo_attr_list(op, ASSUMED_VALUES).count,
                "it needs a value for each element of %s", hlo_operand_text(op, 0).text);
    return HLO_OK;
}

hlo_status hlo_infer_transpose(hlo_rule *rule, const hlo_node *op)
{
    hlo_list permutation = hlo_attr_list(op, TRANSPOSE_PERMUTATION);
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t dims[HLO_MAX_RANK];

    HLO_TRY(check_permutation(rule, TRANSPOSE_PERMUTATION, in.rank)); /* (C2) */
    for (int d = 0; d < in.rank; d++)
        dims[d] = in.dims[permutation.at[d]]; /* (C3) */
    return hlo_yield(rule, in.dtype, in.rank, dims);
}

hlo_status hlo_infer_reverse(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_operand_shape(op, 0);

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, THE_DIMENSIONS)); /* (C2), (C3) */
    return hlo_yield_like(rule, in.dtype, in);
}

hlo_status hlo_infer_slice(hlo_rule *rule, const hlo_node *op)
{
    hlo_list start = hlo_attr_list(op, SLICE_START), limit = hlo_attr_list(op, SLICE_LIMIT);
    hlo_list strides = hlo_attr_list(op, SLICE_STRIDES);
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t dims[HLO_MAX_RANK];

    for (int attr = SLICE_START; attr <= SLICE_STRIDES; attr++)
        HLO_TRY(hlo_check_length(rule, attr, in.rank)); /* (C2) */
    for (int d = 0; d < in.rank; d++) {
        HLO_REQUIRE(rule, start.at[d] >= 0 && start.at[d] <= limit.at[d] && !hlo_dim_below(in.dims[d], limit.at[d]),
                    "range [%" PRId64 ":%" PRId64 "] does not fit dimension %d of size %" PRId64, start.at[d],
                    limit.at[d], d, in.dims[d]);                                                    /* (C3) */
        HLO_REQUIRE(rule, strides.at[d] > 0, "stride %" PRId64 " must be positive", strides.at[d]); /* (C4) */
        dims[d] = hlo_ceil_div(limit.at[d] - start.at[d], strides.at[d]);                           /* (C5) */
    }
    return hlo_yield(rule, in.dtype, in.rank, dims);
}

/* The operands from `first` on are one scalar index for each dimension of operand 0. */
static hlo_status check_start_indices(const hlo_rule *rule, const hlo_node *op, int first)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) >= first, "it takes at least %d operands", first);
    HLO_REQUIRE(rule, hlo_operand_count(op) - first == hlo_operand_shape(op, 0).rank,
                "%s needs %d start indices, not %d", hlo_operand_text(op, 0).text, hlo_operand_shape(op, 0).rank,
                hlo_operand_count(op) - first);
    for (int i = first; i < hlo_operand_count(op); i++) {
        HLO_TRY(hlo_check_kind(rule, i, HLO_KIND_INTEGER));
        HLO_TRY(hlo_check_scalar(rule, i));
    }
    return HLO_OK;
}

hlo_status hlo_infer_dynamic_slice(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_start_indices(rule, op, 1)); /* (C2) */

    hlo_list sizes = hlo_attr_list(op, DYNAMIC_SLICE_SIZES);
    hlo_shape in = hlo_operand_shape(op, 0);
    HLO_TRY(hlo_check_length(rule, DYNAMIC_SLICE_SIZES, in.rank));
    for (int d = 0; d < in.rank; d++)
        HLO_REQUIRE(rule, sizes.at[d] >= 0 && !hlo_dim_below(in.dims[d], sizes.at[d]), /* (C4) */
                    "slice size %" PRId64 " does not fit dimension %d of %s", sizes.at[d], d, hlo_shape_text(in).text);
    return hlo_yield(rule, in.dtype, in.rank, sizes.at);
}

hlo_status hlo_infer_dynamic_update_slice(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_start_indices(rule, op, 2)); /* (C4) */
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1)); /* (C2) */

    hlo_shape in = hlo_operand_shape(op, 0), update = hlo_operand_shape(op, 1);
    bool fits = update.rank == in.rank; /* (C3) */
    for (int d = 0; fits && d < in.rank; d++)
        fits = !hlo_dim_below(in.dims[d], update.dims[d]); /* (C6) */
    HLO_REQUIRE(rule, fits, "the update %s does not fit %s", hlo_shape_text(update).text, hlo_shape_text(in).text);
    return hlo_yield_like(rule, in.dtype, in);
}

static hlo_status check_padding_value(const hlo_rule *rule)
{
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));
    return hlo_check_scalar(rule, 1);
}

hlo_status hlo_infer_pad(hlo_rule *rule, const hlo_node *op)
{
    hlo_list low = hlo_attr_list(op, PAD_LOW), high = hlo_attr_list(op, PAD_HIGH);
    hlo_list interior = hlo_attr_list(op, PAD_INTERIOR);
    hlo_shape in = hlo_operand_shape(op, 0);
    hlo_dims dims;

    HLO_TRY(check_padding_value(rule)); /* (C1) */
    for (int attr = PAD_LOW; attr <= PAD_INTERIOR; attr++) {
        HLO_TRY(hlo_check_length(rule, attr, in.rank));                                        /* (C2) */
        HLO_TRY(hlo_check_at_least(rule, attr, attr == PAD_INTERIOR ? 0 : -HLO_MAX_ELEMENTS)); /* (C3) */
    }
    hlo_dims_of(&dims, in);
    for (int d = 0; d < in.rank; d++) {
        if (in.dims[d] == HLO_DYNAMIC)
            continue;
        int64_t between = hlo_saturating_mul(hlo_max(in.dims[d] - 1, 0), interior.at[d]);
        HLO_REQUIRE(rule, between <= HLO_MAX_ELEMENTS, "dimension %d is too large once padded", d);
        dims.at[d] = low.at[d] + in.dims[d] + between + high.at[d]; /* (C4) */
        HLO_REQUIRE(rule, dims.at[d] >= 0, "padding leaves dimension %d with the negative size %" PRId64, d,
                    dims.at[d]);
    }
    return hlo_yield_dims(rule, in.dtype, &dims);
}

hlo_status hlo_infer_concatenate(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) > 0, "it takes at least one operand"); /* (C3) */

    int64_t axis = hlo_attr_int(op, THE_DIMENSION);
    hlo_shape first = hlo_operand_shape(op, 0);
    hlo_dims dims;
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, first.rank, THE_DIMENSION)); /* (C4) */
    hlo_dims_of(&dims, first);
    for (int i = 1; i < hlo_operand_count(op); i++) {
        hlo_shape piece = hlo_operand_shape(op, i);
        bool fits = piece.rank == first.rank;
        HLO_TRY(hlo_check_same_dtype(rule, 0, i)); /* (C1) */
        for (int d = 0; fits && d < first.rank; d++) {
            bool unknown = dims.at[d] == HLO_DYNAMIC || piece.dims[d] == HLO_DYNAMIC;
            fits = d == axis || hlo_dims_agree(dims.at[d], piece.dims[d]); /* (C2) */
            if (d == axis)                                                 /* (C6) */
                dims.at[d] = unknown ? HLO_DYNAMIC : hlo_saturating_add(dims.at[d], piece.dims[d]);
            else
                dims.at[d] = hlo_max(dims.at[d], piece.dims[d]);
        }
        HLO_REQUIRE(rule, fits, "operands 0 and %d differ in shape outside dimension %" PRId64 ": %s and %s", i, axis,
                    hlo_shape_text(first).text, hlo_shape_text(piece).text);
    }
    return hlo_yield_dims(rule, first.dtype, &dims);
}

hlo_status hlo_infer_get_dimension_size(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, hlo_operand_shape(op, 0).rank, THE_DIMENSION)); /* (C1) */
    return hlo_yield(rule, HLO_S32, 0, NULL);
}

hlo_status hlo_infer_set_dimension_size(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_operand_shape(op, 0);
    hlo_dims dims;

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, THE_DIMENSION));
    HLO_TRY(hlo_check_kind(rule, 1, HLO_KIND_INTEGER));
    HLO_TRY(hlo_check_scalar(rule, 1));
    hlo_dims_of(&dims, in);
    dims.at[hlo_attr_int(op, THE_DIMENSION)] = HLO_DYNAMIC;
    return hlo_yield_dims(rule, in.dtype, &dims);
}

static hlo_status check_shape_operand(const hlo_rule *rule, int operand)
{
    hlo_shape result;

    HLO_TRY(hlo_declared_shape(rule, 0, &result));
    return hlo_check_index_vector(rule, operand, result.rank);
}

hlo_status hlo_infer_dynamic_iota(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_shape_operand(rule, 0));
    return hlo_infer_iota(rule, op);
}

hlo_status hlo_infer_dynamic_broadcast(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_shape_operand(rule, 1));
    return hlo_infer_broadcast(rule, op);
}

hlo_status hlo_infer_dynamic_reshape(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_shape_operand(rule, 1));
    return hlo_infer_reshape(rule, op);
}

/* The operands from `first` on have one integer for each dimension, and decide the size of each. */
static hlo_status yield_resized(hlo_rule *rule, const hlo_node *op, int first)
{
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t dims[HLO_MAX_RANK];

    for (int i = first; i < hlo_operand_count(op); i++)
        HLO_TRY(hlo_check_index_vector(rule, i, in.rank));
    for (int d = 0; d < in.rank; d++)
        dims[d] = HLO_DYNAMIC;
    return hlo_yield(rule, in.dtype, in.rank, dims);
}

hlo_status hlo_infer_real_dynamic_slice(hlo_rule *rule, const hlo_node *op)
{
    return yield_resized(rule, op, 1);
}

hlo_status hlo_infer_dynamic_pad(hlo_rule *rule, const hlo_node *op)
{
    HLO_TRY(check_padding_value(rule));
    return yield_resized(rule, op, 2);
}
