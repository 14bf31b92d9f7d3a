/* Padding at the edges is a concatenate. With padding between the elements, they are put into a tensor of padding. */
#include "plan/tile/expand/expand.h"

static int64_t padded_size(hlo_shape input, const hlo_padding *padding, int d)
{
    int64_t holes = hlo_saturating_mul(hlo_max(input.dims[d] - 1, 0), padding->interior[d]);

    return hlo_saturating_add(padding->low[d] + input.dims[d] + padding->high[d], holes);
}

bool hlo_is_modest_padding(const hlo_node *op, hlo_shape input, const hlo_padding *padding)
{
    enum { MOST_GROWTH = 16 };
    int64_t count = 1;

    for (int d = 0; d < input.rank; d++)
        count = hlo_saturating_mul(count, padded_size(input, padding, d));
    return count / MOST_GROWTH <= input.count + hlo_result_shape(op, 0).count;
}

/* `low` and `high` more along one dimension. */
static hlo_value with_edges(hlo_builder *builder, hlo_value x, hlo_value value, int dimension, int64_t low,
                            int64_t high)
{
    hlo_strided edge;
    hlo_value pieces[3];
    size_t count = 0;

    hlo_dense_strided(hlo_shape_of_value(builder, x), &edge);
    edge.dims[dimension] = low;
    if (low > 0)
        pieces[count++] = hlo_emit_broadcast(builder, value, hlo_shape_of(HLO_PRED, edge.rank, edge.dims), HLO_NO_LIST);
    pieces[count++] = x;
    edge.dims[dimension] = high;
    if (high > 0)
        pieces[count++] = hlo_emit_broadcast(builder, value, hlo_shape_of(HLO_PRED, edge.rank, edge.dims), HLO_NO_LIST);
    return hlo_emit_concatenate(builder, pieces, count, dimension);
}

static hlo_value emit_pad(hlo_builder *builder, hlo_value x, hlo_value value, const hlo_padding *padding)
{
    int rank = hlo_rank(builder, x);
    hlo_attr attrs[] = {hlo_list_attr("edge_padding_low", (hlo_list){padding->low, rank}),
                        hlo_list_attr("edge_padding_high", (hlo_list){padding->high, rank}),
                        hlo_list_attr("interior_padding", (hlo_list){padding->interior, rank})};

    return hlo_build(builder, HLO_OP_PAD, HLO_VALUES(x, value), attrs, HLO_COUNT(attrs));
}

hlo_value hlo_emit_padded(hlo_builder *builder, hlo_value x, hlo_value value, const hlo_padding *padding)
{
    hlo_shape input = hlo_shape_of_value(builder, x);
    int64_t dims[HLO_MAX_RANK], strides[HLO_MAX_RANK], starts[HLO_MAX_RANK];
    hlo_strided kept = {0}; /* where the elements that are not cropped lie in the result */
    bool has_holes = false;

    if (hlo_axes_needed(input.rank, input.dims) > HLO_NEST_AXES)
        return emit_pad(builder, x, value, padding);
    for (int d = 0; d < input.rank; d++)
        dims[d] = padded_size(input, padding, d);

    hlo_shape result = hlo_shape_of(input.dtype, input.rank, dims);
    hlo_row_major_strides(result, strides);
    for (int d = 0; d < input.rank; d++) {
        int64_t step = input.dims[d] > 1 ? padding->interior[d] + 1 : 1;
        int64_t first = hlo_ceil_div(hlo_max(-padding->low[d], 0), step);
        int64_t end = hlo_min(input.dims[d], hlo_ceil_div(hlo_max(dims[d] - padding->low[d], 0), step));
        if (first >= end)
            return hlo_emit_broadcast(builder, value, result, HLO_NO_LIST);
        x = hlo_emit_slice(builder, x, d, first, end);
        starts[d] = padding->low[d] + first * step;
        kept.offset += starts[d] * strides[d];
        hlo_add_dim(&kept, end - first, end - first > 1 ? step * strides[d] : 0);
        has_holes |= step > 1 && end - first > 1;
    }
    if (has_holes)
        return hlo_emit_put(builder, hlo_emit_broadcast(builder, value, result, HLO_NO_LIST), x, &kept, HLO_NO_SHIFT,
                            HLO_OP_NONE);
    for (int d = input.rank - 1; d >= 0; d--)
        x = with_edges(builder, x, value, d, starts[d], dims[d] - starts[d] - kept.dims[d]);
    return x;
}

bool hlo_expand_pad(hlo_copier *copier, const hlo_node *op)
{
    hlo_padding padding;

    for (int d = 0; d < hlo_result_shape(op, 0).rank; d++) {
        padding.low[d] = hlo_attr_list(op, PAD_LOW).at[d];
        padding.high[d] = hlo_attr_list(op, PAD_HIGH).at[d];
        padding.interior[d] = hlo_attr_list(op, PAD_INTERIOR).at[d];
    }
    return hlo_map_results(copier, op,
                           hlo_emit_padded(copier->to, hlo_mapped(copier, op, 0), hlo_mapped(copier, op, 1), &padding));
}
