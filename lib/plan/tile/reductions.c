/* Brings folds to the types and forms that a fused loop takes, and recognizes pooling and argmax. */
#include <math.h>

#include "op/window.h"
#include "plan/tile/steps.h"
#include "plan/tile/tile.h"
#include "tensor/convert.h"

static hlo_opcode combiner_of(const hlo_module *module, const hlo_node *op)
{
    return hlo_region_count(op) == 0 ? HLO_OP_ADD : hlo_commutative_op_of(module, hlo_region_id(op, 0));
}

hlo_step_code hlo_fold_step(const hlo_module *module, const hlo_node *op, hlo_dtype dtype)
{
    return hlo_lane_dtype(dtype) == dtype ? hlo_step_for(combiner_of(module, op), dtype) : HLO_STEP_LOAD;
}

/* The same fold of other operands, which are of one type, and may have got their padding already. */
static hlo_value emit_fold(hlo_copier *copier, const hlo_node *op, hlo_value x, hlo_value init, bool is_padded)
{
    hlo_builder *builder = copier->to;
    hlo_attr attrs[2 * HLO_MAX_ATTRS];
    size_t count = hlo_attrs_of(op, attrs);
    hlo_function region = 0;

    if (is_padded)
        attrs[WINDOW_PADDING].count = attrs[WINDOW_BASE_DILATIONS].count = 0;
    if (hlo_region_count(op) > 0) {
        hlo_begin_function(builder, NULL);
        hlo_value a = hlo_parameter(builder, hlo_type_of(builder, init), NULL),
                  b = hlo_parameter(builder, hlo_type_of(builder, init), NULL);
        hlo_value combined = hlo_emit_binary(builder, combiner_of(copier->from, op), a, b);
        region = hlo_end_function(builder, &combined, 1);
        attrs[count++] = (hlo_attr){NULL, HLO_ATTR_REGIONS, 1, &region};
    }
    return hlo_build(builder, hlo_opcode_of(op), HLO_VALUES(x, init), attrs, count);
}

/* The type in which a loop can do this fold, or HLO_NO_DTYPE. */
static hlo_dtype folded_dtype(const hlo_copier *copier, const hlo_node *op)
{
    hlo_dtype lanes = hlo_lane_dtype(hlo_result_shape(op, 0).dtype);

    return hlo_result_count(op) == 1 && hlo_fold_step(copier->from, op, lanes) ? lanes : HLO_NO_DTYPE;
}

/* Patterns are in prefix form. The reducer's parameters are a, i (the best so far and its index), b and j; & | and ?
 * are and, or and select; = ! and < compare; and > compares in the direction `better`. Gives the rest of the pattern.
 */
static const char *match(const hlo_module *module, const hlo_function_record *region, hlo_value value, int better,
                         const char *pattern)
{
    static const char parameters[] = "aibj";
    const char *parameter = strchr(parameters, *pattern);
    hlo_node op = hlo_definition(module, value);

    if (parameter)
        return value == hlo_span_id(op.graph, region->parameters, (size_t)(parameter - parameters)) ? pattern + 1
                                                                                                    : NULL;

    hlo_opcode wanted = *pattern == '&'   ? HLO_OP_AND
                        : *pattern == '|' ? HLO_OP_OR
                        : *pattern == '?' ? HLO_OP_SELECT
                                          : HLO_OP_COMPARE;
    int direction = *pattern == '=' ? HLO_EQ : *pattern == '!' ? HLO_NE : *pattern == '<' ? HLO_LT : better;
    if (hlo_opcode_of(&op) != wanted ||
        (wanted == HLO_OP_COMPARE && (hlo_attr_int(&op, COMPARE_DIRECTION) != direction ||
                                      hlo_attr_int(&op, COMPARE_TYPE) == HLO_COMPARE_TOTALORDER)))
        return NULL;
    pattern++;
    for (int i = 0; i < hlo_operand_count(&op) && pattern; i++)
        pattern = match(module, region, hlo_operand_value(&op, i), better, pattern);
    return pattern;
}

static bool is_constant(const hlo_module *module, hlo_value scalar, double wanted)
{
    hlo_node op = hlo_definition(module, scalar);
    bool open;

    if (hlo_opcode_of(&op) != HLO_OP_CONSTANT)
        return false;

    hlo_dtype dtype = hlo_result_shape(&op, 0).dtype;
    return hlo_convert_number(hlo_get_element(dtype, hlo_constant_blob(module, &op).data, 0), dtype, HLO_F64, &open)
               .r == wanted;
}

static bool counts_along(const hlo_module *module, hlo_value indices, int64_t dimension)
{
    hlo_node op = hlo_definition(module, indices);

    if (hlo_opcode_of(&op) == HLO_OP_BROADCAST || hlo_opcode_of(&op) == HLO_OP_RESHAPE) {
        hlo_node inner = hlo_definition(module, hlo_operand_value(&op, 0));
        return hlo_opcode_of(&inner) == HLO_OP_IOTA && hlo_result_shape(&inner, 0).rank == 1 &&
               hlo_result_shape(&inner, 0).count == hlo_result_shape(&op, 0).dims[dimension] &&
               (hlo_opcode_of(&op) == HLO_OP_RESHAPE || hlo_attr_int(&op, BROADCAST_DIMENSIONS) == dimension);
    }
    return hlo_opcode_of(&op) == HLO_OP_IOTA && hlo_attr_int(&op, IOTA_DIMENSION) == dimension;
}

