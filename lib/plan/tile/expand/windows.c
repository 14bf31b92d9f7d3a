/* reduce_window. A *tap* is one place in the window. The input's elements under one tap, in all the windows, are a
 * strided slice of the padded input, so a small window is elementwise ops on its taps. A large one is folded along one
 * dimension after another. */
#include "op/window.h"
#include "plan/tile/expand/product.h"
#include "plan/tile/expand/reducer.h"
#include "tensor/loop.h"

static hlo_window_dim window_along(const hlo_node *op, int d)
{
    return hlo_window_dim_of(op, d, hlo_operand_shape(op, 0).dims[d], hlo_attr_list(op, WINDOW_DIMENSIONS).at[d]);
}

/* A running fold leaves out the padding, which holds the init value. */
static bool can_leave_out_padding(const hlo_reducer *reducer)
{
    double init = hlo_repeated_number(reducer->copier->from, hlo_operand_value(reducer->op, 1));

    switch (reducer->combiner) {
    case HLO_OP_NONE: return false;
    case HLO_OP_ADD:
    case HLO_OP_XOR: return init == 0;
    case HLO_OP_MULTIPLY: return init == 1;
    default: return true;
    }
}

static hlo_terms run_along(const hlo_reducer *reducer, hlo_running running)
{
    hlo_builder *builder = reducer->copier->to;
    hlo_step_code step = hlo_folding_step(reducer->combiner, hlo_dtype_of(builder, reducer->inputs.at[0]));
    hlo_attr attrs[] = {HLO_INTS("dimension", running.dimension), HLO_INTS("step", step),
                        HLO_INTS("is_reverse", running.is_reversed)};

    return (hlo_terms){1,
                       {hlo_build(builder, HLO_OP_TILE_RUNNING, HLO_VALUES(reducer->inputs.at[0], reducer->inits.at[0]),
                                  attrs, HLO_COUNT(attrs))}};
}

static hlo_terms tap_along(const hlo_reducer *reducer, hlo_terms x, int d, int64_t tap)
{
    hlo_window_dim window = window_along(reducer->op, d);

    return hlo_every_term(reducer, x, d, tap * window.dilation, hlo_result_shape(reducer->op, 0).dims[d],
                          window.stride);
}

static hlo_terms fold_all_taps(const hlo_reducer *reducer, hlo_terms padded)
{
    hlo_list sizes = hlo_attr_list(reducer->op, WINDOW_DIMENSIONS);
    hlo_terms total = {0};
    hlo_loop taps;

    hlo_loop_over(&taps, hlo_shape_of(HLO_PRED, sizes.count, sizes.at));
    for (hlo_loop_start(&taps); !taps.done; hlo_loop_next(&taps)) {
        hlo_terms tap = padded;
        for (int d = 0; d < sizes.count; d++)
            tap = tap_along(reducer, tap, d, taps.index[d]);
        total = hlo_combine_terms(reducer, total.count > 0 ? total : hlo_inits_like(reducer, tap), tap);
    }
    return total;
}

/* Two neighbouring runs of taps make one of twice the length, and the window is the runs that its size has bits for.
 * So long windows that overlap take a time that grows only with the logarithm of their size. */
static hlo_terms fold_by_doubling(const hlo_reducer *reducer, hlo_terms runs, int d)
{
    hlo_window_dim window = window_along(reducer->op, d);
    hlo_terms total = {0};

    for (int64_t length = 1;; length *= 2) {
        if (window.size & length)
            total = hlo_combine_terms(reducer, total, tap_along(reducer, runs, d, window.size % length));
        if (2 * length > window.size)
            return total;

        int64_t distance = length * window.dilation, count = hlo_dim(reducer->copier->to, runs.at[0], d) - distance;
        hlo_terms first = hlo_every_term(reducer, runs, d, 0, count, 1);
        runs = hlo_combine_terms(reducer, first, hlo_every_term(reducer, runs, d, distance, count, 1));
    }
}

