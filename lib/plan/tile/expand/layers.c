/* Writes the plan of a hlo.tile_layer. On a microcontroller, that is any dot or convolution with constant weights,
 * since it needs no padded input and hardly any scratch. So is the pooling of s8. Elsewhere it is a depthwise
 * convolution. */
#include <string.h>

#include "op/window.h"
#include "plan/tile/expand/product.h"

enum { LONGEST_SIDE = 1 << 20 };

/* Takes the subtraction of a zero point off an s8 input, which has been widened for it. The kernel does that itself. */
static hlo_value without_zero_point(const hlo_builder *builder, hlo_value x, int64_t *offset)
{
    hlo_node op = hlo_definition(builder->module, x);

    if (hlo_opcode_of(&op) != HLO_OP_SUBTRACT || !hlo_dtype_is(hlo_result_shape(&op, 0).dtype, HLO_KIND_SIGNED))
        return x;

    hlo_node widening = hlo_definition(builder->module, hlo_operand_value(&op, 0));
    double zero_point = hlo_repeated_number(builder->module, hlo_operand_value(&op, 1));
    if (hlo_opcode_of(&widening) != HLO_OP_CONVERT || hlo_operand_shape(&widening, 0).dtype != HLO_S8 ||
        hlo_dtypes[hlo_result_shape(&op, 0).dtype].bits < 16 || !(zero_point >= INT8_MIN && zero_point <= INT8_MAX))
        return x;
    *offset = -(int64_t)zero_point;
    return hlo_operand_value(&widening, 0);
}

static bool has_modest_windows(const hlo_layer_axis windows[2])
{
    for (const hlo_layer_axis *axis = windows; axis < windows + 2; axis++)
        if (axis->input > LONGEST_SIDE || hlo_magnitude(axis->low) > LONGEST_SIDE ||
            axis->stride > LONGEST_SIDE / axis->output || axis->dilation > LONGEST_SIDE / axis->size)
            return false;
    return true;
}

/* As many pixels as have their sums in a little scratch. The kernels take rows in twos or sixes. */
static void choose_blocks(hlo_sums_plan *sums, bool is_for_microcontroller)
{
    enum { SUMS_ON_A_MICROCONTROLLER = 256, SUMS_ON_A_HOST = 4096 };
    int64_t room = is_for_microcontroller ? SUMS_ON_A_MICROCONTROLLER : SUMS_ON_A_HOST;
    int64_t together = sums->kernel == HLO_MICRO_DENSE_F32 ? HLO_DOT_ROWS : 2;

    sums->block_columns = hlo_min(sums->n, room);
    sums->block_rows = hlo_min(hlo_max(room / sums->block_columns / together, 1) * together, sums->m);
}

static hlo_value weights_for(hlo_builder *builder, const hlo_product *product, hlo_micro_code kernel)
{
    enum { S8_COLUMNS = 2, S8_RUN = 4 };
    hlo_strided view = {.offset = product->b_offset};

    if (kernel == HLO_MICRO_DENSE_F32)
        return hlo_emit_packed(builder, product, HLO_TILE_LANES, 1);
    if (kernel == HLO_MICRO_DENSE_S8)
        return hlo_emit_packed(builder, product, S8_COLUMNS, S8_RUN);
    for (int i = 0; i < product->k.count; i++)
        hlo_add_dim(&view, product->k.at[i].size, product->k.at[i].b);
    hlo_add_dim(&view, product->batch.at[0].size, product->batch.at[0].b);
    return hlo_emit_take(builder, product->b, &view, HLO_NO_SHIFT);
}

/* HLO_NO_MICRO if there is none. */
static hlo_micro_code kernel_for(const hlo_copier *copier, const hlo_product *product, hlo_dtype input)
{
    hlo_node weights = hlo_definition(copier->to->module, product->b);
    hlo_dtype sums = product->result.dtype;
    bool is_float = sums == HLO_F32 && input == HLO_F32;

    if (hlo_dtype_of(copier->to, product->b) != input || !(is_float || (sums == HLO_S32 && input == HLO_S8)))
        return HLO_NO_MICRO;
    if (product->batch.count > 0)
        return is_float ? HLO_MICRO_DEPTHWISE_F32 : HLO_MICRO_DEPTHWISE_S8;
    if (!hlo_is_for_microcontroller(copier) || hlo_opcode_of(&weights) != HLO_OP_CONSTANT)
        return HLO_NO_MICRO;
    return is_float ? HLO_MICRO_DENSE_F32 : HLO_MICRO_DENSE_S8;
}

