#include "graph/emit.h"

#include "tensor/convert.h"

static hlo_value emit_scalar(hlo_builder *builder, hlo_dtype dtype, hlo_number value, hlo_dtype from)
{
    hlo_type type = hlo_tensor_type(builder, dtype, 0, NULL);
    hlo_number element = {.c = {0, 0}};
    bool open;

    if (hlo_dtype_is(dtype, HLO_KIND_ANY))
        hlo_set_element(dtype, &element, 0, hlo_convert_number(value, from, dtype, &open));
    return hlo_constant(builder, type, &element, hlo_dtype_size(dtype));
}

hlo_value hlo_emit_real(hlo_builder *builder, hlo_dtype dtype, double value)
{
    return emit_scalar(builder, dtype, (hlo_number){.r = value}, HLO_F64);
}

hlo_value hlo_emit_int(hlo_builder *builder, hlo_dtype dtype, int64_t value)
{
    return emit_scalar(builder, dtype, (hlo_number){.i = value}, HLO_S64);
}

hlo_value hlo_emit_filled(hlo_builder *builder, hlo_shape shape, double value)
{
    return hlo_emit_broadcast(builder, hlo_emit_real(builder, shape.dtype, value), shape, HLO_NO_LIST);
}

hlo_value hlo_emit_unary(hlo_builder *builder, hlo_opcode op, hlo_value x)
{
    return hlo_build(builder, op, &x, 1, NULL, 0);
}

hlo_value hlo_emit_binary(hlo_builder *builder, hlo_opcode op, hlo_value a, hlo_value b)
{
    return hlo_build(builder, op, HLO_VALUES(a, b), NULL, 0);
}

hlo_value hlo_emit_compare(hlo_builder *builder, int direction, hlo_value a, hlo_value b)
{
    return hlo_build(builder, HLO_OP_COMPARE, HLO_VALUES(a, b), &HLO_INTS("comparison_direction", direction), 1);
}

hlo_value hlo_emit_select(hlo_builder *builder, hlo_value pred, hlo_value on_true, hlo_value on_false)
{
    return hlo_build(builder, HLO_OP_SELECT, HLO_VALUES(pred, on_true, on_false), NULL, 0);
}

void hlo_begin_function_like(hlo_builder *builder, const hlo_value *like, size_t count, hlo_value *parameters)
{
    hlo_begin_function(builder, NULL);
    for (size_t i = 0; i < count; i++)
        parameters[i] = hlo_parameter(builder, hlo_type_of(builder, like[i]), NULL);
}

hlo_function hlo_emit_adder(hlo_builder *builder, hlo_dtype dtype)
{
    hlo_type scalar = hlo_tensor_type(builder, dtype, 0, NULL);
    hlo_value terms[2];

    hlo_begin_function(builder, NULL);
    for (int i = 0; i < 2; i++)
        terms[i] = hlo_parameter(builder, scalar, NULL);
    hlo_value sum = hlo_build(builder, HLO_OP_ADD, terms, 2, NULL, 0);
    return hlo_end_function(builder, &sum, 1);
}

hlo_value hlo_emit_convert(hlo_builder *builder, hlo_value x, hlo_dtype dtype)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);

    if (shape.dtype == dtype)
        return x;
    hlo_type type = hlo_tensor_type(builder, dtype, shape.rank, shape.dims);
    return hlo_build(builder, HLO_OP_CONVERT, &x, 1, &HLO_RESULTS(type), 1);
}

hlo_value hlo_emit_reshape(hlo_builder *builder, hlo_value x, int rank, const int64_t *dims)
{
    hlo_type type = hlo_tensor_type(builder, hlo_shape_of_value(builder, x).dtype, rank, dims);

    return type == hlo_type_of(builder, x) ? x : hlo_build(builder, HLO_OP_RESHAPE, &x, 1, &HLO_RESULTS(type), 1);
}