/* The reducer that JAX writes for argmax and argmin. */
static bool is_argmax(const hlo_module *module, const hlo_node *op, bool smallest)
{
    const hlo_function_record *region = hlo_region(op, 0);
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype;
    int better = smallest ? HLO_LT : HLO_GT;
    double worst = hlo_dtype_is(dtype, HLO_KIND_FLOAT) ? (smallest ? INFINITY : -INFINITY)
                                                       : (double)(smallest ? hlo_int_max(dtype) : hlo_int_min(dtype));

    return match(module, region, hlo_span_id(op->graph, region->results, 0), better, "?|>ab!aaab") &&
           match(module, region, hlo_span_id(op->graph, region->results, 1), better, "?||>ab!aa&=ab<ijij") &&
           is_constant(module, hlo_operand_value(op, 2), worst) && is_constant(module, hlo_operand_value(op, 3), 0);
}

static bool tile_argmax(hlo_copier *copier, const hlo_node *op)
{
    hlo_list dimensions = hlo_attr_list(op, THE_DIMENSIONS);
    hlo_dtype lanes = hlo_lane_dtype(hlo_result_shape(op, 0).dtype), index = hlo_result_shape(op, 1).dtype;

    if (dimensions.count != 1 || (lanes != HLO_F32 && lanes != HLO_S32) || !hlo_dtype_is(index, HLO_KIND_INTEGER) ||
        hlo_dtypes[index].bits < 32 || hlo_operand_shape(op, 0).dims[dimensions.at[0]] > INT32_MAX ||
        !counts_along(copier->from, hlo_operand_value(op, 1), dimensions.at[0]) || hlo_has_effect(copier->from, op))
        return false;

    bool smallest = is_argmax(copier->from, op, true);
    if (!smallest && !is_argmax(copier->from, op, false))
        return false;

    hlo_value x = hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), lanes);
    hlo_value first = hlo_build(copier->to, HLO_OP_TILE_ARGMAX, &x, 1,
                                HLO_ATTRS(hlo_list_attr("dimension", dimensions), HLO_INTS("smallest", smallest)));
    for (int i = 0; i < 2; i++)
        copier->values[hlo_result_value(op, i)] =
            hlo_emit_convert(copier->to, first + (hlo_value)i, hlo_result_shape(op, i).dtype);
    return true;
}

bool hlo_tile_reduce(hlo_copier *copier, const hlo_node *op)
{
    hlo_dtype dtype = hlo_result_shape(op, 0).dtype, lanes = folded_dtype(copier, op);

    if (hlo_result_count(op) == 2)
        return tile_argmax(copier, op);
    if (lanes == HLO_NO_DTYPE || lanes == dtype)
        return false;

    hlo_value x = hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), lanes),
              init = hlo_emit_convert(copier->to, hlo_mapped(copier, op, 1), lanes);
    return hlo_map_results(copier, op, hlo_emit_convert(copier->to, emit_fold(copier, op, x, init, false), dtype));
}

static bool is_pooling_over_channels(const hlo_node *op)
{
    enum { FEWEST_CHANNELS = 4 };
    hlo_list sizes = hlo_attr_list(op, WINDOW_DIMENSIONS);
    int last = sizes.count - 1;

    return last >= 1 && hlo_result_shape(op, 0).dims[last] >= FEWEST_CHANNELS && sizes.at[last] == 1 &&
           hlo_list_or(hlo_attr_list(op, WINDOW_STRIDES), last, 1) == 1 &&
           hlo_shape_of(HLO_PRED, sizes.count, sizes.at).count <= HLO_MOST_TAPS;
}

bool hlo_tile_reduce_window(hlo_copier *copier, const hlo_node *op)
{
    hlo_shape result = hlo_result_shape(op, 0);
    hlo_dtype lanes = folded_dtype(copier, op);

    if (lanes == HLO_NO_DTYPE)
        return false;

    hlo_value init = hlo_emit_convert(copier->to, hlo_mapped(copier, op, 1), lanes);
    hlo_value x = hlo_emit_window_padding(
        copier->to, op, hlo_emit_convert(copier->to, hlo_mapped(copier, op, 0), lanes), init, 0, result.rank);
    if (!x)
        return false;

    hlo_value folded = lanes == HLO_F32 && is_pooling_over_channels(op)
                           ? hlo_emit_windows(copier, op, x, init, 0, hlo_attr_list(op, WINDOW_DIMENSIONS),
                                              hlo_fold_step(copier->from, op, lanes), result)
                           : emit_fold(copier, op, x, init, true);
    return hlo_map_results(copier, op, hlo_emit_convert(copier->to, folded, result.dtype));
}
