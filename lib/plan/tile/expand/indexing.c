/* Dynamic slices and updates, gathers and scatters. Each is a take or a put of some *windows* of a tensor. A window's
 * *start* along a dimension is an index that is known only in the run. A view has one index, so several starts are
 * first joined into an offset. Narrow windows would make short rows, so there each element gets an index of its own. */
#include <math.h>

#include "plan/tile/expand/expand.h"

typedef struct {
    hlo_builder *builder;
    int64_t tensor_count;
    bool drops;                  /* a window that is out of bounds; otherwise it is moved back inside */
    hlo_strided view;            /* of all the windows, if they started at 0 */
    int64_t batch[HLO_MAX_RANK]; /* the view's dimensions that go from window to window, which the starts have */
    int batch_rank;
    hlo_shift starts[HLO_MAX_RANK];
    int start_count;
} windows;

/* As s32 or s64. What is too large for either stays too large. */
static hlo_value as_index(hlo_builder *builder, hlo_value x, int64_t last)
{
    hlo_dtype dtype = hlo_dtype_of(builder, x);

    if (dtype != HLO_U32 && dtype != HLO_U64)
        return hlo_emit_convert(builder, x, dtype == HLO_S64 ? HLO_S64 : HLO_S32);
    if (last >= INT32_MAX)
        x = hlo_emit_convert(builder, x, HLO_U64);
    return hlo_emit_convert(builder, hlo_emit_with_int(builder, HLO_OP_MINIMUM, x, last + 1),
                            last < INT32_MAX ? HLO_S32 : HLO_S64);
}

static void add_start(windows *all, hlo_value indices, int64_t last, int64_t stride)
{
    double known = hlo_repeated_number(all->builder->module, indices);

    if (!all->drops && (last == 0 || !isnan(known)))
        all->view.offset += last == 0 ? 0 : (int64_t)fmin(fmax(known, 0), (double)last) * stride;
    else if (known >= 0 && known <= (double)last)
        all->view.offset += (int64_t)known * stride;
    else
        all->starts[all->start_count++] = (hlo_shift){as_index(all->builder, indices, last), last, stride, all->drops};
}

/* Joins the starts into an offset of the given type. That of a dropped window is below minus the tensor's size. */
static hlo_shift joined_starts(const windows *all, hlo_dtype dtype)
{
    hlo_builder *builder = all->builder;
    hlo_shift joined = {0, 0, 1, all->drops};
    hlo_value is_inside = 0;

    for (const hlo_shift *start = all->starts; start < all->starts + all->start_count; start++) {
        hlo_value given = dtype == HLO_S64 ? hlo_emit_convert(builder, start->indices, dtype) : start->indices;
        hlo_value clamped = hlo_emit_with_int(builder, HLO_OP_MINIMUM,
                                              hlo_emit_with_int(builder, HLO_OP_MAXIMUM, given, 0), start->last);
        hlo_value offset =
            hlo_emit_with_int(builder, HLO_OP_MULTIPLY, hlo_emit_convert(builder, clamped, dtype), start->stride);
        hlo_value fits = hlo_emit_compare(builder, HLO_EQ, clamped, given);

        joined.indices = joined.indices ? hlo_emit_binary(builder, HLO_OP_ADD, joined.indices, offset) : offset;
        is_inside = is_inside ? hlo_emit_binary(builder, HLO_OP_AND, is_inside, fits) : fits;
        joined.last += start->last * start->stride;
    }
    if (all->drops)
        joined.indices = hlo_emit_masked(builder, joined.indices, is_inside, -(double)all->tensor_count);
    return joined;
}

static hlo_shape shape_of_view(const windows *all, hlo_dtype dtype)
{
    return hlo_shape_of(dtype, all->view.rank, all->view.dims);
}

static hlo_shift for_all_elements(const windows *all, hlo_shift shift)
{
    shift.indices = hlo_emit_broadcast(all->builder, shift.indices, shape_of_view(all, HLO_S32),
                                       (hlo_list){all->batch, all->batch_rank});
    return shift;
}

/* Moves the view's strides into the indices. */
static hlo_shift by_elements(windows *all)
{
    hlo_builder *builder = all->builder;
    hlo_shift shift = for_all_elements(all, joined_starts(all, HLO_S32));

    for (int d = 0; d < all->view.rank; d++) {
        if (all->view.strides[d] == 0)
            continue;

        hlo_value along = hlo_emit_iota(builder, HLO_S32, shape_of_view(all, HLO_S32), d);
        shift.indices = hlo_emit_binary(builder, HLO_OP_ADD, shift.indices,
                                        hlo_emit_with_int(builder, HLO_OP_MULTIPLY, along, all->view.strides[d]));
        shift.last += (all->view.dims[d] - 1) * all->view.strides[d];
        all->view.strides[d] = 0;
    }
    return shift;
}