static bool is_ascending(hlo_list list)
{
    for (int i = 1; i < list.count; i++)
        if (list.at[i - 1] > list.at[i])
            return false;
    return true;
}

hlo_value hlo_emit_transpose(hlo_builder *builder, hlo_value x, const int64_t *permutation)
{
    hlo_list list = {permutation, hlo_shape_of_value(builder, x).rank};

    if (is_ascending(list))
        return x;
    return hlo_build(builder, HLO_OP_TRANSPOSE, &x, 1, HLO_ATTRS(hlo_list_attr("permutation", list)));
}

hlo_value hlo_emit_broadcast(hlo_builder *builder, hlo_value x, hlo_shape shape, hlo_list map)
{
    hlo_shape from = hlo_shape_of_value(builder, x);

    if (from.count == shape.count && from.count > 0 && is_ascending(map))
        return hlo_emit_reshape(builder, x, shape.rank, shape.dims);
    hlo_type type = hlo_tensor_type(builder, from.dtype, shape.rank, shape.dims);
    return hlo_build(builder, HLO_OP_BROADCAST, &x, 1,
                     HLO_ATTRS(hlo_list_attr("broadcast_dimensions", map), HLO_RESULTS(type)));
}

hlo_value hlo_emit_slice(hlo_builder *builder, hlo_value x, int64_t dimension, int64_t start, int64_t limit)
{
    hlo_shape shape = hlo_shape_of_value(builder, x);
    int64_t starts[HLO_MAX_RANK], limits[HLO_MAX_RANK], strides[HLO_MAX_RANK];

    if (dimension < shape.rank && start == 0 && limit == shape.dims[dimension])
        return x;
    for (int d = 0; d < shape.rank; d++) {
        starts[d] = d == dimension ? start : 0;
        limits[d] = d == dimension ? limit : shape.dims[d];
        strides[d] = 1;
    }
    hlo_attr attrs[] = {hlo_list_attr("start_indices", (hlo_list){starts, shape.rank}),
                        hlo_list_attr("limit_indices", (hlo_list){limits, shape.rank}),
                        hlo_list_attr("strides", (hlo_list){strides, shape.rank})};
    return hlo_build(builder, HLO_OP_SLICE, &x, 1, attrs, HLO_COUNT(attrs));
}

hlo_value hlo_emit_iota(hlo_builder *builder, hlo_dtype dtype, hlo_shape shape, int64_t dimension)
{
    hlo_type type = hlo_tensor_type(builder, dtype, shape.rank, shape.dims);

    return hlo_build(builder, HLO_OP_IOTA, NULL, 0,
                     HLO_ATTRS(HLO_INTS("iota_dimension", dimension), HLO_RESULTS(type)));
}

hlo_opcode hlo_commutative_op_of(const hlo_module *module, hlo_function region)
{
    const hlo_graph *graph = hlo_module_graph(module);
    const hlo_function_record *function = &graph->functions[region];

    if (function->parameters.count != 2 || function->results.count != 1 || module->functions.at[region].has_effect)
        return HLO_OP_NONE;

    hlo_node op = hlo_definition(module, hlo_span_id(graph, function->results, 0));
    hlo_value left = hlo_span_id(graph, function->parameters, 0), right = hlo_span_id(graph, function->parameters, 1);
    switch (hlo_opcode_of(&op)) {
    case HLO_OP_ADD:
    case HLO_OP_MULTIPLY:
    case HLO_OP_MAXIMUM:
    case HLO_OP_MINIMUM:
    case HLO_OP_AND:
    case HLO_OP_OR:
    case HLO_OP_XOR: break;
    default: return HLO_OP_NONE;
    }
    hlo_value a = hlo_operand_value(&op, 0), b = hlo_operand_value(&op, 1);
    return (a == left && b == right) || (a == right && b == left) ? hlo_opcode_of(&op) : HLO_OP_NONE;
}
