/* Shape rules of the ops that apply a region to elements. */
#include "op/rule.h"

/* The operands are n inputs of one shape, and then n scalars to start from. */
static hlo_status check_inputs_and_inits(const hlo_rule *rule, const hlo_node *op)
{
    int n = hlo_operand_count(op) / 2;

    HLO_REQUIRE(rule, n > 0 && hlo_operand_count(op) % 2 == 0, "it takes inputs, and as many init values");
    for (int i = 0; i < n; i++) {
        HLO_TRY(hlo_check_same_shape(rule, 0, i));
        HLO_TRY(hlo_check_scalar(rule, n + i));
    }
    return HLO_OK;
}

static hlo_status reduced_dims(const hlo_rule *rule, const hlo_node *op, hlo_dims *dims)
{
    HLO_TRY(check_inputs_and_inits(rule, op));

    hlo_shape in = hlo_operand_shape(op, 0);
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, THE_DIMENSIONS));
    dims->rank = 0;
    for (int d = 0; d < in.rank; d++)
        if (!hlo_list_has(hlo_attr_list(op, THE_DIMENSIONS), d))
            hlo_dims_add(dims, in.dims[d]);
    return HLO_OK;
}

static hlo_status window_counts(const hlo_rule *rule, const hlo_node *op, hlo_dims *dims)
{
    hlo_list sizes = hlo_attr_list(op, WINDOW_DIMENSIONS);
    hlo_shape in = hlo_operand_shape(op, 0);

    HLO_TRY(hlo_check_length(rule, WINDOW_DIMENSIONS, in.rank));
    HLO_TRY(hlo_check_at_least(rule, WINDOW_DIMENSIONS, 1));
    HLO_TRY(hlo_check_window(rule, in.rank));
    HLO_REQUIRE(rule, hlo_shape_of(in.dtype, sizes.count, sizes.at).count <= INT32_MAX, "the window %s is too large",
                hlo_list_text(sizes).text);
    dims->rank = in.rank;
    for (int d = 0; d < in.rank; d++)
        HLO_TRY(hlo_count_windows(rule, d, in.dims[d], sizes.at[d], &dims->at[d]));
    return HLO_OK;
}

static hlo_status yield_combined(hlo_rule *rule, const hlo_node *op, const hlo_dims *dims)
{
    int n = hlo_operand_count(op) / 2;

    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(hlo_check_combiner(rule, 0, 0, n));
    HLO_TRY(hlo_check_combiner(rule, 0, n, n));
    for (int i = 0; i < n; i++)
        HLO_TRY(hlo_yield_dims(rule, hlo_region_result_dtype(op, 0, i), dims));
    return HLO_OK;
}

static hlo_status yield_summed(hlo_rule *rule, const hlo_node *op, const hlo_dims *dims)
{
    HLO_TRY(hlo_check_same_dtype(rule, 0, 1));
    return hlo_yield_dims(rule, hlo_operand_shape(op, 0).dtype, dims);
}

hlo_status hlo_infer_reduce(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims dims;

    HLO_TRY(reduced_dims(rule, op, &dims));
    return yield_combined(rule, op, &dims);
}

hlo_status hlo_infer_sum(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims dims;

    HLO_TRY(reduced_dims(rule, op, &dims));
    return yield_summed(rule, op, &dims);
}

hlo_status hlo_infer_reduce_window(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims dims;

    HLO_TRY(check_inputs_and_inits(rule, op));
    HLO_TRY(window_counts(rule, op, &dims));
    return yield_combined(rule, op, &dims);
}

hlo_status hlo_infer_window_sum(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims dims;

    HLO_TRY(check_inputs_and_inits(rule, op));
    HLO_TRY(window_counts(rule, op, &dims));
    return yield_summed(rule, op, &dims);
}

/* That a region takes `repeats` elements of each of the first `count` operands in turn, and gives one scalar. */
static hlo_status check_element_region(const hlo_rule *rule, const hlo_node *op, int count, int repeats)
{
    HLO_TRY(hlo_check_scalar_region(rule, 0, count * repeats, 1));
    for (int i = 0; i < count * repeats; i++) {
        HLO_TRY(hlo_check_same_shape(rule, 0, i / repeats));
        HLO_REQUIRE(rule, hlo_region_parameter_dtype(op, 0, i) == hlo_operand_shape(op, i / repeats).dtype,
                    "parameter %d of the region is %s, but operand %d is %s", i,
                    hlo_dtype_name(hlo_region_parameter_dtype(op, 0, i)), i / repeats,
                    hlo_operand_text(op, i / repeats).text);
    }
    return HLO_OK;
}