/* Gives the taps a dimension of their own, and folds that. */
static hlo_terms fold_as_a_dimension(const hlo_reducer *reducer, hlo_terms x, int d)
{
    enum { OF_TAPS = 2 };
    hlo_builder *builder = reducer->copier->to;
    hlo_window_dim window = window_along(reducer->op, d);
    hlo_shape shape = hlo_shape_of_value(builder, x.at[0]);
    int64_t inner = hlo_dims_product(shape, d + 1, shape.rank), outputs = hlo_result_shape(reducer->op, 0).dims[d];
    hlo_strided windows = {0}, result;

    hlo_add_dim(&windows, hlo_dims_product(shape, 0, d), hlo_dims_product(shape, d, shape.rank));
    hlo_add_dim(&windows, outputs, outputs > 1 ? window.stride * inner : 0);
    hlo_add_dim(&windows, window.size, window.dilation * inner);
    hlo_add_dim(&windows, inner, 1);
    for (int i = 0; i < x.count; i++)
        x.at[i] = hlo_emit_take(builder, x.at[i], &windows, HLO_NO_SHIFT);
    x = hlo_fold_terms(reducer, (hlo_terms){0}, x, OF_TAPS);
    hlo_dense_strided(shape, &result);
    result.dims[d] = outputs;
    for (int i = 0; i < x.count; i++)
        x.at[i] = hlo_emit_reshape(builder, x.at[i], result.rank, result.dims);
    return x;
}

/* The last dimension goes first, which keeps the taps in their order. */
static hlo_terms fold_dimension_by_dimension(const hlo_reducer *reducer, hlo_terms x)
{
    enum { MUCH_OVERLAP = 8 };
    hlo_builder *builder = reducer->copier->to;

    for (int d = hlo_result_shape(reducer->op, 0).rank - 1; d >= 0 && hlo_builder_ok(builder, true); d--) {
        int64_t size = window_along(reducer->op, d).size, outputs = hlo_result_shape(reducer->op, 0).dims[d];
        if (size == 1)
            x = tap_along(reducer, x, d, 0);
        else if (hlo_saturating_mul(size, outputs) / MUCH_OVERLAP > hlo_dim(builder, x.at[0], d))
            x = fold_by_doubling(reducer, x, d);
        else
            x = fold_as_a_dimension(reducer, x, d);
    }
    return hlo_combine_terms(reducer, hlo_inits_like(reducer, x), x);
}

bool hlo_find_window_padding(const hlo_node *op, hlo_padding *padding)
{
    for (int d = 0; d < hlo_operand_shape(op, 0).rank; d++) {
        hlo_window_dim window = window_along(op, d);
        padding->low[d] = window.low;
        padding->high[d] = window.high;
        padding->interior[d] = window.base_dilation - 1;
    }
    return hlo_is_modest_padding(op, hlo_operand_shape(op, 0), padding);
}

bool hlo_expand_reduce_window(hlo_copier *copier, const hlo_node *op)
{
    enum { FEW_TAPS = 16 };
    hlo_list sizes = hlo_attr_list(op, WINDOW_DIMENSIONS);
    hlo_running running = hlo_running_of(op);
    hlo_padding padding;
    hlo_reducer reducer;

    if (hlo_expand_pooling_layer(copier, op) || hlo_expand_sum_by_parts(copier, op))
        return true;
    if (!hlo_find_reducer(&reducer, copier, op))
        return false;
    if (running.dimension >= 0 && can_leave_out_padding(&reducer) &&
        hlo_operand_shape(op, 0).dims[running.dimension] <= INT32_MAX)
        return hlo_map_to_terms(&reducer, run_along(&reducer, running));
    if (!hlo_find_window_padding(op, &padding))
        return false;

    hlo_terms padded = reducer.inputs;
    for (int i = 0; i < padded.count; i++)
        padded.at[i] = hlo_emit_padded(copier->to, padded.at[i], reducer.inits.at[i], &padding);
    if (hlo_shape_of(HLO_PRED, sizes.count, sizes.at).count <= FEW_TAPS)
        return hlo_map_to_terms(&reducer, fold_all_taps(&reducer, padded));
    return hlo_map_to_terms(&reducer, fold_dimension_by_dimension(&reducer, padded));
}
