/* Shape rules of gather and scatter. They mirror each other: gather's result and scatter's updates hold one window
 * for each index vector. The constraints cited are gather's. */
#include "op/rule.h"

static hlo_status check_ascending(const hlo_rule *rule, int attr)
{
    hlo_list list = hlo_attr_list(rule->op, attr);

    for (int i = 1; i < list.count; i++)
        HLO_REQUIRE(rule, list.at[i - 1] < list.at[i], "%s %s must be in ascending order",
                    hlo_attr_name(rule->op, attr), hlo_list_text(list).text);
    return HLO_OK;
}

static hlo_status check_batching(const hlo_rule *rule, const hlo_node *op, hlo_shape in, hlo_shape indices)
{
    hlo_list of_operand = hlo_attr_list(op, GATHER_OPERAND_BATCHING),
             of_indices = hlo_attr_list(op, GATHER_INDICES_BATCHING);

    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, indices.rank, GATHER_INDICES_BATCHING)); /* (C13), (C14) */
    HLO_TRY(hlo_check_length(rule, GATHER_INDICES_BATCHING, of_operand.count)); /* (C16) */
    HLO_REQUIRE(rule, !hlo_list_has(of_indices, hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM)),
                "index_vector_dim cannot be a batching dimension"); /* (C15) */
    for (int i = 0; i < of_operand.count; i++)
        HLO_REQUIRE(rule, hlo_dims_agree(in.dims[of_operand.at[i]], indices.dims[of_indices.at[i]]), /* (C17) */
                    "batching dimension %" PRId64 " of %s differs from dimension %" PRId64 " of the indices %s",
                    of_operand.at[i], hlo_shape_text(in).text, of_indices.at[i], hlo_shape_text(indices).text);
    return HLO_OK;
}

/* Gives the dimensions of the indices, less the one that holds the index vectors. */
static hlo_status check_dimension_numbers(const hlo_rule *rule, const hlo_node *op, int indices_operand,
                                          hlo_dims *batch)
{
    hlo_shape in = hlo_operand_shape(op, 0), indices = hlo_operand_shape(op, indices_operand);
    int64_t vector_dim = hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM);
    int window_rank = hlo_attr_list(op, GATHER_OFFSET_DIMS).count;
    hlo_list map = hlo_attr_list(op, GATHER_INDEX_MAP);

    HLO_TRY(hlo_check_kind(rule, indices_operand, HLO_KIND_INTEGER));
    HLO_REQUIRE(rule, vector_dim >= 0 && vector_dim <= indices.rank, /* (C2) */
                "index_vector_dim %" PRId64 " is out of range for the indices %s", vector_dim,
                hlo_shape_text(indices).text);

    int64_t vector_size = vector_dim < indices.rank ? indices.dims[vector_dim] : 1;
    HLO_REQUIRE(rule, hlo_dims_agree(vector_size, map.count),
                "%s %s must have an item for each of an index vector's %" PRId64, hlo_attr_name(op, GATHER_INDEX_MAP),
                hlo_list_text(map).text, vector_size); /* (C3) */
    HLO_TRY(
        HLO_CHECK_DIMENSIONS(rule, in.rank, GATHER_COLLAPSED_DIMS, GATHER_OPERAND_BATCHING)); /* (C6), (C8), (C11) */
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, in.rank, GATHER_INDEX_MAP, GATHER_OPERAND_BATCHING));  /* (C18), (C19) */
    HLO_TRY(hlo_check_length(rule, GATHER_OFFSET_DIMS,
                             in.rank - hlo_attr_list(op, GATHER_COLLAPSED_DIMS).count -
                                 hlo_attr_list(op, GATHER_OPERAND_BATCHING).count)); /* (C1) */
    HLO_TRY(check_batching(rule, op, in, indices));

    batch->rank = 0;
    for (int d = 0; d < indices.rank; d++)
        if (d != vector_dim)
            hlo_dims_add(batch, indices.dims[d]);
    HLO_TRY(HLO_CHECK_DIMENSIONS(rule, batch->rank + window_rank, GATHER_OFFSET_DIMS)); /* (C5) */
    return check_ascending(rule, GATHER_OFFSET_DIMS);                                   /* (C4) */
}

static hlo_list window_dims_of_operand(const hlo_node *op, int64_t *room)
{
    return hlo_other_dims(hlo_operand_shape(op, 0).rank, hlo_attr_list(op, GATHER_COLLAPSED_DIMS),
                          hlo_attr_list(op, GATHER_OPERAND_BATCHING), room);
}