static hlo_status check_comparator(const hlo_rule *rule, const hlo_node *op, int count)
{
    HLO_TRY(check_element_region(rule, op, count, 2));
    HLO_REQUIRE(rule, hlo_region_result_dtype(op, 0, 0) == HLO_PRED, "the comparator must give a pred, not %s",
                hlo_dtype_name(hlo_region_result_dtype(op, 0, 0)));
    return HLO_OK;
}

hlo_status hlo_infer_select_and_scatter(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_operand_shape(op, 0);
    hlo_dims windows;

    HLO_TRY(hlo_check_regions(rule, 2));
    HLO_TRY(window_counts(rule, op, &windows));
    hlo_shape wanted = hlo_shape_of(hlo_operand_shape(op, 1).dtype, windows.rank, windows.at);
    HLO_REQUIRE(rule, hlo_shapes_agree(hlo_operand_shape(op, 1), wanted), /* (C2) */
                "the source is %s, but the windows make %s", hlo_operand_text(op, 1).text, hlo_shape_text(wanted).text);
    HLO_TRY(hlo_check_scalar(rule, 2));
    HLO_TRY(check_comparator(rule, op, 1));     /* (C9) */
    HLO_TRY(hlo_check_combiner(rule, 1, 1, 1)); /* (C10) */
    HLO_TRY(hlo_check_combiner(rule, 1, 2, 1));
    return hlo_yield_like(rule, hlo_region_result_dtype(op, 1, 0), in);
}

hlo_status hlo_infer_map(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) > 0, "it takes at least one operand"); /* (C2) */
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, hlo_operand_shape(op, 0).rank, THE_DIMENSIONS));
    HLO_TRY(check_element_region(rule, op, hlo_operand_count(op), 1)); /* (C1), (C4) */
    return hlo_yield_like(rule, hlo_region_result_dtype(op, 0, 0), hlo_operand_shape(op, 0));
}

hlo_status hlo_infer_sort(hlo_rule *rule, const hlo_node *op)
{
    HLO_REQUIRE(rule, hlo_operand_count(op) > 0, "it takes at least one operand"); /* (C1) */

    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t axis = hlo_attr_int(op, SORT_DIMENSION);
    HLO_REQUIRE(rule, axis >= -in.rank && axis < in.rank, "dimension %" PRId64 " is out of range for rank %d", axis,
                in.rank); /* (C4) */
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(check_comparator(rule, op, hlo_operand_count(op))); /* (C3), (C5) */

    /* Two orders of one row, to merge from one into the other. */
    int64_t length = in.dims[axis < 0 ? axis + in.rank : axis];
    HLO_REQUIRE(rule, length <= INT32_MAX, "a row of %" PRId64 " elements is too large to sort", length);
    rule->scratch = 2 * hlo_max(length, 0) * (int64_t)sizeof(uint32_t);
    for (int i = 0; i < hlo_operand_count(op); i++)
        HLO_TRY(hlo_yield_like(rule, hlo_operand_shape(op, i).dtype, hlo_operand_shape(op, i)));
    return HLO_OK;
}

hlo_status hlo_infer_top_k(hlo_rule *rule, const hlo_node *op)
{
    hlo_shape in = hlo_operand_shape(op, 0);
    int64_t k = hlo_attr_int(op, TOP_K_K);
    hlo_dims dims;

    HLO_REQUIRE(rule, in.rank > 0 && k >= 0 && !hlo_dim_below(in.dims[in.rank - 1], k),
                "the last dimension of %s does not have k = %" PRId64 " elements", hlo_shape_text(in).text, k);
    HLO_TRY(hlo_check_kind(rule, 0, HLO_KIND_ANY & ~HLO_KIND_COMPLEX));
    HLO_REQUIRE(rule, in.dims[in.rank - 1] <= INT32_MAX, "the last dimension is too long for s32 indices");
    hlo_dims_of(&dims, in);
    dims.at[in.rank - 1] = k;
    HLO_TRY(hlo_yield_dims(rule, in.dtype, &dims));
    return hlo_yield_dims(rule, HLO_S32, &dims);
}
