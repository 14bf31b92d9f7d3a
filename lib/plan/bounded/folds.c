/* Bounded dimensions in the ops that compute. */
#include <math.h>

#include "op/window.h"
#include "plan/bounded/bounded.h"

/* The first `count` operands have one shape, or are scalars. Cuts them to what all have, and puts that in `common`.
 * Gives the buffers of all the operands, with room for one more. */
static hlo_value *align_operands(hlo_copier *copier, const hlo_node *op, int count, hlo_padded *common)
{
    hlo_value *buffers = hlo_copier_room(copier, op->instr->operands.count + (size_t)1, sizeof *buffers);

    *common = hlo_padded_operand(copier, op, 0);
    for (int sweep = 0; buffers && sweep < 2; sweep++) {
        for (int i = 0; i < hlo_operand_count(op); i++) {
            hlo_padded x = hlo_padded_operand(copier, op, i);
            if (i < count && x.shape.rank > common->shape.rank)
                *common = x;
            for (int d = 0; i < count && d < x.shape.rank; d++)
                if (sweep == 0)
                    hlo_match_dimensions(copier, common, d, &x, d);
                else
                    hlo_resize_buffer(copier, &x, d, common->shape.dims[d]);
            buffers[i] = x.buffer;
        }
    }
    return buffers;
}

static bool define_results(hlo_copier *copier, const hlo_node *op, hlo_value first, const hlo_padded *like)
{
    for (int i = 0; first && i < hlo_result_count(op); i++)
        hlo_define_padded(copier, hlo_result_value(op, i), first + (hlo_value)i, like);
    return true;
}

static bool finish(hlo_copier *copier, const hlo_node *op, const hlo_value *buffers, const hlo_padded *like)
{
    return define_results(copier, op, hlo_apply_to_buffers(copier, op, buffers, op->instr->operands.count, NULL), like);
}

bool hlo_pad_elementwise(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded common;
    hlo_value *buffers = align_operands(copier, op, hlo_operand_count(op), &common);

    return finish(copier, op, buffers, &common);
}

/* Fills the inputs of a fold with their initial values, past the sizes along `dims`, or along all if that is NULL. */
static hlo_value *mask_inputs(hlo_copier *copier, const hlo_node *op, const hlo_list *dims, hlo_padded *common)
{
    int count = hlo_result_count(op);
    hlo_value *buffers = align_operands(copier, op, count, common);

    for (int i = 0; buffers && i < count; i++) {
        hlo_set_buffer(copier, common, buffers[i]);
        for (int d = 0; d < common->shape.rank; d++)
            if (!dims || hlo_list_has(*dims, d))
                hlo_mask(copier, common, d, buffers[count + i]);
        buffers[i] = common->buffer;
    }
    return buffers;
}

/* Appends the sizes of the dimensions that are in neither list. */
static void keep_others(hlo_padded *result, int *rank, const hlo_padded *x, hlo_list a, hlo_list b)
{
    for (int d = 0; d < x->shape.rank; d++)
        if (!hlo_list_has(a, d) && !hlo_list_has(b, d))
            result->sizes[(*rank)++] = x->sizes[d];
}

bool hlo_pad_reduce(hlo_copier *copier, const hlo_node *op)
{
    hlo_list dims = hlo_attr_list(op, THE_DIMENSIONS);
    hlo_padded input, result = {0};
    hlo_value *buffers = mask_inputs(copier, op, &dims, &input);
    int rank = 0;

    keep_others(&result, &rank, &input, dims, HLO_NO_LIST);
    return finish(copier, op, buffers, &result);
}

/* How many windows fit in `size`, or 0 if that is static. */
static hlo_value count_windows(hlo_copier *copier, const hlo_node *op, int d, hlo_value size, int64_t window_size)
{
    hlo_window_dim w = hlo_window_dim_of(op, d, 0, window_size);

    if (!size)
        return 0;
    size = hlo_size_op(copier, hlo_size_op(copier, size, HLO_OP_MULTIPLY, w.base_dilation), HLO_OP_ADD,
                       1 - w.base_dilation);
    size = hlo_size_op(copier, hlo_size_op(copier, size, HLO_OP_MAXIMUM, 0), HLO_OP_ADD,
                       w.low + w.high - (w.size ? (w.size - 1) * w.dilation + 1 : 0) + w.stride);
    return hlo_size_op(copier, hlo_size_op(copier, size, HLO_OP_MAXIMUM, 0), HLO_OP_DIVIDE, w.stride);
}