/* With no `sizes`, they are not known. (C22) */
static hlo_status yield_gathered(hlo_rule *rule, const hlo_node *op, const hlo_dims *batch, hlo_list sizes)
{
    int64_t room[HLO_MAX_RANK], dims[HLO_MAX_RANK];
    hlo_list offset_dims = hlo_attr_list(op, GATHER_OFFSET_DIMS), kept = window_dims_of_operand(op, room);
    int rank = batch->rank + kept.count;

    for (int d = 0, next_batch = 0; d < rank; d++) {
        int at = hlo_list_find(offset_dims, d);
        dims[d] = at < 0 ? batch->at[next_batch++] : hlo_list_or(sizes, (int)kept.at[at], HLO_DYNAMIC);
    }
    return hlo_yield(rule, hlo_operand_shape(op, 0).dtype, rank, dims);
}

hlo_status hlo_infer_gather(hlo_rule *rule, const hlo_node *op)
{
    hlo_list sizes = hlo_attr_list(op, GATHER_SLICE_SIZES);
    hlo_shape in = hlo_operand_shape(op, 0);
    hlo_dims batch;

    HLO_TRY(check_dimension_numbers(rule, op, 1, &batch));
    HLO_TRY(hlo_check_length(rule, GATHER_SLICE_SIZES, in.rank)); /* (C20) */
    for (int d = 0; d < in.rank; d++) {
        bool is_dropped = hlo_list_has(hlo_attr_list(op, GATHER_COLLAPSED_DIMS), d) ||
                          hlo_list_has(hlo_attr_list(op, GATHER_OPERAND_BATCHING), d);
        HLO_REQUIRE(rule, sizes.at[d] >= 0 && !hlo_dim_below(in.dims[d], sizes.at[d]), /* (C21) */
                    "slice size %" PRId64 " does not fit dimension %d of %s", sizes.at[d], d, hlo_shape_text(in).text);
        HLO_REQUIRE(rule, !is_dropped || sizes.at[d] <= 1, /* (C9), (C12) */
                    "dimension %d is collapsed or batched, so its slice size cannot be %" PRId64, d, sizes.at[d]);
    }
    return yield_gathered(rule, op, &batch, sizes);
}

hlo_status hlo_infer_dynamic_gather(hlo_rule *rule, const hlo_node *op)
{
    hlo_dims batch;

    HLO_TRY(check_dimension_numbers(rule, op, 1, &batch));
    HLO_TRY(hlo_check_index_vector(rule, 2, hlo_operand_shape(op, 0).rank));
    return yield_gathered(rule, op, &batch, HLO_NO_LIST);
}

static hlo_status check_updates(const hlo_rule *rule, const hlo_node *op, const hlo_dims *batch, hlo_shape updates)
{
    int64_t room[HLO_MAX_RANK];
    hlo_list window_dims = hlo_attr_list(op, SCATTER_WINDOW_DIMS), kept = window_dims_of_operand(op, room);
    hlo_shape in = hlo_operand_shape(op, 0);

    HLO_REQUIRE(rule, updates.rank == batch->rank + kept.count, "the updates %s must have rank %d",
                hlo_shape_text(updates).text, batch->rank + kept.count);
    for (int d = 0, next_batch = 0; d < updates.rank; d++) {
        int at = hlo_list_find(window_dims, d);
        if (at < 0)
            HLO_REQUIRE(rule, hlo_dims_agree(updates.dims[d], batch->at[next_batch++]),
                        "dimension %d of the updates %s does not match the indices", d, hlo_shape_text(updates).text);
        else
            HLO_REQUIRE(rule, !hlo_dim_below(in.dims[kept.at[at]], updates.dims[d]),
                        "window dimension %d of the updates %s does not fit %s", d, hlo_shape_text(updates).text,
                        hlo_shape_text(in).text);
    }
    return HLO_OK;
}

/* The operands are n inputs, the indices, and n updates. */
hlo_status hlo_infer_scatter(hlo_rule *rule, const hlo_node *op)
{
    int n = hlo_operand_count(op) / 2;
    hlo_dims batch;

    HLO_REQUIRE(rule, n > 0 && hlo_operand_count(op) % 2 == 1,
                "it takes inputs, indices, and as many updates as inputs");
    HLO_TRY(hlo_check_regions(rule, 1));
    HLO_TRY(check_dimension_numbers(rule, op, n, &batch));
    HLO_TRY(check_updates(rule, op, &batch, hlo_operand_shape(op, n + 1)));
    HLO_TRY(hlo_check_combiner(rule, 0, 0, n));
    HLO_TRY(hlo_check_combiner(rule, 0, n + 1, n));
    for (int i = 0; i < n; i++) {
        HLO_TRY(hlo_check_same_shape(rule, 0, i));
        HLO_TRY(hlo_check_same_shape(rule, n + 1, n + 1 + i));
        HLO_TRY(hlo_yield_like(rule, hlo_region_result_dtype(op, 0, i), hlo_operand_shape(op, i)));
    }
    return HLO_OK;
}