static bool has_narrow_windows(const windows *all)
{
    enum { SHORTEST_ROW = 8 };
    int64_t row = 1;

    for (int d = all->view.rank - 1; d >= 0; d--) {
        if (all->view.dims[d] > 1 && hlo_list_has((hlo_list){all->batch, all->batch_rank}, d))
            return row < SHORTEST_ROW;
        row *= all->view.dims[d];
    }
    return false;
}

static bool has_strides(const hlo_strided *view)
{
    for (int d = 0; d < view->rank; d++)
        if (view->strides[d] != 0)
            return true;
    return false;
}

static hlo_shift shift_of(windows *all)
{
    bool fits_s32 = all->tensor_count <= INT32_MAX / 2;

    if (all->start_count == 0)
        return HLO_NO_SHIFT;

    bool is_ready = all->start_count == 1 && hlo_dtype_of(all->builder, all->starts[0].indices) == HLO_S32 &&
                    !has_strides(&all->view);
    if (has_narrow_windows(all) && fits_s32 && !is_ready)
        return by_elements(all);
    if (all->start_count == 1)
        return for_all_elements(all, all->starts[0]);
    return for_all_elements(all, joined_starts(all, fits_s32 ? HLO_S32 : HLO_S64));
}

/* ---- One window ---- */

static bool find_box(windows *one, hlo_copier *copier, const hlo_node *op, hlo_shape box, int first_start)
{
    hlo_shape tensor = hlo_operand_shape(op, 0);
    int64_t strides[HLO_MAX_RANK];

    if (hlo_axes_needed(box.rank, box.dims) > HLO_NEST_AXES)
        return false;
    *one = (windows){.builder = copier->to, .tensor_count = tensor.count};
    hlo_row_major_strides(tensor, strides);
    for (int d = 0; d < box.rank; d++) {
        hlo_add_dim(&one->view, box.dims[d], strides[d]);
        add_start(one, hlo_mapped(copier, op, first_start + d), tensor.dims[d] - box.dims[d], strides[d]);
    }
    return true;
}

bool hlo_expand_dynamic_slice(hlo_copier *copier, const hlo_node *op)
{
    windows one;

    if (!find_box(&one, copier, op, hlo_result_shape(op, 0), 1))
        return false;

    hlo_shift shift = shift_of(&one);
    return hlo_map_results(copier, op, hlo_emit_take(copier->to, hlo_mapped(copier, op, 0), &one.view, shift));
}

bool hlo_expand_dynamic_update_slice(hlo_copier *copier, const hlo_node *op)
{
    hlo_value updates = hlo_mapped(copier, op, 1);
    windows one;

    if (hlo_operand_shape(op, 1).count == hlo_operand_shape(op, 0).count)
        return hlo_map_results(copier, op, updates);
    if (!find_box(&one, copier, op, hlo_operand_shape(op, 1), 2))
        return false;

    hlo_shift shift = shift_of(&one);
    return hlo_map_results(copier, op,
                           hlo_emit_put(copier->to, hlo_mapped(copier, op, 0), updates, &one.view, shift, HLO_OP_NONE));
}

/* ---- A window for each index vector. Gather and scatter have their dimension numbers in the same positions. ---- */

/* Part `part` of every index vector, without the vectors' dimension. */
static hlo_value part_of_vectors(hlo_builder *builder, hlo_value indices, int64_t vector_dim, int part)
{
    hlo_shape shape = hlo_shape_of_value(builder, indices);
    int64_t dims[HLO_MAX_RANK];
    int rank = 0;

    if (vector_dim >= shape.rank)
        return indices;
    for (int d = 0; d < shape.rank; d++)
        if (d != vector_dim)
            dims[rank++] = shape.dims[d];
    return hlo_emit_reshape(builder, hlo_emit_slice(builder, indices, vector_dim, part, part + 1), rank, dims);
}