bool hlo_pad_reduce_window(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x;
    hlo_value *buffers = mask_inputs(copier, op, NULL, &x);

    for (int d = 0; d < x.shape.rank; d++)
        x.sizes[d] = count_windows(copier, op, d, x.sizes[d], hlo_attr_list(op, WINDOW_DIMENSIONS).at[d]);
    return finish(copier, op, buffers, &x);
}

/* The lowest or the highest value of a type. */
static hlo_value extreme(hlo_copier *copier, hlo_dtype dtype, bool is_lowest)
{
    if (dtype == HLO_PRED)
        return hlo_emit_int(copier->to, dtype, !is_lowest);
    return hlo_emit_real(copier->to, dtype, is_lowest ? -INFINITY : INFINITY);
}

/* Padding must lose every selection, so the selection has to be a plain comparison. */
bool hlo_pad_select_and_scatter(hlo_copier *copier, const hlo_node *op)
{
    const hlo_function_record *select = hlo_region(op, 0);
    hlo_node test = hlo_definition(copier->from, hlo_span_id(op->graph, select->results, 0));
    hlo_padded x = hlo_padded_operand(copier, op, 0), source = hlo_padded_operand(copier, op, 1);

    if (hlo_opcode_of(&test) != HLO_OP_COMPARE || hlo_attr_int(&test, COMPARE_DIRECTION) < HLO_GE ||
        hlo_operand_value(&test, 0) != hlo_span_id(op->graph, select->parameters, 0) ||
        hlo_operand_value(&test, 1) != hlo_span_id(op->graph, select->parameters, 1))
        return hlo_refuse(copier, HLO_UNSUPPORTED, "with a bounded dimension, it must select a maximum or a minimum");
    hlo_mask_all(copier, &x, extreme(copier, x.shape.dtype, hlo_attr_int(&test, COMPARE_DIRECTION) <= HLO_GT));
    hlo_mask_all(copier, &source, hlo_mapped(copier, op, 2));
    return finish(copier, op, (hlo_value[]){x.buffer, source.buffer, hlo_mapped(copier, op, 2)}, &x);
}

/* Both sides are zeroed, since the padding of either may hold a NaN. */
static void mask_contracted(hlo_copier *copier, hlo_padded *lhs, int64_t i, hlo_padded *rhs, int64_t j)
{
    hlo_match_dimensions(copier, lhs, i, rhs, j);
    hlo_mask(copier, lhs, i, 0);
    hlo_mask(copier, rhs, j, 0);
}

bool hlo_pad_dot(hlo_copier *copier, const hlo_node *op)
{
    hlo_list lhs_batch = hlo_attr_list(op, DOT_LHS_BATCHING), lhs_summed = hlo_attr_list(op, DOT_LHS_CONTRACTING);
    hlo_list rhs_batch = hlo_attr_list(op, DOT_RHS_BATCHING), rhs_summed = hlo_attr_list(op, DOT_RHS_CONTRACTING);
    hlo_padded lhs = hlo_padded_operand(copier, op, 0), rhs = hlo_padded_operand(copier, op, 1), result = {0};
    int rank = 0;

    for (int i = 0; i < lhs_summed.count; i++)
        mask_contracted(copier, &lhs, lhs_summed.at[i], &rhs, rhs_summed.at[i]);
    for (int i = 0; i < lhs_batch.count; i++) {
        hlo_match_dimensions(copier, &lhs, lhs_batch.at[i], &rhs, rhs_batch.at[i]);
        result.sizes[rank++] = lhs.sizes[lhs_batch.at[i]];
    }
    keep_others(&result, &rank, &lhs, lhs_batch, lhs_summed);
    keep_others(&result, &rank, &rhs, rhs_batch, rhs_summed);
    return finish(copier, op, (hlo_value[]){lhs.buffer, rhs.buffer}, &result);
}