hlo_value hlo_emit_layer(hlo_copier *copier, const hlo_product *product, const hlo_layer_axis windows[2])
{
    hlo_tile_layer layer = {.axes = {windows[0], windows[1]}};
    hlo_value input = without_zero_point(copier->to, product->a, &layer.input_offset);
    hlo_micro_code kernel = kernel_for(copier, product, hlo_dtype_of(copier->to, input));
    int64_t n = hlo_size_of_axes(&product->batch) * hlo_size_of_axes(&product->n), k = hlo_size_of_axes(&product->k);

    if (kernel == HLO_NO_MICRO || !has_modest_windows(windows) || n > LONGEST_SIDE || k > LONGEST_SIDE ||
        !hlo_builder_ok(copier->to, true))
        return 0;
    layer.sums = (hlo_sums_plan){product->result.count / n, n, k, product->result.dtype, kernel, .sums_stride = n};
    layer.channels = hlo_is_depthwise(&layer) ? n : k / (windows[0].size * windows[1].size);
    choose_blocks(&layer.sums, hlo_is_for_microcontroller(copier));
    return hlo_emit_planned(copier, HLO_OP_TILE_LAYER, product, input, weights_for(copier->to, product, kernel),
                            (hlo_list){(const int64_t *)&layer, HLO_ITEMS_OF(hlo_tile_layer)}, hlo_layer_work(&layer));
}

/* ---- Pooling ---- */

/* Gives false unless the op's window goes over one or two sides of [images, sides, channels]. */
static bool find_pooling_windows(const hlo_node *op, hlo_layer_axis windows[2])
{
    hlo_shape input = hlo_operand_shape(op, 0), result = hlo_result_shape(op, 0);
    int last = input.rank - 1;

    if (input.rank != 3 && input.rank != 4)
        return false;
    windows[0] = (hlo_layer_axis){1, 1, 1, 1, 1, 0};
    for (int d = 0; d <= last; d++) {
        hlo_window_dim window = hlo_window_dim_of(op, d, input.dims[d], hlo_attr_list(op, WINDOW_DIMENSIONS).at[d]);
        bool is_side = d > 0 && d < last,
             is_plain = window.size == 1 && window.stride == 1 && !window.low && !window.high;
        if (window.base_dilation > 1 || input.dims[d] == 0 || result.dims[d] > LONGEST_SIDE || !(is_side || is_plain))
            return false;
        if (is_side)
            windows[d + 2 - last] = (hlo_layer_axis){input.dims[d], result.dims[d],  window.size,
                                                     window.stride, window.dilation, window.low};
    }
    return has_modest_windows(windows);
}

/* A sum is a depthwise convolution whose weights are all 1. */
static hlo_value weights_of_one(hlo_copier *copier, int64_t count)
{
    int8_t *ones = hlo_copier_room(copier, (size_t)count, sizeof *ones);

    if (!ones)
        return 0;
    memset(ones, 1, (size_t)count);
    return hlo_constant(copier->to, hlo_tensor_type(copier->to, HLO_S8, 1, &count), ones, (size_t)count);
}

bool hlo_expand_pooling_layer(hlo_copier *copier, const hlo_node *op)
{
    enum { MOST_ONES = 1024 };
    hlo_tile_layer layer = {0};

    if (!hlo_is_for_microcontroller(copier) || hlo_result_count(op) != 1 || !find_pooling_windows(op, layer.axes) ||
        !hlo_builder_ok(copier->to, true))
        return false;

    bool is_sum = hlo_opcode_of(op) == HLO_OP_WINDOW_SUM;
    hlo_opcode combiner = is_sum ? HLO_OP_ADD : hlo_commutative_op_of(copier->from, hlo_region_id(op, 0));
    hlo_product product = {.result = hlo_result_shape(op, 0),
                           .k = {1, {{.size = layer.axes[0].size * layer.axes[1].size}}}};
    hlo_value input = hlo_mapped(copier, op, 0), second = hlo_mapped(copier, op, 1);
    hlo_node widening = hlo_definition(copier->to->module, input);
    int64_t n = product.result.dims[product.result.rank - 1], k = product.k.at[0].size;
    hlo_micro_code kernel = HLO_MICRO_MAX_POOL_S8;

    if (combiner == HLO_OP_ADD && product.result.dtype == HLO_S32 && hlo_opcode_of(&widening) == HLO_OP_CONVERT &&
        hlo_operand_shape(&widening, 0).dtype == HLO_S8 && hlo_repeated_number(copier->to->module, second) == 0 &&
        k <= MOST_ONES / n) {
        kernel = HLO_MICRO_DEPTHWISE_S8;
        input = hlo_operand_value(&widening, 0);
        second = weights_of_one(copier, k * n);
    } else if (combiner != HLO_OP_MAXIMUM || product.result.dtype != HLO_S8 ||
               hlo_dtype_of(copier->to, input) != HLO_S8 || k > LONGEST_SIDE) {
        return false;
    }
    layer.sums = (hlo_sums_plan){product.result.count / n, n, k, product.result.dtype, kernel, .sums_stride = n};
    layer.channels = n;
    choose_blocks(&layer.sums, true);

    hlo_list plan = {(const int64_t *)&layer, HLO_ITEMS_OF(hlo_tile_layer)};
    return hlo_map_results(
        copier, op, hlo_emit_planned(copier, HLO_OP_TILE_LAYER, &product, input, second, plan, hlo_layer_work(&layer)));
}