/* `shape` is that of the tensor of all windows, and `window_dims` are its dimensions inside one. */
static void find_windows(windows *all, hlo_copier *copier, const hlo_node *op, hlo_shape shape, hlo_list window_dims)
{
    hlo_list batching = hlo_attr_list(op, GATHER_OPERAND_BATCHING), map = hlo_attr_list(op, GATHER_INDEX_MAP);
    int64_t vector_dim = hlo_attr_int(op, GATHER_INDEX_VECTOR_DIM), strides[HLO_MAX_RANK], sizes[HLO_MAX_RANK],
            room[HLO_MAX_RANK];
    hlo_shape tensor = hlo_operand_shape(op, 0);
    hlo_list spanned = hlo_other_dims(tensor.rank, hlo_attr_list(op, GATHER_COLLAPSED_DIMS), batching, room);

    *all = (windows){.builder = copier->to, .tensor_count = tensor.count, .drops = hlo_opcode_of(op) == HLO_OP_SCATTER};
    hlo_row_major_strides(tensor, strides);
    for (int d = 0; d < tensor.rank; d++)
        sizes[d] = 1;
    for (int d = 0; d < shape.rank; d++) {
        int in_window = hlo_list_find(window_dims, d);
        if (in_window >= 0) {
            sizes[spanned.at[in_window]] = shape.dims[d];
            hlo_add_dim(&all->view, shape.dims[d], strides[spanned.at[in_window]]);
            continue;
        }

        int of_indices = all->batch_rank + (all->batch_rank >= vector_dim);
        int paired = hlo_list_find(hlo_attr_list(op, GATHER_INDICES_BATCHING), of_indices);
        hlo_add_dim(&all->view, shape.dims[d], paired >= 0 ? strides[batching.at[paired]] : 0);
        all->batch[all->batch_rank++] = d;
    }
    for (int i = 0; i < map.count && hlo_builder_ok(copier->to, true); i++)
        add_start(all, part_of_vectors(copier->to, hlo_mapped(copier, op, 1), vector_dim, i),
                  tensor.dims[map.at[i]] - sizes[map.at[i]], strides[map.at[i]]);
}

bool hlo_expand_gather(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);
    windows all;

    if (hlo_axes_needed(result.rank, result.dims) > HLO_NEST_AXES)
        return false;
    find_windows(&all, copier, op, result, hlo_attr_list(op, GATHER_OFFSET_DIMS));

    hlo_shift shift = shift_of(&all);
    return hlo_map_results(copier, op, hlo_emit_take(copier->to, hlo_mapped(copier, op, 0), &all.view, shift));
}

static bool subtracts(const hlo_module *module, const hlo_node *op)
{
    hlo_node last = hlo_definition(module, hlo_region_result(op, 0, 0));

    return hlo_opcode_of(&last) == HLO_OP_SUBTRACT && hlo_operand_value(&last, 0) == hlo_region_parameter(op, 0, 0) &&
           hlo_operand_value(&last, 1) == hlo_region_parameter(op, 0, 1);
}

/* Only lanes are combined quickly. Widening all of the tensor pays unless few of its elements are updated. */
static hlo_dtype dtype_to_combine_in(const hlo_node *op, hlo_opcode combiner)
{
    enum { FEW_UPDATED = 16 };
    hlo_shape tensor = hlo_operand_shape(op, 0);

    if (combiner == HLO_OP_NONE || tensor.count / FEW_UPDATED > hlo_operand_shape(op, 2).count)
        return tensor.dtype;
    return hlo_lane_dtype(tensor.dtype);
}

/* The windows are put one after another, so the dimensions that go from one to the next come first. */
bool hlo_expand_scatter(hlo_copier *copier, const hlo_node *op)
{
    hlo_builder *builder = copier->to;

    if (hlo_result_count(op) != 1 || hlo_has_effect(copier->from, op))
        return false;

    hlo_shape given = hlo_operand_shape(op, 2);
    hlo_list window_dims = hlo_attr_list(op, SCATTER_WINDOW_DIMS);
    hlo_opcode combiner =
        subtracts(copier->from, op) ? HLO_OP_ADD : hlo_commutative_op_of(copier->from, hlo_region_id(op, 0));
    bool overwrites = hlo_region_result(op, 0, 0) == hlo_region_parameter(op, 0, 1);
    if (hlo_axes_needed(given.rank, given.dims) > HLO_NEST_AXES ||
        (!overwrites && hlo_step_for_op(combiner, hlo_lane_dtype(given.dtype)) == HLO_NO_STEP))
        return false;

    int64_t order[HLO_MAX_RANK], last_dims[HLO_MAX_RANK];
    int batch_rank = hlo_other_dims(given.rank, window_dims, HLO_NO_LIST, order).count;
    for (int i = 0; i < window_dims.count; i++) {
        order[batch_rank + i] = window_dims.at[i];
        last_dims[i] = batch_rank + i;
    }

    hlo_value updates = hlo_emit_transpose(builder, hlo_mapped(copier, op, 2), order);
    windows all;
    if (subtracts(copier->from, op))
        updates = hlo_emit_unary(builder, HLO_OP_NEGATE, updates);
    if (!hlo_builder_ok(builder, true))
        return true;
    find_windows(&all, copier, op, hlo_shape_of_value(builder, updates), (hlo_list){last_dims, window_dims.count});

    hlo_shift shift = shift_of(&all);
    hlo_dtype dtype = dtype_to_combine_in(op, combiner);
    hlo_value tensor = hlo_emit_convert(builder, hlo_mapped(copier, op, 0), dtype);
    tensor = hlo_emit_put(builder, tensor, hlo_emit_convert(builder, updates, dtype), &all.view, shift, combiner);
    return hlo_map_results(copier, op, hlo_emit_convert(builder, tensor, given.dtype));
}
