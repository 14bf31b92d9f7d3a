/* select_and_scatter, which is the gradient of max pooling. It goes through the taps for all windows at once, as
 * windows.c does, and keeps each window's choice so far. Then the source is scattered to the chosen places. */
#include "op/window.h"
#include "plan/tile/expand/expand.h"
#include "tensor/loop.h"

/* Each has an element for each window. */
typedef struct {
    hlo_value value;
    hlo_value place;   /* in the operand, counted from the window's first tap */
    hlo_value is_real; /* it is no padding; 0 if that holds for every window */
} tap;

static hlo_value both(hlo_builder *builder, hlo_value a, hlo_value b)
{
    if (a && b)
        return hlo_emit_binary(builder, HLO_OP_AND, a, b);
    return a ? a : b;
}

/* Whether this tap lies on the operand along one dimension; 0 if it does so in every window. */
static hlo_value lies_inside(hlo_builder *builder, const hlo_window_dim *window, int64_t index, hlo_shape windows,
                             int d)
{
    int64_t before = window->low - index * window->dilation;
    int64_t first = hlo_ceil_div(hlo_max(before, 0), window->stride);
    int64_t end = hlo_ceil_div(hlo_max(window->input_size + before, 0), window->stride);
    hlo_value numbers = hlo_emit_iota(builder, HLO_S32, hlo_shape_of(HLO_S32, 1, &windows.dims[d]), 0);
    hlo_value is_late_enough = first > 0 ? hlo_emit_compare_number(builder, HLO_GE, numbers, (double)first) : 0;
    hlo_value is_early_enough =
        end < windows.dims[d] ? hlo_emit_compare_number(builder, HLO_LT, numbers, (double)end) : 0;
    hlo_value is_inside = both(builder, is_late_enough, is_early_enough);

    return is_inside ? hlo_emit_along(builder, is_inside, windows, d) : 0;
}

static tap tap_at(hlo_builder *builder, const hlo_node *op, hlo_value padded, const ptrdiff_t *index)
{
    hlo_shape operand = hlo_operand_shape(op, 0), windows = hlo_operand_shape(op, 1);
    tap found = {padded, 0, 0};
    int64_t place = 0;

    for (int d = 0; d < operand.rank; d++) {
        hlo_window_dim window = hlo_window_dim_of(op, d, operand.dims[d], 0);
        found.value =
            hlo_emit_every(builder, found.value, d, index[d] * window.dilation, windows.dims[d], window.stride);
        found.is_real = both(builder, found.is_real, lies_inside(builder, &window, index[d], windows, d));
        place += (index[d] * window.dilation - window.low) * hlo_stride(operand, d);
    }
    found.place = hlo_emit_filled(builder, hlo_retyped(windows, HLO_S32), (double)place);
    return found;
}

/* The region says whether to keep the choice so far. Padding is never preferred to an element. */
static tap choose(hlo_copier *copier, const hlo_node *op, tap chosen, tap next)
{
    hlo_builder *builder = copier->to;
    hlo_shape windows = hlo_operand_shape(op, 1);

    hlo_emit_region(copier, hlo_region_id(op, 0), (const hlo_value[]){chosen.value, next.value}, windows);

    hlo_value keeps = both(builder, chosen.is_real,
                           hlo_tensor_for(copier, hlo_region_id(op, 0), hlo_region_result(op, 0, 0), windows));
    if (next.is_real)
        keeps = hlo_emit_binary(builder, HLO_OP_OR, keeps, hlo_emit_unary(builder, HLO_OP_NOT, next.is_real));
    chosen.value = hlo_emit_select(builder, keeps, chosen.value, next.value);
    chosen.place = hlo_emit_select(builder, keeps, chosen.place, next.place);
    chosen.is_real =
        chosen.is_real && next.is_real ? hlo_emit_binary(builder, HLO_OP_OR, chosen.is_real, next.is_real) : 0;
    return chosen;
}

/* Counted from the operand's start, and -1 for a window that is all padding. */
static hlo_value places_of(hlo_builder *builder, const hlo_node *op, tap chosen)
{
    hlo_shape operand = hlo_operand_shape(op, 0), windows = hlo_operand_shape(op, 1);
    hlo_value starts = hlo_emit_filled(builder, hlo_retyped(windows, HLO_S32), 0);

    for (int d = 0; d < operand.rank; d++) {
        if (windows.dims[d] == 1)
            continue;

        int64_t step = hlo_list_or(hlo_attr_list(op, WINDOW_STRIDES), d, 1) * hlo_stride(operand, d);
        starts = hlo_emit_binary(
            builder, HLO_OP_ADD, starts,
            hlo_emit_with_int(builder, HLO_OP_MULTIPLY, hlo_emit_iota(builder, HLO_S32, windows, d), step));
    }

    hlo_value places = hlo_emit_binary(builder, HLO_OP_ADD, starts, chosen.place);
    return chosen.is_real ? hlo_emit_masked(builder, places, chosen.is_real, -1) : places;
}

bool hlo_expand_select_and_scatter(hlo_copier *copier, const hlo_node *op)
{
    enum { MOST_TAPS = 256, MOST_ELEMENTS = INT32_MAX / 64 };
    hlo_builder *builder = copier->to;
    hlo_list sizes = hlo_attr_list(op, WINDOW_DIMENSIONS);
    hlo_shape result = hlo_result_shape(op, 0), window = hlo_shape_of(HLO_PRED, sizes.count, sizes.at);
    hlo_opcode combiner = hlo_commutative_op_of(copier->from, hlo_region_id(op, 1));
    hlo_padding padding;
    hlo_loop taps;
    tap chosen = {0};

    if (window.count > MOST_TAPS || result.count > MOST_ELEMENTS ||
        !hlo_is_elementwise_region(copier, hlo_region_id(op, 0)) ||
        hlo_step_for_op(combiner, hlo_lane_dtype(result.dtype)) == HLO_NO_STEP ||
        !hlo_find_window_padding(op, &padding))
        return false;

    hlo_value padded = hlo_emit_padded(builder, hlo_mapped(copier, op, 0),
                                       hlo_emit_int(builder, hlo_operand_shape(op, 0).dtype, 0), &padding);
    hlo_loop_over(&taps, window);
    for (hlo_loop_start(&taps); !taps.done; hlo_loop_next(&taps)) {
        tap next = tap_at(builder, op, padded, taps.index);
        chosen = chosen.value ? choose(copier, op, chosen, next) : next;
    }

    hlo_strided each = {1, 0, {hlo_operand_shape(op, 1).count}, {0}};
    hlo_shift shift = {hlo_emit_reshape(builder, places_of(builder, op, chosen), 1, each.dims), result.count - 1, 1,
                       true};
    /* The scatter's micro-kernel combines in the type of its lanes. */
    hlo_dtype lanes = hlo_dtype_is(result.dtype, HLO_KIND_FLOAT) ? hlo_lane_dtype(result.dtype) : result.dtype;
    hlo_value inits =
        hlo_emit_broadcast(builder, hlo_emit_convert(builder, hlo_mapped(copier, op, 2), lanes), result, HLO_NO_LIST);
    hlo_value source = hlo_emit_convert(builder, hlo_mapped(copier, op, 1), lanes);
    return hlo_map_results(
        copier, op,
        hlo_emit_convert(builder, hlo_emit_put(builder, inits, source, &each, shift, combiner), result.dtype));
}
