/* Bounded dimensions in gather and scatter. */
#include "plan/bounded/bounded.h"

/* For each element of the indices, the last start at which a window still fits in the operand's sizes, not merely in
 * its buffer. `window` has a size for each of the operand's dimensions. The index vectors must not be empty. */
static hlo_value last_starts(hlo_copier *copier, const hlo_node *op, const hlo_padded *x, hlo_shape indices,
                             const int64_t *window)
{
    hlo_list map = hlo_attr_list(op, GATHER_INDEX_MAP), along = hlo_attr_list(op, GATHER_INDEX_VECTOR_DIM);
    bool has_vector_dim = along.at[0] < indices.rank;
    hlo_value limits[HLO_MAX_RANK] = {0};

    for (int i = 0; i < map.count; i++) {
        hlo_value limit = hlo_size_op(copier, hlo_size_of(copier, x, map.at[i]), HLO_OP_SUBTRACT, window[map.at[i]]);
        limits[i] =
            hlo_emit_reshape(copier->to, hlo_emit_convert(copier->to, limit, HLO_S64), has_vector_dim, (int64_t[]){1});
    }
    if (map.count > 1)
        limits[0] = hlo_build(copier->to, HLO_OP_CONCATENATE, limits, (size_t)map.count, &HLO_INTS("dimension", 0), 1);
    return hlo_emit_broadcast(copier->to, limits[0], indices, has_vector_dim ? along : HLO_NO_LIST);
}

/* The dimensions of a gather's or a scatter's operand that its windows span. */
static hlo_list window_dims(const hlo_node *op, int64_t *room)
{
    return hlo_other_dims(hlo_operand_shape(op, 0).rank, hlo_attr_list(op, GATHER_COLLAPSED_DIMS),
                          hlo_attr_list(op, GATHER_OPERAND_BATCHING), room);
}

bool hlo_pad_gather(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x = hlo_padded_operand(copier, op, 0), indices = hlo_padded_operand(copier, op, 1), result = {0};
    int64_t room[HLO_MAX_RANK];
    hlo_list spanned = window_dims(op, room);

    for (int d = 0, window = 0, batch = 0; d < hlo_result_shape(op, 0).rank; d++) {
        batch += batch == hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM);
        if (!hlo_list_has(hlo_attr_list(op, GATHER_OFFSET_DIMS), d)) {
            result.sizes[d] = indices.sizes[batch++];
            continue;
        }
        int64_t from = spanned.at[window++];
        result.sizes[d] = hlo_size_op(copier, hlo_size_of(copier, &x, from), HLO_OP_MINIMUM,
                                      hlo_attr_list(op, GATHER_SLICE_SIZES).at[from]);
    }
    if (hlo_attr_list(op, GATHER_INDEX_MAP).count > 0) {
        hlo_value last = last_starts(copier, op, &x, indices.shape, hlo_attr_list(op, GATHER_SLICE_SIZES).at);
        hlo_value starts = hlo_emit_convert(copier->to, indices.buffer, HLO_S64);
        indices.buffer = hlo_emit_binary(copier->to, HLO_OP_MINIMUM, starts, last);
    }
    return hlo_define_padded(copier, hlo_result_value(op, 0),
                             hlo_apply_to_buffers(copier, op, HLO_VALUES(x.buffer, indices.buffer), NULL), &result);
}

/* A window that reaches past the input's size would fit in its buffer, so it is sent out of that too. */
static void drop_overhanging_windows(hlo_copier *copier, const hlo_node *op, const hlo_padded *x, hlo_shape updates,
                                     hlo_padded *indices)
{
    hlo_list windows = hlo_attr_list(op, SCATTER_WINDOW_DIMS);
    int64_t room[HLO_MAX_RANK], window[HLO_MAX_RANK];
    hlo_list spanned = window_dims(op, room);

    for (int d = 0; d < x->shape.rank; d++)
        window[d] = 1;
    for (int i = 0; i < windows.count; i++)
        window[spanned.at[i]] = updates.dims[windows.at[i]];

    hlo_value last = last_starts(copier, op, x, indices->shape, window);
    hlo_value fits = hlo_emit_compare(copier->to, HLO_LE, indices->buffer, last);
    hlo_value outside = hlo_spread(copier, hlo_emit_int(copier->to, HLO_S64, HLO_MAX_ELEMENTS), indices->shape);
    indices->buffer = hlo_emit_select(copier->to, fits, indices->buffer, outside);
}

/* Indices past their size are sent out of bounds, where a scatter drops them. A bounded window is harmless if its
 * padding lands on the input's. */
bool hlo_pad_scatter(hlo_copier *copier, const hlo_node *op)
{
    int count = hlo_result_count(op);
    hlo_padded x = hlo_padded_operand(copier, op, 0), indices = hlo_padded_operand(copier, op, count);
    hlo_padded updates = hlo_padded_operand(copier, op, count + 1);
    hlo_value *buffers = hlo_mapped_values(copier, op->instr->operands);
    hlo_list windows = hlo_attr_list(op, SCATTER_WINDOW_DIMS), map = hlo_attr_list(op, SCATTER_INDEX_MAP);
    int64_t room[HLO_MAX_RANK];
    hlo_list spanned = window_dims(op, room);

    for (int i = 0; i < windows.count; i++)
        if (updates.sizes[windows.at[i]] && (!x.sizes[spanned.at[i]] || hlo_list_has(map, spanned.at[i])))
            return hlo_refuse(copier, HLO_UNSUPPORTED, "a bounded window must span a bounded dimension of the input");
    if (map.count == 0)
        return hlo_refuse(copier, HLO_UNSUPPORTED, "with a bounded dimension, its index vectors cannot be empty");
    hlo_set_buffer(copier, &indices, hlo_emit_convert(copier->to, indices.buffer, HLO_S64));
    hlo_mask_all(copier, &indices, hlo_emit_int(copier->to, HLO_S64, HLO_MAX_ELEMENTS));
    drop_overhanging_windows(copier, op, &x, updates.shape, &indices);
    if (buffers)
        buffers[count] = indices.buffer;

    hlo_value first = hlo_apply_to_buffers(copier, op, buffers, op->instr->operands.count, NULL);
    for (int i = 0; first && i < count; i++)
        hlo_define_padded(copier, hlo_result_value(op, i), first + (hlo_value)i, &x);
    return true;
}