bool hlo_pad_convolution(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded input = hlo_padded_operand(copier, op, 0), kernel = hlo_padded_operand(copier, op, 1), result = {0};
    hlo_list spatial = hlo_attr_list(op, CONV_INPUT_SPATIAL);
    int64_t feature = hlo_attr_int(op, CONV_INPUT_FEATURE), kernel_input = hlo_attr_int(op, CONV_KERNEL_INPUT);
    hlo_value batches = input.sizes[hlo_attr_int(op, CONV_INPUT_BATCH)];
    hlo_value features = kernel.sizes[hlo_attr_int(op, CONV_KERNEL_OUTPUT)];
    bool has_feature_groups = hlo_attr_int(op, CONV_FEATURE_GROUPS) > 1;

    if ((has_feature_groups && (input.sizes[feature] || kernel.sizes[kernel_input] || features)) ||
        (hlo_attr_int(op, CONV_BATCH_GROUPS) > 1 && (batches || features)))
        return hlo_refuse(copier, HLO_UNSUPPORTED, "a bounded dimension cannot be split into groups");
    if (!has_feature_groups)
        mask_contracted(copier, &input, feature, &kernel, kernel_input);
    result.sizes[hlo_attr_int(op, CONV_OUTPUT_BATCH)] = batches;
    result.sizes[hlo_attr_int(op, CONV_OUTPUT_FEATURE)] = features;
    for (int i = 0; i < spatial.count; i++) {
        int64_t window = hlo_attr_list(op, CONV_KERNEL_SPATIAL).at[i];
        if (kernel.sizes[window])
            return hlo_refuse(copier, HLO_UNSUPPORTED, "a spatial dimension of the kernel cannot be bounded");
        hlo_mask(copier, &input, spatial.at[i], 0);
        result.sizes[hlo_attr_list(op, CONV_OUTPUT_SPATIAL).at[i]] =
            count_windows(copier, op, i, input.sizes[spatial.at[i]], kernel.shape.dims[window]);
    }
    return finish(copier, op, (hlo_value[]){input.buffer, kernel.buffer}, &result);
}

/* The op's comparator, with two more parameters that say whether the elements are real. Those come first. */
static hlo_function comparator_with_padding(hlo_copier *copier, const hlo_node *op)
{
    const hlo_function_record *original = hlo_region(op, 0);
    hlo_builder *to = copier->to;

    hlo_begin_function(to, NULL);
    for (size_t i = 0; i < original->parameters.count; i++) {
        hlo_value parameter = hlo_span_id(op->graph, original->parameters, i);
        copier->values[parameter] = hlo_parameter(to, hlo_copy_type(copier, op->graph->values[parameter].type), NULL);
    }

    hlo_type pred = hlo_tensor_type(to, HLO_PRED, 0, NULL);
    hlo_value left_is_real = hlo_parameter(to, pred, NULL), right_is_real = hlo_parameter(to, pred, NULL);
    hlo_copy_body(copier, hlo_region_id(op, 0));

    hlo_value before = hlo_emit_select(to, hlo_emit_binary(to, HLO_OP_AND, left_is_real, right_is_real),
                                       copier->values[hlo_span_id(op->graph, original->results, 0)], left_is_real);
    return hlo_end_function(to, &before, 1);
}

bool hlo_pad_sort(hlo_copier *copier, const hlo_node *op)
{
    size_t count = op->instr->operands.count;
    hlo_padded common;
    hlo_value *buffers = align_operands(copier, op, (int)count, &common);
    int64_t d = hlo_attr_int(op, SORT_DIMENSION) + (hlo_attr_int(op, SORT_DIMENSION) < 0 ? common.shape.rank : 0);

    if (!buffers || !common.sizes[d])
        return finish(copier, op, buffers, &common);
    buffers[count] = hlo_is_inside(copier, &common, d);

    hlo_function comparator = comparator_with_padding(copier, op);
    return define_results(copier, op, hlo_apply_to_buffers(copier, op, buffers, count + 1, &comparator), &common);
}

/* Ties go to the lower index, so padding never displaces a real element. */
bool hlo_pad_top_k(hlo_copier *copier, const hlo_node *op)
{
    hlo_padded x = hlo_padded_operand(copier, op, 0);
    int last = x.shape.rank - 1;

    hlo_mask(copier, &x, last, extreme(copier, x.shape.dtype, hlo_attr_int(op, TOP_K_LARGEST)));
    if (x.sizes[last])
        x.sizes[last] = hlo_size_op(copier, x.sizes[last], HLO_OP_MINIMUM, hlo_attr_int(op, TOP_K_K));
    return finish(copier, op, &x.buffer, &x);
}
